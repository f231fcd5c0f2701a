"""The numbers in which the kernel is asked and answers. This loads without Numba."""

from enum import IntEnum

WON, LOST, OPEN = range(3)
POLICIES = ("meeting-point", "balanced", "up-first", "down-first")


class Method(IntEnum):
    """The stage that decided a deal, or the limit that left it undecided."""

    FIRST_TRY = 0
    RESTARTS = 1
    GHOST = 2
    LADDER = 3
    MERGED = 4
    EXACT = 5
    NODE_LIMIT = 6
    MEMORY_LIMIT = 7

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")
