"""Doing a job side by side: on threads, in processes or on a cluster, and showing its progress."""

import math
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import closing, suppress
from functools import cache, partial
from itertools import islice
from numbers import Integral
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, Protocol

from lafayette._engine.threads import Stop, awaited, fulfil, in_background
from lafayette._errors import InputError, quoted
from lafayette._plugins import Plugin, load_plugin

MAX_WORKERS = 4096

Worker = Callable[[Any], Any]
"""Answers one task at a time, and keeps what they share, such as a searcher's memory."""

_AHEAD = 4  # Tasks for each worker that may be done while an earlier one is still awaited.
_PARENTS_SIGNALS = (signal.SIGINT, signal.SIGTERM)  # It stores the results, then ends its workers.
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])
_CGROUP = Path("/sys/fs/cgroup")


class Job(NamedTuple):
    """What a pool's workers do."""

    start: Callable[[], Worker]
    """Makes a worker, on the thread where it will run. It may be pickled on the way there."""
    in_python: bool = False
    """Whether the work holds the GIL, and so needs a process for each worker."""
    own_code: tuple[Plugin, ...] = ()
    """What `start` holds of the user's, whose modules travel with it."""


class Pool(Protocol):
    """Workers that take tasks in the order given. Their searches end when the pool is closed."""

    task_seconds: float
    """How long a task should take: long beside the cost of sending it, and no longer."""

    backlog: int
    """How many tasks in flight keep one worker busy."""

    def size(self) -> int:
        """How many workers there are now."""

    def submit(self, task: Any) -> Future[Any]: ...

    def close(self) -> None:
        """Stop all work, without waiting for a task to end."""


def open_pool(job: Job, workers: int | None = None, scheduler: str | None = None) -> Pool:
    """A pool on the Dask cluster at `scheduler`, or else of `workers` on this machine."""
    for code in job.own_code:
        code.prepare()
    if scheduler is not None:
        from lafayette._jobs.cluster import Cluster

        if workers is not None:
            notify("Warning: --workers is ignored; a cluster uses all the threads of its workers.")
        return Cluster(_packed(job, "run it without --scheduler"), scheduler, notify)
    count = worker_count(workers)
    return Processes(job, count) if job.in_python and count > 1 else Threads(job.start, count)


def in_order(
    job: Job, tasks: Iterable[Any], workers: int | None = None, scheduler: str | None = None
) -> Generator[Any]:
    """The answer to each task, in their order. Closing this stops the work."""
    rest, pending = iter(tasks), deque[Future[Any]]()
    with closing(open_pool(job, workers, scheduler)) as pool:
        while True:
            room = _AHEAD * max(pool.size(), 1) - len(pending)
            pending.extend(map(pool.submit, islice(rest, max(room, 0))))
            if not pending:
                return
            with suppress(TimeoutError):  # A cluster is looked at now and then.
                pending[0].exception(timeout=0.2)
                yield pending.popleft().result()


def worker_count(workers: int | None) -> int:
    """The number of workers that was asked for, or else one for each core that we may use."""
    if workers is not None:
        if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
            raise InputError(f"workers must be from 1 to {MAX_WORKERS}, not {quoted(workers)}")
        return int(workers)
    # `loky.cpu_count` does this too, but importing it takes as long as thousands of deals.
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    for names in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # No such file, or the word "max".
            quota, period = map(int, " ".join((_CGROUP / n).read_text() for n in names).split())
            if quota > 0:
                return min(cores or 1, math.ceil(quota / period))
    return cores or 1


class Threads:
    """A worker on each of some threads. Unlike an executor's, they do not hold up the exit."""

    task_seconds = 0.8
    backlog = 3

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


class Processes(Threads):
    """Threads that each drive a process of their own, so that a crash fails one task alone.

    They are loky's, which neither run the user's script again nor fix its start method.
    """

    task_seconds = 0.2

    def __init__(self, job: Job, count: int) -> None:
        super().__init__(lambda: self._do, count)
        self._job = _packed(job, "use 1 worker")
        self._plugins = [code.imported_as for code in job.own_code if code.imported_as]
        self._executors: dict[int, Any] = {}
        self._lock = threading.Lock()

    def close(self) -> None:
        super().close()
        with self._lock:
            while self._executors:
                self._executors.popitem()[1].shutdown(kill_workers=True)

    def _do(self, task: Any) -> Any:
        import loky  # type: ignore[import-untyped]

        thread = threading.get_ident()
        with self._lock:
            self._stop.require_going()
            if is_new := thread not in self._executors:
                self._executors[thread] = loky.ProcessPoolExecutor(
                    1, initializer=_begin_process, initargs=(os.getpid(), self._plugins)
                )
                if sys.platform != "win32":  # The child inherits this, for as long as it loads.
                    signal.pthread_sigmask(signal.SIG_BLOCK, _PARENTS_SIGNALS)
            future = self._executors[thread].submit(_do_in_process, self._job * is_new, task)
        try:
            return awaited(future)
        except loky.BrokenProcessPool:
            with self._lock:
                if thread in self._executors:
                    self._executors.pop(thread).shutdown(kill_workers=True)
            raise ChildProcessError("a worker died") from None


_in_this_process: list[Worker] = []


def _begin_process(parent: int, plugins: list[str]) -> None:
    def outlive_no_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    in_background(outlive_no_parent)
    for number in _PARENTS_SIGNALS:
        signal.signal(number, lambda *_: None)  # Unlike SIG_IGN, this is not inherited.
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _PARENTS_SIGNALS)
    os.dup2(2, 1)  # What a user's code prints is no part of the result.
    sys.stdout = sys.stderr
    for name in plugins:  # Some of a module, such as a cached function, travels only by its name.
        with suppress(InputError):
            load_plugin(name, "player")


def _do_in_process(job: bytes, task: Any) -> Any:
    import pickle

    if job:
        _in_this_process[:] = [pickle.loads(job)()]
    return _in_this_process[0](task)


def _packed(job: Job, advice: str) -> bytes:
    """The job's `start` as bytes. It takes the user's modules along, as they are in memory."""
    import cloudpickle  # type: ignore[import-untyped]

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {m for code in job.own_code for m in code.modules() if m.__name__ not in registered}
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        with suppress(Exception):  # The workers may yet be able to import them.
            return bytes(cloudpickle.dumps(job.start))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return bytes(cloudpickle.dumps(job.start))
    except Exception as error:
        raise InputError(f"cannot send your code to other processes ({error}): {advice}") from None


class _NoBar:
    """Stands in for a progress bar where nobody would see it, and spares the import."""

    total: int | None = None

    def __enter__(self) -> "_NoBar":
        return self

    def _do_nothing(self, *_: object) -> None:
        pass

    update = clear = close = __exit__ = _do_nothing


def progress_bar(total: int | None, unit: str = "deals") -> Any:
    """A tqdm bar on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        return _NoBar()
    from shutil import get_terminal_size

    width, height = get_terminal_size()  # Left to itself, tqdm may find no size and draw nothing.
    options = {"leave": False, "miniters": 1, "ncols": width - 1, "nrows": height}
    return _bar_class()(total=total, unit=f" {unit}", **options)


def notify(message: str) -> None:
    """Print a line on standard error, above any progress bar."""
    (_bar_class().write if sys.stderr.isatty() else print)(message, file=sys.stderr)


@cache
def _bar_class() -> Any:
    from tqdm import tqdm

    # Its monitor thread would outlive the bar, and its own lock would fix the start method.
    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar.set_lock(threading.RLock())
    return bar
