"""A person's game in progress: the moves so far, and what the player has seen."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from itertools import chain, repeat
from typing import NamedTuple

from lafayette._errors import IllegalMoveError, InputError
from lafayette._game.cards import UNSEEN, Card, Pile, pretty
from lafayette._game.moves import DRAW, Move
from lafayette._game.position import Position
from lafayette._game.validity import faults
from lafayette._players.view import face_up, filled, named_cards, view_of


class Place(NamedTuple):
    """Where a card lies: ``reserve`` or ``waste``, and how many cards are under it."""

    pile: str
    depth: int
    on_top: bool


class Sitting:
    """`start` is the deal as far as we know it, and `position` is where `moves` lead from it.

    With real cards we know only what the player has told us: `told` at the start, and then each
    card as it turns up. Otherwise `told` is None, and we know more than the player does.
    """

    start: Position
    position: Position
    moves: list[Move]
    _seen: set[Card]

    def __init__(
        self, start: Position, seed: int | None = None, told: Iterable[Card] | None = None
    ) -> None:
        self.seed = seed
        self.told = None if told is None else frozenset(told)
        self._replay(start, [])

    @staticmethod
    def with_real_cards(start: Position) -> "Sitting":
        return Sitting(start, told=named_cards(start))

    @property
    def view(self) -> Position:
        return view_of(self.position, self._seen)

    def play(self, move: Move) -> None:
        covered = len(self.position.waste)
        self.position = self.position.play(move)
        self.moves.append(move)
        self._seen.update(face_up(self.position))
        self._just_turned = len(self.position.waste) - covered if move == DRAW else 0

    def go_back(self, moves: int, *, forget: bool) -> None:
        """Keep only this many moves. With `forget`, later real cards will be asked for again."""
        self._replay(self.start, self.moves[:moves])
        if forget and self.told is not None:
            self._replay(view_of(self.start, self._seen), self.moves)

    def unnamed(self) -> list[Place]:
        """The real cards that have just turned up, for the player to name."""
        piles = {"reserve": self.position.reserve, "waste": self.position.waste}
        showing = {"reserve": 1, "waste": max(self._just_turned, 1)}
        return [
            Place(name, depth, depth == len(cards) - 1)
            for name, cards in piles.items()
            for depth, card in enumerate(cards)
            if card == UNSEEN and depth >= len(cards) - showing[name]
        ]

    def name(self, place: Place, card: Card) -> None:
        # No unnamed card ever moves, so the nth of them now is the nth of the start.
        earlier = self.position.reserve
        if place.pile == "waste":
            earlier += self.position.waste[: place.depth]
        else:
            earlier = earlier[: place.depth]
        supply = [UNSEEN] * earlier.count(UNSEEN) + [card]
        self._replay(filled(self.start, chain(supply, repeat(UNSEEN))), self.moves)

    def rename(self, wrong: Card, right: Card) -> None:
        """Mend a real card that was named wrongly. If both have been named, they change places."""
        if self.told is None:
            raise InputError("only real cards can be named wrongly")
        if wrong not in named_cards(self.start):
            raise InputError(f"you have named no {pretty(wrong)}")
        names = {wrong: right, right: wrong}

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
            reduce(Position.play, self.moves, start)
        except IllegalMoveError as error:
            raise InputError(f"then a move was illegal ({error}); undo it first") from None
        self.told = frozenset(renamed(self.told))
        self._replay(start, self.moves)

    def _replay(self, start: Position, moves: list[Move]) -> None:
        self.start = self.position = start
        self.moves = []
        self._seen = {*face_up(start), *(self.told or ())}
        self._just_turned = 0
        for move in moves:
            self.play(move)
