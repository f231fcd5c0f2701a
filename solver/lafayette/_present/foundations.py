"""The foundations of a position, with the captions that the table and the replay page give them."""

from typing import NamedTuple

from lafayette._game.cards import SUIT_NAMES, SUITS, Pile, card_at, pretty
from lafayette._game.moves import SIDES
from lafayette._game.piles import foundation
from lafayette._game.position import Position
from lafayette._present.phrases import HEIGHTS_MEANING

HEIGHTS_KEY = f"{HEIGHTS_MEANING} A “?” says that the solver could not decide within its budget."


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
        """The ranks and the direction in which it builds, such as ``A ↑ K``."""
        arrow = "↑" if self.side == "up" else "↓"
        return f"{self.first} {arrow} {self.last}" if self.first else "none"

    @property
    def title(self) -> str:
        """Its side, its suit and its ranks in words, for a screen reader."""
        span = f"from {self.first} to {self.last}" if self.first else "which takes no card"
        return f"{self.side.capitalize()} foundation of {SUIT_NAMES[self.suit]}, {span}"


def homes(position: Position) -> list[Home]:
    """Return the foundations, those that build up first."""
    found = []
    for side in SIDES[: 1 if position.rules.up_only else 2]:
        for suit in SUITS:
            most = position.rules.most_on(side, suit)
            heights = (0, most - 1) if side == "up" else (12, 13 - most)
            ranks = [pretty(card_at(height, suit, position.base))[:-1] for height in heights]
            first, last = ranks if most else ("", "")
            found.append(Home(side, suit, foundation(position, side, suit), first, last))
    return found
