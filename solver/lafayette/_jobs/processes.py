"""A pool of processes, for work that holds the GIL, and the pickling of a job for them.

The processes are loky's, which neither run the user's script again nor fix its start method.
"""

import io
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import cache
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle  # type: ignore[import-untyped]
import loky  # type: ignore[import-untyped]

from lafayette._engine.threads import STOP_SIGNALS, awaited, in_background
from lafayette._errors import InputError
from lafayette._plugins import Plugin, users_modules

_job = b""  # In a worker process: the pickled function that makes its worker.


class Processes:
    """A pool with a process for each worker. If one dies, all tasks fail with `BrokenExecutor`."""

    def __init__(self, start: Callable[[], Any], own_code: Sequence[Plugin], count: int) -> None:
        imported = [plugin.source for plugin in own_code if plugin.was_imported]
        self._arguments = os.getpid(), imported, pickled(start, "use 1 worker")
        self._size, self._starting = count, threading.Lock()
        self._executor: Any = None

    def size(self) -> int:
        return self._size

    def submit(self, task: Any) -> Future[Any]:
        if not self._executor:
            # On another thread, so that Ctrl-C cannot leave a process half started.
            awaited(in_background(self._start))
        try:
            future: Future[Any] = self._executor.submit(_do, task)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return future

    def close(self) -> None:
        with self._starting:
            if self._executor:
                self._executor.shutdown(kill_workers=True)

    def _start(self) -> None:
        with self._starting:
            # A process inherits this mask, and so no signal interrupts it while it loads. Python's
            # resource tracker lifts the mask when it starts, so it is set a second time.
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            resource_tracker.ensure_running()
            self._executor = loky.ProcessPoolExecutor(
                self._size, initializer=_begin, initargs=self._arguments
            )
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            self._executor.submit(int)  # The first task starts all the processes.


def pickled(start: Callable[[], Any], advice: str) -> bytes:
    """Pickle a job together with the user's modules that it uses, as they are in memory."""
    registered = cloudpickle.list_registry_pickle_by_value()
    modules = {
        module
        for name, module in users_modules().items()
        if name == module.__name__ and name not in registered
    }
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        with suppress(Exception):  # A module may hold a lock, say. The workers then import it.
            return bytes(cloudpickle.dumps(start))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    content = io.BytesIO()
    try:
        _ByName(content).dump(start)
    except Exception as error:
        raise InputError(f"cannot send your code to other processes ({error}): {advice}") from None
    return content.getvalue()


class _ByName(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles just the name of a plugin that was imported by its name."""

    def reducer_override(self, item: object) -> Any:
        if isinstance(item, Plugin) and item.was_imported:
            return type(item), (item.source,), {"role": item.role}
        return super().reducer_override(item)


def _begin(parent: int, plugins: list[str], job: bytes) -> None:
    """Set up a worker process. It leaves signals to its parent, which stores the results first."""
    global _job
    _job = job

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    in_background(end_with_parent)
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)  # Unlike SIG_IGN, this is not inherited.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    os.dup2(2, 1)  # What a user's code prints is no part of the result.
    sys.stdout = sys.stderr
    for source in plugins:  # Some of a module, such as a cached function, is pickled only by name.
        with suppress(InputError):
            Plugin(source).loaded()


@cache
def _worker() -> Any:
    return pickle.loads(_job)()


def _do(task: Any) -> Any:
    return _worker()(task)
