"""Chooses the number of deals that gives an interval of a wanted width, from a pilot run."""

import time
from bisect import bisect_left
from pathlib import Path
from tempfile import TemporaryDirectory

from lafayette._errors import InputError, counted
from lafayette._jobs.batch import run_batch
from lafayette._jobs.deals import deals_of
from lafayette._jobs.progress import notify
from lafayette._jobs.work import Work
from lafayette._statistics import CONFIDENCE, interval, level, wilson_low
from lafayette._store.summary import Stats

_FAR = 10**15  # More than any sample, so that a pilot this far off shares no seed with it.
_PILOTS = (1_000, 10_000, 100_000)
_DEALS_A_PILOT_DEAL = 50


def seeds_for(
    first: int,
    precision: float,
    confidence: float,
    work: Work,
    workers: int | None = None,
    scheduler: str | None = None,
) -> range:
    """Return the seeds from `first` on that give an interval of ± `precision` percentage points.

    A pilot on other seeds fixes their number beforehand. To stop when the interval looks narrow
    would bias the rate, since it is narrowest when few losses have come up. Equal arguments give
    equal seeds, so a run can be resumed.
    """
    half_width = precision / 100
    most = sample_size(0.5, 0, half_width, confidence)
    start = 3 * _FAR if first < 2 * _FAR else _FAR
    with TemporaryDirectory() as folder:

        def pilot_of(count: int) -> Stats:
            deals = deals_of(range(start, start + count))
            return run_batch(Path(folder), deals, work, workers, scheduler, resume=True)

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
    """Return the deals needed at the least favourable rate that the pilot leaves likely."""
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
    """Return the fewest deals that give a narrow enough interval, at these shares of them."""

    def enough(deals: int) -> bool:
        low = wilson_low(rate * deals, deals, confidence)
        high = 1 - wilson_low((1 - rate) * deals, deals, confidence)
        return high - low + undecided <= 2 * half_width

    return bisect_left(range(_FAR), True, lo=1, key=enough)


def shortfall(stats: Stats, precision: float) -> list[str]:
    """Return a warning if the counted deals gave a wider interval than the pilot promised."""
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
