"""`analyze`: where each move leads, what a win is like, and where a game went wrong."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce

from lafayette._analysis import wins
from lafayette._analysis.analysis import Analysis
from lafayette._analysis.choices import choices
from lafayette._analysis.difficulty import difficulty
from lafayette._analysis.judge import Judge
from lafayette._analysis.review import Played, review
from lafayette._analysis.solve import Result, improving_results
from lafayette._analysis.traits import traits
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    UNKNOWN,
    UNWINNABLE,
    WINNABLE,
    Policy,
    SearchFlags,
)
from lafayette._game.position import Position
from lafayette._game.validity import require_valid


def analyze(
    position: Position,
    moves: Iterable[str] | None = None,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy = DEFAULT_FLAGS.policy,
    plain: bool = False,
) -> Analysis:
    """Give each move from a position its verdict. With `moves`, also review that game.

    The position itself is searched as by `solve`, and each further question on a share of
    `max_nodes`. What is not proved is ``unknown``, or None.
    """
    require_valid(position)
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    game = None if moves is None else Played.of(position, moves)
    *_, result = improving_results(position, flags)
    judge = Judge(position.rules, flags)
    if result.verdict == UNKNOWN:
        result = settled_by_what_follows(position, result, game, judge)
    found = choices(position, result.verdict, result.moves, judge)
    analysis = Analysis(
        verdict=result.verdict,
        reason=result.reason,
        knot=result.knot,
        notes=result.notes,
        cause=result.cause,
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
        difficulty=difficulty(position),
    )


def settled_by_what_follows(
    position: Position, result: Result, game: Played | None, judge: Judge
) -> Result:
    """A later position may be easier to decide than this one. See docs/analysis.md#inferences."""
    if position.is_won:
        return replace(result, verdict=WINNABLE, reason="All cards are home.")
    following = [choice for choice in choices(position, UNKNOWN, [], judge) if choice.distinct]
    openings = [list(choice.line) for choice in following if choice.verdict == WINNABLE]
    if game and (count := review(game, UNKNOWN, judge).last_winnable):
        openings.append(game.moves[:count])
    if openings:
        rest = judge.decide(reduce(Position.play, openings[0], position)).moves
        reason = "A later position was won."
        return replace(result, verdict=WINNABLE, moves=openings[0] + rest, reason=reason)
    if all(choice.verdict == UNWINNABLE for choice in following if choice.move.target):
        reason = "Each card that can be played leads to a lost position."
        return replace(result, verdict=UNWINNABLE, reason=reason)
    return result
