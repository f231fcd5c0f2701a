"""The transposition table: open addressing, whole keys, and a bound on its memory.

    first word    2 bits of label | 61 bits of key
    second word   63 bits of key, never 0 in an entry in use

The arena holds tables of growing size one after another, each four times the one before. A
search starts in the smallest and moves up, so an easy deal touches only a few pages. Nothing is
ever evicted: when the largest is full, the search is cut off.
"""

from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import prefetch, words_at, wrapping_product

Key = tuple[int, int]

ENTRY_BYTES = 16
UNLABELLED = 0

_LABEL_SHIFT = 61
_KEY_MASK = (1 << _LABEL_SHIFT) - 1
_GROWTH = 4
_SMALLEST = 512


@inlined
def _first_entry(ctx: Context, key: Key) -> int:
    mixed = wrapping_product(key[0], 0x2545F4914F6CDD1D) ^ key[1]
    mixed = wrapping_product(mixed ^ mixed >> 31, 0x5851F42D4C957F2D)
    mixed = wrapping_product(mixed ^ mixed >> 29, 0x369DEA0F31A53F85)
    fraction: int = mixed >> 33 & (1 << 31) - 1  # Scaling it is faster than a division.
    entries: int = ctx.table_size
    return fraction * entries >> 31


@inlined
def _find(ctx: Context, key: Key) -> int:
    """The word at which the key is stored, or else belongs."""
    words, at = words_at(ctx.table), 2 * _first_entry(ctx, key)
    while words[at + 1] and (words[at + 1] != key[1] or words[at] & _KEY_MASK != key[0]):
        at += 2
        if at == 2 * ctx.table_size:
            at = 0
    return at


@inlined
def prefetch_label(ctx: Context, key: Key) -> None:
    prefetch(ctx.table + ENTRY_BYTES * _first_entry(ctx, key))


@inlined
def label_of(ctx: Context, key: Key) -> int:
    label: int = words_at(ctx.table)[_find(ctx, key)] >> _LABEL_SHIFT
    return label


@inlined
def set_label(ctx: Context, key: Key, label: int) -> None:
    """Store a label from 0 to 3. Each new key must have been paid for with `spend_node`."""
    words, at = words_at(ctx.table), _find(ctx, key)
    ctx.table_room -= words[at + 1] == 0
    words[at], words[at + 1] = label << _LABEL_SHIFT | key[0], key[1]
    if ctx.table_room <= 0:
        _grow(ctx)


@compiled
def clear_table(ctx: Context) -> None:
    size = _largest(ctx)
    while size >= _GROWTH * _SMALLEST:
        size //= _GROWTH
    _move_to(ctx, ctx.arena, size)


@inlined
def _largest(ctx: Context) -> int:
    entries: int = ctx.arena_size // _GROWTH * (_GROWTH - 1)
    return entries - entries % _GROWTH


@compiled
def _move_to(ctx: Context, address: int, entries: int) -> None:
    ctx.table, ctx.table_size = address, entries
    ctx.table_room = entries * 7 // 8 if entries == _largest(ctx) else entries // 2
    words = words_at(address)
    for at in range(2 * entries):
        words[at] = 0


@compiled
def _grow(ctx: Context) -> None:
    old, old_size = words_at(ctx.table), ctx.table_size
    size = _largest(ctx)
    if old_size == size:
        ctx.out_of_memory = True
        return
    while size // _GROWTH > old_size:
        size //= _GROWTH
    _move_to(ctx, ctx.table + ENTRY_BYTES * old_size, size)
    words = words_at(ctx.table)
    for old_at in range(0, 2 * old_size, 2):
        if old[old_at + 1]:
            at = _find(ctx, (old[old_at] & _KEY_MASK, old[old_at + 1]))
            words[at], words[at + 1] = old[old_at], old[old_at + 1]
            ctx.table_room -= 1
