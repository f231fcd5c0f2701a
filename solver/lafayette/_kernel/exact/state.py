"""The exact state and its key. Proof: Exact key.

    first word    reserve 4 | column 19 | column 19 | column 19
    second word   detours 6 | waste 6 | foundations 32 | column 19

The columns are sorted, each foundation has four bits for its count, and detours are counted only
in the search for a short win. The stock is left out of the key, since it holds the cards that
are nowhere else. A key means something in one deal only.
"""

from typing import NamedTuple

from lafayette._kernel.context import Context, Layout
from lafayette._kernel.exact.columns import COLUMN_BITS, single, with_run
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.stock import plain_waste
from lafayette._kernel.table import Key

Columns = tuple[int, int, int, int]

DETOUR_SHIFT = COLUMN_BITS + 32 + 6
_COLUMN_MASK = (1 << COLUMN_BITS) - 1


class Exact(NamedTuple):
    columns: Columns
    homes: int
    stock: int
    waste: int
    reserve: int


@inlined
def up_count(homes: int, lane: int) -> int:
    return homes >> 8 * lane & 15


@inlined
def down_count(homes: int, lane: int) -> int:
    return homes >> 8 * lane + 4 & 15


@inlined
def with_counts(ctx: Context, homes: int, lane: int, up: int, down: int) -> int:
    """The foundations with one suit's counts replaced.

    Where a finished suit is split matters only if its cards can come back but not be transferred,
    or if the transfers are counted.
    """
    if up + down == 13 and (ctx.transfer or not ctx.worry_back) and not ctx.counting_moves:
        up, down = 13, 0
    return homes & ~(255 << 8 * lane) | (down << 4 | up) << 8 * lane


@inlined
def is_won(state: Exact) -> bool:
    a, b, c, d = state.columns
    return a | b | c | d | state.stock | state.reserve == 0


@inlined
def key_of(state: Exact) -> Key:
    a, b, c, d = state.columns
    a, b, c, d = min(a, b), max(a, b), min(c, d), max(c, d)
    a, b, c, d = min(a, c), min(b, d), max(a, c), max(b, d)
    b, c = min(b, c), max(b, c)
    first = ((state.reserve << COLUMN_BITS | a) << COLUMN_BITS | b) << COLUMN_BITS | c
    return first, (state.waste << 32 | state.homes) << COLUMN_BITS | d


@inlined
def state_of(key: Key, stock: int) -> Exact:
    first, second = key
    columns = (
        first >> 2 * COLUMN_BITS & _COLUMN_MASK,
        first >> COLUMN_BITS & _COLUMN_MASK,
        first & _COLUMN_MASK,
        second & _COLUMN_MASK,
    )
    homes, waste = second >> COLUMN_BITS & (1 << 32) - 1, second >> COLUMN_BITS + 32 & 63
    return Exact(columns, homes, stock, waste, first >> 3 * COLUMN_BITS)


@compiled
def _read_column(layout: Layout, index: int) -> int:
    column = 0
    for depth in range(layout.column_sizes[index]):
        column = with_run(column, single(layout.columns[index, depth]), 1)
    return column


@compiled
def exact_state(ctx: Context, layout: Layout, stock: int) -> Exact:
    homes = 0
    for lane in range(4):
        homes = with_counts(ctx, homes, lane, layout.up[lane], layout.down[lane])
    columns = (
        _read_column(layout, 0),
        _read_column(layout, 1),
        _read_column(layout, 2),
        _read_column(layout, 3),
    )
    return Exact(
        columns, homes, stock, plain_waste(ctx, stock, layout.waste_size), layout.reserve_size
    )
