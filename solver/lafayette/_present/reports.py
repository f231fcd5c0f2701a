"""`report`: writes a page about runs or a sweep, or a figure. The templates are in report/."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lafayette._engine.flags import LOST, METHOD_MEANINGS, OPEN, VERDICTS, WON
from lafayette._errors import InputError, counted, quoted
from lafayette._files import AnyPath, Kind, require_output, users_file
from lafayette._present import estimates, figures, phrases
from lafayette._present.figures import Estimate
from lafayette._present.findings import findings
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
from lafayette._present.rule_words import rules_in_full, rules_in_words
from lafayette._statistics import CONFIDENCE, level, valid_confidence
from lafayette._store.commands import recorded_batch, recorded_sweep
from lafayette._store.manifest import SEED_RANGE, read_manifest
from lafayette._store.parts import NAMES, NO_ROWS, Rows, joined, labels
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import Stats, summarize
from lafayette._store.sweep_file import is_one_sweep
from lafayette._store.sweep_table import SweepTable, row_label, sweep_table

HARDEST = 12

_BINS_A_DECADE = 4
_MILESTONES = np.unique(np.logspace(0, 12, 12 * 24 + 1).round().astype(np.int64))


def report(
    runs: AnyPath | Iterable[AnyPath],
    out: AnyPath | None = None,
    *,
    figure: str | None = None,
    confidence: float = CONFIDENCE,
    force: bool = False,
) -> str:
    """Return the HTML page about a run, several runs or a sweep's folder.

    It is written to `out` too. If `out` ends in .pdf, .svg or .png it gets the page's main figure
    instead, or the one that `figure` names. A file that is not an earlier output of the same kind
    is replaced only with `force`.
    """
    given = list(runs) if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    if not given or not all(isinstance(run, str | os.PathLike) for run in given):
        raise InputError(f"give a run, a list of runs or the folder of a sweep, not {quoted(runs)}")
    kind = kind_to_write(out, figure)
    if out is not None:
        require_output(out, kind, force=force)
    made = report_on([Path(run) for run in given], valid_confidence(confidence))
    page = made.page()
    if out is not None:
        content = page.encode(errors="replace") if kind is Kind.REPORT else made.file(kind, figure)
        with users_file(out, kind, force=force) as file:
            file.write(content)
    return page


def kind_to_write(out: AnyPath | None, figure: str | None) -> Kind:
    """Return whether to write a figure or a page, by the ending of `out`."""
    ending = Path(out or "").suffix.lower()
    if kind := FIGURE_KINDS.get(ending[1:]):
        return kind
    if ending[1:].isalpha() and ending not in Kind.REPORT.endings:
        raise InputError(
            f"cannot write {out}: a report is a page (.html) or a figure (.pdf, .svg or .png). "
            f"For a table, use stats --format"
        )
    if figure is not None:
        raise InputError("a figure goes to a file that ends in .pdf, .svg or .png")
    return Kind.REPORT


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
        helpers: dict[str, object] = {"phrases": phrases, "figures": figures, "level": level}
        helpers |= {"estimates": estimates, "unbroken": _unbroken, "around_flags": _around_flags}
        return render(f"report/{self.template}.html", plots=drawn, **helpers, **self.values)

    def file(self, kind: Kind, figure: str | None = None) -> bytes:
        if kind is Kind.REPORT:
            return self.page().encode(errors="replace")
        if not self.plots:
            raise InputError("there is no figure yet, since no deal is counted")
        name = figure or next(iter(self.plots))
        if name not in self.plots:
            there = phrases.listed(self.plots, "or")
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
    """Read runs or a sweep, and return what their report shows."""
    if is_one_sweep(folders):
        return _sweep_report(sweep_table(folders[0], confidence))
    return _runs_report(CombinedRuns(folders), confidence)


def _history(folder: Path) -> dict[str, list[str]]:
    """Return the commands that a run has recorded, and remarks on what they do not tell."""
    manifest, commands, remarks = read_manifest(folder), [], []
    for batch in manifest.batches:
        if batch.check is None:
            remarks.append(
                f"There is no record of the commands that made the results of release "
                f"{batch.version}."
            )
        else:
            stopped = "" if batch.finished else "  # This one did not finish."
            commands.append(recorded_batch(manifest, batch) + stopped)
    if not manifest.batches:
        remarks.append("There is no record of any command.")
    if commands and manifest.deals.kind != SEED_RANGE:
        remarks.append(f"The deals were {manifest.deals}.")
    for plugin in manifest.own_code:
        from_objects = any(batch.from_objects for batch in manifest.batches)
        where = "a Python object" if from_objects or not plugin.is_importable else "a file"
        remarks.append(f"The code of {plugin} came from {where}, which is not stored with the run.")
    return {"commands": commands, "remarks": remarks}


def _unbroken(command: str) -> list[str]:
    """Split a command where a line may wrap. A flag stays with its value."""
    return re.split(r" (?=--|#)|(?<=,) ", command)


def _around_flags(text: str) -> list[str]:
    """Split a text into prose and flags by turns, so that a page can keep each flag on one line."""
    return re.split(r"(?<= )(--[a-z-]+)", text)


# Runs


class Measures:
    """What the plots of runs show, gathered in the pass that counts the deals."""

    def __init__(self) -> None:
        self.effort = np.zeros((3, 16 * _BINS_A_DECADE), np.int64)
        """Deals by verdict and by the logarithm of their nodes."""
        self.hardest = NO_ROWS
        """The deals with most nodes. In a tie the undecided come first, then the lowest seed."""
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


def _runs_report(sample: CombinedRuns, confidence: float) -> Report:
    measures = Measures()
    stats = summarize(sample, confidence, also=measures.add)
    title, whose = f"Win rate of {rules_in_words(sample.rules)}", phrases.who(stats.player)
    values: dict[str, Any] = {
        "title": f"{title}, played by {stats.player}" if stats.by_player else title,
        "stats": stats,
        "rules": rules_in_full(sample.rules),
        "whose": whose,
        "histories": [(reader.name, _history(reader.folder)) for reader in sample.readers],
    }
    if not stats.deals:
        return Report(stats, "runs", values, {})
    rate = Estimate.of_rate(stats)
    values |= {
        "rate": rate,
        "names": [reader.name for reader in sample.readers],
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
        phrases.verdict_word(verdict): deals[:bins]
        for verdict, deals in zip(VERDICTS, measures.effort.tolist(), strict=True)
        if any(deals)
    }
    edges = np.logspace(0, decades, bins + 1).tolist()
    mean = counted(round(stats.nodes / stats.deals), "node")
    caption = f"A node is a step of the search. Both scales are logarithmic. The mean is {mean}."
    plot = histogram("The distribution of effort", counts, edges, "nodes searched")
    return replace(plot, caption=caption)


def _hardest(sample: CombinedRuns, measures: Measures) -> dict[str, Any]:
    deals, rows = labels(measures.hardest), measures.hardest
    fields = rows[["nodes", "verdict", "method"]].tolist()
    return {
        "label": sample.label,
        "ties": measures.ties,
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
    """None for the baseline, and for a game that is not paired with it."""


def _sweep_report(table: SweepTable) -> Report:
    rows = [
        _Row(
            row_label(table.sweep, row),
            row,
            Estimate.of_rate(row),
            None if row is table.rows[0] or row.difference is None else Estimate.of_difference(row),
        )
        for row in table.rows
    ]
    values = {
        "title": estimates.sweep_title(table),
        "caption": estimates.sweep_caption(table),
        "table": table,
        "rows": rows,
    }
    if not rows:
        return Report(table, "sweep", values, {})
    readers = [run.readers[0] for run in table.runs]
    values |= {
        "findings": findings(table),
        "provenance": estimates.sweep_provenance(table),
        "command": recorded_sweep(table.sweep, readers[0].plan),
        "histories": [
            (row.label, _history(reader.folder)) for row, reader in zip(rows, readers, strict=True)
        ],
    }
    return Report(table, "sweep", values, _sweep_plots(table, rows))


def _node_ratio(row: _Row) -> tuple[list[float], str] | None:
    effort = row.stats.effort
    if not effort or effort["ratio_low"] is None:
        return None
    ends = [effort[name] for name in ("ratio", "ratio_low", "ratio_high")]
    return ends, "{} ({})".format(*estimates.node_ratio(effort))


def _sweep_plots(table: SweepTable, rows: Sequence[_Row]) -> dict[str, Plot]:
    plots = {}
    differences = {row.label: row.difference for row in rows if row.stats.difference is not None}
    if len(differences) > 1:
        caption = "A bar is the interval. A dot is hollow if its interval includes 0."
        if any(change and change.undecided for change in differences.values()):
            caption += " A dashed bar has no dot, since undecided deals set its width."
        plot = Plot.intervals("Differences from the baseline", differences)
        plots["differences"] = replace(plot, caption=caption)
    plots["rate"] = _rates_plot(table, rows)
    if len(differences) < len(rows):  # The main figure should have every row.
        plots = {"rate": plots["rate"], **plots}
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
    """Return a heat map for two settings, a curve for one number, and otherwise a row each."""
    title, shown = "The rates", [estimates.setting_labels(row.stats) for row in rows]
    values = {name: _in_order(each[name] for each in shown) for name in table.sweep.varied}
    # A setting with one value is as good as fixed. The one with fewer values goes across.
    names = sorted((name for name in values if len(values[name]) > 1), key=lambda n: len(values[n]))
    are_paired = all(row.stats.difference is not None for row in rows)
    if len(names) == 2 and len(table.sweep.vary) == 1 and are_paired:
        tiles = {
            (each[names[0]], each[names[1]]): (row.rate, row.difference)
            for each, row in zip(shown, rows, strict=True)
        }
        across, down = ((name.replace("_", "-"), values[name]) for name in names)
        caption = "A tile has its rate in percent, and its difference from the baseline in points."
        return replace(heat_map(title, tiles, across, down), caption=caption)
    if len(names) == 1 and sum(map(str.isdecimal, values[names[0]])) > 1:
        texts = (each[names[0]] for each in shown)
        keys = [int(text) if text.isdecimal() else text for text in texts]
        points = {key: row.rate for key, row in zip(keys, rows, strict=True)}
        return Plot.curve(title, points, names[0].replace("_", "-"), keys[0])
    return Plot.intervals(title, {row.label: row.rate for row in rows})


def _in_order(values: Iterable[str]) -> list[str]:
    """Return the distinct values: the numbers in rising order, and then the others."""
    return sorted(dict.fromkeys(values), key=lambda text: int(text) if text.isdecimal() else inf)
