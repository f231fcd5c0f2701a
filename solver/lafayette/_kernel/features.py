"""Counts a position's features, which need no search. docs/analysis.md defines each one.

A *block* is a card in a pile that lies above cards of its suit which bar each of its ways home.
"""

from typing import Any

from lafayette._kernel.cardsets import ACES, ALL_CARDS, KING, KINGS, STRIDE, above, below
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.machine import compiled, count_bits, inlined, record
from lafayette._kernel.rules import children_of, parents_of, space_takers

FEATURE_NAMES = (
    "aces_in_tableau",
    "aces_in_reserve",
    "aces_in_stock",
    "aces_reserve_depth",
    "aces_under_first_turn",
    "kings_in_tableau",
    "kings_in_reserve",
    "kings_in_stock",
    "kings_reserve_depth",
    "kings_under_first_turn",
    "first_pass_playable",
    "first_pass_home",
    "first_pass_wait",
    "opening_plays",
    "tableau_colour_gap",
    "tableau_distance",
    "reserve_top_distance",
    "first_turn_distance",
    "reserve_blocks",
    "reserve_buried_parents",
    "first_turn_blocks",
    "two_turns_blocks",
    "two_turns_buried_parents",
)
# The last two count cards without a move. Only the grade uses them.
FEATURES = record(
    "Features", **dict.fromkeys(FEATURE_NAMES, ()), idle_openers=(), idle_in_first_pass=()
)
Features = Any  # One record of FEATURES.

_RESERVE_TOP = 3


@compiled
def fill_features(ctx: Context, layout: Layout, found: Features) -> None:
    """Count the features of one position into a record that is all zeros."""
    tableau = tops = 0
    for column in range(ctx.columns):
        for depth in range(layout.column_sizes[column]):
            card = layout.columns[column][depth]
            tableau |= 1 << card
            if depth == layout.column_sizes[column] - 1:
                tops |= 1 << card
                found.tableau_distance += _distance(layout, card)
                found.tableau_colour_gap += 1 if card // STRIDE % 2 else -1
    found.tableau_colour_gap = abs(found.tableau_colour_gap)
    found.aces_in_tableau = count_bits(tableau & ACES)
    found.kings_in_tableau = count_bits(tableau & KINGS)
    _count_reserve(ctx, layout, found)
    _count_stock(ctx, layout, found)
    _count_plays(ctx, layout, found, tops)


@inlined
def _count_reserve(ctx: Context, layout: Layout, found: Features) -> None:
    under = 0
    for place in range(layout.reserve_size):
        card, depth = layout.reserve[place], layout.reserve_size - 1 - place
        found.aces_reserve_depth += depth * (ACES >> card & 1)
        found.kings_reserve_depth += depth * (KINGS >> card & 1)
        if depth < _RESERVE_TOP:
            found.reserve_top_distance += _distance(layout, card)
        if _blocked_by(layout, under) >> card & 1:
            found.reserve_blocks += 1
            found.reserve_buried_parents += count_bits(under & parents_of(ctx, 1 << card))
        under |= 1 << card
    found.aces_in_reserve = count_bits(under & ACES)
    found.kings_in_reserve = count_bits(under & KINGS)


@inlined
def _count_stock(ctx: Context, layout: Layout, found: Features) -> None:
    """Count the stock as it lies with the waste turned back onto it."""
    under, first_shown = 0, min(ctx.draw, layout.talon_size) - 1
    for place in range(layout.talon_size):
        card = layout.talon[place]
        if place == first_shown:
            found.first_turn_distance = _distance(layout, card)
            found.aces_under_first_turn = count_bits(under & ACES)
            found.kings_under_first_turn = count_bits(under & KINGS)
        if place < 2 * ctx.draw and _blocked_by(layout, under) >> card & 1:
            found.first_turn_blocks += 1 if place <= first_shown else 0
            found.two_turns_blocks += 1
            found.two_turns_buried_parents += count_bits(under & parents_of(ctx, 1 << card))
        under |= 1 << card
    found.aces_in_stock = count_bits(under & ACES)
    found.kings_in_stock = count_bits(under & KINGS)


@inlined
def _count_plays(ctx: Context, layout: Layout, found: Features, tops: int) -> None:
    """Count the cards that have a move, among those on top and those that one pass shows."""
    going_home = 0
    for lane in range(4):
        going_home |= 1 << STRIDE * lane + layout.up[lane] & ~layout.only_down
        going_home |= 1 << STRIDE * lane + KING >> layout.down[lane] & ~layout.only_up
    from_top = from_waste = going_home | children_of(ctx, tops)
    if count_bits(tops) < ctx.columns:
        from_top |= space_takers(ctx, 0)
        from_waste |= space_takers(ctx, ALL_CARDS)
    if layout.reserve_size:
        tops |= 1 << layout.reserve[layout.reserve_size - 1]
    found.opening_plays = count_bits(tops & from_top)
    found.idle_openers = count_bits(tops & ~from_top)

    # In the last pass, the cards that are covered in the waste can no longer show.
    waste = 0 if layout.redeals else layout.waste_size
    for size in range(max(waste, 1), layout.talon_size + 1):
        if (size - waste) % ctx.draw == 0 or size == layout.talon_size:
            card = layout.talon[size - 1]
            found.first_pass_home += going_home >> card & 1
            found.first_pass_playable += from_waste >> card & 1
            found.idle_in_first_pass += ~from_waste >> card & 1
            found.first_pass_wait += 0 if found.first_pass_playable else 1


@inlined
def _blocked_by(layout: Layout, under: int) -> int:
    """Return the cards that could go to neither foundation while they lay above these."""
    blocked: int = (above(under) | layout.only_down) & (below(under) | layout.only_up)
    return blocked


@inlined
def _distance(layout: Layout, card: int) -> int:
    """Return how many ranks lie between a card and the nearer foundation start that it may use."""
    height = card % STRIDE
    if layout.only_up >> card & 1:
        return height
    return KING - height if layout.only_down >> card & 1 else min(height, KING - height)
