"""Formats a table as text, CSV, Markdown or LaTeX, escaping users' text in each."""

import csv
import io
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

from lafayette._files import spreadsheet_text
from lafayette._present.phrases import wrapped

_IN_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        **{character: f"${character}$" for character in "<>|"},
        # After the end of a row, LaTeX would read these as its options.
        **{character: f"{{{character}}}" for character in "[*"},
        **{"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "×": r"$\times$"},
    }
)


class Table(NamedTuple):
    """Rounded figures for people to read, and the same rows unrounded for programs."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str
    records: Sequence[Mapping[str, Any]]
    labels: int = 1
    """How many columns name the row. They are set to the left, and figures to the right."""
    spare: Sequence[str] = ()
    """The columns that follow from the others. LaTeX leaves them out, to fit a page."""


def formatted(table: Table, form: str) -> str:
    return _FORMS[form](table)


def _grid(table: Table, style: str, escaped: Callable[[str], str] = str) -> str:
    from tabulate import tabulate  # It takes longer to import than a batch's text takes to write.

    header, *rows = (
        [escaped(" ".join(cell.split())) for cell in row] for row in (table.header, *table.rows)
    )
    sides = ["left"] * table.labels + ["right"] * (len(header) - table.labels)
    if style == "plain":  # As a row, the header gets no padding.
        header, rows = [], [header, *rows]
    return tabulate(rows, header, style, disable_numparse=True, colalign=sides)


def _text(table: Table) -> str:
    caption = wrapped(table.caption, 100)
    return "\n\n".join([table.title, _grid(table, "plain"), caption])


def _csv(table: Table) -> str:
    sink = io.StringIO()
    names = dict.fromkeys(name for record in table.records for name in record)
    writer = csv.DictWriter(sink, list(names), lineterminator="\n")
    writer.writeheader()
    for record in table.records:
        writer.writerow(
            {name: spreadsheet_text(v) if isinstance(v, str) else v for name, v in record.items()}
        )
    return sink.getvalue().rstrip("\n")


def _markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\|*_<`\[&~$]", r"\\\g<0>", text)

    return f"{_grid(table, 'pipe', escaped)}\n\n{escaped(f'{table.title}. {table.caption}')}"


def _latex(table: Table) -> str:
    """Return a bare `tabular`, which needs no package, under its caption as a comment."""

    def escaped(text: str) -> str:
        return re.sub(r"(?<![^\s(])-(?=\d)", "$-$", text.translate(_IN_LATEX))

    kept = [heading not in table.spare for heading in table.header]
    header, *rows = (list(compress(row, kept)) for row in (table.header, *table.rows))
    table = table._replace(header=header, rows=rows)
    comment = wrapped(escaped(f"{table.title}. {table.caption}"), 98).splitlines()
    return "\n".join([*(f"% {line}" for line in comment), _grid(table, "latex_raw", escaped)])


_FORMS = {"text": _text, "csv": _csv, "markdown": _markdown, "latex": _latex}
