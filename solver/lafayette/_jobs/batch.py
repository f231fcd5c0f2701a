"""`batch`: do many deals into a run folder, or go on with the run that is there."""

import os
import time
from bisect import bisect_left
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from lafayette._engine.flags import DEFAULT_FLAGS, POLICIES, Policy, SearchFlags
from lafayette._errors import InputError
from lafayette._formats.narration import counted
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._jobs.deals import Deals, deals_of, valid_rules
from lafayette._jobs.dispatch import Dispatcher
from lafayette._jobs.pool import notify, open_pool
from lafayette._jobs.work import Work, named_player
from lafayette._jobs.writer import manifest_for, writing
from lafayette._plugins import UserCallable
from lafayette._statistics import CONFIDENCE, interval, level, wilson_low
from lafayette._store.manifest import SEED_RANGE, SOLVER, SUMMARY, read_manifest, write_json
from lafayette._store.run import Run
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import Stats, summarize

_FAR = 10**15  # More than any sample, so that a pilot this far off shares no seed with it.
_PILOTS = (1_000, 10_000, 100_000)
_DEALS_A_PILOT_DEAL = 50


def batch(
    seeds: Iterable[int | str] | Iterable[Position],
    out: str | os.PathLike[str],
    *,
    rules: Rules | None = None,
    player: str | UserCallable | None = None,
    workers: int | None = None,
    check: bool = True,
    scheduler: str | None = None,
    max_nodes: int = DEFAULT_FLAGS.max_nodes,
    memory: int = DEFAULT_FLAGS.memory,
    policy: Policy | None = None,
    plain: bool = False,
) -> Run:
    """Solve a range of seeds, any other seeds, or positions, and store the results in `out`.

    With a `player`, that player plays the deals without seeing hidden cards. If `out` holds this
    run already, only what is missing is done, and a larger `max_nodes` or `memory` searches its
    undecided deals again. `check` replays every win and certifies every loss. `scheduler` is the
    address of a Dask scheduler; without it, `workers` cores do the work.
    """
    flags = SearchFlags(max_nodes=max_nodes, memory=memory, plain=plain)
    flags = flags if policy is None else replace(flags, policy=policy)
    deals, folder = deals_of(seeds, valid_rules(rules)), Path(out)
    work = work_for(folder, deals.rules or rules, flags, player, check, policy is not None)
    run_batch(folder, deals, work, workers, scheduler)
    return Run(out)


def work_for(
    folder: Path,
    rules: Rules | None,
    flags: SearchFlags,
    player: str | UserCallable | None,
    check: bool,
    policy_is_given: bool,
) -> Work:
    """What a user has asked of a batch. A run keeps its built-in policy unless one is given."""
    if (player := named_player(player)) != SOLVER:
        if flags != DEFAULT_FLAGS:
            raise InputError("the search flags are the solver's, and do not apply to a player")
        return Work(rules or STANDARD, player=player)
    with suppress(InputError):  # A manifest never gets code imported.
        stored = None if policy_is_given else read_manifest(folder).search.get("policy")
        flags = replace(flags, policy=stored) if stored in POLICIES else flags
    return Work(rules or STANDARD, flags, check=bool(check))


def run_batch(
    folder: Path,
    deals: Deals,
    work: Work,
    workers: int | None,
    scheduler: str | None,
    confidence: float = CONFIDENCE,
    *,
    counts_all: bool = True,
) -> Stats:
    """Do what the run lacks, and give its statistics.

    `counts_all` says that the whole run will be reported, so all of its verdicts are checked.
    """
    job, asked = work.job(), work.manifest(deals.plan)
    manifest_for(folder, asked)  # A misfit is refused before the folder is touched.
    pool = open_pool(job, workers, scheduler)
    with closing(pool), writing(folder, asked, work.check) as writer:
        whole = writer.manifest.deals
        scope = whole if counts_all and whole.kind == SEED_RANGE else deals.plan
        try:
            Dispatcher(deals, scope.places, work, pool, writer).run()
        finally:
            for code in job.own_code:
                code.has_run()
        stats = summarize(CombinedRuns([folder]), confidence)
        write_json(folder / SUMMARY, stats)
    if work.check and scope == whole and stats.unchecked:
        notify(
            f"Warning: this budget cannot check {counted(stats.unchecked, 'stored verdict')}. "
            f"To check the rest, repeat with a larger --max-nodes or --memory."
        )
    return stats


def seeds_for(
    first: int,
    precision: float,
    confidence: float,
    work: Work,
    workers: int | None = None,
    scheduler: str | None = None,
) -> range:
    """The seeds from `first` on that give an interval of ± `precision` percentage points.

    A pilot on other seeds fixes their number beforehand. To stop when the interval looks narrow
    would bias the rate, since it is narrowest when few losses have come up. Equal arguments give
    equal seeds, so a run can be resumed.
    """
    from tempfile import TemporaryDirectory

    half_width = precision / 100
    most = sample_size(0.5, 0, half_width, confidence)
    start = 3 * _FAR if first < 2 * _FAR else _FAR
    with TemporaryDirectory() as folder:

        def pilot_of(count: int) -> Stats:
            deals = deals_of(range(start, start + count))
            return run_batch(Path(folder), deals, work, workers, scheduler)

        pilot_of(1)  # Loading is no part of a deal's time.
        began = time.monotonic()
        for size in _PILOTS:
            notify(f"Choosing the size with a pilot of {counted(min(size, most), 'other seed')}.")
            pilot = pilot_of(min(size, most))
            deals = _size_after(pilot, half_width, confidence)
            if deals <= _DEALS_A_PILOT_DEAL * pilot.deals:
                break
        seconds = (time.monotonic() - began) * deals / pilot.deals
    notify(
        f"For ±{precision:g} points at {level(confidence)}: {counted(deals, 'deal')}, seeds "
        f"{first}..{first + deals - 1}. Expected time for them all: about {_duration(seconds)}."
    )
    return range(first, first + deals)


def _size_after(pilot: Stats, half_width: float, confidence: float) -> int:
    """The deals needed at the least favourable rate that the pilot leaves likely."""
    undecided = pilot.unknown / pilot.deals
    # One or two in a small pilot may be chance.
    if wilson_low(pilot.unknown, pilot.deals, CONFIDENCE) > half_width and pilot.unknown > 2:
        raise InputError(
            f"{pilot.unknown:,} of the pilot's {pilot.deals:,} deals are undecided, so they and "
            f"not sampling would set the width: give a larger --max-nodes or --precision"
        )
    low, high = interval(pilot.wins, pilot.losses, pilot.unknown)
    return sample_size(min(max(low, 0.5), high), min(undecided, half_width), half_width, confidence)


def sample_size(rate: float, undecided: float, half_width: float, confidence: float) -> int:
    """The fewest deals whose interval is narrow enough, at these shares won and undecided."""

    def enough(deals: int) -> bool:
        low = wilson_low(rate * deals, deals, confidence)
        high = 1 - wilson_low((1 - rate) * deals, deals, confidence)
        return high - low + undecided <= 2 * half_width

    return bisect_left(range(_FAR), True, lo=1, key=enough)


def shortfall(stats: Stats, precision: float) -> list[str]:
    """A warning if the counted deals gave a wider interval than the pilot promised."""
    reached = 100 * (stats.high - stats.low) / 2
    if reached <= precision:
        return []
    return [
        f"the half-width came out at {reached:.3g} points, not {precision:g}. "
        f"No deals are added, since a size that depends on their results would bias the rate"
    ]


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")
