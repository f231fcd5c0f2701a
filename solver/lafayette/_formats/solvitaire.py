"""Reads a deal in the JSON form of the solver Solvitaire.

Its ``--deal-only`` prints each reserve and foundation as a list of its own, and an empty pile as
``""``. Its input files give those cards in one flat list. In both, piles run bottom first.
"""

import re
from collections.abc import Mapping
from typing import Any

from lafayette._errors import InvalidPositionError, quoted
from lafayette._game.cards import FOUNDATION_ORDER, RANKS, SUIT_NAMES, SUITS, Card, parse_card

MARK = "tableau piles"  # The field that tells this form from ours.

_NUMBERED_CARD = re.compile(r"(1[0-3]|[1-9])([cdhs])", re.IGNORECASE)


def from_solvitaire(data: Mapping[Any, Any]) -> dict[Any, Any]:
    """Return the deal in our JSON form. Other fields are kept, for our own reader to judge."""
    ours = {name: value for name, value in data.items() if name not in (MARK, "foundations")}
    for name in ("tableau", "up", "down", "base"):
        if name in ours:
            raise InvalidPositionError([f'"{name}" is our field, but "{MARK}" is Solvitaire\'s'])
    ours["tableau"] = [_cards(MARK, column) for column in _listed(MARK, data[MARK])]
    for name in ("reserve", "stock", "waste"):
        ours[name] = _cards(name, data.get(name, []))
    return ours | _foundations(_cards("foundations", data.get("foundations", [])))


def _listed(name: str, value: object) -> list[object]:
    if value == "":
        return []
    if not isinstance(value, list):
        raise InvalidPositionError([f'"{name}" must hold lists of cards, not {quoted(value)}'])
    return value


def _cards(name: str, pile: object) -> list[Card]:
    """Return the cards of one pile, or of a list of piles."""
    cards = []
    for item in _listed(name, pile):
        names = _listed(name, item) if item == "" or isinstance(item, list) else [item]
        cards += [_card(name, each) for each in names]
    return cards


def _card(name: str, text: object) -> Card:
    if isinstance(text, str):
        numbered = _NUMBERED_CARD.fullmatch(text)
        card = parse_card(RANKS[int(numbered[1]) - 1] + numbered[2] if numbered else text)
        if card:
            return card
    raise InvalidPositionError([f'{quoted(text)} in "{name}" is not a card'])


def _foundations(cards: list[Card]) -> dict[str, Any]:
    if not cards:
        return {}
    base, counts = cards[0][0], {}
    for suit in SUITS:
        pile = tuple(card for card in cards if card[1] == suit)
        if pile != FOUNDATION_ORDER[base]["up"][suit][: len(pile)]:
            fault = f"the foundation of {SUIT_NAMES[suit]} must build up from the rank {base}"
            raise InvalidPositionError([fault])
        counts[suit] = len(pile)
    return {"base": base, "up": counts}
