"""JSON text as data, with the faults that `json.loads` lets pass or tells badly."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from lafayette._errors import InputError, quoted
from lafayette._game.json_form import folded, from_dict
from lafayette._game.position import Position

MAX_NESTING = 32

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')


def parse_json(text: str) -> Any:
    _check_nesting(text)
    try:
        return json.loads(text, strict=False, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        raise InputError(f"bad JSON at {line}column {error.colno}: {error.msg}") from error
    except InputError:
        raise
    except ValueError as error:
        raise InputError("bad JSON: a number is too long") from error


def position_in(data: object, asked: Mapping[str, Any], *, allow_unseen: bool = False) -> Position:
    """The position that the data is, or that it holds under the key ``position``."""
    outer = folded(data) if isinstance(data, dict) else {}
    if isinstance(inner := outer.get("position"), dict):
        data = {"rules": outer.get("rules", {}), **folded(inner)}
    elif "moves" in outer and "tableau" not in outer:
        raise InputError("it holds moves and no position: give the seed, and this file as --moves")
    return from_dict(Position, data, asked, allow_unseen=allow_unseen)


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
