"""Shares a job's tasks among workers, which are threads, processes or the nodes of a cluster."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import closing
from functools import cache, partial
from itertools import chain, islice
from numbers import Integral
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol

from lafayette._engine.threads import Stop, fulfil, in_background
from lafayette._errors import InputError, quoted
from lafayette._jobs.progress import notify
from lafayette._plugins import Plugin

MAX_WORKERS = 4096
TASK_SECONDS = 0.4  # Long beside the cost of sending a task, and short beside a user's patience.
BACKLOG = 3  # The tasks in flight that keep one worker busy.
WAKE_SECONDS = 0.2  # How often the caller looks at a cluster, whose workers come and go.

Worker = Callable[[Any], Any]
"""Answers one task at a time, and keeps what the tasks share, such as a searcher's memory."""

_LARGEST_TASK = 32_768
_GROWTH = 8
_ALONE_SECONDS = 0.5  # Starting processes takes as long, so a short job does without them.


class Job(NamedTuple):
    """What the workers of a pool do."""

    start: Callable[[], Worker]
    """Makes a worker, on the thread where it will run. It may be pickled on the way there."""
    in_python: bool = False
    """Whether the work holds the GIL, and so needs a process for each worker."""
    own_code: tuple[Plugin, ...] = ()
    """The user's policies or player that `start` holds."""


class Pool(Protocol):
    """Workers that take tasks in the order given."""

    def size(self) -> int:
        """Return how many workers there are now."""

    def submit(self, task: Any) -> Future[tuple[Any, float]]:
        """Queue a task. Its result is the worker's answer and the seconds that it took."""

    def close(self) -> None:
        """Stop all work, without waiting for a task to end."""


class TaskSize:
    """Chooses how many deals to put in a task, so that it takes about `TASK_SECONDS`."""

    def __init__(self) -> None:
        self.deals = 1

    def update(self, deals: int, seconds: float) -> None:
        """Learn from a finished task. The size grows step by step, but shrinks at once."""
        fitting = int(deals * TASK_SECONDS / max(seconds, 1e-6))
        self.deals = max(1, min(fitting, max(self.deals, _GROWTH * deals), _LARGEST_TASK))


def open_pool(job: Job, workers: int | None = None, scheduler: str | None = None) -> Pool:
    """Return a pool on the Dask cluster at `scheduler`, or else of `workers` on this machine."""
    for plugin in job.own_code:
        plugin.activate()
    start = partial(_timed_worker, job.start)
    if scheduler is not None:
        from lafayette._jobs.cluster import Cluster

        if workers is not None:
            notify("Warning: --workers is ignored; a cluster uses all the threads of its workers.")
        return Cluster(start, scheduler)
    count = worker_count(workers)
    if job.in_python and count > 1:
        from lafayette._jobs.processes import Processes

        return Processes(start, job.own_code, count)
    return Threads(start, count)


def _timed_worker(start: Callable[[], Worker]) -> Worker:
    worker = start()

    def timed(task: Any) -> tuple[Any, float]:
        began = time.monotonic()
        return worker(task), time.monotonic() - began

    return timed


def in_sized_order(
    job: Job, take: Callable[[int], Any], workers: int | None = None, scheduler: str | None = None
) -> Generator[Any]:
    """Yield the answer to each task, in order. Closing the generator stops the work.

    `take(size)` returns the next task, of at most that many deals, or None at the end.
    """
    size, began = TaskSize(), time.monotonic()

    def sized_tasks() -> Iterator[tuple[int, Any]]:
        while (task := take(size.deals)) is not None:
            yield size.deals, task

    def answers(pool: Pool, tasks: Iterator[tuple[int, Any]], ahead: int) -> Iterator[Any]:
        pending = deque[tuple[int, Future[Any]]]()
        while True:
            room = max(ahead * max(pool.size(), 1) - len(pending), 0)
            pending.extend((deals, pool.submit(task)) for deals, task in islice(tasks, room))
            if not pending:
                return
            if wait([pending[0][1]], WAKE_SECONDS).done:
                deals, future = pending.popleft()
                if isinstance(future.exception(), BrokenExecutor):
                    raise ChildProcessError("a worker died")
                answer, seconds = future.result()
                size.update(deals, seconds)
                yield answer

    tasks = sized_tasks()
    if job.in_python and scheduler is None and worker_count(workers) > 1:
        with closing(open_pool(job, 1)) as pool:
            for answer in answers(pool, tasks, ahead=1):
                yield answer
                if time.monotonic() - began > _ALONE_SECONDS:
                    break
    if first := next(tasks, None):
        with closing(open_pool(job, workers, scheduler)) as pool:
            yield from answers(pool, chain([first], tasks), BACKLOG + 1)


def worker_count(workers: int | None) -> int:
    """Return the number of workers that was asked for, or one for each core that we may use."""
    if workers is None:
        import loky  # type: ignore[import-untyped]

        return int(loky.cpu_count())
    if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    return int(workers)


class Threads:
    """A pool with a thread for each worker. Unlike an executor's, they do not hold up the exit."""

    def __init__(self, start: Callable[[], Worker], count: int) -> None:
        self._start, self._size, self._started, self._stop = start, count, 0, Stop()
        self._queue: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()

    def size(self) -> int:
        return self._size

    def submit(self, task: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((future, task))
        if self._started < self._size:
            self._started += 1
            in_background(partial(self._stop.guard, self._serve))
        return future

    def close(self) -> None:
        self._stop.set()
        for _ in range(self._started):
            self._queue.put(None)

    def _serve(self) -> None:
        worker = cache(self._start)

        def do(task: Any) -> Any:
            self._stop.require_going()
            return worker()(task)

        for future, task in iter(self._queue.get, None):
            fulfil(future, partial(do, task))
