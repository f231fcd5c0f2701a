"""What a player can do next, and where each thing leads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import Any

from lafayette._analysis.judge import Judge
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, WINNABLE
from lafayette._game.moves import Move
from lafayette._game.narration import describe, narrate
from lafayette._game.position import Position, turnings

Line = tuple[Move, ...]


@dataclass(frozen=True)
class Choice:
    """One move, or the turns that show a card of the stock and the move that plays it."""

    line: Line
    text: str
    verdict: str
    """Of the position that it leads to."""
    distinct: bool
    """False if it only reorders the columns, or does what an earlier choice does but for that."""

    @property
    def move(self) -> Move:
        return self.line[-1]

    def to_dict(self) -> dict[str, Any]:
        return {
            "move": str(self.move),
            "line": [str(move) for move in self.line],
            "text": self.text,
            "verdict": self.verdict,
            "distinct": self.distinct,
        }


def choices(position: Position, verdict: str, win: Sequence[Move], judge: Judge) -> list[Choice]:
    """Every legal move, then every play that turning offers. `verdict` and `win` are known."""
    lines = [*((move,) for move in position.legal_moves()), *_plays_after_turning(position)]
    verdicts = {_unordered(position): verdict}
    found = []
    for line in lines:
        after = reduce(Position.play, line, position)
        distinct = _unordered(after) not in verdicts
        if distinct:
            known = _without_search(position, verdict, win, line)
            verdicts[_unordered(after)] = known or judge.decide(after).verdict
        found.append(Choice(line, _in_words(position, line), verdicts[_unordered(after)], distinct))
    return found


def _without_search(
    position: Position, verdict: str, win: Sequence[Move], line: Line
) -> str | None:
    if verdict == UNWINNABLE:
        return UNWINNABLE
    if line == tuple(win[: len(line)]):
        return WINNABLE
    after = reduce(Position.play, line, position)
    reversible = any(turned == position for _, turned in turnings(after)) or any(
        _unordered(after.play(move)) == _unordered(position) for move in after.legal_moves()
    )
    return verdict if reversible and verdict != UNKNOWN else None


def _plays_after_turning(position: Position) -> Iterator[Line]:
    for turns, turned in islice(turnings(position), 1, None):
        yield from ((*turns, move) for move in turned.legal_moves() if move.source == "w")


def _unordered(position: Position) -> Position:
    return replace(position, tableau=tuple(sorted(position.tableau)))


def _in_words(position: Position, line: Line) -> str:
    return narrate(position, line)[0].text if line[-1].target else describe(position, line[0])
