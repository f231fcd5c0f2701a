"""The states that a search has visited: open addressing, whole keys, and a bound on its memory.

States that differ only in their redeals share an entry, which keeps the most. Proof: Exact key.

The arena holds tables of growing size one after another. A search starts in the smallest and moves
up, so an easy deal touches only a few pages. Nothing is ever evicted: when the largest is full,
the search is cut off.
"""

from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import Context
from lafayette._kernel.exact.state import Key
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import prefetch, words_at, wrapping_product

_ENTRY = 3  # Words. The first is 0 in an entry that is not in use.
_GROWTH = 8
_SMALLEST = 256


@inlined
def _first_word(ctx: Context, key: Key) -> int:
    mixed = wrapping_product(key[0], 0x2545F4914F6CDD1D) ^ key[1]
    mixed = wrapping_product(mixed ^ mixed >> 31, 0x5851F42D4C957F2D) ^ key[2] & ALL_CARDS
    mixed = wrapping_product(mixed ^ mixed >> 29, 0x369DEA0F31A53F85)
    fraction: int = mixed >> 33 & (1 << 31) - 1  # Scaling it is faster than a division.
    entries: int = ctx.table_size
    return _ENTRY * (fraction * entries >> 31)


@inlined
def _find(ctx: Context, key: Key) -> int:
    """The word at which the key is stored, or else belongs."""
    words, at = words_at(ctx.table), _first_word(ctx, key)
    while words[at] and (
        words[at] ^ key[0] | words[at + 1] ^ key[1] | (words[at + 2] ^ key[2]) & ALL_CARDS
    ):
        at += _ENTRY
        if at == _ENTRY * ctx.table_size:
            at = 0
    return at


@inlined
def prefetch_entry(ctx: Context, key: Key) -> None:
    prefetch(ctx.table + 8 * _first_word(ctx, key))


@inlined
def was_visited(ctx: Context, key: Key) -> bool:
    """With at least as many redeals."""
    words, at = words_at(ctx.table), _find(ctx, key)
    return bool(words[at] != 0 and words[at + 2] >= key[2])


@inlined
def note_visit(ctx: Context, key: Key) -> None:
    """Each visit must have been paid for with `spend_node`."""
    _store(ctx, key)
    if ctx.table_room <= 0:
        _grow(ctx)


@inlined
def _store(ctx: Context, key: Key) -> None:
    words, at = words_at(ctx.table), _find(ctx, key)
    ctx.table_room -= words[at] == 0
    words[at], words[at + 1], words[at + 2] = key


@compiled
def forget_visits(ctx: Context) -> None:
    entries = _largest(ctx)
    while entries >= _GROWTH * _SMALLEST:
        entries //= _GROWTH
    _move_to(ctx, ctx.arena, entries)


@inlined
def _largest(ctx: Context) -> int:
    entries: int = ctx.arena_words // _ENTRY // _GROWTH * (_GROWTH - 1)
    return min(entries, 1 << 31)  # As far as `_first_word` reaches.


@compiled
def _move_to(ctx: Context, address: int, entries: int) -> None:
    ctx.table, ctx.table_size = address, entries
    ctx.table_room = entries * 7 // 8 if entries == _largest(ctx) else entries // 2
    words = words_at(address)
    for at in range(_ENTRY * entries):
        words[at] = 0


@compiled
def _grow(ctx: Context) -> None:
    old, old_size = words_at(ctx.table), ctx.table_size
    entries = _largest(ctx)
    if old_size == entries:
        ctx.out_of_memory = True
        return
    while entries // _GROWTH > old_size:
        entries //= _GROWTH
    _move_to(ctx, ctx.table + 8 * _ENTRY * old_size, entries)
    for at in range(0, _ENTRY * old_size, _ENTRY):
        if old[at]:
            _store(ctx, (old[at], old[at + 1], old[at + 2]))
