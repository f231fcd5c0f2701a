"""The smallest knot that a little search finds in a lost position. Proof: Knots.

Each claim is a loss in a relaxed game with a narrower goal, so it is proved as a verdict is.
"""

from dataclasses import replace
from typing import NamedTuple

from lafayette._engine.flags import UNWINNABLE, WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.cards import Card, Pile
from lafayette._game.position import Position, talon

_NODES_A_QUESTION = 40_000
_NODES_IN_ALL = 500_000


class Knot(NamedTuple):
    front: int | None
    """The game is lost with only this many cards of the stock kept in order. None: all of them."""
    stuck: Pile
    """Cards that can never leave the reserve, the stock, or the bottom of a column."""
    needs_more_passes: bool = False
    """Whether the game is won once the limit on passes is lifted. There is then no knot."""


def find_knot(searcher: Searcher, position: Position) -> Knot:
    if position.rules.passes and _is_won_with_more_passes(position):
        return Knot(None, (), needs_more_passes=True)
    finder, drawn = _Finder(searcher, position), talon(position)
    front = finder.fewest_in_order(len(drawn))
    size = len(drawn) if front is None else front
    in_reserve = finder.stuck_in_reserve(size)
    others = (card for card in (*drawn[:size], *finder.bottoms) if finder.loses(size, card))
    return Knot(front, (*in_reserve, *others))


def _is_won_with_more_passes(position: Position) -> bool:
    rules = replace(position.rules, passes=None)
    searcher = Searcher(rules, SearchFlags(max_nodes=_NODES_A_QUESTION, memory=16))
    return searcher.solve(replace(position, rules=rules, redeals=None)).verdict == WINNABLE


class _Finder:
    def __init__(self, searcher: Searcher, position: Position) -> None:
        self.searcher, self.position, self.nodes_left = searcher, position, _NODES_IN_ALL
        self.bottoms = tuple(column[0] for column in position.tableau if column)

    def fewest_in_order(self, talon_size: int) -> int | None:
        for front in range(0, talon_size, 3):
            if self.loses(front):
                while front and self.loses(front - 1):
                    front -= 1
                return front
            if self.nodes_left < _NODES_IN_ALL // 2:
                break
        return None

    def stuck_in_reserve(self, front: int) -> Pile:
        """The first card that never leaves the reserve, and so all beneath it."""
        from_the_top = self.position.reserve[::-1]
        for depth, card in enumerate(from_the_top):
            if self.loses(front, card):
                return from_the_top[depth:]
        return ()

    def loses(self, front: int, card: Card | None = None) -> bool:
        nodes = min(_NODES_A_QUESTION, self.nodes_left)
        answer = self.searcher.relaxed(self.position, front, card, nodes)
        self.nodes_left -= answer.nodes
        return answer.verdict == UNWINNABLE
