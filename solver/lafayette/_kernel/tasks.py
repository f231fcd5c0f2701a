"""The one way into compiled code. There is one so that it all compiles, and is cached, at once."""

from enum import IntEnum
from typing import Any

from lafayette._kernel.budget import start_attempt
from lafayette._kernel.codes import LOST, OPEN, WON, Method, Trust
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.exact.search import search_exact
from lafayette._kernel.exact.state import exact_state
from lafayette._kernel.jit import entry_point, spliced
from lafayette._kernel.merged.ghost import ghost_wins, with_front
from lafayette._kernel.merged.pool import on_rung, rung_keeping, set_up_rungs
from lafayette._kernel.merged.search import group_wins
from lafayette._kernel.merged.state import Merged, merged_state
from lafayette._kernel.order import deal_bonuses
from lafayette._kernel.policies import apply_policy
from lafayette._kernel.schedule import Finding, decide_exact, decide_merged
from lafayette._kernel.stock import load_piles
from lafayette._kernel.table import clear_table

_JITTER_STEP = 150


class Task(IntEnum):
    DECIDE = 0
    # Whether the goal's cards can all be freed with `ctx.front` stock cards kept in order.
    GHOST = 1
    POOL = 2
    # A win with at most `ctx.max_detours`: by a probe in the order `ctx.variation`, or if any.
    SHORT_PROBE = 3
    SHORT_SEARCH = 4


@entry_point
def decide_layouts(ctx: Context, layouts: Any, outcomes: Any, quota: int) -> int:
    """Do the context's task for each layout until `quota` nodes are spent. Returns how many."""
    done = 0
    while done < len(layouts) and quota > 0:
        verdict, method = _do_task(ctx, layouts[done])
        if ctx.stop:
            break
        if verdict == OPEN:
            method = Method.MEMORY_LIMIT if ctx.out_of_memory else Method.NODE_LIMIT
        outcome = outcomes[done]
        outcome.verdict, outcome.method, outcome.nodes = verdict, method.value, ctx.nodes
        quota -= ctx.nodes + 1
        done += 1
    return done


@spliced
def _do_task(ctx: Context, layout: Layout) -> Finding:
    ctx.nodes, ctx.out_of_memory, ctx.random = 0, False, 2 * ctx.variation + 1
    ctx.counting_turns = ctx.task == Task.SHORT_PROBE
    ctx.counting_moves = ctx.task in (Task.SHORT_PROBE.value, Task.SHORT_SEARCH.value)
    stock = load_piles(ctx, layout)
    apply_policy(ctx, layout)
    deal_bonuses(ctx, _JITTER_STEP * (ctx.variation % 8))
    start_attempt(ctx, ctx.max_nodes)
    if ctx.counting_moves:
        probing = ctx.task == Task.SHORT_PROBE
        return search_exact(ctx, exact_state(ctx, layout, stock), probing), Method.EXACT
    root = merged_state(ctx, layout, stock)
    if ctx.task != Task.DECIDE:
        return _play_relaxed(ctx, root), Method.LADDER
    if not ctx.plain and ctx.trust != Trust.NONE:
        refutes_only, budget = ctx.trust == Trust.LOSSES, ctx.max_nodes
        ctx.max_nodes = budget // 2 if refutes_only else budget
        verdict, method = decide_merged(ctx, root)
        ctx.max_nodes = budget
        if verdict == LOST or not refutes_only:
            return verdict, method
        ctx.out_of_memory = False
    return decide_exact(ctx, exact_state(ctx, layout, stock))


@spliced
def _play_relaxed(ctx: Context, root: Merged) -> int:
    clear_table(ctx)
    if ctx.task == Task.GHOST:
        won = ghost_wins(ctx, with_front(ctx, root, ctx.front))
    else:
        set_up_rungs(ctx)
        rung = rung_keeping(ctx.front)
        ctx.soft[rung], ctx.test_rungs = root.stock & ~ctx.stock_front[ctx.front], True
        won = group_wins(ctx, on_rung(ctx, root, rung))
    return WON if won else OPEN if ctx.cut_off else LOST
