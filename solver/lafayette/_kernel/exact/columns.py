"""A column in 19 bits, or 0 when it is empty.

    1 | one bit a card, top card lowest | chain | height of the top card
                 up to 14 bits            1 bit           4 bits

The top card's height and chain fix the rank and colour of every card beneath it, which leaves
one bit each to tell a card from its twin. A chain is one of the two ways to alternate colours:
chain 0 has black Aces. The leading 1 marks the length.
"""

from lafayette._kernel.cardsets import STRIDE, TWIN
from lafayette._kernel.jit import inlined
from lafayette._kernel.machine import highest_bit

COLUMN_BITS = 19
_TOP_BITS = 5
_TOP_MASK = (1 << _TOP_BITS) - 1


@inlined
def single(card: int) -> int:
    twin = 1 if card >= TWIN else 0
    colour = 1 if card - twin * TWIN >= STRIDE else 0
    height = card - twin * TWIN - colour * STRIDE
    return (2 | twin) << _TOP_BITS | (colour + height & 1) << 4 | height


@inlined
def length(column: int) -> int:
    return highest_bit(column >> _TOP_BITS | 1)


@inlined
def top_card(column: int) -> int:
    height = column & 15
    return TWIN * (column >> _TOP_BITS & 1) + STRIDE * ((column >> 4) + height & 1) + height


@inlined
def without_top(column: int, size: int) -> int:
    twins = column >> _TOP_BITS + size
    return 0 if twins == 1 else twins << _TOP_BITS | (column & _TOP_MASK) + size


@inlined
def with_run(column: int, source: int, size: int) -> int:
    """`column` with the top `size` cards of the column `source` laid on it."""
    run_bits = _TOP_BITS + size
    return max(column >> _TOP_BITS, 1) << run_bits | source & (1 << run_bits) - 1


@inlined
def run_that_fits(source: int, target: int) -> int:
    """How many cards of `source` could move onto the top card of `target`, or 0."""
    size = (target & 15) - (source & 15)
    same_chain = (source ^ target) & 16 == 0
    return size if same_chain and 0 < size <= length(source) else 0
