"""The points that order a dive's steps. A stock card that is built has 0 to start with.

They were fitted by simultaneous perturbation, to the steps spent and the deals left over, and then
rounded. Near these values the effort hardly changes.
"""

from typing import NamedTuple

from lafayette._kernel.context import Context
from lafayette._kernel.jit import inlined


class Weights(NamedTuple):
    shy_home: int
    waiting_build: int  # A bottom or the reserve's top goes on a parent.
    worry_back: int
    space: int
    uncover: int  # A run goes to a space, to free a card that is of use.
    parent: int  # The card would take a waiting card,
    grandparent: int  # or such a parent.
    shows_home: int  # The stock card lies on one that can go home.
    shifts_home: int  # For each such card after it that turning cannot reach now.
    place_home: int  # For each stock card before it, if it goes home at once,
    place: int  # and if not.
    redeal: int
    early_home: int  # For each rank between the card and where the policy has its suit meet,
    early_build: int  # for a card that is built.
    jitter: int  # A retry gives each card up to about this many points at random.


_FREE_TURNS = Weights(400, 1400, -400, -500, 1200, 600, 300, 400, 200, 40, 18, 0, 45, -40, 1300)
_LIMITED_PASSES = Weights(580, 600, -850, 500, 600, 0, 200, 300, 190, 0, -50, -2600, 0, -30, 700)


@inlined
def weights_for(ctx: Context) -> Weights:
    return _LIMITED_PASSES if ctx.passes else _FREE_TURNS
