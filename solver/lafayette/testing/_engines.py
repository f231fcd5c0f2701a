"""Asking somebody else's engine, which may crash, hang or print nonsense."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import wait
from typing import Any

from lafayette._engine.threads import in_background
from lafayette._errors import InputError, quoted

Function = Callable[[dict[str, Any]], object]
Engine = Function | Sequence[str | os.PathLike[str]]

_LONGEST_ANSWER = 2**22
_STDERR_SHOWN = 1500


class EngineFault(Exception):
    """The engine gave no usable answer for a position."""


class EngineHung(Exception):
    """The engine did not answer in time."""


@contextlib.contextmanager
def started(engine: Engine, timeout: float | None) -> Iterator[Function]:
    """The engine as a function that answers, or raises `EngineFault` or `EngineHung`."""
    if callable(engine):
        yield lambda position: _within(timeout, lambda: _call(engine, position), "")
        return
    if not isinstance(engine, list | tuple) or not engine:
        raise InputError(
            f'an engine is a function or a command like ["node", "engine.js"], not {quoted(engine)}'
        )
    advice = " A command must answer each line as it comes, and flush its output."
    with contextlib.closing(_Command([os.fspath(word) for word in engine])) as command:
        yield lambda position: _within(timeout, lambda: command.ask(position), advice)


def _call(engine: Function, position: dict[str, Any]) -> object:
    try:
        return engine(position)
    except (Exception, SystemExit) as error:
        raise EngineFault(f"the engine raised {type(error).__name__}: {error}") from error


def _within(timeout: float | None, task: Callable[[], object], advice: str) -> object:
    if timeout is None:
        return task()
    outcome = in_background(task)
    if not wait([outcome], timeout).done:
        raise EngineHung(f"The engine gave no answer within the timeout of {timeout:g} s.{advice}")
    return outcome.result()


class _Command:
    """A program that answers in JSON Lines. After a fault it is started afresh."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.process: subprocess.Popen[bytes] | None = None
        self.stderr = tempfile.TemporaryFile()  # noqa: SIM115

    def ask(self, position: dict[str, Any]) -> object:
        process = self.process = self.process or self._start()
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError):  # What it printed before it went tells more.
            process.stdin.write(json.dumps(position).encode() + b"\n")
            process.stdin.flush()
        if not (line := process.stdout.readline(_LONGEST_ANSWER)):
            raise self._fault(f"exited with status {process.wait()} and gave no answer")
        try:
            return json.loads(line)
        except (ValueError, RecursionError):
            printed = quoted(line.decode(errors="replace").strip(), 200)
            raise self._fault(f"printed {printed}, which is not one line of JSON") from None

    def close(self) -> None:
        self._stop()
        self.stderr.close()

    def _start(self) -> "subprocess.Popen[bytes]":
        self.stderr.seek(0)
        self.stderr.truncate()
        try:
            return subprocess.Popen(
                self.words,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self.stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot start {shlex.join(self.words)}: {error.strerror}") from error

    def _stop(self) -> None:
        process, self.process = self.process, None
        if process is None:
            return
        with contextlib.suppress(OSError), process:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)  # A launcher's children go with it.

    def _fault(self, what: str) -> EngineFault:
        said = ""
        if self.process:  # Or else the check has given up on it, and closed its files.
            self._stop()
            self.stderr.seek(max(0, self.stderr.seek(0, os.SEEK_END) - _STDERR_SHOWN))
            said = self.stderr.read().decode(errors="replace").strip()
        tail = f". Its standard error ends:\n{said}" if said else ""
        return EngineFault(f"{shlex.join(self.words)} {what}{tail}")
