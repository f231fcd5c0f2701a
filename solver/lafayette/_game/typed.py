"""Cards, comments and rules as people type them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from lafayette._errors import InputError, quoted
from lafayette._game.cards import Card, parse_card
from lafayette._game.rules import GAMES, STANDARD, SWITCH_NAMES

CARD = r"(?:10|[2-9atjqk]) ?[cdhs♣♦♥♠♧♢♡♤❤]"

COMMENT = re.compile(r"#|//|```")
_DASHES = str.maketrans("‐‑–—−", "-----")  # noqa: RUF001
_SWITCHES = {words.replace("-", " "): rule for rule, words in SWITCH_NAMES.items()}
_RULE = re.compile(rf"draw ?(\d)\b|{'|'.join([*GAMES, *_SWITCHES])}|\S+")
_FILLERS = ("standard", "with", "and", "game", "rules")


def typed_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, with its number: no comment, and single spaces."""
    for number, line in enumerate(text.split("\n"), 1):
        plain = unicodedata.normalize("NFKC", line).translate(_DASHES)
        if said := " ".join(COMMENT.split(plain, maxsplit=1)[0].split()).strip(" ,;"):
            yield number, said


def typed_card(text: str) -> Card | None:
    return parse_card(text.replace(" ", ""))


def typed_rules(text: str) -> dict[str, Any]:
    """The rules that the text states, as ``str(rules)`` or the command line's flags do."""
    stated: dict[str, Any] = {}
    for word in _RULE.finditer(re.sub(r"[-\s,;:=_.]+", " ", text.lower())):
        value: object
        if word[1]:
            rule, value = "draw", int(word[1])
        elif word[0] in GAMES:
            rule, value = "game", word[0]
        elif word[0] in _SWITCHES:
            rule = _SWITCHES[word[0]]
            value = not getattr(STANDARD, rule)
        elif word[0] in _FILLERS:
            continue
        else:
            known = ", ".join(["draw N", *SWITCH_NAMES.values()])
            raise InputError(f"{quoted(word[0])} is not a rule; the rules are {known}")
        if stated.setdefault(rule, value) != value:
            raise InputError(f"{rule} is given as both {stated[rule]} and {value}")
    return stated
