"""The memory of one searcher: the kernel's context, and the tables and the stack behind it."""

import ctypes
import mmap
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from lafayette._engine.flags import DEFAULT_FLAGS, POLICIES, SearchFlags
from lafayette._engine.loading import IS_BROWSER, KernelError, call, has_room, load
from lafayette._engine.packing import pack_rules
from lafayette._engine.threads import current_stop
from lafayette._engine.tuning import tuning_for
from lafayette._errors import InputError, SolverError
from lafayette._game.rules import Rules
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import CONTEXT, MOST_PILES, MOVES_A_STEP, PILE, Stage

_STACK_SHARE = 8  # The stack has this fraction of the memory, and the tables the rest.
_SMALLEST_STACK = 2**15
_WORDS_A_MEBIBYTE = 2**17
_TO_RUN = 550  # MiB of address space that are left for libraries, threads and certificates.
_REFUSALS = {
    Stage.REPLAY: "its win does not replay",
    Stage.CERTIFY: "the checker refuses the certificate of its loss",
}

_reserving = threading.Lock()  # Or two threads would both count on the same free space.
_spare_blocks: defaultdict[int, list[int]] = defaultdict(list)  # Addresses, by count of words.


class StageCount(NamedTuple):
    """What one stage has spent on all of a searcher's deals, and how many it has ended."""

    deals: int
    nodes: int
    seconds: float


def new_words(count: int) -> Any:
    """Return an array of zeroed int64s. Outside a browser, its pages are free until touched."""
    if IS_BROWSER:
        return (ctypes.c_int64 * count)()
    pages = mmap.mmap(-1, 8 * count, flags=mmap.MAP_PRIVATE)
    with suppress(AttributeError, OSError):  # Large pages speed up large tables, on Linux.
        pages.madvise(mmap.MADV_HUGEPAGE)
    return (ctypes.c_int64 * count).from_buffer(pages)


def _reserve(mebibytes: int) -> Any:
    """Return this much memory or, if address space is short, as much as leaves room to run."""
    if IS_BROWSER:
        return _recycled_words(mebibytes * _WORDS_A_MEBIBYTE)
    load()  # The kernel must have its share first.
    with _reserving:
        while mebibytes > 8 and not has_room(mebibytes + _TO_RUN):
            mebibytes //= 2
        return new_words(mebibytes * _WORDS_A_MEBIBYTE)


def _recycled_words(count: int) -> Any:
    """Return int64s in a block that is used again once they are gone. They are not zeroed.

    A browser's heap never shrinks, and freeing such large blocks would fragment it. The kernel
    clears only as much as it uses, so a phone need not provide the rest.
    """
    allocate = ctypes.pythonapi.PyMem_RawMalloc
    allocate.argtypes, allocate.restype = [ctypes.c_size_t], ctypes.c_void_p
    spare = _spare_blocks[count]
    address = spare.pop() if spare else allocate(8 * count)
    if not address:
        raise MemoryError("the browser has too little memory for the solver")
    words = (ctypes.c_int64 * count).from_address(address)
    weakref.finalize(words, spare.append, address)
    return words


class Workspace:
    """The kernel's context, with the memory for its tables and its stack.

    Under `ulimit -v` it may have less memory than was asked for. Most deals touch few pages and
    never feel the difference, and one that does is refused.
    """

    def __init__(self, rules: Rules, flags: SearchFlags) -> None:
        words = self._words = _reserve(flags.memory)
        self._asked, self._given = flags.memory, len(words) // _WORDS_A_MEBIBYTE
        self._piles, self._moves = (PILE * MOST_PILES)(), (ctypes.c_int64 * MOVES_A_STEP)()

        self.tuning = tuning_for(rules)

        ctx = self.context = CONTEXT()
        ctx.tuning = ctypes.addressof(self.tuning)
        pack_rules(ctx, rules)
        ctx.max_nodes, ctx.plain, ctx.goal_waiting = flags.max_nodes, flags.plain, ALL_CARDS
        policy = flags.policy if flags.policy in POLICIES else DEFAULT_FLAGS.policy
        ctx.policy = POLICIES.index(policy)
        ctx.stack_words = max(len(words) // _STACK_SHARE, _SMALLEST_STACK)
        ctx.arena, ctx.arena_words = ctypes.addressof(words), len(words) - ctx.stack_words
        ctx.stack = ctx.arena + 8 * ctx.arena_words
        ctx.piles, ctx.moves = ctypes.addressof(self._piles), ctypes.addressof(self._moves)

    def run(self, entry_point: str, *arguments: Any, **settings: int) -> int:
        """Call the kernel. `settings` are fields of the context, changed for this call only.

        A record or an array is passed by its address. Raises `SolverError` if the checker refuses
        a verdict, and `SearchStoppedError` if the search was stopped.
        """
        ctx, stop = self.context, current_stop()
        ctx.stop, ctx.was_full = stop.address, False
        numbers = [each if isinstance(each, int) else ctypes.addressof(each) for each in arguments]
        with self._settings({"max_nodes": ctx.max_nodes} | settings):
            try:
                result = call(entry_point, ctx, *numbers)
            except KernelError:
                raise SolverError(_REFUSALS.get(ctx.stage, "the kernel failed")) from None
        stop.require_going()
        if ctx.was_full and self._given < self._asked:  # With more, the result might differ.
            raise InputError(
                f"memory: a deal needs more than the {self._given} MiB that this process can "
                f"have of the {self._asked} asked for; raise its limit (ulimit -v), or ask for less"
            )
        return result

    def counts(self) -> dict[str, StageCount]:
        """Return what each stage of the search has spent so far, by the stage's name."""
        ctx = self.context
        return {
            stage.name.lower().replace("_", " "): StageCount(
                ctx.stage_deals[stage], ctx.stage_nodes[stage], ctx.stage_time[stage] / 1e9
            )
            for stage in Stage
        }

    @contextmanager
    def _settings(self, fields: dict[str, int]) -> Iterator[None]:
        before = {name: getattr(self.context, name) for name in fields}
        try:
            for name, value in fields.items():
                setattr(self.context, name, value)
            yield
        finally:
            for name, value in before.items():
                setattr(self.context, name, value)
