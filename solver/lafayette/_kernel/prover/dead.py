"""The prover's transposition table: sketches that are known to be lost, or *dead*.

A lookup finds any entry that covers a state. Proof: Learning.

    word 0       the numbers of its two children: with the pivot 32 | without it 32
    word 1       certificate number | pivot 9 | worth 6 | cut 6 | redeals 6 | waste 6 | reserve 6
    words 2..6   front, bottoms, later, tableau, home. With the bottoms, which are in the tableau,
                 are any cases that it was split into, which are not.
    word 7       the `_digest` of what it shares with all the entries below it
    words 8..11  the notes, under rules that have any

An entry is known by its address, and to others by its number from 1. A bucket holds those of equal
reserve, required bottoms and front, less its loose cards, as a tree: each entry may have a *pivot*,
one card in one pile, and the entries below it that say so are passed over for a state that does
not. So are all the entries below one, if the state lacks something that they share.

When the entries fill their room, the half that was cheapest to learn is dropped. That can only make
the search learn something again.
"""

from lafayette._kernel.context import MOST_IN_TALON, UNLIMITED, Context
from lafayette._kernel.machine import (
    compiled,
    count_bits,
    highest_bit,
    inlined,
    lowest_bit,
    prefetch,
    words_at,
    wrapping_product,
)
from lafayette._kernel.prover.sketch import (
    Facts,
    Sketch,
    has_loose_cards,
    loose_cards,
    mixed,
    noted_cards,
    notes_sides,
    required_bottoms,
    waste_cards,
)
from lafayette._kernel.stock import places_this_pass, reachable_places

_CHILDREN, _PILES, _FRONT, _BOTTOMS, _LATER, _TABLEAU, _HOME, _SHARED, _NOTES = range(9)
_WASTE, _REDEALS, _CUT, _WORTH, _PIVOT_CARD, _PIVOT_PILE = range(6, 42, 6)
_NUMBER = _PIVOT_PILE + 3
_HALF = 32
_FEWEST_BUCKETS = 512

# As a pivot numbers them: none, the talon, the tableau, home, bottoms, and two sets of notes.
Piles = tuple[int, int, int, int, int, int, int]


@compiled
def forget_dead(ctx: Context) -> None:
    """Empty the table. Its entries take five eighths of the arena, and the buckets one."""
    ctx.entry_bytes = 8 * (_NOTES + 4 if not ctx.can_hop or notes_sides(ctx) else _NOTES)
    ctx.buckets, ctx.entries = ctx.arena, ctx.arena + ctx.arena_words + 63 & ~63
    ctx.entry_count, ctx.entry_room = 0, (5 * ctx.arena_words - 64) // ctx.entry_bytes
    ctx.has_dropped = False
    _rebuild_index(ctx, _FEWEST_BUCKETS)


@inlined
def _field(entry: int, shift: int) -> int:
    value: int = words_at(entry)[_PILES] >> shift & 63
    return value


@inlined
def cases_of(entry: int) -> int:
    cases: int = words_at(entry)[_BOTTOMS] & ~words_at(entry)[_TABLEAU]
    return cases


@inlined
def number_of(entry: int) -> int:
    """Return the entry's number in a certificate, or -1."""
    number: int = (words_at(entry)[_PILES] >> _NUMBER) - 1
    return number


@inlined
def give_number(entry: int, number: int) -> None:
    """Number the entry for a certificate, and make it the last to be dropped."""
    words_at(entry)[_PILES] |= number + 1 << _NUMBER | 63 << _WORTH


@compiled
def forget_numbers(ctx: Context) -> None:
    for number in range(1, ctx.entry_count + 1):
        words_at(_entry(ctx, number))[_PILES] &= (1 << _NUMBER) - 1


@inlined
def sketch_of(ctx: Context, entry: int) -> Sketch:
    words, notes = words_at(entry), (0, 0, 0, 0)
    if ctx.entry_bytes > 8 * _NOTES:
        notes = words[_NOTES], words[_NOTES + 1], words[_NOTES + 2], words[_NOTES + 3]
    return Sketch(
        _field(entry, 0),
        words[_FRONT],
        words[_LATER],
        _field(entry, _WASTE),
        _field(entry, _REDEALS),
        words[_BOTTOMS] & words[_TABLEAU],
        words[_TABLEAU],
        words[_HOME],
        notes,
    )


@inlined
def facts_of(ctx: Context, entry: int) -> Facts:
    dead = sketch_of(ctx, entry)
    required = required_bottoms(ctx, dead)
    cards = dead.front | dead.later | dead.tableau & ~required | dead.home
    cut = 0 if ctx.draw == 1 else _field(entry, _CUT)
    return Facts(cut, cards, noted_cards(dead) | dead.bottoms ^ required)


@inlined
def covers(ctx: Context, entry: int, state: Sketch) -> bool:
    """Tell whether the entry stands for every position that the state stands for."""
    words = words_at(entry)
    unknown = words[_TABLEAU] & ~state.tableau | words[_HOME] & ~state.home
    if unknown | words[_LATER] & ~(state.front | state.later) | words[_FRONT] & ~state.front:
        return False
    dead = sketch_of(ctx, entry)
    unknown = dead.bottoms & ~state.bottoms | required_bottoms(ctx, state) & ~dead.bottoms
    for note in range(4):
        unknown |= dead.notes[note] & ~state.notes[note]
    spare_redeals = UNLIMITED if dead.redeals == UNLIMITED else dead.redeals - state.redeals
    if unknown | dead.reserve ^ state.reserve or spare_redeals < 0:
        return False
    front, waste = state.front, state.waste
    forgotten = front & ctx.stock_front[_field(entry, _CUT)] & ~dead.front
    if forgotten:
        if forgotten & ~loose_cards(ctx, state) or not has_loose_cards(ctx, dead.redeals):
            return False
        front, waste = front ^ forgotten, waste - count_bits(forgotten & waste_cards(ctx, state))
    shown = places_this_pass(ctx, front, waste) & (1 << count_bits(dead.front)) - 1
    return not shown & ~reachable_places(ctx, dead.front, dead.waste, spare_redeals)


@inlined
def _bucket(ctx: Context, piles: int, front: int) -> tuple[int, int]:
    """Return a bucket's address, and the bit set there if it has these piles and this front."""
    key = wrapping_product(piles ^ front ^ front >> 27, 0x2545F4914F6CDD1D)
    return ctx.buckets + 8 * (key >> _HALF & ctx.bucket_count - 1), 1 << _HALF + min(
        key >> 27 & 31, 30
    )


@compiled
def find_dead(ctx: Context, state: Sketch, refused_cases: int) -> int:
    """Return an entry that covers the state, with as short a front as any, or 0.

    One that was split on any of the refused cases is passed over. A state that is one of an entry's
    cases needs the entry of that case, which a full table may have dropped.
    """
    piles = mixed(required_bottoms(ctx, state), state.reserve)
    entry = 0
    if not state.redeals:
        in_order = state.front & ~loose_cards(ctx, state)
        entry = _find_by_front(ctx, piles + 1, in_order, state, refused_cases)
    return entry or _find_by_front(ctx, piles, state.front, state, refused_cases)


@inlined
def _find_by_front(ctx: Context, piles: int, cards: int, state: Sketch, refused_cases: int) -> int:
    """Look in the bucket of each first part of these cards that some entry may have."""
    cuts = ctx.cuts_in_use[piles % len(ctx.cuts_in_use)]
    while cuts:
        cut = lowest_bit(cuts)
        cuts &= cuts - 1
        front = cards & ctx.stock_front[cut]
        if cut and not front & ~ctx.stock_front[cut - 1]:
            continue
        bucket, mark = _bucket(ctx, piles, front)
        if words_at(bucket)[0] & mark:
            entry = _search_tree(ctx, words_at(bucket)[0] & (1 << _HALF) - 1, state, refused_cases)
            if entry:
                return entry
    return 0


@inlined
def _search_tree(ctx: Context, number: int, state: Sketch, refused_cases: int) -> int:
    piles, waiting = _piles_of(state), 1
    for pile, cards in enumerate(piles):
        ctx.probe[pile] = cards
    lacking = ~_digest(ctx, piles)
    while number:
        entry = _entry(ctx, number)
        if words_at(entry)[_SHARED] & lacking:
            waiting -= 1
            number = ctx.branches[waiting]
            continue
        children = words_at(entry)[_CHILDREN]
        prefetch(_entry(ctx, children >> _HALF))
        prefetch(_entry(ctx, children & (1 << _HALF) - 1))
        if covers(ctx, entry, state) and not cases_of(entry) & refused_cases:
            return entry
        # Both children wait on a stack, without a branch that the processor would have to guess.
        ctx.branches[waiting] = with_pivot = children >> _HALF & -_has_pivot(ctx, entry)
        waiting += with_pivot != 0
        ctx.branches[waiting] = without = children & (1 << _HALF) - 1
        waiting -= without == 0
        number = ctx.branches[waiting]
    return 0


@inlined
def _entry(ctx: Context, number: int) -> int:
    address: int = ctx.entries + (number - 1) * ctx.entry_bytes
    return address


@inlined
def _has_pivot(ctx: Context, entry: int) -> int:
    """Return 1 if the piles in `ctx.probe` have the entry's pivot, and otherwise 0."""
    bit: int = ctx.probe[_field(entry, _PIVOT_PILE) & 7] >> _field(entry, _PIVOT_CARD) & 1
    return bit


@inlined
def _digest(ctx: Context, piles: Piles) -> int:
    """Return the most telling piles in one word. A state's has every bit of a covering entry's."""
    return piles[2] | piles[3] << 7 if ctx.can_hop else piles[5] | piles[6] << 7 | piles[3] << 3


@inlined
def _piles_of(state: Sketch) -> Piles:
    talon, notes = state.front | state.later, state.notes
    return (
        0,
        talon,
        state.tableau,
        state.home,
        state.bottoms,
        notes[0] | notes[1],
        notes[2] | notes[3],
    )


@compiled
def learn_dead(ctx: Context, dead: Sketch, cases: int, nodes: int) -> int:
    """Store a sketch that took this many nodes to refute. Older entries may move."""
    if ctx.entry_count == ctx.entry_room:
        _drop_cheaper_half(ctx)
    elif ctx.entry_count == ctx.bucket_count // 2 and 32 * ctx.bucket_count <= ctx.arena_words:
        _rebuild_index(ctx, 4 * ctx.bucket_count)
    ctx.entry_count += 1
    entry = _entry(ctx, ctx.entry_count)
    cut = _cut_of(ctx, dead.front)
    words, worth = words_at(entry), highest_bit(nodes | 1)
    piles = dead.reserve | dead.waste << _WASTE | dead.redeals << _REDEALS
    words[_PILES] = piles | cut << _CUT | worth << _WORTH
    words[_FRONT], words[_BOTTOMS], words[_LATER] = dead.front, dead.bottoms | cases, dead.later
    words[_TABLEAU], words[_HOME] = dead.tableau, dead.home
    for note in range(ctx.entry_bytes // 8 - _NOTES):
        words[_NOTES + note] = dead.notes[note]
    _index(ctx, ctx.entry_count)
    return entry


@inlined
def _cut_of(ctx: Context, front: int) -> int:
    """Return how many places of the deal's stock hold these cards, by bisection."""
    fewest, most = 0, MOST_IN_TALON
    while fewest < most:
        middle = (fewest + most) // 2
        if front & ~ctx.stock_front[middle]:
            fewest = middle + 1
        else:
            most = middle
    return fewest


@compiled
def _index(ctx: Context, number: int) -> None:
    """Make the entry a leaf of its bucket's tree."""
    entry = _entry(ctx, number)
    words, dead = words_at(entry), sketch_of(ctx, entry)
    piles = _piles_of(dead)
    for pile, cards in enumerate(piles):
        ctx.probe[pile] = cards
    words[_CHILDREN], words[_PILES] = 0, words[_PILES] & ~(511 << _PIVOT_CARD)
    words[_SHARED] = _digest(ctx, piles)
    key = mixed(required_bottoms(ctx, dead), dead.reserve) + (dead.redeals == 0)
    in_order = dead.front & ~loose_cards(ctx, dead)
    ctx.cuts_in_use[key % len(ctx.cuts_in_use)] |= 1 << (_field(entry, _CUT) if in_order else 0)
    (link, mark), shift = _bucket(ctx, key, in_order), 0
    words_at(link)[0] |= mark
    while words_at(link)[_CHILDREN] >> shift & (1 << _HALF) - 1:
        link = _entry(ctx, words_at(link)[_CHILDREN] >> shift & (1 << _HALF) - 1)
        words_at(link)[_SHARED] &= words[_SHARED]
        if not _field(link, _PIVOT_PILE) & 7:
            _choose_pivot(ctx, link, mixed(number, 0))
        shift = _HALF * _has_pivot(ctx, link)
    words_at(link)[_CHILDREN] |= number << shift


@inlined
def _choose_pivot(ctx: Context, entry: int, chance: int) -> None:
    """Choose a fact that tells the entry from the probe. Notes come first: they prune most."""
    piles = _piles_of(sketch_of(ctx, entry))
    for step in range(len(piles) - 1):
        pile = (4 if step < 3 else 1) + (chance + step) % 3
        cards = piles[pile] ^ ctx.probe[pile]
        if cards:
            for _ in range((chance >> 8) % count_bits(cards)):
                cards &= cards - 1
            words_at(entry)[_PILES] |= pile << _PIVOT_PILE | lowest_bit(cards) << _PIVOT_CARD
            return


@compiled
def _rebuild_index(ctx: Context, buckets: int) -> None:
    ctx.bucket_count = buckets
    for at in range(buckets):
        words_at(ctx.buckets)[at] = 0
    for at in range(len(ctx.cuts_in_use)):
        ctx.cuts_in_use[at] = 0
    for number in range(1, ctx.entry_count + 1):
        _index(ctx, number)


@compiled
def _drop_cheaper_half(ctx: Context) -> None:
    """Drop the half of the entries that was cheapest to learn. Among equals, the older ones go."""
    end = ctx.entries + ctx.entry_count * ctx.entry_bytes
    least, to_drop = 0, ctx.entry_count // 2
    while True:
        equals = 0
        for entry in range(ctx.entries, end, ctx.entry_bytes):
            equals += _field(entry, _WORTH) == least
        if equals >= to_drop:
            break
        least, to_drop = least + 1, to_drop - equals
    ctx.entry_count, ctx.has_dropped = 0, True
    for entry in range(ctx.entries, end, ctx.entry_bytes):
        if _field(entry, _WORTH) == least and to_drop:
            to_drop -= 1
        elif _field(entry, _WORTH) >= least:
            ctx.entry_count += 1
            kept = words_at(_entry(ctx, ctx.entry_count))
            for word in range(ctx.entry_bytes // 8):
                kept[word] = words_at(entry)[word]
    _rebuild_index(ctx, ctx.bucket_count)


# The sketches that a relaxed game is known to win, so that it does not try them again.
#
# Only a hash is kept, and a newer one takes its place. A mistake either way costs time alone, since
# a relaxed game's win supports no verdict. They have the seventh eighth of the arena.

_FEWEST_PLACES = 1024


@compiled
def forget_alive(ctx: Context) -> None:
    ctx.alive = ctx.arena + 8 * (ctx.arena_words - ctx.arena_words // 4)
    ctx.alive_count, ctx.alive_places = 0, _FEWEST_PLACES
    for at in range(_FEWEST_PLACES):
        words_at(ctx.alive)[at] = -1


@inlined
def is_alive(ctx: Context, key: int) -> bool:
    return bool(words_at(ctx.alive)[key & ctx.alive_places - 1] == key)


@compiled
def note_alive(ctx: Context, key: int) -> None:
    words, places = words_at(ctx.alive), ctx.alive_places
    ctx.alive_count += 1
    if 4 * ctx.alive_count > places and 2 * places <= ctx.arena_words // 8:
        for at in range(places):  # Each is now in its right place, and in one where none looks.
            words[places + at] = words[at]
        ctx.alive_places = 2 * places
    words[key & ctx.alive_places - 1] = key
