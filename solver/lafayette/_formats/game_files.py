"""Reads the files about one game, in each of their forms: a position, moves, a certificate."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lafayette import checker
from lafayette._errors import InputError, located
from lafayette._formats.files import file_name, is_remark, parse_json, position_in, read_text
from lafayette._formats.layout import position_from_text
from lafayette._formats.move_reader import Entry, MoveList, moves_in_json, moves_in_text
from lafayette._formats.typed import MARGIN
from lafayette._game.position import Position

_JSON_START = re.compile(r"\{|\[(?!\s*[^\W\d][^][]*\]$)")  # But [My game] is a title.


def read_position(
    path: str,
    rule_overrides: Mapping[str, Any],
    *,
    allow_unseen: bool = False,
    seed: int | None = None,
) -> Position:
    """Read one position, as JSON or as a layout. The options are those of `position_from_dict`."""
    with located(file_name(path)):
        text = read_text(path)
        if json_text := _json_in(text):
            data = parse_json(json_text)
            return position_in(data, rule_overrides, allow_unseen=allow_unseen, seed=seed)
        return position_from_text(text, rule_overrides, allow_unseen=allow_unseen, seed=seed)


def read_moves(path: str) -> MoveList:
    """Read a file of moves, for a `ListedGame`. A fault among them is raised when it is reached."""
    with located(file_name(path)):
        text = read_text(path)
        json_text = _json_in(text)
        found = moves_in_json(parse_json(json_text)) if json_text else moves_in_text(text)

    def entries() -> Iterator[Entry]:
        with located(file_name(path)):
            yield from found

    return replace(found, entries=entries())


def read_certificate(path: str) -> Any:
    """Return the data of a certificate, as the checker reads it."""
    with located(file_name(path)):
        try:
            return checker.read("/dev/stdin" if path == "-" else path)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from error
        except ValueError as error:
            raise InputError(str(error)) from error


def _json_in(text: str) -> str | None:
    """Return the text with its title and comments blanked, if the rest is meant as JSON."""
    lines, started = text.split("\n"), False
    for index, whole in enumerate(lines):
        lines[index] = MARGIN.sub("", whole)
        line = lines[index].strip()
        if is_remark(line, may_be_title=not started):
            lines[index] = ""
        elif not started and not _JSON_START.match(line):
            return None
        else:
            started = True
    return "\n".join(lines) if started else None
