"""Cards are two-letter strings, rank then suit: ``"TH"`` is the Ten of Hearts."""

from functools import cache, lru_cache
from typing import NamedTuple

Card = str
Pile = tuple[Card, ...]

RANKS = "A23456789TJQK"
SUITS = "CDHS"
DECK: Pile = tuple(rank + suit for suit in SUITS for rank in RANKS)
UNSEEN: Card = "??"

RANK_NAMES = dict(
    zip(
        RANKS,
        "Ace Two Three Four Five Six Seven Eight Nine Ten Jack Queen King".split(),  # noqa: SIM905
        strict=True,
    )
)
SUIT_NAMES = {"C": "clubs", "D": "diamonds", "H": "hearts", "S": "spades"}
SUIT_SYMBOLS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}


class Build(NamedTuple):
    """A way to build a column."""

    words: str
    suits: dict[str, str]  # For each suit, the suits that may lie on it.


BUILDS = {
    "alternate": Build("alternating colours", {"C": "DH", "D": "CS", "H": "CS", "S": "DH"}),
    "any-suit": Build("any suit", dict.fromkeys(SUITS, SUITS)),
    "same-suit": Build("one suit", {suit: suit for suit in SUITS}),
}

# Symbols become letters. Phones append a variation selector to a suit, which is dropped.
_TO_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤❤", "CDHSCDHSH", "\ufe0e\ufe0f")


def is_red(card: Card) -> bool:
    """Whether the card is a heart or a diamond."""
    return card[1] in "DH"


def height(card: Card, base: str = "A") -> int:
    """Return the card's rank counted from the base rank, from 0 to 12."""
    return (RANKS.index(card[0]) - RANKS.index(base)) % 13


def card_at(card_height: int, suit: str, base: str = "A") -> Card:
    """Return the card of this suit whose `height` this is."""
    return RANKS[(card_height + RANKS.index(base)) % 13] + suit


def _foundation_order(base: str) -> dict[str, dict[str, Pile]]:
    up = {suit: tuple([card_at(at, suit, base) for at in range(13)]) for suit in SUITS}
    return {"up": up, "down": {suit: cards[::-1] for suit, cards in up.items()}}


# By base rank, side and suit: a foundation's cards in the order in which it takes them.
FOUNDATION_ORDER = {base: _foundation_order(base) for base in RANKS}


@cache
def children(base: str, build: str, wrap: bool) -> dict[Card, Pile]:
    """Map each card to the cards that may lie on it in a column.

    Nothing lies on an unseen card, nor without `wrap` on a card of the base rank.
    """
    found: dict[Card, Pile] = dict.fromkeys((*DECK, UNSEEN), ())
    for parent in DECK:
        if wrap or parent[0] != base:
            rank = RANKS[RANKS.index(parent[0]) - 1]
            found[parent] = tuple(rank + suit for suit in BUILDS[build].suits[parent[1]])
    return found


def builds_on(card: Card, parent: Card, base: str, build: str, wrap: bool = False) -> bool:
    """Whether `card` may lie on `parent` in a column."""
    return card in children(base, build, wrap)[parent]


@lru_cache(maxsize=1024)
def parse_card(text: str) -> Card | None:
    """Return the card that ``TH``, ``10h`` or ``10♥`` names, or None."""
    card = text.strip().translate(_TO_LETTERS).upper().replace("10", "T")
    return card if card in DECK else None


def pretty(card: Card) -> str:
    """Return the card as a player reads it: ``10♥``."""
    return card if card == UNSEEN else card[0].replace("T", "10") + SUIT_SYMBOLS[card[1]]
