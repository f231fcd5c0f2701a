"""The command `find`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lafayette._cli.options import json_option, rule_options, search_options
from lafayette._cli.output import PATH, output, warn
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError
from lafayette._game.deals import MAX_SEED, parse_seed_range
from lafayette._game.narration import counted
from lafayette._game.rules import rules_from

if TYPE_CHECKING:
    from lafayette._runs.find import Finder


@click.command("find")
@click.argument("run", metavar="[RUN]", required=False, type=PATH)
@click.option("--seeds", metavar="A..B", help="Look among these seeds. A.. has no end.")
@click.option("--where", metavar="EXPRESSION", required=True, help="What must hold for a deal.")
@click.option("--limit", metavar="N", type=click.IntRange(1), help="Stop after N deals are found.")
@click.option("--show", metavar="COLUMN,...", default="", help="Print these columns too, as CSV.")
@rule_options
@search_options
@json_option
def find_command(
    run: Path | None,
    seeds: str | None,
    where: str,
    limit: int | None,
    show: str,
    asked: dict[str, Any],
    flags: SearchFlags,
    as_json: bool,
) -> None:
    """Print the seeds for which an expression holds, one a line.

    The columns are seed, verdict, nodes, method, grade, percentile, cause, cause_card, cause_pile
    and the features that `analyze` prints. For example:

    \b
      lafayette find --seeds 32000.. --limit 10 --where \\
        "verdict == 'winnable' and grade == 'hard' and aces_in_reserve == 0"
    """
    from lafayette._runs.find import Finder
    from lafayette._runs.manifest import read_manifest

    if run is None and seeds is not None:
        span = f"{seeds}{MAX_SEED}" if seeds.strip().endswith("..") else seeds
        deals: Path | range = parse_seed_range(span)
        rules = rules_from(asked)
    elif run is not None and seeds is None:
        deals, rules = run, rules_from(read_manifest(run).rules.to_dict() | asked)
    else:
        raise InputError("give either a run folder or --seeds A..B")
    shown = show.replace(",", " ").split()
    finder = Finder(deals, where, limit, shown, rules, flags)
    found = _print_json(finder, where) if as_json else _print_lines(finder, shown)
    warn(finder.warnings())
    if not as_json:
        looked_at = counted(finder.looked_at, "deal")
        click.echo(f"Found {found:,} among {looked_at} of {finder.rules}.", err=True)


def _print_lines(finder: "Finder", shown: list[str]) -> int:
    names, found = list(dict.fromkeys([finder.label, *shown])), 0
    with output(None) as sink:
        for number, frame in enumerate(finder.matches()):
            has_header = bool(shown) and not number
            sink.write(frame[names].to_csv(index=False, header=has_header).encode())
            sink.flush()
            found += len(frame)
    return found


def _print_json(finder: "Finder", where: str) -> int:
    label = finder.label
    rows = [
        row | {label: str(row[label]) if label == "seed" else row[label]}
        for frame in finder.matches()
        for row in frame.to_dict("records")
    ]
    answer = {f"{label}s": [row[label] for row in rows], "deals": rows, "where": where}
    click.echo(
        json.dumps(answer | {"looked_at": finder.looked_at, "rules": finder.rules.to_dict()})
    )
    return len(rows)
