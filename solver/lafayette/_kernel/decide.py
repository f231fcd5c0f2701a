"""The schedule for one deal: which searches run, in which order and for how long, and the check."""

from lafayette._kernel.beam import beam_wins
from lafayette._kernel.budget import begin_stage, end_stage, is_stopped
from lafayette._kernel.checking import replay_win
from lafayette._kernel.context import (
    ALL_HOME,
    ANY_LENGTH,
    LOST,
    MOST_IN_TALON,
    OPEN,
    WON,
    Context,
    Layout,
    Method,
    Stage,
    tuning,
)
from lafayette._kernel.exact.search import search_layout
from lafayette._kernel.first_try.dives import dives_to_win
from lafayette._kernel.machine import compiled
from lafayette._kernel.prover.certify import certify_loss
from lafayette._kernel.prover.schedule import prove_round, set_root, start_proof
from lafayette._kernel.restarts import restarts_win

_STREAMS_A_WORKER = 64
_MOST_REPAIRS = 8
_USUAL_LAYERS = 40  # A beam spends about this many nodes for each state of its width.


@compiled
def decide(ctx: Context, layout: Layout) -> int:
    """Return the verdict, and set `ctx.method` and `ctx.nodes`. A win's line is on the stack."""
    if ctx.plain:
        return search_exactly(ctx, layout, ANY_LENGTH, ALL_HOME)
    ctx.nodes = 0
    begin_stage(ctx, Stage.FIRST_TRY.value)
    dives = dives_to_win(ctx, layout, min(tuning(ctx).trying_nodes, ctx.max_nodes), 0)
    end_stage(ctx, dives > 0)
    if dives:
        ctx.method = Method.FIRST_TRY.value if dives == 1 else Method.RESTARTS.value
        return WON
    start_proof(ctx, layout, MOST_IN_TALON)
    return _rounds(ctx, layout, True)


@compiled
def search_exactly(ctx: Context, layout: Layout, detours: int, goal: int) -> int:
    """Return the verdict of the exact search alone, on bringing `goal` cards home."""
    ctx.nodes, ctx.method = 0, Method.EXACT.value
    begin_stage(ctx, Stage.EXACT.value)
    verdict = search_layout(ctx, layout, detours, goal)
    end_stage(ctx, verdict != OPEN)
    if verdict == OPEN:
        ctx.method = Method.MEMORY_LIMIT.value if ctx.out_of_memory else Method.NODE_LIMIT.value
        ctx.was_full |= ctx.out_of_memory
    return verdict


@compiled
def prove(ctx: Context, layout: Layout, front: int) -> int:
    """Return the verdict of the prover alone, with only `front` talon cards kept in order."""
    ctx.nodes = 0
    start_proof(ctx, layout, front)
    return _rounds(ctx, layout, False)


@compiled
def _rounds(ctx: Context, layout: Layout, seeks_wins: bool) -> int:
    """Run the prover in rounds that double, each after the searches that only look for a win."""
    number, nodes = 0, tuning(ctx).first_round
    while True:
        nodes = min(nodes, ctx.max_nodes)
        if seeks_wins and _finds_win(ctx, layout, number, nodes):
            ctx.method = Method.RESTARTS.value
            return WON
        verdict = _prover_round(ctx, nodes)
        ctx.was_full |= ctx.has_dropped
        if verdict != OPEN:
            return verdict
        if ctx.nodes >= ctx.max_nodes or is_stopped(ctx):
            ctx.method = Method.NODE_LIMIT.value
            return OPEN
        number, nodes = number + 1, 2 * nodes


@compiled
def _prover_round(ctx: Context, nodes: int) -> int:
    """Share a round between the relaxations and the real game. Rival workers lean each way."""
    if not ctx.variation:
        return prove_round(ctx, nodes, nodes)
    if ctx.variation % 2:
        return prove_round(ctx, 2 * nodes, nodes // 8)
    return prove_round(ctx, nodes // 8, 2 * nodes)


@compiled
def _finds_win(ctx: Context, layout: Layout, number: int, nodes: int) -> bool:
    """Give each search for wins its share of a round. The first try was the dives' first share."""
    plan, wins = tuning(ctx), False
    # The longer they fail, the likelier a loss.
    nodes = min(nodes, plan.hopeful_round + nodes // 4)
    if ctx.wrap:
        begin_stage(ctx, Stage.RESTARTS.value)
        wins = restarts_win(ctx, layout, nodes * plan.restart_share // 16)
        end_stage(ctx, wins)
    if number and not wins:
        begin_stage(ctx, Stage.DIVES.value)
        share = min(nodes * plan.dive_share // 16, ctx.max_nodes - ctx.nodes)
        wins = dives_to_win(ctx, layout, share, _STREAMS_A_WORKER * ctx.variation + number) > 0
        end_stage(ctx, wins)
    width = nodes * plan.beam_share // (16 * _USUAL_LAYERS)
    if width and nodes >= plan.beam_from and not wins:
        begin_stage(ctx, Stage.BEAM.value)
        wins = beam_wins(ctx, layout, width)
        end_stage(ctx, wins)
    return wins


@compiled
def checked(ctx: Context, layout: Layout, verdict: int) -> int:
    """Return the verdict that `decide` has just given, once the checker has accepted it.

    A refusal raises `ValueError`. A loss whose proof is out of reach is OPEN, with the limit as its
    method. A won layout is played on.
    """
    if verdict == WON:
        begin_stage(ctx, Stage.REPLAY.value)
        replay_win(ctx, layout)
        end_stage(ctx, 1)
    return certified(ctx, layout, 0, 0) if verdict == LOST else verdict


@compiled
def certified(ctx: Context, layout: Layout, output: int, room: int) -> int:
    """Return LOST once the checker has accepted the last loss, whose proof goes to `output`.

    The exact search learns nothing, so the prover goes over its losses, on a budget of its own.
    """
    method, nodes, budget = ctx.method, ctx.nodes, ctx.max_nodes
    verdict = prove(ctx, layout, MOST_IN_TALON) if ctx.plain else LOST
    if verdict == WON:
        ctx.stage = Stage.CERTIFY.value
        raise ValueError
    if verdict == LOST:
        ctx.nodes, ctx.max_nodes = 0, _MOST_REPAIRS * ctx.nodes
        verdict = LOST if _is_proof_whole(ctx, layout, output, room) else OPEN
        limit = Method.MEMORY_LIMIT.value if ctx.has_dropped else Method.NODE_LIMIT.value
        ctx.method = method if verdict == LOST else limit
    ctx.nodes, ctx.max_nodes = nodes, budget
    return verdict


@compiled
def _is_proof_whole(ctx: Context, layout: Layout, output: int, room: int) -> bool:
    """Have the checker accept every state, learning again what a full table has dropped."""
    for _ in range(_MOST_REPAIRS):
        begin_stage(ctx, Stage.CERTIFY.value)
        missing = certify_loss(ctx, layout, output, room)
        end_stage(ctx, len(missing) == 0)
        if is_stopped(ctx):
            return False
        if not missing:
            return True
        for sketch in missing:
            set_root(ctx, sketch)
            verdict = _rounds(ctx, layout, False)
            if verdict == WON and not ctx.has_dropped:  # The search passed over a move.
                ctx.stage = Stage.CERTIFY.value
                raise ValueError
            if verdict != LOST:
                return False
    return False
