"""The plots of the results.

Pixels differ between releases of matplotlib, so an image carries a digest of its data instead.
"""

import io
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import lafayette
from common import FIRST_SEED, digest, read_json
from results_tables import RANKS, SUMMARY

BLUE, ORANGE = "#2b6cb0", "#dd6b20"


class Plot(NamedTuple):
    source: str
    title: str
    paint: Callable[[Axes, Path], None]
    height: float = 3.6


def drawn(plot: Plot, data: Path) -> bytes:
    figure = Figure(figsize=(7.5, plot.height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(color="#e8e8e8")
    plot.paint(axes, data / plot.source)
    figure.suptitle(plot.title)
    image = io.BytesIO()
    figure.savefig(image, dpi=110, metadata={"Comment": _stamp(plot, data), "Software": None})
    return image.getvalue()


def is_current(plot: Plot, data: Path, image: Path) -> bool:
    return image.exists() and _stamp(plot, data).encode() in image.read_bytes()


def _stamp(plot: Plot, data: Path) -> str:
    return f"data {digest([plot.title, read_json(data / plot.source)])}"


def narrowing(axes: Axes, summary: Path) -> None:
    deals = read_json(summary)["deals"]
    not_won = pd.read_parquet(summary.with_name("not-won.parquet"))
    sizes = np.geomspace(min(10_000, max(deals // 10, 1)), deals, 200).round().astype(int)
    lost, undecided = (
        np.searchsorted(not_won.seed[not_won.verdict == verdict], FIRST_SEED + sizes)
        for verdict in ("unwinnable", "unknown")
    )
    won = sizes - lost - undecided
    low, high = zip(*map(lafayette.interval, won, lost, undecided), strict=True)
    axes.fill_between(sizes, low, high, color=BLUE, alpha=0.2, lw=0, label="95 % interval")
    axes.plot(sizes, won / sizes, color=BLUE, label="share won")
    axes.set(xscale="log", xlabel="deals counted")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)


def variants(axes: Axes, source: Path) -> None:
    values = read_json(source)["variants"]
    for row, paired in enumerate(values.values()):
        change = (paired["gained"] - paired["given_up"]) / paired["stats"]["deals"]
        axes.plot([100 * paired["low"], 100 * paired["high"]], [row, row], "|-", color=BLUE)
        axes.plot(100 * change, row, "o", color=ORANGE, markersize=4)
    axes.axvline(0, color="black", lw=0.8)
    # One rule may be worth thousands of times another.
    axes.set_xscale("symlog", linthresh=0.01)
    axes.set_xlim(-100, 100)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(values)), list(values))
    axes.invert_yaxis()
    axes.set_xlabel("percentage points: proved change and 95 % interval (log beyond ±0.01)")


def meeting_ranks(axes: Axes, source: Path) -> None:
    for policy, suits in read_json(source)["meetings"].items():
        counts = np.sum(list(suits.values()), axis=0)
        axes.plot(RANKS, counts / counts.sum(), marker="o", markersize=4, label=policy)
    axes.set(xlabel="rank of the suit's last card home", ylabel="share of suits", ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)


def risk_groups(axes: Axes, source: Path) -> None:
    groups = pd.DataFrame(read_json(source)["risk_groups"])
    tenths = groups.index + 1
    axes.bar(tenths, groups.lost / groups.deals, color=BLUE, label="lost")
    axes.plot(tenths, groups.predicted, "o", color=ORANGE, label="predicted")
    axes.set(xticks=tenths, xlabel="tenths of the held-out deals, safest first")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)


PLOTS = {
    "estimate-plot": Plot(SUMMARY, "The win rate as deals are added", narrowing),
    "rules-plot": Plot("rule-values.json", "Each variant's win rate minus standard", variants, 4),
    "meetings-plot": Plot("policies.json", "Where each policy's foundations meet", meeting_ranks),
    "risk-plot": Plot("loss-features.json", "Losses by predicted risk", risk_groups),
}
