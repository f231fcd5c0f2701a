"""Playing by naming cards: "the 7♥ goes up", with the turns of the stock that it takes."""

from lafayette._errors import IllegalMoveError
from lafayette._game.cards import Card
from lafayette._game.moves import Move, card_move
from lafayette._game.piles import column_names
from lafayette._game.position import Position, foundation, turn_until


class Table:
    """A game in progress, and the moves made so far. The rules engine checks every one."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.moves: list[Move] = []

    def play(self, move: Move) -> None:
        self.position = self.position.play(move)
        self.moves.append(move)

    def move(self, card: Card, target: str) -> None:
        """Move a card, with all that lies on it, from wherever it is."""
        source, size = self._reach(card)
        self.play(card_move(source, target, size))

    def turn_to(self, card: Card) -> None:
        """Turn the stock until the card tops the waste."""
        turns, self.position = turn_until(self.position, card)
        self.moves += turns

    def column_showing(self, card: Card | None) -> str:
        """The column with this card on top; with None, an empty one."""
        for name, column in zip(column_names(self.position), self.position.tableau, strict=True):
            if (column[-1] if column else None) == card:
                return name
        raise IllegalMoveError(f"no column shows {card or 'a space'}")

    def _reach(self, card: Card) -> tuple[str, int]:
        """Make the card playable. Returns its source, and how many cards move with it."""
        position = self.position
        if card in position.stock or card in position.waste:
            self.turn_to(card)
            return "w", 1
        for name, column in zip(column_names(position), position.tableau, strict=True):
            if card in column:
                return name, len(column) - column.index(card)
        if card in position.reserve:
            if card != position.reserve[-1]:
                raise IllegalMoveError(f"{card} is not the top of the reserve")
            return "r", 1
        suit = card[1]
        side, other = ("up", "down") if card in foundation(position, "up", suit) else ("down", "up")
        while foundation(self.position, side, suit)[-1] != card:
            self.play(card_move(side + suit, other))
        return side + suit, 1
