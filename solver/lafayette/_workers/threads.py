"""Work that cannot be interrupted, on a thread that the interpreter does not wait for at exit."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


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


def interruptible(work: Callable[[], T], stop: Callable[[], None]) -> T:
    """Run compiled code, which never sees Ctrl-C, on a thread while this one waits for it."""
    try:
        return awaited(in_background(work))
    except BaseException:
        stop()
        raise
