"""The memory of the exact search: its transposition table and its stack.

A frame of the stack is a state that waits for its turn:

    words 0 to 2   the key
    word 3         score | entered 1 | the step that led here 12

`ctx.top` is the first free word. A winning line is written backwards from the far end of the
stack, so that it reads forwards from `ctx.line_start`.
"""

from lafayette._kernel.cardsets import ALL_CARDS, STEP_BITS, STEP_MASK
from lafayette._kernel.context import Context
from lafayette._kernel.exact.state import Key
from lafayette._kernel.machine import compiled, inlined, prefetch, words_at, wrapping_product

# The transposition table holds the visited states, with open addressing and whole keys.
#
# States that differ only in their redeals share an entry, which keeps the most. Proof: Exact key.
#
# The arena holds tables of growing size one after another. A search starts in the smallest and
# moves up, so an easy deal touches only a few pages. Nothing is ever evicted: when the largest is
# full, the search is cut off.

_ENTRY = 3  # Words. The first is 0 in an entry that is not in use.
_GROWTH = 8
_SMALLEST = 256


@inlined
def hash_below(key: Key, size: int) -> int:
    """Hash a key, but for its redeals, to a number from 0 to `size` - 1."""
    mixed = wrapping_product(key[0], 0x2545F4914F6CDD1D) ^ key[1]
    mixed = wrapping_product(mixed ^ mixed >> 31, 0x5851F42D4C957F2D) ^ key[2] & ALL_CARDS
    mixed = wrapping_product(mixed ^ mixed >> 29, 0x369DEA0F31A53F85)
    fraction: int = mixed >> 33 & (1 << 31) - 1  # Scaling it is faster than a division.
    return fraction * size >> 31


@inlined
def _first_word(ctx: Context, key: Key) -> int:
    return _ENTRY * hash_below(key, ctx.table_size)


@inlined
def _find(ctx: Context, key: Key) -> int:
    """Return the word of the table at which the key is stored, or else belongs."""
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
    """Tell whether the search has visited this state, with at least as many redeals."""
    words, at = words_at(ctx.table), _find(ctx, key)
    return bool(words[at] != 0 and words[at + 2] >= key[2])


@inlined
def note_visit(ctx: Context, key: Key) -> None:
    """Mark the state as visited. Each visit must have been paid for with `spend_node`."""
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
    """Start again with the smallest table, empty."""
    entries = _largest(ctx)
    while entries >= _GROWTH * _SMALLEST:
        entries //= _GROWTH
    _move_to(ctx, ctx.arena, entries)


@inlined
def _largest(ctx: Context) -> int:
    entries: int = ctx.arena_words // _ENTRY // _GROWTH * (_GROWTH - 1)
    return min(entries, 1 << 31)  # As far as `hash_below` reaches.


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


FRAME = 4
_ENTERED = 1 << STEP_BITS


@inlined
def push_frame(ctx: Context, key: Key, step: int, score: int) -> None:
    prefetch_entry(ctx, key)
    stack, at = words_at(ctx.stack), ctx.top
    stack[at], stack[at + 1], stack[at + 2] = key
    stack[at + 3] = score << STEP_BITS + 1 | step
    ctx.top = at + FRAME


@inlined
def frame_key(ctx: Context, at: int) -> Key:
    stack = words_at(ctx.stack)
    return stack[at], stack[at + 1], stack[at + 2]


@inlined
def frame_step(ctx: Context, at: int) -> int:
    step: int = words_at(ctx.stack)[at + 3] & STEP_MASK
    return step


@inlined
def enter_frame(ctx: Context, at: int) -> bool:
    """Mark a frame as part of the present line. Return False if it was, as its search is over."""
    stack = words_at(ctx.stack)
    word = stack[at + 3]
    stack[at + 3] = word | _ENTERED
    return not word & _ENTERED


@compiled
def rank_frames(ctx: Context, first: int) -> None:
    """Sort the frames from `first` on, the best on top, and drop those that were visited."""
    stack, end = words_at(ctx.stack), first
    for source in range(first, ctx.top, FRAME):
        key, rank = frame_key(ctx, source), stack[source + 3]
        if was_visited(ctx, key):
            continue
        at = end
        while at > first and stack[at - 1] > rank:
            stack[at], stack[at + 1] = stack[at - 4], stack[at - 3]
            stack[at + 2], stack[at + 3] = stack[at - 2], stack[at - 1]
            at -= FRAME
        stack[at], stack[at + 1], stack[at + 2] = key
        stack[at + 3] = rank
        end += FRAME
    ctx.top = end


@compiled
def keep_entered_line(ctx: Context) -> None:
    """Write out the present line, which is the steps of the entered frames, less the root."""
    stack = words_at(ctx.stack)
    for at in range(ctx.top - FRAME, 0, -FRAME):
        if stack[at + 3] & _ENTERED:
            ctx.line_start -= 1
            stack[ctx.line_start] = frame_step(ctx, at)
