"""Shows the progress of a long job, and messages about it, on standard error."""

import sys
import threading
from functools import cache
from typing import Any


class _NoBar:
    """Stands in for a progress bar where nobody would see it, and saves importing tqdm."""

    total: int | None = None

    def __enter__(self) -> "_NoBar":
        return self

    def _do_nothing(self, *_: object) -> None:
        pass

    update = clear = close = __exit__ = _do_nothing


def progress_bar(total: int | None, unit: str = "deals") -> Any:
    """Return a tqdm bar on standard error if that is a terminal, and otherwise a stand-in."""
    if not sys.stderr.isatty():
        return _NoBar()
    from shutil import get_terminal_size

    width, height = get_terminal_size()  # Left to itself, tqdm may find no size and draw nothing.
    options = {"leave": False, "miniters": 1, "ncols": width - 1, "nrows": height}
    return _bar_class()(total=total, unit=f" {unit}", **options)


def notify(message: str) -> None:
    """Print a line on standard error, above any progress bar."""
    write = _bar_class().write if sys.stderr.isatty() else print
    write(message, file=sys.stderr)


@cache
def _bar_class() -> Any:
    from tqdm import tqdm

    # tqdm's monitor thread would outlive the bar, and its own lock would fix the start method of
    # the user's multiprocessing.
    bar: Any = type("Bar", (tqdm,), {"monitor_interval": 0})
    bar.set_lock(threading.RLock())
    return bar
