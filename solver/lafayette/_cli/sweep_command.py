"""The command `sweep`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from lafayette._cli.estimate_options import confidence_option
from lafayette._cli.options import json_option, rule_options, search_options
from lafayette._cli.output import PATH
from lafayette._cli.run_commands import saying_how_to_go_on, work_options
from lafayette._cli.stats_commands import chosen_form, format_option, show_result
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._game.deals import parse_seed_range


@click.command()
@click.option("--seeds", metavar="A..B", required=True, help="The seeds of every cell.")
@click.option(
    "--vary",
    metavar="NAME=V1,V2",
    multiple=True,
    required=True,
    help="A rule or search flag, and its values: draw=1..3, transfer=yes,no. May be repeated.",
)
@click.option("--out", metavar="DIR", required=True, type=PATH, help="The folder for the runs.")
@format_option
@work_options
@confidence_option
@search_options
@rule_options
@json_option
def sweep(
    seeds: str,
    vary: tuple[str, ...],
    out: Path,
    form: str | None,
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
    form = chosen_form(form, as_json)
    from lafayette._runs.cells import grid_of
    from lafayette._runs.sweep import run_sweep
    from lafayette._runs.sweeps import sweep_table

    grid, fixed = grid_of(map(_name_and_values, vary)), asked | _stated(flags)
    with saying_how_to_go_on(out):
        work = {"check": check, "workers": workers, "address": scheduler}
        run_sweep(out, parse_seed_range(seeds), fixed, [grid], **work)
    show_result(sweep_table(out, confidence), form)


def _stated(flags: SearchFlags) -> dict[str, Any]:
    source = click.get_current_context().get_parameter_source
    names = [name for name in flags.to_dict() if source(name) != ParameterSource.DEFAULT]
    return {name: getattr(flags, name) for name in names}


def _name_and_values(text: str) -> tuple[str, Iterator[object]]:
    name, equals, values = text.partition("=")
    if not equals:
        raise InputError(f"--vary {quoted(text)}: write it as NAME=V1,V2, such as draw=1,2,3")
    return name, (value for item in values.split(",") for value in _expanded(item))


def _expanded(item: str) -> Iterable[object]:
    span = re.fullmatch(r"\s*([0-9]{1,20})\.\.([0-9]{1,20})\s*", item)
    return (span and range(int(span[1]), int(span[2]) + 1)) or [item]
