"""The rules of the tableau, by counting. Proofs: Slots, and Slots with any space.

A column stays in one *chain*, in which any card may lie on any that is one rank higher. The cards
of a chain at one rank are a *class*: two with alternate colours, four with any suit, one with the
same suit. A run can hop between parents of one class and back, so it matters only how many cards
of a class can be in the tableau (`supply`), and how many of those must be covered (`demand`).

The counts of all classes fit in one word, in which each of the four lanes says "at least k" of
one chain. With alternate colours, `size` is 2:

    lane 3: chain 1, two | lane 2: chain 0, two | lane 1: chain 1, one | lane 0: chain 0, one
"""

from typing import NamedTuple

from lafayette._kernel.cardsets import (
    ACES,
    ALL_CARDS,
    ALTERNATE,
    ANY_SUIT,
    KING,
    LANE,
    SEVENS,
    STRIDE,
    TWIN,
    spread_down,
    spread_up,
)
from lafayette._kernel.context import Context
from lafayette._kernel.machine import compiled, count_bits, inlined
from lafayette._kernel.prover.sketch import Sketch, optional_bottoms
from lafayette._kernel.rules import children_of

_WORD = 4 * STRIDE
_EVEN_LANES = LANE * (1 | 1 << TWIN)
_ODD_HEIGHTS = 0b0_1010_1010_1010 * (1 | 1 << TWIN)


class Slots(NamedTuple):
    open: int  # Cards that can be uncovered, if they are in the tableau.
    fits: int  # Cards that can be put in the tableau.
    spaces: int  # Whether a column that need not be listed can be empty.
    short: int  # The cards of the classes of which a layout needs more than the tableau has.
    possible: int  # Whether the tableau's cards can be laid out at all.


@inlined
def find_slots(ctx: Context, state: Sketch, free: int) -> Slots:
    """Count what the tableau can uncover and take, with the `free` cards as parents too."""
    has_spaces = optional_bottoms(ctx, state.reserve)
    spare = ctx.columns - count_bits(state.bottoms) if has_spaces else 0
    return _slots_of_build(ctx, state.tableau, state.bottoms, free, spare)


@compiled
def _slots_of_build(ctx: Context, tableau: int, bottoms: int, free: int, spare: int) -> Slots:
    """Call `_slots` with a constant class size, so that its loops unroll."""
    if ctx.build == ALTERNATE:
        return _slots(ctx, tableau, bottoms, free, spare, 2)
    if ctx.build == ANY_SUIT:
        return _slots(ctx, tableau, bottoms, free, spare, 4)
    return _slots(ctx, tableau, bottoms, free, spare, 1)


@inlined
def _slots(ctx: Context, tableau: int, bottoms: int, free: int, spare: int, size: int) -> Slots:
    have, usable = _counts(tableau, size), _counts(tableau | free, size)
    starts, into_space = _counts(bottoms, size), 0
    if ctx.wrap or (spare and ctx.any_space):
        return _slots_with_any_space(ctx, have, usable, starts, spare, size)

    supply, needed = _supply(usable, starts, size), _present(have, ALL_CARDS, starts, size)
    if spare:
        # Sevens that lack an Eight head columns. Either chain may use the columns left over.
        heads = _minus(needed, supply >> 1, size) & SEVENS
        left_over = spare - count_bits(heads)
        if left_over < 0:
            return Slots(0, 0, 0, 0, 0)
        starts |= _plus(heads, SEVENS & (1 << _WORD // size * min(left_over, size)) - 1, size)
        supply, needed = _supply(usable, starts, size), _present(have, ALL_CARDS, starts, size)
        into_space = SEVENS if left_over else 0

    bare = _cards_where(supply & ~(_minus(needed, starts, size) << 1), size)
    fits = _by_chain(_by_chain(bare, size) >> 1 & ALL_CARDS, size) | into_space
    return Slots(bare, fits, 0, _cards_where(needed & ~have, size), 0 if needed & ~supply else 1)


@inlined
def _slots_with_any_space(
    ctx: Context, have: int, usable: int, starts: int, spare: int, size: int
) -> Slots:
    """Count the slots where any card may start a spare column.

    A column is started only where no parent can be found. With wrap, the counts pass between the
    highest rank and the base until they settle.
    """
    present = have
    while True:
        present = _present(present, usable, starts, size)
        orphans = _minus(present, starts, size)
        carried = _across((orphans & ctx.wrapping) >> KING, size)
        if not carried & usable & ~present:
            break
        present |= carried & usable
    room = usable >> 1 & ALL_CARDS | _across(usable & ACES, size) << KING & ctx.wrapping
    heads = _minus(orphans, room, size)
    if count_bits(heads) > spare:
        return Slots(0, 0, 0, 0, 0)
    if count_bits(heads) < spare:
        return Slots(ALL_CARDS, ALL_CARDS, 1, 0, 1)
    starts, supply, from_base = _plus(starts, heads, size), usable, -1
    while from_base != _across(supply & ACES, size) << KING & ctx.wrapping:
        from_base = _across(supply & ACES, size) << KING & ctx.wrapping
        supply = _supply(usable, _plus(starts, from_base, size), size)
    bare = _cards_where(supply & ~(orphans << 1 | carried), size)
    short = 0 if spare else _cards_where(present & ~have, size)
    return Slots(bare, children_of(ctx, bare), 0, short, 1)


@inlined
def _across(counts: int, size: int) -> int:
    """Move counts to the chain that goes on past the wrap. Thirteen is odd, so colours swap."""
    if size != 2:
        return counts
    return (counts & _EVEN_LANES) << STRIDE | counts >> STRIDE & _EVEN_LANES


@inlined
def _supply(usable: int, starts: int, size: int) -> int:
    """Solve supply[r] = min(usable[r], starts[r] + supply[r + 1]), a count at a time."""
    supply = spread_down(starts & usable, usable)
    for _ in range(size - 1):
        supply = spread_down(_plus(supply >> 1 & ALL_CARDS, starts, size) & usable, usable)
    return supply


@inlined
def _present(have: int, usable: int, starts: int, size: int) -> int:
    """Solve present[r] = max(have[r], min(usable[r], present[r - 1] - starts[r - 1]))."""
    no_start_below = ~_at_every_count(starts, size) << 1 & usable & ~ACES
    present = spread_up(have, no_start_below)
    for _ in range(size - 1):
        present = spread_up(have | _minus(present, starts, size) << 1 & usable, no_start_below)
    return present


@inlined
def _by_chain(cards: int, size: int) -> int:
    """Rearrange a lane for each suit into lanes that each lie in one chain, or back."""
    differing = (cards ^ cards >> STRIDE) & _ODD_HEIGHTS if size == 2 else 0
    return cards ^ differing ^ differing << STRIDE


@inlined
def _at_every_count(counts: int, size: int) -> int:
    """Return the classes that count at least one, at the greatest count."""
    ones = counts & (1 << _WORD // size) - 1
    return ones * (((1 << _WORD) - 1) // ((1 << _WORD // size) - 1))


@inlined
def _plus(counts: int, more: int, size: int) -> int:
    width = _WORD // size
    for step in range(size):
        raised = (counts & (1 << _WORD - width) - 1) << width | (1 << width) - 1
        counts |= raised & _at_every_count(more >> width * step, size)
    return counts


@inlined
def _minus(counts: int, less: int, size: int) -> int:
    width = _WORD // size
    for step in range(size):
        counts &= counts >> width | ~_at_every_count(less >> width * step, size)
    return counts


@inlined
def _counts(cards: int, size: int) -> int:
    return _plus(0, _by_chain(cards, size), size)


@inlined
def _cards_where(marks: int, size: int) -> int:
    """Return all the cards of each class that is marked at any count."""
    classes = 0
    for step in range(size):
        classes |= marks >> _WORD // size * step
    return _by_chain(_at_every_count(classes, size), size)
