"""A short search of the merged state for a win. See novelty.py: it proves nothing if it fails."""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import Context
from lafayette._kernel.frames import (
    FRAME,
    enter_frame,
    frame_key,
    frame_step,
    keep_entered_line,
    push_frame,
    rank_frames,
)
from lafayette._kernel.jit import compiled
from lafayette._kernel.merged.moves import make_offer, push_one_way_moves, push_undoable_moves
from lafayette._kernel.merged.slots import find_slots
from lafayette._kernel.merged.state import REAL_GAME, Merged, cards_left, pack, unpack
from lafayette._kernel.novelty import forget_facts, note_if_novel
from lafayette._kernel.steps import card_of
from lafayette._kernel.table import UNLABELLED


@compiled
def probe_wins(ctx: Context, root: Merged) -> bool:
    forget_facts(ctx)
    push_frame(ctx, pack(root, REAL_GAME), 0, 0, 0)
    while ctx.top:
        at = ctx.top - FRAME
        if not enter_frame(ctx, at):
            ctx.top = at
            continue
        state = unpack(frame_key(ctx, at))
        left = cards_left(ctx, state)
        if not left:
            keep_entered_line(ctx)
            return True
        facts = state.tableau & ~state.bottoms, state.bottoms, ALL_CARDS & ~left
        moved = 1 << card_of(frame_step(ctx, at)) | state.bottoms
        if at and not note_if_novel(ctx, facts, moved):
            continue
        if not spend_node(ctx):
            return False
        offer = make_offer(ctx, state, find_slots(ctx, state, 0), REAL_GAME)
        push_one_way_moves(ctx, state, offer)
        if ctx.worry_back:
            push_undoable_moves(ctx, state, offer)
        rank_frames(ctx, at + FRAME, UNLABELLED)
    return False
