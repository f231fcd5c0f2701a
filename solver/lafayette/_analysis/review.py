"""Where each move leads, and the move at which a game was thrown away.

A lost position leads only to lost ones, so a game is winnable up to some move and lost from
there on. Only a proved verdict narrows down where that is.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

from lafayette._engine.flags import DEFAULT_FLAGS, UNKNOWN, UNWINNABLE, WINNABLE, SearchFlags
from lafayette._engine.lines import verdict_of
from lafayette._engine.searcher import Decision, Searcher
from lafayette._engine.threads import interruptible
from lafayette._formats.narration import card_moves, describe, narrate
from lafayette._game.game import Game, after
from lafayette._game.moves import Move
from lafayette._game.position import Position, turnings
from lafayette._game.rules import Rules

_SHARE = 40  # An analysis asks a few dozen questions, and together they get about one budget.
_LEAST_NODES = 50_000
_MOST_REMEMBERED = 4096
_MOST_UNDECIDED = 16  # Positions in one review, since each uses up its nodes.


class Judge:
    """Answers the many small questions of an analysis, under one set of rules.

    Each gets a share of the budget. With `check`, each loss is certified, or else is unknown.
    """

    def __init__(self, rules: Rules, flags: SearchFlags, *, check: bool = True) -> None:
        nodes = max(flags.max_nodes // _SHARE, min(flags.max_nodes, _LEAST_NODES))
        self.flags, self.check = flags, check
        self._searcher = Searcher(rules, replace(flags, max_nodes=nodes))
        self._verdicts: dict[Position, str] = {}

    def decide(self, position: Position) -> Decision:
        """Decide a valid position. A win comes with its moves."""
        return interruptible(partial(self._searcher.solve, position, check=self.check))

    def verdict(self, position: Position) -> str:
        """Return the verdict of a valid position, from memory if it was asked for lately."""
        if position not in self._verdicts:
            if len(self._verdicts) >= _MOST_REMEMBERED:
                self._verdicts.clear()
            search = partial(verdict_of, self._searcher, position, check=self.check)
            self._verdicts[position] = interruptible(search)
        return self._verdicts[position]


@dataclass(frozen=True, repr=False)
class Choice:
    """One move, or the turns that show a card of the stock and the move that plays it."""

    line: tuple[Move, ...]
    """The moves in the notation: any turns, and then the move itself."""
    text: str
    """The choice in a player's words."""
    verdict: str
    """The verdict of the position that it leads to."""
    distinct: bool
    """False if it only reorders the columns, or repeats an earlier choice in other columns."""

    @property
    def move(self) -> Move:
        """The last move of `line`."""
        return self.line[-1]

    def __repr__(self) -> str:
        return f"<Choice: {self.text}: {self.verdict}>"

    def to_dict(self) -> dict[str, Any]:
        """Return an item of ``moves`` in ``analyze --json``."""
        return {
            "move": str(self.move),
            "line": [str(move) for move in self.line],
            "text": self.text,
            "verdict": self.verdict,
            "distinct": self.distinct,
        }


def choices(position: Position, verdict: str, win: Sequence[Move], judge: Judge) -> list[Choice]:
    """Judge every legal move, then every play that turning offers, given the position's result."""
    lines = [*((move,) for move in position.legal_moves()), *_plays_after_turning(position)]
    verdicts = {_unordered(position): verdict}
    found = []
    for line in lines:
        reached = after(position, line)
        distinct = _unordered(reached) not in verdicts
        if distinct:
            known = _without_search(position, verdict, win, line)
            verdicts[_unordered(reached)] = known or judge.verdict(reached)
        found.append(
            Choice(line, _in_words(position, line), verdicts[_unordered(reached)], distinct)
        )
    return found


def _without_search(
    position: Position, verdict: str, win: Sequence[Move], line: tuple[Move, ...]
) -> str | None:
    """Infer the verdict after a line from the position's own, or return None. Proof: Inferences."""
    if verdict == UNWINNABLE:
        return UNWINNABLE
    if line == tuple(win[: len(line)]):
        return WINNABLE
    reached = after(position, line)
    reversible = any(turned == position for _, turned in turnings(reached)) or any(
        _unordered(reached.play(move)) == _unordered(position) for move in reached.legal_moves()
    )
    return verdict if reversible and verdict != UNKNOWN else None


def _plays_after_turning(position: Position) -> Iterator[tuple[Move, ...]]:
    for turns, turned in islice(turnings(position), 1, None):
        yield from ((*turns, move) for move in turned.legal_moves() if move.source == "w")


def _unordered(position: Position) -> Position:
    return replace(position, tableau=tuple(sorted(position.tableau)))


def _in_words(position: Position, line: tuple[Move, ...]) -> str:
    return narrate(position, line)[0].text if line[-1].target else describe(position, line[0])


@dataclass(frozen=True, kw_only=True, repr=False)
class Review:
    """Whether and where a game that was played lost its win."""

    status: str
    """``won``, ``still-winnable``, ``thrown-away``, ``never-winnable`` or ``undecided``."""
    played: int
    """How many moves were played, counting each turn of the stock, as the next two do."""
    last_winnable: int | None
    """The most moves after which the game is proved winnable."""
    first_lost: int | None
    """The fewest moves after which it is proved lost."""
    move: Move | None = None
    """The fatal move, if the game was thrown away."""
    text: str | None = None
    """The fatal move in a player's words."""
    position: Position | None = None
    """The position just before the fatal move."""
    instead: tuple[Choice, ...] = ()
    """The choices that would have kept the win in that position."""
    line: tuple[Move, ...] = ()
    """The moves that were played."""

    @property
    def move_number(self) -> int | None:
        """The fatal move's number as `solve` prints moves."""
        return self.number_of(self.first_lost) if self.move and self.first_lost else None

    def number_of(self, count: int) -> int:
        """Return the printed number of the `count`th move. A turn is part of the next card move."""
        return card_moves(self.line[: count - 1]) + 1 if count else 0

    def __repr__(self) -> str:
        place = f" at move {self.move_number}" if self.move else ""
        return f"<Review: {self.status}{place}>"

    def to_dict(self) -> dict[str, Any]:
        """Return the field ``game`` of ``analyze --json``."""
        return {
            **{name: value for name, value in vars(self).items() if name != "line"},
            "move_number": self.move_number,
            "move": self.move and str(self.move),
            "position": self.position and self.position.to_dict(),
            "instead": [choice.to_dict() for choice in self.instead],
        }


def review_game(
    position: Position, moves: Iterable[str], flags: SearchFlags = DEFAULT_FLAGS
) -> Review:
    """Review the moves played from a position, without an analysis of the position."""
    game, judge = Game(position, moves), Judge(position.rules, flags)
    return review(game, judge.verdict(position), judge)


def review(game: Game, first_verdict: str, judge: Judge) -> Review:
    """Find the fatal move by bisection, given the verdict of the game's start."""
    played = len(game.moves)
    good, bad = bracket(played, first_verdict, lambda n: judge.verdict(game.positions[n]))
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
    """Bisect for the most moves that leave a proved win, and the fewest that leave a loss."""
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
        count = played if high > played else (low + high) // 2  # The last move comes first.
        verdict = verdict_after(count)
