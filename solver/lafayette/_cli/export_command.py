"""The command `export`."""

import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lafayette._cli.job_options import scheduler_option, workers_option
from lafayette._cli.options import INPUT_FILE
from lafayette._cli.output import PATH, check_output, force_option, is_stdout, output, warn
from lafayette._engine.flags import UNKNOWN, UNWINNABLE, VERDICTS, WINNABLE
from lafayette._errors import InputError, counted
from lafayette._files import Kind
from lafayette._game.rules import RULES, STANDARD

if TYPE_CHECKING:
    from lafayette._store.manifest import Manifest
    from lafayette._store.sample import RunReader

_AUDIT = Path(__file__).parents[1] / "audit.py"
_CHECKER = _AUDIT.with_name("checker.py")


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "jsonl", "parquet"]),
    help="The format of the rows.  [default: by --out's ending, or csv]",
)
@click.option("--out", metavar="FILE", type=PATH, help="Write here, not to standard output.")
@force_option
@click.option(
    "--verdict",
    "verdicts",
    type=click.Choice(VERDICTS),
    multiple=True,
    help="Write only deals with this verdict. May be repeated.",
)
@click.option("--all-stored", is_flag=True, help="Include an unfinished run's rows after a gap.")
@click.option("--with-rules", is_flag=True, help="Add a column for each rule.")
@click.option(
    "--certificates",
    metavar="FILE",
    type=PATH,
    help="Write the proof of every deal to this gzipped bundle, for audit.py. For a sweep, "
    "name a folder. Only this uses --workers, --scheduler, --positions and --meet.",
)
@workers_option
@scheduler_option
@click.option(
    "--positions", metavar="FILE", type=INPUT_FILE, help="The run's positions, if they moved."
)
@click.option(
    "--meet",
    metavar="MODULE:NAME",
    multiple=True,
    help="Your own policy, if the run's rules name one. May be repeated for a sweep.",
)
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
    from lafayette._store.sweep_file import is_sweep

    given = [name for name, value in for_proofs.items() if value not in (None, ())]
    if given and not certificates:
        raise InputError(f"--{given[0]} goes with --certificates FILE")
    if is_sweep(run):
        if not certificates or form or out or verdicts or all_stored or with_rules:
            raise InputError(
                f"{run} is a sweep, which exports only --certificates FOLDER. "
                f"For rows, export one of the runs in it; for its table, use stats --format csv"
            )
        _export_sweep(run, certificates, **for_proofs)
        return
    reading = RunReader(run)
    inputs = [reading.plan.file, reading.plan.path]
    if certificates:
        if verdicts or all_stored:
            raise InputError(
                "a bundle has just the deals that count: drop --verdict and --all-stored"
            )
        if (form or with_rules) and not out:
            raise InputError("a bundle has one format; for the rows too, give --out FILE")
        if out and is_stdout(out) and is_stdout(certificates):
            raise InputError("--out and --certificates cannot both write to standard output")
        check_output(out, Kind.ROWS, inputs)
        _export_run(reading, certificates, **for_proofs)
        if not out:
            return
    form = form or format_of(out)
    with output(out, Kind.ROWS, inputs) as sink:
        if form == "parquet" and sink.isatty():
            raise InputError("Parquet is not text: give --out FILE")
        export(reading, form, sink, verdicts, all_stored=all_stored, with_rules=with_rules)
    rules = reading.manifest.rules
    if rules != STANDARD and not with_rules and form != "parquet":
        click.echo(f"Note: these rows are of {rules}. --with-rules says so in each.", err=True)
    if not reading.complete:
        biased = "the run is unfinished, and easy deals finish first: these rows are a biased set"
        warn([biased if all_stored else reading.shortfall()])


def _export_run(
    reading: "RunReader", file: Path, positions: str | None, meet: tuple[str, ...], **pool: Any
) -> None:
    [manifest] = _completed([reading.manifest], positions, meet)
    _write_bundle(reading, manifest, file, **pool)
    if not is_stdout(file):
        click.echo(f"To check them: {shlex.join(['python', str(_AUDIT), str(file)])}", err=True)


def _export_sweep(
    sweep: Path, folder: Path, positions: str | None, meet: tuple[str, ...], **pool: Any
) -> None:
    """Write a bundle for each of a sweep's cells, and beside them the scripts that audit them."""
    from lafayette._store.sweep_file import cell_runs, read_sweep

    readings, begun = {}, cell_runs(sweep)
    for name in read_sweep(sweep).cells:
        reading = begun[name].readers[0] if name in begun else None
        if not reading or next(reading.blocks(), None) is None:
            warn([f"the cell {name} is left out, since it has no deals yet"])
        elif reading.manifest.by_player:
            warn([f"the cell {name} is left out, since a player's games have no proofs"])
        else:
            readings[folder / f"{name}.jsonl.gz"] = reading
    if not readings:
        raise InputError(f"{sweep} has no verdicts to prove")
    manifests = _completed([each.manifest for each in readings.values()], positions, meet)
    if is_stdout(folder) or folder.is_file():
        raise InputError(f"cannot write {folder}: a sweep's proofs go to a folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {folder}: {error.strerror}") from error
    for file in readings:
        check_output(file, Kind.BUNDLE)
    for script in (_AUDIT, _CHECKER):
        copy, content = folder / script.name, script.read_bytes()
        if not copy.is_file() or copy.read_bytes() != content:
            with output(copy, Kind.SCRIPT) as sink:
                sink.write(content)
    for (file, reading), manifest in zip(readings.items(), manifests, strict=True):
        click.echo(f"{file}:", err=True)
        _write_bundle(reading, manifest, file, **pool)
    for other in sorted(set(folder.glob("*.jsonl.gz")) - set(readings)):
        warn([f"{other} is not of this sweep, but will be audited with it"])
    command = shlex.join(["python", str(folder / _AUDIT.name), str(folder)])
    click.echo(f"To check them all: {command}", err=True)


def _completed(
    manifests: list["Manifest"], positions: str | None, meet: tuple[str, ...]
) -> list["Manifest"]:
    """Return the manifests with the file and the policies that the user has named for them."""
    from lafayette._jobs.bundle import with_positions_file
    from lafayette._jobs.deals import require_policy, with_policies

    if positions:
        manifests = [with_positions_file(manifest, positions) for manifest in manifests]
    with redirect_stdout(sys.stderr):
        manifests = with_policies(manifests, [RULES["meet"].checked(name) for name in meet])
    for manifest in manifests:
        require_policy(manifest)
    return manifests


def _write_bundle(reading: "RunReader", manifest: "Manifest", file: Path, **pool: Any) -> None:
    from lafayette._jobs.bundle import write_bundle

    with output(file, Kind.BUNDLE, [reading.plan.file, reading.plan.path]) as sink:
        if sink.isatty():
            raise InputError("a bundle is not text: give --certificates FILE")
        with redirect_stdout(sys.stderr):
            verdicts, unproved = write_bundle(reading, manifest, sink, **pool)
    won, lost = verdicts[WINNABLE], verdicts[UNWINNABLE]
    click.echo(f"Wrote the proofs of {won:,} winnable and {lost:,} unwinnable deals.", err=True)
    if verdicts[UNKNOWN]:
        click.echo(f"It leaves {counted(verdicts[UNKNOWN], 'deal')} undecided.", err=True)
    if unproved:
        some = f"{len(unproved):,} of those, such as {reading.plan.label} {unproved[0]}"
        warn([f"the run decided {some}, but their proofs are too hard to find or too large"])
    if not reading.complete:
        warn([reading.shortfall()])
