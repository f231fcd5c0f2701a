"""Where the cards lie, and what turning the stock can reach. `Position` adds the moves."""

from dataclasses import dataclass
from typing import TypeVar

from lafayette._game.cards import DECK, FOUNDATION_ORDER, SUITS, Card, Pile, children
from lafayette._game.moves import COLUMNS, DRAW, REDEAL, Move
from lafayette._game.rules import STANDARD, Rules


@dataclass(frozen=True, init=False)
class Piles:
    """The fields of a `Position`, for the modules that it is itself built on."""

    reserve: Pile
    tableau: tuple[Pile, ...]
    stock: Pile
    waste: Pile
    up: tuple[int, ...]
    down: tuple[int, ...]
    base: str = "A"
    rules: Rules = STANDARD
    redeals: int | None = None

    def __init__(
        self,
        reserve: Pile,
        tableau: tuple[Pile, ...],
        stock: Pile,
        waste: Pile,
        up: tuple[int, ...],
        down: tuple[int, ...],
        base: str = "A",
        rules: Rules = STANDARD,
        redeals: int | None = None,
    ) -> None:
        passes = getattr(rules, "passes", None)
        if passes and redeals is None:
            redeals = passes - 1
        # The constructor that a frozen dataclass generates would take half the time of a move.
        own = self.__dict__
        own["reserve"], own["tableau"], own["stock"], own["waste"] = reserve, tableau, stock, waste
        own["up"], own["down"], own["base"] = up, down, base
        own["rules"], own["redeals"] = rules, redeals


P = TypeVar("P", bound=Piles)


def cards_left(position: Piles) -> int:
    """Count the cards that are not on a foundation."""
    return 52 - sum(position.up) - sum(position.down)


def talon(position: Piles) -> Pile:
    """Return the waste and then the stock in drawing order, which turning never changes."""
    return position.waste + position.stock[::-1]


def foundation(position: Piles, side: str, suit: str) -> Pile:
    """Return the cards of one foundation, bottom first."""
    count = (position.up if side == "up" else position.down)[SUITS.index(suit)]
    return FOUNDATION_ORDER[position.base][side][suit][:count]


def cards_in_play(position: Piles) -> list[Card]:
    """Return the cards of the columns and the foundations, which all lie face up."""
    cards = [card for column in position.tableau for card in column]
    order = FOUNDATION_ORDER[position.base]
    for suit, up, down in zip(SUITS, position.up, position.down, strict=True):
        cards += order["up"][suit][:up] + order["down"][suit][:down]
    return cards


def pile(position: Piles, source: str) -> Pile:
    """Return the pile that a move's source names."""
    if source == "w":
        return position.waste
    if source == "r":
        return position.reserve
    if source in COLUMNS:
        return position.tableau[COLUMNS.index(source)]
    return foundation(position, source[:-1], source[-1])


def pile_name(source: str) -> str:
    """Return a source or a column in words, such as ``the waste`` or ``column 2``."""
    if source in COLUMNS:
        return f"column {source[1]}"
    return {"w": "the waste", "r": "the reserve"}.get(source, f"the foundation {source}")


def column_names(position: Piles) -> tuple[str, ...]:
    """``t1``, ``t2`` and so on, one for each column of this game."""
    return COLUMNS[: len(position.tableau)]


def lies_on(position: Piles, card: Card, parent: Card) -> bool:
    """Whether, in this game, `card` may lie on `parent` in a column."""
    return card in children(position.base, position.rules.build, position.rules.wrap)[parent]


def parents(position: Piles, card: Card) -> list[Card]:
    """Return the cards on which this one may lie in a column."""
    return [parent for parent in DECK if lies_on(position, card, parent)]


def next_turn(position: Piles) -> Move | None:
    """Return the one legal turn, if there is one."""
    if position.stock:
        return DRAW
    return REDEAL if position.waste and position.redeals != 0 else None


def waste_sizes(position: Piles) -> list[int]:
    """Return each size that turning gives the waste, from its own on. A later 0 is a redeal."""
    cards, draw = len(position.stock) + len(position.waste), position.rules.draw
    this_pass = [*range(len(position.waste), cards, draw), cards]
    next_pass = range(0, cards, draw) if position.redeals != 0 else ()
    return list(dict.fromkeys([*this_pass, *next_pass]))


def shown_cards(position: Piles) -> Pile:
    """Return the cards that turning can bring to the top of the waste, soonest first."""
    cards = talon(position)
    return tuple(cards[size - 1] for size in waste_sizes(position) if size)
