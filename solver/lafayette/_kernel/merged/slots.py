"""The rules of the tableau, by counting. Proofs: Slots, and Slots with any space.

A column stays in one of two chains of alternating colours. At each rank, a chain has a pair of
twins: a class. A run can hop between twin parents and back, so it matters only how many cards of
a class can be in the tableau (`supply`), and how many of those must be covered (`demand`).

A count of 0, 1 or 2 for all 26 classes is a pair of bit planes, "at least one" and "two", with
one 14-bit lane for each chain.
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import ALL_CARDS, LANE, SEVEN, STRIDE, TWIN, spread_down, spread_up
from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import count_bits
from lafayette._kernel.merged.state import Merged

_CLASSES = LANE << STRIDE | LANE
_ODD_HEIGHTS = 0b0_1010_1010_1010


class Counts(NamedTuple):
    one: int
    two: int


class Slots(NamedTuple):
    open: int  # Cards that can be uncovered, if they are in the tableau.
    fits: int  # Cards that can be put in the tableau.
    possible: bool  # Whether the tableau's cards can be laid out at all.
    needed: Counts  # How many cards of each class that takes.


@inlined
def _swap_odd_heights(classes: int) -> int:
    """From a lane for each colour to a lane for each chain, or back."""
    differing = (classes ^ classes >> STRIDE) & _ODD_HEIGHTS
    return classes ^ differing ^ differing << STRIDE


@inlined
def count_by_class(cards: int) -> Counts:
    first, second = cards & _CLASSES, cards >> TWIN
    return Counts(_swap_odd_heights(first | second), _swap_odd_heights(first & second))


@inlined
def cards_in(classes: int) -> int:
    cards = _swap_odd_heights(classes & _CLASSES)
    return cards | cards << TWIN


@inlined
def exceeds(a: Counts, b: Counts) -> int:
    """The classes in which `a` counts more than `b`."""
    return a.one & ~b.one | a.two & ~b.two


@inlined
def _count_at(counts: Counts, bit: int) -> int:
    return (counts.one >> bit & 1) + (counts.two >> bit & 1)


@inlined
def _supply(usable: Counts, starts: Counts) -> Counts:
    """supply[r] = min(usable[r], starts[r] + supply[r + 1])"""
    one = spread_down(starts.one & usable.one, usable.one)
    two = spread_down((starts.two | starts.one & one >> 1) & usable.two, usable.two)
    return Counts(one, two)


@inlined
def _needed(have: Counts, starts: Counts) -> Counts:
    """needed[r] = max(have[r], needed[r - 1] - starts[r - 1])"""
    no_start_below = ~starts.one << 1 & _CLASSES
    two = spread_up(have.two, no_start_below)
    return Counts(spread_up(have.one | (two & ~starts.two) << 1 & _CLASSES, no_start_below), two)


@inlined
def _demand(needed: Counts, starts: Counts) -> Counts:
    """demand[r] = max(0, needed[r - 1] - starts[r - 1])"""
    return Counts(exceeds(needed, starts) << 1, (needed.two & ~starts.one) << 1)


@compiled
def find_slots(ctx: Context, state: Merged, free: int) -> Slots:
    """The `free` cards may be used as parents wherever they help. The real game has none."""
    have, usable = count_by_class(state.tableau), count_by_class(state.tableau | free)
    if ctx.any_space and not state.reserve:
        return _slots_with_any_space(have, usable)

    starts, into_space = count_by_class(state.bottoms), 0
    supply, needed = _supply(usable, starts), _needed(have, starts)
    spare_columns = 4 - count_bits(state.bottoms)
    if spare_columns:
        for chain in range(2):
            # A chain's Sevens may start in the spare columns that the other's do not need.
            sevens, others = STRIDE * chain + SEVEN, STRIDE * (1 - chain) + SEVEN
            taken = max(0, _count_at(needed, others) - _count_at(supply, others + 1))
            spaces = spare_columns - taken
            starts = Counts(
                starts.one | (spaces > 0) << sevens, starts.two | (spaces > 1) << sevens
            )
            into_space |= (spaces > _count_at(needed, sevens)) << sevens
        supply, needed = _supply(usable, starts), _needed(have, starts)

    bare = exceeds(supply, _demand(needed, starts))
    possible = not exceeds(needed, supply)
    return Slots(cards_in(bare), cards_in(bare >> 1 | into_space), possible, needed)


@inlined
def _slots_with_any_space(have: Counts, usable: Counts) -> Slots:
    """Any card may start a column, so the question is how few columns hold the tableau."""
    supply = Counts(spread_down(have.one, usable.one), spread_down(have.two, usable.two))
    columns = count_bits(have.one & ~(supply.one >> 1)) + count_bits(have.two & ~(supply.two >> 1))
    if columns < 4:
        return Slots(ALL_CARDS, ALL_CARDS, True, have)
    demand = Counts(spread_up(have.one, usable.one) << 1, spread_up(have.two, usable.two) << 1)
    bare = exceeds(supply, demand)
    return Slots(cards_in(bare), cards_in(bare >> 1), columns == 4, have)
