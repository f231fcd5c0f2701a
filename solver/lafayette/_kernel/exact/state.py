"""The exact state, and its bit-packed key. Proof: Exact key.

A card that is built on another notes how many lanes further on, 0 to 3, its parent's suit lies.
So a run moves when its first card does, and the columns have no order. The key gives each card
three bits, one in each word:

    first word    in use 1 | detours 6 |    1      0       0      0       0
    second word               waste 6 |   odd     1       1      0       0
    third word              redeals 6 |   far     1       0      1       0
                                         built  bottom  waiting   up    down

A waiting card is in the stock or the reserve, which the deal tells apart, so a key means something
in one deal only. Detours are counted only in the search for a short win.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import ALL_CARDS, CARD_BITS, LANE, STRIDE, lanes_on, suits_of
from lafayette._kernel.context import MOST_IN_TALON, Context, Layout
from lafayette._kernel.machine import compiled, count_bits, inlined
from lafayette._kernel.rules import one_rank_up
from lafayette._kernel.stock import plain_redeals, plain_waste

Key = tuple[int, int, int]

_IN_USE = 1 << CARD_BITS + 6


class Exact(NamedTuple):
    """A position, as sets of cards. `waste`, `redeals` and `reserve` are counts."""

    built: int
    odd: int  # The built cards whose parent is one or three lanes on,
    far: int  # and those whose parent is two or three.
    bottoms: int
    up: int
    stock: int
    waste: int
    redeals: int
    reserve: int


@inlined
def cards_left(ctx: Context, state: Exact) -> int:
    reserve: int = ctx.reserve_cards[state.reserve]
    return state.built | state.bottoms | state.stock | reserve


@inlined
def cards_under(ctx: Context, state: Exact, cards: int) -> int:
    """Return the cards that these lie on."""
    odd, far = state.odd & cards, state.far & cards
    in_parents_suit = state.built & cards & ~odd & ~far | lanes_on(odd & ~far, 1)
    in_parents_suit |= lanes_on(far & ~odd, 2) | lanes_on(odd & far, 3)
    return one_rank_up(ctx, in_parents_suit)


@inlined
def uncovered(ctx: Context, state: Exact) -> int:
    """Return the top card of each column."""
    return (state.built | state.bottoms) & ~cards_under(ctx, state, ALL_CARDS)


@inlined
def put_on(state: Exact, card: int, parent: int) -> Exact:
    """Return the state in which a card that has been lifted lies on this parent."""
    built, odd, far, bottoms, up, stock, waste, redeals, reserve = state
    lanes = parent // STRIDE - card // STRIDE
    built, odd, far = built | 1 << card, odd | (lanes & 1) << card, far | (lanes >> 1 & 1) << card
    return Exact(built, odd, far, bottoms, up, stock, waste, redeals, reserve)


@inlined
def put_in_space(state: Exact, card: int) -> Exact:
    built, odd, far, bottoms, up, stock, waste, redeals, reserve = state
    return Exact(built, odd, far, bottoms | 1 << card, up, stock, waste, redeals, reserve)


@inlined
def with_up(ctx: Context, state: Exact, up: int) -> Exact:
    """Return the state with these cards up, and the others that are at home down.

    Where a finished suit is split matters only if its cards can come back but not be transferred,
    or if the transfers are counted.
    """
    if (ctx.transfer or not ctx.worry_back) and not ctx.counting_moves:
        up |= ALL_CARDS & ~(suits_of(cards_left(ctx, state)) | ctx.only_down)
    built, odd, far, bottoms, _, stock, waste, redeals, reserve = state
    return Exact(built, odd, far, bottoms, up, stock, waste, redeals, reserve)


@inlined
def key_of(ctx: Context, state: Exact) -> Key:
    """Pack a state into three words."""
    waiting = state.stock | ctx.reserve_cards[state.reserve]
    return (
        _IN_USE | state.built,
        state.waste << CARD_BITS | state.odd | state.bottoms | waiting,
        state.redeals << CARD_BITS | state.far | state.bottoms | state.up,
    )


@inlined
def state_of(ctx: Context, key: Key) -> Exact:
    """Unpack a key."""
    built, second, third = key[0] & ALL_CARDS, key[1] & ALL_CARDS, key[2] & ALL_CARDS
    bottoms = second & third & ~built
    waiting, up = second & ~built & ~bottoms, third & ~built & ~bottoms
    stock = waiting & ctx.stock_front[MOST_IN_TALON]
    waste, redeals, reserve = key[1] >> CARD_BITS, key[2] >> CARD_BITS, count_bits(waiting ^ stock)
    return Exact(built, second & built, third & built, bottoms, up, stock, waste, redeals, reserve)


@compiled
def exact_state(ctx: Context, layout: Layout, stock: int) -> Exact:
    """Return the state of a layout whose stock and waste hold these cards."""
    redeals = plain_redeals(stock, layout.redeals)
    waste = plain_waste(ctx, stock, layout.waste_size, redeals)
    state, up = Exact(0, 0, 0, 0, 0, stock, waste, redeals, layout.reserve_size), 0
    for index in range(ctx.columns):
        if layout.column_sizes[index]:
            state = put_in_space(state, layout.columns[index][0])
        for depth in range(1, layout.column_sizes[index]):
            state = put_on(state, layout.columns[index][depth], layout.columns[index][depth - 1])
    for lane in range(4):
        up |= LANE >> 13 - layout.up[lane] << STRIDE * lane
    return with_up(ctx, state, up)
