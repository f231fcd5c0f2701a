"""Randomised restarts of the exact depth-first search, which find the hard wins of games with wrap.

Where the ranks form a ring, such a win builds nearly every card into the columns before it sends
many home, and then takes the columns apart a card at a time. The dives and the beam send cards home
too early for that, and the prover's nodes cost too much.
"""

from lafayette._kernel.budget import is_stopped
from lafayette._kernel.context import ALL_HOME, ANY_LENGTH, OPEN, WON, Context, Layout, tuning
from lafayette._kernel.exact.search import search_layout
from lafayette._kernel.machine import compiled


@compiled
def restarts_win(ctx: Context, layout: Layout, nodes: int) -> bool:
    """Tell whether restarts find a win within these nodes. Its line is then on the stack."""
    plan, arena, words, budget = tuning(ctx), ctx.arena, ctx.arena_words, ctx.max_nodes
    end, verdict, count = min(ctx.nodes + nodes, budget), OPEN, 0
    # The prover leaves the last eighth of the arena free, so its tables outlast this.
    ctx.arena, ctx.arena_words = arena + 8 * (words - words // 8), words // 8
    while verdict == OPEN and ctx.nodes < end and not is_stopped(ctx):
        count += 1
        length = plan.shortest_restart * (count & -count)  # 1, 2, 1, 4, 1, 2, 1, 8, ...
        ctx.max_nodes = min(ctx.nodes + length, end)
        # Every third restart sends cards home early, as some wins need.
        ctx.noise, ctx.delay = plan.restart_noise, plan.restart_delay if count % 3 else 0
        verdict = search_layout(ctx, layout, ANY_LENGTH, ALL_HOME)
    ctx.arena, ctx.arena_words, ctx.max_nodes = arena, words, budget
    ctx.noise = ctx.delay = ctx.out_of_memory = 0
    return verdict == WON
