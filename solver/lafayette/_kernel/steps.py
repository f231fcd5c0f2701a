"""A step is a move as the kernel records it: a card and where it goes, as ``target << 6 | card``.

A target below `TO_SPACE` is the card that is built on. `lines.py` makes real moves of steps.
"""

from lafayette._kernel.jit import inlined

TO_SPACE, TO_UP, TO_DOWN = 56, 57, 58
TO_TABLEAU = 59  # The merged kernel does not say which column.
STEP_BITS = 12
STEP_MASK = (1 << STEP_BITS) - 1


@inlined
def step_of(card: int, target: int) -> int:
    return target << 6 | card


@inlined
def card_of(step: int) -> int:
    return step & 63


@inlined
def target_of(step: int) -> int:
    return step >> 6
