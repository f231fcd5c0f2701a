"""Expands a search's steps into real moves, adding the turns, hops and transfers between them.

A copy of the layout serves as the table. Nothing here is trusted: the moves are replayed, by the
plain engine or by the checker. A move is `source << 12 | target << 6 | size`, with the checker's
numbers for the piles. From the stock, `size` counts turns.
"""

from lafayette._kernel.cardsets import (
    CARD_BITS,
    STRIDE,
    TO_DOWN,
    TO_SPACE,
    TO_TABLEAU,
    TO_UP,
    card_of,
    target_of,
)
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.machine import compiled, count_bits, inlined, words_at
from lafayette._kernel.rules import is_refilled, parents_of, space_takers
from lafayette._kernel.stock import load_piles, place_in_stock, places_this_pass
from lafayette.checker import COLUMN, DOWN, RESERVE, STOCK, UP, WASTE

_NOWHERE = -1


@compiled
def begin_line(ctx: Context, table: Layout) -> None:
    """Note where the table's cards are. Its talon stays as it is, and `ctx.talon_left` shrinks."""
    ctx.talon_left = load_piles(ctx, table)
    for card in range(CARD_BITS):
        ctx.column_of[card] = _NOWHERE
    for index in range(ctx.columns):
        for depth in range(table.column_sizes[index]):
            card = table.columns[index][depth]
            ctx.column_of[card], ctx.depth_of[card] = index, depth


@compiled
def realise_step(ctx: Context, table: Layout, step: int) -> bool:
    """Play a step, if that can be done. Its moves are then the `ctx.move_count` at `ctx.moves`."""
    card, target, ctx.move_count = card_of(step), target_of(step), 0
    if target in (TO_UP, TO_DOWN):
        _uncover(ctx, table, card)
        pile = UP if target == TO_UP else DOWN
    else:
        pile = _column_for(ctx, table, card, target)
    return pile != _NOWHERE and _move(ctx, table, card, pile)


@inlined
def _column_for(ctx: Context, table: Layout, card: int, target: int) -> int:
    if target == TO_TABLEAU:
        return _make_room(ctx, table, card)
    if target != TO_SPACE:
        _uncover(ctx, table, target)
        return _showing(ctx, table, parents_of(ctx, 1 << card) & 1 << target)
    if not ctx.space_runs:
        _uncover(ctx, table, card)
    return _make_space(ctx, table)


@compiled
def _uncover(ctx: Context, table: Layout, card: int) -> None:
    index, depth = _find(ctx, table, card)
    if index != _NOWHERE and depth + 1 < table.column_sizes[index]:
        child = table.columns[index][depth + 1]
        pile = _make_room(ctx, table, child)
        if pile != _NOWHERE:
            _move(ctx, table, child, pile)


@compiled
def _make_room(ctx: Context, table: Layout, card: int) -> int:
    """Return a column with a parent of the card on top, or else an empty one."""
    pile = _showing(ctx, table, parents_of(ctx, 1 << card))
    return pile if pile != _NOWHERE else _make_space(ctx, table)


@compiled
def _make_space(ctx: Context, table: Layout) -> int:
    """Return an empty column, if need be by moving a column that a space would take back."""
    for index in range(ctx.columns):
        if not table.column_sizes[index]:
            return COLUMN + index
    for index in range(ctx.columns):
        bottom = 1 << table.columns[index][0] & space_takers(ctx, 0)
        pile = _showing(ctx, table, parents_of(ctx, bottom))
        if pile != _NOWHERE:
            _move(ctx, table, table.columns[index][0], pile)
            return _NOWHERE if table.column_sizes[index] else COLUMN + index
    return _NOWHERE


@inlined
def _showing(ctx: Context, table: Layout, cards: int) -> int:
    for index in range(ctx.columns):
        size = table.column_sizes[index]
        if size and cards >> table.columns[index][size - 1] & 1:
            return COLUMN + index
    return _NOWHERE


@inlined
def _find(ctx: Context, table: Layout, card: int) -> tuple[int, int]:
    """Return the card's column, or `_NOWHERE`, and its depth there."""
    return ctx.column_of[card], ctx.depth_of[card]


@compiled
def _move(ctx: Context, table: Layout, card: int, pile: int) -> bool:
    """Move a card, with all that lies on it, from wherever it is."""
    index, depth = _find(ctx, table, card)
    source = COLUMN + index if index != _NOWHERE else _take(ctx, table, card)
    if source in (_NOWHERE, pile):
        return False
    size = table.column_sizes[index] - depth if index != _NOWHERE else 1
    _note(ctx, source, pile, size)
    if pile >= COLUMN:
        for at in range(size):
            _put(ctx, table, table.columns[index][depth + at] if at else card, pile - COLUMN)
    else:
        ctx.column_of[card] = _NOWHERE
        table.up[card // STRIDE] += pile == UP
        table.down[card // STRIDE] += pile != UP
    if index != _NOWHERE:
        table.column_sizes[index] = depth
        if not depth and is_refilled(ctx, table.reserve_size):
            table.reserve_size -= 1
            _put(ctx, table, table.reserve[table.reserve_size], index)
    return True


@inlined
def _put(ctx: Context, table: Layout, card: int, index: int) -> None:
    depth = table.column_sizes[index]
    table.columns[index][depth], table.column_sizes[index] = card, depth + 1
    ctx.column_of[card], ctx.depth_of[card] = index, depth


@inlined
def _take(ctx: Context, table: Layout, card: int) -> int:
    """Lift a card that is not in a column, and return its pile."""
    if ctx.talon_left >> card & 1:
        return _take_from_talon(ctx, table, card)
    if table.reserve_size and table.reserve[table.reserve_size - 1] == card:
        table.reserve_size -= 1
        return RESERVE
    lane, height = divmod(card, STRIDE)
    if height < table.up[lane] <= 13:
        for _ in range(table.up[lane] - 1 - height):
            _note(ctx, UP + lane, DOWN, 1)
        table.up[lane], table.down[lane] = height, table.down[lane] + table.up[lane] - 1 - height
        return UP + lane
    if 12 - height < table.down[lane] <= 13:
        for _ in range(table.down[lane] - 13 + height):
            _note(ctx, DOWN + lane, UP, 1)
        table.up[lane], table.down[lane] = (
            table.up[lane] + table.down[lane] - 13 + height,
            12 - height,
        )
        return DOWN + lane
    return _NOWHERE


@inlined
def _take_from_talon(ctx: Context, table: Layout, card: int) -> int:
    talon, waste = ctx.talon_left, table.waste_size
    place = place_in_stock(ctx, talon, card)
    if not places_this_pass(ctx, talon, waste) >> place & 1:
        _turn(ctx, count_bits(talon) - waste)
        _note(ctx, WASTE, STOCK, 1)
        waste = 0
    _turn(ctx, place + 1 - waste)
    table.waste_size, ctx.talon_left = place, talon ^ 1 << card
    return WASTE


@inlined
def _turn(ctx: Context, cards: int) -> None:
    """Note the turns that draw this many cards, which may be none."""
    _note(ctx, STOCK, WASTE, count_bits(ctx.every_turn & (1 << cards) - 1))


@inlined
def _note(ctx: Context, source: int, target: int, size: int) -> None:
    words_at(ctx.moves)[ctx.move_count] = source << 12 | target << 6 | size
    ctx.move_count += 1
