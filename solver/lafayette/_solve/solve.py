"""`solve`: one position's verdict, with the win or the reason."""

from dataclasses import dataclass, replace
from typing import Any

from lafayette._engine.flags import DEFAULT_FLAGS, UNWINNABLE, WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.moves import Move
from lafayette._game.position import Position, cards_left
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._solve.knots import find_knot
from lafayette._solve.reasons import explain_loss, plain_reason
from lafayette._solve.short_wins import ShortWin, search_for_shortest, shorten
from lafayette._workers.threads import interruptible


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
    shortest: bool = False
    """Whether it is proved that no win has fewer card moves."""
    lower_bound: int | None = None
    """For a win, a number of card moves that every win needs."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "moves": [str(move) for move in self.moves],
            "nodes": self.nodes,
            "method": self.method,
            "reason": self.reason,
            "knot": list(self.knot),
            "shortest": self.shortest,
            "lower_bound": self.lower_bound,
            "rules": self.rules.to_dict(),
        }


def solve(
    position: Position,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: str = DEFAULT_FLAGS.policy,
    plain: bool = False,
    shortest: bool = False,
    brief: bool = False,
) -> Result:
    """Decide whether a position can be won. A win has been replayed in the plain rules.

    A small extra effort shortens the win or finds the knot behind the loss; `brief` skips that.
    `shortest` spends a second budget of `max_nodes` on the win with the fewest card moves.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    result = solve_with(position, flags, brief=brief)
    return make_shortest(position, result, flags) if shortest else result


def solve_with(position: Position, flags: SearchFlags, *, brief: bool = False) -> Result:
    require_valid(position)
    searcher = Searcher(position.rules, flags)
    return interruptible(lambda: _solve(searcher, position, brief), searcher.stop)


def make_shortest(position: Position, result: Result, flags: SearchFlags) -> Result:
    if result.verdict != WINNABLE:
        return result
    searcher = Searcher(position.rules, flags)
    known = ShortWin(result.moves, result.lower_bound or cards_left(position))
    win = interruptible(lambda: search_for_shortest(searcher, position, known), searcher.stop)
    return _with_win(result, win)


def _solve(searcher: Searcher, position: Position, brief: bool) -> Result:
    verdict, method, nodes, moves = searcher.solve(position)
    reason = plain_reason(method, searcher.flags)
    result = Result(
        verdict=verdict,
        moves=moves,
        nodes=nodes,
        method=method,
        reason=reason,
        rules=position.rules,
    )
    if verdict == WINNABLE and not brief:
        return _with_win(result, shorten(searcher, position, moves))
    # The knot rests on the relaxed games, of which `plain` is to be independent.
    if verdict == UNWINNABLE and not brief and not searcher.flags.plain:
        reason, knot = explain_loss(position, method, find_knot(searcher, position))
        return replace(result, reason=reason, knot=knot)
    return result


def _with_win(result: Result, win: ShortWin) -> Result:
    return replace(result, moves=win.moves, shortest=win.is_shortest, lower_bound=win.lower_bound)
