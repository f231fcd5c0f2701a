"""Reads a list of moves: the notation, JSON, or the sentences that `solve` prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from lafayette._errors import InputError, quoted
from lafayette._game.cards import Card
from lafayette._game.layout_reader import LABEL
from lafayette._game.moves import DRAW, MOVES, REDEAL, Move, parse_move
from lafayette._game.typed import CARD, typed_card, typed_lines
from lafayette._text.lines import located

_BY_LOWER_CASE = {notation.lower(): move for notation, move in MOVES.items()}
_VERDICT = re.compile(r"(winnable|unwinnable|unknown) under\b", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![^ ,;])\d{1,7} ?[.):](?!\d)")
_NOTATION_LIKE = re.compile(r"\b(?:[wr]|t\d+|(?:up|down)[cdhs]) ?-|- ?(?:t\d+|down)\b", re.I)
_SENTENCE = re.compile(
    rf"(?:turn until (?:the )?(?P<shown>{CARD}) shows(?: (?:then|and) |$))?"
    rf"(?:(?:play|move|transfer) (?:it|(?:the )?(?P<card>{CARD}))"
    r"(?: and the (?:\d+ )?cards? on it)?"
    r"(?: (?P<side>up|down))?"
    r"(?: from (?:the waste|the reserve|column \d|its (?:up|down) foundation))?"
    rf"(?: (?:onto the {CARD} in|to the empty|to) column (?P<column>\d)"
    r"| to its (?P<other_side>up|down) foundation)?"
    r"(?: \([^()]*\))?)?"
)


@dataclass(frozen=True)
class NamedMove:
    """A step that names cards: turn until `shown` shows, then move `card` to `target`."""

    shown: Card | None
    card: Card | None
    target: str


@dataclass(frozen=True)
class Entry:
    """One move of a file, and where it stands there."""

    place: str
    move: Move | NamedMove


def moves_in_json(data: object) -> list[Entry]:
    moves = data.get("moves") if isinstance(data, dict) else data
    if not isinstance(moves, list):
        raise InputError('JSON moves are a list of strings, or an object with one under "moves"')
    entries = []
    for number, item in enumerate(moves, 1):
        with located(place := f"item {number}"):
            entries.append(Entry(place, _notation(item)))
    return entries


def moves_in_text(text: str) -> list[Entry]:
    entries: list[Entry] = []
    has_verdict = False
    for number, line in typed_lines(text):
        if not entries and (verdict := _VERDICT.match(line)):
            if verdict[1].lower() != "winnable":
                return []  # What follows is the reason.
            has_verdict = True
        elif not LABEL.match(line) and (entries or not _is_title(line)):
            with located(place := f"line {number}"):
                entries += [Entry(place, move) for move in _moves_on(line)]
    if not entries and not has_verdict:
        raise InputError("it holds no moves; moves look like draw, w-t2, t3-t1:4 or r-up")
    return entries


def _is_title(line: str) -> bool:
    """Whether a line before the first move is surely no move, not even a mistyped one."""
    words = _words(line.lower())
    if _NUMBER.match(line) or _NOTATION_LIKE.search(line) or not words:
        return False
    if words[0] in ("turn", "play", "move", "transfer") and re.search(CARD, line, re.IGNORECASE):
        return False
    if get_close_matches(words[0], (DRAW, REDEAL), cutoff=0.75) and words[0] != "deal":
        return False
    if len(words) == 1:
        return not line.islower() or line.endswith(":") or line in ("move", "moves")
    return 2 * sum(word in (DRAW, REDEAL) for word in words) < len(words)


def _moves_on(line: str) -> Iterator[Move | NamedMove]:
    number = _NUMBER.match(line)
    sentence = " ".join(_words(line[number.end() if number else 0 :].lower()))
    if sentence.startswith(("turn ", "play ", "move ", "transfer ")):
        yield _named_move(sentence)
    else:
        closed_up = re.sub(" ?: ?", ":", _NUMBER.sub(" ", line))
        yield from map(_notation, _words(re.sub(" ?(?:->?|→) ?", "-", closed_up)))


def _words(line: str) -> list[str]:
    return re.findall(r'[^ ,;"]+', line.rstrip("."))


def _named_move(sentence: str) -> NamedMove:
    if parts := _SENTENCE.fullmatch(sentence):
        shown, card = (typed_card(parts[name] or "") for name in ("shown", "card"))
        column = parts["column"] and f"t{parts['column']}"
        targets = [target for target in (parts["side"], parts["other_side"], column) if target]
        if len(targets) == 1 and (card or shown):
            return NamedMove(shown, card or shown, targets[0])
        if shown and sentence.endswith("shows"):
            return NamedMove(shown, None, "")
    raise InputError(
        f"{quoted(sentence, 80)} is not a step; steps look like "
        f"`play the 7H up` or `turn until the 7H shows, then move it to column 2`"
    )


def _notation(word: str) -> Move:
    move = _BY_LOWER_CASE.get(word.strip().lower()) if isinstance(word, str) else None
    return move or parse_move(word)
