"""Up or down: which foundation to feed. A policy only orders moves, so it decides no verdict.

A policy names, for each suit, the height at which its foundations should meet, which is how many
cards it would send up. The further a card is from there, the keener it is to go home.
"""

from lafayette._kernel.cardsets import SEVEN, STRIDE
from lafayette._kernel.codes import POLICIES
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import compiled, inlined

_MEETING_POINT = POLICIES.index("meeting-point")
_UP_FIRST = POLICIES.index("up-first")
_DOWN_FIRST = POLICIES.index("down-first")

_PULL_OF_SEVEN = 200
_FRONT = 9


@compiled
def apply_policy(ctx: Context, layout: Layout) -> None:
    for lane in range(4):
        if ctx.up_only:
            ctx.meeting_height[lane] = 13
        elif layout.has_own_policy:
            ctx.meeting_height[lane] = layout.meeting_height[lane]
        elif ctx.policy == _MEETING_POINT:
            ctx.meeting_height[lane] = _height_of_late_cards(layout, lane)
        else:
            policy = ctx.policy
            ctx.meeting_height[lane] = (
                13 if policy == _UP_FIRST else 0 if policy == _DOWN_FIRST else SEVEN
            )


@inlined
def _height_of_late_cards(layout: Layout, lane: int) -> int:
    """The suit's mean height, weighted towards the cards that are likely to be freed last:
    those deep in the reserve, and those under the first turns of the stock."""
    total, weights = SEVEN * _PULL_OF_SEVEN, _PULL_OF_SEVEN
    for depth in range(layout.reserve_size):
        height = layout.reserve[depth] - STRIDE * lane
        weight = (layout.reserve_size - depth) ** 2 if 0 <= height < 13 else 0
        total, weights = total + weight * height, weights + weight
    for place in range(min(layout.talon_size, _FRONT)):
        height = layout.talon[place] - STRIDE * lane
        weight = 3 * (_FRONT - place) ** 2 if 0 <= height < 13 else 0
        total, weights = total + weight * height, weights + weight
    return (total + weights // 2) // weights
