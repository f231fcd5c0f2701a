"""The plots, as SVG."""

import math
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from lafayette._present.report.measures import BINS_A_DECADE
from lafayette._statistics import interval

_WIDTH, _LEFT, _RIGHT, _TOP, _BELOW = 680, 66, 22, 12, 46


class Axis(NamedTuple):
    low: float
    high: float
    ticks: dict[float, str]

    def share(self, value: float) -> float:
        return min(max((value - self.low) / (self.high - self.low), 0), 1)


class Chart(NamedTuple):
    across: Axis
    up: Axis
    height: int

    def x(self, value: float) -> float:
        return round(_LEFT + self.across.share(value) * (_WIDTH - _LEFT - _RIGHT), 1)

    def y(self, value: float) -> float:
        return round(_TOP + (1 - self.up.share(value)) * (self.height - _TOP - _BELOW), 1)

    def svg(self, marks: str, across_title: str, description: str) -> str:
        floor, middle = self.height - _BELOW, (_LEFT + _WIDTH - _RIGHT) / 2
        grid = [
            f'<path class="grid" d="M{_LEFT} {self.y(value)}H{_WIDTH - _RIGHT}"/>'
            f'<text x="{_LEFT - 8}" y="{self.y(value) + 4}" text-anchor="end">{text}</text>'
            for value, text in self.up.ticks.items()
        ]
        ticks = [
            f'<path class="axis" d="M{self.x(value)} {floor}v5"/>'
            f'<text x="{self.x(value)}" y="{floor + 19}">{text}</text>'
            for value, text in self.across.ticks.items()
        ]
        return (
            f'<svg viewBox="0 0 {_WIDTH} {self.height}" role="img" text-anchor="middle" '
            f'aria-label="{escape(description)}">{"".join(grid)}{marks}{"".join(ticks)}'
            f'<path class="axis" d="M{_LEFT} {floor}H{_WIDTH - _RIGHT}"/>'
            f'<text x="{middle}" y="{floor + 40}">{across_title}</text></svg>'
        )


def narrowing(history: Sequence[Sequence[int]]) -> str:
    """The interval after more and more of the deals."""
    deals = sum(history[-1])
    shown = [counts for counts in history if sum(counts) >= min(deals / 300, 10_000)]
    sizes = [math.log10(sum(counts)) for counts in shown]
    lows, highs = zip(*(interval(*counts) for counts in shown), strict=True)
    across = _powers_of_ten(min(sizes[0], sizes[-1] - 1), sizes[-1])
    chart = Chart(across, _percentages(min(lows), max(highs)), 290)

    def points(rates: Sequence[float]) -> list[str]:
        return [f"{chart.x(size)},{chart.y(rate)}" for size, rate in zip(sizes, rates, strict=True)]

    band = " ".join(points(lows) + points(highs)[::-1])
    won = " ".join(points([counts[0] / sum(counts) for counts in shown]))
    marks = f'<polygon class="band" points="{band}"/><polyline class="line" points="{won}"/>'
    return chart.svg(marks, "deals counted", "The win rate's interval as deals are added")


def histogram(counts: Sequence[int], decades: int, verdict: str) -> str:
    """Deals of one verdict by their nodes, with both scales logarithmic."""
    tallest = max(math.ceil(math.log10(max(counts))), 1)
    chart = Chart(_powers_of_ten(0, decades), _powers_of_ten(-0.4, tallest), 90 + 22 * tallest)
    bars = []
    for index, count in enumerate(counts):
        if count:
            start, stop = index / BINS_A_DECADE, (index + 1) / BINS_A_DECADE
            left, top = chart.x(start) + 1, chart.y(math.log10(count))
            nodes = f"{math.ceil(10**start):,} to {math.ceil(10**stop) - 1:,} nodes"
            bars.append(
                f'<path class="{verdict}" d="M{left} {chart.y(-1)}V{top}H{chart.x(stop) - 1}'
                f'V{chart.y(-1)}z"><title>{count:,} deals took {nodes}</title></path>'
            )
    return chart.svg("".join(bars), "nodes searched", f"The effort spent on {verdict} deals")


def _powers_of_ten(low: float, high: float) -> Axis:
    """An axis of logarithms."""
    powers = range(max(math.ceil(low), 0), math.floor(high) + 1)
    ticks: dict[float, str] = {
        power: f"{10 ** (power % 3)}{['', ' k', ' M', ' G', ' T', ' P'][power // 3]}"
        for power in powers
    }
    return Axis(low, high, ticks)


def _percentages(low: float, high: float) -> Axis:
    """An axis that holds both fractions, with round ticks."""
    unit = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(unit * size for size in (1, 2, 5, 10) if unit * size * 5 >= high - low)
    values = [step * index for index in range(math.floor(low / step), math.ceil(high / step) + 1)]
    return Axis(values[0], values[-1], {value: f"{value * 100:.6g} %" for value in values})
