"""Counting card moves, for the searches for a short win. Proof: Shortest wins.

Every card left must go home once. Any other card move is a *detour*. A worry-back counts as two,
since that card must go home again.
"""

from lafayette._kernel.cardsets import (
    ALL_CARDS,
    TO_DOWN,
    TO_UP,
    above,
    below,
    card_of,
    target_of,
)
from lafayette._kernel.context import Context
from lafayette._kernel.exact.moves import lift_from_reserve, lift_run
from lafayette._kernel.exact.state import Exact, cards_left, uncovered
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
from lafayette._kernel.rules import barred_from_home
from lafayette._kernel.stock import front_length


@inlined
def detours_of(ctx: Context, state: Exact, step: int) -> int:
    """Count the detours of one step, with the transfers that bring its card to the top."""
    if target_of(step) == TO_UP or target_of(step) == TO_DOWN:
        return 0
    card, home = 1 << card_of(step), ALL_CARDS & ~cards_left(ctx, state)
    if not card & home:
        return 1
    covering = state.up & above(card) if card & state.up else home & ~state.up & below(card)
    return 2 + count_bits(covering)


@compiled
def blocked_cards(ctx: Context, state: Exact) -> int:
    """Return cards that cannot go home before the next detour. If there are any, a win needs one.

    This plays a relaxed game without detours, in which the stock's cards are never in the way,
    except for those at the bottom of the waste. Sending a card home never hurts in that game.
    """
    places = front_length(ctx, state.stock, _pile_size(ctx, state))
    pile = state.stock & ctx.stock_front[places]
    while True:
        held: int = state.built | state.bottoms | ctx.reserve_cards[state.reserve] | pile
        free = held & ~barred_from_home(ctx, held)
        tops = free & uncovered(ctx, state)
        if tops:
            state = lift_run(ctx, state, lowest_bit(tops))
        elif state.reserve and free >> ctx.reserve_card[state.reserve - 1] & 1:
            state = lift_from_reserve(state)
        elif pile and not pile & ~ctx.stock_front[places - 1] & ~free:
            places -= 1
            pile &= ctx.stock_front[places]
        else:
            break
    return held


@inlined
def _pile_size(ctx: Context, state: Exact) -> int:
    """Count the first cards of the talon that can only be played last in, first out."""
    stays = state.waste > 0 and (state.redeals == 0 or state.waste < ctx.draw)
    size: int = state.waste if stays else ctx.draw
    return size
