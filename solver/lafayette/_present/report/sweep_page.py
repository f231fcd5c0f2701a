"""What the page about a sweep shows. Its words are in sweep.html."""

from collections.abc import Sequence
from types import NoneType
from typing import Any, NamedTuple

from lafayette._game.rules import RULES, Rules
from lafayette._present.html import render
from lafayette._present.report.charts import Axis, Chart, percentages
from lafayette._present.sweep_table import caption, fixed_rules, printed_cells, spelled, title
from lafayette._runs.commands import command_line
from lafayette._runs.summary import Fields, Stats
from lafayette._runs.sweeps import BUDGET, DEFAULTS, SweepTable
from lafayette._statistics import CONFIDENCE, from_to, observed

_CHARACTERS_ACROSS = 34  # On a phone.
_ROW_HEIGHT = 44


class Mark(NamedTuple):
    """One cell, at its place in a plot."""

    x: float
    y: float
    label: str
    row: Fields

    @property
    def rate(self) -> str:
        return observed(self.row.rate, self.row.low, self.row.high)

    @property
    def ends(self) -> str:
        return from_to(self.row.low, self.row.high, "")

    @property
    def words(self) -> str:
        return f"{self.label}: {self.rate} ({self.ends})"


def sweep_page(table: SweepTable, out: str) -> str:
    return render(
        "report/sweep.html",
        title=title(table),
        caption=caption(table),
        warnings=table.warnings,
        cells=printed_cells(table),
        plot=_plot(table) if table.rows else {},
        runs=[(_label(row), Stats(row)) for row in table.rows],
        commands=_commands(table, out) if table.sweep.seeds else [],
    )


def _plot(table: SweepTable) -> dict[str, Any]:
    rows, varied = table.rows, table.sweep.varied
    # A setting with one value is as good as fixed.
    names = [name for name in varied if len(_values(rows, name)) > 1] or varied[:1]
    rates = percentages(min(row.low for row in rows), max(row.high for row in rows))
    if len(names) == 2 and len(table.sweep.vary) == 1:
        return _heat_map(rows, *sorted(names, key=lambda name: len(_values(rows, name))))
    if len(names) == 1 and all(type(row.settings[names[0]]) in (int, NoneType) for row in rows):
        return _curve(rows, names[0], rates)
    marks = [Mark(row.rate, place, _label(row), row) for place, row in enumerate(rows)]
    chart = Chart(rates, Axis("cell", len(rows) - 0.6, -0.8, {}), _ROW_HEIGHT * len(rows) + 10)
    return {"kind": "list", "chart": chart, "marks": marks}


def _curve(rows: Sequence[Fields], name: str, rates: Axis) -> dict[str, Any]:
    """A rule's numbers are to scale, with unlimited beyond them. Budgets are evenly spaced."""
    numbers = sorted(value for value in _values(rows, name) if value is not None)
    places: dict[Any, float] = {n: n if name in RULES else i for i, n in enumerate(numbers)}
    low, high = min(places.values(), default=0), max(places.values(), default=0)
    if None in _values(rows, name):
        places[None] = high = high + max((high - low) / 3, 1)
    margin = (high - low) / 20 or 1
    across = Axis(name.replace("_", "-"), low - margin, high + margin, {})
    free_from = 0.0
    for value, place in places.items():
        half = 100 * (len(spelled(value)) + 1) / 2 / _CHARACTERS_ACROSS
        if not across.ticks or across.place(place) - half >= free_from:
            across.ticks[place], free_from = spelled(value), across.place(place) + half
    marks = [Mark(places[row.settings[name]], row.rate, _label(row), row) for row in rows]
    joined = sorted((mark.x, mark.y) for mark in marks if mark.row.settings[name] is not None)
    chart = Chart(across, rates, 260)
    line = chart.points([x for x, _ in joined], [y for _, y in joined])
    return {"kind": "curve", "chart": chart, "marks": marks, "line": line}


def _heat_map(rows: Sequence[Fields], across: str, down: str) -> dict[str, Any]:
    xs, ys = _values(rows, across), _values(rows, down)
    marks = [
        Mark(xs.index(row.settings[across]), ys.index(row.settings[down]), _label(row), row)
        for row in rows
    ]
    chart = Chart(_steps(across, xs), _steps(down, ys, falling=True), _ROW_HEIGHT * len(ys))
    low, high = min(row.rate for row in rows), max(row.rate for row in rows)
    shades = Axis("", low, high if high > low else low + 1, {})
    return {"kind": "heat", "chart": chart, "marks": marks, "shades": shades}


def _steps(name: str, values: Sequence[Any], *, falling: bool = False) -> Axis:
    low, high = sorted([-0.5, len(values) - 0.5], reverse=falling)
    return Axis(name.replace("_", "-"), low, high, dict(enumerate(map(spelled, values))))


def _values(rows: Sequence[Fields], name: str) -> list[Any]:
    return list(dict.fromkeys(row.settings[name] for row in rows))


def _label(row: Fields) -> str:
    """Of many settings, the few that are not standard say more than all their values."""
    if len(row.settings) > 2 and row.settings.keys() <= RULES.keys():
        return str(Rules(**row.rules)).removeprefix("Lafayette with ")
    return ", ".join(f"{name.replace('_', '-')} {spelled(to)}" for name, to in row.settings.items())


def _commands(table: SweepTable, out: str) -> list[str]:
    sweep, rows = table.sweep, table.rows
    search = {name: value for name, value in sweep.fixed.items() if name not in RULES}
    if rows:
        search |= rows[0].search
        search |= {n: max(row.search[n] for row in rows) for n in BUDGET}
        search["check"] = all(Stats(row).all_checked for row in rows)
        search["confidence"] = rows[0].confidence != CONFIDENCE and rows[0].confidence
    if "policy" in search:
        search["policy"] = spelled(search["policy"])
    commands = []
    for grid in sweep.vary:
        varied = grid or {sweep.varied[0]: [DEFAULTS[sweep.varied[0]]]}  # The shell needs one.
        arguments = ["sweep", "--seeds", str(sweep.seeds)]
        for name, values in varied.items():
            arguments += ["--vary", f"{name.replace('_', '-')}={','.join(map(spelled, values))}"]
        own = {name: value for name, value in search.items() if name not in sweep.varied}
        commands.append(command_line(arguments, fixed_rules(table), own, "--out", out))
    return commands
