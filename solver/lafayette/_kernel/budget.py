"""Budgets count nodes, never seconds, so that every result repeats exactly."""

from lafayette._kernel.context import Context
from lafayette._kernel.jit import inlined
from lafayette._kernel.machine import words_at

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
