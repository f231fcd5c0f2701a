"""The commands `batch` and `export`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lafayette._cli.estimate_options import confidence_option, precision_option
from lafayette._cli.options import Command, check_option, json_option, rule_options, search_options
from lafayette._cli.output import PATH, output, show, warn
from lafayette._engine.flags import VERDICTS, SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._files import Kind
from lafayette._game.deals import parse_seed, parse_seed_range
from lafayette._game.rules import STANDARD, rules_from
from lafayette._runs.manifest import read_manifest
from lafayette._runs.names import part_files

if TYPE_CHECKING:
    from lafayette._runs.sources import Source

_FORMATS = ("csv", "jsonl", "parquet")


def work_options(command: Command) -> Command:
    """Passes `workers`, `check` and `scheduler`."""
    for add_option in (
        click.option(
            "--scheduler", metavar="ADDRESS", help="Work on a Dask cluster: tcp://HOST:PORT."
        ),
        check_option,
        click.option(
            "--workers", metavar="N", type=int, help="Threads to use.  [default: one a core]"
        ),
    ):
        command = add_option(command)
    return command


@click.command()
@click.option("--seeds", metavar="A..B", help="The seeds from A to B, both included.")
@click.option(
    "--positions",
    metavar="FILE",
    type=click.Path(allow_dash=True, readable=False),
    help="Positions as JSON Lines; - is standard input.",
)
@click.option("--out", metavar="RUN", required=True, type=PATH, help="The run folder.")
@work_options
@search_options
@rule_options
@precision_option
@confidence_option
@json_option
def batch(
    seeds: str | None,
    positions: str | None,
    out: Path,
    workers: int | None,
    check: bool,
    scheduler: str | None,
    flags: SearchFlags,
    asked: dict[str, Any],
    precision: float | None,
    confidence: float,
    as_json: bool,
) -> None:
    """Solve many deals into a run folder, and print their win rate.

    Run it again to go on after an interruption, with a wider range to add deals, or with a
    larger --max-nodes or --memory to search the undecided deals again.
    """
    if (seeds is None) == (positions is None):
        raise InputError("give either --seeds A..B or --positions FILE")
    first, dots, last = (seeds or "").partition("..")
    if precision and (last.strip() or not dots):
        raise InputError("--precision chooses the last seed: give --seeds A.., such as 32000..")
    if dots and not last.strip() and not precision:
        raise InputError(f"bad seed range {quoted(seeds)}: give its last seed, or --precision")
    with saying_how_to_go_on(out):
        from lafayette._runs.batch import default_policy, solve_into
        from lafayette._runs.precision import seeds_for, shortfall

        if click.get_current_context().get_parameter_source("policy") == ParameterSource.DEFAULT:
            flags = replace(flags, policy=default_policy(out))
        work: dict[str, Any] = {"workers": workers, "check": check}
        if precision:
            pilot = flags.to_dict() | work | {"rules": rules_from(asked), "scheduler": scheduler}
            chosen = seeds_for(parse_seed(first), precision, confidence, **pilot)
            seeds = f"{chosen[0]}..{chosen[-1]}"
        with _source(seeds, positions, asked) as source:
            result = solve_into(
                out, source, flags, address=scheduler, confidence=confidence, **work
            )
    if (whole := read_manifest(out).deals) != source.plan:
        click.echo(f"Note: the statistics are of the whole run, {whole}.", err=True)
    show(result, as_json)
    warn(shortfall(result, precision) if precision else [])


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--format", "form", type=click.Choice(_FORMATS), help="[default: by --out's ending, or csv]"
)
@click.option("--out", metavar="FILE", type=PATH, help="Write here, not to standard output.")
@click.option(
    "--verdict",
    "verdicts",
    type=click.Choice(VERDICTS),
    multiple=True,
    help="Only deals with this verdict. May be repeated.",
)
@click.option("--all-stored", is_flag=True, help="Of an unfinished run, also rows after a gap.")
@click.option("--with-rules", is_flag=True, help="Add a column for each rule.")
def export(
    run: Path,
    form: str | None,
    out: Path | None,
    verdicts: tuple[str, ...],
    all_stored: bool,
    with_rules: bool,
) -> None:
    """Write one row for each deal of a run, in input order."""
    from lafayette._runs.export import export, format_of
    from lafayette._runs.sample import Reading

    form = form or format_of(out)
    reading = Reading(run)
    with output(out, Kind.ROWS, [reading.plan.file]) as sink:
        if form == "parquet" and sink.isatty():
            raise InputError("Parquet is not text: give --out FILE")
        export(reading, form, sink, verdicts, all_stored=all_stored, with_rules=with_rules)
    if (rules := reading.manifest.rules) != STANDARD and not with_rules and form != "parquet":
        click.echo(f"Note: these rows are of {rules}. --with-rules says so in each.", err=True)
    if not reading.complete:
        biased = "the run is unfinished, and easy deals finish first: these rows are a biased set"
        warn([biased if all_stored else reading.shortfall()])


def _source(
    seeds: str | None, positions: str | None, asked: dict[str, Any]
) -> AbstractContextManager["Source"]:
    from lafayette._runs.sources import source_of, spooled

    if positions is None:
        return source_of(parse_seed_range(seeds or ""), rules_from(asked))
    from lafayette._game.files import read_positions

    return spooled(read_positions(positions, asked), positions)


@contextmanager
def saying_how_to_go_on(folder: Path) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, OSError) as cause:
        if isinstance(cause, KeyboardInterrupt) or part_files(folder):
            command = shlex.join(["lafayette", *sys.argv[1:]])
            advice = "Stopped. What is stored is kept. To resume, run the same command again:"
            click.echo(f"{advice}\n  {command}", err=True)
        raise
