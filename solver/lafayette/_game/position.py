"""The rules engine: an immutable position, its legal moves, and what each one does."""

from collections.abc import Iterator, Mapping
from typing import Any

from lafayette._errors import IllegalMoveError
from lafayette._formats.json_form import from_dict, to_dict
from lafayette._formats.layout import layout, parse_layout
from lafayette._game.cards import SUITS, UNSEEN, Card, Pile, height
from lafayette._game.moves import (
    COLUMNS,
    DRAW,
    FOUNDATION_NAMES,
    REDEAL,
    SIDES,
    Move,
    card_move,
    parse_move,
)
from lafayette._game.piles import Piles, column_names, lies_on, next_turn, waste_sizes
from lafayette._game.piles import cards_left as cards_left
from lafayette._game.piles import foundation as foundation
from lafayette._game.piles import pile as pile
from lafayette._game.piles import pile_name as pile_name
from lafayette._game.piles import talon as talon
from lafayette._game.rules import Rules


class Position(Piles):
    """All the cards on the table, and the rules that they are played by.

    Piles are listed bottom first, so the stock's last card is the next one drawn. `up` and
    `down` count the cards on the foundations, in the suit order C, D, H, S. `base` is the
    rank that starts an up foundation, which is the Ace except in Canfield. `redeals` counts
    those still allowed: None if passes are unlimited, and all of them if it is left out.

    Get one from `lafayette.deal`, `Position.from_dict` or `Position.from_text`.
    """

    __slots__ = ()

    @property
    def is_won(self) -> bool:
        return cards_left(self) == 0

    def legal_moves(self) -> list[Move]:
        """Every move that the rules allow, useful or not."""
        turn, targets = next_turn(self), (*SIDES, *column_names(self))
        return ([turn] if turn else []) + [
            card_move(source, target, len(cards))
            for source, cards in liftable(self)
            for target in targets
            if not source.startswith(target) and not _objection(self, source, cards, target)
        ]

    def play(self, move: str) -> "Position":
        """The position after a move. Raises `IllegalMoveError` if the rules forbid it."""
        if move in (DRAW, REDEAL):
            return _turn(self, move)
        move = parse_move(move)
        for name in (move.source, move.target):
            if name in COLUMNS[len(self.tableau) :]:
                raise IllegalMoveError(f"{move}: these rules have no {pile_name(name)}")
        cards = moved_cards(self, move)
        if len(cards) < move.size:
            lack = "no card" if move.size == 1 else f"fewer than {move.size} cards"
            raise IllegalMoveError(f"{move}: {pile_name(move.source)} has {lack}")
        if objection := _objection(self, move.source, cards, move.target):
            raise IllegalMoveError(f"{move}: {objection.format(card=cards[0])}")
        return _move_cards(self, move, cards)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, with the rules where they are not standard."""
        return to_dict(self)

    @staticmethod
    def from_dict(data: Mapping[str, Any], rules: Rules | None = None) -> "Position":
        """Read the JSON form. Raises `InvalidPositionError`, which lists every fault.

        `rules` are for data that states none; it is an error if the data states others.
        """
        return from_dict(Position, data, rules.to_dict() if rules else {})

    def to_text(self) -> str:
        """The text layout, as `lafayette deal` prints it."""
        return layout(self)

    @staticmethod
    def from_text(text: str, rules: Rules | None = None) -> "Position":
        """Read the text layout, as `from_dict` reads the JSON form."""
        return parse_layout(Position, text, rules.to_dict() if rules else {})

    __str__ = to_text


def moved_cards(position: Position, move: Move) -> Pile:
    """The cards that a move lifts, bottom first. A turn of the stock lifts none."""
    return pile(position, move.source)[-move.size :] if move.target else ()


def foundation_takes(position: Position, side: str, card: Card) -> bool:
    suit, card_height = SUITS.index(card[1]), height(card, position.base)
    next_height = position.up[suit] if side == "up" else 12 - position.down[suit]
    return card_height == next_height and position.rules.may_go(side, card[1], card_height)


def column_takes(position: Position, column: Pile, card: Card) -> bool:
    if column:
        return lies_on(position, card, column[-1])
    return position.rules.any_space or card[0] == "7"


def liftable(position: Position) -> Iterator[tuple[str, Pile]]:
    """Each card or run that a hand could pick up, with its source."""
    for source in ("w", "r", *column_names(position), *FOUNDATION_NAMES):
        cards = pile(position, source)
        longest = len(cards) if source in COLUMNS else min(len(cards), 1)
        for size in range(1, longest + 1):
            yield source, cards[-size:]


def _objection(position: Position, source: str, cards: Pile, target: str) -> str | None:
    """Why these cards may not go to the target, with ``{card}`` for the first; or None."""
    rules = position.rules
    if cards[0] == UNSEEN:
        return "that card has not been seen"
    if source in FOUNDATION_NAMES:
        if not rules.worry_back:
            return "these rules let no card leave a foundation"
        if rules.has_base and cards[0][0] == position.base:
            return "a card of the base rank never leaves its foundation"
        if target in SIDES and not rules.transfer:
            return "these rules allow no transfer between foundations"
    if target in SIDES:
        if len(cards) > 1:
            return "cards go home one at a time"
        if not foundation_takes(position, target, cards[0]):
            return f"the {target} foundation does not take {{card}}" + _only_way(
                position, target, cards[0]
            )
        return None
    if rules.whole_columns and source in COLUMNS and cards != pile(position, source):
        return "these rules move a column only as a whole"
    if len(cards) > 1 and rules.run_moves == "none":
        return "these rules move one card at a time"
    if len(cards) > 1 and rules.run_moves == "whole" and cards != pile(position, source):
        return "these rules move a column's top card or all of it, not a part"
    column = pile(position, target)
    if not column and rules.waste_spaces and source != "w":
        return "these rules let only the waste's card fill an empty column"
    if not column_takes(position, column, cards[0]):
        if column:
            return f"{{card}} does not go on {column[-1]}"
        return "an empty column takes only a Seven, not {card}"
    if len(cards) > 1 and not column and not rules.space_runs:
        return "these rules let an empty column take one card, not a run"
    return None


def _only_way(position: Position, side: str, card: Card) -> str:
    if position.rules.may_go(side, card[1], height(card, position.base)):
        return ""
    return f": under these rules it may only go {'down' if side == 'up' else 'up'}"


def turnings(position: Position) -> Iterator[tuple[tuple[Move, ...], Position]]:
    """The position and each other that turning alone reaches, with the fewest turns that do."""
    sizes = waste_sizes(position)
    yield (), position
    for count in range(1, len(sizes)):
        yield _turned_through(position, sizes[1 : count + 1])


def turn_until(position: Position, card: Card) -> tuple[tuple[Move, ...], Position]:
    """The fewest turns that bring the card to the top of the waste, and the position then."""
    cards, sizes = talon(position), waste_sizes(position)
    for count, size in enumerate(sizes):
        if size and cards[size - 1] == card:
            return _turned_through(position, sizes[1 : count + 1]) if count else ((), position)
    raise IllegalMoveError(f"turning the stock never shows {card}")


def _turned_through(position: Position, sizes: list[int]) -> tuple[tuple[Move, ...], Position]:
    cards, turns = talon(position), tuple(DRAW if size else REDEAL for size in sizes)
    stock, waste = cards[sizes[-1] :][::-1], cards[: sizes[-1]]
    return turns, _with_stock(position, stock, waste, redealt=0 in sizes)


def _turn(position: Position, move: str) -> Position:
    stock, waste, draw = position.stock, position.waste, position.rules.draw
    if move != next_turn(position):
        raise IllegalMoveError(f"{move}: {_why_not_turn(position, move)}")
    if move == DRAW:
        return _with_stock(position, stock[:-draw], waste + stock[-draw:][::-1])
    return _with_stock(position, waste[::-1], (), redealt=True)


def _why_not_turn(position: Position, move: str) -> str:
    if move == DRAW:
        return "the stock is empty"
    if position.stock:
        return "the stock still has cards"
    return "no redeal is left" if position.waste else "the waste is empty"


def _with_stock(position: Position, stock: Pile, waste: Pile, *, redealt: bool = False) -> Position:
    reserve, tableau, up, down = position.reserve, position.tableau, position.up, position.down
    redeals = position.redeals and position.redeals - redealt
    return Position(
        reserve, tableau, stock, waste, up, down, position.base, position.rules, redeals
    )


def _move_cards(position: Position, move: Move, cards: Pile) -> Position:
    reserve, waste, columns = position.reserve, position.waste, list(position.tableau)
    homes = {"up": list(position.up), "down": list(position.down)}
    suit = SUITS.index(cards[0][1])

    if move.source == "w":
        waste = waste[:-1]
    elif move.source == "r":
        reserve = reserve[:-1]
    elif move.source in COLUMNS:
        index = COLUMNS.index(move.source)
        columns[index] = columns[index][: -move.size]
        if not columns[index] and position.rules.refill:
            reserve, columns[index] = reserve[:-1], reserve[-1:]
    else:
        homes[move.source[:-1]][suit] -= 1

    if move.target in SIDES:
        homes[move.target][suit] += 1
    else:
        columns[COLUMNS.index(move.target)] += cards

    up, down = tuple(homes["up"]), tuple(homes["down"])
    stock, base, rules = position.stock, position.base, position.rules
    return Position(reserve, tuple(columns), stock, waste, up, down, base, rules, position.redeals)
