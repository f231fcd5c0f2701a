"""The commands `stats` and `report`, and the printing of statistics for any command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lafayette._cli.options import confidence_option, json_option
from lafayette._cli.output import PATH, check_output, force_option, output, warn
from lafayette._errors import InputError

if TYPE_CHECKING:
    from lafayette._present.estimates import Result

_runs_argument = click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=PATH)

format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "csv", "markdown", "latex"]),
    help="How to print the table.  [default: text]",
)


def chosen_form(form: str | None, as_json: bool) -> str:
    if form and as_json:
        raise InputError("give --format or --json, not both")
    return "json" if as_json else form or "text"


def show_result(result: "Result", form: str = "text") -> None:
    """Print statistics, a comparison or a sweep's table, after its warnings."""
    from lafayette._present.estimates import written

    _advise(result)
    fields = result if isinstance(result, dict) else result.rows
    click.echo(json.dumps(fields, indent=2) if form == "json" else written(result, form))


def _advise(result: "Result") -> None:
    warn(result.warnings)
    for command in result.next_commands:
        click.echo(f"  {command}", err=True)


@click.command()
@_runs_argument
@click.option("--versus", metavar="RUN", type=PATH, help="Compare with this run, deal by deal.")
@format_option
@confidence_option
@json_option
def stats(
    runs: tuple[Path, ...], versus: Path | None, form: str | None, confidence: float, as_json: bool
) -> None:
    """Print the counts and the win rate of runs, or the table of a sweep.

    Several runs are combined, each deal once.
    """
    form = chosen_form(form, as_json)
    from lafayette._store.sample import CombinedRuns
    from lafayette._store.summary import compare, summarize
    from lafayette._store.sweep_file import is_one_sweep
    from lafayette._store.sweep_table import sweep_table

    if is_one_sweep([*runs, versus] if versus else runs):
        show_result(sweep_table(runs[0], confidence), form)
    elif versus:
        show_result(compare(CombinedRuns(runs), CombinedRuns([versus]), confidence), form)
    else:
        show_result(summarize(CombinedRuns(runs), confidence), form)


@click.command()
@_runs_argument
@click.option(
    "--out",
    metavar="FILE",
    required=True,
    type=PATH,
    help="A page (.html), or its main figure (.pdf, .svg or .png).",
)
@click.option(
    "--figure",
    type=click.Choice(["rate", "differences", "effort"]),
    help="Write this figure, not the main one.",
)
@confidence_option
@force_option
def report(runs: tuple[Path, ...], out: Path, figure: str | None, confidence: float) -> None:
    """Write a page of plots about runs or a sweep, which works offline, or one of its figures."""
    from lafayette._present.reports import kind_to_write, report_on

    kind = kind_to_write(out, figure)
    check_output(out, kind)
    made = report_on(runs, confidence)
    content = made.file(kind, figure)
    with output(out, kind) as sink:
        sink.write(content)
    _advise(made.result)
