"""Hashes of sketches. No verdict rests on one."""

from lafayette._kernel.jit import inlined
from lafayette._kernel.machine import wrapping_product
from lafayette._kernel.prover.sketch import Sketch


@inlined
def mixed(one: int, other: int) -> int:
    """A number from 0 up, all of whose bits depend on both."""
    bits = wrapping_product(one ^ one >> 30, 0x2545F4914F6CDD1D) ^ other
    bits = wrapping_product(bits ^ bits >> 32, 0x369DEA0F31A53F85)
    return (bits ^ bits >> 29) & (1 << 62) - 1


@inlined
def hash_of_table(state: Sketch) -> int:
    """Of the parts that a move which can be undone changes."""
    notes = state.notes[1] ^ state.notes[2] << 1 ^ state.notes[3] << 2
    return mixed(mixed(state.tableau, state.bottoms ^ notes << 3), state.home)


@inlined
def hash_of(state: Sketch) -> int:
    piles = state.reserve << 16 | state.waste << 8 | state.redeals
    return mixed(hash_of_table(state), mixed(mixed(state.front, piles), state.later))
