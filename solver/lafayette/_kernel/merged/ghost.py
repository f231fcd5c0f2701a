"""The ghost game: a card that has left play is free, and serves as a parent wherever it helps.

Nothing needs to come back, so the game has no cycles and few states. Every real win projects to
a ghost win, so a state that the ghost game loses is dead. Proof: Ghost game.
"""

from lafayette._kernel.budget import spend_node
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import Context
from lafayette._kernel.frames import FRAME, frame_key, rank_frames
from lafayette._kernel.jit import compiled, inlined, recursive
from lafayette._kernel.machine import count_bits
from lafayette._kernel.merged.moves import Offer, make_offer, push_one_way_moves, ready_to_go_home
from lafayette._kernel.merged.pool import goal_is_freed
from lafayette._kernel.merged.slots import find_slots
from lafayette._kernel.merged.state import (
    ALIVE,
    DEAD,
    GHOST_GAME,
    Merged,
    cards_left,
    next_home,
    pack,
    unpack,
    with_cards,
)
from lafayette._kernel.stock import front_length, plain_waste
from lafayette._kernel.table import UNLABELLED, label_of, set_label

_CUT_STEP = 6


@compiled
def with_front(ctx: Context, state: Merged, size: int) -> Merged:
    """The state with all but the first cards of its stock taken out of play."""
    stock = state.stock & ctx.stock_front[front_length(ctx, state.stock, size)]
    waste = plain_waste(ctx, stock, state.waste)
    return Merged(state.tableau, state.bottoms, stock, waste, state.reserve)


@inlined
def settled(ctx: Context, state: Merged) -> tuple[Merged, Offer]:
    """Take out the cards that can go home and are better off gone: this only relaxes the game."""
    while True:
        left = cards_left(ctx, state)
        up, down = next_home(ctx, left)
        if state.stock & (up | down):
            without_last = with_front(ctx, state, count_bits(state.stock) - 1)
            if state.stock & ~without_last.stock & (up | down):
                state = without_last
                continue
        offer = make_offer(ctx, state, find_slots(ctx, state, ALL_CARDS & ~left), GHOST_GAME)
        ready = ready_to_go_home(state, offer)
        if not ready:
            return state, offer
        state = with_cards(state, state.tableau ^ ready, state.stock)


@recursive
def ghost_wins(ctx: Context, start: Merged) -> bool:
    """False means that the state is dead, unless the attempt was cut off."""
    state, offer = settled(ctx, start)
    if goal_is_freed(ctx, state, 0):
        return True
    key = pack(state, GHOST_GAME)
    label = label_of(ctx, key)
    if label != UNLABELLED:
        return label == ALIVE
    if not spend_node(ctx):
        return False

    won, first = False, ctx.top
    shorter = (count_bits(state.stock) - 1) // _CUT_STEP * _CUT_STEP
    if not state.stock or ghost_wins(ctx, with_front(ctx, state, shorter)):
        push_one_way_moves(ctx, state, offer)
        rank_frames(ctx, first, UNLABELLED)
        while ctx.top > first and not won and not ctx.cut_off:
            ctx.top -= FRAME
            won = ghost_wins(ctx, unpack(frame_key(ctx, ctx.top)))
        ctx.top = first
    if not ctx.cut_off:
        set_label(ctx, key, ALIVE if won else DEAD)
    return won
