"""The memory of one searcher."""

import numpy as np

from lafayette._errors import InputError
from lafayette._kernel.room import TO_COMPILE, TO_LOAD, has_room


class Memory:
    """What was asked for or, where the address space is short, as much as leaves room to run.

    Untouched pages cost nothing, and most deals touch few, so they never feel the difference.
    """

    def __init__(self, mebibytes: int) -> None:
        self._asked = self._given = mebibytes
        while self._given > 8 and not has_room(self._given + TO_LOAD + TO_COMPILE):
            self._given //= 2
        self.words = np.empty(self._given << 17, np.int64)

    def require_whole(self) -> None:
        """Call this when a search has filled the memory: with less, its result might differ."""
        if self._given < self._asked:
            raise InputError(
                f"memory: a deal needs more than the {self._given} MiB that this process can "
                f"have of the {self._asked} asked for; raise its limit (ulimit -v), or ask for less"
            )
