"""The files that users give: each reader's errors name the file and the place in it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from lafayette import checker
from lafayette._errors import InputError
from lafayette._game.json_text import parse_json, position_in
from lafayette._game.layout_reader import LABEL, parse_layout
from lafayette._game.lines import file_name, located, read_text, stream_lines
from lafayette._game.move_reader import Entry, MoveList, moves_in_json, moves_in_text
from lafayette._game.position import Position
from lafayette._game.typed import COMMENT, MARGIN

_TITLE = re.compile(r"(?!(?:null|true|false|-?[\d.]+|\".*)$)[^][{}]+")
_JSON_START = re.compile(r"\{|\[(?!\s*[^\W\d][^][]*\]$)")  # But [My game] is a title.


def read_position(path: str, asked: Mapping[str, Any], *, allow_unseen: bool = False) -> Position:
    """One position, as JSON or as a layout. `asked` holds the rules that the caller chose."""
    with located(file_name(path)):
        text = read_text(path)
        if json_text := _json_in(text):
            return position_in(parse_json(json_text), asked, allow_unseen=allow_unseen)
        return parse_layout(Position, text, asked, allow_unseen=allow_unseen)


def read_moves(path: str) -> MoveList:
    """The moves of a file, ready for `replay`. A fault among them is raised when it is reached."""
    with located(file_name(path)):
        text = read_text(path)
        json_text = _json_in(text)
        found = moves_in_json(parse_json(json_text)) if json_text else moves_in_text(text)

    def entries() -> Iterator[Entry]:
        with located(file_name(path)):
            yield from found

    return replace(found, entries=entries())


def read_certificate(path: str) -> Any:
    """The data of a certificate, as the checker reads it."""
    with located(file_name(path)):
        try:
            return checker.read("/dev/stdin" if path == "-" else path)
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}") from error
        except ValueError as error:
            raise InputError(str(error)) from error


def read_positions(path: str, asked: Mapping[str, Any]) -> Iterator[tuple[int, Position]]:
    """Stream the positions of a JSON Lines file, each with the number of its line."""
    started = False
    with located(file_name(path)):
        for number, line in stream_lines(path):
            text = line.strip()
            if _is_remark(text, may_be_title=not started):
                continue
            with located(f"line {number}"):
                if text.startswith("[") or text == "{":
                    raise InputError("give one whole JSON object on each line, and no list of them")
                position = position_in(parse_json(text), asked)
            started = True
            yield number, position
        if not started:
            raise InputError("it holds no positions; give one JSON object on each line")


def _is_remark(line: str, *, may_be_title: bool) -> bool:
    if not line or COMMENT.match(line):
        return True
    return may_be_title and bool(_TITLE.fullmatch(line)) and not LABEL.match(line)


def _json_in(text: str) -> str | None:
    """The text with its title and comments blanked, if what is left is meant as JSON."""
    lines, started = text.split("\n"), False
    for index, whole in enumerate(lines):
        lines[index] = MARGIN.sub("", whole)
        line = lines[index].strip()
        if _is_remark(line, may_be_title=not started):
            lines[index] = ""
        elif not started and not _JSON_START.match(line):
            return None
        else:
            started = True
    return "\n".join(lines) if started else None
