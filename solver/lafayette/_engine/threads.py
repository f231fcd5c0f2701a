"""Searches on threads that the interpreter does not wait for at exit, and how to stop them."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar
from functools import partial
from typing import TypeVar

T = TypeVar("T")


class SearchStoppedError(Exception):
    """The search's `Stop` was set. The deal in hand has no result."""


class Stop:
    """A signal that ends every search made inside `guard`. The searchers can be used again."""

    def __init__(self) -> None:
        self._word = ctypes.c_int64()
        self.address = ctypes.addressof(self._word)
        """Where compiled code reads the signal."""

    def guard(self, work: Callable[[], T]) -> T:
        """Do the work on this thread. Once the signal is set, its searches raise."""
        token = _in_force.set(self)
        try:
            return work()
        finally:
            _in_force.reset(token)

    def set(self) -> None:
        """Give the signal. Any thread may do so."""
        self._word.value = 1

    def require_going(self) -> None:
        """Raise `SearchStoppedError` if the signal has been given."""
        if self._word.value:
            raise SearchStoppedError


_in_force: ContextVar[Stop] = ContextVar("stop")
_NEVER = Stop()


def current_stop() -> Stop:
    """The signal that this thread's searches obey."""
    return _in_force.get(_NEVER)


def fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def in_background(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    threading.Thread(target=fulfil, args=(future, work), daemon=True).start()
    return future


def awaited(future: Future[T]) -> T:
    while not wait([future], timeout=0.2).done:  # Not every system interrupts a lock.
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
