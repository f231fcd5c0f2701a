"""Pools, which give tasks to workers, and the pool of threads on this machine."""

import os
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from functools import partial
from numbers import Integral
from queue import SimpleQueue
from typing import Any, Protocol

from lafayette._engine.threads import fulfil, in_background
from lafayette._errors import InputError, quoted

MAX_WORKERS = 4096


class Worker(Protocol):
    """Does one thread's tasks, and keeps what they share, such as a searcher's memory."""

    def do(self, task: Any) -> Any: ...

    def stop(self) -> None:
        """End the task in hand and all later ones. Any thread may call this."""


class Pool(Protocol):
    task_seconds: float
    """How long a task should take: long beside the cost of sending it, and no longer."""

    backlog: int
    """How many tasks in flight keep one worker busy."""

    def size(self) -> int:
        """How many workers there are now."""

    def submit(self, task: Any) -> Future[Any]: ...

    def close(self) -> None:
        """Stop all work, without waiting for it to stop."""


_workers: dict[str, dict[int, Worker] | None] = {}  # By crew and thread; None once dismissed.
_lock = threading.Lock()


class Crew:
    """A pool's workers, one a thread. A copy that is sent to another process has its own there."""

    def __init__(self, new_worker: Callable[[], Worker]) -> None:
        self._new_worker, self._name = new_worker, uuid.uuid4().hex

    def do(self, task: Any) -> Any:
        with _lock:
            if (workers := _workers.setdefault(self._name, {})) is None:
                raise CancelledError
            if (thread := threading.get_ident()) not in workers:
                workers[thread] = self._new_worker()
        return workers[thread].do(task)

    def dismiss(self) -> None:
        with _lock:
            workers, _workers[self._name] = _workers.get(self._name) or {}, None
        for worker in workers.values():
            worker.stop()


class Threads:
    """Not the standard executor, whose threads would hold up the exit while they compile."""

    task_seconds = 0.05
    backlog = 6

    def __init__(self, new_worker: Callable[[], Worker], workers: int | None) -> None:
        self._crew, self._size, self._started = Crew(new_worker), worker_count(workers), 0
        self._queue: SimpleQueue[tuple[Future[Any], Any] | None] = SimpleQueue()

    def size(self) -> int:
        return self._size

    def submit(self, task: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._queue.put((future, task))
        if self._started < self._size:
            self._started += 1
            in_background(self._serve)
        return future

    def close(self) -> None:
        self._crew.dismiss()
        for _ in range(self._started):
            self._queue.put(None)

    def _serve(self) -> None:
        for future, task in iter(self._queue.get, None):
            fulfil(future, partial(self._crew.do, task))


def worker_count(workers: int | None) -> int:
    """By default, one for each core that this process may use."""
    if workers is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    return int(workers)
