"""Searches for lines of play from one position: any win, a short win, or the most cards home.

Their moves have not been replayed in the plain engine, so that a caller who looks through many
lines pays for that only once.
"""

from typing import NamedTuple

from lafayette._engine.certificates import moves_of
from lafayette._engine.certificates import require_win as require_win
from lafayette._engine.flags import LOST, METHODS, OPEN, VERDICTS, WON
from lafayette._engine.packing import card_numbers, pack_positions
from lafayette._engine.searcher import Decision, Searcher
from lafayette._game.cards import Pile
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._kernel.context import ALL_HOME as ALL_HOME
from lafayette._kernel.context import ANY_LENGTH, LAYOUT, MOST_DETOURS, Layout


class Reached(NamedTuple):
    """How far a search for a line got."""

    home: int
    """The most cards at home in any position that it reached."""
    moves: list[Move]
    """The line to that position. A depth-first search keeps one only if it reaches its goal."""
    nodes: int
    is_complete: bool = False
    """Whether the search tried every line within its limit of detours."""


def verdict_of(
    searcher: Searcher, position: Position, *, check: bool, nodes: int | None = None
) -> str:
    """Decide a valid position without working out the moves, on `nodes` or the whole budget."""
    layout, nodes = searcher.packed([position]), nodes or searcher.flags.max_nodes
    return VERDICTS[searcher.workspace.run("decide_layout", layout, check=check, max_nodes=nodes)]


class LineSearch:
    """Searches from one valid position.

    A *detour* is a card move beyond the one that each card needs to go home.
    """

    def __init__(self, searcher: Searcher, position: Position) -> None:
        self.searcher, self.position = searcher, position
        self._layout = pack_positions([position])
        self._run, self._context = searcher.workspace.run, searcher.context

    def decide(self, *, check: bool) -> Decision:
        """Decide the position. With `check`, the checker must accept the verdict."""
        verdict = self._run("decide_layout", self.searcher.packed([self.position]), check=check)
        method, nodes = METHODS[self._context.method], self._context.nodes
        moves = self._moves() if verdict == WON else []
        return Decision(VERDICTS[verdict], method, nodes, moves, check and verdict != OPEN)

    def beam(
        self, width: int, detours: int, nodes: int, *, few_turns: bool = True, plays: Pile = ()
    ) -> Reached:
        """Look for the most cards home, with few detours, by a beam search.

        `plays` may give the order in which all cards of the stock and waste are to be played.
        """
        numbers, by_size = card_numbers(self.position.base), dict(enumerate(plays[::-1], 1))
        for size in range(len(self._context.beam_plays)):
            self._context.beam_plays[size] = 1 << numbers[by_size[size]] if size in by_size else 0
        settings = {"max_nodes": nodes, "counting_moves": True, "counting_turns": few_turns}
        return self._line_to(self._run("beam_for_line", self._layout, width, detours, **settings))

    def win_within(self, detours: int, nodes: int) -> Reached:
        """Look for a win with at most this many detours, by a complete search."""
        most = min(detours, MOST_DETOURS)
        reached = self._depth_first(most, ALL_HOME, max_nodes=nodes, counting_moves=True)
        return reached._replace(is_complete=reached.is_complete and most == detours)

    def most_home(self, least: int, goal: int, nodes: int) -> Reached:
        """Look for `least` cards home or more, by a complete search that stops at `goal` cards."""
        return self._depth_first(ANY_LENGTH, goal, max_nodes=nodes, least_home=least)

    def _depth_first(self, detours: int, goal: int, **settings: int) -> Reached:
        verdict = self._run("search_layout", self._layout, detours, goal, **settings)
        if verdict == WON:
            return self._line_to(self._context.most_home)
        return Reached(self._context.most_home, [], self._context.nodes, verdict == LOST)

    def _line_to(self, home: int) -> Reached:
        """Read the line that was just found. If it claims a win, the checker replays it."""
        if home == ALL_HOME:
            self._run("replay_layout", self._table())
        return Reached(home, self._moves(), self._context.nodes)

    def _moves(self) -> list[Move]:
        return moves_of(self.searcher.move_numbers(self._table()))

    def _table(self) -> Layout:
        """Copy the layout, since playing a line changes it."""
        return LAYOUT.from_buffer_copy(self._layout)
