"""Runs searches on background threads, and stops them from another thread or by Ctrl-C."""

import ctypes
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

T = TypeVar("T")

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
"""The signals that end a command in good order: Ctrl-C, `kill`, and a closed terminal."""


class SearchStoppedError(Exception):
    """The search's `Stop` was set. The deal in hand has no result."""


class Stop:
    """A flag that ends every search made inside `guard`. The searchers can be used again."""

    def __init__(self) -> None:
        self._word = ctypes.c_int64()
        self.address = ctypes.addressof(self._word)
        """Where compiled code reads the flag."""

    def guard(self, work: Callable[[], T]) -> T:
        """Do the work on this thread. Once the flag is set, its searches raise."""
        token = _in_force.set(self)
        try:
            return work()
        finally:
            _in_force.reset(token)

    def set(self) -> None:
        """Set the flag. Any thread may do so."""
        self._word.value = 1

    def require_going(self) -> None:
        """Raise `SearchStoppedError` if the flag is set."""
        if self._word.value:
            raise SearchStoppedError


_in_force: ContextVar[Stop] = ContextVar("stop")
_NEVER = Stop()


def current_stop() -> Stop:
    """Return the flag that this thread's searches obey."""
    return _in_force.get(_NEVER)


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    """Do the work, and put its result or its exception into the future."""
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def in_background(work: Callable[[], T]) -> Future[T]:
    """Start the work on a thread that the interpreter does not wait for at exit."""
    future: Future[T] = Future()
    threading.Thread(target=fulfil, args=(future, work), daemon=True).start()
    return future


def awaited(future: Future[T]) -> T:
    """Return the future's result, in a way that a signal to any thread interrupts."""
    while not wait([future], timeout=0.2).done:
        pass
    return future.result()


def interruptible(work: Callable[[], T]) -> T:
    """Do work that searches, so that Ctrl-C ends it.

    Compiled code never sees a signal, so the work goes to another thread while this one waits.
    Under a `Stop`, the caller has already seen to that.
    """
    if _in_force.get(None):
        return work()
    stop = Stop()
    try:
        return awaited(in_background(partial(stop.guard, work)))
    except BaseException:
        stop.set()
        raise
