"""The moves of a sketch. They follow every real move of every position that it stands for.

A move is a card and a *way*: up, down, onto a parent, or into a space. Only rules without hops
tell parents apart, by their lane, and only rules that list every bottom tell a space from a parent.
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
    step_of,
    suits_of,
)
from lafayette._kernel.context import Context
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
from lafayette._kernel.prover.sketch import (
    Sketch,
    kept_notes,
    listed,
    noted_cards,
    notes_sides,
    waiting_cards,
    with_note,
)
from lafayette._kernel.prover.slots import Slots
from lafayette._kernel.rules import (
    children_of,
    is_refilled,
    may_go_down,
    may_go_up,
    may_loop,
    movable_bottoms,
    movable_parts,
    parents_of,
    parts_for_space,
    space_takers,
)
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
    """Return those of these cards that turning can show, or that need no turning."""
    places = reachable_places(ctx, state.front, state.waste, state.redeals)
    cards = among & state.front
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        among ^= (~places >> place_in_stock(ctx, state.front, card) & 1) << card
    return among


@inlined
def next_home(ctx: Context, state: Sketch, free_blocks: int) -> tuple[int, int]:
    """Return the cards free to go up, and down. `free_blocks` count as in the way too."""
    left = waiting_cards(ctx, state) | state.tableau | free_blocks
    up, down = state.notes[UP] & state.home, state.notes[DOWN] & state.home
    return may_go_up(ctx, left | down) & ~down, may_go_down(ctx, left | up) & ~up


@inlined
def uncovered(ctx: Context, state: Sketch, slots: Slots) -> int:
    cards = slots.open
    return cards if ctx.can_hop else cards & ~cards_under(ctx, state, ALL_CARDS)


@inlined
def cards_under(ctx: Context, state: Sketch, cards: int) -> int:
    """Return the cards that these are known to lie on."""
    under = 0
    for lane in range(4):
        lying = state.notes[lane] & state.tableau & cards
        under |= parents_of(ctx, lying) & LANE << STRIDE * lane
    return under


@inlined
def _fitting_on(ctx: Context, state: Sketch, tops: int) -> int:
    """Return the cards that fit on one of these, which are of one suit, from another column."""
    fits = children_of(ctx, tops)
    tops = tops & noted_cards(state) if may_loop(ctx, state.tableau) else 0
    while tops:
        lower = top = tops & -tops
        tops ^= top
        while lower:
            lower = cards_under(ctx, state, lower)
            fits &= ~(lower & children_of(ctx, top))
    return fits


@inlined
def _coming_back(state: Sketch, up: int, down: int) -> int:
    """Return the cards that may top a foundation: the next is not home, or on the other side."""
    tops_up = up & ~(state.notes[UP] >> 1 & state.home >> 1) & (~(state.home >> 1) | down >> 1)
    tops_down = down & ~(state.notes[DOWN] << 1 & state.home << 1) & (~(state.home << 1) | up << 1)
    return state.home & (tops_up | tops_down)


@inlined
def moves_of(ctx: Context, state: Sketch, slots: Slots, free: int) -> Moves:
    """Return the sketch's moves, as if turning could show any card: see `reachable_cards`."""
    lifted = state.front | state.later
    if state.reserve:
        lifted |= 1 << ctx.reserve_card[state.reserve - 1]
    up, down = next_home(ctx, state, 0)
    tops = uncovered(ctx, state, slots) & (state.tableau | free)
    homeward = lifted | state.tableau & tops
    if ctx.worry_back:
        lifted |= _coming_back(state, up, down) & ctx.returning
    builders, into_space = lifted | movable_bottoms(ctx, state.bottoms, tops), 0
    built = state.tableau & ~state.bottoms
    if has_space(ctx, state):
        into_space = (lifted | free) & space_takers(ctx, state.front | state.later | free)
        into_space |= parts_for_space(ctx, built, tops)
    if ctx.can_hop:
        return homeward & up, homeward & down, builders & slots.fits, 0, 0, 0, into_space
    # A card whose parent is not known changes nothing by moving to another, or to a space
    # that need not be listed.
    parts = movable_parts(ctx, built & noted_cards(state), tops)
    builders |= parts
    into_space |= (lifted | parts) & -slots.spaces
    return (
        homeward & up,
        homeward & down,
        builders & _fitting_on(ctx, state, tops & LANE),
        builders & _fitting_on(ctx, state, tops & LANE << STRIDE),
        builders & _fitting_on(ctx, state, tops & LANE << 2 * STRIDE),
        builders & _fitting_on(ctx, state, tops & LANE << 3 * STRIDE),
        into_space,
    )


@inlined
def has_space(ctx: Context, state: Sketch) -> bool:
    """Tell whether there is an empty column, and moving a card there is a move of its own."""
    stays_empty = ctx.lists_all and not is_refilled(ctx, state.reserve)
    return bool(stays_empty and count_bits(state.bottoms) < ctx.columns)


@inlined
def movers(moves: Moves) -> int:
    return moves[0] | moves[1] | moves[2] | moves[3] | moves[4] | moves[5] | moves[6]


@inlined
def settled_by(ctx: Context, card: int, way: int) -> int:
    """Return the other cards whose place a move shows: those beneath it at home, or its parent."""
    if way == UP:
        return below(1 << card)
    if way == DOWN:
        return above(1 << card)
    return 1 << _parent(card, way) if not ctx.can_hop and way != SPACE else 0


@inlined
def neighbours(bit: int) -> int:
    return (bit << 1 | bit >> 1) & ALL_CARDS


@inlined
def _parent(card: int, way: int) -> int:
    return STRIDE * (way - ONTO) + (card % STRIDE + 1) % 13


@compiled
def after_move(ctx: Context, state: Sketch, card: int, way: int) -> Sketch:
    """Return the sketch after a move. A column that it empties is not yet refilled."""
    state, bit, others = _lifted(ctx, state, card), 1 << card, settled_by(ctx, card, way)
    if way <= DOWN:
        notes = with_note(state.notes, bit | others, way) if notes_sides(ctx) else state.notes
        return state._replace(home=state.home | bit | others, notes=notes)
    if way == SPACE:
        return state._replace(tableau=state.tableau | bit, bottoms=state.bottoms | bit)
    notes = state.notes if ctx.can_hop else with_note(state.notes, bit, way - ONTO)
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
    return step_of(card, TO_TABLEAU if ctx.can_hop else _parent(card, way))
