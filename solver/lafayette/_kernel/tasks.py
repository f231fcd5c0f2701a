"""The way into the merged search."""

from enum import IntEnum

from lafayette._kernel.budget import start_attempt
from lafayette._kernel.codes import LOST, OPEN, WON, Method
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import entry_point, spliced
from lafayette._kernel.merged.ghost import ghost_wins, with_front
from lafayette._kernel.merged.pool import on_rung, rung_keeping, set_up_rungs
from lafayette._kernel.merged.search import group_wins
from lafayette._kernel.merged.state import Merged, merged_state
from lafayette._kernel.order import deal_bonuses
from lafayette._kernel.policies import apply_policy
from lafayette._kernel.schedule import decide_merged
from lafayette._kernel.stock import load_piles
from lafayette._kernel.table import clear_table


class Task(IntEnum):
    DECIDE = 0
    # Whether the goal's cards can all be freed with `ctx.front` stock cards kept in order.
    GHOST = 1
    POOL = 2


@entry_point
def do_task(ctx: Context, layout: Layout) -> tuple[int, int]:
    """The verdict and the method. It adds to the nodes that `ctx.nodes` has counted."""
    ctx.out_of_memory, ctx.random = False, 1
    root = merged_state(ctx, layout, load_piles(ctx, layout))
    apply_policy(ctx, layout)
    deal_bonuses(ctx, 0)
    start_attempt(ctx, ctx.max_nodes)
    if ctx.task != Task.DECIDE:
        return _play_relaxed(ctx, root), Method.LADDER.value
    verdict, method = decide_merged(ctx, root)
    return verdict, method.value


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
