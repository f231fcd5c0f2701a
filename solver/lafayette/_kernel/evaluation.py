"""The beam search's evaluation function: a weighted sum of counts that describe a position.

`_engine/tuning.py` has the weights, and says what each one counts.
"""

from lafayette._kernel.cardsets import ALL_CARDS, LANE, SAME_SUIT, STRIDE, lanes_on, suits_of
from lafayette._kernel.context import UNLIMITED, Context, tuning
from lafayette._kernel.machine import compiled, count_bits, inlined, lowest_bit
from lafayette._kernel.prover.moves import cards_under, reachable_cards
from lafayette._kernel.prover.sketch import Sketch, waiting_cards, waste_cards
from lafayette._kernel.rules import barred_from_home, children_of, parents_of
from lafayette._kernel.stock import top_of_reserve

_CARDS_A_PASS = 22  # What a pass usually turns, once some cards have been played.


@compiled
def note_buriers(ctx: Context, stock: int) -> None:
    """Note the stock's cards that are drawn after one that must go home shortly before them."""
    for gap in range(len(ctx.buriers)):
        cards, ctx.buriers[gap] = stock, 0
        while cards:
            card, bit = lowest_bit(cards), cards & -cards
            cards ^= bit
            earlier = bit >> gap + 1 if bit & ctx.meant_for_up else bit << gap + 1
            ctx.buriers[gap] |= bit if earlier & suits_of(bit) & ctx.stock_before[card] else 0


@compiled
def evaluate(ctx: Context, state: Sketch) -> int:
    """Return a position's points, to compare with others that have as many cards left to free."""
    weights, waiting, bottoms = tuning(ctx), waiting_cards(ctx, state), state.bottoms
    built, tops = state.tableau & ~bottoms, _likely_tops(ctx, state)
    ready = ~barred_from_home(ctx, waiting | bottoms)
    playable = ready | children_of(ctx, tops)
    points = weights.per_reserve * state.reserve
    points += weights.per_bottom * count_bits(bottoms)
    points += weights.per_ready * count_bits(state.front & ready)
    points += weights.per_playable * count_bits(
        (bottoms | top_of_reserve(ctx, state.reserve)) & playable
    )
    points += weights.per_idle_top * count_bits(tops & ~parents_of(ctx, waiting | bottoms))
    while bottoms:
        points += weights.per_bottom_rank * (lowest_bit(bottoms) % STRIDE)
        bottoms &= bottoms - 1
    for lane in range(4):  # A suit that lags far behind is worse than several that lag a little.
        lag = count_bits((waiting | state.tableau) >> STRIDE * lane & LANE)
        points += weights.per_lag * lag * lag
    awkward = built & (ctx.wrapping | ctx.only_down)
    if awkward:
        points += weights.per_awkward * count_bits(awkward)
        points += weights.per_tangled * _tangled_cards(ctx, state)
    points += weights.per_shown * count_bits(reachable_cards(ctx, state, state.front & playable))
    if state.redeals != UNLIMITED:
        points += _points_of_passes(ctx, state)
    return int(points)


@inlined
def _points_of_passes(ctx: Context, state: Sketch) -> int:
    weights = tuning(ctx)
    per_card: int = weights.per_turned + weights.per_turn // ctx.draw
    if state.redeals:
        per_redeal: int = weights.per_redeal - per_card * _CARDS_A_PASS
        return per_redeal * state.redeals + per_card * state.waste
    waste, burying = waste_cards(ctx, state), 0
    for gap in range(len(ctx.buriers)):
        following = waste << gap + 1 & ctx.meant_for_up | waste >> gap + 1 & ~ctx.meant_for_up
        burying |= waste & following & ctx.buriers[gap]
    points = (per_card + weights.per_last_turned) * state.waste
    points += weights.per_burying * count_bits(burying)
    return int(points)


@inlined
def _likely_tops(ctx: Context, state: Sketch) -> int:
    """Return the cards that are uncovered, and most of those that a hop could uncover."""
    if not ctx.can_hop:
        return state.tableau & ~cards_under(ctx, state, ALL_CARDS)
    built = state.tableau & ~state.bottoms
    tops = state.tableau & ~parents_of(ctx, built)
    if ctx.build == SAME_SUIT:
        return tops
    pairs, pairs_built = state.tableau & lanes_on(state.tableau, 2), built & lanes_on(built, 2)
    return tops | pairs & ~parents_of(ctx, pairs_built)


@compiled
def _tangled_cards(ctx: Context, state: Sketch) -> int:
    """Count the cards that could not go home even if all those outside the tableau were there."""
    while state.tableau & ctx.goal_tableau:
        ready = _likely_tops(ctx, state) & ~barred_from_home(ctx, state.tableau)
        if not ready:
            return count_bits(state.tableau & ~state.bottoms)
        state = state._replace(tableau=state.tableau ^ ready)
    return 0
