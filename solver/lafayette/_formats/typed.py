"""Cards, comments and rules as people type them."""

import io
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from lafayette._errors import InputError, quoted
from lafayette._game.cards import RANK_NAMES, SUIT_NAMES, Card, parse_card
from lafayette._game.games import STORED_CANFIELD
from lafayette._game.meeting import FREE, checked_meet
from lafayette._game.rules import RULES, UNLIMITED

Line = tuple[int, str]  # With its number.

CARD = r"(?:10|[2-9atjqk]) ?[cdhs♣♦♥♠♧♢♡♤❤]"

# The start of a line of the layout.
LABEL = re.compile(
    r"(?P<name>reserve|stock|waste|up|down|base|redeals|rules|column[ ,]*\d{1,3})[ ,]*"
    r"(?=.*:|\(\W*(?:top|next|bottom))"  # Not the end of a step: column 4 (the 9♦ fills the space).
    r"(?:\((?P<order>[^()]*)\)[ ,]*:?|:)(?P<rest>.*)",
    re.IGNORECASE,
)
COMMENT = re.compile(r"#|//|```")
MARGIN = re.compile(r"^(?:\s*(?:[>•·‣◦▪●]|[-*+]\s))+")  # Mail's quoting, or a list's bullet.
_INVISIBLE = re.compile(r"[\ufeff\u200b\u200e\u200f\u2060\ufe0e\ufe0f]|\x1b\[[\d;]*m")
_DEAL_NUMBER = re.compile(r"(?i)^\s*(deal)\s*[#(](?=\w)")  # A title. `deal` alone is a move.
_DASHES = str.maketrans("‐‑–—−", "-----")  # noqa: RUF001
_RANK_WORDS = {name.lower(): rank for rank, name in RANK_NAMES.items()} | {"deuce": "2"}
_SPELLED = re.compile(
    rf"\b(?:({'|'.join(_RANK_WORDS)})(?: of)?|(10|[2-9atjqk]) of) "
    rf"({'|'.join(f'{name}?' for name in SUIT_NAMES.values())})\b",
    re.IGNORECASE | re.ASCII,
)
_NUMBERED = [name for name, rule in RULES.items() if isinstance(rule.values, range)]
_BY_SUIT = r"(?: ?[cdhs♣♦♥♠] ?(?:\d{1,9}|free)\b)+| free\b"
_PHRASES: dict[str, tuple[str, Any]] = {
    (rule.words(value) if name not in ("game", "build") else value).replace("-", " "): (name, value)
    for name, rule in RULES.items()
    if name not in _NUMBERED
    for value in rule.values
}
_PHRASES["canfield"] = ("game", STORED_CANFIELD)  # Last, so that the longer names match first.
_RULE = re.compile(
    rf"({'|'.join(_NUMBERED)}) ?(\d{{1,9}}|{UNLIMITED})\b|meet({_BY_SUIT})|{'|'.join(_PHRASES)}|\S+"
)
_FILLERS = ("standard", "with", "and", "rules", "game", "build")
_RULE_WORDS = {*" ".join(_PHRASES).split(), *_NUMBERED, *_FILLERS, UNLIMITED, FREE, *"cdhs"}


def visible(text: str) -> str:
    """Remove the invisible characters and colour codes that come with pasted text."""
    return text if text.isascii() and "\x1b" not in text else _INVISIBLE.sub("", text)


def typed_lines(text: str) -> Iterator[Line]:
    """Yield each non-empty line, without its margin or comment, and with single spaces."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        plain = MARGIN.sub("", unicodedata.normalize("NFKC", visible(line)).translate(_DASHES))
        plain = _DEAL_NUMBER.sub(r"\1 ", plain)
        if said := " ".join(COMMENT.split(plain, maxsplit=1)[0].split()).strip(" ,;"):
            yield number, said


def typed_card(text: str) -> Card | None:
    """Return the card that a person has typed, which may have a space in it, or None."""
    return parse_card(text.replace(" ", ""))


def abbreviated(text: str) -> str:
    """Return the text with cards such as ``Ace of clubs`` written as ``AC``."""
    return _SPELLED.sub(
        lambda card: ((card[2] or _RANK_WORDS[card[1].lower()]) + card[3][0]).upper(), text
    )


def is_about_rules(text: str) -> bool:
    """Whether every word could be part of a list of rules."""
    return all(word in _RULE_WORDS or word.isdigit() for word in _spaced(text).split())


def _spaced(text: str) -> str:
    return re.sub(r"[-\s,;:=_.]+", " ", text.lower())


def typed_rules(text: str, *, prose_follows: bool = False) -> dict[str, Any]:
    """Return the rules that the text states, as ``str(rules)`` or the command line's flags do."""
    stated: dict[str, Any] = {}
    for word in _RULE.finditer(_spaced(text)):
        value: Any
        if word[1]:
            rule, value = word[1], None if word[2] == UNLIMITED else int(word[2])
        elif word[3]:
            rule, value = "meet", checked_meet(word[3])
        elif word[0] in _PHRASES:
            rule, value = _PHRASES[word[0]]
        elif word[0] in _FILLERS:
            continue
        elif prose_follows:
            break
        else:
            known = ", ".join(rule.words(rule.standard) for rule in RULES.values())
            raise InputError(f"{quoted(word[0])} is not a rule; the rules are {known}")
        if stated.setdefault(rule, value) != value:
            raise InputError(f"{rule} is given as both {stated[rule]} and {value}")
    return stated
