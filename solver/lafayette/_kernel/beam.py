"""A beam search for wins. If it fails, that proves nothing.

Each layer has freed one more card from the stock, the reserve or the bottom of a column.

With limited passes or low meeting heights, a wrong turn shows only much later, and a depth-first
search is slow to take it back. A beam keeps the most promising states of each layer, and so has
many early choices open at once. Its states and moves are the prover's, of the real game.
"""

from typing import NamedTuple

from lafayette._kernel.budget import spend_node, start_attempt
from lafayette._kernel.cardsets import ALL_CARDS, STEP_BITS, STEP_MASK
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.evaluation import evaluate, note_buriers
from lafayette._kernel.machine import (
    compiled,
    count_bits,
    highest_bit,
    inlined,
    lowest_bit,
    words_at,
)
from lafayette._kernel.order import apply_policy
from lafayette._kernel.prover.groups import finish_line, prepend_step
from lafayette._kernel.prover.moves import (
    DOWN,
    UP,
    WAYS,
    after_move,
    moves_of,
    next_home,
    reachable_cards,
    step_of_move,
    uncovered,
)
from lafayette._kernel.prover.sketch import (
    Sketch,
    awaits_refill,
    hash_of,
    opening_sketch,
    optional_bottoms,
    reaches_goal,
    refilled,
    stuck_bottoms,
    waiting_cards,
)
from lafayette._kernel.prover.slots import Slots, find_slots
from lafayette._kernel.rules import parents_of
from lafayette._kernel.stock import load_piles

# The beam's memory. It is all on the stack, so the prover's tables outlast it.
#
#     seen       hashes of states, of which a newer takes an older one's place
#     group      rows of the states that undoable moves reach from the one in hand
#     2 layers   each a heap of `points << 20 | row number`, the worst first, and then the rows
#     trail      up to `ctx.top`, the link of each state that has been looked at
#
# A *row* is a state and its link. A *link* is `place in the trail of its parent << 12 | step`.

LARGEST_GROUP = 12
_GROUP_ROOM = LARGEST_GROUP + 52  # One line of moves home is always followed to its end.
_MOST_LAYERS = 120  # At the end any move is a layer, so the beam could wander.
NO_ROW = 0

_LINK, _HOMEWARD, _BUILDERS, _ROW = range(11, 15)  # Words. Only a group uses the middle two.
_NUMBER_BITS = 20
_NUMBER_MASK = (1 << _NUMBER_BITS) - 1
_EMPTY = -1 << 60
_WORDS_A_WIDTH = 1024  # Most go to the trail.


class Beam(NamedTuple):
    width: int
    seen_mask: int
    group: int  # Addresses.
    layer: int
    next_layer: int


@inlined
def new_beam(ctx: Context, width: int) -> Beam:
    """Return a beam as wide as asked, if the stack has the room. Its next layer is empty."""
    width = min(width, ctx.stack_words // _WORDS_A_WIDTH, _NUMBER_MASK)
    places = 32 << highest_bit(width)
    for at in range(places):
        words_at(ctx.stack)[at] = -1
    group = ctx.stack + 8 * places
    layer, layer_bytes = group + 8 * _ROW * _GROUP_ROOM, 8 * (1 + _ROW) * width
    ctx.top = (layer + 2 * layer_bytes - ctx.stack) // 8
    return moved_on(Beam(width, places - 1, group, layer, layer + layer_bytes))


@inlined
def moved_on(beam: Beam) -> Beam:
    for number in range(beam.width):
        words_at(beam.layer)[number] = _EMPTY | number
    return Beam(beam.width, beam.seen_mask, beam.group, beam.next_layer, beam.layer)


@inlined
def is_new(ctx: Context, beam: Beam, state: Sketch) -> bool:
    """Mark the state as seen, and tell whether it was new."""
    key, seen = hash_of(state), words_at(ctx.stack)
    before, seen[key & beam.seen_mask] = seen[key & beam.seen_mask], key
    return bool(before != key)


@inlined
def offer(ctx: Context, beam: Beam, state: Sketch, link: int, points: int) -> None:
    """Put the state in the place of the next layer's worst, if it is better and new."""
    heap = words_at(beam.next_layer)
    # States that differ only in their parents would crowd out the rest. `later` sets this key
    # apart from a group's.
    outline = state._replace(notes=(0, 0, 0, 0), later=-1)
    if points << _NUMBER_BITS <= heap[0] or not is_new(ctx, beam, outline):
        return
    write_row(_row_of(beam, beam.next_layer, heap[0]), state, link)
    entry, at, child = points << _NUMBER_BITS | heap[0] & _NUMBER_MASK, 0, 1
    while child < beam.width:
        child += heap[min(child + 1, beam.width - 1)] < heap[child]
        if entry <= heap[child]:
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = entry


@inlined
def _row_of(beam: Beam, layer: int, entry: int) -> int:
    return layer + 8 * (beam.width + _ROW * (entry & _NUMBER_MASK))


@inlined
def layer_row(beam: Beam, at: int) -> int:
    entry = words_at(beam.layer)[at]
    return _row_of(beam, beam.layer, entry) if entry > _EMPTY | _NUMBER_MASK else NO_ROW


@inlined
def group_row(beam: Beam, at: int) -> int:
    return beam.group + 8 * _ROW * at


@inlined
def write_row(row: int, state: Sketch, link: int, homeward: int = 0, builders: int = 0) -> None:
    words = words_at(row)
    words[0], words[1], words[2], words[3] = state.reserve, state.front, state.waste, state.redeals
    words[4], words[5], words[6] = state.bottoms, state.tableau, state.home
    words[7], words[8], words[9], words[10] = state.notes
    words[_LINK], words[_HOMEWARD], words[_BUILDERS] = link, homeward, builders


@inlined
def state_in(row: int) -> Sketch:
    words = words_at(row)
    notes = words[7], words[8], words[9], words[10]
    return Sketch(words[0], words[1], 0, words[2], words[3], words[4], words[5], words[6], notes)


@inlined
def link_in(row: int) -> int:
    link: int = words_at(row)[_LINK]
    return link


@inlined
def earlier_movers(row: int) -> tuple[int, int]:
    """Return the cards that could go home, and to a column, earlier on the way to this row."""
    return words_at(row)[_HOMEWARD], words_at(row)[_BUILDERS]


@inlined
def add_to_trail(ctx: Context, link: int) -> int:
    """Record a state's link, and return that of its children without their step."""
    words_at(ctx.stack)[ctx.top] = link
    ctx.top += 1
    parent: int = ctx.top - 1 << STEP_BITS
    return parent


@compiled
def prepend_trail(ctx: Context, link: int) -> None:
    """Put before the line the steps that led to a state. The root's link is 0."""
    while link:
        prepend_step(ctx, link & STEP_MASK)
        link = words_at(ctx.stack)[link >> STEP_BITS]


@compiled
def beam_wins(ctx: Context, layout: Layout, width: int) -> bool:
    """Tell whether a beam this wide finds a win, whose line is then on the stack.

    It adds to `ctx.nodes` one for each state kept: at most `width` for each card left.
    """
    start_attempt(ctx, ctx.max_nodes)
    beam = new_beam(ctx, width)
    stock = load_piles(ctx, layout)
    apply_policy(ctx, layout)
    note_buriers(ctx, stock)
    offer(ctx, beam, opening_sketch(ctx, layout, stock), 0, 0)
    before = -1
    for _ in range(_MOST_LAYERS):
        if ctx.nodes == before:
            break
        beam, before = moved_on(beam), ctx.nodes
        for at in range(beam.width):
            row = layer_row(beam, at)
            if row == NO_ROW:
                continue
            if reaches_goal(ctx, state_in(row)):
                finish_line(ctx, state_in(row))
                prepend_trail(ctx, link_in(row))
                return True
            if not spend_node(ctx):
                return False
            _expand(ctx, beam, state_in(row), link_in(row))
    return False


@compiled
def _expand(ctx: Context, beam: Beam, kept: Sketch, link: int) -> None:
    """Offer each move that frees a card, from the state or from the nearest of its group."""
    state, slots, link = _settled(ctx, kept, link)
    if reaches_goal(ctx, state):
        offer(ctx, beam, state, link, evaluate(ctx, state))
        return
    if state.tableau != kept.tableau and not is_new(ctx, beam, state):
        return
    write_row(group_row(beam, 0), state, link, 0, 0)
    at, size, homing = 0, 1, 0
    while at < size:
        row = group_row(beam, at)
        slots = _real_slots(ctx, state_in(row)) if at else slots
        size, next_homing = _follow_moves(ctx, beam, row, slots, size, at == homing)
        at, homing = at + 1, next_homing if at == homing else homing


@inlined
def _real_slots(ctx: Context, state: Sketch) -> Slots:
    """Return a real position's slots. Where runs cannot hop, its notes say it all."""
    if ctx.can_hop:
        return find_slots(ctx, state, 0)
    has_room = optional_bottoms(ctx, state.reserve) and count_bits(state.bottoms) < ctx.columns
    return Slots(ALL_CARDS, ALL_CARDS, 1 if has_room else 0, 0, 1)


@inlined
def _settled(ctx: Context, state: Sketch, link: int) -> tuple[Sketch, Slots, int]:
    """Send home the built cards that can come back, or that no card still needs as a parent."""
    while True:
        slots = _real_slots(ctx, state)
        up, down = next_home(ctx, state, 0)
        needed = parents_of(ctx, (waiting_cards(ctx, state) | state.bottoms) & ~(up | down))
        ready = state.tableau & ~stuck_bottoms(ctx, state) & uncovered(ctx, state, slots)
        ready &= (up | down) & (ctx.returning | ~needed)
        if not ready:
            break
        card, way = lowest_bit(ready), UP if ready & -ready & up else DOWN
        link = add_to_trail(ctx, link) | step_of_move(ctx, card, way)
        state = after_move(ctx, state, card, way)
    return state, slots, link


@compiled
def _follow_moves(
    ctx: Context, beam: Beam, row: int, slots: Slots, size: int, is_homing: bool
) -> tuple[int, int]:
    """Offer the moves that free a card, and add the other moves' states to the group.

    A card that could be freed earlier in the group is passed over. `is_homing` marks the row on the
    line that sends cards home for good. Returns the group's new size, and that line's next row.
    """
    state, parent = state_in(row), add_to_trail(ctx, link_in(row))
    moves, pinned = moves_of(ctx, state, slots, 0), _pinned(ctx, state)
    were_homeward, were_builders = earlier_movers(row)
    homeward, builders = were_homeward | moves[UP] | moves[DOWN], were_builders
    for way in range(DOWN + 1, WAYS):
        builders |= moves[way]
    were_builders |= homeward & ctx.returning  # What can go home can come back from there.
    wanted = pinned & (homeward & ~were_homeward | builders & ~were_builders)
    wanted = reachable_cards(ctx, state, wanted)
    next_homing = 0
    for way in range(WAYS):
        cards = moves[way] & (wanted & ~(were_builders if way > DOWN else were_homeward) | ~pinned)
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            goes_on = (
                is_homing and way <= DOWN and not next_homing and not ctx.returning >> card & 1
            )
            if not (pinned >> card & 1 or size < LARGEST_GROUP or goes_on):
                continue
            child, link = after_move(ctx, state, card, way), parent | step_of_move(ctx, card, way)
            if pinned >> card & 1:
                child = refilled(ctx, child) if awaits_refill(ctx, child) else child
                offer(ctx, beam, child, link, evaluate(ctx, child))
            elif is_new(ctx, beam, child):
                write_row(group_row(beam, size), child, link, homeward, builders)
                next_homing, size = size if goes_on else next_homing, size + 1
    return size, next_homing


@inlined
def _pinned(ctx: Context, state: Sketch) -> int:
    """Return the cards whose move is progress: it cannot be undone, or no other card is left."""
    bottoms = stuck_bottoms(ctx, state)
    return waiting_cards(ctx, state) | bottoms | (0 if waiting_cards(ctx, state) else state.tableau)
