"""The score of a position: the most cards that any line of play brings home."""

from functools import partial
from operator import attrgetter
from typing import NamedTuple

from lafayette._analysis.short_wins import short_win, shorten
from lafayette._engine.flags import UNWINNABLE, WINNABLE
from lafayette._engine.lines import ALL_HOME, LineSearch, Reached, require_win, verdict_of
from lafayette._engine.searcher import Searcher
from lafayette._errors import IllegalMoveError, SolverError
from lafayette._game.game import after
from lafayette._game.moves import Move
from lafayette._game.piles import cards_left
from lafayette._game.position import Position

_QUICK_NODES = 2_000
_NARROW, _WIDER = 16, (128, 1024)  # Widths of the beam.
_MOST_DETOURS = 100


class Score(NamedTuple):
    """The most cards that a line was found to bring home, with those that were there already."""

    most_home: int
    proved: bool
    """Whether a complete search has ruled out more."""
    moves: list[Move]
    """The line, which has been replayed in the plain engine."""


def best_score(searcher: Searcher, position: Position) -> Score:
    """Return the score that `solve` gives for a valid position.

    A proved score makes a verdict needless, so the search for a win is brief until that fails.
    """
    nodes = min(_QUICK_NODES, searcher.flags.max_nodes)
    verdict = verdict_of(searcher, position, check=False, nodes=nodes)
    if verdict == WINNABLE:
        return _score_of_win(searcher, position) or score_without_win(searcher, position)
    score = score_without_win(searcher, position)
    if verdict == UNWINNABLE or (score.proved and score.most_home < ALL_HOME):
        return score
    return _score_of_win(searcher, position) or score


def _score_of_win(searcher: Searcher, position: Position) -> Score | None:
    win = short_win(searcher, position)
    return None if win is None else Score(ALL_HOME, True, win)


def score_without_win(searcher: Searcher, position: Position) -> Score:
    """Find the score of a position for which no win is known, on the searcher's budget.

    A narrow beam sets a score to beat, and a depth-first search then finds the best. Its own line
    may wander, so wider beams look for a short one first.
    """
    search, nodes = LineSearch(searcher, position), searcher.flags.max_nodes
    beam = partial(search.beam, detours=_MOST_DETOURS, nodes=max(nodes // 10, 1))
    line = beam(_NARROW)
    record = line if line.home == ALL_HOME else search.most_home(line.home + 1, ALL_HOME, nodes)
    if record.home == ALL_HOME:
        return Score(ALL_HOME, True, require_win(position, shorten(search, record.moves).moves))
    for width in _WIDER:
        if line.home < record.home or not record.is_complete:
            line = max(line, beam(width), key=attrgetter("home"))
    if line.home < record.home:
        wandering = search.most_home(record.home, record.home, nodes)
        line = wandering if wandering.moves else line
    proved = line.home == ALL_HOME or (record.is_complete and line.home >= record.home)
    return Score(line.home, proved, _replayed(position, line))


def _replayed(position: Position, line: Reached) -> list[Move]:
    try:
        home = ALL_HOME - cards_left(after(position, line.moves))
    except IllegalMoveError as error:
        raise SolverError(f"a line does not replay ({error}) in {position.to_dict()}") from error
    if home != line.home:
        raise SolverError(f"a line brings {home} cards home, not {line.home}: {position.to_dict()}")
    return line.moves
