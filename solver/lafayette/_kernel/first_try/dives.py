"""The first try: one dive in the policy's order, and then restarts in randomised orders."""

from lafayette._kernel.budget import is_stopped
from lafayette._kernel.cardsets import CARD_BITS, STEP_MASK, STRIDE, TO_UP, card_of, step_of
from lafayette._kernel.context import LONGEST_DIVE, MOST_IN_TALON, Context, Layout, tuning
from lafayette._kernel.first_try.choice import (
    BUILD,
    HOME,
    NO_CHOICE,
    best_choice,
    can_show,
    facts_of,
    next_home,
    note_step,
    spelled_out,
)
from lafayette._kernel.first_try.state import Dive, after_step, dive_state, pinned, tangles
from lafayette._kernel.machine import compiled, inlined, lowest_bit, words_at, wrapping_product
from lafayette._kernel.order import apply_policy
from lafayette._kernel.stock import load_piles

_CHEAPEST_DIVE = 100  # What a dive that soon runs dry counts for, so that few are tried.


@compiled
def dives_to_win(ctx: Context, layout: Layout, nodes: int, stream: int) -> int:
    """Dive until a win is found, and return the number of dives, or 0 if the nodes run out.

    The win's line is on the stack. Each stream has its own random orders, and stream 0 starts with
    the policy's own.
    """
    stock = load_piles(ctx, layout)
    apply_policy(ctx, layout)
    dives, length = 0, -1
    while nodes > 0 and length < 0 and not is_stopped(ctx):
        before = ctx.nodes
        _set_order(ctx, stream << 32 | dives)
        dives += 1
        longest = min(nodes, tuning(ctx).first_dive * (dives + stream))
        thorough = stream > 0 or dives > tuning(ctx).quick_dives
        length = _dive(ctx, dive_state(ctx, layout, stock), longest, thorough)
        nodes -= max(ctx.nodes - before, _CHEAPEST_DIVE)
    ctx.line_start = ctx.stack_words - max(length, 0)
    for at in range(length):
        words_at(ctx.stack)[ctx.line_start + at] = ctx.line[at]
    return dives if length >= 0 else 0


@inlined
def _set_order(ctx: Context, variation: int) -> None:
    """Give each card its points for one dive. Variation 0 is the policy's own order."""
    weights = tuning(ctx)
    for lane in range(4):
        for height in range(13):
            card, ranks = STRIDE * lane + height, abs(ctx.meeting_height[lane] - height)
            ctx.points[HOME][card] = weights.early_home * ranks
            ctx.points[BUILD][card] = weights.early_build * ranks
    ctx.shy = (
        ctx.stock_front[MOST_IN_TALON] if ctx.passes else 0
    )  # Then a card's place counts most.
    random = wrapping_product(variation, 0x2545F4914F6CDD1D)
    jitter = weights.jitter * (32 + (random >> 30 & 255)) >> 7
    for card in range(CARD_BITS if variation else 0):
        random = wrapping_product(random ^ random >> 32 | 1, 0x5851F42D4C957F2D)
        ctx.points[HOME][card] += random >> 56 & 255
        ctx.points[BUILD][card] += (random >> 48 & 255) * jitter >> 8
        ctx.shy |= (1 if random >> 40 & 255 < weights.shy_share else 0) << card
    for card in range(CARD_BITS):
        for kind in range(2):
            ctx.facts_before[kind][card][0] = ctx.facts_before[kind][card][1] = 0


@compiled
def _dive(ctx: Context, state: Dive, nodes: int, thorough: bool) -> int:
    """Search depth first for this many steps. Returns the length of a win in `ctx.line`, or -1."""
    length, forks, spent = 0, 0, 0
    while True:
        left = state.tableau | pinned(ctx, state)
        if not left:
            break
        # With worry-back, it does no harm to send a built card home, so there is no fork.
        safe = can_show(ctx, state) & next_home(ctx, left) & ~state.bottoms & ~state.held
        safe, facts = safe & ctx.returning, facts_of(ctx, state, thorough)
        choice = step_of(lowest_bit(safe), TO_UP) if safe else best_choice(ctx, state, facts, left)
        is_stuck = choice == NO_CHOICE or length == LONGEST_DIVE
        if spent == nodes or (is_stuck and not forks):
            length = -1
            break
        if is_stuck:
            forks -= 1
            state, length = _back_to_fork(ctx, forks)
            continue
        step = choice & STEP_MASK
        if not safe:
            note_step(ctx, facts, step)
            _keep_fork(ctx, forks, state, length, card_of(step))
            forks += 1
        ctx.line[length] = step = spelled_out(ctx, state, left, step)
        before, state = state, after_step(ctx, state, step)
        length, spent = length + 1, spent + 1
        if not safe and tangles(ctx, before, state, card_of(step)):
            forks -= 1
            state, length = _back_to_fork(ctx, forks)
    ctx.nodes += spent
    return length


@inlined
def _keep_fork(ctx: Context, at: int, state: Dive, length: int, card: int) -> None:
    for word in range(8):
        ctx.forks[at][word] = state[word]
    ctx.forks[at][8], ctx.forks[at][9] = length, ctx.parent[card]


@inlined
def _back_to_fork(ctx: Context, at: int) -> tuple[Dive, int]:
    kept = ctx.forks[at]
    ctx.parent[card_of(ctx.line[kept[8]])] = kept[9]
    return Dive(kept[0], kept[1], kept[2], kept[3], kept[4], kept[5], kept[6], kept[7]), kept[8]
