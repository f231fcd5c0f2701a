"""A game in progress: its moves, undo and redo, and what the player has seen."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, repeat
from typing import NamedTuple

from lafayette._errors import IllegalMoveError, InputError, quoted
from lafayette._game.cards import DECK, UNSEEN, Card, Pile, pretty
from lafayette._game.moves import DRAW, Move, card_move, parse_move
from lafayette._game.piles import cards_left, column_names, foundation
from lafayette._game.position import Position, turn_until
from lafayette._game.validity import faults
from lafayette._game.view import face_up, filled, named_cards, view_of


class Place(NamedTuple):
    """Where a card lies: ``reserve`` or ``waste``, and how many cards are under it."""

    pile: str
    depth: int
    on_top: bool


class Game:
    """A position and the moves played from it. The rules engine checks every move.

    `position` is where `moves` lead from `start`, and `view` is the part of it that the player
    has seen. `undone` holds the moves that `redo` would play, next first.
    """

    def __init__(
        self,
        start: Position,
        moves: Iterable[str] = (),
        *,
        seed: int | None = None,
        known: Iterable[Card] | None = None,
    ) -> None:
        if not isinstance(start, Position):
            raise InputError(f"expected a Position, such as deal(1) gives, not {quoted(start)}")
        self.start = self.position = start
        self.seed = seed
        self.known = None if known is None else frozenset(known)
        self.moves: list[Move] = []
        self.undone: list[Move] = []
        # Both are brought up to date when they are asked for: most lines of play never ask.
        self._positions = [start]
        self._seen: set[Card] = set()
        self._looked_at = 0
        if moves != ():
            self.play_all(moves)

    @staticmethod
    def with_real_cards(start: Position) -> "Game":
        """Start a game with real cards, whose `start` has ``??`` for those not yet seen.

        `known` holds the cards that were known before the first move, and `name` fills in the
        others as they turn up. In any other game `known` is None.
        """
        return Game(start, known=named_cards(start))

    def __repr__(self) -> str:
        deal = f"deal {self.seed}, " if self.seed else ""
        return f"<Game: {deal}{len(self.moves)} moves, {cards_left(self.position)} cards left>"

    def copy(self) -> "Game":
        """Return an independent copy of the game."""
        other = Game(self.start, seed=self.seed, known=self.known)
        other.position, other._positions = self.position, self._positions.copy()
        other.moves, other.undone = self.moves.copy(), self.undone.copy()
        other._seen, other._looked_at = self._seen.copy(), self._looked_at
        return other

    @property
    def positions(self) -> list[Position]:
        """The start, and the position after each move."""
        for move in self.moves[len(self._positions) - 1 :]:
            self._positions.append(self._positions[-1].play(move))
        return self._positions

    @property
    def seen(self) -> frozenset[Card]:
        """The cards of the reserve, stock and waste that have shown during `moves`."""
        return frozenset(self._seen_so_far())

    @property
    def view(self) -> Position:
        """The position with ``??`` for each card that the player has not seen."""
        return view_of(self.position, self._seen_so_far())

    def _seen_so_far(self) -> set[Card]:
        if not self._looked_at:
            self._seen = set(self.known or ())
        for position in self.positions[self._looked_at :]:
            self._seen.update(face_up(position))
        self._looked_at = len(self._positions)
        return self._seen

    def play(self, move: str) -> None:
        """Make a move, or raise `IllegalMoveError`. A new move discards those that were undone."""
        move = parse_move(move)
        self.position = self.position.play(move)
        self._record([move])

    def play_all(self, moves: Iterable[str]) -> None:
        """Make each move. An error gives the number of the first that is illegal."""
        if isinstance(moves, str | bytes) or not isinstance(moves, Iterable):
            raise InputError(f"give a list of moves, not {quoted(moves)}")
        for number, move in enumerate(moves, 1):
            try:
                self.play(move)
            except IllegalMoveError as error:
                raise IllegalMoveError(f"move {number}: {error}") from None

    def undo(self, count: int = 1) -> None:
        """Take back `count` moves. Each turn of the stock counts as one."""
        self.go_to(len(self.moves) - count)

    def redo(self, count: int = 1) -> None:
        """Replay `count` of the moves that were taken back."""
        self.go_to(len(self.moves) + count)

    def go_to(self, count: int) -> None:
        """Undo or redo until this many moves stand. With 0, the game starts again."""
        line = self.moves + self.undone
        if not 0 <= count <= len(line):
            raise InputError(f"there are not that many moves to {'redo' if count > 0 else 'undo'}")
        if count < len(self.moves):
            self._positions = self._positions[: count + 1]
            self._looked_at = 0
        self.moves, self.undone = line[:count], line[count:]
        self.position = self.positions[-1]

    def _record(self, moves: list[Move]) -> None:
        self.moves += moves
        if len(self._positions) == len(self.moves) and moves:
            self._positions.append(self.position)
        if self.undone:
            self.undone = self.undone[len(moves) :] if self.undone[: len(moves)] == moves else []

    # Playing by naming cards: "the 7♥ goes up", with the turns of the stock that it takes.

    def move(self, card: Card, target: str) -> None:
        """Move a card, with all that lies on it, from wherever it is."""
        source, size = self._reach(card)
        self.play(card_move(source, target, size))

    def turn_to(self, card: Card) -> None:
        """Turn the stock until the card tops the waste."""
        turns, self.position = turn_until(self.position, card)
        self._record(list(turns))

    def column_showing(self, card: Card | None) -> str:
        """Return the name of the column with this card on top, or for None of an empty one."""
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

    # Real cards

    def unnamed(self) -> list[Place]:
        """Return the real cards that have just turned up, for the player to name."""
        turned = 1
        if self.moves[-1:] == [DRAW]:
            turned = len(self.position.waste) - len(self.positions[-2].waste)
        piles = (("reserve", self.position.reserve, 1), ("waste", self.position.waste, turned))
        return [
            Place(name, depth, depth == len(cards) - 1)
            for name, cards, showing in piles
            for depth, card in enumerate(cards)
            if card == UNSEEN and depth >= len(cards) - showing
        ]

    def name(self, place: Place, card: Card) -> None:
        """Say which real card lies in one of the `unnamed` places."""
        if card not in DECK:
            raise InputError(f"{quoted(card)} is not a card")
        if card in named_cards(self.start):
            raise InputError(f"the {pretty(card)} has been seen already")
        # No unnamed card ever moves, so the nth of them now is the nth of the start.
        earlier = self.position.reserve
        if place.pile == "waste":
            earlier += self.position.waste[: place.depth]
        else:
            earlier = earlier[: place.depth]
        supply = [UNSEEN] * earlier.count(UNSEEN) + [card]
        self._restate(filled(self.start, chain(supply, repeat(UNSEEN))))

    def rename(self, wrong: Card, right: Card) -> None:
        """Correct a real card that was named wrongly. If both are named, they change places.

        If `right` is ``??``, the name is forgotten.
        """
        if self.known is None:
            raise InputError("only real cards can be named wrongly")
        if wrong not in named_cards(self.start):
            raise InputError(f"you have named no {pretty(wrong)}")
        names = {wrong: right} if right == UNSEEN else {wrong: right, right: wrong}

        def renamed(cards: Iterable[Card]) -> Pile:
            return tuple(names.get(card, card) for card in cards)

        start = replace(
            self.start,
            reserve=renamed(self.start.reserve),
            tableau=tuple(map(renamed, self.start.tableau)),
            stock=renamed(self.start.stock),
            waste=renamed(self.start.waste),
        )
        if start == self.start or faults(start, allow_unseen=True):
            raise InputError(f"the {pretty(right)} cannot have been in that place")
        try:
            self._restate(start)
        except IllegalMoveError as error:
            cause = str(error).split(": ", 2)[-1]
            advice = "undo the moves back to that one, and correct the card again"
            raise InputError(f"then a move was illegal ({cause}): {advice}") from None
        self.known = frozenset(renamed(self.known)) - {UNSEEN}
        self.undone = []

    def _restate(self, start: Position) -> None:
        """Replay the same moves from a start in which more cards are named."""
        self._positions = Game(start, self.moves).positions
        self.start, self.position = start, self._positions[-1]
        self._looked_at = 0


def after(position: Position, moves: Iterable[str]) -> Position:
    """Return the position that the moves lead to."""
    return Game(position, moves).position
