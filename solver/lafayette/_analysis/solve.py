"""One position's verdict: `solve` and `certify`, with a short win or the reason for a loss."""

import gzip
import json
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

from lafayette import checker
from lafayette._analysis.losses import EVERY_WAY_FAILS, Cause, explain_loss
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    METHOD_MEANINGS,
    UNKNOWN,
    UNWINNABLE,
    WINNABLE,
    Method,
    Policy,
    SearchFlags,
)
from lafayette._engine.searcher import Certificate, Decision, Searcher, certificate_of_win
from lafayette._engine.threads import Stop, current_stop, in_background, interruptible
from lafayette._errors import InputError, SolverError, quoted
from lafayette._formats.narration import card_moves, counted
from lafayette._game.moves import Move
from lafayette._game.position import Position, cards_left
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid

MAX_WORKERS = 256

_PROBES_FOR_MOVES = 60
_PROBES_FOR_TURNS = 24
_PROBE_NODES = 3_000
_PROOF_NODES = 60_000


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
    certificate: Certificate | None = None
    """The verdict's proof, where one was asked for."""

    def __repr__(self) -> str:
        win = f" in {counted(card_moves(self.moves), 'card move')}" * (self.verdict == WINNABLE)
        return f"<Result: {self.verdict}{win}{', checked' * self.checked}>"

    def to_dict(self) -> dict[str, Any]:
        """The fields of ``solve --json``."""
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
    check: bool = True,
) -> Result:
    """Decide whether a position can be won.

    With `check`, the checker replays a win and accepts the certificate of a loss. A loss that
    cannot be certified within the limits is ``unknown``, and a refusal raises `SolverError`.
    A small extra effort shortens the win or explains the loss; `brief` skips that.
    `shortest` spends a second budget of `max_nodes` on the win with the fewest card moves.
    `workers` searches race for the verdict, each with a budget and a memory of its own.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    *_, result = improving_results(
        position, flags, workers=workers, check=check, brief=brief, shortest=shortest
    )
    return result


def improving_results(
    position: Position,
    flags: SearchFlags,
    *,
    workers: int = 1,
    check: bool = True,
    certified: bool = False,
    brief: bool = False,
    shortest: bool = False,
) -> Iterator[Result]:
    """Yield the verdict, and then each better account of it, so that a caller may stop at any."""
    require_valid(position)
    if not isinstance(check, bool):
        raise InputError(f"check must be true or false, not {quoted(check)}")
    searcher, found = race(position, flags, workers, check or certified)
    yield (result := _result(searcher, position, found))
    if certified:  # At once, since any other search clears what the proof is made from.
        proof = interruptible(partial(searcher.certificate, position, found))
        yield (result := replace(result, certificate=proof))
    for stage in [_explained] * (not brief) + [_made_shortest] * shortest:
        yield (result := interruptible(partial(stage, searcher, position, result)))


def result_of(searcher: Searcher, position: Position) -> Result:
    """What `solve` gives for a valid position, on a searcher that the caller keeps."""
    found = searcher.solve(position, check=True)
    return _explained(searcher, position, _result(searcher, position, found))


def _result(searcher: Searcher, position: Position, found: Decision) -> Result:
    if found.checked and found.verdict == WINNABLE:
        check_win(position, found.moves)
    reason = _plain_reason(found, searcher.flags)
    return Result(**found._asdict(), reason=reason, rules=position.rules)


def check_win(position: Position, moves: list[Move]) -> Certificate:
    """Have the checker replay a win, and give its certificate."""
    certificate = certificate_of_win(position, moves)
    try:
        checker.check(certificate)
    except ValueError as fault:
        raise SolverError(f"the checker refuses its win: {fault}") from None
    return certificate


def _plain_reason(found: Decision, flags: SearchFlags) -> str:
    """What can be said without more search, and for an undecided deal what to do."""
    if found.verdict == WINNABLE:
        return METHOD_MEANINGS[found.method]
    if found.verdict == UNWINNABLE:
        return EVERY_WAY_FAILS
    if found.method == Method.MEMORY_LIMIT.label:
        return f"Undecided: nothing was proved in {flags.memory} MiB. Try a larger --memory."
    looked_at = counted(flags.max_nodes, "position")
    return f"Undecided: nothing was proved in {looked_at}. Try a larger --max-nodes."


def _explained(searcher: Searcher, position: Position, result: Result) -> Result:
    if result.verdict == WINNABLE:
        return _with_win(position, result, shorten(searcher, position, result.moves))
    # An explanation rests on the relaxed games, of which `plain` is to be independent.
    if result.verdict == UNWINNABLE and not searcher.flags.plain:
        cause, reason, notes = explain_loss(searcher, position)
        return replace(result, reason=reason, knot=tuple(notes), notes=notes, cause=cause)
    return result


def _made_shortest(searcher: Searcher, position: Position, result: Result) -> Result:
    if result.verdict != WINNABLE:
        return result
    known = ShortWin(result.moves, result.lower_bound or cards_left(position))
    return _with_win(position, result, search_for_shortest(searcher, position, known))


def _with_win(position: Position, result: Result, win: "ShortWin") -> Result:
    if result.checked:
        certificate = check_win(position, win.moves)
        result = replace(result, certificate=result.certificate and certificate)
    return replace(result, moves=win.moves, shortest=win.is_shortest, lower_bound=win.lower_bound)


def certify(
    position: Position,
    *,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy = DEFAULT_FLAGS.policy,
    plain: bool = False,
    workers: int = 1,
) -> Certificate | None:
    """The proof of a position's win or loss, as JSON data; or None if it stays undecided.

    Raises `SolverError` if the checker refuses it.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    *_, result = improving_results(position, flags, workers=workers, certified=True, brief=True)
    return result.certificate


class TooLargeError(OSError):
    """A certificate is over the limits of the checker's reader, and so is not written."""


def certificate_bytes(certificate: Certificate, *, zipped: bool) -> bytes:
    """A certificate as its file. Raises `TooLargeError` if the checker would not read that.

    Equal certificates give equal bytes, since gzip is given no time.
    """
    content = f"{json.dumps(certificate, separators=(',', ':'))}\n".encode()
    try:
        checker.unpacked(content)
        if zipped:
            checker.unpacked(content := gzip.compress(content, compresslevel=6, mtime=0))
    except ValueError as fault:
        raise TooLargeError(f"the checker would not read its certificate: {fault}") from None
    return content


def race(
    position: Position, flags: SearchFlags, workers: int, check: bool
) -> tuple[Searcher, Decision]:
    """Search in several ways at once. Gives the first verdict, and the searcher that found it."""
    if not isinstance(workers, Integral) or not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be a number from 1 to {MAX_WORKERS}, not {quoted(workers)}")
    # The plain search has only one way to go about it.
    numbers = [0] if workers == 1 or flags.plain else range(1, workers + 1)
    racers = [Searcher(position.rules, flags, number) for number in numbers]
    stop = Stop()
    try:
        running = {
            in_background(partial(stop.guard, partial(r.solve, position, check=check))): r
            for r in racers
        }
        while True:
            current_stop().require_going()
            for done in wait(running, timeout=0.02, return_when=FIRST_COMPLETED).done:
                racer, decision = running.pop(done), done.result()
                if decision.verdict != UNKNOWN or not running:
                    return racer, decision
    finally:
        stop.set()


class ShortWin(NamedTuple):
    """The best win so far, and how much better one could be."""

    moves: list[Move]
    lower_bound: int
    """Every win needs this many card moves."""

    @property
    def is_shortest(self) -> bool:
        return card_moves(self.moves) == self.lower_bound


def _effort(moves: list[Move]) -> tuple[int, int]:
    return card_moves(moves), len(moves)


def shorten(searcher: Searcher, position: Position, moves: list[Move]) -> ShortWin:
    """Shorten a win with a small, fixed effort: in card moves first, and then in turns."""
    shortener = _Shortener(searcher, position, ShortWin(moves, cards_left(position)))
    shortener.probe_for_fewer_moves()
    shortener.raise_lower_bound(_PROOF_NODES)
    shortener.probe_for_fewer_turns()
    return shortener.best


def search_for_shortest(searcher: Searcher, position: Position, best: ShortWin) -> ShortWin:
    """Spend the searcher's whole budget on a proof that a win is the shortest."""
    shortener = _Shortener(searcher, position, best)
    shortener.raise_lower_bound(searcher.flags.max_nodes)
    if shortener.best.moves != best.moves:
        shortener.probe_for_fewer_turns()
    return shortener.best


class _Shortener:
    """Looks for shorter wins. It counts detours: card moves beyond one for each card left."""

    def __init__(self, searcher: Searcher, position: Position, best: ShortWin) -> None:
        self.searcher, self.position, self.best = searcher, position, best
        self.floor = cards_left(position)

    @property
    def detours(self) -> int:
        return card_moves(self.best.moves) - self.floor

    def probe_for_fewer_moves(self) -> None:
        for variation in range(_PROBES_FOR_MOVES):
            if self.detours:
                # A tight limit is met more easily than one that leaves room to wander.
                limit = self.detours - 1 if variation % 2 else self.detours // 2
                self._look(limit, _PROBE_NODES, variation)

    def probe_for_fewer_turns(self) -> None:
        for variation in range(_PROBES_FOR_TURNS if self.floor else 0):
            self._look(self.detours, _PROBE_NODES, variation)

    def raise_lower_bound(self, nodes: int) -> None:
        """Rule out each number of detours in turn, by a complete search. Proof: Shortest wins."""
        while not self.best.is_shortest and nodes > 0:
            detours = self.best.lower_bound - self.floor
            found = self._look(detours, nodes)
            if found.verdict != UNWINNABLE:
                return
            self.best = self.best._replace(lower_bound=self.best.lower_bound + 1)
            nodes -= found.nodes

    def _look(self, detours: int, nodes: int, variation: int | None = None) -> Decision:
        found = self.searcher.win_within(self.position, detours, nodes, variation)
        if found.verdict == WINNABLE:
            moves = min(self.best.moves, found.moves, key=_effort)
            self.best = self.best._replace(moves=moves)
        return found
