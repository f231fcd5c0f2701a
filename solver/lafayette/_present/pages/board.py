"""A position as the piles and the card faces that board.html draws."""

from typing import NamedTuple

from lafayette._errors import counted
from lafayette._game.cards import (
    RANK_NAMES,
    SUIT_NAMES,
    SUIT_SYMBOLS,
    UNSEEN,
    Card,
    Pile,
    pretty,
)
from lafayette._game.position import Position
from lafayette._present.foundations import homes
from lafayette._present.html import render
from lafayette._present.pages.style import card_style
from lafayette._present.rule_words import rules_in_words

_AS_TEXT = "\ufe0e"  # Keeps a phone from drawing a suit as an emoji.


class Face(NamedTuple):
    """What is printed on a card."""

    card: Card
    rank: str
    sign: str
    name: str


def standalone_board(position: Position) -> str:
    """Return a position as HTML with its own style and its rules, to stand in any page."""
    rules = rules_in_words(position.rules)
    return render("pages/board.html", alone=position, rules=rules, **DRAWING)


def face(card: Card) -> Face:
    """Return a card's rank, its suit's sign and its name."""
    if card == UNSEEN:
        return Face(card, "?", "", "unseen")
    name = f"{RANK_NAMES[card[0]]} of {SUIT_NAMES[card[1]]}"
    return Face(card, pretty(card)[:-1], SUIT_SYMBOLS[card[1]] + _AS_TEXT, name)


def _rows(position: Position) -> list[tuple[str, str, Pile]]:
    """Return the name, the label and the cards of each pile that is laid out as a row."""
    redeals = "" if position.redeals is None else f" ({counted(position.redeals, 'redeal')} left)"
    return [
        ("reserve", "Reserve, top last", position.reserve),
        ("waste", "Waste, top last", position.waste),
        ("stock", f"Stock, next first{redeals}", position.stock[::-1]),
    ]


DRAWING = {"face": face, "homes": homes, "rows": _rows, "card_style": card_style}
"""What a template that draws a board must be given."""
