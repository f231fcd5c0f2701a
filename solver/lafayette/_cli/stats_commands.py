"""The commands `stats` and `report`."""

from pathlib import Path

import click

from lafayette._cli.estimate_options import confidence_option
from lafayette._cli.options import json_option
from lafayette._cli.output import PATH, check_output, output, show, warn
from lafayette._cli.sweep_command import show_sweep
from lafayette._files import Kind

_runs_argument = click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=PATH)


@click.command()
@_runs_argument
@click.option("--versus", metavar="RUN", type=PATH, help="Compare with this run, deal by deal.")
@confidence_option
@json_option
def stats(runs: tuple[Path, ...], versus: Path | None, confidence: float, as_json: bool) -> None:
    """Print the counts and the win rate of runs, or the table of a sweep.

    Several runs are combined, each deal once.
    """
    from lafayette._runs.sample import Sample
    from lafayette._runs.summary import summarize
    from lafayette._runs.sweeps import is_one_sweep
    from lafayette._runs.versus import compare

    if is_one_sweep([*runs, versus] if versus else runs):
        show_sweep(runs[0], confidence, "text", as_json)
    elif versus:
        show(compare(Sample(runs), Sample([versus]), confidence), as_json)
    else:
        show(summarize(Sample(runs), confidence), as_json)


@click.command()
@_runs_argument
@click.option("--out", metavar="FILE", required=True, type=PATH, help="The page to write.")
@confidence_option
def report(runs: tuple[Path, ...], out: Path, confidence: float) -> None:
    """Write one HTML page of plots about runs, or about a sweep. It works offline."""
    from lafayette._present.report.page import page_about

    check_output(out, Kind.PAGE)
    page = page_about(runs, confidence)
    with output(out, Kind.PAGE) as sink:
        sink.write(page.html.encode(errors="replace"))
    warn(page.warnings)
    for command in page.next_commands:
        click.echo(f"  {command}", err=True)
