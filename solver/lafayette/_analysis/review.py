"""The move at which a game was thrown away.

A lost position leads only to lost ones, so a game is winnable up to some move and lost from
there on. Only a proved verdict narrows down where that is.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from lafayette._analysis.choices import Choice, choices
from lafayette._analysis.judge import Judge
from lafayette._engine.flags import DEFAULT_FLAGS, UNWINNABLE, WINNABLE, SearchFlags
from lafayette._errors import IllegalMoveError, InputError, quoted
from lafayette._game.game import Game
from lafayette._game.moves import Move, parse_move
from lafayette._game.narration import card_moves, describe
from lafayette._game.position import Position

_MOST_UNDECIDED = 16  # Each costs a whole budget.


@dataclass(frozen=True, kw_only=True)
class Review:
    status: str
    """``won``, ``still-winnable``, ``thrown-away``, ``never-winnable`` or ``undecided``."""
    played: int
    last_winnable: int | None
    """The most moves after which the game is proved winnable."""
    first_lost: int | None
    """The fewest moves after which it is proved lost. Like the two above, it counts each turn."""
    move: Move | None = None
    text: str | None = None
    position: Position | None = None
    """Just before the fatal move."""
    instead: tuple[Choice, ...] = ()
    """What would have kept the win there."""
    line: tuple[Move, ...] = field(default=(), repr=False)
    """The moves that were played."""

    @property
    def move_number(self) -> int | None:
        """The fatal move's number as `solve` prints moves."""
        return self.number_of(self.first_lost) if self.move and self.first_lost else None

    def number_of(self, count: int) -> int:
        """The printed number of the last of so many moves. A turn is part of the next card move."""
        return card_moves(self.line[: count - 1]) + 1 if count else 0

    def to_dict(self) -> dict[str, Any]:
        return {
            **{name: value for name, value in vars(self).items() if name != "line"},
            "move_number": self.move_number,
            "move": self.move and str(self.move),
            "position": self.position and self.position.to_dict(),
            "instead": [choice.to_dict() for choice in self.instead],
        }


@dataclass(frozen=True)
class Played:
    moves: list[Move]
    positions: list[Position]
    """The start, and the position after each move."""

    @staticmethod
    def of(position: Position, moves: Iterable[str]) -> "Played":
        if isinstance(moves, str | bytes) or not isinstance(moves, Iterable):
            raise InputError(f"give a list of moves, not {quoted(moves)}")
        table, positions = Game(position), [position]
        for number, move in enumerate(moves, 1):
            try:
                table.play(parse_move(move))
            except IllegalMoveError as error:
                raise IllegalMoveError(f"move {number}: {error}") from None
            positions.append(table.position)
        return Played(table.moves, positions)


def review_game(
    position: Position, moves: Iterable[str], flags: SearchFlags = DEFAULT_FLAGS
) -> Review:
    """The review alone, without an analysis of the position."""
    game, judge = Played.of(position, moves), Judge(position.rules, flags)
    return review(game, judge.decide(position).verdict, judge)


def review(game: Played, first_verdict: str, judge: Judge) -> Review:
    played = len(game.moves)
    good, bad = bracket(played, first_verdict, lambda n: judge.decide(game.positions[n]).verdict)
    found = Review(
        status="undecided",
        played=played,
        last_winnable=good,
        first_lost=bad,
        line=tuple(game.moves),
    )
    if good == played:
        return replace(found, status="won" if game.positions[-1].is_won else "still-winnable")
    if bad == 0:
        return replace(found, status="never-winnable")
    if good is None or bad != good + 1:
        return found
    position, move = game.positions[good], game.moves[good]
    others = choices(position, WINNABLE, judge.decide(position).moves, judge)
    return replace(
        found,
        status="thrown-away",
        move=move,
        text=describe(position, move),
        position=position,
        instead=tuple(other for other in others if other.distinct and other.verdict == WINNABLE),
    )


def bracket(
    played: int, first_verdict: str, verdict_after: Callable[[int], str]
) -> tuple[int | None, int | None]:
    """The last count of moves that is proved winnable, and the first that is proved lost."""
    good, bad = -1, played + 1
    undecided: list[int] = []
    count, verdict = 0, first_verdict
    while True:
        if verdict == WINNABLE:
            good = count
        elif verdict == UNWINNABLE:
            bad = count
        else:
            undecided.append(count)
        tried = sorted([good, bad, *(n for n in undecided if good < n < bad)])
        low, high = max(pairwise(tried), key=lambda gap: gap[1] - gap[0])
        if high - low == 1 or len(undecided) >= _MOST_UNDECIDED:
            return (good if good >= 0 else None), (bad if bad <= played else None)
        count = played if high > played else (low + high) // 2  # The end tells most.
        verdict = verdict_after(count)
