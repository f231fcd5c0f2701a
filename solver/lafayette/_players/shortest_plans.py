"""A breadth-first search for plans, in the plain rules engine alone.

A *plan* is a line of moves from a view that ends when an unseen card comes to the top of the
waste or the reserve, or when the game is won. If no card is unseen, it ends when a card leaves
the waste or the reserve. Every win starts with a plan, so a view that has none is lost.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from lafayette._game.cards import UNSEEN, Card, Pile
from lafayette._game.moves import Move
from lafayette._game.piles import talon
from lafayette._game.position import Position, turnings
from lafayette._game.view import shows_unseen


def is_irreversible(view: Position, reached: Position) -> bool:
    """Whether going from `view` to `reached` shows a new card, or uses one of waste or reserve."""
    return shows_unseen(reached) or len(_waiting(reached)) < len(_waiting(view))


def ends_plan(view: Position, reached: Position) -> bool:
    """Whether a line from `view` to `reached` has come to the end of a plan."""
    if reached.is_won:
        return True
    return shows_unseen(reached) if UNSEEN in _waiting(view) else is_irreversible(view, reached)


def cut_at(
    ends: Callable[[Position, Position], bool], view: Position, moves: Sequence[Move]
) -> list[Move]:
    """Return the moves up to the first after which `ends` holds, or all of them."""
    reached = view
    for count, move in enumerate(moves, 1):
        reached = reached.play(move)
        if ends(view, reached):
            return list(moves[:count])
    return list(moves)


def _waiting(position: Position) -> Pile:
    return position.reserve + position.stock + position.waste


class ShortestPlans:
    """The plans from a view, those with the fewest card moves first.

    The search expands at most `limit` positions. It turns the stock only just before a move from
    the waste, and by the fewest turns. That misses no line, because other moves do not depend on
    the stock, and fewer turns leave at least as many redeals.
    """

    def __init__(self, view: Position, limit: int) -> None:
        self._view, self._limit = view, limit
        self._queue: deque[tuple[list[Move], Position]] = deque([([], view)])
        self._reached = {view}

    @property
    def exhausted(self) -> bool:
        """Whether every position short of a plan's end has been expanded."""
        return not self._queue

    def __iter__(self) -> Iterator[list[Move]]:
        while self._queue and self._limit:
            self._limit -= 1
            line, position = self._queue[0]
            for moves, reached in _continuations(position):
                if ends_plan(self._view, reached):
                    yield [*line, *moves]
                elif reached not in self._reached:
                    self._reached.add(reached)
                    self._queue.append(([*line, *moves], reached))
            self._queue.popleft()

    def unmoved(self) -> Pile:
        """Return the cards of the reserve, the stock and the columns' bottoms that never moved."""

        def places(position: Position) -> set[tuple[Card, object]]:
            piles = {"reserve": position.reserve, "stock": talon(position)}
            held = {(card, name) for name, cards in piles.items() for card in cards}
            return held | {(pile[0], at) for at, pile in enumerate(position.tableau) if pile}

        always = {card for card, _ in set.intersection(*map(places, self._reached))}
        view = self._view
        cards = (*view.reserve[::-1], *talon(view), *(pile[0] for pile in view.tableau if pile))
        return tuple(card for card in cards if card in always)


def _continuations(position: Position) -> Iterator[tuple[Sequence[Move], Position]]:
    """Yield each card move with the turns before it, and the turns that show an unseen card."""
    for move in position.legal_moves():
        if move.target and move.source != "w":
            yield (move,), position.play(move)
    for turns, turned in turnings(position):
        if shows_unseen(turned):
            yield turns, turned
            return
        for move in turned.legal_moves():
            if move.source == "w":
                yield (*turns, move), turned.play(move)
