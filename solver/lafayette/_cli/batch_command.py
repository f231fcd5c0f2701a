"""The commands `batch` and `sweep`."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lafayette._cli.job_options import resumable, seeds_from_option, work_options
from lafayette._cli.options import (
    INPUT_FILE,
    confidence_option,
    json_option,
    precision_option,
    rule_options,
    search_options,
)
from lafayette._cli.output import PATH, warn
from lafayette._cli.stats_commands import chosen_form, format_option, show_result
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._game.deals import parse_seed
from lafayette._game.rules import Rules, rules_from
from lafayette._jobs.deals import Deals, deals_of, positions_in, typed_seeds
from lafayette._store.manifest import SOLVER, read_manifest

# After a comma: the four heights of a --meet, or any value without a comma.
_VALUE = re.compile(r",((?:\s*[CDHS]\s*=\s*\w+\s*,){3}[^,]*|[^,]*)", re.IGNORECASE)


@click.command()
@click.option("--seeds", metavar="A..B", help="The seeds from A to B, both included.")
@seeds_from_option
@click.option(
    "--positions",
    metavar="FILE",
    type=INPUT_FILE,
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
    seeds_file: str | None,
    positions: str | None,
    out: Path,
    player: str | None,
    workers: int | None,
    check: bool,
    scheduler: str | None,
    resume: bool,
    flags: SearchFlags,
    rule_overrides: dict[str, Any],
    precision: float | None,
    confidence: float,
    as_json: bool,
) -> None:
    """Solve or play many deals into a run folder, and print their win rate.

    Run it again to go on after an interruption, with a wider range to add deals, or with a
    larger --max-nodes or --memory to search the undecided deals again. With your own player or
    policy, going on needs --resume.
    """
    if [seeds, seeds_file, positions].count(None) != 2:
        raise InputError("give just one of --seeds A..B, --seeds-from FILE and --positions FILE")
    first, dots, last = (seeds or "").partition("..")
    if precision and (last.strip() or not dots):
        raise InputError("--precision chooses the last seed: give --seeds A.., such as 32000..")
    if dots and not last.strip() and not precision:
        raise InputError(f"bad seed range {quoted(seeds)}: give its last seed, or --precision")
    own_code = [rule_overrides.get("meet"), flags.policy]
    with resumable(out, own_code):
        from lafayette._jobs.batch import run_batch, work_for
        from lafayette._jobs.work import named_player

        named = named_player(player)
        own_code.append(named)
        if positions is None:
            deals = typed_seeds(seeds, seeds_file, may_be_open=True)
            rules = rules_from(rule_overrides)
        else:
            deals, rules = _positions(positions, rule_overrides, named != SOLVER)
        work = work_for(out, rules, flags, named, check, "policy" in _stated(flags))
        if precision:
            from lafayette._jobs.precision import seeds_for, shortfall
            from lafayette._jobs.resuming import require_resume

            require_resume(out, work.own_code, resume)  # Before the pilot, which may take long.
            chosen = seeds_for(parse_seed(first), precision, confidence, work, workers, scheduler)
            deals = deals_of(chosen)
        result = run_batch(out, deals, work, workers, scheduler, confidence, resume=resume)
    whole = read_manifest(out).deals
    if whole != deals.plan:
        click.echo(f"Note: the statistics are of the whole run, {whole}.", err=True)
    show_result(result, chosen_form(None, as_json))
    if precision:
        warn(shortfall(result, precision))


@click.command()
@click.option("--seeds", metavar="A..B", help="The seeds from A to B, for every combination.")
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
    "--one-at-a-time", is_flag=True, help="Change one setting at a time, rather than all together."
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
    resume: bool,
    confidence: float,
    flags: SearchFlags,
    rule_overrides: dict[str, Any],
    as_json: bool,
) -> None:
    """Solve the same seeds under each combination of settings, and print one table.

    Each combination, or cell, is an ordinary run. Run the command again to go on after an
    interruption, to add seeds or values, or with a larger --max-nodes to search the undecided
    deals again. With your own player or policy, going on needs --resume.
    """
    form, deals = chosen_form(form, as_json), typed_seeds(seeds, seeds_file)
    from lafayette._jobs.sweep import grids_of, run_sweep
    from lafayette._jobs.work import named_player

    with redirect_stdout(sys.stderr):  # A user's module may print as it is imported.
        grids = grids_of([map(_name_and_values, vary)], one_at_a_time)
        fixed = (
            rule_overrides | _stated(flags) | ({"player": named_player(player)} if player else {})
        )
    varied = (value for grid in grids for values in grid.values() for value in values)
    with resumable(out, [*fixed.values(), *varied]):
        table = run_sweep(out, deals, fixed, grids, check, workers, scheduler, confidence, resume)
    show_result(table, form)


def _positions(file: str, rule_overrides: dict[str, Any], by_player: bool) -> tuple[Deals, Rules]:
    """Read a file of positions. A player's policy is not shown their hidden cards."""
    policy = rule_overrides.get("meet")
    if by_player and isinstance(policy, str):
        others = {name: value for name, value in rule_overrides.items() if name != "meet"}
        deals, rules = _positions(file, others, by_player)
        return deals, replace(rules, meet=policy)
    deals = positions_in(file, rule_overrides)
    assert deals.rules
    return deals, deals.rules


def _stated(flags: SearchFlags) -> dict[str, Any]:
    """Return the search flags that were typed."""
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
