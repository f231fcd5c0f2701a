"""Move generation for the exact state. Each child is pushed on the search's stack."""

from typing import NamedTuple

from lafayette._kernel import order
from lafayette._kernel.cardsets import (
    ALL_CARDS,
    TO_DOWN,
    TO_SPACE,
    TO_UP,
    above,
    below,
    step_of,
    suits_of,
)
from lafayette._kernel.context import Context
from lafayette._kernel.exact.stack import push_frame
from lafayette._kernel.exact.state import (
    Exact,
    cards_left,
    cards_under,
    key_of,
    put_in_space,
    put_on,
    uncovered,
    with_up,
)
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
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
    transferable,
)
from lafayette._kernel.stock import (
    place_in_stock,
    plain_redeals,
    plain_waste,
    reachable_places,
    redeals_after,
)

HOMEWARD, BUILDING = 1, 2


class Openings(NamedTuple):
    """The cards that each kind of pile would take, and the top cards of the columns."""

    up: int
    down: int
    parent: int
    space: int
    tops: int


@compiled
def push_children(ctx: Context, state: Exact, kinds: int) -> None:
    """Push a frame for each move of these kinds: `HOMEWARD`, `BUILDING`, or both."""
    up, down, parent, space, tops = _openings(ctx, state)
    home, build = -1 if kinds & HOMEWARD else 0, -1 if kinds & BUILDING else 0
    openings = Openings(up & home, down & home, parent & build, space & build, tops)
    if state.reserve:
        _reserve_moves(ctx, state, openings)
    _column_moves(ctx, state, openings)
    _stock_moves(ctx, state, openings)
    if ctx.worry_back:
        _foundation_moves(ctx, state, openings)


@inlined
def _openings(ctx: Context, state: Exact) -> Openings:
    left, tops = cards_left(ctx, state), uncovered(ctx, state)
    up, down = left & may_go_up(ctx, left), left & may_go_down(ctx, left)
    has_space = count_bits(state.bottoms) < ctx.columns
    space = space_takers(ctx, state.stock) if has_space else 0
    return Openings(up, down, children_of(ctx, tops), space, tops)


@inlined
def lift_from_reserve(state: Exact) -> Exact:
    """Return the state with the reserve's top card in hand."""
    built, odd, far, bottoms, up, stock, waste, redeals, reserve = state
    return Exact(built, odd, far, bottoms, up, stock, waste, redeals, reserve - 1)


@inlined
def _reserve_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    card, lifted = ctx.reserve_card[state.reserve - 1], lift_from_reserve(state)
    if (openings.up | openings.down) >> card & 1:
        _send_home(ctx, lifted, openings, card, order.RESERVE_HOME)
    if (openings.parent | openings.space) >> card & 1:
        to_space = openings.space >> card & 1 == 1
        _build(ctx, lifted, card, openings.tops, to_space, order.RESERVE_BUILD)


@inlined
def _column_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    tops = openings.tops
    to_home = tops & (openings.up | openings.down)
    heads = movable_parts(ctx, state.built, tops) | movable_bottoms(ctx, state.bottoms, tops)
    to_parent = heads & openings.parent
    # A whole column would only change places.
    to_space = parts_for_space(ctx, state.built, tops) & openings.space
    cards = to_home | to_parent | to_space
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        lifted = lift_run(ctx, state, card)
        if to_home >> card & 1:
            _send_home(ctx, lifted, openings, card, order.COLUMN_HOME)
        if (to_parent | to_space) >> card & 1:
            score = order.COLUMN_BUILD if state.bottoms >> card & 1 else order.UNDOABLE
            others = _tops_of_other_columns(ctx, state, tops, card)
            _build(ctx, lifted, card, others, to_space >> card & 1 == 1, score)


@inlined
def _tops_of_other_columns(ctx: Context, state: Exact, tops: int, card: int) -> int:
    """Return the top cards, less that of the card's own column if the card might fit on it."""
    candidates = (
        parents_of(ctx, 1 << card) & tops if may_loop(ctx, state.built | state.bottoms) else 0
    )
    while candidates:
        lower = top = candidates & -candidates
        candidates ^= top
        while lower and lower != 1 << card:
            lower = cards_under(ctx, state, lower)
        tops ^= top if lower else 0
    return tops


@inlined
def lift_run(ctx: Context, state: Exact, card: int) -> Exact:
    """Return the state with a column's card in hand, and the column refilled if it must be."""
    built, odd, far, bottoms, up, stock, waste, redeals, reserve = state
    if bottoms >> card & 1 and is_refilled(ctx, reserve):
        reserve -= 1
        bottoms |= 1 << ctx.reserve_card[reserve]
    rest = ~(1 << card)
    built, odd, far, bottoms = built & rest, odd & rest, far & rest, bottoms & rest
    return Exact(built, odd, far, bottoms, up, stock, waste, redeals, reserve)


@inlined
def _stock_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    built, odd, far, bottoms, up, _, _, _, reserve = state
    reachable = reachable_places(ctx, state.stock, state.waste, state.redeals)
    useful = parents_of(ctx, 1 << ctx.reserve_card[reserve - 1]) if reserve else 0
    cards = state.stock & (openings.up | openings.down | openings.parent | openings.space)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        place = place_in_stock(ctx, state.stock, card)
        if not reachable >> place & 1:
            continue
        stock = state.stock ^ 1 << card
        redeals = redeals_after(ctx, state.stock, state.waste, state.redeals, place)
        redeals = plain_redeals(stock, redeals)
        waste = plain_waste(ctx, stock, place, redeals)
        lifted = Exact(built, odd, far, bottoms, up, stock, waste, redeals, reserve)
        if (openings.up | openings.down) >> card & 1:
            _send_home(ctx, lifted, openings, card, order.stock_home(ctx, state.waste, place))
        if (openings.parent | openings.space) >> card & 1:
            score = order.stock_build(ctx, state.waste, place, useful >> card & 1)
            _build(ctx, lifted, card, openings.tops, openings.space >> card & 1 == 1, score)


@inlined
def _foundation_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    built, odd, far, bottoms, up, stock, waste, redeals, reserve = state
    left = cards_left(ctx, state)
    down, finished = ALL_CARDS & ~left & ~up, ALL_CARDS & ~suits_of(left)
    cards = up & ~(up >> 1) | down & ~(down << 1)
    cards |= finished & transferable(ctx)  # Transfers bring any of these to the top.
    cards &= ctx.returning & (openings.parent | openings.space)
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        still_up = (up | finished & below(1 << card)) & ~(1 << card | above(1 << card))
        lifted = Exact(built, odd, far, bottoms, still_up, stock, waste, redeals, reserve)
        _build(ctx, lifted, card, openings.tops, openings.space >> card & 1 == 1, order.UNDOABLE)


@compiled
def _send_home(ctx: Context, lifted: Exact, openings: Openings, card: int, score: int) -> None:
    if openings.up >> card & 1:
        _add_child(ctx, with_up(ctx, lifted, lifted.up | 1 << card), step_of(card, TO_UP), score)
    if openings.down >> card & 1:
        _add_child(ctx, with_up(ctx, lifted, lifted.up), step_of(card, TO_DOWN), score)


@compiled
def _build(ctx: Context, lifted: Exact, card: int, tops: int, to_space: bool, score: int) -> None:
    parents = parents_of(ctx, 1 << card) & tops
    while parents:
        parent = lowest_bit(parents)
        parents &= parents - 1
        _add_child(ctx, put_on(lifted, card, parent), step_of(card, parent), score)
    if to_space:
        _add_child(ctx, put_in_space(lifted, card), step_of(card, TO_SPACE), score)


@inlined
def _add_child(ctx: Context, child: Exact, step: int, score: int) -> None:
    push_frame(ctx, key_of(ctx, child), step, score + order.bonus(ctx, step))
