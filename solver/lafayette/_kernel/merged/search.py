"""The complete search of the real game or of a rung, a group at a time. Proof: Groups.

A group is the states that undoable moves join. Its members wait on the stack, and are searched
breadth first; the search recurses only on one-way moves, so at most a few hundred calls deep.
A group is labelled dead only when it is exhausted, and that label outlives the attempt.
"""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.context import Context
from lafayette._kernel.frames import (
    FRAME,
    frame_extra,
    frame_key,
    frame_step,
    prepend_step,
    push_frame,
    rank_frames,
)
from lafayette._kernel.ideas import GHOST_TEST
from lafayette._kernel.jit import compiled, inlined, recursive, spliced
from lafayette._kernel.machine import lowest_bit
from lafayette._kernel.merged.ghost import ghost_wins, with_front
from lafayette._kernel.merged.moves import (
    Offer,
    make_offer,
    push_commitments,
    push_one_way_moves,
    push_undoable_moves,
    ready_to_go_home,
)
from lafayette._kernel.merged.pool import cards_to_commit, goal_is_freed, on_rung, rung_keeping
from lafayette._kernel.merged.slots import find_slots
from lafayette._kernel.merged.state import (
    ALIVE,
    DEAD,
    IN_PROGRESS,
    REAL_GAME,
    Merged,
    cards_left,
    game_of,
    pack,
    unpack,
    with_cards,
)
from lafayette._kernel.steps import TO_DOWN, TO_UP, step_of
from lafayette._kernel.stock import front_length
from lafayette._kernel.table import UNLABELLED, Key, label_of, set_label

_GHOST_TEST_FRONT = 6
_RUNG_TEST_FRONT = 9
_RUNG_TEST_STEP = 3


@recursive
def group_wins(ctx: Context, key: Key) -> bool:
    """False means that the state is dead, unless the attempt was cut off.

    A win of the real game leaves its line on the stack.
    """
    state, game = unpack(key), game_of(key)
    if _is_won(ctx, state, game):
        return True
    label = label_of(ctx, key)
    if label != UNLABELLED:
        return label == ALIVE

    offer, _ = _look_at(ctx, state, game)
    ready = ready_to_go_home(state, offer)
    if ready and ctx.worry_back and not offer.soft:  # Proof: Automatic moves.
        card = lowest_bit(ready)
        won = group_wins(ctx, pack(with_cards(state, state.tableau ^ 1 << card, state.stock), game))
        if won and game == REAL_GAME:
            prepend_step(ctx, step_of(card, TO_UP if offer.up >> card & 1 else TO_DOWN))
        return won

    if not spend_node(ctx):
        return False
    if _relaxed_games_win(ctx, state, game):
        return _search_group(ctx, key)
    if not ctx.cut_off:
        set_label(ctx, key, DEAD)
    return False


@spliced
def _relaxed_games_win(ctx: Context, state: Merged, game: int) -> bool:
    """Easier games see most dead ends at a fraction of the cost."""
    in_order = with_cards(state, state.tableau, state.stock & ~ctx.soft[game])
    front = with_front(ctx, in_order, _GHOST_TEST_FRONT)
    if not ctx.without & GHOST_TEST and not ghost_wins(ctx, front):
        return False
    rung = _easier_rung(ctx, state, game)
    return rung < 0 or group_wins(ctx, on_rung(ctx, state, rung))


@spliced
def _search_group(ctx: Context, key: Key) -> bool:
    won, first, member = False, ctx.top, ctx.top
    push_frame(ctx, key, first, 0, 0)
    set_label(ctx, key, IN_PROGRESS)
    while member < ctx.top and not won and not ctx.cut_off:
        state, children = unpack(frame_key(ctx, member)), ctx.top
        offer, commit = _look_at(ctx, state, game_of(key))
        if commit:
            push_commitments(ctx, state, offer, commit)
        else:
            push_one_way_moves(ctx, state, offer)
        rank_frames(ctx, children, DEAD)
        while ctx.top > children and not won and not ctx.cut_off:
            ctx.top -= FRAME
            step = frame_step(ctx, ctx.top)
            won = group_wins(ctx, frame_key(ctx, ctx.top))
            if won and offer.game == REAL_GAME:
                _keep_path(ctx, first, member, step)
        ctx.top = children
        if ctx.worry_back and not commit and not won and not ctx.cut_off:
            won = _add_members(ctx, state, offer, member)
        member += FRAME
    _close_group(ctx, first, ALIVE if won else UNLABELLED if ctx.cut_off else DEAD)
    return won


@inlined
def _is_won(ctx: Context, state: Merged, game: int) -> bool:
    if game == REAL_GAME:
        return not cards_left(ctx, state)
    return goal_is_freed(ctx, state, ctx.soft[game])


@compiled
def _look_at(ctx: Context, state: Merged, game: int) -> tuple[Offer, int]:
    soft = ctx.soft[game]
    slots = find_slots(ctx, state, state.stock & soft)
    return make_offer(ctx, state, slots, game), cards_to_commit(ctx, state, slots, soft)


@inlined
def _easier_rung(ctx: Context, state: Merged, game: int) -> int:
    """A lower rung to test the state on before it is searched, or -1."""
    if not ctx.test_rungs or game == 0:
        return -1
    if game != REAL_GAME:
        return (game - 1) // _RUNG_TEST_STEP * _RUNG_TEST_STEP
    rung = rung_keeping(front_length(ctx, state.stock, _RUNG_TEST_FRONT))
    return rung if state.stock & ctx.soft[rung] else -1


@compiled
def _add_members(ctx: Context, state: Merged, offer: Offer, member: int) -> bool:
    """Queue the member's new neighbours. True if one of them is known to win."""
    first = ctx.top
    push_undoable_moves(ctx, state, offer)
    end, ctx.top = ctx.top, first
    for at in range(first, end, FRAME):
        key = frame_key(ctx, at)
        label = label_of(ctx, key)
        if label == ALIVE:
            return True
        if label == UNLABELLED and spend_node(ctx):
            set_label(ctx, key, IN_PROGRESS)
            push_frame(ctx, key, member, frame_step(ctx, at), 0)
    return False


@inlined
def _keep_path(ctx: Context, first: int, member: int, step: int) -> None:
    prepend_step(ctx, step)
    while member > first:
        prepend_step(ctx, frame_step(ctx, member))
        member = frame_extra(ctx, member)


@inlined
def _close_group(ctx: Context, first: int, label: int) -> None:
    for at in range(first, ctx.top, FRAME):
        set_label(ctx, frame_key(ctx, at), label)
    ctx.top = first
