"""What a worker does, be it a thread of this process or of a Dask worker."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import DEFAULT_FLAGS, SearchFlags
from lafayette._game.rules import Rules
from lafayette._runs.sources import Deals

if TYPE_CHECKING:
    from lafayette._engine.searcher import Searcher

_STALL_SECONDS = 3
_LONG_BUDGET = DEFAULT_FLAGS.max_nodes  # Up to here a deal ends too soon to be worth redoing.


@dataclass(frozen=True)
class Job:
    """All that the tasks of one batch share."""

    rules: Rules
    flags: SearchFlags
    check: bool
    name: str = field(default_factory=lambda: uuid.uuid4().hex)


class Done(NamedTuple):
    """The outcomes of a task's first deals, and how long they took."""

    outcomes: NDArray[Any]
    seconds: float


_searchers: dict[int, tuple[Job, "Searcher"]] = {}  # By thread.
_ended: set[str] = set()
_lock = threading.Lock()


def decide_some(job: Job, deals: Deals, patience: float) -> Done:
    """Decide deals in order. After `patience` seconds the rest are left for other workers."""
    searcher, slices = _searcher_for(job), []
    start = time.monotonic()
    may_stall = len(deals) > 1 and job.flags.max_nodes > _LONG_BUDGET
    with _stopped_if_stalled(searcher) if may_stall else nullcontext():
        for outcomes in searcher.decide(deals, check=job.check):
            slices.append(outcomes)
            if time.monotonic() - start > patience:
                break
    # Joined as bytes, which is many times faster for records.
    content = b"".join(piece.tobytes() for piece in slices)
    outcomes = np.frombuffer(content, slices[0].dtype) if slices else np.empty(0)
    return Done(outcomes, time.monotonic() - start)


@contextmanager
def _stopped_if_stalled(searcher: "Searcher") -> Iterator[None]:
    """Give up on a deal that may take minutes, so that the others of its task can be stored.

    The deal is then sent again in a task of its own.
    """
    from lafayette._engine.searcher import SearchStoppedError

    thread = threading.get_ident()

    def give_up() -> None:
        with _lock:
            _searchers.pop(thread, None)  # A stopped searcher stays stopped.
        searcher.stop()

    timer = threading.Timer(_STALL_SECONDS, give_up)
    timer.start()
    try:
        with suppress(SearchStoppedError):
            yield
    finally:
        timer.cancel()
        timer.join()


def end_job(job: Job) -> None:
    """Stop the job's searches in this process, and let go of their memory."""
    with _lock:
        _ended.add(job.name)
        for thread, (owner, searcher) in list(_searchers.items()):
            if owner == job:
                searcher.stop()
                del _searchers[thread]


def _searcher_for(job: Job) -> "Searcher":
    # Numba loads only where there is searching to do.
    from lafayette._engine.searcher import Searcher, SearchStoppedError

    thread = threading.get_ident()
    with _lock:
        if job.name in _ended:
            raise SearchStoppedError
        if thread not in _searchers or _searchers[thread][0] != job:
            _searchers[thread] = job, Searcher(job.rules, job.flags)
        return _searchers[thread][1]
