"""Reads users' files as text, JSON or JSON Lines. Each error names the file and the line."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from io import BufferedReader, TextIOWrapper
from typing import Any

from lafayette._errors import InputError, located, quoted
from lafayette._formats.json_form import folded, position_from_dict
from lafayette._formats.typed import COMMENT, LABEL, visible
from lafayette._game.deals import advice_for_pso
from lafayette._game.position import Position

MAX_FILE = 8_000_000  # Characters, in a file that is read whole.
MAX_LINES = 300_000
MAX_LINE = 1_000_000

_PICKLE = re.compile(rb"\x80[\x02-\x05]|(?:U.|X....|V|S')PySol", re.DOTALL)

_TITLE = re.compile(r"(?!(?:null|true|false|-?[\d.]+|\".*)$)[^][{}]+")

MAX_NESTING = 32

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')


def file_name(path: str) -> str:
    """Return the path as a message gives it."""
    return "standard input" if path == "-" else path


def stream_lines(path: str, max_line: int = MAX_LINE) -> Iterator[tuple[int, str]]:
    """Yield each line of a file of any length, with its number. ``-`` is standard input."""
    with _open(path) as source, TextIOWrapper(source, "utf-8-sig", errors="replace") as file:
        if path.lower().endswith(".pso") or _PICKLE.match(source.peek()):
            raise InputError(
                "it is a Python pickle, as PySolFC's saved games are, and is not safe to open. "
                + advice_for_pso(path)
            )
        for number, line in enumerate(iter(lambda: file.readline(max_line + 1), ""), 1):
            if "\ufffd" in line or "\0" in line:
                raise InputError(f"line {number} is not UTF-8 text; save the file as UTF-8")
            if len(line.rstrip("\n")) > max_line:
                raise InputError(f"line {number} is over the limit of {max_line:,} characters")
            yield number, visible(line)


def read_text(path: str) -> str:
    """Return a whole file's text, or refuse a file that is far larger than any real one."""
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


def position_lines(
    path: str, rule_overrides: Mapping[str, Any]
) -> Iterator[tuple[int, Position, object]]:
    """Stream a JSON Lines file as each line's number, its position, and its ``id`` or None."""
    started = False
    with located(file_name(path)):
        for number, line in stream_lines(path):
            text = line.strip()
            if is_remark(text, may_be_title=not started):
                continue
            try:
                if text.startswith("[") or text == "{":
                    raise InputError("give one whole JSON object on each line, and no list of them")
                data = parse_json(text)
                position = position_in(data, rule_overrides)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from error
            started = True
            yield number, position, folded(data).get("id")
        if not started:
            raise InputError("it holds no positions; give one JSON object on each line")


def is_remark(line: str, *, may_be_title: bool) -> bool:
    """Whether a line among JSON is blank, a comment, or a title before the data."""
    if not line or COMMENT.match(line):
        return True
    return may_be_title and bool(_TITLE.fullmatch(line)) and not LABEL.match(line)


def parse_json(text: str) -> Any:
    """Parse JSON. Unlike `json.loads`, this refuses deep nesting and a field given twice."""
    _check_nesting(text)
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise InputError(f"bad JSON at {line}column {error.colno}: {error.msg}") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError("bad JSON: a number is too long") from error


def position_in(
    data: object,
    rule_overrides: Mapping[str, Any],
    *,
    allow_unseen: bool = False,
    seed: int | None = None,
) -> Position:
    """Read the position that the data is, or that it holds under the key ``position``."""
    outer = folded(data) if isinstance(data, dict) else {}
    inner = outer.get("position")
    if isinstance(inner, dict):
        data = {"rules": outer.get("rules", {}), **folded(inner)}
    elif "moves" in outer and "tableau" not in outer:
        raise InputError("it holds moves and no position: give the seed, and this file as --moves")
    return position_from_dict(data, rule_overrides, allow_unseen=allow_unseen, seed=seed)


def _check_nesting(text: str) -> None:
    if text.count("[") + text.count("{") <= MAX_NESTING:
        return
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth > MAX_NESTING:
            raise InputError(f"the JSON is nested over the limit of {MAX_NESTING} levels")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the field {quoted(name)} is given twice")
    return data


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_without_repeats)
