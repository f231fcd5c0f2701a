"""Up or down: which foundation to feed. A policy only orders moves, so it decides no verdict.

A policy names, for each suit, the height at which its foundations should meet. The further a
card is below that, the keener it is to go up; the further above, to go down.
"""

from lafayette._kernel.cardsets import KING, SEVEN, STRIDE
from lafayette._kernel.codes import POLICIES
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import compiled

_MEETING_POINT = POLICIES.index("meeting-point")
_UP_FIRST = POLICIES.index("up-first")
_DOWN_FIRST = POLICIES.index("down-first")


@compiled
def apply_policy(ctx: Context, layout: Layout) -> None:
    for lane in range(4):
        if ctx.policy == _UP_FIRST or ctx.up_only:
            ctx.meeting_height[lane] = KING
        elif ctx.policy == _DOWN_FIRST:
            ctx.meeting_height[lane] = 0
        elif ctx.policy == _MEETING_POINT:
            ctx.meeting_height[lane] = _height_of_late_cards(layout, lane)
        else:
            ctx.meeting_height[lane] = SEVEN


@compiled
def _height_of_late_cards(layout: Layout, lane: int) -> int:
    """The suit's mean height, weighted towards the cards that are likely to be freed last:
    those deep in the reserve, and those under the first turns of the stock."""
    total, weights = SEVEN * 8, 8
    for depth in range(layout.reserve_size):
        if layout.reserve[depth] // STRIDE == lane:
            weight = (layout.reserve_size - depth) ** 2
            total, weights = total + weight * (layout.reserve[depth] % STRIDE), weights + weight
    for place in range(min(layout.talon_size, 9)):
        if layout.talon[place] // STRIDE == lane:
            weight = (9 - place) ** 2
            total, weights = total + weight * (layout.talon[place] % STRIDE), weights + weight
    return (total + weights // 2) // weights
