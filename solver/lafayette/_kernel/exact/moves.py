"""Every move from an exact state. Empty columns are alike, so only the first is filled."""

from typing import NamedTuple

from lafayette._kernel import order
from lafayette._kernel.cardsets import (
    ALL_CARDS,
    KING,
    SEVEN,
    SEVENS,
    STRIDE,
    children_of,
    parents_of,
)
from lafayette._kernel.context import Context
from lafayette._kernel.exact.columns import (
    length,
    run_that_fits,
    single,
    top_card,
    with_run,
    without_top,
)
from lafayette._kernel.exact.state import Columns, Exact, down_count, key_of, up_count, with_counts
from lafayette._kernel.frames import push_frame
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import lowest_bit
from lafayette._kernel.steps import TO_DOWN, TO_SPACE, TO_UP, step_of
from lafayette._kernel.stock import place_in_stock, plain_waste, reachable_places


class Openings(NamedTuple):
    """The cards that some pile would take."""

    home: int
    tableau: int
    space: int  # The first empty column, or -1.


@compiled
def push_children(ctx: Context, state: Exact) -> None:
    openings = _openings(ctx, state)
    if state.reserve:
        _reserve_moves(ctx, state, openings)
    for index in range(4):
        if state.columns[index]:
            _column_moves(ctx, state, openings, index)
    _stock_moves(ctx, state, openings)
    if ctx.worry_back:
        _foundation_moves(ctx, state, openings)


@inlined
def _openings(ctx: Context, state: Exact) -> Openings:
    home, tops, space = 0, 0, -1
    for lane in range(4):
        home |= 1 << STRIDE * lane + up_count(state.homes, lane)
        if not ctx.up_only:
            home |= 1 << STRIDE * lane + 13 - down_count(state.homes, lane) >> 1
    for index in range(3, -1, -1):
        if state.columns[index]:
            tops |= 1 << top_card(state.columns[index])
        else:
            space = index
    into_space = 0 if space < 0 else ALL_CARDS if ctx.any_space else SEVENS
    return Openings(home, children_of(tops) | into_space, space)


@inlined
def _reserve_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    card = ctx.reserve_card[state.reserve - 1]
    lifted = Exact(state.columns, state.homes, state.stock, state.waste, state.reserve - 1)
    if openings.home >> card & 1:
        _send_home(ctx, lifted, card, order.RESERVE_HOME)
    if openings.tableau >> card & 1:
        _build(ctx, lifted, card, openings.space, order.RESERVE_BUILD)


@inlined
def _column_moves(ctx: Context, state: Exact, openings: Openings, index: int) -> None:
    column = state.columns[index]
    if openings.home >> top_card(column) & 1:
        _send_home(ctx, _lift_run(ctx, state, index, 1), top_card(column), order.COLUMN_HOME)
    for target in range(4):
        fitting = run_that_fits(column, state.columns[target])
        if fitting:
            _move_run(ctx, state, index, fitting, target)
    if openings.space >= 0:
        for size in range(1, length(column)):  # A whole column would only change places.
            if ctx.any_space or (column & 15) + size - 1 == SEVEN:
                _move_run(ctx, state, index, size, openings.space)


@inlined
def _stock_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    reachable = reachable_places(ctx, state.stock, state.waste)
    useful = parents_of(1 << ctx.reserve_card[state.reserve - 1]) if state.reserve else 0
    candidates = state.stock & (openings.home | openings.tableau)
    while candidates:
        card = lowest_bit(candidates)
        candidates &= candidates - 1
        place = place_in_stock(ctx, state.stock, card)
        if not reachable >> place & 1:
            continue
        stock = state.stock ^ 1 << card
        waste = plain_waste(ctx, stock, place)
        lifted = Exact(state.columns, state.homes, stock, waste, state.reserve)
        if openings.home >> card & 1:
            _send_home(ctx, lifted, card, order.stock_home(ctx, state.waste, place))
        if openings.tableau >> card & 1:
            score = order.stock_build(ctx, state.waste, place, useful >> card & 1)
            _build(ctx, lifted, card, openings.space, score)


@inlined
def _foundation_moves(ctx: Context, state: Exact, openings: Openings) -> None:
    for lane in range(4):
        up, down = up_count(state.homes, lane), down_count(state.homes, lane)
        if up + down == 13 and ctx.transfer and not ctx.up_only:
            heights = (1 << 13) - 1  # Transfers bring any card of a finished suit to the top.
        else:
            heights = (1 << up >> 1) | (1 << 13 - down if down else 0)
        heights &= openings.tableau >> STRIDE * lane
        while heights:
            height = lowest_bit(heights)
            heights &= heights - 1
            below = height if up + down == 13 else min(up, height)
            above = KING - height if up + down == 13 else min(down, KING - height)
            homes = with_counts(ctx, state.homes, lane, below, above)
            lifted = Exact(state.columns, homes, state.stock, state.waste, state.reserve)
            _build(ctx, lifted, STRIDE * lane + height, openings.space, order.UNDOABLE)


@inlined
def _replace(columns: Columns, index: int, column: int) -> Columns:
    a, b, c, d = columns
    return (
        column if index == 0 else a,
        column if index == 1 else b,
        column if index == 2 else c,
        column if index == 3 else d,
    )


@inlined
def _with_column(state: Exact, index: int, column: int) -> Exact:
    columns = _replace(state.columns, index, column)
    return Exact(columns, state.homes, state.stock, state.waste, state.reserve)


@inlined
def _lift_run(ctx: Context, state: Exact, index: int, size: int) -> Exact:
    """The state with the top cards of a column in hand, and the column refilled if it must be."""
    column, reserve = without_top(state.columns[index], size), state.reserve
    if not column and reserve:
        reserve -= 1
        column = single(ctx.reserve_card[reserve])
    columns = _replace(state.columns, index, column)
    return Exact(columns, state.homes, state.stock, state.waste, reserve)


@compiled
def _move_run(ctx: Context, state: Exact, index: int, size: int, target: int) -> None:
    source, parent = state.columns[index], state.columns[target]
    whole = size == length(source)
    if whole or not ctx.whole_columns:
        head = top_card(without_top(source, size - 1))
        step = step_of(head, top_card(parent) if parent else TO_SPACE)
        child = _with_column(
            _lift_run(ctx, state, index, size), target, with_run(parent, source, size)
        )
        _add_child(ctx, child, step, order.COLUMN_BUILD if whole else order.UNDOABLE)


@compiled
def _send_home(ctx: Context, lifted: Exact, card: int, score: int) -> None:
    lane, height = divmod(card, STRIDE)
    up, down = up_count(lifted.homes, lane), down_count(lifted.homes, lane)
    columns, _, stock, waste, reserve = lifted
    if height == up:
        child = Exact(
            columns, with_counts(ctx, lifted.homes, lane, up + 1, down), stock, waste, reserve
        )
        _add_child(ctx, child, step_of(card, TO_UP), score)
    if height == KING - down and not ctx.up_only:
        child = Exact(
            columns, with_counts(ctx, lifted.homes, lane, up, down + 1), stock, waste, reserve
        )
        _add_child(ctx, child, step_of(card, TO_DOWN), score)


@compiled
def _build(ctx: Context, lifted: Exact, card: int, space: int, score: int) -> None:
    run = single(card)
    for index in range(4):
        column = lifted.columns[index]
        if run_that_fits(run, column):
            child = _with_column(lifted, index, with_run(column, run, 1))
            _add_child(ctx, child, step_of(card, top_card(column)), score)
    if space >= 0 and (ctx.any_space or SEVENS >> card & 1):
        _add_child(ctx, _with_column(lifted, space, run), step_of(card, TO_SPACE), score)


@inlined
def _add_child(ctx: Context, child: Exact, step: int, score: int) -> None:
    push_frame(ctx, key_of(child), child.stock, step, score + order.bonus(ctx, step))
