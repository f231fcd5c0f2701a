"""Work that spends too long in Python for threads: each thread of a pool drives a process.

Not `multiprocessing`, which would run the user's script again and fix its start method.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from queue import SimpleQueue
from typing import Any, TypeVar

import cloudpickle  # type: ignore[import-untyped]

from lafayette._engine.threads import awaited, in_background
from lafayette._errors import InputError
from lafayette._runs.pool import Threads, worker_count

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_AHEAD = 64  # Items for each worker that may be done while an earlier one is still awaited.


def map_in_processes(
    function: Callable[[Item], Answer], items: Iterable[Item], workers: int | None
) -> Generator[Answer]:
    """Like `map`, for any function, a closure or a notebook's too. Closing this stops the work."""
    count, rest = worker_count(workers), iter(items)
    if count == 1:
        yield from map(function, rest)
        return
    content = packed(function, "use 1 worker")
    yield from map(function, islice(rest, 1))  # Here, so that the solver is compiled only once.
    with closing(Threads(partial(_Process, content), count)) as pool:
        pending = deque(map(pool.submit, islice(rest, _AHEAD * count)))
        while pending:
            yield awaited(pending.popleft())
            pending.extend(map(pool.submit, islice(rest, 1)))


def packed(code: object, advice: str) -> bytes:
    try:
        return bytes(cloudpickle.dumps(code))
    except Exception as error:
        raise InputError(f"cannot send your code to other processes ({error}): {advice}") from None


class _Process:
    def __init__(self, function: bytes) -> None:
        self._unsent = function  # It goes with the first task.
        self._process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for the parent.
        )

    def do(self, task: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        message, self._unsent = pickle.dumps((self._unsent, task)), b""
        try:
            self._process.stdin.write(message)
            self._process.stdin.flush()
            answer, error = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError(f"a worker died with status {self._process.wait()}") from None
        if error:
            raise error
        return answer

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def serve() -> None:
    """The life of a process. What the function prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: SimpleQueue[tuple[bytes, Any]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(pickle.load(requests))
        finally:
            os._exit(0)  # The parent is gone, and the task in hand may never end.

    in_background(listen)
    while True:
        content, task = inbox.get()
        try:
            if content:
                function = pickle.loads(content)
            reply = cloudpickle.dumps((function(task), None))
        except BaseException as error:
            reply = cloudpickle.dumps((None, error))
        replies.write(reply)
        replies.flush()
