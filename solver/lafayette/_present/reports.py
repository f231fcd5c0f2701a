"""`report`: a page about runs or a sweep, or one of its figures. The page's prose is in report/."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lafayette._engine.flags import LOST, METHOD_MEANINGS, OPEN, VERDICTS, WON
from lafayette._errors import InputError, quoted
from lafayette._files import AnyPath, Kind, require_output, users_file
from lafayette._present import estimates, words
from lafayette._present.html import render
from lafayette._present.plots import (
    FIGURE_KINDS,
    NARROW,
    WIDE,
    Plot,
    heat_map,
    histogram,
    inline_svg,
    ratios,
)
from lafayette._present.words import Estimate
from lafayette._statistics import CONFIDENCE, valid_confidence
from lafayette._store.commands import Recipe, command_line, for_others, repeat_runs
from lafayette._store.parts import NAMES, NO_ROWS, Rows, joined, labels
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import Stats, summarize
from lafayette._store.sweep_folder import (
    SweepTable,
    is_one_sweep,
    repeat_sweep,
    row_label,
    spelled,
    sweep_table,
    value_label,
)

HARDEST = 12

_SEVERAL = "several at once"
_BINS_A_DECADE = 4
_MILESTONES = np.unique(np.logspace(0, 12, 12 * 24 + 1).round().astype(np.int64))


def report(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    figure: str | None = None,
    confidence: float = CONFIDENCE,
) -> str:
    """The HTML page about a run, several runs or a sweep's folder.

    It is written to `out` too. If `out` ends in .pdf, .svg or .png it gets the page's main figure
    instead, or the one that `figure` names.
    """
    given = list(runs) if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    if not given or not all(isinstance(run, str | os.PathLike) for run in given):
        raise InputError(f"give a run, a list of runs or the folder of a sweep, not {quoted(runs)}")
    kind = kind_to_write(out, figure)
    if out is not None:
        require_output(out, kind)
    made = report_on([Path(run) for run in given], valid_confidence(confidence))
    page = made.page()
    if out is not None:
        content = page.encode(errors="replace") if kind is Kind.PAGE else made.file(kind, figure)
        with users_file(out, kind) as file:
            file.write(content)
    return page


def kind_to_write(out: AnyPath | None, figure: str | None) -> Kind:
    """A figure or a page, by the ending of `out`."""
    ending = Path(out or "").suffix.lower()
    if kind := FIGURE_KINDS.get(ending[1:]):
        return kind
    if ending[1:].isalpha() and ending not in Kind.PAGE.endings:
        raise InputError(
            f"cannot write {out}: a report is a page (.html) or a figure (.pdf, .svg or .png). "
            f"For a table, use stats --format"
        )
    if figure is not None:
        raise InputError("a figure goes to a file that ends in .pdf, .svg or .png")
    return Kind.PAGE


class Report(NamedTuple):
    """What a report shows, before anything is drawn. The first plot is the main figure."""

    result: Stats | SweepTable
    template: str
    values: dict[str, Any]
    plots: dict[str, Plot]

    def page(self) -> str:
        drawn = {
            name: {"title": plot.title, "wide": inline_svg(plot, WIDE)}
            | {"narrow": inline_svg(plot, NARROW), "caption": plot.caption}
            for name, plot in self.plots.items()
        }
        helpers: dict[str, object] = {"words": words, "estimates": estimates}
        helpers |= {"unbroken": _unbroken, "around_flags": _around_flags}
        return render(f"report/{self.template}.html", plots=drawn, **helpers, **self.values)

    def file(self, kind: Kind, figure: str | None = None) -> bytes:
        if kind is Kind.PAGE:
            return self.page().encode(errors="replace")
        if not self.plots:
            raise InputError("there is no figure yet, since no deal is counted")
        if (name := figure or next(iter(self.plots))) not in self.plots:
            there = words.listed(self.plots, "or")
            raise InputError(f"this report has no figure {quoted(name)}: choose {there}")
        plot = self.plots[name]
        # Away from the page, a figure must say for itself what it is of.
        alone = Plot(
            f"{self.values['title']}: {plot.title[0].lower()}{plot.title[1:]}",
            plot.paint,
            plot.height,
            f"{plot.caption} {self.values['caption']}",
        )
        return alone.drawn(kind.name.lower())


def report_on(folders: Sequence[Path], confidence: float) -> Report:
    if is_one_sweep(folders):
        table = sweep_table(folders[0], confidence)
        return _sweep_report(table, repeat_sweep(table, _fresh_name(folders)))
    return _runs_report(CombinedRuns(folders), confidence, _fresh_name(folders))


def _fresh_name(folders: Sequence[Path]) -> str:
    """A folder for a page's commands to write in, which is not there and holds no original."""
    taken = {part for folder in folders for part in folder.resolve().parts}
    stem = re.sub(r"\W+", "-", folders[0].resolve().name, flags=re.ASCII).strip("-")[:40]
    names = (f"{stem or 'run'}-again{f'-{n}' * (n > 1)}" for n in count(1))
    return next(name for name in names if name not in taken and not Path(name).exists())


def _unbroken(command: str) -> list[str]:
    """The pieces between which a command may wrap. A flag stays with its value."""
    return re.split(r" (?=--|#)|(?<=,) ", command)


def _around_flags(text: str) -> list[str]:
    """Prose and flags by turns, so that a page can keep each flag on one line."""
    return re.split(r"(?<= )(--[a-z-]+)", text)


# Runs


class Measures:
    """What the plots of runs show, gathered in the pass that counts the deals."""

    def __init__(self) -> None:
        self.effort = np.zeros((3, 16 * _BINS_A_DECADE), np.int64)
        """Deals by verdict and by the logarithm of their nodes."""
        self.hardest = NO_ROWS
        """By nodes; of those that tie, the undecided come first, and then the lowest label."""
        self.ties = 0
        """The deals left out of `hardest` that took as many nodes as its last."""
        self._totals = np.zeros(3, np.int64)
        self._history: list[list[int]] = []

    def add(self, rows: Rows) -> None:
        before = self._totals.sum()
        running = np.array([np.cumsum(rows["verdict"] == each) for each in (WON, LOST, OPEN)]).T
        reached = _MILESTONES[(before < _MILESTONES) & (before + len(rows) >= _MILESTONES)]
        self._history += (running[reached - before - 1] + self._totals).tolist()
        self._totals += running[-1]
        bins = (np.log10(np.maximum(rows["nodes"], 1)) * _BINS_A_DECADE).astype(np.int64)
        np.add.at(self.effort, (rows["verdict"], bins), 1)
        self._rank(rows)

    def _rank(self, rows: Rows) -> None:
        bar = self.hardest["nodes"][-1] if len(self.hardest) == HARDEST else -1
        rivals = joined([self.hardest, rows.compress(rows["nodes"] >= bar)])
        keys = rivals["low"], rivals["high"], rivals["verdict"] != OPEN, -rivals["nodes"]
        order = np.lexsort(keys)
        self.hardest = rivals.take(order[:HARDEST])
        last = self.hardest["nodes"][-1]
        tied = np.count_nonzero(rivals["nodes"][order[HARDEST:]] == last)
        self.ties = int(tied) + (self.ties if last == bar else 0)

    @property
    def history(self) -> list[list[int]]:
        """The count of each verdict in the first deal, in ever more deals, and in all."""
        totals = self._totals.tolist()
        return self._history if totals in self._history else [*self._history, totals]


def _runs_report(sample: CombinedRuns, confidence: float, again: str) -> Report:
    measures = Measures()
    stats = summarize(sample, confidence, also=measures.add)
    rules, whose = for_others(sample.rules, {})[0], words.who(spelled(stats.player))
    values: dict[str, Any] = {
        "title": f"Win rate of {words.rules_in_words(rules)}"
        + f", played by {spelled(stats.player)}" * stats.by_player,
        "stats": stats,
        "rules": rules,
        "whose": whose,
        "recipe": repeat_runs(sample, stats, again),
    }
    if not stats.deals:
        return Report(stats, "runs", values, {})
    rate = Estimate.of_rate(stats)
    values |= {
        "rate": rate,
        "names": [reading.name for reading in sample.readings],
        "caption": f"In all, {rate.lead('%')} ({rate.detail('%')}), on {stats.source}, "
        f"for {whose}.",
    }
    band = "The band is Wilson’s interval over the deals so far."
    plots = {
        "rate": Plot.narrowing("The interval as deals are added", measures.history, confidence)
    }
    plots["rate"] = replace(plots["rate"], caption=band)
    if not stats.by_player:
        plots["effort"] = _effort_plot(measures, stats)
        values |= _hardest(sample, measures) | {"meanings": METHOD_MEANINGS}
    return Report(stats, "runs", values, plots)


def _effort_plot(measures: Measures, stats: Stats) -> Plot:
    decades = int(np.flatnonzero(measures.effort.any(axis=0))[-1]) // _BINS_A_DECADE + 1
    bins = decades * _BINS_A_DECADE
    counts = {
        words.verdict_word(verdict): deals[:bins]
        for verdict, deals in zip(VERDICTS, measures.effort.tolist(), strict=True)
        if any(deals)
    }
    edges = np.logspace(0, decades, bins + 1).tolist()
    mean = words.counted(round(stats.nodes / stats.deals), "node")
    caption = f"A node is a step of the search. Both scales are logarithmic. The mean is {mean}."
    plot = histogram("The distribution of effort", counts, edges, "nodes searched")
    return replace(plot, caption=caption)


def _hardest(sample: CombinedRuns, measures: Measures) -> dict[str, Any]:
    deals, rows = labels(measures.hardest), measures.hardest
    fields = rows[["nodes", "verdict", "method"]].tolist()
    run = next((r for r in sample.readings if deals[0] in r.plan.places), sample.readings[0])
    search = run.manifest.search | {name: int(rows[name][0]) for name in ("max_nodes", "memory")}
    search["check"] = bool(rows["checked"][0] or rows["certified"][0]) or all(
        batch.check for batch in run.manifest.batches[-1:]
    )
    return {
        "label": sample.label,
        "ties": measures.ties,
        "solve": command_line(["solve", str(deals[0])], *for_others(sample.rules, search)),
        "hardest": [
            (deal, nodes, NAMES[verdict], NAMES[method])
            for deal, (nodes, verdict, method) in zip(deals, fields, strict=True)
        ],
    }


# A sweep


class _Row(NamedTuple):
    label: str
    stats: Stats
    rate: Estimate
    difference: Estimate | None
    """None for the baseline."""


def _sweep_report(table: SweepTable, recipe: Recipe) -> Report:
    rows = [
        _Row(
            row_label(table.sweep, row),
            row,
            Estimate.of_rate(row),
            None if row is table.rows[0] else Estimate.of_difference(row),
        )
        for row in table.rows
    ]
    values = {
        "title": estimates.sweep_title(table),
        "caption": estimates.sweep_caption(table),
        "table": table,
        "rows": rows,
        "findings": _findings(table, rows),
        "provenance": estimates.sweep_provenance(table) if rows else [],
        "recipe": recipe,
    }
    return Report(table, "sweep", values, _sweep_plots(table, rows) if rows else {})


def _findings(table: SweepTable, rows: Sequence[_Row]) -> list[tuple[str, str]]:
    """For each setting, what changing it alone does. The largest effect comes first."""
    groups: dict[str, list[_Row]] = {}
    for row in rows[1:]:
        settings, baseline = row.stats.settings, rows[0].stats.settings
        changed = [name for name in settings if settings[name] != baseline[name]]
        if "game" in changed and len(table.sweep.vary) > 1:  # It brings other rules with it.
            changed = ["game"]
        name = changed[0].replace("_", "-") if len(changed) == 1 else _SEVERAL
        if name != _SEVERAL and len(table.sweep.vary) == 1:
            row = row._replace(
                label=f"{name} {value_label(table.sweep, changed[0], settings[changed[0]])}"
            )
        groups.setdefault(name, []).append(row)

    def size(name: str) -> tuple[bool, float]:
        least = (max(d.low, -d.high, 0) for row in groups[name] if (d := row.difference))
        return name == _SEVERAL, -max(least)

    effort = estimates.compares_effort(table)
    return [
        (name, words.typeset(_effect(groups[name]) + _effect_on_effort(groups[name]) * effort))
        for name in sorted(groups, key=size)
    ]


def _effect(rows: Sequence[_Row]) -> str:
    changes = {row.label: row.difference for row in rows if row.difference}
    highest = max(changes, key=lambda label: changes[label].low)
    lowest = min(changes, key=lambda label: changes[label].high)
    extremes = [highest] * (changes[highest].low > 0) + [lowest] * (changes[lowest].high < 0)
    open_ = [label for label, d in changes.items() if d.undecided and not d.is_clear]
    settled = [change for change in changes.values() if not change.undecided]
    said = []
    if extremes:
        effects = (
            f"{changes[x].lead('points')} ({changes[x].detail()}) with {x}" for x in extremes
        )
        most = "as much as " * (len(changes) > len(extremes))
        said.append(f"Matters: {most}{', and '.join(effects)}.")
    elif settled:
        ends = min(each.low for each in settled), max(each.high for each in settled)
        said.append(f"No clear change in the rate: within {words.from_to(*ends, 'points', '+')}.")
    if open_:
        which = "; ".join(open_) if len(open_) < 4 else words.counted(len(open_), "row")
        said.append(f"Too many deals are undecided to tell with {which}.")
    return " ".join(said)


def _effect_on_effort(rows: Sequence[_Row]) -> str:
    efforts = {row.label: row.stats.effort for row in rows if _node_ratio(row)}
    clear = [x for x, each in efforts.items() if not each["ratio_low"] <= 1 <= each["ratio_high"]]
    if not clear:
        return " No clear change in the nodes of a typical deal." * bool(efforts)
    label = max(clear, key=lambda x: max(efforts[x]["ratio"], 1 / efforts[x]["ratio"]))
    ratio, ends = estimates.node_ratio(efforts[label])
    return f" With {label}, a typical deal takes {ratio} times the nodes ({ends})."


def _node_ratio(row: _Row) -> tuple[list[float], str] | None:
    effort = row.stats.effort
    if not effort or effort["ratio_low"] is None:
        return None
    figures = [effort[name] for name in ("ratio", "ratio_low", "ratio_high")]
    return figures, "{} ({})".format(*estimates.node_ratio(effort))


def _sweep_plots(table: SweepTable, rows: Sequence[_Row]) -> dict[str, Plot]:
    plots = {}
    if len(rows) > 1:
        differences = {row.label: row.difference for row in rows}
        caption = "A bar is the interval. A dot is hollow if its interval includes 0."
        if any(change and change.undecided for change in differences.values()):
            caption += " A dashed bar has no dot, since undecided deals set its width."
        plot = Plot.intervals("Differences from the baseline", differences)
        plots["differences"] = replace(plot, caption=caption)
    plots["rate"] = _rates_plot(table, rows)
    measured = {row.label: ratio for row in rows if (ratio := _node_ratio(row))}
    if estimates.compares_effort(table) and measured:
        plot = ratios(
            "Effort against the baseline",
            {rows[0].label: None, **measured},
            "nodes of a typical deal, over the baseline’s",
        )
        caption = "The geometric mean of the deals’ ratios of nodes, with its normal interval."
        plots["effort"] = replace(plot, caption=caption)
        # A policy cannot change a verdict, so effort is then all that there is to see.
        if not any(r.stats.gained or r.stats.given_up or r.stats.unknown for r in rows):
            plots = {"effort": plots["effort"], **plots}
    return plots


def _rates_plot(table: SweepTable, rows: Sequence[_Row]) -> Plot:
    """A heat map for two settings, a curve for one number, and otherwise a row each."""
    title, shown = "The rates", [estimates.setting_labels(table, row.stats) for row in rows]
    values = {name: _in_order(each[name] for each in shown) for name in table.sweep.varied}
    # A setting with one value is as good as fixed. The one with fewer values goes across.
    names = sorted((name for name in values if len(values[name]) > 1), key=lambda n: len(values[n]))
    if len(names) == 2 and len(table.sweep.vary) == 1:
        tiles = {
            (each[names[0]], each[names[1]]): (row.rate, row.difference)
            for each, row in zip(shown, rows, strict=True)
        }
        across, down = ((name.replace("_", "-"), values[name]) for name in names)
        caption = "A tile has its rate in percent, and its difference from the baseline in points."
        return replace(heat_map(title, tiles, across, down), caption=caption)
    if len(names) == 1 and sum(map(str.isdecimal, values[names[0]])) > 1:
        keys = [int(text) if (text := each[names[0]]).isdecimal() else text for each in shown]
        points = {key: row.rate for key, row in zip(keys, rows, strict=True)}
        return Plot.curve(title, points, names[0].replace("_", "-"), keys[0])
    return Plot.intervals(title, {row.label: row.rate for row in rows})


def _in_order(values: Iterable[str]) -> list[str]:
    """Each once: numbers rising, and then the others as they came."""
    return sorted(dict.fromkeys(values), key=lambda text: int(text) if text.isdecimal() else inf)
