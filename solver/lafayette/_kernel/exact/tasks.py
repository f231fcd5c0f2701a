"""The way into the exact search, which is compiled only for those who ask for it."""

from lafayette._kernel.budget import start_attempt
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.exact.search import search_exact
from lafayette._kernel.exact.state import exact_state
from lafayette._kernel.jit import entry_point
from lafayette._kernel.order import deal_bonuses
from lafayette._kernel.policies import apply_policy
from lafayette._kernel.stock import load_piles

ANY_LENGTH = COMPLETE = -1

_JITTER_STEP = 150


@entry_point
def search_layout(ctx: Context, layout: Layout, detours: int, variation: int) -> int:
    """The verdict on a win with at most these detours: by a probe in this order, or if any."""
    ctx.counting_moves, ctx.max_detours = detours != ANY_LENGTH, detours
    ctx.counting_turns = probing = variation != COMPLETE
    ctx.out_of_memory, ctx.random = False, 2 * max(variation, 0) + 1
    stock = load_piles(ctx, layout)
    apply_policy(ctx, layout)
    deal_bonuses(ctx, _JITTER_STEP * (max(variation, 0) % 8))
    start_attempt(ctx, ctx.max_nodes)
    verdict = search_exact(ctx, exact_state(ctx, layout, stock), probing)
    ctx.counting_moves = ctx.counting_turns = False
    return verdict
