"""The score of a position: the most cards that any line of play brings home."""

from typing import NamedTuple

from lafayette._analysis.short_wins import short_win
from lafayette._engine.lines import ALL_HOME, LineSearch, Reached
from lafayette._engine.searcher import Searcher
from lafayette._errors import IllegalMoveError, SolverError
from lafayette._game.game import after
from lafayette._game.moves import Move
from lafayette._game.position import Position, cards_left

_WIDTHS = (16, 256, 4096)
_MOST_DETOURS = 100


class Score(NamedTuple):
    """The most cards that a line was found to bring home, with those that were there already."""

    most_home: int
    proved: bool
    """Whether a complete search has ruled out more."""
    moves: list[Move]
    """The line, which has been replayed in the plain engine."""


def best_score(searcher: Searcher, position: Position) -> Score:
    """Return the score that `solve` gives for a valid position."""
    win = short_win(searcher, position)
    return score_without_win(searcher, position) if win is None else Score(ALL_HOME, True, win)


def score_without_win(searcher: Searcher, position: Position) -> Score:
    """Find the score of a position for which no win is known, on the searcher's budget.

    A depth-first search visits every position that it can, and so finds the score. Its own line
    may wander, so beam searches look for a short one.
    """
    search, nodes = LineSearch(searcher, position), searcher.flags.max_nodes
    visited = search.reach(ALL_HOME, nodes)
    lines = [] if visited.moves is None else [visited]
    for width in _WIDTHS:
        lines.append(search.beam(width, _MOST_DETOURS, max(nodes // 10, 1)))
        if visited.is_complete and lines[-1].home == visited.home:
            break
    if visited.home > max(line.home for line in lines):
        lines.append(search.reach(visited.home, nodes))
    best = max(lines, key=lambda line: (line.home, -len(line.moves or ())))
    if visited.is_complete and best.home != visited.home:
        raise SolverError(f"two searches disagree on the score of {position.to_dict()}")
    return Score(best.home, visited.is_complete or best.home == ALL_HOME, _replayed(position, best))


def _replayed(position: Position, line: Reached) -> list[Move]:
    moves = line.moves or []
    try:
        home = ALL_HOME - cards_left(after(position, moves))
    except IllegalMoveError as error:
        raise SolverError(f"a line does not replay ({error}) in {position.to_dict()}") from error
    if home != line.home:
        raise SolverError(f"a line brings {home} cards home, not {line.home}: {position.to_dict()}")
    return moves
