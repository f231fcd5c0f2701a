"""Why a lost position is lost: searches of easier games find the cards that can never move.

Proof: Knots.
"""

from dataclasses import replace

from lafayette._analysis.reasons import CAUSES, PASSES, PILES, Cause, Explanation, Knot, explanation
from lafayette._engine.flags import UNWINNABLE, WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.cards import Card, Pile
from lafayette._game.piles import talon
from lafayette._game.position import Position

__all__ = ["CAUSES", "PILES", "Cause", "Explanation", "Knot", "explain_loss", "explanation"]

_NODES_A_QUESTION = 40_000
_NODES_IN_ALL = 500_000


def explain_loss(searcher: Searcher, position: Position) -> Explanation:
    """Explain a position that is known to be lost, with a small, fixed amount of search."""
    if position.rules.passes and _is_won_with_more_passes(position):
        reason = "The passes through the stock run out. With no limit on them, the game can be won."
        return Explanation(Cause(PASSES, pile="stock"), reason, {})
    return explanation(position, find_knot(searcher, position))


def _is_won_with_more_passes(position: Position) -> bool:
    rules = replace(position.rules, passes=None)
    searcher = Searcher(rules, SearchFlags(max_nodes=_NODES_A_QUESTION, memory=16))
    return searcher.solve(replace(position, rules=rules, redeals=None)).verdict == WINNABLE


def find_knot(searcher: Searcher, position: Position) -> Knot:
    """Find the shortest start of the stock whose order loses the game, and the cards it traps."""
    finder, drawn = _Finder(searcher, position), talon(position)
    front = finder.fewest_in_order(len(drawn))
    size = len(drawn) if front is None else front
    in_reserve = finder.stuck_in_reserve(size)
    bottoms = (column[0] for column in position.tableau if column)
    others = (card for card in (*drawn[:size], *bottoms) if finder.loses(size, card))
    return Knot(front, (*in_reserve, *others))


class _Finder:
    """Searches relaxed games, in which only the first `front` stock cards keep their order."""

    def __init__(self, searcher: Searcher, position: Position) -> None:
        self.searcher, self.position, self.nodes_left = searcher, position, _NODES_IN_ALL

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
        """Return the first card that never leaves the reserve, and all those beneath it."""
        from_the_top = self.position.reserve[::-1]
        for depth, card in enumerate(from_the_top):
            if self.loses(front, card):
                return from_the_top[depth:]
        return ()

    def loses(self, front: int, card: Card | None = None) -> bool:
        """Return whether the relaxed game is proved lost or, given a card, never frees it."""
        nodes = min(_NODES_A_QUESTION, self.nodes_left)
        answer = self.searcher.relaxed(self.position, front, card, nodes)
        self.nodes_left -= answer.nodes
        return answer.verdict == UNWINNABLE
