"""The stack that every search shares. A frame is a state that waits for its turn:

    words 0, 1   the key
    word 2       the search's own: the exact state's stock, or a group member's parent
    word 3       score | entered 1 | the step that led here 12

`ctx.top` is the first free word. A winning line is written backwards from the far end of the
stack, so that it reads forwards from `ctx.line_start`.
"""

from lafayette._kernel.context import Context
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import words_at
from lafayette._kernel.steps import STEP_BITS, STEP_MASK
from lafayette._kernel.table import Key, label_of, prefetch_label

FRAME = 4
_ENTERED = 1 << STEP_BITS
_HEADROOM = 16384  # For the children of one state, and for a merged line.


@inlined
def clear_stack(ctx: Context) -> None:
    ctx.top, ctx.line_start = 0, ctx.stack_words


@inlined
def push_frame(ctx: Context, key: Key, extra: int, step: int, score: int) -> None:
    prefetch_label(ctx, key)
    stack, at = words_at(ctx.stack), ctx.top
    stack[at], stack[at + 1], stack[at + 2] = key[0], key[1], extra
    stack[at + 3] = score << STEP_BITS + 1 | step
    ctx.top = at + FRAME


@inlined
def stack_is_full(ctx: Context) -> bool:
    return bool(ctx.top + _HEADROOM > ctx.stack_words)


@inlined
def frame_key(ctx: Context, at: int) -> Key:
    return words_at(ctx.stack)[at], words_at(ctx.stack)[at + 1]


@inlined
def frame_extra(ctx: Context, at: int) -> int:
    extra: int = words_at(ctx.stack)[at + 2]
    return extra


@inlined
def frame_step(ctx: Context, at: int) -> int:
    step: int = words_at(ctx.stack)[at + 3] & STEP_MASK
    return step


@inlined
def enter_frame(ctx: Context, at: int) -> bool:
    """Mark the frame as part of the present line. False if it is already: its search is over."""
    stack = words_at(ctx.stack)
    word = stack[at + 3]
    stack[at + 3] = word | _ENTERED
    return not word & _ENTERED


@compiled
def rank_frames(ctx: Context, first: int, unwanted: int) -> None:
    """Sort the frames from `first` on, the best on top, and drop those with the unwanted label."""
    stack, end = words_at(ctx.stack), first
    for source in range(first, ctx.top, FRAME):
        a, b, extra, rank = stack[source], stack[source + 1], stack[source + 2], stack[source + 3]
        if unwanted and label_of(ctx, (a, b)) == unwanted:
            continue
        at = end
        while at > first and stack[at - 1] > rank:
            stack[at], stack[at + 1] = stack[at - 4], stack[at - 3]
            stack[at + 2], stack[at + 3] = stack[at - 2], stack[at - 1]
            at -= FRAME
        stack[at], stack[at + 1], stack[at + 2], stack[at + 3] = a, b, extra, rank
        end += FRAME
    ctx.top = end


@inlined
def prepend_step(ctx: Context, step: int) -> None:
    ctx.line_start -= 1
    words_at(ctx.stack)[ctx.line_start] = step


@compiled
def keep_entered_line(ctx: Context) -> None:
    """The winning line of a depth-first search is its entered frames, less the root."""
    for at in range(ctx.top - FRAME, 0, -FRAME):
        if words_at(ctx.stack)[at + 3] & _ENTERED:
            prepend_step(ctx, frame_step(ctx, at))
