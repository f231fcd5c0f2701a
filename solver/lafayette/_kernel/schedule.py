"""Which search runs when, and for how long. All lengths are in nodes."""

from lafayette._kernel.budget import budget_is_spent, start_attempt
from lafayette._kernel.codes import LOST, OPEN, WON, Method
from lafayette._kernel.context import Context
from lafayette._kernel.ideas import GHOST_TEST, LADDER, PROBES, RUNG_TEST
from lafayette._kernel.jit import spliced
from lafayette._kernel.merged.ghost import ghost_wins, with_front
from lafayette._kernel.merged.pool import on_rung, set_up_rungs
from lafayette._kernel.merged.probe import probe_wins
from lafayette._kernel.merged.search import group_wins
from lafayette._kernel.merged.state import REAL_GAME, Merged, pack
from lafayette._kernel.order import deal_bonuses
from lafayette._kernel.table import clear_table

Finding = tuple[int, Method]

_FIRST_ROUND = 500
_JITTER = 2000
_GHOST_FRONT = 12
_RUNG_TESTS_FROM = 20_000  # They cost more than they save on a deal that is nearly done.
_LONGEST_ATTEMPT = 32_000  # On the real game, which then starts again in another order.
_CHEAPEST_PROBE = 100  # What a probe that soon runs dry counts for, so that few are tried.


@spliced
def decide_merged(ctx: Context, root: Merged) -> Finding:
    """Rounds of doubling length: probes, the ladder, the real game.

    What a round has shown to be dead stays in the table, so the next one carries on from there.
    """
    clear_table(ctx)
    set_up_rungs(ctx)
    nodes, ctx.rung = _FIRST_ROUND, 0
    while not budget_is_spent(ctx):
        # The longer a deal has stood, the likelier it is lost, and the smaller the probes' share.
        if not ctx.without & PROBES and _some_probe_wins(
            ctx, root, min(nodes, 20_000 + nodes // 8)
        ):
            return WON, Method.RESTARTS
        ctx.test_rungs = ctx.nodes > _RUNG_TESTS_FROM and not ctx.without & RUNG_TEST
        start_attempt(ctx, nodes)
        if not ctx.without & GHOST_TEST and _ghost_refutes(ctx, root):
            return LOST, Method.GHOST
        if not ctx.without & LADDER and _ladder_refutes(ctx, root):
            return LOST, Method.LADDER
        verdict = _search_real_game(ctx, root, nodes)
        if verdict != OPEN:
            return verdict, Method.MERGED
        nodes *= 2
    return OPEN, Method.MERGED


@spliced
def _some_probe_wins(ctx: Context, root: Merged, nodes: int) -> bool:
    longest, won = _FIRST_ROUND + nodes, False
    while nodes > 0 and not won and not budget_is_spent(ctx):
        before = ctx.nodes
        deal_bonuses(ctx, _JITTER)
        start_attempt(ctx, longest)
        won = probe_wins(ctx, root)
        nodes -= max(ctx.nodes - before, _CHEAPEST_PROBE)
    return won


@spliced
def _ghost_refutes(ctx: Context, root: Merged) -> bool:
    return not ghost_wins(ctx, with_front(ctx, root, _GHOST_FRONT)) and not ctx.cut_off


@spliced
def _ladder_refutes(ctx: Context, root: Merged) -> bool:
    """Climb while rungs are won. A rung with no soft card would be the real game."""
    while root.stock & ctx.soft[ctx.rung] and not ctx.cut_off:
        if group_wins(ctx, on_rung(ctx, root, ctx.rung)):
            ctx.rung += 1
        elif not ctx.cut_off:
            return True
    return False


@spliced
def _search_real_game(ctx: Context, root: Merged, nodes: int) -> int:
    # Attempts grow too, so that even the largest group is one day searched to its end.
    length = min(nodes, _LONGEST_ATTEMPT + nodes // 16)
    while nodes > 0 and not budget_is_spent(ctx):
        deal_bonuses(ctx, _JITTER // 2)
        start_attempt(ctx, length)
        if group_wins(ctx, pack(root, REAL_GAME)):
            return WON
        if not ctx.cut_off:
            return LOST
        nodes -= length
    return OPEN
