"""`batch`: solves or plays many deals into a run folder, or goes on with the run that is there."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from lafayette._engine.flags import DEFAULT_FLAGS, POLICIES, Policy, SearchFlags
from lafayette._errors import InputError, counted
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._jobs.deals import Deals, deals_of, valid_rules
from lafayette._jobs.dispatch import Dispatcher
from lafayette._jobs.pool import open_pool
from lafayette._jobs.progress import notify
from lafayette._jobs.resuming import manifest_for
from lafayette._jobs.work import Work, named_player
from lafayette._jobs.writer import Writer
from lafayette._plugins import UserCallable
from lafayette._statistics import CONFIDENCE
from lafayette._store.ids import IDS, write_ids
from lafayette._store.locking import locked
from lafayette._store.manifest import (
    MANIFEST,
    SEED_RANGE,
    SOLVER,
    SUMMARY,
    read_manifest,
    write_json,
    write_manifest,
)
from lafayette._store.run import Run
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import Stats, summarize


def batch(
    seeds: Iterable[int | str] | Iterable[Position],
    out: str | os.PathLike[str],
    *,
    rules: Rules | None = None,
    player: str | UserCallable | None = None,
    workers: int | None = None,
    check: bool = True,
    scheduler: str | None = None,
    resume: bool = False,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy | None = None,
    plain: bool = False,
) -> Run:
    """Solve the deals that are not yet stored in the folder `out`, and return the run.

    `seeds` is a range, any other distinct seeds, or positions. A `player` plays them instead,
    without seeing hidden cards. A larger `max_nodes` or `memory` searches undecided deals again.
    Results that your own player or policy made are reused only with `resume=True`, which is your
    word that the code has not changed. `check` replays every win and certifies every loss.
    `scheduler` is the address of a Dask cluster; without it, `workers` cores do the work.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, plain=plain)
    flags = flags if policy is None else replace(flags, policy=policy)
    folder, player = Path(out), named_player(player)
    deals, rules = deals_and_rules(seeds, rules, player)
    work = work_for(folder, rules, flags, player, check, policy is not None)
    run_batch(folder, deals, work, workers, scheduler, resume=resume)
    return Run(out)


def deals_and_rules(given: object, rules: Rules | None, player: str) -> tuple[Deals, Rules]:
    """Read a Python caller's deals. A player's policy is not shown their hidden cards."""
    rules = valid_rules(rules)
    if rules and player != SOLVER and isinstance(rules.meet, str):
        return deals_of(given, replace(rules, meet=None)), rules
    deals = deals_of(given, rules)
    return deals, deals.rules or rules or STANDARD


def work_for(
    folder: Path, rules: Rules, flags: SearchFlags, player: str, check: bool, policy_is_given: bool
) -> Work:
    """Return what a user has asked of a batch. A run keeps its built-in policy unless given one."""
    if player != SOLVER:
        if flags != DEFAULT_FLAGS:
            raise InputError("the search flags are the solver's, and do not apply to a player")
        return Work(rules, player=player)
    with suppress(InputError):  # There may be no run yet.
        stored = None if policy_is_given else read_manifest(folder).search.get("policy")
        flags = replace(flags, policy=stored) if stored in POLICIES else flags
    return Work(rules, flags, check=bool(check))


def run_batch(
    folder: Path,
    deals: Deals,
    work: Work,
    workers: int | None,
    scheduler: str | None,
    confidence: float = CONFIDENCE,
    *,
    resume: bool = False,
    counts_all: bool = True,
) -> Stats:
    """Do the deals that the run lacks, and return its statistics.

    `counts_all` says that the whole run will be reported, so all of its verdicts must be checked.
    """
    job, asked = work.job(), work.manifest(deals.plan)
    manifest_for(folder, asked, resume)  # A refusal must not even leave a lock file behind.
    with locked(folder, "batch", (MANIFEST, SUMMARY, IDS)):
        manifest = manifest_for(folder, asked, resume)
        stored = read_manifest(folder).deals if (folder / MANIFEST).exists() else None
        if not stored or vars(stored) != vars(manifest.deals):
            write_manifest(folder, manifest)
        if deals.ids:
            write_ids(folder, deals.labels, deals.ids)
        whole, writer = manifest.deals, Writer(folder, manifest, work.record(deals.plan, resume))
        scope = whole if counts_all and whole.kind == SEED_RANGE else deals.plan
        new_pool = partial(open_pool, job, workers, scheduler)
        Dispatcher(deals, scope.places, work, new_pool, writer).run()
        stats = summarize(CombinedRuns([folder]), confidence)
        write_json(folder / SUMMARY, stats)
    if work.check and scope == whole and stats.unchecked:
        notify(
            f"Warning: this budget cannot check {counted(stats.unchecked, 'stored verdict')}. "
            f"To check the rest, repeat with a larger --max-nodes or --memory."
        )
    return stats
