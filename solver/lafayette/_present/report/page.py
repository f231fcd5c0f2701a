"""`report`: the page about runs, or about a sweep."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from lafayette._errors import InputError, quoted
from lafayette._files import Kind, users_file
from lafayette._present.report.measures import Measures
from lafayette._present.report.runs_page import runs_page
from lafayette._present.report.sweep_page import sweep_page
from lafayette._runs.sample import Sample
from lafayette._runs.summary import summarize
from lafayette._runs.sweeps import is_one_sweep, sweep_table
from lafayette._statistics import CONFIDENCE, valid_confidence

_Path = str | os.PathLike[str]


class Page(NamedTuple):
    html: str
    warnings: Sequence[str]
    next_commands: Sequence[str]


def report(
    runs: _Path | Iterable[_Path], out: _Path | None = None, *, confidence: float = CONFIDENCE
) -> str:
    """The HTML page about a run, several runs or a sweep's folder. It is written to `out` too."""
    given = list(runs) if isinstance(runs, Iterable) and not isinstance(runs, str) else [runs]
    if not given or not all(isinstance(run, str | os.PathLike) for run in given):
        raise InputError(f"give a run, a list of runs or the folder of a sweep, not {quoted(runs)}")
    html = page_about([Path(run) for run in given], valid_confidence(confidence)).html
    if out is not None:
        with users_file(out, Kind.PAGE) as file:
            file.write(html.encode(errors="replace"))
    return html


def page_about(folders: Sequence[Path], confidence: float) -> Page:
    if is_one_sweep(folders):
        table = sweep_table(folders[0], confidence)
        return Page(
            sweep_page(table, folders[0].resolve().name), table.warnings, table.next_commands
        )
    sample, measures = Sample(folders), Measures()
    stats = summarize(sample, confidence, also=measures.add)
    return Page(runs_page(sample, stats, measures), stats.warnings, stats.next_commands)
