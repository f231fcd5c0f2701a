"""The sketches that a relaxed game is known to win, so that it does not try them again.

Only a hash is kept, and a newer one takes its place. A mistake either way costs time alone, since
a relaxed game's win supports no verdict. They have the last quarter of the arena.
"""

from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import words_at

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
    if 4 * ctx.alive_count > places and 2 * places <= ctx.arena_words // 4:
        for at in range(places):  # Each is now in its right place, and in one where none looks.
            words[places + at] = words[at]
        ctx.alive_places = 2 * places
    words[key & ctx.alive_places - 1] = key
