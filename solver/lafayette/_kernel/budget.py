"""Budgets count nodes, never seconds, so that every result repeats exactly."""

from lafayette._kernel.context import Context
from lafayette._kernel.frames import clear_stack, stack_is_full
from lafayette._kernel.jit import inlined


@inlined
def start_attempt(ctx: Context, nodes: int) -> None:
    """Start an attempt that may visit this many states, within the deal's whole budget."""
    ctx.node_limit = min(ctx.nodes + nodes, ctx.max_nodes)
    ctx.cut_off = False
    clear_stack(ctx)


@inlined
def spend_node(ctx: Context) -> bool:
    """Pay for a state. After a refusal the attempt is cut off, and proves nothing."""
    if stack_is_full(ctx):
        ctx.out_of_memory = True
    if ctx.nodes >= ctx.node_limit or ctx.out_of_memory or ctx.stop:
        ctx.cut_off = True
        return False
    ctx.nodes += 1
    return True


@inlined
def budget_is_spent(ctx: Context) -> bool:
    return bool(ctx.nodes >= ctx.max_nodes or ctx.out_of_memory or ctx.stop)
