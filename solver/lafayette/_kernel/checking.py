"""The checker, compiled from its own source, and a layout in the checker's terms."""

from inspect import getmembers, isfunction
from typing import Any

from numba import types
from numba.extending import overload, overload_method

from lafayette import checker
from lafayette._kernel import replacing  # noqa: F401
from lafayette._kernel.cardsets import BUILDS, STRIDE
from lafayette._kernel.context import UNLIMITED, Context, Layout
from lafayette._kernel.jit import compiled
from lafayette._kernel.machine import count_bits

_CHAINS = tuple(checker.CHAINS[build] for build in BUILDS)


def _require(condition: Any, fault: Any) -> None:
    """Text is slow to compile. The plain checker says what is wrong."""
    if not condition:
        raise ValueError


overload(checker.require, strict=False)(lambda condition, fault: _require)
overload_method(types.Integer, "bit_count")(lambda bits: lambda bits: count_bits(bits))
for _, _function in getmembers(checker, isfunction):
    if _function is not checker.require:
        compiled(_function)


@compiled
def checkers_rules(ctx: Context) -> checker.Rules:
    return checker.Rules(
        ctx.draw,
        ctx.columns,
        _CHAINS[ctx.build],
        ctx.worry_back != 0,
        ctx.transfer != 0,
        ctx.whole_columns != 0,
        ctx.any_space != 0,
        ctx.space_runs != 0,
        ctx.up_only != 0,
    )


@compiled
def checkers_piles(ctx: Context, layout: Layout) -> list[list[int]]:
    stock = [
        1 << layout.talon[at] for at in range(layout.talon_size - 1, layout.waste_size - 1, -1)
    ]
    waste = [1 << layout.talon[at] for at in range(layout.waste_size)]
    piles = [stock, waste, [1 << layout.reserve[at] for at in range(layout.reserve_size)]]
    for lane in range(4):
        piles.append([1 << STRIDE * lane + at for at in range(layout.up[lane])])
    for lane in range(4):
        piles.append([1 << STRIDE * lane + 12 - at for at in range(layout.down[lane])])
    for index in range(ctx.columns):
        piles.append([1 << layout.columns[index, at] for at in range(layout.column_sizes[index])])
    return piles


@compiled
def checkers_redeals(redeals: int) -> int:
    return checker.UNLIMITED if redeals == UNLIMITED else redeals
