"""Counting card moves, for the search for a short win.

Every card left must go home once. Any other card move is a detour, and a worry-back is two,
since that card must go home again. Proof: Shortest wins.
"""

from lafayette._kernel.cardsets import CARD_BITS, above, below
from lafayette._kernel.context import Context
from lafayette._kernel.exact.stack import FRAME, frame_key, frame_step
from lafayette._kernel.jit import compiled, inlined
from lafayette._kernel.machine import count_bits, words_at
from lafayette._kernel.steps import TO_DOWN, TO_UP, card_of, target_of

MOST_DETOURS = 63  # What the key has room for.


@compiled
def charge_detours(ctx: Context, parent: int, up: int, down: int) -> None:
    """Add the detours so far to each child's key, and drop the children that have too many."""
    stack, end = words_at(ctx.stack), parent + FRAME
    so_far = frame_key(ctx, parent)[0] >> CARD_BITS & MOST_DETOURS
    for at in range(end, ctx.top, FRAME):
        detours = so_far + _detours_of(frame_step(ctx, at), up, down)
        if detours <= ctx.max_detours:
            for word in range(FRAME):
                stack[end + word] = stack[at + word]
            stack[end] |= detours << CARD_BITS
            end += FRAME
    ctx.top = end


@inlined
def _detours_of(step: int, up: int, down: int) -> int:
    if target_of(step) == TO_UP or target_of(step) == TO_DOWN:
        return 0
    card = 1 << card_of(step)
    if not card & (up | down):
        return 1
    transfers = count_bits(up & above(card) if card & up else down & below(card))
    return 2 + transfers
