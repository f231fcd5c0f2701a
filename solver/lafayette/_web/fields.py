"""Readers of a request's fields, which refuse a value of the wrong kind by name."""

from typing import TypeVar

from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK, UNSEEN, Card
from lafayette._game.rules import Rules, rules_from
from lafayette._present.browser import Data

T = TypeVar("T")

_KINDS = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


def field(body: Data, name: str, kind: type[T]) -> T:
    """Return a field that must be present and of exactly this type."""
    value = body.get(name)
    if type(value) is not kind:
        found = f"not {quoted(value)}" if name in body else "and is missing"
        raise InputError(f'the field "{name}" must be {_KINDS[kind]}, {found}')
    return value


def choice_field(body: Data, name: str, choices: dict[str, T]) -> T:
    """Return the one of `choices` that a field names."""
    choice = field(body, name, str)
    if choice not in choices:
        raise InputError(f"no {name} {quoted(choice)}; choose from {', '.join(choices)}")
    return choices[choice]


def card_field(body: Data, name: str) -> Card:
    """Return a field that names one card."""
    card = field(body, name, str)
    if card not in DECK:
        raise InputError(f"{quoted(card)} is not a card")
    return card


def cards_field(body: Data, name: str) -> list[Card]:
    """Return a field that lists cards, any of which may be unknown."""
    cards = field(body, name, list)
    if not all(card in (*DECK, UNSEEN) for card in cards):
        raise InputError(f'the field "{name}" must list cards, not {quoted(cards)}')
    return cards


def rules_field(body: Data) -> Rules:
    """Return the rules that a request states."""
    return rules_from(field(body, "rules", dict))
