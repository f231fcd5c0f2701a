"""The commands `stats` and `report`."""

from pathlib import Path

import click

from lafayette._cli.estimate_options import confidence_option
from lafayette._cli.options import json_option
from lafayette._cli.output import PATH, output, show, warn

_runs_argument = click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=PATH)


@click.command()
@_runs_argument
@click.option(
    "--versus", metavar="RUN", type=PATH, multiple=True, help="Compare with this run, deal by deal."
)
@confidence_option
@json_option
def stats(
    runs: tuple[Path, ...], versus: tuple[Path, ...], confidence: float, as_json: bool
) -> None:
    """Print the counts and the win rate of runs. Several are combined, each deal once."""
    from lafayette._runs.sample import Sample
    from lafayette._runs.summary import summarize
    from lafayette._runs.versus import compare

    sample = Sample(runs)
    warn([f"--versus {run} is ignored: only the last --versus is used" for run in versus[:-1]])
    if versus:
        show(compare(sample, Sample(versus[-1:]), confidence), as_json)
    else:
        show(summarize(sample, confidence), as_json)


@click.command()
@_runs_argument
@click.option("--out", metavar="FILE", required=True, type=PATH, help="The page to write.")
def report(runs: tuple[Path, ...], out: Path) -> None:
    """Write one HTML page of plots about runs. It works offline."""
    from lafayette._present.report.page import report_page
    from lafayette._runs.sample import Sample

    sample = Sample(runs)
    with output(out) as sink:
        sink.write(report_page(sample).encode(errors="replace"))
    warn(sample.warnings())


COMMANDS: list[click.Command] = [stats, report]
