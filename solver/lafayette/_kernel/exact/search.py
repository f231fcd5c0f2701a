"""Depth-first search of the exact state, without recursion: lines run to 100,000s of moves."""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.codes import LOST, OPEN, WON
from lafayette._kernel.context import Context
from lafayette._kernel.exact.detours import charge_detours
from lafayette._kernel.exact.moves import push_children
from lafayette._kernel.exact.stack import (
    FRAME,
    enter_frame,
    frame_key,
    frame_step,
    keep_entered_line,
    push_frame,
    rank_frames,
)
from lafayette._kernel.exact.state import Exact, cards_left, key_of, state_of
from lafayette._kernel.exact.visited import forget_visits, note_visit, was_visited
from lafayette._kernel.jit import compiled
from lafayette._kernel.novelty import forget_facts, note_if_novel
from lafayette._kernel.steps import card_of


@compiled
def search_exact(ctx: Context, root: Exact, probing: bool) -> int:
    """WON, with its line; LOST, if no state is left to visit; or OPEN. A probe is never LOST."""
    forget_visits(ctx)
    forget_facts(ctx)
    push_frame(ctx, key_of(ctx, root), 0, 0)
    while ctx.top:
        at = ctx.top - FRAME
        key = frame_key(ctx, at)
        if not enter_frame(ctx, at) or was_visited(ctx, key):
            ctx.top = at
            continue
        state = state_of(ctx, key)
        home = ALL_CARDS & ~cards_left(ctx, state)
        if home == ALL_CARDS:
            keep_entered_line(ctx)
            return WON
        facts, moved = (state.built, state.bottoms, home), 1 << card_of(frame_step(ctx, at))
        if probing and at and not note_if_novel(ctx, facts, moved):
            continue
        if not spend_node(ctx):
            return OPEN
        note_visit(ctx, key)
        push_children(ctx, state)
        if ctx.counting_moves:
            charge_detours(ctx, at, state.up, home & ~state.up)
        rank_frames(ctx, at + FRAME)
    return OPEN if probing else LOST
