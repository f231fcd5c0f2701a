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
from common import digest, read_json
from results_tables import CURVES, RANKS, SUMMARY, by_value, variant_name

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
    progress = read_json(summary)["progress"]
    sizes, won = np.array([*map(int, progress)]), np.array([*progress.values()])
    low, high = zip(*map(lafayette.interval, won, sizes - won), strict=True)
    axes.fill_between(sizes, low, high, color=BLUE, alpha=0.2, lw=0, label="95 % interval")
    axes.plot(sizes, won / sizes, color=BLUE, label="share won")
    axes.set(xscale="log", xlabel="deals counted", ylabel="win rate")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)


def variants(axes: Axes, source: Path) -> None:
    cells = read_json(source)["cells"][1:]
    for row, cell in enumerate(cells):
        ends = [100 * cell["difference_low"], 100 * cell["difference_high"]]
        axes.plot(ends, [row, row], "|-", color=BLUE)
        axes.plot(100 * cell["difference"], row, "o", color=ORANGE, markersize=4)
    axes.axvline(0, color="black", lw=0.8)
    # One rule may be worth thousands of times another.
    axes.set_xscale("symlog", linthresh=0.01)
    axes.set_xlim(-100, 100)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(cells)), [variant_name(cell) for cell in cells])
    axes.invert_yaxis()
    axes.set(xlabel="change in points, with its 95 % interval (log beyond ±0.01)", ylabel="variant")


def curve(axes: Axes, source: Path) -> None:
    """The values are evenly spaced. The standard game is orange, and no limit stands apart."""
    sweep = read_json(source)
    cells = by_value(sweep)
    joined = [cell["winnable"] / cell["deals"] for name, cell in cells.items() if name.isdigit()]
    axes.plot(joined, color=BLUE)
    for place, cell in enumerate(cells.values()):
        colour = ORANGE if cell is sweep["cells"][0] else BLUE
        axes.plot([place, place], [cell["low"], cell["high"]], "_-", color=colour)
        axes.plot(place, cell["winnable"] / cell["deals"], "o", color=colour, markersize=4)
    axes.set_xticks(range(len(cells)), list(cells))
    axes.set(xlabel=f"{source.stem} (the standard game in orange)", ylabel="win rate")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def steps(axes: Axes, source: Path) -> None:
    cells = read_json(source)["cells"]
    axes.plot(
        [cell["winnable"] / cell["deals"] for cell in cells], range(len(cells)), "o:", color=BLUE
    )
    for row, cell in enumerate(cells):
        axes.plot([cell["low"], cell["high"]], [row, row], "|-", color=BLUE)
    axes.set_yticks(range(len(cells)), [cell["step"] for cell in cells])
    axes.invert_yaxis()
    axes.set(xlabel="win rate, with its 95 % interval", ylabel="step")
    axes.xaxis.set_major_formatter(PercentFormatter(1))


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
    axes.set(
        xticks=tenths, xlabel="tenths of the held-out deals, safest first", ylabel="share lost"
    )
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)


PLOTS = {
    "estimate-plot": Plot(SUMMARY, "The win rate as deals are added", narrowing),
    "rules-plot": Plot(
        "rule-values/variants.json", "Each variant minus the standard game", variants, 4
    ),
    **{
        f"{rule}-plot": Plot(f"rule-values/{rule}.json", f"The win rate against {rule}", curve, 3)
        for rule in CURVES
    },
    "path-plot": Plot("rule-values/path.json", "From Canfield to Lafayette", steps, 3),
    "meetings-plot": Plot("policies.json", "Where each policy's foundations meet", meeting_ranks),
    "risk-plot": Plot("loss-features.json", "Losses by predicted risk", risk_groups),
}
