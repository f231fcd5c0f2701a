"""`analyze`: where each move leads, what a win is like, and where a game went wrong."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import reduce
from typing import Any

from lafayette._analysis import wins
from lafayette._analysis.choices import Choice, choices
from lafayette._analysis.difficulty import Difficulty, difficulty
from lafayette._analysis.judge import Judge
from lafayette._analysis.review import Game, Review, review
from lafayette._analysis.traits import traits
from lafayette._analysis.words import analysis_lines
from lafayette._engine.flags import DEFAULT_FLAGS, UNKNOWN, UNWINNABLE, WINNABLE, SearchFlags
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._solve.solve import Result, solve


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """What `analyze` proved, for a player who knows where every card is."""

    verdict: str
    reason: str
    rules: Rules
    nodes: int
    """Of the search of the position itself."""
    moves: list[Choice]
    """Every legal move, a turn of the stock included."""
    stock_moves: list[Choice]
    """Each way to turn until another card shows, and play it."""
    features: dict[str, int]
    win: list[Move]
    """The win found. The next four fields are None unless the position is winnable."""
    meetings: dict[str, dict[str, Any]] | None = None
    needs_worry_back: bool | None = None
    """None also if it is undecided, as is the next."""
    needs_part_of_column: bool | None = None
    difficulty: Difficulty | None = None
    game: Review | None = None
    """The review of the moves that were played, if any were given."""

    def to_dict(self) -> dict[str, Any]:
        return {
            **vars(self),
            "rules": self.rules.to_dict(),
            "moves": [choice.to_dict() for choice in self.moves],
            "stock_moves": [choice.to_dict() for choice in self.stock_moves],
            "win": [str(move) for move in self.win],
            "difficulty": self.difficulty and asdict(self.difficulty),
            "game": self.game and self.game.to_dict(),
        }

    def __str__(self) -> str:
        return "\n".join(analysis_lines(self))


def analyze(
    position: Position,
    moves: Iterable[str] | None = None,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: str = DEFAULT_FLAGS.policy,
    plain: bool = False,
) -> Analysis:
    """Give each move from a position its verdict. With `moves`, also review that game.

    The position itself is searched as by `solve`, and each further question on a share of
    `max_nodes`. What is not proved is ``unknown``, or None.
    """
    require_valid(position)
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    game = None if moves is None else Game.play(position, moves)
    result, judge = solve(position, **flags.to_dict()), Judge(position.rules, flags)
    if result.verdict == UNKNOWN:
        result = _settled_by_what_follows(position, result, game, judge)
    found = choices(position, result.verdict, result.moves, judge)
    analysis = Analysis(
        verdict=result.verdict,
        reason=result.reason,
        rules=position.rules,
        nodes=result.nodes,
        moves=[choice for choice in found if len(choice.line) == 1],
        stock_moves=[choice for choice in found if len(choice.line) > 1],
        features=traits(position),
        win=result.moves,
        game=review(game, result.verdict, judge) if game else None,
    )
    if result.verdict != WINNABLE:
        return analysis
    return replace(
        analysis,
        meetings=wins.meetings(position, result.moves),
        needs_worry_back=wins.needs_worry_back(position, result.moves, flags),
        needs_part_of_column=wins.needs_part_of_column(position, result.moves, flags),
        difficulty=difficulty(result.nodes, position.rules, flags),
    )


def _settled_by_what_follows(
    position: Position, result: Result, game: Game | None, judge: Judge
) -> Result:
    """A later position may be easier to decide than this one."""
    following = [choice for choice in choices(position, UNKNOWN, [], judge) if choice.distinct]
    openings = [list(choice.line) for choice in following if choice.verdict == WINNABLE]
    if game and (count := review(game, UNKNOWN, judge).last_winnable):
        openings.append(game.moves[:count])
    if openings:
        rest = judge.decide(reduce(Position.play, openings[0], position)).moves
        reason = "A later position was won."
        return replace(result, verdict=WINNABLE, moves=openings[0] + rest, reason=reason)
    # Turning commutes with every move but the waste's, so a win starts with a card choice.
    if all(choice.verdict == UNWINNABLE for choice in following if choice.move.target):
        reason = "Each card that can be played leads to a lost position."
        return replace(result, verdict=UNWINNABLE, reason=reason)
    return result
