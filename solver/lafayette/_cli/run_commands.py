"""The commands that work on many deals: `batch`, `sweep`, `find`, `export`, `autoplay --seeds`."""

import csv
import io
import json
import re
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lafayette._cli.options import (
    Command,
    check_option,
    confidence_option,
    json_option,
    precision_option,
    rule_options,
    search_options,
)
from lafayette._cli.output import PATH, check_output, is_stdout, output, warn
from lafayette._cli.stats_commands import chosen_form, format_option, show_result
from lafayette._engine.flags import VERDICTS, SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._files import Kind
from lafayette._game.deals import parse_seed
from lafayette._game.narration import counted
from lafayette._game.rules import RULES, STANDARD, Rules, rules_from
from lafayette._runs.deals import Deals, deals_of, positions_in, typed_seeds
from lafayette._runs.manifest import part_files, read_manifest

if TYPE_CHECKING:
    from lafayette._runs.find import Block, Finder
    from lafayette._runs.sample import Reading

_FILE = click.Path(allow_dash=True, readable=False)  # The readers say what is wrong with it.
# After a comma: the four heights of a --meet, or any value without a comma.
_VALUE = re.compile(r",((?:\s*[CDHS]\s*=\s*\w+\s*,){3}[^,]*|[^,]*)", re.IGNORECASE)

seeds_from_option = click.option(
    "--seeds-from",
    "seeds_file",
    metavar="FILE",
    type=_FILE,
    help="A list of seeds, such as find prints; - is standard input.",
)
_workers_option = click.option(
    "--workers", metavar="N", type=int, help="Cores to use.  [default: all]"
)
_scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on a Dask cluster: tcp://HOST:PORT."
)


def _work_options(command: Command) -> Command:
    """Passes `player`, `workers`, `check` and `scheduler`."""
    player_option = click.option(
        "--player",
        metavar="NAME",
        help="Have this player play, without seeing hidden cards: fair, tips, greedy, or your "
        "own module:name.  [default: the solver]",
    )
    return player_option(_workers_option(check_option(_scheduler_option(command))))


@click.command()
@click.option("--seeds", metavar="A..B", help="The seeds from A to B, both included.")
@seeds_from_option
@click.option(
    "--positions", metavar="FILE", type=_FILE, help="Positions as JSON Lines; - is standard input."
)
@click.option("--out", metavar="RUN", required=True, type=PATH, help="The run folder.")
@_work_options
@search_options
@rule_options
@precision_option
@confidence_option
@json_option
def batch(
    seeds: str | None,
    seeds_file: str | None,
    positions: str | None,
    out: Path,
    player: str | None,
    workers: int | None,
    check: bool,
    scheduler: str | None,
    flags: SearchFlags,
    asked: dict[str, Any],
    precision: float | None,
    confidence: float,
    as_json: bool,
) -> None:
    """Solve or play many deals into a run folder, and print their win rate.

    Run it again to go on after an interruption, with a wider range to add deals, or with a
    larger --max-nodes or --memory to search the undecided deals again.
    """
    if [seeds, seeds_file, positions].count(None) != 2:
        raise InputError("give just one of --seeds A..B, --seeds-from FILE and --positions FILE")
    first, dots, last = (seeds or "").partition("..")
    if precision and (last.strip() or not dots):
        raise InputError("--precision chooses the last seed: give --seeds A.., such as 32000..")
    if dots and not last.strip() and not precision:
        raise InputError(f"bad seed range {quoted(seeds)}: give its last seed, or --precision")
    with _resumable(out):
        from lafayette._runs.batch import run_batch, seeds_for, shortfall, work_for

        if positions is None:
            deals = typed_seeds(seeds, seeds_file, may_be_open=True)
        else:
            deals = positions_in(positions, asked)
        rules = deals.rules or rules_from(asked)
        work = work_for(out, rules, flags, player, check, "policy" in _stated(flags))
        if precision:
            chosen = seeds_for(parse_seed(first), precision, confidence, work, workers, scheduler)
            deals = deals_of(chosen)
        result = run_batch(out, deals, work, workers, scheduler, confidence)
    if (whole := read_manifest(out).deals) != deals.plan:
        click.echo(f"Note: the statistics are of the whole run, {whole}.", err=True)
    show_result(result, chosen_form(None, as_json))
    warn(shortfall(result, precision) if precision else [])


@click.command()
@click.option("--seeds", metavar="A..B", help="The seeds of every cell.")
@seeds_from_option
@click.option(
    "--vary",
    metavar="NAME=V1,V2",
    multiple=True,
    required=True,
    help="A rule, a search flag or player, and its values: draw=1..3, transfer=yes,no. "
    "May be repeated.",
)
@click.option(
    "--one-at-a-time", is_flag=True, help="The standard cell, and then each value by itself."
)
@click.option("--out", metavar="DIR", required=True, type=PATH, help="The folder for the runs.")
@format_option
@_work_options
@confidence_option
@search_options
@rule_options
@json_option
def sweep(
    seeds: str | None,
    seeds_file: str | None,
    vary: tuple[str, ...],
    one_at_a_time: bool,
    out: Path,
    form: str | None,
    player: str | None,
    workers: int | None,
    check: bool,
    scheduler: str | None,
    confidence: float,
    flags: SearchFlags,
    asked: dict[str, Any],
    as_json: bool,
) -> None:
    """Solve the same seeds under each combination of settings, and print one table.

    Each cell is an ordinary run. Run the command again to go on after an interruption, to add
    seeds or values, or with a larger --max-nodes to search the undecided deals again.
    """
    form, deals = chosen_form(form, as_json), typed_seeds(seeds, seeds_file)
    from lafayette._runs.sweep import grids_of, run_sweep
    from lafayette._runs.sweep_folder import sweep_table

    fixed = asked | _stated(flags) | ({} if player is None else {"player": player})
    with _resumable(out):
        grids = grids_of([map(_name_and_values, vary)], one_at_a_time)
        run_sweep(out, deals, fixed, grids, check, workers, scheduler)
    show_result(sweep_table(out, confidence), form)


def _stated(flags: SearchFlags) -> dict[str, Any]:
    """The search flags that were typed."""
    source = click.get_current_context().get_parameter_source
    names = [name for name in flags.to_dict() if source(name) != ParameterSource.DEFAULT]
    return {name: getattr(flags, name) for name in names}


def _name_and_values(text: str) -> tuple[str, Iterator[object]]:
    name, equals, values = text.partition("=")
    if not equals:
        raise InputError(f"--vary {quoted(text)}: write it as NAME=V1,V2, such as draw=1,2,3")
    return name, (value for item in _VALUE.findall(f",{values}") for value in _expanded(item))


def _expanded(item: str) -> Iterable[object]:
    span = re.fullmatch(r"\s*([0-9]{1,20})\.\.([0-9]{1,20})\s*", item)
    return (span and range(int(span[1]), int(span[2]) + 1)) or [item]


@contextmanager
def _resumable(folder: Path) -> Iterator[None]:
    """Say how to go on if the work is stopped. What a user's code prints is no part of a result."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (KeyboardInterrupt, OSError) as cause:
        if isinstance(cause, KeyboardInterrupt) or part_files(folder):
            command = shlex.join(["lafayette", *sys.argv[1:]])
            advice = "Stopped. What is stored is kept. To resume, run the same command again:"
            click.echo(f"{advice}\n  {command}", err=True)
        raise


def play_many(
    deals: Deals,
    rules: Rules,
    players: Sequence[str],
    workers: int | None,
    confidence: float,
    out: Path | None,
    as_json: bool,
) -> None:
    """`autoplay --seeds`: print one player's statistics, or two players' comparison."""
    from lafayette._runs.series import play_series, write_rows

    check_output(out, Kind.ROWS)
    file = None if is_stdout(out) else out
    with redirect_stdout(sys.stderr):
        played = play_series(deals, players, rules, workers, confidence, file)
    if out and not file:
        with output(out) as sink:
            write_rows(sink, played, "csv")
    with redirect_stdout(sys.stderr if out and not file else sys.stdout):
        result = played[0].versus(played[1]) if played[1:] else played[0]
        show_result(result, chosen_form(None, as_json))


@click.command()
@click.argument("run", metavar="[RUN]", required=False, type=PATH)
@click.option("--seeds", metavar="A..B", help="Look among these seeds. A.. has no end.")
@seeds_from_option
@click.option(
    "--where",
    metavar="EXPRESSION",
    multiple=True,
    help="What must hold for a deal. If it is repeated, all must hold.",
)
@click.option("--sort", metavar="EXPRESSION", help="Print the deals by this, the largest first.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Print at most N deals.")
@click.option(
    "--show", metavar="COLUMN,...", multiple=True, help="Print these columns too, as CSV."
)
@_workers_option
@check_option
@rule_options
@search_options
@json_option
def find(
    run: Path | None,
    seeds: str | None,
    seeds_file: str | None,
    where: tuple[str, ...],
    sort: str | None,
    limit: int | None,
    show: tuple[str, ...],
    workers: int | None,
    check: bool,
    asked: dict[str, Any],
    flags: SearchFlags,
    as_json: bool,
) -> None:
    """Print the seeds for which an expression holds, one a line.

    The columns are seed, verdict, nodes, method, grade, percentile, cause, cause_card, cause_pile
    and the features that `analyze` prints. The grade is the risk that a deal cannot be won, not
    how hard a win is to find. For example:

    \b
      lafayette find --seeds 32000.. --limit 10 --where \\
        "verdict == 'winnable' and grade == 'hard' and aces_in_reserve == 0"
      lafayette find runs/a --sort nodes --limit 10 --show nodes
    """
    if [run, seeds, seeds_file].count(None) != 2:
        raise InputError("give just one of a run folder, --seeds A..B and --seeds-from FILE")
    from lafayette._runs.find import Finder

    # As plain text, a stored policy's name is not imported.
    stored = json.loads(json.dumps(read_manifest(run).rules.to_dict())) if run and asked else {}
    rules = rules_from(stored | asked) if asked else None
    deals = run or typed_seeds(seeds, seeds_file, may_be_open=True)
    shown = " ".join(show).replace(",", " ").split()
    finder = Finder(deals, where, sort, limit, shown, rules, flags, check)
    names, blocks, found = list(dict.fromkeys([finder.label, *shown])), [], 0
    with output(None) as sink, redirect_stdout(sys.stderr):

        def write(block: "Block") -> None:
            nonlocal found
            found += len(block[finder.label])
            if as_json:
                blocks.append(block)
            else:
                sink.write(_as_csv(zip(*(block[name] for name in names), strict=True)))
                sink.flush()

        sink.write(_as_csv([names] if shown and not as_json else []))
        try:
            for block in finder.matches(workers):
                write(block)
        except KeyboardInterrupt:
            write(finder.sorted())
            raise
        finally:
            if as_json and not isinstance(sys.exception(), Exception):
                sink.write(_as_json(finder, blocks, where, sort, complete=not sys.exception()))
            warn(finder.warnings())
    if not as_json:
        looked_at = counted(finder.looked_at, "deal")
        click.echo(f"Found {found:,} among {looked_at} of {finder.rules}.", err=True)


def _as_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _as_json(
    finder: "Finder", blocks: list["Block"], where: Sequence[str], sort: str | None, complete: bool
) -> bytes:
    found, label = finder.joined(blocks), finder.label
    found[label] = list(map(str if label == "seed" else int, found[label]))
    answer = {
        f"{label}s": found[label],
        "deals": [dict(zip(found, row, strict=True)) for row in zip(*found.values(), strict=True)],
        "where": " and ".join(f"({text})" if where[1:] else text for text in where) or None,
        "sort": sort,
        "looked_at": finder.looked_at,
        "complete": complete,
        "rules": finder.rules.to_dict(),
    }
    return f"{json.dumps(answer)}\n".encode()


@click.command()
@click.argument("run", type=PATH)
@click.option(
    "--format",
    "form",
    type=click.Choice(["csv", "jsonl", "parquet"]),
    help="[default: by --out's ending, or csv]",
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
@click.option(
    "--certificates",
    metavar="FILE",
    type=PATH,
    help="Write the proof of every deal here, gzipped, for audit.py. The next four go with it.",
)
@_workers_option
@_scheduler_option
@click.option("--positions", metavar="FILE", type=_FILE, help="The run's positions, if they moved.")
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
    from lafayette._runs.run import export, format_of
    from lafayette._runs.sample import Reading

    reading = Reading(run)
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
    reading: "Reading",
    file: Path,
    workers: int | None,
    scheduler: str | None,
    positions: str | None,
    meet: str | None,
) -> None:
    from lafayette._present.verdicts import bundle_text
    from lafayette._runs.bundle import write_bundle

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
