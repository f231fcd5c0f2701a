"""`batch`: solve many deals into a run folder, or go on with the run that is there."""

import os
from collections.abc import Iterable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from lafayette._engine.flags import DEFAULT_FLAGS, POLICIES, OwnPolicy, Policy, SearchFlags
from lafayette._errors import InputError
from lafayette._game.narration import counted
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._runs.dispatch import Dispatcher
from lafayette._runs.folder import manifest_for, writing
from lafayette._runs.manifest import Manifest, read_manifest, write_json
from lafayette._runs.names import SUMMARY
from lafayette._runs.pool import Pool, Threads
from lafayette._runs.progress import notify
from lafayette._runs.run import Run
from lafayette._runs.sample import Sample
from lafayette._runs.sources import Source, source_of
from lafayette._runs.summary import Stats, summarize
from lafayette._runs.task import Decider, Job
from lafayette._statistics import CONFIDENCE
from lafayette._version import __version__


def batch(
    seeds: Iterable[int | str] | Iterable[Position],
    out: str | os.PathLike[str],
    *,
    rules: Rules | None = None,
    workers: int | None = None,
    check: bool = True,
    scheduler: str | None = None,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy | None = None,
    plain: bool = False,
) -> Run:
    """Solve a range of seeds, any other seeds, or positions, and store the results in `out`.

    If `out` holds this run already, only what is missing is done, and a larger `max_nodes` or
    `memory` searches its undecided deals again. `check` replays every win and certifies every
    loss. `scheduler` is the address of a Dask scheduler; without it, `workers` threads do the
    work. Without a `policy`, a stored run keeps its own.
    """
    policy = default_policy(Path(out)) if policy is None else policy
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, policy=policy, plain=plain)
    with source_of(seeds, rules) as source:
        solve_into(Path(out), source, flags, check=bool(check), workers=workers, address=scheduler)
    return Run(out)


def default_policy(folder: Path) -> Policy:
    """The run's own, since the default may have changed. A manifest never gets code imported."""
    with suppress(InputError):
        if (policy := read_manifest(folder).search["policy"]) in POLICIES:
            return str(policy)
    return DEFAULT_FLAGS.policy


def solve_into(
    folder: Path,
    source: Source,
    flags: SearchFlags,
    *,
    check: bool,
    workers: int | None,
    address: str | None,
    confidence: float = CONFIDENCE,
) -> Stats:
    asked = Manifest(source.rules, flags.to_dict(), source.plan, __version__)
    manifest_for(folder, asked)  # A misfit is refused before the folder is touched.
    job = Job(source.rules, flags.loaded(), check)
    with closing(_pool(job, workers, address)) as pool, writing(folder, asked) as writer:
        Dispatcher(source, job, pool, writer).run()
        stats = summarize(Sample([folder]), confidence)
        write_json(folder / SUMMARY, stats)
    whole = writer.manifest.deals == source.plan
    unchecked = stats.winnable + stats.unwinnable - stats.checked - stats.certified
    if check and whole and unchecked:
        notify(
            f"Warning: this budget does not find {counted(unchecked, 'stored verdict')} again. "
            f"To check the rest, repeat with a larger --max-nodes or --memory."
        )
    return stats


def _pool(job: Job, workers: int | None, address: str | None) -> Pool:
    if address is None:
        return Threads(partial(Decider, job), workers)
    from lafayette._runs.cluster import Cluster

    if workers is not None:
        notify("Warning: --workers is ignored; a cluster uses all the threads of its workers.")
    policy = job.flags.policy
    own_code = policy.function if isinstance(policy, OwnPolicy) else None
    return Cluster(partial(Decider, job), address, own_code)
