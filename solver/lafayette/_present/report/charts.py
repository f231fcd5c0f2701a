"""Where the marks of the plots go. The macros of charts.html draw them.

A place is a percentage of the plot's width or height, so a plot stretches and its text does not.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lafayette._present.report.measures import BINS_A_DECADE
from lafayette._statistics import interval


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: dict[float, str]

    def place(self, value: float) -> float:
        return 100 * min(max((value - self.low) / (self.high - self.low), 0), 1)


class Chart(NamedTuple):
    across: Axis
    up: Axis
    height: int

    def x(self, value: float) -> float:
        return round(self.across.place(value), 2)

    def y(self, value: float) -> float:
        return round(100 - self.up.place(value), 2)

    def points(self, across: Iterable[float], up: Iterable[float]) -> list[str]:
        return [f"{self.x(x)},{self.y(y)}" for x, y in zip(across, up, strict=True)]


class Bar(NamedTuple):
    deals: int
    fewest: int
    most: int
    left: float
    right: float
    top: float


def narrowing(
    history: Sequence[Sequence[int]], confidence: float
) -> tuple[Chart, list[str], list[str]]:
    """The interval after more and more of the deals: its outline, and the line of the share won."""
    deals = sum(history[-1])
    shown = [counts for counts in history if sum(counts) >= min(deals / 300, 10_000)]
    sizes = [math.log10(sum(counts)) for counts in shown]
    across = _powers_of_ten("deals counted", sizes[0], sizes[-1])
    if deals == 1:  # One point has no width to fill.
        shown, sizes, across = shown * 2, [-1, 1], across._replace(low=-1, high=1)
    elif deals <= 10:
        across.ticks.update(
            {math.log10(size): str(size) for size in {2, 3, 5, deals} if size <= deals}
        )
    ends = (interval(won, lost, undecided, confidence) for won, lost, undecided in shown)
    lows, highs = zip(*ends, strict=True)
    chart = Chart(across, percentages(min(lows), max(highs)), 230)
    band = chart.points(sizes, lows) + chart.points(sizes, highs)[::-1]
    return chart, band, chart.points(sizes, [counts[0] / sum(counts) for counts in shown])


def histogram(counts: Sequence[int], decades: int) -> tuple[Chart, list[Bar]]:
    """Deals of one verdict by their nodes, with both scales logarithmic."""
    tallest = max(math.ceil(math.log10(max(counts))), 1)
    across = _powers_of_ten("nodes searched", 0, decades)
    chart = Chart(across, _powers_of_ten("deals", -0.4, tallest), 40 + 22 * tallest)

    def bar(index: int, count: int) -> Bar:
        start, stop = index / BINS_A_DECADE, (index + 1) / BINS_A_DECADE
        nodes = math.ceil(10**start), math.ceil(10**stop) - 1
        return Bar(count, *nodes, chart.x(start), chart.x(stop), chart.y(math.log10(count)))

    return chart, [bar(index, count) for index, count in enumerate(counts) if count]


def _powers_of_ten(title: str, low: float, high: float) -> Axis:
    """An axis of logarithms."""
    step = 1 + int(high - low) // 8  # Eight labels fit a phone.
    powers = range(max(math.ceil(low), 0), math.floor(high) + 1, step)
    ticks: dict[float, str] = {
        power: f"{10 ** (power % 3)}{['', 'k', 'M', 'G', 'T', 'P'][power // 3]}" for power in powers
    }
    return Axis(title, low, high, ticks)


def percentages(low: float, high: float) -> Axis:
    """An axis that holds both fractions, with round ticks."""
    low, high = max(low - 1e-6, 0), min(high + 1e-6, 1)
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 5 >= high - low)
    values = [step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
    ticks = {value: f"{value * 100:.6g}" for value in values}
    return Axis("win rate, %", values[0], values[-1], ticks)
