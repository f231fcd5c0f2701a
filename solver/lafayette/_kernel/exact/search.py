"""Depth-first search of the exact state, without recursion: lines run to 100,000s of moves."""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.codes import LOST, OPEN, WON
from lafayette._kernel.context import Context
from lafayette._kernel.exact.columns import length, top_card, without_top
from lafayette._kernel.exact.detours import charge_detours
from lafayette._kernel.exact.moves import push_children
from lafayette._kernel.exact.state import Exact, is_won, key_of, state_of
from lafayette._kernel.frames import (
    FRAME,
    enter_frame,
    frame_extra,
    frame_key,
    frame_step,
    keep_entered_line,
    push_frame,
    rank_frames,
)
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.novelty import Facts, forget_facts, note_if_novel
from lafayette._kernel.steps import card_of
from lafayette._kernel.table import clear_table, label_of, set_label

_VISITED = 1


@compiled
def search_exact(ctx: Context, root: Exact, probing: bool) -> int:
    """WON, with its line; LOST, if no state is left to visit; or OPEN. A probe is never LOST."""
    clear_table(ctx)
    forget_facts(ctx)
    push_frame(ctx, key_of(root), root.stock, 0, 0)
    while ctx.top:
        at = ctx.top - FRAME
        key = frame_key(ctx, at)
        if not enter_frame(ctx, at) or label_of(ctx, key) == _VISITED:
            ctx.top = at
            continue
        state = state_of(key, frame_extra(ctx, at))
        if is_won(state):
            keep_entered_line(ctx)
            return WON
        moved = 1 << card_of(frame_step(ctx, at))
        if probing and at and not note_if_novel(ctx, _facts(ctx, state), moved):
            continue
        if not spend_node(ctx):
            return OPEN
        set_label(ctx, key, _VISITED)
        push_children(ctx, state)
        if ctx.counting_moves:
            charge_detours(ctx, at, state)
        rank_frames(ctx, at + FRAME, _VISITED)
    return OPEN if probing else LOST


@inlined
def _facts(ctx: Context, state: Exact) -> Facts:
    built, bottoms = 0, 0
    for column in state.columns:
        for _ in range(1, length(column)):
            built |= 1 << top_card(column)
            column = without_top(column, 1)
        if column:
            bottoms |= 1 << top_card(column)
    left = built | bottoms | state.stock | ctx.reserve_cards[state.reserve]
    return built, bottoms, ALL_CARDS & ~left
