"""The stack of the exact search. A frame is a state that waits for its turn:

    words 0 to 2   the key
    word 3         score | entered 1 | the step that led here 12

`ctx.top` is the first free word. A winning line is written backwards from the far end of the
stack, so that it reads forwards from `ctx.line_start`.
"""

from lafayette._kernel.context import Context
from lafayette._kernel.exact.state import Key
from lafayette._kernel.exact.visited import prefetch_entry, was_visited
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import words_at
from lafayette._kernel.steps import STEP_BITS, STEP_MASK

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
    """Mark the frame as part of the present line. False if it is already: its search is over."""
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
    """The winning line of a depth-first search is its entered frames, less the root."""
    stack = words_at(ctx.stack)
    for at in range(ctx.top - FRAME, 0, -FRAME):
        if stack[at + 3] & _ENTERED:
            ctx.line_start -= 1
            stack[ctx.line_start] = frame_step(ctx, at)
