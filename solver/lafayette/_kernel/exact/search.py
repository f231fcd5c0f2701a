"""Depth-first search of the exact state, without recursion: lines run to 100,000s of moves."""

from lafayette._kernel.budget import spend_node, start_attempt
from lafayette._kernel.cardsets import CARD_BITS, card_of
from lafayette._kernel.context import (
    ALL_HOME,
    ANY_LENGTH,
    LOST,
    MOST_DETOURS,
    OPEN,
    WON,
    Context,
    Layout,
)
from lafayette._kernel.exact.buried import may_bring_home
from lafayette._kernel.exact.detours import blocked_cards, detours_of
from lafayette._kernel.exact.moves import BUILDING, HOMEWARD, push_children
from lafayette._kernel.exact.stack import (
    FRAME,
    enter_frame,
    forget_visits,
    frame_key,
    frame_step,
    keep_entered_line,
    note_visit,
    push_frame,
    rank_frames,
    was_visited,
)
from lafayette._kernel.exact.state import Exact, cards_left, exact_state, key_of, state_of
from lafayette._kernel.machine import compiled, count_bits, inlined, words_at
from lafayette._kernel.order import apply_policy, deal_bonuses
from lafayette._kernel.stock import load_piles, place_in_stock


@compiled
def search_layout(ctx: Context, layout: Layout, most_detours: int, goal: int) -> int:
    """Search for a line with at most these detours that brings `goal` cards home.

    Returns WON, with the line on the stack; LOST, if no state is left to visit; or OPEN.
    `ctx.most_home` is then the most cards at home in any state that was reached.
    If `ctx.least_home` is set, it skips states that can reach neither that many nor a new record.
    """
    ctx.out_of_memory, ctx.most_home = False, 0
    stock = load_piles(ctx, layout)
    apply_policy(ctx, layout)
    deal_bonuses(ctx)
    start_attempt(ctx, ctx.max_nodes)
    forget_visits(ctx)
    push_frame(ctx, key_of(ctx, exact_state(ctx, layout, stock)), 0, 0)
    while ctx.top:
        at = ctx.top - FRAME
        key = frame_key(ctx, at)
        if not enter_frame(ctx, at) or was_visited(ctx, key):
            ctx.top = at
            continue
        state = state_of(ctx, key)
        ctx.most_home = max(ctx.most_home, ALL_HOME - count_bits(cards_left(ctx, state)))
        if ctx.most_home >= goal:
            keep_entered_line(ctx)
            return WON
        if not spend_node(ctx):
            return OPEN
        note_visit(ctx, key)
        if ctx.least_home and _falls_short(ctx, state, card_of(frame_step(ctx, at))):
            continue
        if most_detours == ANY_LENGTH:
            push_children(ctx, state, HOMEWARD | BUILDING)
        else:
            _push_short_children(ctx, state, key[0] >> CARD_BITS & MOST_DETOURS, most_detours)
        rank_frames(ctx, at + FRAME)
    return LOST


@inlined
def _falls_short(ctx: Context, state: Exact, moved: int) -> bool:
    """Bound the score, but only after a card that may have left the waste: others bury nothing."""
    if place_in_stock(ctx, state.stock, moved) != state.waste:
        return False
    return not may_bring_home(ctx, state, max(ctx.least_home, ctx.most_home + 1))


@compiled
def _push_short_children(ctx: Context, state: Exact, so_far: int, most_detours: int) -> None:
    """Push the children that may still win within the detours. Proof: Shortest wins."""
    stack, first, is_spent = words_at(ctx.stack), ctx.top, so_far == most_detours
    push_children(ctx, state, HOMEWARD if is_spent else HOMEWARD | BUILDING)
    end = first
    for at in range(first, ctx.top, FRAME):
        step = frame_step(ctx, at)
        detours = so_far + detours_of(ctx, state, step)
        if detours > most_detours:
            continue
        if detours == most_detours and blocked_cards(ctx, state_of(ctx, frame_key(ctx, at))):
            continue
        for word in range(FRAME):
            stack[end + word] = stack[at + word]
        stack[end] |= detours << CARD_BITS
        end += FRAME
        # With no detour left, holding back a card of the reserve or the columns gains nothing.
        if is_spent and not state.stock >> card_of(step) & 1:
            break
    ctx.top = end
