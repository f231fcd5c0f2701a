"""Shortening a win: in card moves first, and then in turns of the stock."""

from typing import NamedTuple

from lafayette._engine.flags import UNWINNABLE, WINNABLE
from lafayette._engine.searcher import Decision, Searcher
from lafayette._game.moves import Move
from lafayette._game.narration import card_moves
from lafayette._game.position import Position, cards_left

_PROBES_FOR_MOVES = 60
_PROBES_FOR_TURNS = 24
_PROBE_NODES = 3_000
_PROOF_NODES = 60_000


class ShortWin(NamedTuple):
    moves: list[Move]
    lower_bound: int
    """Every win needs this many card moves."""

    @property
    def is_shortest(self) -> bool:
        return card_moves(self.moves) == self.lower_bound


def _effort(moves: list[Move]) -> tuple[int, int]:
    return card_moves(moves), len(moves)


def shorten(searcher: Searcher, position: Position, moves: list[Move]) -> ShortWin:
    """The best win that a small, fixed effort finds."""
    shortener = _Shortener(searcher, position, ShortWin(moves, cards_left(position)))
    shortener.probe_for_fewer_moves()
    shortener.raise_lower_bound(_PROOF_NODES)
    shortener.probe_for_fewer_turns()
    return shortener.best


def search_for_shortest(searcher: Searcher, position: Position, best: ShortWin) -> ShortWin:
    """Spend the searcher's whole budget on a proof that a win is the shortest."""
    shortener = _Shortener(searcher, position, best)
    shortener.raise_lower_bound(searcher.flags.max_nodes)
    if shortener.best.moves != best.moves:
        shortener.probe_for_fewer_turns()
    return shortener.best


class _Shortener:
    """Counts in detours: the card moves beyond the one that takes each card home."""

    def __init__(self, searcher: Searcher, position: Position, best: ShortWin) -> None:
        self.searcher, self.position, self.best = searcher, position, best
        self.floor = cards_left(position)

    @property
    def detours(self) -> int:
        return card_moves(self.best.moves) - self.floor

    def probe_for_fewer_moves(self) -> None:
        for variation in range(_PROBES_FOR_MOVES):
            if self.detours:
                # A tight limit is met more easily than one that leaves room to wander.
                limit = self.detours - 1 if variation % 2 else self.detours // 2
                self._look(limit, _PROBE_NODES, variation)

    def probe_for_fewer_turns(self) -> None:
        for variation in range(_PROBES_FOR_TURNS if self.floor else 0):
            self._look(self.detours, _PROBE_NODES, variation)

    def raise_lower_bound(self, nodes: int) -> None:
        """Rule out each number of detours in turn, by a complete search. Proof: Shortest wins."""
        while not self.best.is_shortest and nodes > 0:
            detours = self.best.lower_bound - self.floor
            found = self._look(detours, nodes)
            if found.verdict != UNWINNABLE:
                return
            self.best = self.best._replace(lower_bound=self.best.lower_bound + 1)
            nodes -= found.nodes

    def _look(self, detours: int, nodes: int, variation: int | None = None) -> Decision:
        found = self.searcher.win_within(self.position, detours, nodes, variation)
        if found.verdict == WINNABLE:
            moves = min(self.best.moves, found.moves, key=_effort)
            self.best = self.best._replace(moves=moves)
        return found
