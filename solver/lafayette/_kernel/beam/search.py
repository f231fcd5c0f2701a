"""Each layer has freed one more card from the stock, the reserve or the bottom of a column.

With limited passes a wrong turn shows only much later, and a search in depth is slow to take it
back. A beam keeps the most promising states of each layer, and so has many early choices open at
once. Its states and moves are the prover's, of the real game.
"""

from lafayette._kernel.beam.points import points_of
from lafayette._kernel.beam.rows import (
    LARGEST_GROUP,
    NO_ROW,
    Beam,
    add_to_trail,
    earlier_movers,
    group_row,
    is_new,
    layer_row,
    link_in,
    moved_on,
    new_beam,
    offer,
    prepend_trail,
    state_in,
    write_row,
)
from lafayette._kernel.budget import spend_node, start_attempt
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import compiled, entry_point, inlined, spliced
from lafayette._kernel.machine import lowest_bit
from lafayette._kernel.prover.games import automatic_move
from lafayette._kernel.prover.groups import finish_line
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
    opening_sketch,
    refilled,
    takes_space,
    waiting_cards,
)
from lafayette._kernel.prover.slots import Slots, find_slots
from lafayette._kernel.stock import load_piles


@entry_point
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
            if not waiting_cards(ctx, state_in(row)):
                finish_line(ctx, state_in(row))
                prepend_trail(ctx, link_in(row))
                return True
            if not spend_node(ctx):
                return False
            _expand(ctx, beam, state_in(row), link_in(row))
    return False


@spliced
def _expand(ctx: Context, beam: Beam, kept: Sketch, link: int) -> None:
    """Offer each move that frees a card, from the state or from the nearest of its group."""
    state, slots, link = _settled(ctx, kept, link)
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
    if ctx.worry_back:  # What can go home can come back from there.
        were_builders |= homeward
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
    """The cards whose next move cannot be undone, whatever the rules say of worry-back."""
    bottoms = state.bottoms if state.reserve else state.bottoms & ~takes_space(ctx)
    return waiting_cards(ctx, state) | bottoms
