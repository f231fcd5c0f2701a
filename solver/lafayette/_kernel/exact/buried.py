"""An upper bound on the cards that can still go home in the last pass. Proof: Buried waste.

With no redeal left, a card of the waste is played only after all that lie on it. Each of those
must by then be at home or in a column, and the columns have room for only so many.
"""

from lafayette._kernel.cardsets import ALL_CARDS, STRIDE, lanes_on
from lafayette._kernel.context import Context
from lafayette._kernel.exact.state import Exact, cards_left
from lafayette._kernel.machine import compiled, count_bits, inlined
from lafayette._kernel.rules import barred_from_home, children_of, parents_of, rivals_of
from lafayette._kernel.stock import front_length


@compiled
def may_bring_home(ctx: Context, state: Exact, count: int) -> bool:
    """Return False if it is certain that no play gets this many cards home."""
    if state.redeals:
        return True
    places = front_length(ctx, state.stock, state.waste)
    waste = buried = state.stock & ctx.stock_front[places]
    usable = cards_left(ctx, state) | ctx.returning
    while buried and count_bits(ALL_CARDS & ~(buried | barred_from_home(ctx, buried))) < count:
        while buried == waste & ctx.stock_front[places]:
            places -= 1
        buried &= ctx.stock_front[places]
        held = (state.built | state.bottoms | waste ^ buried) & barred_from_home(ctx, buried)
        if _fewest_columns(ctx, held, usable & ~buried) > ctx.columns:
            return False
    return True


@inlined
def _fewest_columns(ctx: Context, held: int, usable: int) -> int:
    """Return a lower bound on the columns that hold all of `held`, and any others of `usable`."""
    needed, present, ends = _by_count(ctx, held), _by_count(ctx, usable), 0
    for index in range(4):
        stretches, before = needed[index], 0
        while stretches != before:
            stretches, before = stretches | parents_of(ctx, stretches) & present[index], stretches
        ends += count_bits(stretches & ~children_of(ctx, present[index]))
    return ends // count_bits(rivals_of(ctx, 1))


@inlined
def _by_count(ctx: Context, cards: int) -> tuple[int, int, int, int]:
    """Return the classes that have at least one, two, three and four of these cards.

    A class is a set of cards that take the same children, such as the two red Sevens.
    """
    one = two = three = four = 0
    for lanes in range(4):
        moved = lanes_on(cards, lanes) if rivals_of(ctx, 1) >> STRIDE * lanes & 1 else 0
        four |= three & moved
        three |= two & moved
        two |= one & moved
        one |= moved
    return one, two, three, four
