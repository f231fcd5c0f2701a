"""A game as the text of a link, such as ``v=1&deal=32000&draw=1&moves=t1-up.draw``.

A link holds what a saved game holds. The page sends it with every request, so the server need
keep nothing. docs/table.md has the format.
"""

import base64
import hashlib
import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

from lafayette._errors import InputError, quoted
from lafayette._formats.files import parse_json
from lafayette._formats.saved_game import FORMAT, KIND, from_saved, to_saved
from lafayette._game.game import Game
from lafayette._game.rules import RULES, overrides_of
from lafayette._game.view import view_of

VERSION = "1"
MOST_MOVES = 3000  # Each request replays them all. A long game has 300.

_LINES = ("moves", "undone")
_KEY_BYTES = 9


def link_to(game: Game) -> str:
    """Return the link of a game, with the moves that can be redone."""
    saved, rules = to_saved(game), game.start.rules
    require_short(saved)
    fields = {"v": VERSION}
    if game.seed:
        fields["deal"] = saved["seed"]
        fields |= {name: RULES[name].text(value) for name, value in overrides_of(rules).items()}
    else:
        cards = {name: saved[name] for name in ("position", "known_at_start") if name in saved}
        fields["cards"] = _scrambled(json.dumps(cards, separators=(",", ":")).encode())
    fields |= {name: ".".join(saved[name]) for name in _LINES if saved.get(name)}
    return urlencode(fields, safe=":,=")


def game_at(link: str) -> Game:
    """Return the game of a link, or raise an `InputError` that says what is wrong with it."""
    pairs = parse_qsl(link, keep_blank_values=True)
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise InputError("the link gives a field twice")
    if (version := fields.pop("v", VERSION)) != VERSION:
        raise InputError(f"the link is of version {quoted(version)}: upgrade lafayette")
    if ("deal" in fields) == ("cards" in fields):
        raise InputError("a link names one deal, such as deal=32000")
    saved: dict[str, Any] = {"kind": KIND, "format": FORMAT, "seed": fields.pop("deal", None)}
    saved |= {name: [*filter(None, fields.pop(name, "").split("."))] for name in _LINES}
    if "cards" in fields:
        cards = parse_json(_unscrambled(fields.pop("cards")).decode(errors="replace"))
        saved = {**cards, **saved} if isinstance(cards, dict) else saved
    saved["rules"] = {name: _value(text) for name, text in fields.items()}
    require_short(saved)
    return from_saved(saved)


def deal_name(game: Game) -> str:
    """Return a key that identifies a deal and its rules, whatever moves have been played."""
    start = game.start if game.known is None else view_of(game.start, game.known)
    return hashlib.sha256(json.dumps(start.to_dict()).encode()).hexdigest()[:16]


def require_short(saved: Mapping[str, Any]) -> None:
    """Refuse a saved game that has too many moves, before they are played."""
    lines = (line for name, line in saved.items() if name.lower() in _LINES)
    if sum(len(line) for line in lines if isinstance(line, list)) > MOST_MOVES:
        raise InputError(f"the table holds games of at most {MOST_MOVES:,} moves and turns")


def _value(text: str) -> object:
    if text.isdecimal() and len(text) < 10:
        return int(text)
    return {"true": True, "false": False}.get(text, text)


def _scrambled(data: bytes) -> str:
    """Encode a position so that a glance at the link shows no card. This is not encryption."""
    key = hashlib.sha256(data).digest()[:_KEY_BYTES]
    return base64.urlsafe_b64encode(key + _masked(data, key)).decode().rstrip("=")


def _unscrambled(code: str) -> bytes:
    try:
        raw = base64.urlsafe_b64decode(code + "==")
    except ValueError:
        raw = b""
    data = _masked(raw[_KEY_BYTES:], raw[:_KEY_BYTES])
    if _scrambled(data) != code:
        raise InputError("the link's cards are damaged or cut short")
    return data


def _masked(data: bytes, key: bytes) -> bytes:
    mask = hashlib.shake_128(key).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, mask, strict=True))
