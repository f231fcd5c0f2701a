"""How many deals give an interval of a wanted width.

The number is fixed before a counted deal is solved, by a pilot on other seeds. To stop when the
interval looks narrow would bias the rate, since it is narrowest when few losses have come up.
"""

import tempfile
import time
from bisect import bisect_left
from typing import Any

from lafayette._errors import InputError
from lafayette._game.narration import counted
from lafayette._runs.batch import batch
from lafayette._runs.progress import notify
from lafayette._runs.summary import Stats
from lafayette._statistics import CONFIDENCE, interval, level, wilson_low

_FAR = 10**15  # More than any sample, so that a pilot this far off shares no seed with it.
_PILOTS = (1_000, 10_000, 100_000)
_DEALS_A_PILOT_DEAL = 50


def seeds_for(first: int, precision: float, confidence: float, **settings: Any) -> range:
    """The seeds from `first` on that give a half-width of `precision` percentage points.

    `settings` are keywords of `batch`. Equal arguments give equal seeds, so a run can be resumed.
    """
    half_width = precision / 100
    most = sample_size(0.5, 0, half_width, confidence)
    start = 3 * _FAR if first < 2 * _FAR else _FAR
    with tempfile.TemporaryDirectory() as folder:
        batch(range(start, start + 1), folder, **settings)  # Loading is no part of a deal's time.
        began = time.monotonic()
        for size in _PILOTS:
            seeds = range(start, start + min(size, most))
            notify(f"Choosing the size with a pilot of {counted(len(seeds), 'other seed')}.")
            pilot = batch(seeds, folder, **settings).stats()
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
    """For the rate that needs most deals, of those that the pilot leaves likely."""
    undecided = pilot.unknown / pilot.deals
    # One or two in a small pilot may be chance.
    if wilson_low(pilot.unknown, pilot.deals, CONFIDENCE) > half_width and pilot.unknown > 2:
        raise InputError(
            f"{pilot.unknown:,} of the pilot's {pilot.deals:,} deals are undecided, so they and "
            f"not sampling would set the width: give a larger --max-nodes or --precision"
        )
    low, high = interval(pilot.winnable, pilot.unwinnable, pilot.unknown)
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
