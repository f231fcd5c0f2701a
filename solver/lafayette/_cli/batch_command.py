"""The commands `batch` and `sweep`, and `autoplay --seeds`."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from lafayette._cli.options import (
    confidence_option,
    json_option,
    precision_option,
    rule_options,
    search_options,
)
from lafayette._cli.output import PATH, check_output, is_stdout, output, warn
from lafayette._cli.stats_commands import chosen_form, format_option, show_result
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._files import Kind
from lafayette._game.deals import parse_seed
from lafayette._game.rules import Rules, rules_from
from lafayette._jobs.deals import Deals, deals_of, positions_in, typed_seeds
from lafayette._store.manifest import read_manifest

if TYPE_CHECKING:
    pass

from lafayette._cli.job_options import FILE, resumable, seeds_from_option, work_options

# After a comma: the four heights of a --meet, or any value without a comma.
_VALUE = re.compile(r",((?:\s*[CDHS]\s*=\s*\w+\s*,){3}[^,]*|[^,]*)", re.IGNORECASE)


@click.command()
@click.option("--seeds", metavar="A..B", help="The seeds from A to B, both included.")
@seeds_from_option
@click.option(
    "--positions", metavar="FILE", type=FILE, help="Positions as JSON Lines; - is standard input."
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
    with resumable(out):
        from lafayette._jobs.batch import run_batch, seeds_for, shortfall, work_for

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
@work_options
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
    from lafayette._jobs.sweep import grids_of, run_sweep
    from lafayette._store.sweep_folder import sweep_table

    fixed = asked | _stated(flags) | ({} if player is None else {"player": player})
    with resumable(out):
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
    from lafayette._jobs.series import play_series, write_rows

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
