"""A position as the piles and the card faces that board.html draws."""

from typing import NamedTuple

from lafayette._game.cards import (
    RANK_NAMES,
    SUIT_NAMES,
    SUIT_SYMBOLS,
    SUITS,
    UNSEEN,
    Card,
    Pile,
    card_at,
    pretty,
)
from lafayette._game.moves import SIDES
from lafayette._game.piles import foundation
from lafayette._game.position import Position
from lafayette._present.html import render
from lafayette._present.words import counted, rules_in_words

_AS_TEXT = "\ufe0e"  # Keeps a phone from drawing a suit as an emoji.


class Face(NamedTuple):
    """What is printed on a card."""

    card: Card
    rank: str
    sign: str
    name: str


class Home(NamedTuple):
    """A foundation: its cards, and the ranks that it builds from and to."""

    side: str
    suit: str
    cards: Pile
    first: str
    """Empty, like `last`, if the rules let no card go there."""
    last: str

    @property
    def caption(self) -> str:
        """Which way it builds, such as ``A ↑ K``."""
        arrow = "↑" if self.side == "up" else "↓"
        return f"{self.first} {arrow} {self.last}" if self.first else "none"

    @property
    def title(self) -> str:
        """The same in words."""
        span = f"from {self.first} to {self.last}" if self.first else "which takes no card"
        return f"{self.side.capitalize()} foundation of {SUIT_NAMES[self.suit]}, {span}"


def standalone_board(position: Position) -> str:
    """The board with its style and its rules, to stand in any page."""
    rules = rules_in_words(position.rules)
    return render("pages/board.html", alone=position, rules=rules, **DRAWING)


def face(card: Card) -> Face:
    """A card's rank, its suit's sign and its name."""
    if card == UNSEEN:
        return Face(card, "?", "", "unseen")
    name = f"{RANK_NAMES[card[0]]} of {SUIT_NAMES[card[1]]}"
    return Face(card, pretty(card)[:-1], SUIT_SYMBOLS[card[1]] + _AS_TEXT, name)


def homes(position: Position) -> list[Home]:
    """The foundations, those that build up first."""
    found = []
    for side in SIDES[: 1 if position.rules.up_only else 2]:
        for suit in SUITS:
            most = position.rules.most_on(side, suit)
            heights = (0, most - 1) if side == "up" else (12, 13 - most)
            first, last = (face(card_at(h, suit, position.base)).rank * (most > 0) for h in heights)
            found.append(Home(side, suit, foundation(position, side, suit), first, last))
    return found


def _rows(position: Position) -> list[tuple[str, str, Pile]]:
    """The piles that are laid open in a row: each one's name, its label and its cards."""
    redeals = "" if position.redeals is None else f" ({counted(position.redeals, 'redeal')} left)"
    return [
        ("reserve", "Reserve, top last", position.reserve),
        ("waste", "Waste, top last", position.waste),
        ("stock", f"Stock, next first{redeals}", position.stock[::-1]),
    ]


DRAWING = {"face": face, "homes": homes, "rows": _rows}
"""What a template that draws a board must be given."""
