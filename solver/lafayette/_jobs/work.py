"""What a batch does with each deal: the solver decides it, or a player plays it."""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import DEFAULT_FLAGS, LOST, OPEN, VERDICTS, WON, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import SearchStoppedError, Stop, current_stop
from lafayette._errors import InputError, SolverError
from lafayette._game.deals import deal
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._jobs.deals import SomeDeals
from lafayette._jobs.pool import TASK_SECONDS, Job
from lafayette._jobs.proofs import audit_deal
from lafayette._plugins import Plugin, UserCallable
from lafayette._store.manifest import SOLVER, Batch, Manifest, RunPlan, budget_of
from lafayette._version import __version__

AUDIT_STEP = 10_007
"""A deal whose seed or line is a multiple of this is checked again by `audit.py`, in plain Python.
It is a prime, so that a list of round seeds has the same share."""

_AUDIT_FLAGS = SearchFlags(max_nodes=100_000, memory=32)  # Plain Python is slow on larger proofs.
_QUICK_NODES = 1000
_PATIENCE = 2 * TASK_SECONDS  # After this, the rest of a task's deals are left to other workers.
_STALL_SECONDS = 3
_LONG_BUDGET = DEFAULT_FLAGS.max_nodes  # Up to here a deal ends too soon to be worth redoing.
_GAME = np.dtype([("verdict", np.int16), ("moves", np.int32), ("cards_home", np.int16)])


class AuditError(SolverError):
    """The plain audit refused a verdict that the compiled checker had accepted."""


def named_player(player: str | UserCallable | None) -> str:
    """Return `SOLVER`, a built-in player's name or a `Plugin`. Refuse one that does not exist."""
    if player is None or player == SOLVER:
        return SOLVER
    from lafayette._players import dealer

    return dealer.named_player(player)


@dataclass(frozen=True)
class Work:
    """The settings that all the deals of one batch have in common."""

    rules: Rules
    flags: SearchFlags = DEFAULT_FLAGS
    player: str = SOLVER
    check: bool = True

    def __post_init__(self) -> None:
        if self.by_player:
            from lafayette._players.dealer import require_fair_policy

            require_fair_policy(self.rules)

    @property
    def by_player(self) -> bool:
        return self.player != SOLVER

    @property
    def search(self) -> dict[str, Any]:
        """The search flags by name. A player has none."""
        return {} if self.by_player else self.flags.to_dict() | {"policy": self.flags.policy}

    @property
    def own_code(self) -> tuple[Plugin, ...]:
        """The user's own player and policies, imported."""
        named = self.player, self.flags.policy, self.rules.meet
        return tuple(value.loaded() for value in named if isinstance(value, Plugin))

    def manifest(self, plan: RunPlan) -> Manifest:
        """Return the manifest of a new run of this work on these deals."""
        code = {"player": self.player} if self.by_player else {}
        if isinstance(self.flags.policy, Plugin):
            code["policy"] = self.flags.policy
        if isinstance(self.rules.meet, str):
            code["meet"] = self.rules.meet
        return Manifest(
            rules=self.rules,
            player=self.player,
            search=self.search,
            code={
                role: "user" if isinstance(value, Plugin) else f"release {__version__}"
                for role, value in code.items()
            },
            deals=plan,
            version=__version__,
        )

    def record(self, plan: RunPlan, resume: bool) -> Batch:
        """Return the manifest's record of a batch of this work on these deals."""
        return Batch(
            plan.first,
            plan.last,
            budget_of(self.search),
            self.check,
            __version__,
            resume=bool(resume and self.own_code),
            from_objects=not all(plugin.was_imported for plugin in self.own_code),
        )

    def job(self) -> Job:
        """Return the job for a pool. Each of its tasks is a `Task`, answered by a `TaskResult`."""
        worker = Playing if self.by_player else Deciding
        return Job(partial(worker, self), self.by_player, self.own_code)


class Task(NamedTuple):
    """Some deals for one worker, with the seed or the line of each."""

    deals: SomeDeals
    labels: Sequence[int]


class TaskResult(NamedTuple):
    """The results of a task's deals, or of as many of its first deals as were done."""

    results: NDArray[Any]
    error: SolverError | InputError | None = None
    """A check that one of the other deals failed, or the player's fault in the next deal."""
    audited: Sequence[int] = ()
    """The indices of the results that have passed the plain audit."""


class Deciding:
    """A worker that has the solver decide deals."""

    def __init__(self, work: Work) -> None:
        self._work, self._searcher = work, Searcher(work.rules, work.flags)
        self._has_audited = False

    def __call__(self, task: Task) -> TaskResult:
        deals: Any = task.deals
        if isinstance(self._work.rules.meet, Plugin) and isinstance(deals[0], int):
            # The user's policy is asked once a deal, so the audit sees the heights that it gave.
            deals = [deal(seed, self._work.rules) for seed in deals]
        if len(deals) == 1 or self._work.flags.max_nodes <= _LONG_BUDGET:
            done = self._decide(deals)
        else:
            # A deal may take minutes. It is given up, so that the others of its task can be
            # stored, and comes again in a task of its own.
            stalled = Stop()
            timer = threading.Timer(_STALL_SECONDS, stalled.set)
            timer.start()
            try:
                done = stalled.guard(partial(self._decide, deals))
            finally:
                timer.cancel()
        if self._work.check and len(done.results):
            return done._replace(audited=self._audit(Task(deals, task.labels), done.results))
        return done

    def _decide(self, deals: SomeDeals) -> TaskResult:
        start, slices, error = time.thread_time(), [], None
        try:
            for outcomes in self._searcher.decide(deals, check=self._work.check):
                slices.append(outcomes)
                if time.thread_time() - start > _PATIENCE:
                    break
        except SolverError as failure:
            error = SolverError(str(failure))
        except SearchStoppedError:
            pass
        # Joined as bytes, which is many times faster for records.
        content = b"".join(piece.tobytes() for piece in slices)
        return TaskResult(np.frombuffer(content, slices[0].dtype) if slices else np.empty(0), error)

    def _audit(self, task: Task, results: NDArray[Any]) -> list[int]:
        """Audit the task's share of deals, and return the indices of those that were proved.

        So that even the smallest batch is tested, a worker also audits its first quick deal. That
        one is not counted, since which it is depends on the workers and on interruptions.
        """

        def passes(index: int) -> bool:
            item, verdict = task.deals[index], VERDICTS[results["verdict"][index]]
            try:
                return audit_deal(self._auditor, item, verdict)
            except SolverError as error:
                raise AuditError(task.labels[index], str(error)) from None

        if not self._has_audited:
            quick = np.flatnonzero((results["verdict"] != OPEN) & (results["nodes"] < _QUICK_NODES))
            self._has_audited = any(map(passes, quick.tolist()))
        labels = task.labels[: len(results)]
        share: Sequence[int]
        if isinstance(labels, range):
            share = range(-labels.start % AUDIT_STEP, len(labels), AUDIT_STEP)
        else:
            share = [index for index, label in enumerate(labels) if label % AUDIT_STEP == 0]
        return list(filter(passes, share))

    @cached_property
    def _auditor(self) -> Searcher:
        return Searcher(self._work.rules, _AUDIT_FLAGS)


class Playing:
    """A worker that has a player play deals."""

    def __init__(self, work: Work) -> None:
        from lafayette._players.dealer import Dealer

        self._dealer = Dealer(work.player, work.rules)

    def __call__(self, task: Task) -> TaskResult:
        start, games, error = time.monotonic(), [], None
        try:
            for item in task.deals:
                current_stop().require_going()
                if isinstance(item, Position):
                    game = self._dealer.play(item)
                else:
                    game = self._dealer.play_seed(item)
                games.append((WON if game.won else LOST, len(game.moves), game.cards_home))
                if time.monotonic() - start > _PATIENCE:
                    break
        except InputError as fault:
            error = fault
        return TaskResult(np.array(games, _GAME), error)
