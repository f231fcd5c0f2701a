"""`analyze`: where each move leads, what a win is like, and where a game went wrong."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from lafayette import checker
from lafayette._analysis.difficulty import Difficulty, difficulty
from lafayette._analysis.features import traits
from lafayette._analysis.heights import HeightVerdicts, heights
from lafayette._analysis.reasons import Cause
from lafayette._analysis.review import Choice, Judge, Review, choices, review
from lafayette._analysis.solve import Result, improving_results, last_result
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    UNKNOWN,
    UNWINNABLE,
    WINNABLE,
    Policy,
    SearchFlags,
)
from lafayette._engine.lines import require_win
from lafayette._engine.searcher import certificate_of_win
from lafayette._engine.threads import interruptible
from lafayette._errors import SolverError
from lafayette._game.cards import SUITS
from lafayette._game.game import Game, after
from lafayette._game.moves import COLUMNS, FOUNDATION_NAMES, SIDES, Move
from lafayette._game.piles import foundation, pile
from lafayette._game.position import Position, moved_cards
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._worded import Worded


@dataclass(frozen=True, kw_only=True, repr=False)
class Analysis(Worded):
    """What `analyze` proved, for a player who knows where every card is."""

    verdict: str
    """``winnable``, ``unwinnable`` or ``unknown``."""
    checked: bool
    """Whether the checker accepted this verdict."""
    reason: str
    """Why the verdict is what it is, in a player's words."""
    knot: tuple[str, ...]
    """For a loss, the cards that the reason is about."""
    notes: dict[str, str]
    """For each of those cards, its part in the loss."""
    cause: Cause | None
    """For a loss that was explained, the kind of its reason."""
    rules: Rules
    """The rules that the verdicts are for."""
    nodes: int
    """How many states the search of the position itself visited."""
    moves: list[Choice]
    """Every legal move, a turn of the stock included."""
    stock_moves: list[Choice]
    """Each way to turn until another card shows, and play it."""
    features: dict[str, int]
    """The position's counts, named as the columns of `features`."""
    win: list[Move]
    """The win found. The next four fields are None unless the position is winnable."""
    meetings: dict[str, dict[str, Any]] | None = None
    """For each suit, the top cards ``up`` and ``down`` after that win, and its ``last`` card."""
    needs_worry_back: bool | None = None
    """Whether every win takes a card off a foundation. None if that is undecided."""
    needs_part_of_column: bool | None = None
    """Whether every win moves part of a column to another. None if that is undecided."""
    difficulty: Difficulty | None = None
    """The position's grade."""
    heights: HeightVerdicts | None = None
    """For each suit, the verdicts when the rule `meet` binds it to each height from 0 to 13.

    That rule forbids transfers in the suit. None if the game has no down foundations.
    """
    game: Review | None = None
    """The review of the moves that were played, if any were given."""

    def to_dict(self) -> dict[str, Any]:
        """Return the fields of ``analyze --json``."""
        return {
            **vars(self),
            "knot": list(self.knot),
            "cause": self.cause and asdict(self.cause),
            "rules": self.rules.to_dict(),
            "moves": [choice.to_dict() for choice in self.moves],
            "stock_moves": [choice.to_dict() for choice in self.stock_moves],
            "win": [str(move) for move in self.win],
            "difficulty": self.difficulty and asdict(self.difficulty),
            "heights": self.heights and {suit: list(row) for suit, row in self.heights.items()},
            "game": self.game and self.game.to_dict(),
        }


def analyze(
    position: Position,
    moves: Iterable[str] | None = None,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy = DEFAULT_FLAGS.policy,
    plain: bool = False,
    check: bool = True,
) -> Analysis:
    """Give each move from a position its verdict. With `moves`, also review that game.

    The position itself is searched as by `solve`, and each further question on a share of
    `max_nodes`. What is not proved is ``unknown``, or None. With `check`, only what the checker
    accepts counts as proved.
    """
    require_valid(position)
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    game = None if moves is None else Game(position, moves)
    return interruptible(partial(_analysis, position, game, flags, check))


def _analysis(position: Position, game: Game | None, flags: SearchFlags, check: bool) -> Analysis:
    result = last_result(improving_results(position, flags, check=check))
    judge = Judge(position.rules, flags, check=check)
    if result.verdict == UNKNOWN:
        result = settled_by_what_follows(position, result, game, judge)
    found = choices(position, result.verdict, result.moves, judge)
    analysis = Analysis(
        verdict=result.verdict,
        checked=result.checked,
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
        heights=heights(position, flags, check=check),
        game=review(game, result.verdict, judge) if game else None,
    )
    if result.verdict != WINNABLE:
        return analysis
    win = Game(position, result.moves)
    return replace(
        analysis,
        meetings=_meetings(win),
        needs_worry_back=_needs_worry_back(win, judge),
        needs_part_of_column=_needs_part_of_column(win, judge),
        difficulty=difficulty(position),
    )


def settled_by_what_follows(
    position: Position, result: Result, game: Game | None, judge: Judge
) -> Result:
    """Decide a position by later ones, which may be easier. Proof: Inferences."""
    if position.is_won:
        return replace(result, verdict=WINNABLE, reason="All cards are home.")
    following = [choice for choice in choices(position, UNKNOWN, [], judge) if choice.distinct]
    openings = [list(choice.line) for choice in following if choice.verdict == WINNABLE]
    count = review(game, UNKNOWN, judge).last_winnable if game else None
    if game and count:
        openings.append(game.moves[:count])
    if openings:
        rest = judge.decide(after(position, openings[0])).moves
        win = require_win(position, openings[0] + rest)
        checked = judge.check and _is_accepted(position, win)
        reason = "A later position was won."
        return replace(result, verdict=WINNABLE, moves=win, checked=checked, reason=reason)
    if all(choice.verdict == UNWINNABLE for choice in following if choice.move.target):
        reason = "Each card that can be played leads to a lost position."
        return replace(result, verdict=UNWINNABLE, reason=reason)
    return result


def _is_accepted(position: Position, win: list[Move]) -> bool:
    """Have the checker replay a win that was pieced together. A refusal raises `SolverError`."""
    try:
        return checker.check(certificate_of_win(position, win)) == WINNABLE
    except ValueError as fault:
        raise SolverError(f"the checker refuses its win: {fault}") from None


def _meetings(win: Game) -> dict[str, dict[str, Any]]:
    """Return each suit's top foundation cards at the end, and its last card home."""
    last_home = {}
    for before, move in zip(win.positions, win.moves, strict=False):
        if move.target in SIDES and move.source not in FOUNDATION_NAMES:
            (card,) = moved_cards(before, move)
            last_home[card[1]] = card
    return {
        suit: {
            **{side: next(reversed(foundation(win.position, side, suit)), None) for side in SIDES},
            "last": last_home.get(suit),
        }
        for suit in SUITS
    }


def _needs_worry_back(win: Game, judge: Judge) -> bool | None:
    uses_it = any(move.source in FOUNDATION_NAMES for move in win.moves)
    return uses_it and _is_lost_with(win.start, judge, worry_back=False)


def _needs_part_of_column(win: Game, judge: Judge) -> bool | None:
    uses_it = any(
        move.source in COLUMNS
        and move.target in COLUMNS
        and move.size < len(pile(before, move.source))
        for before, move in zip(win.positions, win.moves, strict=False)
    )
    return uses_it and _is_lost_with(win.start, judge, whole_columns=True)


def _is_lost_with(position: Position, judge: Judge, **changes: Any) -> bool | None:
    """Return whether the position is lost once these rules are changed, or None if undecided."""
    rules = replace(position.rules, **changes)
    verdict = Judge(rules, judge.flags, check=judge.check).verdict(replace(position, rules=rules))
    return {WINNABLE: False, UNWINNABLE: True}.get(verdict)
