"""The merged state: which cards are in the tableau, but not which lies on which.

    first word    waste 6 | stock or bottoms 55
    second word   game 4 | reserve 4 | tableau 55

The foundations are left out, since they hold the cards that are nowhere else. A key says nothing
of the order of stock and reserve, so it means something in one deal only. Proof: Merged state.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import ALL_CARDS, CARD_BITS, SEVENS, above, below
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.stock import plain_waste
from lafayette._kernel.table import Key

# Games 0 to 12 are the rungs of the ladder.
TOP_RUNG, REAL_GAME, GHOST_GAME = 12, 13, 14

# The labels of states in the table. A state in progress is in a group that is being searched.
IN_PROGRESS, DEAD, ALIVE = 1, 2, 3


class Merged(NamedTuple):
    tableau: int
    bottoms: int  # Once the reserve is gone, a card that a space takes is not listed here.
    stock: int
    waste: int
    reserve: int


@inlined
def pack(state: Merged, game: int) -> Key:
    first = state.waste << CARD_BITS | state.stock | state.bottoms
    return first, (game + 1 << 4 | state.reserve) << CARD_BITS | state.tableau


@inlined
def unpack(key: Key) -> Merged:
    first, second = key
    tableau, reserve = second & ALL_CARDS, second >> CARD_BITS & 15
    stock = first & ALL_CARDS & ~tableau
    return Merged(tableau, first & tableau, stock, first >> CARD_BITS, reserve)


@inlined
def game_of(key: Key) -> int:
    return (key[1] >> CARD_BITS + 4) - 1


@inlined
def with_cards(state: Merged, tableau: int, stock: int) -> Merged:
    return Merged(tableau, state.bottoms, stock, state.waste, state.reserve)


@inlined
def cards_left(ctx: Context, state: Merged) -> int:
    reserve: int = ctx.reserve_cards[state.reserve]
    return state.tableau | state.stock | reserve


@inlined
def listed(ctx: Context, bottoms: int, reserve: int) -> int:
    """The bottoms that cannot leave their column and come back to a space."""
    return bottoms if reserve else 0 if ctx.any_space else bottoms & ~SEVENS


@inlined
def next_home(ctx: Context, cards: int) -> tuple[int, int]:
    """Of these cards, the first of each suit to go up, and the first to go down."""
    return cards & ~above(cards), 0 if ctx.up_only else cards & ~below(cards)


@compiled
def merged_state(ctx: Context, layout: Layout, stock: int) -> Merged:
    tableau, bottoms = 0, 0
    for index in range(4):
        for depth in range(layout.column_sizes[index]):
            tableau |= 1 << layout.columns[index, depth]
        if layout.column_sizes[index]:
            bottoms |= 1 << layout.columns[index, 0]
    waste, reserve = plain_waste(ctx, stock, layout.waste_size), layout.reserve_size
    return Merged(tableau, listed(ctx, bottoms, reserve), stock, waste, reserve)
