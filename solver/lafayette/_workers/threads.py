"""Work that cannot be interrupted, on a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")


def interruptible(work: Callable[[], T], stop: Callable[[], None]) -> T:
    """Run compiled code, which never sees Ctrl-C, on a thread while this one waits for it."""
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    try:
        threading.Thread(target=run, daemon=True).start()
        while not wait([result], timeout=0.2).done:  # Not every system interrupts a lock.
            pass
        return result.result()
    except BaseException:
        stop()
        raise
