"""The command `export`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lafayette._cli.output import PATH, check_output, force_option, is_stdout, output, warn
from lafayette._engine.flags import VERDICTS
from lafayette._errors import InputError
from lafayette._files import Kind
from lafayette._game.rules import RULES, STANDARD

if TYPE_CHECKING:
    from lafayette._store.sample import RunReader

    pass

from lafayette._cli.job_options import FILE, scheduler_option, workers_option


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "jsonl", "parquet"]),
    help="[default: by --out's ending, or csv]",
)
@click.option("--out", metavar="FILE", type=PATH, help="Write here, not to standard output.")
@force_option
@click.option(
    "--verdict",
    "verdicts",
    type=click.Choice(VERDICTS),
    multiple=True,
    help="Only deals with this verdict. May be repeated.",
)
@click.option("--all-stored", is_flag=True, help="Of an unfinished run, also rows after a gap.")
@click.option("--with-rules", is_flag=True, help="Add a column for each rule.")
@click.option(
    "--certificates",
    metavar="FILE",
    type=PATH,
    help="Write the proof of every deal here, gzipped, for audit.py. The next four go with it.",
)
@workers_option
@scheduler_option
@click.option("--positions", metavar="FILE", type=FILE, help="The run's positions, if they moved.")
@click.option("--meet", metavar="MODULE:NAME", help="Your own policy, if the run's rules name one.")
def export(
    run: Path,
    form: str | None,
    out: Path | None,
    verdicts: tuple[str, ...],
    all_stored: bool,
    with_rules: bool,
    certificates: Path | None,
    **for_proofs: Any,
) -> None:
    """Write one row for each deal of a run, in input order, or the proofs of their verdicts."""
    from lafayette._store.run import export, format_of
    from lafayette._store.sample import RunReader

    reading = RunReader(run)
    if certificates:
        if verdicts or all_stored:
            raise InputError(
                "a bundle has just the deals that count: drop --verdict and --all-stored"
            )
        if (form or with_rules) and not out:
            raise InputError("a bundle has one format; for the rows too, give --out FILE")
        if out and is_stdout(out) and is_stdout(certificates):
            raise InputError("--out and --certificates cannot both write to standard output")
        check_output(out, Kind.ROWS, [reading.plan.file, reading.plan.path])
        _export_proofs(reading, certificates, **for_proofs)
        if not out:
            return
    elif given := [name for name, value in for_proofs.items() if value is not None]:
        raise InputError(f"--{given[0]} goes with --certificates FILE")
    form = form or format_of(out)
    with output(out, Kind.ROWS, [reading.plan.file, reading.plan.path]) as sink:
        if form == "parquet" and sink.isatty():
            raise InputError("Parquet is not text: give --out FILE")
        export(reading, form, sink, verdicts, all_stored=all_stored, with_rules=with_rules)
    if (rules := reading.manifest.rules) != STANDARD and not with_rules and form != "parquet":
        click.echo(f"Note: these rows are of {rules}. --with-rules says so in each.", err=True)
    if not reading.complete:
        biased = "the run is unfinished, and easy deals finish first: these rows are a biased set"
        warn([biased if all_stored else reading.shortfall()])


def _export_proofs(
    reading: "RunReader",
    file: Path,
    workers: int | None,
    scheduler: str | None,
    positions: str | None,
    meet: str | None,
) -> None:
    from lafayette._jobs.bundle import write_bundle
    from lafayette._present.verdicts import bundle_text

    with output(file, Kind.BUNDLE, [reading.plan.file, reading.plan.path]) as sink:
        if sink.isatty():
            raise InputError("a bundle is not text: give --certificates FILE")
        with redirect_stdout(sys.stderr):
            policy = meet and RULES["meet"].checked(meet)
            proved = write_bundle(
                reading, sink, workers, scheduler, positions_file=positions, policy=policy
            )
    warn([] if reading.complete else [reading.shortfall()])
    click.echo(bundle_text(proved, reading.plan.label, file), err=True)
