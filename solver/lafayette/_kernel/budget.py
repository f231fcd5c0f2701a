"""The budget of a search, and the counters of what each stage spends.

Budgets count nodes, never seconds, so that every result repeats exactly.
"""

from lafayette._kernel.context import Context
from lafayette._kernel.machine import compiled, inlined, nanoseconds, words_at

_HEADROOM = 16384  # Words of the stack: for the children of one state, and for a winning line.


@inlined
def is_stopped(ctx: Context) -> bool:
    return bool(words_at(ctx.stop)[0])


@inlined
def start_attempt(ctx: Context, nodes: int) -> None:
    """Start an attempt that may visit this many states, within the deal's whole budget."""
    ctx.node_limit, ctx.cut_off = min(ctx.nodes + nodes, ctx.max_nodes), False
    ctx.top, ctx.line_start = 0, ctx.stack_words


@inlined
def spend_node(ctx: Context) -> bool:
    """Pay for a state. After a refusal the attempt is cut off, and proves nothing of it."""
    if ctx.top + _HEADROOM > ctx.stack_words:
        ctx.out_of_memory = True
    if ctx.nodes >= ctx.node_limit or ctx.out_of_memory or is_stopped(ctx):
        ctx.cut_off = True
        return False
    ctx.nodes += 1
    return True


@compiled
def begin_stage(ctx: Context, stage: int) -> None:
    ctx.stage, ctx.stage_began[0] = stage, ctx.nodes
    ctx.stage_began[1] = nanoseconds(ctx.clock) if ctx.clock else 0


@compiled
def end_stage(ctx: Context, deals: int) -> None:
    """Book the nodes and the time since the stage began, and the deals that it has ended."""
    ctx.stage_nodes[ctx.stage] += ctx.nodes - ctx.stage_began[0]
    ctx.stage_deals[ctx.stage] += deals
    if ctx.clock:
        ctx.stage_time[ctx.stage] += nanoseconds(ctx.clock) - ctx.stage_began[1]
