"""A sweep's table: as text, CSV, Markdown or LaTeX."""

import csv
import io
import re
import textwrap
from collections.abc import Callable
from typing import Any

from lafayette._game.rules import RULES, UNLIMITED, Rules, rules_from
from lafayette._runs.commands import without_folder
from lafayette._runs.summary import THOUGHTFUL, Fields
from lafayette._runs.sweeps import SweepTable
from lafayette._statistics import from_to, level, observed

_FLAT = (
    *("deals", "winnable", "unwinnable", "unknown", "rate", "low", "high", "confidence"),
    *("difference", "difference_low", "difference_high", "gained", "given_up"),
    *("checked", "certified", "nodes", "seeds"),
)
_IN_LATEX = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$", "|": "$|$"},
}


def spelled(value: object) -> str:
    """A setting's value as `--vary` takes it. A policy's file is named without its folder."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return UNLIMITED if value is None else without_folder(str(value))


def flat_rows(table: SweepTable) -> list[dict[str, Any]]:
    """Unrounded, with one plain value a column."""
    return [
        row.settings
        | {name: row[name] for name in _FLAT}
        | {"max_nodes": row.search["max_nodes"], "rules": str(Rules(**row.rules)), "run": row.run}
        for row in table.rows
    ]


def fixed_rules(table: SweepTable) -> Rules:
    return rules_from({name: to for name, to in table.sweep.fixed.items() if name in RULES})


def title(table: SweepTable) -> str:
    *others, last = (name.replace("_", "-") for name in table.sweep.varied)
    varied = f"{', '.join(others)} and {last}" if others else last
    return f"Win rate of {str(fixed_rules(table)).removeprefix('standard ')}, by {varied}"


def caption(table: SweepTable) -> str:
    if not table.rows:
        return "No deal is counted yet."
    deals = f"seeds {table.sweep.seeds}" if table.sweep.seeds else table.rows[0].source
    return (
        f"On {deals}, for {THOUGHTFUL}. Intervals are at {level(table.rows[0].confidence)}: "
        f"Wilson's for a rate, and Tango's for its paired difference from the first row. "
        f"Undecided deals widen both."
    )


def printed_cells(table: SweepTable) -> list[list[str]]:
    """The header, and then the rows."""
    header = [name.replace("_", "-") for name in table.sweep.varied]
    header += ["Deals", "Won", "Lost", "Undecided", "Rate, %", "Interval"]
    header += ["Difference, points", "Interval"]
    cells = [header, *(_printed(row, is_first=row is table.rows[0]) for row in table.rows)]
    if any(name not in RULES for name in table.sweep.varied):
        efforts = ["Mean nodes", *(f"{row.nodes / row.deals:,.0f}" for row in table.rows)]
        cells = [[*line, effort] for line, effort in zip(cells, efforts, strict=True)]
    return cells


def _printed(row: Fields, *, is_first: bool) -> list[str]:
    ends = row.difference_low, row.difference_high
    difference = [observed(row.difference, *ends, "", "+"), from_to(*ends, "", "+")]
    return [
        *map(spelled, row.settings.values()),
        *(f"{row[name]:,}" for name in ("deals", "winnable", "unwinnable", "unknown")),
        observed(row.rate, row.low, row.high, ""),
        from_to(row.low, row.high, ""),
        *(["", ""] if is_first else difference),
    ]


def _aligned(cells: list[list[str]]) -> list[list[str]]:
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [list(map(str.rjust, line, widths)) for line in cells]


def _text(table: SweepTable) -> str:
    lines = ("  ".join(line).rstrip() for line in _aligned(printed_cells(table)))
    return "\n".join([title(table), "", *lines, "", *textwrap.wrap(caption(table), 100)])


def _csv(table: SweepTable) -> str:
    rows = flat_rows(table)
    for row in rows:
        row.update({name: spelled(row[name]) for name in table.sweep.varied})
        del row["run"]  # A spreadsheet could take a user's path for a formula.
    sink = io.StringIO()
    csv.writer(sink, lineterminator="\n").writerows([*rows[:1], *(row.values() for row in rows)])
    return sink.getvalue().rstrip("\n")


def _markdown(table: SweepTable) -> str:
    header, *rows = _aligned(
        [[re.sub(r"[\\|*_<`]", r"\\\g<0>", cell) for cell in line] for line in printed_cells(table)]
    )
    rule = [":".rjust(len(cell), "-") for cell in header]
    lines = (f"| {' | '.join(line)} |" for line in (header, rule, *rows))
    return "\n".join([*lines, "", f"{title(table)}. {caption(table)}"])


def _latex(table: SweepTable) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"(?<!\S)-(?=\d)", "$-$", text.translate(str.maketrans(_IN_LATEX)))

    cells = _aligned([list(map(escaped, line)) for line in printed_cells(table)])
    header, *rows = (rf"{' & '.join(line)} \\" for line in cells)
    comment = f"% {title(table)}. {caption(table)}"
    start = rf"\begin{{tabular}}{{{'r' * len(cells[0])}}}"
    body = [r"\hline", header, r"\hline", *rows, r"\hline"]
    return "\n".join([comment, start, *body, r"\end{tabular}"])


FORMATS: dict[str, Callable[[SweepTable], str]] = {
    "text": _text,
    "csv": _csv,
    "markdown": _markdown,
    "latex": _latex,
}
