"""The effect of each rule on a move, stated once for all the searches.

The stock's rules, which are the draw and the passes, are in `stock.py`. Every function here takes
and returns sets of cards.
"""

from lafayette._kernel.cardsets import (
    ACES,
    ALL_CARDS,
    ALTERNATE,
    KING,
    KINGS,
    SEVENS,
    above,
    below,
    in_matching_suits,
    lanes_on,
)
from lafayette._kernel.context import MOST_IN_TALON, Context
from lafayette._kernel.machine import count_bits, inlined

RUN_MOVES = ("any", "whole", "none")
_ANY_RUN, _WHOLE_RUN, _NO_RUN = range(3)


def derive_rules(ctx: Context) -> None:
    """Set the fields of the context that follow from its rules. Python calls this once."""
    ctx.every_turn = sum(1 << place for place in range(0, MOST_IN_TALON + 1, ctx.draw))
    ctx.wrapping = KINGS if ctx.wrap else 0
    ctx.space_cards = ALL_CARDS if ctx.any_space else SEVENS
    ctx.returning = 0 if not ctx.worry_back else ALL_CARDS ^ ACES if ctx.has_base else ALL_CARDS
    # A run that can hop between two parents of one rank and back makes them interchangeable. With
    # wrap, the other parent may be in the run itself.
    ctx.can_hop = ctx.run_moves == _ANY_RUN and not ctx.whole_columns and not ctx.wrap
    # Where few cards can take a space, the prover lists the first card of every column.
    is_strict = ctx.whole_columns or not ctx.space_runs or ctx.waste_spaces
    ctx.lists_all = is_strict or not (ctx.can_hop or ctx.any_space)


# Building in the columns.


@inlined
def one_rank_up(ctx: Context, cards: int) -> int:
    """Return the next higher card of each card's suit. With wrap, the base follows the highest."""
    wrapped: int = (cards & ctx.wrapping) >> KING
    return cards << 1 & ALL_CARDS | wrapped


@inlined
def parents_of(ctx: Context, cards: int) -> int:
    """Return the cards that one of these could lie on."""
    return one_rank_up(ctx, in_matching_suits(cards, ctx.build))


@inlined
def children_of(ctx: Context, cards: int) -> int:
    """Return the cards that could lie on one of these."""
    matching = in_matching_suits(cards, ctx.build)
    wrapped: int = (matching & ACES) << KING & ctx.wrapping
    return matching >> 1 & ALL_CARDS | wrapped


@inlined
def rivals_of(ctx: Context, cards: int) -> int:
    """Return these cards, and those that take the same children."""
    if ctx.build == ALTERNATE:
        return cards | lanes_on(cards, 2)
    return in_matching_suits(cards, ctx.build)


@inlined
def may_loop(ctx: Context, tableau: int) -> bool:
    """Tell whether a column could be so long that a card of it fits on its own top card."""
    return bool(ctx.wrap and count_bits(tableau) > KING)


# Moving from one column to another. `tops` are the uncovered cards.


@inlined
def movable_bottoms(ctx: Context, bottoms: int, tops: int) -> int:
    """Return the columns' first cards that may move, with all that lies on them."""
    return bottoms & tops if ctx.run_moves == _NO_RUN else bottoms


@inlined
def movable_parts(ctx: Context, built: int, tops: int) -> int:
    """Return the cards built on another that may move, with all that lies on them."""
    return 0 if ctx.whole_columns else built if ctx.run_moves == _ANY_RUN else built & tops


# Empty columns.


@inlined
def is_refilled(ctx: Context, reserve: int) -> bool:
    """Tell whether the reserve, with this many cards, would refill an emptied column."""
    return bool(reserve and ctx.refill)


@inlined
def space_takers(ctx: Context, talon: int) -> int:
    """Return the cards that a space takes, if those of `talon` would come from the waste."""
    cards: int = ctx.space_cards
    return cards & talon if ctx.waste_spaces else cards


@inlined
def parts_for_space(ctx: Context, built: int, tops: int) -> int:
    """Return the cards built on another that may move to a space."""
    parts = movable_parts(ctx, built, tops) & space_takers(ctx, 0)
    return parts if ctx.space_runs else parts & tops


# The foundations. `left` are the cards that are not at home.


@inlined
def may_go_up(ctx: Context, left: int) -> int:
    """Return the cards that nothing keeps from their up foundation."""
    barred: int = above(left) | ctx.only_down
    return ~barred


@inlined
def may_go_down(ctx: Context, left: int) -> int:
    """Return the cards that nothing keeps from their down foundation."""
    barred: int = below(left) | ctx.only_up
    return ~barred


@inlined
def barred_from_home(ctx: Context, cards: int) -> int:
    """Return the cards that can go to neither foundation until one of these has."""
    return ~(may_go_up(ctx, cards) | may_go_down(ctx, cards))


@inlined
def transferable(ctx: Context) -> int:
    """Return the cards that may cross to their suit's other foundation."""
    cards: int = ALL_CARDS & ~(ctx.only_up | ctx.only_down)
    return cards if ctx.transfer else 0
