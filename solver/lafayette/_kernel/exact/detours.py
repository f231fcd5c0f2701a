"""Counting card moves, for the search for a short win.

Every card left must go home once. Any other card move is a detour, and a worry-back is two,
since that card must go home again. Proof: Shortest wins.
"""

from lafayette._kernel.cardsets import STRIDE
from lafayette._kernel.context import Context
from lafayette._kernel.exact.state import DETOUR_SHIFT, Exact, down_count, up_count
from lafayette._kernel.frames import FRAME, frame_key, frame_step
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import words_at
from lafayette._kernel.steps import TO_DOWN, TO_UP, card_of, target_of

MOST_DETOURS = 63  # What the key has room for.


@compiled
def charge_detours(ctx: Context, parent: int, state: Exact) -> None:
    """Add the detours so far to each child's key, and drop the children that have too many."""
    stack, end = words_at(ctx.stack), parent + FRAME
    so_far = frame_key(ctx, parent)[1] >> DETOUR_SHIFT
    for at in range(end, ctx.top, FRAME):
        detours = so_far + _detours_of(state, frame_step(ctx, at))
        if detours <= ctx.max_detours:
            for word in range(FRAME):
                stack[end + word] = stack[at + word]
            stack[end + 1] |= detours << DETOUR_SHIFT
            end += FRAME
    ctx.top = end


@inlined
def _detours_of(state: Exact, step: int) -> int:
    if target_of(step) == TO_UP or target_of(step) == TO_DOWN:
        return 0
    lane, height = card_of(step) // STRIDE, card_of(step) % STRIDE
    top_of_up, top_of_down = up_count(state.homes, lane) - 1, 13 - down_count(state.homes, lane)
    transfers = max(top_of_up - height, height - top_of_down)
    return 2 + transfers if transfers >= 0 else 1
