"""Counts the cells of a sweep into one table, and pairs each with the first."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lafayette._errors import counted
from lafayette._game.rules import RULES, STANDARD, Rules, differences
from lafayette._plugins import Plugin, distinct_name
from lafayette._store.commands import retry_sweep
from lafayette._store.manifest import BUDGET
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import (
    UNDECIDED_WARNING,
    Stats,
    compare,
    contradictions,
    share_deals,
    summarize,
)
from lafayette._store.sweep_file import DEFAULTS, Sweep, cell_runs, read_sweep, spelled

# A row's fields that compare it with the first: what `compare` calls each, and the first row's own.
_PAIRED = {
    "difference": ("difference", 0.0),
    "difference_low": ("low", 0.0),
    "difference_high": ("high", 0.0),
    "difference_lead": ("lead", "rate"),
    "difference_unknown": ("unknown", 0),
    "gained": ("only_a", 0),
    "given_up": ("only_b", 0),
    "effort": ("effort", None),
}
_EFFORT = {
    "nodes_difference": "difference",
    "nodes_difference_low": "low",
    "nodes_difference_high": "high",
    **{f"nodes_{name}": name for name in ("ratio", "ratio_low", "ratio_high")},
}


@dataclass(frozen=True)
class SweepTable:
    """The results of a sweep."""

    sweep: Sweep
    folder: Path
    rows: list[Stats]
    """One for each cell that has a counted deal. The first is the baseline of the differences,
    which are None for a game with other deals."""
    runs: list[CombinedRuns]
    """The run of each row."""
    warnings: list[str]

    @property
    def next_commands(self) -> list[str]:
        """The commands that retry the undecided deals, if they set the width of an interval."""
        leads = [lead for row in self.rows for lead in (row.lead, row.difference_lead)]
        if "range" not in leads or {*BUDGET} & {*self.sweep.varied}:
            return []  # A retry would change what a cell stands for.
        readers = [run.readers[0] for run in self.runs]
        return retry_sweep(self.sweep, str(self.folder), readers, self.rows)


def sweep_table(folder: Path, confidence: float) -> SweepTable:
    """Count each cell on the sweep's seeds alone, although its run may hold more."""
    sweep, rows, runs = read_sweep(folder), list[Stats](), list[CombinedRuns]()
    about: dict[str, list[str]] = {}  # The rows that each warning is about.
    for name, run in cell_runs(folder, sweep).items():
        stats = summarize(run, confidence)
        if not stats.deals:
            continue
        row = Stats(settings=_shown_settings(sweep, name), run=str(folder / name), **stats)
        rows.append(row)
        runs.append(run)
        found = stats.warnings + _outgrown(row)
        if run is runs[0]:
            row.update({field: own for field, (_, own) in _PAIRED.items()})
        elif share_deals(run.rules, runs[0].rules):
            paired = compare(run, runs[0], confidence, (row, rows[0]))
            row.update({field: paired[key] for field, (key, _) in _PAIRED.items()})
            found += contradictions(run, runs[0], row.gained, row.given_up)
        else:
            row.update(dict.fromkeys(_PAIRED))
        if row.difference_lead == "range" and "range" not in (row.lead, rows[0].lead):
            found.append(UNDECIDED_WARNING)
        for text in found:
            if {*BUDGET} & {*sweep.varied}:  # The cell stands for its budget, and is not retried.
                text = text.partition(". Retry")[0]
            about.setdefault(text, []).append(row_label(sweep, row))
    warnings = [
        text if len(names) == len(rows) else f"{'; '.join(names)}: {text}"
        for text, names in about.items()
    ]
    if missing := len(sweep.cells) - len(rows):
        warnings.insert(
            0, f"the sweep is unfinished, with {counted(missing, 'cell')} not yet begun"
        )
    return SweepTable(sweep, folder, rows, runs, warnings)


def _shown_settings(sweep: Sweep, cell: str) -> dict[str, Any]:
    """Return a cell's settings, with each user's file named so as to tell it from the others."""
    return {
        name: distinct_name(value, (other[name] for other in sweep.cells.values()))
        if isinstance(value, Plugin)
        else value
        for name, value in sweep.cells[cell].items()
    }


def _outgrown(row: Stats) -> list[str]:
    """Warn if a cell that stands for a budget has since been given a larger one."""
    return [
        f"some of its deals were searched again with --{name.replace('_', '-')} {row.search[name]}"
        for name in BUDGET
        if row.search and row.search[name] > row.settings.get(name, row.search[name])
    ]


def setting_label(name: str, value: object) -> str:
    """Return a setting and its value, such as ``draw 1``. A game needs only its name."""
    return str(value) if name == "game" else f"{name.replace('_', '-')} {spelled(value, name)}"


def row_label(sweep: Sweep, row: Stats) -> str:
    """Return a row's name: all its varied settings in a grid, or else those that it changes."""
    if len(sweep.vary) == 1:
        return ", ".join(setting_label(name, value) for name, value in row.settings.items())
    rules = Rules(**row.rules)
    unchanged = DEFAULTS | Rules(game=rules.game).to_dict() | {"game": STANDARD.game}
    words = [
        RULES[name].words(value)
        if name in RULES and RULES[name].is_switch
        else setting_label(name, value)
        for name, value in row.settings.items()
        if value != unchanged[name]
    ]
    if not words and (differences(rules) or "game" in row.settings):
        return str(rules)
    return ", ".join(words) or "standard"


def flat_rows(table: SweepTable) -> list[dict[str, Any]]:
    """Return the rows unrounded, with one plain value in each column."""
    has_players = any(row.by_player for row in table.rows)
    counts = ("wins", "losses") if has_players else ("winnable", "unwinnable")
    figures = "unknown", "rate", "low", "high", "confidence", *list(_PAIRED)[:-1], "checked"
    return [
        {n: spelled(to) if isinstance(to, dict) else to for n, to in row.settings.items()}
        | {"lead": row.lead, "deals": row.deals, counts[0]: row.wins, counts[1]: row.losses}
        | {name: row.get(name) for name in (*figures, "certified", "nodes")}
        | {name: row.effort and row.effort[key] for name, key in _EFFORT.items()}
        | {"seeds": row.seeds, "max_nodes": row.search and row.search["max_nodes"]}
        | {"rules": str(Rules(**row.rules)), "run": row.run}
        for row in table.rows
    ]
