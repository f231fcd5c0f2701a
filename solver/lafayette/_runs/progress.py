"""Progress bars and notices, on standard error."""

import shutil
import sys
import threading

from tqdm import tqdm


class _Bar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # Its thread would outlive the bar.


# The default lock is a semaphore of `multiprocessing`, and would fix the program's start method.
_Bar.set_lock(threading.RLock())


def progress_bar(total: int | None, unit: str = "deals") -> _Bar:
    # Left to itself, tqdm draws nothing on a terminal that states no size.
    width, height = shutil.get_terminal_size()
    return _Bar(
        total=total,
        unit=f" {unit}",
        disable=None,
        leave=False,
        miniters=1,
        ncols=width - 1,
        nrows=height,
    )


def notify(message: str) -> None:
    _Bar.write(message, file=sys.stderr)
