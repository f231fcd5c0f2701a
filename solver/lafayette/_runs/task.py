"""What a batch's worker does, be it a thread of this process or of a Dask worker."""

import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import DEFAULT_FLAGS, SearchFlags
from lafayette._engine.threads import SearchStoppedError, Stop
from lafayette._errors import SolverError
from lafayette._game.rules import Rules
from lafayette._runs.sources import Deals

if TYPE_CHECKING:
    from lafayette._engine.searcher import Searcher

_STALL_SECONDS = 3
_LONG_BUDGET = DEFAULT_FLAGS.max_nodes  # Up to here a deal ends too soon to be worth redoing.


class Job(NamedTuple):
    """All that the tasks of one batch have in common."""

    rules: Rules
    flags: SearchFlags
    check: bool


class Share(NamedTuple):
    """A task. After `patience` seconds the rest of its deals are left for other workers."""

    deals: Deals
    patience: float


class Done(NamedTuple):
    """The outcomes of a task's first deals, and how long they took."""

    outcomes: NDArray[Any]
    seconds: float
    failure: str | None = None
    """Why the verdict of one of the other deals did not pass its check."""


class Decider:
    def __init__(self, job: Job) -> None:
        self._job, self._stopped = job, False
        self._searcher: Searcher | None = None
        self._stop = Stop()

    def do(self, task: Share) -> Done:
        self._stop = Stop()
        return self._stop.guard(lambda: self._decide(task))

    def _decide(self, task: Share) -> Done:
        # Numba loads only where there is searching to do.
        from lafayette._engine.searcher import Searcher

        searcher = self._searcher = self._searcher or Searcher(self._job.rules, self._job.flags)
        if self._stopped:
            raise CancelledError
        start, slices, failure = time.monotonic(), [], None
        may_stall = len(task.deals) > 1 and self._job.flags.max_nodes > _LONG_BUDGET
        with self._stopped_if_stalled() if may_stall else nullcontext():
            try:
                for outcomes in searcher.decide(task.deals, check=self._job.check):
                    slices.append(outcomes)
                    if time.monotonic() - start > task.patience:
                        break
            except SolverError as error:
                failure = str(error)
        # Joined as bytes, which is many times faster for records.
        content = b"".join(piece.tobytes() for piece in slices)
        outcomes = np.frombuffer(content, slices[0].dtype) if slices else np.empty(0)
        return Done(outcomes, time.monotonic() - start, failure)

    def stop(self) -> None:
        self._stopped = True
        self._stop.set()

    @contextmanager
    def _stopped_if_stalled(self) -> Iterator[None]:
        """Give up on a deal that may take minutes, so that the others of its task can be stored.

        The deal is then sent again in a task of its own.
        """
        timer = threading.Timer(_STALL_SECONDS, self._stop.set)
        timer.start()
        try:
            with suppress(SearchStoppedError):
                yield
        finally:
            timer.cancel()
            timer.join()
