"""The lines of a user's file, within limits that lie far above real use."""

import contextlib
import re
import sys
from collections.abc import Iterator
from io import BufferedReader, TextIOWrapper

from lafayette._errors import InputError
from lafayette._game.deals import seed_of_pysolfc
from lafayette._game.typed import visible

MAX_FILE = 8_000_000  # Characters, in a file that is read whole.
MAX_LINES = 300_000
MAX_LINE = 1_000_000

_PICKLE = re.compile(rb"\x80[\x02-\x05]|(?:U.|X....|V|S')PySol", re.DOTALL)


def file_name(path: str) -> str:
    """The path as a message gives it."""
    return "standard input" if path == "-" else path


@contextlib.contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place before the message of any `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def stream_lines(path: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, from a file of any length. ``-`` is standard input."""
    with _open(path) as source, TextIOWrapper(source, "utf-8-sig", errors="replace") as file:
        if path.lower().endswith(".pso") or _PICKLE.match(source.peek()):
            raise InputError(
                "it is a Python pickle, as PySolFC's saved games are, and is not safe to open. "
                + seed_of_pysolfc(path)
            )
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
            if "\ufffd" in line or "\0" in line:
                raise InputError(f"line {number} is not UTF-8 text; save the file as UTF-8")
            if len(line.rstrip("\n")) > MAX_LINE:
                raise InputError(f"line {number} is over the limit of {MAX_LINE:,} characters")
            yield number, visible(line)


def read_text(path: str) -> str:
    lines, size = [], 0
    for number, line in stream_lines(path):
        lines.append(line)
        size += len(line)
        if size > MAX_FILE:
            raise InputError(f"the file is over the limit of {MAX_FILE:,} characters")
        if number > MAX_LINES:
            raise InputError(f"the file is over the limit of {MAX_LINES:,} lines")
    return "".join(lines)


def _open(path: str) -> BufferedReader:
    if path == "-" and sys.stdin is None:
        raise InputError("it is closed")
    source = sys.stdin.fileno() if path == "-" else path
    try:
        return open(source, "rb", closefd=path != "-")
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror}") from error
