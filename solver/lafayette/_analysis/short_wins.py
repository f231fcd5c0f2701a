"""Shortening a win, and proving that no win is shorter.

A win is measured in card moves, and then in turns of the stock. Every card left must go home, and
any further card move is a *detour*.
"""

from itertools import accumulate
from typing import NamedTuple

from lafayette._engine.flags import WINNABLE
from lafayette._engine.lines import ALL_HOME, LineSearch, Reached, require_win
from lafayette._engine.searcher import Searcher
from lafayette._formats.narration import card_moves
from lafayette._game.game import after
from lafayette._game.moves import Move
from lafayette._game.piles import cards_left
from lafayette._game.position import Position

_NARROW, _WIDE, _WIDER, _WIDEST = 24, 96, 768, 4096  # Widths of the beam.
_MANY_DETOURS, _MOST_BEAM_DETOURS = 60, 250
_BEAM_NODES = 300_000
_PROOF_NODES = 13_000


class ShortWin(NamedTuple):
    """The shortest win that is known, and how much shorter one could be."""

    moves: list[Move]
    lower_bound: int
    """Every win needs at least this many card moves."""

    @property
    def is_shortest(self) -> bool:
        return card_moves(self.moves) == self.lower_bound


def short_win(searcher: Searcher, position: Position) -> list[Move] | None:
    """Return the checked win that `solve` gives for a valid position, or None if it finds none."""
    search = LineSearch(searcher, position)
    found = search.decide(check=True)
    if found.verdict != WINNABLE:
        return None
    return require_win(position, shorten(search, found.moves).moves)


def shorten(search: LineSearch, moves: list[Move]) -> ShortWin:
    """Shorten a win with a small, fixed effort. The caller must replay the result."""
    best = ShortWin(_rewritten(search, moves), cards_left(search.position))
    best = _with_higher_bound(search, best, _PROOF_NODES)
    if best.is_shortest:
        return best
    return _better(best, search.beam(_WIDE, _detours(search, best.moves) - 1, _BEAM_NODES))


def search_for_shortest(search: LineSearch, best: ShortWin) -> ShortWin:
    """Spend the searcher's whole budget on the shortest win. The caller must replay the result."""
    if best.is_shortest:
        return best
    nodes = search.searcher.flags.max_nodes
    reached = search.beam(_WIDEST, _detours(search, best.moves), nodes // 4)
    return _with_higher_bound(search, _better(best, reached), nodes - reached.nodes)


def _rewritten(search: LineSearch, moves: list[Move]) -> list[Move]:
    """Replace as much of a win as the beam can: all of it, or else all but its hard opening."""
    if win := _with_new_end(search, moves, 0, _NARROW):
        return win
    is_long = _detours(search, moves) > _MANY_DETOURS
    if is_long:
        moves = _straightened(search, moves)
    for eighths in range(8):
        width = _WIDER if is_long and not eighths else _WIDE
        if win := _with_new_end(search, moves, len(moves) * eighths // 8, width):
            return win
    return moves


def _with_new_end(search: LineSearch, moves: list[Move], kept: int, width: int) -> list[Move]:
    """Keep the first moves of a win and let the beam finish it. Return no moves if it cannot."""
    opening = moves[:kept]
    rest = LineSearch(search.searcher, after(search.position, opening)) if kept else search
    reached = rest.beam(width, _detours(rest, moves[kept:]), _BEAM_NODES)
    return min(moves, opening + reached.moves, key=_length) if reached.home == ALL_HOME else []


def _straightened(search: LineSearch, moves: list[Move]) -> list[Move]:
    """Look for a shorter win that plays the cards of the stock in the same order as this one."""
    steps = zip(accumulate(moves, Position.play, initial=search.position), moves, strict=False)
    plays = tuple(before.waste[-1] for before, move in steps if move.source == "w")
    for width in (_WIDE, _WIDER):
        reached = search.beam(width, _detours(search, moves), 2 * _BEAM_NODES, plays=plays)
        if reached.home == ALL_HOME:
            return min(moves, reached.moves, key=_length)
    return moves


def _with_higher_bound(search: LineSearch, best: ShortWin, nodes: int) -> ShortWin:
    """Rule out each number of detours in turn, by a complete search. Proof: Shortest wins."""
    while not best.is_shortest and nodes > 0:
        reached = search.win_within(best.lower_bound - cards_left(search.position), nodes)
        if not reached.is_complete:
            return _better(best, reached)
        best, nodes = best._replace(lower_bound=best.lower_bound + 1), nodes - reached.nodes
    return best


def _better(best: ShortWin, reached: Reached) -> ShortWin:
    if reached.home < ALL_HOME:
        return best
    return best._replace(moves=min(best.moves, reached.moves, key=_length))


def _detours(search: LineSearch, win: list[Move]) -> int:
    """Return the limit of detours for a beam that is to match this win."""
    return min(card_moves(win) - cards_left(search.position), _MOST_BEAM_DETOURS)


def _length(moves: list[Move]) -> tuple[int, int]:
    return card_moves(moves), len(moves)
