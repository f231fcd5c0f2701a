"""One round of the prover: which relaxation is searched when, and for how many nodes."""

from lafayette._kernel.budget import begin_stage, end_stage, start_attempt
from lafayette._kernel.cardsets import ALL_CARDS, CARD_BITS
from lafayette._kernel.context import (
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
from lafayette._kernel.machine import compiled, highest_bit, inlined, variable
from lafayette._kernel.order import apply_policy, random_points
from lafayette._kernel.prover.dead import forget_alive, forget_dead
from lafayette._kernel.prover.games import GHOST, REAL, RELAXED, ghost_cards
from lafayette._kernel.prover.groups import clear_groups
from lafayette._kernel.prover.search import refute
from lafayette._kernel.prover.sketch import Facts, Sketch, cut_short, opening_sketch, reduced
from lafayette._kernel.stock import load_piles

# A ladder is a series of relaxed games, each of which keeps more of the talon in order. The soft
# ladder forgets the other talon cards. The loose one keeps them as `later` cards, which is slower
# but refutes more.
_SOFT, _LOOSE = range(2)
_NOISE_A_WORKER = 300  # So that workers on one deal search in different orders.


@compiled
def start_proof(ctx: Context, layout: Layout, front: int) -> None:
    """Empty the tables, and make this layout the root, with `front` talon cards kept in order."""
    stock = load_piles(ctx, layout)
    ctx.random, ctx.ghost_front = 2 * ctx.variation + 1, tuning(ctx).ghost_turns * _rung_step(ctx)
    apply_policy(ctx, layout)
    _vary_order(ctx, _NOISE_A_WORKER * ctx.variation)
    forget_dead(ctx)
    forget_alive(ctx)
    clear_groups(ctx)
    opening = opening_sketch(ctx, layout, stock)
    in_order = stock & ctx.stock_front[front]
    root = reduced(ctx, opening, Facts(front, ALL_CARDS ^ stock | in_order, ALL_CARDS))
    set_root(ctx, root._replace(later=stock ^ in_order))


@inlined
def set_root(ctx: Context, root: Sketch) -> None:
    """Set the sketch to refute next. What has been learnt of the deal stays."""
    ctx.rungs[_SOFT] = ctx.rungs[_LOOSE] = 0
    for at, word in enumerate((*root[:8], *root.notes)):
        ctx.root[at] = word


@inlined
def _root(ctx: Context) -> Sketch:
    at = ctx.root
    notes = at[8], at[9], at[10], at[11]
    return Sketch(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], notes)


@compiled
def prove_round(ctx: Context, ladder_nodes: int, real_nodes: int) -> int:
    """Return the root's verdict, or OPEN, and set `ctx.method`. What is learnt is kept."""
    root, plan = _root(ctx), tuning(ctx)
    ladder_nodes = _worth_relaxing(ctx, root, ladder_nodes)
    # Hints end some deals at once and only slow the others, so every third round has them.
    ctx.ghost_hints = ladder_nodes > 0 and highest_bit(ladder_nodes) % 3 == 0 and not ctx.wrap
    ctx.method = Method.GHOST.value
    if _ghost_refutes(ctx, root, ladder_nodes * plan.ghost_share // 16):
        return LOST
    ctx.method = Method.LADDER.value
    for ladder in range(2 if ladder_nodes >= plan.loose_from else 1):
        share = plan.loose_share if ladder == _LOOSE else plan.ladder_share
        if _ladder_refutes(ctx, root, ladder, ladder_nodes * share // 16):
            return LOST
    ctx.method = Method.MERGED.value
    return _search_real_game(ctx, root, real_nodes)


@inlined
def _worth_relaxing(ctx: Context, root: Sketch, nodes: int) -> int:
    """Return how many of these nodes the relaxed games get.

    They find a deadlock of a few cards. A deal with few redeals is seldom lost in that way, and
    with wrap only the easy losses are.
    """
    plan = tuning(ctx)
    nodes = nodes * min(max(root.redeals - plan.few_redeals, 0), 16) // 16
    most: int = plan.wrap_ladder if ctx.wrap else nodes
    return min(nodes, most)


@compiled
def _refutes(ctx: Context, state: Sketch, game: int, stage: int) -> bool:
    begin_stage(ctx, stage)
    is_dead = refute(ctx, state, variable(game)) != 0
    end_stage(ctx, is_dead or (game == REAL and not ctx.cut_off))
    return is_dead


@inlined
def _start_attempt(ctx: Context, nodes: int) -> None:
    """Start an attempt. A group that outgrew the stack ended the last one, but not the search."""
    ctx.out_of_memory = False
    start_attempt(ctx, nodes)


@inlined
def _rung_step(ctx: Context) -> int:
    """Return the cards between rungs: whole turns, since a front's last card can always show."""
    step: int = (ctx.draw + 2) // ctx.draw * ctx.draw
    return step


@compiled
def _ghost_refutes(ctx: Context, root: Sketch, nodes: int) -> bool:
    _start_attempt(ctx, nodes)
    cut = min(tuning(ctx).root_ghost_turns * _rung_step(ctx), MOST_IN_TALON)
    ghost = cut_short(ctx, root, cut, ghost_cards(ctx, root))
    return _refutes(ctx, ghost, GHOST, Stage.GHOST.value)


@compiled
def _ladder_refutes(ctx: Context, root: Sketch, ladder: int, nodes: int) -> bool:
    """Search ever stricter relaxations until one is lost, or the next would be the real game."""
    _start_attempt(ctx, nodes)
    kept = ALL_CARDS if ladder == _LOOSE else root.tableau | root.home
    while not ctx.cut_off and ctx.rungs[ladder] < MOST_IN_TALON:
        cut = ctx.rungs[ladder]
        rung = reduced(ctx, root, Facts(cut, kept | root.front & ctx.stock_front[cut], ALL_CARDS))
        if rung.front == root.front:
            break
        if _refutes(ctx, rung, RELAXED, Stage.SOFT_LADDER.value + ladder):
            return True
        ctx.rungs[ladder] += 0 if ctx.cut_off else _rung_step(ctx)
    return False


@compiled
def _search_real_game(ctx: Context, root: Sketch, nodes: int) -> int:
    """Search the real game, with restarts in other orders. They grow, so every group ends.

    A steady order refutes sooner, and is kept where other searches are better at finding wins.
    """
    is_steady = ctx.wrap or ctx.passes
    length = max(nodes if is_steady else min(nodes, tuning(ctx).shortest_attempt + nodes // 16), 1)
    for _ in range(nodes // length):
        _start_attempt(ctx, length)
        if _refutes(ctx, root, REAL, Stage.REAL_GAME.value):
            return LOST
        if not ctx.cut_off:
            return WON
        if not is_steady:
            _vary_order(ctx, tuning(ctx).attempt_noise)
    return OPEN


@compiled
def _vary_order(ctx: Context, noise: int) -> None:
    for card in range(CARD_BITS):
        ctx.luck[0][card], ctx.luck[1][card] = random_points(ctx, noise)
