"""`solve`: one position's verdict, with the win or the reason."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from lafayette._analysis.knots import find_knot
from lafayette._analysis.race import race
from lafayette._analysis.reasons import Cause, explain_loss, plain_reason
from lafayette._analysis.short_wins import ShortWin, search_for_shortest, shorten
from lafayette._engine.flags import DEFAULT_FLAGS, UNWINNABLE, WINNABLE, Policy, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import interruptible
from lafayette._game.moves import Move
from lafayette._game.position import Position, cards_left
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid

Certificate = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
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
    knot: tuple[str, ...] = ()
    """For a loss, the cards that the reason is about."""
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
    certificate: Certificate | None = field(default=None, repr=False)
    """The verdict's proof, where one was asked for."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "moves": [str(move) for move in self.moves],
            "nodes": self.nodes,
            "method": self.method,
            "reason": self.reason,
            "knot": list(self.knot),
            "notes": self.notes,
            "cause": self.cause and asdict(self.cause),
            "shortest": self.shortest,
            "lower_bound": self.lower_bound,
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
    brief: bool = False,
    workers: int = 1,
) -> Result:
    """Decide whether a position can be won. A win has been replayed in the plain rules.

    A small extra effort shortens the win or finds the knot behind the loss; `brief` skips that.
    `shortest` spends a second budget of `max_nodes` on the win with the fewest card moves.
    `workers` searches race for the verdict, each with a budget and a memory of its own.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    *_, result = improving_results(position, flags, workers=workers, brief=brief, shortest=shortest)
    return result


def improving_results(
    position: Position,
    flags: SearchFlags,
    *,
    workers: int = 1,
    certified: bool = False,
    brief: bool = False,
    shortest: bool = False,
) -> Iterator[Result]:
    """The verdict, and then each better account of it, so that a caller may stop at any."""
    require_valid(position)
    searcher, found = race(position, flags, workers)
    reason = plain_reason(found.verdict, found.method, flags)
    yield (result := Result(**found._asdict(), reason=reason, rules=position.rules))
    if certified:  # At once, since any other search clears what the proof is made from.
        proof = interruptible(partial(searcher.certificate, position, found))
        yield (result := replace(result, certificate=proof))
    for stage in [_explained] * (not brief) + [_made_shortest] * shortest:
        yield (result := interruptible(partial(stage, searcher, position, result)))


def _explained(searcher: Searcher, position: Position, result: Result) -> Result:
    if result.verdict == WINNABLE:
        return _with_win(result, shorten(searcher, position, result.moves))
    # The knot rests on the relaxed games, of which `plain` is to be independent.
    if result.verdict == UNWINNABLE and not searcher.flags.plain:
        cause, reason, notes = explain_loss(position, find_knot(searcher, position))
        return replace(result, reason=reason, knot=tuple(notes), notes=notes, cause=cause)
    return result


def _made_shortest(searcher: Searcher, position: Position, result: Result) -> Result:
    if result.verdict != WINNABLE:
        return result
    known = ShortWin(result.moves, result.lower_bound or cards_left(position))
    return _with_win(result, search_for_shortest(searcher, position, known))


def _with_win(result: Result, win: ShortWin) -> Result:
    if result.certificate:
        result = replace(result, certificate=result.certificate | {"moves": [*map(str, win.moves)]})
    return replace(result, moves=win.moves, shortest=win.is_shortest, lower_bound=win.lower_bound)
