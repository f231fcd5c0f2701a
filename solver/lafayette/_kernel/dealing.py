"""The deals of seeds, as `_game/deals.py` makes them, at compiled speed.

Seeding Python's Mersenne Twister takes 1,247 steps, each of which waits for the one before. So a
block of seeds goes through them side by side, which the compiler turns into vector code.
"""

from lafayette._kernel.cardsets import STRIDE
from lafayette._kernel.context import DEALING_BLOCK, LAYOUT, TWISTER_SIZE, Dealer, Layout
from lafayette._kernel.machine import Words, compiled, inlined, record_at

_SIZE, _MIDDLE, _WORD = TWISTER_SIZE, 397, 2**32 - 1
_UNSEEDED = 19650218


@compiled
def deal_layouts(dealer: Dealer, seeds: Words, layouts: int, total: int) -> None:
    """Fill the layouts. Each seed is two words, `high` and `low`, for `high << 32 | low`."""
    for first in range(0, total, DEALING_BLOCK):
        count = min(DEALING_BLOCK, total - first)
        for seed in range(count):
            _set_key(dealer, seed, seeds[2 * (first + seed)], seeds[2 * (first + seed) + 1])
        _seed_twisters(dealer, count)
        _draw_swaps(dealer, count)
        for seed in range(count):
            high, low = seeds[2 * (first + seed)], seeds[2 * (first + seed) + 1]
            is_weak = high == 0 and low < dealer.first_strong_seed
            if is_weak:
                _draw_weak_swaps(dealer, seed, low)
            _shuffle(dealer, seed, 0 if is_weak else 1)
            _lay_out(dealer, record_at(LAYOUT, layouts, first + seed))


@inlined
def _set_key(dealer: Dealer, seed: int, high: int, low: int) -> None:
    """Store what seeding adds at each step, which repeats with the seed's one to three words."""
    dealer.key[0][seed], dealer.key[1][seed] = low, (high & _WORD) + 1
    dealer.key[2][seed] = (high >> 32) + 2
    words = 3 if high >> 32 else 2 if high else 1
    for step in range(words, 6):
        dealer.key[step][seed] = dealer.key[step - words][seed]


@compiled
def _seed_twisters(dealer: Dealer, count: int) -> None:
    twister, unseeded = dealer.twister, _UNSEEDED
    for seed in range(count):
        twister[0][seed] = unseeded
    for at in range(1, _SIZE):
        step, unseeded = (at - 1) % 6, _scrambled(unseeded, 1812433253) + at & _WORD
        for seed in range(count):
            mixed = unseeded ^ _scrambled(twister[at - 1][seed], 1664525)
            twister[at][seed] = mixed + dealer.key[step][seed] & _WORD
    for seed in range(count):
        mixed = twister[1][seed] ^ _scrambled(twister[_SIZE - 1][seed], 1664525)
        twister[1][seed] = mixed + dealer.key[(_SIZE - 1) % 6][seed] & _WORD
    for at in range(2, _SIZE):
        for seed in range(count):
            mixed = twister[at][seed] ^ _scrambled(twister[at - 1][seed], 1566083941)
            twister[at][seed] = mixed - at & _WORD
    for seed in range(count):
        mixed = twister[1][seed] ^ _scrambled(twister[_SIZE - 1][seed], 1566083941)
        twister[0][seed], twister[1][seed] = 2**31, mixed - 1 & _WORD


@inlined
def _scrambled(word: int, factor: int) -> int:
    return ((word ^ word >> 30) & _WORD) * factor


@inlined
def _output(dealer: Dealer, seed: int, at: int) -> int:
    """Return one of the generator's first 227 outputs, which need none of the others."""
    word = dealer.twister[at][seed] & 2**31 | dealer.twister[at + 1][seed] & 2**31 - 1
    word = dealer.twister[at + _MIDDLE][seed] ^ word >> 1 ^ -(word & 1) & 0x9908B0DF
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
            dealer.swaps[51 - drawn][seed] = int(uniform * (52 - drawn))


@inlined
def _draw_weak_swaps(dealer: Dealer, seed: int, state: int) -> None:
    for place in range(51, 0, -1):
        state = 214013 * state + 2531011 & 2**31 - 1
        dealer.swaps[place][seed] = (state >> 16) % (place + 1)


@inlined
def _shuffle(dealer: Dealer, seed: int, kind: int) -> None:
    deck = dealer.deck
    for place in range(52):
        deck[place] = dealer.decks[kind][place]
    for place in range(51, 0, -1):
        other = dealer.swaps[place][seed]
        deck[place], deck[other] = deck[other], deck[place]


@inlined
def _start_foundations(dealer: Dealer) -> int:
    """Count the deck's heights from the base, and take out and return the cards that go home."""
    deck, home = dealer.deck, dealer.start_home
    if not dealer.first_goes_home and not home:
        return 0
    base, kept = deck[51] % STRIDE if dealer.first_goes_home else dealer.base, 0
    for place in range(51, -1, -1):
        card = deck[place] + (13 if deck[place] % STRIDE < base else 0) - base
        if place == 51 and dealer.first_goes_home:
            home = 1 << card
        if not home >> card & 1:
            deck[51 - kept], kept = card, kept + 1
    cards: int = home
    return cards


@inlined
def _lay_out(dealer: Dealer, layout: Layout) -> None:
    """Deal the deck from its far end."""
    home = _start_foundations(dealer)
    for lane in range(4):
        layout.up[lane], layout.down[lane] = home >> STRIDE * lane & 1, 0
    for depth in range(dealer.reserve_size):
        layout.reserve[depth] = dealer.deck[51 - dealer.reserve[depth]]
    for index in range(dealer.columns_size):
        layout.columns[index][0] = dealer.deck[51 - dealer.columns[index]]
        layout.column_sizes[index] = 1
    for place in range(dealer.talon_size):
        layout.talon[place] = dealer.deck[51 - dealer.talon[place]]
    layout.only_up, layout.only_down = dealer.only_up, dealer.only_down
    layout.reserve_size, layout.talon_size = dealer.reserve_size, dealer.talon_size
    layout.waste_size, layout.redeals, layout.has_own_policy = 0, dealer.redeals, False
    for at in range(len(layout.checkers_limits)):
        layout.checkers_limits[at] = dealer.checkers_limits[at]
