"""What a batch does with each deal: the solver decides it, or a player plays it."""

import threading
import time
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import DEFAULT_FLAGS, LOST, WON, SearchFlags
from lafayette._engine.threads import SearchStoppedError, Stop, current_stop
from lafayette._errors import InputError, SolverError
from lafayette._game.deals import deal
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._jobs.deals import SomeDeals
from lafayette._jobs.pool import Job
from lafayette._plugins import Plugin, UserCallable, own_code
from lafayette._store.manifest import SOLVER, Manifest, RunPlan
from lafayette._version import __version__

_STALL_SECONDS = 3
_LONG_BUDGET = DEFAULT_FLAGS.max_nodes  # Up to here a deal ends too soon to be worth redoing.
_GAME = np.dtype([("verdict", np.int16), ("moves", np.int32), ("cards_home", np.int16)])


def named_player(player: str | UserCallable | None) -> str:
    """`SOLVER`, a built-in player, or an `Plugin`. Refuses one that does not exist."""
    if player is None or player == SOLVER:
        return SOLVER
    if callable(player) or (isinstance(player, str) and ":" in player):
        return own_code(player, "player").loaded()
    from lafayette._players.dealer import player_name

    return player_name(player)


@dataclass(frozen=True)
class Work:
    """All that the deals of one batch have in common."""

    rules: Rules
    flags: SearchFlags = DEFAULT_FLAGS
    player: str = SOLVER
    check: bool = True

    @property
    def by_player(self) -> bool:
        return self.player != SOLVER

    def manifest(self, plan: RunPlan) -> Manifest:
        """The manifest of a run that has had only this work, on these deals."""
        return Manifest(
            rules=self.rules,
            player=str(self.player),
            search={} if self.by_player else self.flags.to_dict(),
            code={
                role: code.digest if isinstance(code, Plugin) else f"release {__version__}"
                for role, code in self._code().items()
            },
            deals=plan,
            version=__version__,
        )

    def job(self) -> Job:
        """For a pool, whose tasks are each a `Task`, and whose answers a `TaskResult`."""
        own = tuple(code.loaded() for code in self._code().values() if isinstance(code, Plugin))
        return Job(partial(Playing if self.by_player else Deciding, self), self.by_player, own)

    def _code(self) -> dict[str, str]:
        """The code on which the rows rest, by role, where its name alone does not fix it."""
        code = {"player": self.player} if self.by_player else {}
        if isinstance(self.flags.policy, Plugin):
            code["policy"] = self.flags.policy
        if isinstance(meet := self.rules.meet, str):
            code["meet"] = meet
        return code

    def fill(self, rows: NDArray[Any], done: "TaskResult", codes: NDArray[np.int16]) -> None:
        """Put a task's results into rows. `codes` are the stored numbers of `METHODS`."""
        for name in done.results.dtype.names or ():
            rows[name] = codes[done.results[name]] if name == "method" else done.results[name]
        if not self.by_player:
            rows["max_nodes"], rows["memory"] = self.flags.max_nodes, self.flags.memory
            if self.check:
                rows["checked"], rows["certified"] = rows["verdict"] == WON, rows["verdict"] == LOST


class Task(NamedTuple):
    """A task. After `patience` seconds the rest of its deals are left for other workers."""

    deals: SomeDeals
    patience: float


class TaskResult(NamedTuple):
    """The results of a task's first deals, and how long they took."""

    results: NDArray[Any]
    seconds: float
    error: SolverError | InputError | None = None
    """A check that one of the other deals failed, or the player's fault in the next one."""


class Deciding:
    """A worker that has the solver decide deals."""

    def __init__(self, work: Work) -> None:
        from lafayette._engine.searcher import Searcher

        self._work, self._searcher = work, Searcher(work.rules, work.flags)

    def __call__(self, task: Task) -> TaskResult:
        if len(task.deals) == 1 or self._work.flags.max_nodes <= _LONG_BUDGET:
            return self._decide(task)
        # A deal may take minutes. It is given up, so that the others of its task can be stored,
        # and comes again in a task of its own.
        stalled = Stop()
        timer = threading.Timer(_STALL_SECONDS, stalled.set)
        timer.start()
        try:
            return stalled.guard(partial(self._decide, task))
        finally:
            timer.cancel()

    def _decide(self, task: Task) -> TaskResult:
        start, slices, error = time.thread_time(), [], None
        try:
            for outcomes in self._searcher.decide(task.deals, check=self._work.check):
                slices.append(outcomes)
                if time.thread_time() - start > task.patience:
                    break
        except SolverError as failure:
            error = SolverError(str(failure))
        except SearchStoppedError:
            pass
        # Joined as bytes, which is many times faster for records.
        content = b"".join(piece.tobytes() for piece in slices)
        outcomes = np.frombuffer(content, slices[0].dtype) if slices else np.empty(0)
        return TaskResult(outcomes, time.thread_time() - start, error)


class Playing:
    """A worker that has a player play deals."""

    def __init__(self, work: Work) -> None:
        from lafayette._players.dealer import Dealer

        self._rules, self._dealer = work.rules, Dealer(work.player, work.rules)

    def __call__(self, task: Task) -> TaskResult:
        start, games, error = time.monotonic(), [], None
        try:
            for item in task.deals:
                current_stop().require_going()
                if isinstance(item, Position):
                    game = self._dealer.play(item)
                else:
                    game = self._dealer.play(deal(item, self._rules), item)
                games.append((WON if game.won else LOST, len(game.moves), 52 - game.cards_left))
                if time.monotonic() - start > task.patience:
                    break
        except InputError as fault:
            error = fault
        return TaskResult(np.array(games, _GAME), time.monotonic() - start, error)
