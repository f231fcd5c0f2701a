"""A beam search for wins, made for limited passes. If it fails, that proves nothing.

Each layer has freed one more card from the stock, the reserve or the bottom of a column.

With limited passes a wrong turn shows only much later, and a search in depth is slow to take it
back. A beam keeps the most promising states of each layer, and so has many early choices open at
once. Its states and moves are the prover's, of the real game.
"""

from typing import NamedTuple

from lafayette._kernel.budget import spend_node, start_attempt
from lafayette._kernel.cardsets import ALL_CARDS, LANE, STEP_BITS, STEP_MASK, STRIDE
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.machine import (
    compiled,
    count_bits,
    highest_bit,
    inlined,
    lowest_bit,
    words_at,
)
from lafayette._kernel.prover.games import automatic_move
from lafayette._kernel.prover.groups import finish_line, prepend_step
from lafayette._kernel.prover.moves import (
    DOWN,
    UP,
    WAYS,
    after_move,
    moves_of,
    reachable_cards,
    step_of_move,
)
from lafayette._kernel.prover.sketch import (
    Sketch,
    awaits_refill,
    hash_of,
    opening_sketch,
    reaches_goal,
    refilled,
    stuck_bottoms,
    waiting_cards,
)
from lafayette._kernel.prover.slots import Slots, find_slots
from lafayette._kernel.rules import barred_from_home
from lafayette._kernel.stock import load_piles

# How promising a state is, among those with as many cards left to free.
#
# The weights were fitted on won deals with two and three passes. Forty more features, and a small
# neural network over them, won hardly more deals and took twice the time.

_REDEAL = 400
_IN_WASTE = -12
_IN_LAST_WASTE = -25
_IN_RESERVE = 8  # Rather than in the stock, whose cards must be played as they come.
_BOTTOM_HEIGHT = 3
_READY = 6  # A card of the stock that no pinned card keeps from going home.


@inlined
def points_of(ctx: Context, state: Sketch) -> int:
    points = _REDEAL * state.redeals + _IN_RESERVE * state.reserve
    points += (_IN_WASTE if state.redeals else _IN_LAST_WASTE) * state.waste
    waiting, bottoms = waiting_cards(ctx, state), state.bottoms
    blocked = barred_from_home(ctx, waiting | bottoms)
    points += _READY * count_bits(state.front & ~blocked)
    while bottoms:
        points += _BOTTOM_HEIGHT * (lowest_bit(bottoms) % STRIDE)
        bottoms &= bottoms - 1
    for lane in range(4):  # A suit that lags far behind is worse than several that lag a little.
        points -= count_bits((waiting | state.tableau) >> STRIDE * lane & LANE) ** 2
    return points


# The beam's memory. It is all on the stack, so the prover's tables outlast it.
#
#     seen       hashes of states, of which a newer takes an older one's place
#     group      rows of the states that undoable moves reach from the one in hand
#     2 layers   each a heap of `points << 20 | row number`, the worst first, and then the rows
#     trail      up to `ctx.top`, the link of each state that has been looked at
#
# A *row* is a state and its link. A *link* is `place in the trail of its parent << 12 | step`.

LARGEST_GROUP = 12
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
    """A beam as wide as asked, if the stack has the room. Its next layer is empty."""
    width = min(width, ctx.stack_words // _WORDS_A_WIDTH, _NUMBER_MASK)
    places = 32 << highest_bit(width)
    for at in range(places):
        words_at(ctx.stack)[at] = -1
    group = ctx.stack + 8 * places
    layer, layer_bytes = group + 8 * _ROW * LARGEST_GROUP, 8 * (1 + _ROW) * width
    ctx.top = (layer + 2 * layer_bytes - ctx.stack) // 8
    return moved_on(Beam(width, places - 1, group, layer, layer + layer_bytes))


@inlined
def moved_on(beam: Beam) -> Beam:
    for number in range(beam.width):
        words_at(beam.layer)[number] = _EMPTY | number
    return Beam(beam.width, beam.seen_mask, beam.group, beam.next_layer, beam.layer)


@inlined
def is_new(ctx: Context, beam: Beam, state: Sketch) -> bool:
    """Whether the beam meets this state for the first time. Marks it as seen."""
    key, seen = hash_of(state), words_at(ctx.stack)
    before, seen[key & beam.seen_mask] = seen[key & beam.seen_mask], key
    return bool(before != key)


@inlined
def offer(ctx: Context, beam: Beam, state: Sketch, link: int, points: int) -> None:
    """The state takes the place of the next layer's worst, if it is better and new."""
    heap = words_at(beam.next_layer)
    if points << _NUMBER_BITS <= heap[0] or not is_new(ctx, beam, state):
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
    """The cards that could go home, and to a column, somewhere on the group's way to this row."""
    return words_at(row)[_HOMEWARD], words_at(row)[_BUILDERS]


@inlined
def add_to_trail(ctx: Context, link: int) -> int:
    """The link of this state's children, but for their step."""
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
    """Whether a beam this wide finds a win, whose line is then on the stack.

    It adds to `ctx.nodes` one for each state kept: at most `width` for each card left.
    """
    start_attempt(ctx, ctx.max_nodes)
    beam = new_beam(ctx, width)
    offer(ctx, beam, opening_sketch(ctx, layout, load_piles(ctx, layout)), 0, 0)
    before = -1
    while ctx.nodes > before:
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
        offer(ctx, beam, state, link, points_of(ctx, state))
        return
    if state.tableau != kept.tableau and not is_new(ctx, beam, state):
        return
    write_row(group_row(beam, 0), state, link, 0, 0)
    at, size = 0, 1
    while at < size:
        row = group_row(beam, at)
        size = _follow_moves(
            ctx, beam, row, find_slots(ctx, state_in(row), 0) if at else slots, size
        )
        at += 1


@inlined
def _settled(ctx: Context, state: Sketch, link: int) -> tuple[Sketch, Slots, int]:
    while True:
        slots = find_slots(ctx, state, 0)
        card, way = automatic_move(ctx, state, slots)
        if card < 0:
            break
        link = add_to_trail(ctx, link) | step_of_move(ctx, card, way)
        state = after_move(ctx, state, card, way)
    return state, slots, link


@compiled
def _follow_moves(ctx: Context, beam: Beam, row: int, slots: Slots, size: int) -> int:
    """Returns the group's new size. A card that could be freed earlier in it is passed over."""
    state, parent = state_in(row), add_to_trail(ctx, link_in(row))
    moves, pinned = moves_of(ctx, state, slots, 0), _pinned(ctx, state)
    were_homeward, were_builders = earlier_movers(row)
    homeward, builders = were_homeward | moves[UP] | moves[DOWN], were_builders
    for way in range(DOWN + 1, WAYS):
        builders |= moves[way]
    were_builders |= homeward & ctx.returning  # What can go home can come back from there.
    wanted = pinned & (homeward & ~were_homeward | builders & ~were_builders)
    wanted = reachable_cards(ctx, state, wanted)
    undoable = ALL_CARDS & ~pinned if size < LARGEST_GROUP else 0
    for way in range(WAYS):
        cards = moves[way] & (wanted & ~(were_builders if way > DOWN else were_homeward) | undoable)
        while cards:
            card = lowest_bit(cards)
            cards &= cards - 1
            child, link = after_move(ctx, state, card, way), parent | step_of_move(ctx, card, way)
            if pinned >> card & 1:
                child = refilled(ctx, child) if awaits_refill(ctx, child) else child
                offer(ctx, beam, child, link, points_of(ctx, child))
            elif size < LARGEST_GROUP and is_new(ctx, beam, child):
                write_row(group_row(beam, size), child, link, homeward, builders)
                size += 1
    return size


@inlined
def _pinned(ctx: Context, state: Sketch) -> int:
    """The cards whose next move is progress: it cannot be undone, or no other card is left."""
    bottoms = stuck_bottoms(ctx, state)
    return waiting_cards(ctx, state) | bottoms | (0 if waiting_cards(ctx, state) else state.tableau)
