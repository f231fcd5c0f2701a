"""Ctrl-C and SIGTERM end a command soon and quietly, wherever they find it."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Timer
from types import FrameType
from typing import NoReturn

_GRACE_SECONDS = 2.5  # To store and tidy up. Files appear whole, so the end may come at any time.
_REPEAT_SECONDS = 0.05


class _Interrupt(KeyboardInterrupt):
    """Sends its signal again if it is dropped, as finalizers and parts of NumPy do drop it."""

    def __del__(self) -> None:
        Timer(_REPEAT_SECONDS, signal.raise_signal, self.args).start()


def exit_after(command: Callable[[], int]) -> NoReturn:
    """Exit with the command's status, or with that of the first signal that it received."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> NoReturn:
        received.append(number)
        sys.unraisablehook = lambda dropped: None
        Timer(_GRACE_SECONDS, os._exit, [128 + received[0]]).start()
        raise _Interrupt(number)

    try:
        _handle_signals(interrupt)
        status = command()
        _handle_signals(signal.SIG_DFL)  # An interrupt in Python's exit would print a traceback.
    finally:
        if received:  # Whatever the exception has become on its way here.
            with suppress(BaseException):  # Even a second signal.
                sys.stdout.flush()
            os._exit(128 + received[0])  # A thread inside LLVM would not survive an orderly exit.
    sys.exit(status)


def _handle_signals(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # As in a shell's background job.
            signal.signal(number, handler)
