"""One position's verdict: `solve` and `certify`, with a short win or the reason for a loss."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any

from lafayette._analysis.losses import explain_loss
from lafayette._analysis.race import race
from lafayette._analysis.reasons import EVERY_WAY_FAILS, Cause
from lafayette._analysis.score import Score, score_without_win
from lafayette._analysis.short_wins import ShortWin, search_for_shortest, shorten
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    METHOD_MEANINGS,
    UNWINNABLE,
    WINNABLE,
    Method,
    Policy,
    SearchFlags,
)
from lafayette._engine.lending import lent_searcher
from lafayette._engine.lines import ALL_HOME, LineSearch, require_win
from lafayette._engine.searcher import Certificate, Decision, Searcher, certificate_of_win
from lafayette._engine.threads import interruptible
from lafayette._errors import InputError, SolverError, counted, quoted
from lafayette._formats.narration import card_moves
from lafayette._game.moves import Move
from lafayette._game.piles import cards_left
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid

MAX_WORKERS = 256


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    """What `solve` found, for a player who knows where every card is."""

    verdict: str
    """``winnable``, ``unwinnable`` or ``unknown``."""
    moves: list[Move]
    """The win, turns of the stock included. Empty for any other verdict."""
    nodes: int
    """How many states the search visited to reach the verdict."""
    method: str
    """The stage that decided, or the limit that was reached."""
    reason: str
    """Why the verdict is what it is, in a player's words."""
    rules: Rules
    """The rules that the verdict is for."""
    knot: tuple[str, ...] = ()
    """For a loss, the cards that the reason is about, which block each other."""
    notes: dict[str, str] = field(default_factory=dict)
    """For each of those cards, its part in the loss."""
    cause: Cause | None = None
    """For a loss that was explained, the kind of its reason, with the card and the pile."""
    checked: bool = False
    """Whether the checker accepted this verdict."""
    shortest: bool = False
    """Whether it is proved that no win has fewer card moves."""
    lower_bound: int | None = None
    """For a win, a number of card moves that every win needs."""
    most_home: int | None = None
    """With `score`, the most cards that a line was found to bring home: 52 for a win."""
    most_home_proved: bool | None = None
    """With `score`, whether a complete search has ruled out more."""
    score_moves: list[Move] = field(default_factory=list)
    """With `score`, the line that brings `most_home` cards home."""
    certificate: Certificate | None = None
    """The verdict's proof, where one was asked for."""

    def __repr__(self) -> str:
        length = counted(card_moves(self.moves), "card move")
        outcome = f"winnable in {length}" if self.verdict == WINNABLE else self.verdict
        return f"<Result: {outcome}{', checked' if self.checked else ''}>"

    def to_dict(self) -> dict[str, Any]:
        """Return the fields of ``solve --json``."""
        return {
            "verdict": self.verdict,
            "checked": self.checked,
            "moves": [str(move) for move in self.moves],
            "nodes": self.nodes,
            "method": self.method,
            "reason": self.reason,
            "knot": list(self.knot),
            "notes": self.notes,
            "cause": self.cause and asdict(self.cause),
            "shortest": self.shortest,
            "lower_bound": self.lower_bound,
            "most_home": self.most_home,
            "most_home_proved": self.most_home_proved,
            "score_moves": [str(move) for move in self.score_moves],
            "rules": self.rules.to_dict(),
        }


def solve(
    position: Position,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy = DEFAULT_FLAGS.policy,
    plain: bool = False,
    shortest: bool = False,
    score: bool = False,
    brief: bool = False,
    workers: int = 1,
    check: bool = True,
) -> Result:
    """Decide whether a position can be won, and give a short win or the reason for the loss.

    `max_nodes` and `memory` (in MiB) limit the search; a position that needs more is ``unknown``.
    `policy` says which foundation to try first, and `plain` uses one search without pruning.
    `shortest` spends a second budget of `max_nodes` on the win with the fewest card moves.
    `score` spends one on the most cards that can go home, if the position is not won.
    `brief` saves the small effort that shortens a win or explains a loss.
    `workers` searches race for the verdict, each with a budget and a memory of its own.
    With `check`, the checker replays a win and verifies the certificate of a loss. A loss that
    cannot be certified within the limits is ``unknown``, and a refusal raises `SolverError`.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    results = improving_results(
        position, flags, workers=workers, check=check, brief=brief, shortest=shortest, score=score
    )
    return last_result(results)


def certify(
    position: Position,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy = DEFAULT_FLAGS.policy,
    plain: bool = False,
    workers: int = 1,
) -> Certificate | None:
    """Return the proof of a position's win or loss as JSON data, or None if it stays undecided.

    The keywords are those of `solve`. Raises `SolverError` if the checker refuses the proof.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    results = improving_results(position, flags, workers=workers, certified=True, brief=True)
    return last_result(results).certificate


def result_of(searcher: Searcher, position: Position, *, score: bool = False) -> Result:
    """Return what `solve` gives for a valid position, on a searcher that the caller keeps."""
    search = LineSearch(searcher, position)
    result = _explained(search, _first_result(search, search.decide(check=True), brief=False))
    return _scored(search, result) if score else result


def last_result(results: Iterator[Result]) -> Result:
    """Run `improving_results` to its end, all on one thread that Ctrl-C can stop."""
    return interruptible(partial(deque, results, maxlen=1)).pop()


def improving_results(
    position: Position,
    flags: SearchFlags,
    *,
    workers: int = 1,
    check: bool = True,
    certified: bool = False,
    brief: bool = False,
    shortest: bool = False,
    score: bool = False,
) -> Iterator[Result]:
    """Yield the verdict, and then each better account of it, so that a caller may stop at any."""
    require_valid(position)
    if not isinstance(check, bool):
        raise InputError(f"check must be true or false, not {quoted(check)}")
    if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be a number from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    # A loss is certified first, since any other search clears what the proof is made from.
    stages = {_certified: certified, _explained: not brief, _shortest: shortest, _scored: score}
    with _decided(position, flags, workers, check or certified) as (search, found):
        result = interruptible(partial(_first_result, search, found, brief=brief))
        yield result
        for stage, is_wanted in stages.items():
            if is_wanted:
                result = interruptible(partial(stage, search, result))
                yield result


@contextmanager
def _decided(
    position: Position, flags: SearchFlags, workers: int, check: bool
) -> Iterator[tuple[LineSearch, Decision]]:
    """Decide a position, and lend the search that did so."""
    if workers > 1 and not flags.plain:  # The plain search has only one order of moves.
        yield race(position, flags, workers, check)
        return
    with lent_searcher(position.rules, flags) as searcher:
        search = LineSearch(searcher, position)
        yield search, interruptible(partial(search.decide, check=check))


def _first_result(search: LineSearch, found: Decision, *, brief: bool) -> Result:
    """Make a result of a decision. A win is shortened first, so that only one line is replayed."""
    reason = _brief_reason(found, search.searcher.flags)
    result = Result(**found._asdict(), reason=reason, rules=search.position.rules)
    if found.verdict != WINNABLE:
        return result
    if brief:
        require_win(search.position, found.moves)
        return result
    return _with_win(search.position, result, shorten(search, found.moves))


def _brief_reason(found: Decision, flags: SearchFlags) -> str:
    """Say what is known without more search, and for an undecided deal what to try."""
    if found.verdict == WINNABLE:
        return METHOD_MEANINGS[found.method]
    if found.verdict == UNWINNABLE:
        return EVERY_WAY_FAILS
    if found.method == Method.MEMORY_LIMIT.label:
        return f"Undecided: nothing was proved in {flags.memory} MiB. Try a larger --memory."
    looked_at = counted(flags.max_nodes, "position")
    return f"Undecided: nothing was proved in {looked_at}. Try a larger --max-nodes."


def _with_win(position: Position, result: Result, win: ShortWin) -> Result:
    return replace(
        result,
        moves=require_win(position, win.moves),
        shortest=win.is_shortest,
        lower_bound=win.lower_bound,
        certificate=result.certificate and certificate_of_win(position, win.moves),
    )


def _certified(search: LineSearch, result: Result) -> Result:
    found = Decision(result.verdict, result.method, result.nodes, result.moves)
    return replace(result, certificate=search.searcher.certificate(search.position, found))


def _explained(search: LineSearch, result: Result) -> Result:
    # An explanation rests on the relaxed games, and `plain` must be independent of those.
    if result.verdict != UNWINNABLE or search.searcher.flags.plain:
        return result
    cause, reason, notes = explain_loss(search.searcher, search.position)
    return replace(result, reason=reason, knot=tuple(notes), notes=notes, cause=cause)


def _shortest(search: LineSearch, result: Result) -> Result:
    if result.verdict != WINNABLE:
        return result
    known = ShortWin(result.moves, result.lower_bound or cards_left(search.position))
    return _with_win(search.position, result, search_for_shortest(search, known))


def _scored(search: LineSearch, result: Result) -> Result:
    if result.verdict == WINNABLE:
        score = Score(ALL_HOME, True, result.moves)
    else:
        score = score_without_win(search.searcher, search.position)
    if score.most_home == ALL_HOME and result.verdict == UNWINNABLE:
        raise SolverError("the search for the score won a position that was called lost")
    if score.most_home == ALL_HOME and result.verdict != WINNABLE:
        reason = "The search for the score found a win."
        result = replace(result, verdict=WINNABLE, moves=score.moves, reason=reason, checked=True)
    return replace(
        result, most_home=score.most_home, most_home_proved=score.proved, score_moves=score.moves
    )
