"""The command `find`."""

import csv
import io
import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lafayette._cli.options import (
    check_option,
    json_option,
    rule_options,
    search_options,
)
from lafayette._cli.output import PATH, output, warn
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError
from lafayette._formats.narration import counted
from lafayette._game.rules import rules_from
from lafayette._jobs.deals import typed_seeds
from lafayette._store.manifest import read_manifest

if TYPE_CHECKING:
    from lafayette._jobs.find import Block, Finder

from lafayette._cli.job_options import seeds_from_option, workers_option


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
@workers_option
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
    from lafayette._jobs.find import Finder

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
