"""The moves of a sketch. They follow every real move of every position that it stands for.

A move is a card and a *way*: up, down, onto a parent, or into a space. Only whole columns tell
parents apart, by their lane, and only rules that list every bottom tell a space from a parent.
"""

from lafayette._kernel.cardsets import (
    ALL_CARDS,
    LANE,
    STRIDE,
    TO_DOWN,
    TO_SPACE,
    TO_TABLEAU,
    TO_UP,
    above,
    below,
    children_of,
    parents_of,
    step_of,
    suits_of,
)
from lafayette._kernel.context import Context
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
from lafayette._kernel.prover.sketch import (
    Sketch,
    kept_notes,
    listed,
    lists_all,
    notes_sides,
    takes_space,
    waiting_cards,
    with_note,
)
from lafayette._kernel.prover.slots import Slots
from lafayette._kernel.stock import (
    place_in_stock,
    plain_redeals,
    plain_waste,
    reachable_places,
    redeals_after,
)

UP, DOWN, ONTO, SPACE, WAYS = 0, 1, 2, 6, 7

# For each way, the cards that can go there.
Moves = tuple[int, int, int, int, int, int, int]


@inlined
def reachable_cards(ctx: Context, state: Sketch, among: int) -> int:
    """Those of these cards that turning can show, or that need no turning."""
    places = reachable_places(ctx, state.front, state.waste, state.redeals)
    cards = among & state.front
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        among ^= (~places >> place_in_stock(ctx, state.front, card) & 1) << card
    return among


@inlined
def next_home(ctx: Context, state: Sketch, free_blocks: int) -> tuple[int, int]:
    """The cards with nothing in the way up, and down. `free_blocks` count as in the way too."""
    left = waiting_cards(ctx, state) | state.tableau | free_blocks
    up, down = state.notes[UP] & state.home, state.notes[DOWN] & state.home
    return ~(above(left | down) | down | ctx.only_down), ~(below(left | up) | up | ctx.only_up)


@inlined
def uncovered(ctx: Context, state: Sketch, slots: Slots) -> int:
    cards = slots.open
    if ctx.whole_columns:
        for lane in range(4):
            lying = state.notes[lane] & state.tableau
            cards &= ~(parents_of(lying, ctx.build) & LANE << STRIDE * lane)
    return cards


@inlined
def _coming_back(state: Sketch, up: int, down: int) -> int:
    """A card tops its foundation if the next one is not at home, or may be on the other side."""
    tops_up = up & ~(state.notes[UP] >> 1 & state.home >> 1) & (~(state.home >> 1) | down >> 1)
    tops_down = down & ~(state.notes[DOWN] << 1 & state.home << 1) & (~(state.home << 1) | up << 1)
    return state.home & (tops_up | tops_down)


@inlined
def moves_of(ctx: Context, state: Sketch, slots: Slots, free: int) -> Moves:
    """The sketch's moves, as if turning could show any card of the front: see `reachable_cards`."""
    lifted = state.front | state.later
    if state.reserve:
        lifted |= 1 << ctx.reserve_card[state.reserve - 1]
    up, down = next_home(ctx, state, 0)
    tops = uncovered(ctx, state, slots) & (state.tableau | free)
    homeward = lifted | state.tableau & tops
    if ctx.worry_back:
        lifted |= _coming_back(state, up, down)
    builders, into_space = lifted | state.bottoms, 0
    if has_space(ctx, state):
        from_columns = 0 if ctx.whole_columns else state.tableau & ~state.bottoms & tops
        into_space = (lifted | free | from_columns) & takes_space(ctx)
    if not ctx.whole_columns:
        return homeward & up, homeward & down, builders & slots.fits, 0, 0, 0, into_space
    return (
        homeward & up,
        homeward & down,
        builders & children_of(tops & LANE, ctx.build),
        builders & children_of(tops & LANE << STRIDE, ctx.build),
        builders & children_of(tops & LANE << 2 * STRIDE, ctx.build),
        builders & children_of(tops & LANE << 3 * STRIDE, ctx.build),
        into_space,
    )


@inlined
def has_space(ctx: Context, state: Sketch) -> bool:
    """Whether there is an empty column, and moving a card there is a move of its own."""
    return bool(lists_all(ctx) and not state.reserve and count_bits(state.bottoms) < ctx.columns)


@inlined
def movers(moves: Moves) -> int:
    return moves[0] | moves[1] | moves[2] | moves[3] | moves[4] | moves[5] | moves[6]


@inlined
def settled_by(ctx: Context, card: int, way: int) -> int:
    """The other cards whose place a move shows: those beneath it at home, or its parent."""
    if way == UP:
        return below(1 << card)
    if way == DOWN:
        return above(1 << card)
    return 1 << _parent(card, way) if ctx.whole_columns and way != SPACE else 0


@inlined
def neighbours(bit: int) -> int:
    return (bit << 1 | bit >> 1) & ALL_CARDS


@inlined
def _parent(card: int, way: int) -> int:
    return STRIDE * (way - ONTO) + card % STRIDE + 1


@compiled
def after_move(ctx: Context, state: Sketch, card: int, way: int) -> Sketch:
    """The sketch after a move. A column that it empties is not yet refilled."""
    state, bit, others = _lifted(ctx, state, card), 1 << card, settled_by(ctx, card, way)
    if way <= DOWN:
        notes = with_note(state.notes, bit | others, way) if notes_sides(ctx) else state.notes
        return state._replace(home=state.home | bit | others, notes=notes)
    if way == SPACE:
        return state._replace(tableau=state.tableau | bit, bottoms=state.bottoms | bit)
    notes = with_note(state.notes, bit, way - ONTO) if ctx.whole_columns else state.notes
    return state._replace(tableau=state.tableau | bit | others, notes=notes)


@inlined
def _lifted(ctx: Context, state: Sketch, card: int) -> Sketch:
    bit = 1 << card
    if bit & state.front:
        front, place = state.front ^ bit, place_in_stock(ctx, state.front, card)
        redeals = redeals_after(ctx, state.front, state.waste, state.redeals, place)
        redeals = plain_redeals(front, redeals)
        waste = plain_waste(ctx, front, place, redeals)
        return state._replace(front=front, waste=waste, redeals=redeals)
    if bit & state.later:
        waste = plain_waste(ctx, state.front, count_bits(state.front), state.redeals)
        return state._replace(later=state.later ^ bit, waste=waste)
    if bit & ctx.reserve_cards[state.reserve]:
        reserve = state.reserve - 1
        return state._replace(reserve=reserve, bottoms=listed(ctx, state.bottoms, reserve))
    home = state.home
    if bit & home and not neighbours(bit) & ~home:
        home |= suits_of(bit)  # Only a finished suit lets such a card out.
    tableau, bottoms = state.tableau & ~bit, state.bottoms & ~bit
    notes = kept_notes(state.notes, ~bit)
    return state._replace(bottoms=bottoms, tableau=tableau, home=home & ~bit, notes=notes)


@inlined
def step_of_move(ctx: Context, card: int, way: int) -> int:
    if way <= DOWN:
        return step_of(card, TO_UP if way == UP else TO_DOWN)
    if way == SPACE:
        return step_of(card, TO_SPACE)
    return step_of(card, _parent(card, way) if ctx.whole_columns else TO_TABLEAU)
