"""The rules engine: an immutable position, its legal moves, and what each one does."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from lafayette._errors import IllegalMoveError
from lafayette._game.cards import SUITS, Card, Pile, builds_on, card_at, height
from lafayette._game.moves import (
    COLUMN_NAMES,
    DRAW,
    FOUNDATION_NAMES,
    REDEAL,
    SIDES,
    Move,
    card_move,
    parse_move,
)
from lafayette._game.rules import STANDARD, Rules


@dataclass(frozen=True, slots=True)
class Position:
    """All the cards on the table, and the rules that they are played by.

    Piles are listed bottom first, so the stock's last card is the next one drawn. `up` and
    `down` count the cards on the foundations, in the suit order C, D, H, S. `base` is the
    rank that starts an up foundation, which is the Ace except in Canfield.

    Get one from `lafayette.deal` or `Position.from_dict`.
    """

    reserve: Pile
    tableau: tuple[Pile, ...]
    stock: Pile
    waste: Pile
    up: tuple[int, ...]
    down: tuple[int, ...]
    base: str = "A"
    rules: Rules = STANDARD

    @property
    def is_won(self) -> bool:
        return cards_left(self) == 0

    def legal_moves(self) -> list[Move]:
        """Every move that the rules allow, useful or not."""
        turn = [DRAW] if self.stock else [REDEAL] if self.waste else []
        return turn + [
            card_move(source, target, len(cards))
            for source, cards in liftable(self)
            for target in (*SIDES, *COLUMN_NAMES)
            if not source.startswith(target) and not _objection(self, source, cards, target)
        ]

    def play(self, move: str) -> "Position":
        """The position after a move. Raises `IllegalMoveError` if the rules forbid it."""
        if move in (DRAW, REDEAL):
            return _with_stock(self, *_turned(self.stock, self.waste, move, self.rules.draw))
        move = parse_move(move)
        cards = moved_cards(self, move)
        if len(cards) < move.size:
            lack = "no card" if move.size == 1 else f"fewer than {move.size} cards"
            raise IllegalMoveError(f"{move}: {pile_name(move.source)} has {lack}")
        if objection := _objection(self, move.source, cards, move.target):
            raise IllegalMoveError(f"{move}: {objection.format(card=cards[0])}")
        return _move_cards(self, move, cards)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with the rules where they are not standard."""
        from lafayette._game.json_form import to_dict

        return to_dict(self)

    @staticmethod
    def from_dict(data: Mapping[str, Any], rules: Rules | None = None) -> "Position":
        """Read the JSON form. Raises `InvalidPositionError`, which lists every fault.

        `rules` are for data that states none; it is an error if the data states others.
        """
        from lafayette._game.json_form import from_dict

        return from_dict(data, rules.to_dict() if rules else {})

    def __str__(self) -> str:
        """The text layout, as `lafayette deal` prints it."""
        from lafayette._game.layout import layout

        return layout(self)

    def _repr_html_(self) -> str:
        """The table drawn as cards, for Jupyter."""
        from lafayette._present.pages.board import standalone_board

        return standalone_board(self)


def cards_left(position: Position) -> int:
    """How many cards are not on a foundation."""
    return 52 - sum(position.up) - sum(position.down)


def talon(position: Position) -> Pile:
    """The waste and the stock in the order of drawing, which turning does not change."""
    return position.waste + position.stock[::-1]


def foundation(position: Position, side: str, suit: str) -> Pile:
    """The cards of one foundation, bottom first."""
    count = (position.up if side == "up" else position.down)[SUITS.index(suit)]
    return tuple(card_at(i if side == "up" else 12 - i, suit, position.base) for i in range(count))


def pile(position: Position, source: str) -> Pile:
    """The pile that a move's source names."""
    if source == "w":
        return position.waste
    if source == "r":
        return position.reserve
    if source in COLUMN_NAMES:
        return position.tableau[COLUMN_NAMES.index(source)]
    return foundation(position, source[:-1], source[-1])


def pile_name(source: str) -> str:
    if source in COLUMN_NAMES:
        return f"column {source[1]}"
    return {"w": "the waste", "r": "the reserve"}.get(source, f"the foundation {source}")


def moved_cards(position: Position, move: Move) -> Pile:
    """The cards that a move lifts, bottom first. A turn of the stock lifts none."""
    return pile(position, move.source)[-move.size :] if move.target else ()


def foundation_takes(position: Position, side: str, card: Card) -> bool:
    suit, card_height = SUITS.index(card[1]), height(card, position.base)
    if side == "up":
        return card_height == position.up[suit]
    return not position.rules.up_only and card_height == 12 - position.down[suit]


def column_takes(position: Position, column: Pile, card: Card) -> bool:
    if column:
        return builds_on(card, column[-1], position.base)
    return position.rules.any_space or card[0] == "7"


def liftable(position: Position) -> Iterator[tuple[str, Pile]]:
    """Each card or run that a hand could pick up, with its source."""
    for source in ("w", "r", *COLUMN_NAMES, *FOUNDATION_NAMES):
        cards = pile(position, source)
        longest = len(cards) if source in COLUMN_NAMES else min(len(cards), 1)
        for size in range(1, longest + 1):
            yield source, cards[-size:]


def _objection(position: Position, source: str, cards: Pile, target: str) -> str | None:
    """Why these cards may not go to the target, with ``{card}`` for the first; or None."""
    rules = position.rules
    if source in FOUNDATION_NAMES:
        if not rules.worry_back:
            return "these rules let no card leave a foundation"
        if target in SIDES and not rules.transfer:
            return "these rules allow no transfer between foundations"
    if target in SIDES:
        if len(cards) > 1:
            return "cards go home one at a time"
        if not foundation_takes(position, target, cards[0]):
            return f"the {target} foundation does not take {{card}}"
        return None
    if rules.whole_columns and source in COLUMN_NAMES and cards != pile(position, source):
        return "these rules move a column only as a whole"
    column = pile(position, target)
    if not column_takes(position, column, cards[0]):
        if column:
            return f"{{card}} does not go on {column[-1]}"
        return "an empty column takes only a Seven, not {card}"
    return None


def turn_until(position: Position, card: Card) -> tuple[Position, list[Move]]:
    """Draw and redeal until the card tops the waste. Returns the position then, and the moves."""
    piles, moves = (position.stock, position.waste), []
    while not piles[1] or piles[1][-1] != card:
        if not piles[0] and REDEAL in moves:
            raise IllegalMoveError(f"turning the stock never shows {card}")
        moves.append(DRAW if piles[0] else REDEAL)
        piles = _turned(*piles, moves[-1], position.rules.draw)
    return _with_stock(position, *piles) if moves else position, moves


def _turned(stock: Pile, waste: Pile, move: str, draw: int) -> tuple[Pile, Pile]:
    if move == DRAW:
        if not stock:
            raise IllegalMoveError("draw: the stock is empty")
        return stock[:-draw], waste + stock[-draw:][::-1]
    if stock or not waste:
        cause = "the stock still has cards" if stock else "the waste is empty"
        raise IllegalMoveError(f"redeal: {cause}")
    return waste[::-1], ()


def _with_stock(position: Position, stock: Pile, waste: Pile) -> Position:
    reserve, tableau, up, down = position.reserve, position.tableau, position.up, position.down
    return Position(reserve, tableau, stock, waste, up, down, position.base, position.rules)


def _move_cards(position: Position, move: Move, cards: Pile) -> Position:
    reserve, waste, columns = position.reserve, position.waste, list(position.tableau)
    homes = {"up": list(position.up), "down": list(position.down)}
    suit = SUITS.index(cards[0][1])

    if move.source == "w":
        waste = waste[:-1]
    elif move.source == "r":
        reserve = reserve[:-1]
    elif move.source in COLUMN_NAMES:
        index = COLUMN_NAMES.index(move.source)
        columns[index] = columns[index][: -move.size]
        if not columns[index]:
            reserve, columns[index] = reserve[:-1], reserve[-1:]
    else:
        homes[move.source[:-1]][suit] -= 1

    if move.target in SIDES:
        homes[move.target][suit] += 1
    else:
        columns[COLUMN_NAMES.index(move.target)] += cards

    up, down = tuple(homes["up"]), tuple(homes["down"])
    stock, base, rules = position.stock, position.base, position.rules
    return Position(reserve, tuple(columns), stock, waste, up, down, base, rules)
