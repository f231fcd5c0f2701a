"""Draws every plot: on a report's page, as a file for a paper, and in the published results.

A `Plot` says what to draw and is drawn on demand, at the width that its reader has.
"""

import io
import math
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lafayette._errors import InputError
from lafayette._files import FIGURE_MARK, AnyPath, Kind, users_file
from lafayette._present.figures import Estimate, typeset
from lafayette._present.phrases import wrapped
from lafayette._statistics import CONFIDENCE, interval, level

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE_KINDS = {"pdf": Kind.PDF, "svg": Kind.SVG, "png": Kind.PNG}
WIDE, NARROW = 7.0, 3.7  # Inches: a column of text, and a phone.

# A page replaces these with its own, for light and dark.
COLOURS = {
    "ink": "#1d2321",
    "faint": "#5d6663",
    "rule": "#dfddd4",
    "paper": "#fffffe",
    "winnable": "#1f7a6d",
    "unwinnable": "#c2502a",
    "undecided": "#7a7f8c",
}
_INK, _FAINT, _RULE, _PAPER, _GREEN, _RED, _GREY = COLOURS.values()

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "text.parse_math": False,  # A label is a user's text.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": f"cycler(color={[_GREEN, _RED, '#4477aa', '#aa7722', '#aa4499', _GREY]})",
    "grid.color": _RULE,
    "legend.frameon": False,
    "text.color": _INK,
    "axes.labelcolor": _INK,
    "axes.edgecolor": _FAINT,
    **{f"{axis}tick.color": _FAINT for axis in "xy"},
    **{f"{axis}tick.labelcolor": _INK for axis in "xy"},
}
# Our mark lets a later figure replace the file. Without dates, equal plots give equal bytes.
_METADATA = {
    "pdf": {"Creator": FIGURE_MARK, "CreationDate": None},
    "svg": {"Date": None, "Creator": FIGURE_MARK, "Format": None, "Type": None},
    "png": {"Software": FIGURE_MARK},
}
_ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0}
_LINE = 0.16  # Inches for a line of text.
_CHARACTER = 0.074

# A tile's colour goes by the size of a clear difference, in points: up to 1, up to 10, or more.
_STEPS = {"under 1": 0.01, "1 to 10": 0.1, "over 10": math.inf}
_HIGHER, _LOWER = ("#bfe3dc", "#74c0b2", "#17695e"), ("#f8d9c8", "#eea582", "#a8401d")
_SAME, _OPEN = "#efeee9", "#c9ccd4"


@dataclass(frozen=True)
class Plot:
    """A plot in the style of the reports. `paint` draws it on a matplotlib `Axes`.

    `height` is in inches. The static methods make the usual plots, and Jupyter shows any.
    """

    title: str
    paint: "Callable[[Axes], object]"
    height: float = 3.2
    caption: str = ""

    def __repr__(self) -> str:
        return f"<Plot: {self.title}>"

    def _repr_svg_(self) -> str:
        return self.drawn("svg").decode()

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write the plot as a PDF, SVG or PNG file, by the ending of `path`.

        A file that is not one of our figures is replaced only with `force`.
        """
        form = Path(path).suffix[1:].lower()
        if form not in FIGURE_KINDS:
            raise InputError(f"cannot write {path}: end a figure's name in .pdf, .svg or .png")
        with users_file(path, FIGURE_KINDS[form], force=force) as file:
            file.write(self.drawn(form))

    def drawn(self, form: str, width: float = WIDE, *, bare: bool = False) -> bytes:
        """Render as ``pdf``, ``svg`` or ``png``. `bare` drops title, caption and background."""
        from matplotlib import style
        from matplotlib.figure import Figure

        settings = _STYLE | {"svg.hashsalt": f"{self.title} {width}"}
        with style.context(["default", settings]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # Of a user's label, in another script.
            figure = Figure((width, self.height), layout="constrained")
            self.paint(figure.subplots())
            if not bare:
                title = wrapped(self.title, int(width / _CHARACTER / 1.25))
                caption = wrapped(self.caption, int(width / _CHARACTER * 1.25))
                figure.suptitle(title, x=0.01, ha="left", fontsize=11)
                if caption:
                    figure.supxlabel(caption, x=0.01, ha="left", fontsize=7.5, color=_FAINT)
                lines = len(title.splitlines()) * 1.4 + len(caption.splitlines()) * 0.8
                figure.set_figheight(figure.get_figheight() + _LINE * lines)
            image = io.BytesIO()
            dpi = min(200, 30_000 / figure.get_figheight())
            metadata = _METADATA[form]
            figure.savefig(image, format=form, dpi=dpi, transparent=bare, metadata=metadata)
        return image.getvalue().replace(b" \n", b"\n") if form == "svg" else image.getvalue()

    @staticmethod
    def intervals(title: str, rows: Mapping[str, Estimate | None], axis: str = "") -> "Plot":
        """Plot a rate or a difference for each label, with its interval. None is the baseline."""
        return Plot(title, lambda axes: _intervals(axes, rows, axis))

    @staticmethod
    def curve(
        title: str, points: Mapping[Any, Estimate], axis: str, baseline: object = None
    ) -> "Plot":
        """Plot rates against numbers as a curve. Keys that are not numbers stand beside it."""
        return Plot(title, lambda axes: _curve(axes, points, axis, baseline))

    @staticmethod
    def narrowing(
        title: str, history: Sequence[Sequence[int]], confidence: float = CONFIDENCE
    ) -> "Plot":
        """Plot the interval as deals are added, from counts of (winnable, unwinnable, unknown)."""
        return Plot(title, lambda axes: _narrowing(axes, history, confidence))


def inline_svg(plot: Plot, width: float) -> str:
    """Render a plot as an element of a page, in the page's colours."""
    svg = plot.drawn("svg", width, bare=True).decode()
    box, body = re.findall(r'<svg .*?(viewBox="[^"]*").*?>(.*)', svg, re.DOTALL)[0]
    body = re.sub(r'<style.*?</style>|(?<=<g) id="[^"]*"|xlink:(?=href=")', "", body)
    body = re.sub(r"<metadata>.*?</metadata>", "", re.sub(r"\n *", " ", body))
    body = re.sub(r" font-family: [^;\"]*;?", "", body)
    for name, colour in COLOURS.items():
        body = re.sub(f"(?<=fill: ){colour}|(?<=stroke: ){colour}", f"var(--{name})", body)
    return f'<svg {box} aria-hidden="true">{body}'


def _wrapped_label(label: str, width: int) -> str:
    """Wrap a label that is too long, at its commas first."""
    if len(label) <= width:
        return label
    return ",\n".join(wrapped(part, width) for part in label.split(", "))


def _inches(axes: "Axes") -> float:
    return float(axes.figure.bbox.width / axes.figure.dpi)


def _set_height(axes: "Axes", inches: float) -> None:
    axes.figure.figure.set_figheight(inches)


def _mark(axes: "Axes", place: float, estimate: Estimate, colour: str, *, upright: bool) -> None:
    """Draw an interval with a dot. If undecided deals set its width, it is dashed and has none."""
    order = -1 if upright else 1
    ends = [[100 * estimate.low, 100 * estimate.high], [place, place]][::order]
    caps = "_" if upright else "|"
    if estimate.undecided:
        axes.plot(*ends, color=_GREY, marker=caps, linestyle=(0, (2, 1.5)))
        return
    axes.plot(*ends, color=colour, marker=caps)
    inside = colour if estimate.is_clear or not estimate.signed else _PAPER
    axes.plot(*[100 * estimate.value, place][::order], "o", ms=5, color=colour, mfc=inside)


def _intervals(axes: "Axes", rows: Mapping[str, Estimate | None], axis: str) -> None:
    figures = [estimate for estimate in rows.values() if estimate]
    signed = not figures or figures[0].signed
    for place, estimate in enumerate(rows.values()):
        if estimate is None:
            axes.plot(0, place, "D", ms=5, color=_INK)
        else:
            colour = _RED if estimate.high < 0 else _GREEN if estimate.low >= 0 else _FAINT
            _mark(axes, place, estimate, colour, upright=False)
    axis = axis or ("difference from the baseline, points" if signed else "win rate, %")
    if signed:
        axes.axvline(0, color=_INK, lw=0.8, zorder=1)
        axis += _spread_out(axes, figures)
    remarks = [
        "baseline" if each is None else each.detail() if each.undecided else ""
        for each in rows.values()
    ]
    texts = ["baseline" if each is None else typeset(str(each)) for each in rows.values()]
    _label_rows(axes, list(rows), texts, remarks, axis)


def _label_rows(
    axes: "Axes", labels: Sequence[str], figures: Sequence[str], remarks: Sequence[str], axis: str
) -> None:
    """Name the rows at the left, and give their figures at the right, or else just a remark."""
    roomy = _inches(axes) > NARROW
    names = [_wrapped_label(label, 28 if roomy else 19) for label in labels]
    if roomy:
        right = axes.secondary_yaxis("right")
        right.set_ticks(range(len(names)), figures, fontsize=8)
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    else:
        names = [f"{n}\n({r})" if r else n for n, r in zip(names, remarks, strict=True)]
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlabel(wrapped(axis, 50 if roomy else 30))
    lines = [name.count("\n") + 1 for name in names]
    apart = max(map(sum, pairwise([lines[0], *lines, lines[-1]]))) / 2
    _set_height(axes, 0.95 + len(names) * max(0.26, 0.04 + _LINE * apart))


def _spread_out(axes: "Axes", differences: Sequence[Estimate]) -> str:
    """Use a log scale if the differences vary widely, and return a note for the axis label."""
    reaches = [100 * max(-each.low, each.high) for each in differences]
    if not reaches or max(reaches) < 50 * min(reaches):
        axes.locator_params(axis="x", nbins=5)
        return ""
    top = math.ceil(math.log10(max(reaches)))
    bottom = max(math.floor(math.log10(min(reaches))), top - 4)
    axes.set_xscale("symlog", linthresh=10.0**bottom)
    step = 2 if top - bottom > 2 and _inches(axes) <= NARROW else 1
    powers = [10.0**power for power in range(top - 1, bottom - 1, -step)]
    ticks = [0, *powers, *(-power for power in powers)]
    axes.set_xticks(ticks, [typeset(f"{tick:+g}") if tick else "0" for tick in ticks], fontsize=8)
    axes.minorticks_off()
    ends = [100 * end for each in differences for end in (each.low, each.high)]
    axes.set_xlim(2 * min(*ends, -(10.0**bottom)), 2 * max(*ends, 10.0**bottom))
    return f", on a log scale beyond ±{10.0**bottom:g}"


def _curve(axes: "Axes", points: Mapping[Any, Estimate], axis: str, baseline: object) -> None:
    numbers = sorted(key for key in points if isinstance(key, int))
    # Budgets grow by factors, so they are evenly spaced.
    to_scale = not numbers or numbers[-1] - numbers[0] <= 30
    places: dict[Any, float] = {n: n if to_scale else i for i, n in enumerate(numbers)}
    gap = max((max(places.values(), default=0) - min(places.values(), default=0)) / 4, 1)
    for key in points:
        places.setdefault(key, max(places.values(), default=0) + gap)
    line = [math.nan if points[n].undecided else 100 * points[n].value for n in numbers]
    axes.plot([places[n] for n in numbers], line, color=_GREEN, lw=1)
    for key, estimate in points.items():
        _mark(axes, places[key], estimate, _GREEN, upright=True)
        if estimate.undecided:
            middle = places[key], 50 * (estimate.low + estimate.high)
            beside: dict[str, Any] = {
                "xytext": (-2, 0),
                "textcoords": "offset points",
                "ha": "right",
            }
            axes.annotate(estimate.detail(), middle, rotation=90, va="center", size=8, **beside)
        if key == baseline:
            axes.axvline(places[key], color=_INK, lw=0.8, zorder=1)
            top = axes.get_xaxis_transform()
            axes.text(places[key], 1.01, "baseline", transform=top, ha="center", va="bottom")
    names = [f"{key:,}" if isinstance(key, int) else str(key) for key in places]
    crowded = sum(len(name) + 1 for name in names) * _CHARACTER > _inches(axes) - 1
    axes.set_xticks(list(places.values()), names, rotation=90 if crowded else 0)
    axes.margins(x=0.07)
    axes.set(xlabel=axis, ylabel="win rate, %")


def _narrowing(axes: "Axes", history: Sequence[Sequence[int]], confidence: float) -> None:
    deals = sum(history[-1])
    shown = [counts for counts in history if sum(counts) >= min(deals / 300, 10_000)]
    sizes = [float(sum(counts)) for counts in shown]
    if len(shown) == 1:  # One point has no width to fill.
        shown, sizes = shown * 2, [deals / 2, deals * 2]
    ends = (interval(won, lost, undecided, confidence) for won, lost, undecided in shown)
    lows, highs = ([100 * end for end in side] for side in zip(*ends, strict=True))
    won, _, undecided = history[-1]
    counts = {"deals": deals, "winnable": won, "unknown": undecided}
    last = Estimate.of_rate(counts | {"low": lows[-1] / 100, "high": highs[-1] / 100})
    band = f"{level(confidence)} interval"
    if last.undecided:
        band += f", with {last.detail()}"
    colour = _GREY if last.undecided else _GREEN
    axes.fill_between(sizes, lows, highs, color=colour, alpha=0.25, lw=0, label=band)
    if not last.undecided:
        axes.plot(sizes, [100 * each[0] / sum(each) for each in shown], label="rate so far")
    axes.set(xscale="log", xlim=(sizes[0], sizes[-1]), xlabel="deals counted", ylabel="win rate, %")
    _plain_powers(axes.xaxis, *(range(1, deals + 1) if deals < 10 else ()))
    axes.legend(ncols=2, **_ABOVE)


def _plain_powers(axis: Any, *ticks: int) -> None:
    """Label a logarithmic axis 1, 10, 100, 1k and so on."""
    from matplotlib.ticker import EngFormatter, NullFormatter

    if ticks:
        axis.set_ticks(ticks)
    axis.set_major_formatter(EngFormatter(sep=""))
    axis.set_minor_formatter(NullFormatter())


def histogram(
    title: str, counts: Mapping[str, Sequence[int]], edges: Sequence[float], axis: str
) -> Plot:
    """Plot a histogram of deals for each verdict. Both scales are logarithmic."""

    def paint(axes: "Axes") -> None:
        colours = COLOURS | {"won": _GREEN, "lost": _RED}
        for word, deals in counts.items():
            axes.stairs(deals, edges, fill=True, color=colours[word], alpha=0.15)
            axes.stairs(deals, edges, color=colours[word], lw=1.5, label=word)
        most = max(map(max, counts.values()))
        axes.set(xscale="log", yscale="log", ylim=(0.6, max(2 * most, 12)))
        axes.set(xlim=(edges[0], edges[-1]), xlabel=axis, ylabel="deals")
        _plain_powers(axes.xaxis)
        _plain_powers(axes.yaxis)
        axes.legend(ncols=3, handlelength=1, columnspacing=1, **_ABOVE)

    return Plot(title, paint)


def ratios(title: str, rows: Mapping[str, tuple[Sequence[float], str] | None], axis: str) -> Plot:
    """Plot ratios to the baseline. A row has its value and two ends, and the same as text."""

    def paint(axes: "Axes") -> None:
        for place, row in enumerate(rows.values()):
            if row is None:
                axes.plot(1, place, "D", ms=5, color=_INK)
                continue
            ratio, low, high = row[0]
            colour = _GREEN if high < 1 else _RED if low > 1 else _FAINT
            axes.plot([low, high], [place, place], color=colour, marker="|")
            axes.plot(
                ratio, place, "o", ms=5, color=colour, mfc=colour if colour != _FAINT else _PAPER
            )
        axes.axvline(1, color=_INK, lw=0.8, zorder=1)
        axes.locator_params(axis="x", nbins=4)
        texts = [row[1] if row else "baseline" for row in rows.values()]
        _label_rows(
            axes, list(rows), texts, ["" if row else "baseline" for row in rows.values()], axis
        )

    return Plot(title, paint)


def heat_map(
    title: str,
    tiles: Mapping[tuple[str, str], tuple[Estimate, Estimate | None]],
    across: tuple[str, Sequence[str]],
    down: tuple[str, Sequence[str]],
) -> Plot:
    """Plot a grid of rates, each coloured by its difference from the baseline, whose own is None.

    The colours are fixed steps, so a difference that may be chance never looks large.
    """

    def paint(axes: "Axes") -> None:
        from matplotlib.patches import Patch, Rectangle

        row_names = [wrapped(name, 14) for name in down[1]]
        margin = 0.5 + _CHARACTER * min(max(map(len, down[1])), 14)
        room = int((_inches(axes) - margin) / len(across[1]) / _CHARACTER * 1.1)
        used = {}
        for (x, y), (rate, difference) in tiles.items():
            column, row = across[1].index(x), down[1].index(y)
            order, meaning, colour = _shade(rate, difference)
            look: dict[str, Any] = {
                "fc": colour,
                "ec": "#ffffff",
                "hatch": "//" if colour == _OPEN else "",
            }
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, **look))
            used[order] = Patch(label=meaning, **look)
            lines = [rate.lead(), "baseline" if difference is None else difference.lead()]
            if rate.undecided:
                lines[1] = rate.detail()
            fits = [typeset(line) for line in lines if len(line) <= room and len(lines[0]) <= room]
            ink = "#ffffff" if colour in (_HIGHER[-1], _LOWER[-1]) else "#111111"
            axes.text(column, row, "\n".join(fits), ha="center", va="center", color=ink, size=8)
            if difference is None:
                outline = (column - 0.48, row - 0.46), 0.96, 0.92
                axes.add_patch(Rectangle(*outline, fill=False, ec="#111111", lw=1.5, zorder=2))
        crowded = max(map(len, across[1])) >= room
        axes.set_xticks(
            range(len(across[1])),
            [wrapped(n, 14) for n in across[1]],
            rotation=90 if crowded else 0,
        )
        axes.set_yticks(range(len(row_names)), row_names)
        axes.set(xlim=(-0.5, len(across[1]) - 0.5), ylim=(len(row_names) - 0.5, -0.5))
        axes.set(xlabel=across[0], ylabel=down[0])
        axes.grid(False)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
        columns = 3 if _inches(axes) > NARROW else 1
        handles = [used[order] for order in sorted(used)]
        axes.legend(handles=handles, ncols=columns, **_ABOVE)
        tallest = max(2, *(name.count("\n") + 1 for name in row_names))
        legend = 0.2 * math.ceil(len(handles) / columns)
        _set_height(axes, 0.8 + 0.9 * crowded + legend + len(row_names) * (0.12 + _LINE * tallest))

    return Plot(title, paint)


def _shade(rate: Estimate, difference: Estimate | None) -> tuple[int, str, str]:
    """Return a tile's place in the legend, its meaning and its colour."""
    if rate.undecided or (difference and difference.undecided):
        return 9, "too many undecided", _OPEN
    if difference is None or not difference.is_clear:
        return 0, "no clear difference", _SAME
    step, size = next((i, s) for i, s in enumerate(_STEPS) if abs(difference.value) < _STEPS[s])
    points = "point" if step == 0 else "points"
    if difference.value > 0:
        return -1 - step, f"{size} {points} higher", _HIGHER[step]
    return 1 + step, f"{size} {points} lower", _LOWER[step]
