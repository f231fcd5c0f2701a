"""How promising a state is, among those with as many cards left to free.

The weights were fitted on won deals with two and three passes. Forty more features, and a small
neural network over them, won hardly more deals and took twice the time.
"""

from lafayette._kernel.cardsets import LANE, STRIDE, above, below
from lafayette._kernel.context import Context
from lafayette._kernel.jit import inlined
from lafayette._kernel.machine import count_bits, lowest_bit
from lafayette._kernel.prover.sketch import Sketch, waiting_cards

_REDEAL = 400
_IN_WASTE = -12
_IN_LAST_WASTE = -25
_IN_RESERVE = 8  # Rather than in the stock, whose cards must be played as they come.
_BOTTOM_HEIGHT = 3
_READY = 6  # A card of the stock that no pinned card keeps from going home.


@inlined
def points_of(ctx: Context, state: Sketch) -> int:
    points = _REDEAL * state.redeals + _IN_RESERVE * state.reserve
    points += (_IN_WASTE if state.redeals else _IN_LAST_WASTE) * state.waste
    waiting, bottoms = waiting_cards(ctx, state), state.bottoms
    blocked = above(waiting | bottoms) & (-1 if ctx.up_only else below(waiting | bottoms))
    points += _READY * count_bits(state.front & ~blocked)
    while bottoms:
        points += _BOTTOM_HEIGHT * (lowest_bit(bottoms) % STRIDE)
        bottoms &= bottoms - 1
    for lane in range(4):  # A suit that lags far behind is worse than several that lag a little.
        points -= count_bits((waiting | state.tableau) >> STRIDE * lane & LANE) ** 2
    return points
