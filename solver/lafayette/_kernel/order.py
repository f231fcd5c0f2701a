"""Move ordering for the exact search, random noise for restarts, and the up-or-down heuristics.

The higher a move's score, the sooner it is tried. These scores favour a quick and short win.
"""

from lafayette._kernel.cardsets import LANE, SEVEN, STRIDE, TO_DOWN, TO_UP, card_of, target_of
from lafayette._kernel.context import POLICIES, Context, Layout
from lafayette._kernel.machine import compiled, count_bits, inlined, wrapping_product

COLUMN_HOME = 800
RESERVE_HOME = 700
RESERVE_BUILD = 625
COLUMN_BUILD = 600
UNDOABLE = -5000

_STOCK_HOME = 650
_STOCK_BUILD = 300
_USEFUL_PARENT = 250
_PER_PLACE = 7  # A late card goes home first, since that shifts the fewest others.
_PER_RANK_FROM_MEETING = 10
_PER_TURN = 100
_DETOUR = -2000

_UP, _DOWN, _BUILD = range(3)


@inlined
def stock_home(ctx: Context, waste: int, place: int) -> int:
    return _STOCK_HOME + _PER_PLACE * place - _cost_of_turning(ctx, waste, place)


@inlined
def stock_build(ctx: Context, waste: int, place: int, useful: int) -> int:
    """Score a stock card's move to a column. `useful` is 1 if it would take the reserve's card."""
    return _STOCK_BUILD + _USEFUL_PARENT * useful - place - _cost_of_turning(ctx, waste, place)


@inlined
def _cost_of_turning(ctx: Context, waste: int, place: int) -> int:
    if not ctx.passes:
        return 0
    ahead = place + 1 - waste
    cards = ahead if ahead >= 0 and ctx.every_turn >> ahead & 1 else 36 - waste + place
    cost: int = _PER_TURN * cards // ctx.draw
    return cost


@inlined
def bonus(ctx: Context, step: int) -> int:
    target = target_of(step)
    kind = _UP if target == TO_UP else _DOWN if target == TO_DOWN else _BUILD
    points: int = ctx.bonus[kind][card_of(step)]
    return points


@compiled
def deal_bonuses(ctx: Context) -> None:
    """Give each card its policy's bonus for the exact search, and a restart's noise and delay."""
    for lane in range(4):
        for height in range(13):
            home, build = random_points(ctx, ctx.noise)
            upward = _PER_RANK_FROM_MEETING * (ctx.meeting_height[lane] - height)
            card = STRIDE * lane + height
            ctx.bonus[_UP][card] = home - ctx.delay + upward
            ctx.bonus[_DOWN][card] = home - ctx.delay - upward
            ctx.bonus[_BUILD][card] = build + _DETOUR * ctx.counting_moves


@inlined
def random_points(ctx: Context, most: int) -> tuple[int, int]:
    """Return random points for a card's move home and for its move to a column.

    A card keeps them for a whole attempt. Noise that was drawn anew for each move would sooner or
    later pick a fatal move that is always on offer.
    """
    ctx.random = wrapping_product(ctx.random, 0x5851F42D4C957F2D)
    return (ctx.random >> 47 & 0xFFFF) * most >> 16, (ctx.random >> 31 & 0xFFFF) * most >> 16


# Up or down: which foundation to feed. A policy only orders moves, so it decides no verdict.
#
# A policy names, for each suit, the height at which its foundations should meet, which is how many
# cards it would send up. The further a card is from there, the sooner it is sent home.

_MEETING_POINT = POLICIES.index("meeting-point")
_UP_FIRST = POLICIES.index("up-first")
_DOWN_FIRST = POLICIES.index("down-first")

_PULL_OF_SEVEN = 200
_FRONT = 9


@compiled
def apply_policy(ctx: Context, layout: Layout) -> None:
    """Set the height at which the search would like each suit's foundations to meet."""
    for lane in range(4):
        if (layout.only_up | layout.only_down) >> STRIDE * lane & 1:
            ctx.meeting_height[lane] = count_bits(layout.only_up >> STRIDE * lane & LANE)
        elif layout.has_own_policy:
            ctx.meeting_height[lane] = layout.meeting_height[lane]
        elif ctx.policy == _MEETING_POINT:
            ctx.meeting_height[lane] = _height_of_late_cards(layout, lane)
        else:
            policy = ctx.policy
            ctx.meeting_height[lane] = (
                13 if policy == _UP_FIRST else 0 if policy == _DOWN_FIRST else SEVEN
            )
    ctx.meant_for_up = 0
    for lane in range(4):
        ctx.meant_for_up |= LANE >> 13 - ctx.meeting_height[lane] << STRIDE * lane


@inlined
def _height_of_late_cards(layout: Layout, lane: int) -> int:
    """Return the suit's mean height, weighted towards the cards that are likely to be freed last.

    Those are the cards deep in the reserve, and those under the first turns of the stock.
    """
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
