"""The deals of seeds, as `_game/deals.py` makes them, at compiled speed.

Seeding Python's Mersenne Twister takes 1,247 steps, each of which waits for the one before. So a
block of seeds goes through them side by side, which the compiler turns into vector code.
"""

from typing import Any

import numpy as np

from lafayette._kernel.cardsets import STRIDE
from lafayette._kernel.context import Layout, record
from lafayette._kernel.jit import compiled, entry_point, inlined

_BLOCK = 32
_SIZE, _MIDDLE, _WORD = 624, 397, 2**32 - 1

Dealer = Any  # One record of DEALER.
DEALER = record(
    first_strong_seed=(),
    decks=(2, 52),  # Before the shuffle, with Aces low: for the weak seeds, and for the others.
    has_base=(),
    redeals=(),
    # Where each pile's cards lie in the shuffled deck.
    reserve=(52,),
    reserve_size=(),
    columns=(52,),
    columns_size=(),
    talon=(52,),
    talon_size=(),
    # A column for each seed of the block.
    key=(6, _BLOCK),
    twister=(_SIZE, _BLOCK),
    swaps=(52, _BLOCK),
    deck=(52,),
)


def _unseeded_twister() -> Any:
    words = [19650218]
    for at in range(1, _SIZE):
        words.append(1812433253 * (words[-1] ^ words[-1] >> 30) + at & _WORD)
    return np.array(words, np.int64)


_UNSEEDED = _unseeded_twister()


@entry_point
def deal_layouts(dealer: Dealer, highs: Any, lows: Any, layouts: Any) -> None:
    """Fill zeroed layouts. A seed is `high << 32 | low`, as it may not fit in one word."""
    for first in range(0, len(layouts), _BLOCK):
        count = min(_BLOCK, len(layouts) - first)
        for seed in range(count):
            _set_key(dealer, seed, highs[first + seed], lows[first + seed])
        _seed_twisters(dealer, count)
        _draw_swaps(dealer, count)
        for seed in range(count):
            is_weak = highs[first + seed] == 0 and lows[first + seed] < dealer.first_strong_seed
            if is_weak:
                _draw_weak_swaps(dealer, seed, lows[first + seed])
            _shuffle(dealer, seed, 0 if is_weak else 1)
            _lay_out(dealer, layouts[first + seed])


@inlined
def _set_key(dealer: Dealer, seed: int, high: int, low: int) -> None:
    """What seeding adds at each step. That repeats with the seed's one, two or three words."""
    dealer.key[0, seed], dealer.key[1, seed] = low, (high & _WORD) + 1
    dealer.key[2, seed] = (high >> 32) + 2
    words = 3 if high >> 32 else 2 if high else 1
    for step in range(words, 6):
        dealer.key[step, seed] = dealer.key[step - words, seed]


@compiled
def _seed_twisters(dealer: Dealer, count: int) -> None:
    twister = dealer.twister
    for seed in range(count):
        twister[0, seed] = _UNSEEDED[0]
    for at in range(1, _SIZE):
        step, unseeded = (at - 1) % 6, _UNSEEDED[at]
        for seed in range(count):
            mixed = unseeded ^ _scrambled(twister[at - 1, seed], 1664525)
            twister[at, seed] = mixed + dealer.key[step, seed] & _WORD
    for seed in range(count):
        mixed = twister[1, seed] ^ _scrambled(twister[_SIZE - 1, seed], 1664525)
        twister[1, seed] = mixed + dealer.key[(_SIZE - 1) % 6, seed] & _WORD
    for at in range(2, _SIZE):
        for seed in range(count):
            mixed = twister[at, seed] ^ _scrambled(twister[at - 1, seed], 1566083941)
            twister[at, seed] = mixed - at & _WORD
    for seed in range(count):
        mixed = twister[1, seed] ^ _scrambled(twister[_SIZE - 1, seed], 1566083941)
        twister[0, seed], twister[1, seed] = 2**31, mixed - 1 & _WORD


@inlined
def _scrambled(word: int, factor: int) -> int:
    return ((word ^ word >> 30) & _WORD) * factor


@inlined
def _output(dealer: Dealer, seed: int, at: int) -> int:
    """One of the first 227 outputs, which need none of the others."""
    word = dealer.twister[at, seed] & 2**31 | dealer.twister[at + 1, seed] & 2**31 - 1
    word = dealer.twister[at + _MIDDLE, seed] ^ word >> 1 ^ -(word & 1) & 0x9908B0DF
    word ^= word >> 11
    word ^= word << 7 & 0x9D2C5680
    word ^= word << 15 & 0xEFC60000
    tempered: int = word ^ word >> 18
    return tempered


@compiled
def _draw_swaps(dealer: Dealer, count: int) -> None:
    for drawn in range(51):
        for seed in range(count):
            high, low = _output(dealer, seed, 2 * drawn), _output(dealer, seed, 2 * drawn + 1)
            uniform = (high >> 5 << 26 | low >> 6) * 2.0**-53
            dealer.swaps[51 - drawn, seed] = int(uniform * (52 - drawn))


@inlined
def _draw_weak_swaps(dealer: Dealer, seed: int, state: int) -> None:
    for place in range(51, 0, -1):
        state = 214013 * state + 2531011 & 2**31 - 1
        dealer.swaps[place, seed] = (state >> 16) % (place + 1)


@inlined
def _shuffle(dealer: Dealer, seed: int, kind: int) -> None:
    deck = dealer.deck
    for place in range(52):
        deck[place] = dealer.decks[kind, place]
    for place in range(51, 0, -1):
        other = dealer.swaps[place, seed]
        deck[place], deck[other] = deck[other], deck[place]
    if dealer.has_base:
        base = deck[51] % STRIDE
        for place in range(52):
            deck[place] += (13 if deck[place] % STRIDE < base else 0) - base


@inlined
def _lay_out(dealer: Dealer, layout: Layout) -> None:
    """The deck is dealt from its far end."""
    for depth in range(dealer.reserve_size):
        layout.reserve[depth] = dealer.deck[51 - dealer.reserve[depth]]
    for index in range(dealer.columns_size):
        layout.columns[index, 0] = dealer.deck[51 - dealer.columns[index]]
        layout.column_sizes[index] = 1
    for place in range(dealer.talon_size):
        layout.talon[place] = dealer.deck[51 - dealer.talon[place]]
    layout.reserve_size, layout.talon_size = dealer.reserve_size, dealer.talon_size
    layout.up[dealer.deck[51] // STRIDE], layout.redeals = dealer.has_base, dealer.redeals
