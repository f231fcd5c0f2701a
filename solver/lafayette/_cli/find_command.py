"""The command `find`."""

import csv
import io
import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, TYPE_CHECKING, Any

import click

from lafayette._cli.job_options import seeds_from_option, workers_option
from lafayette._cli.options import check_option, json_option, rule_options, search_options
from lafayette._cli.output import PATH, output, warn
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, counted
from lafayette._files import spreadsheet_text
from lafayette._game.rules import rules_from
from lafayette._jobs.deals import typed_seeds
from lafayette._store.manifest import read_manifest

if TYPE_CHECKING:
    from lafayette._jobs.columns import Block
    from lafayette._jobs.find import Finder

_BYTES_IN_MEMORY = 2**20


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
@click.option("--sort", metavar="EXPRESSION", help="Sort the deals by this, largest first.")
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
    rule_overrides: dict[str, Any],
    flags: SearchFlags,
    as_json: bool,
) -> None:
    """Print the seeds for which an expression holds, one a line.

    The columns are seed, verdict, nodes, method; grade and percentile, the risk of a loss; cause,
    cause_card and cause_pile, for a loss; position; solution and card_moves, for a short win;
    most_home and most_home_proved, the best score; and the features that `analyze` prints. A run
    also has the columns of `export`. For example:

    \b
      lafayette find --seeds 32000.. --limit 10 --where "verdict == 'winnable'" \\
        --show grade,position,solution
      lafayette find runs/a --sort nodes --limit 10 --show nodes
    """
    if [run, seeds, seeds_file].count(None) != 2:
        raise InputError("give just one of a run folder, --seeds A..B and --seeds-from FILE")
    from lafayette._jobs.find import Finder

    rules = None
    if rule_overrides:
        # As plain text, a stored policy's name is not imported.
        stored = json.loads(json.dumps(read_manifest(run).rules.to_dict())) if run else {}
        rules = rules_from(stored | rule_overrides)
    deals = run or typed_seeds(seeds, seeds_file, may_be_open=True)
    shown = " ".join(show).replace(",", " ").split()
    finder = Finder(deals, where, sort, limit, shown, rules, flags, check)
    with output(None) as sink, redirect_stdout(sys.stderr):
        printer = _Json(sink, finder, where, sort) if as_json else _Csv(sink, finder, shown)
        try:
            for block in finder.matches(workers):
                printer.add(block)
        except KeyboardInterrupt:
            printer.add(finder.best_so_far())
            printer.finish(complete=False)
            raise
        finally:
            warn(finder.warnings())
        printer.finish(complete=True)


class _Csv:
    """Prints deals as they are found: bare seeds, or CSV with a heading if columns are shown."""

    def __init__(self, sink: IO[bytes], finder: "Finder", shown: Sequence[str]) -> None:
        self._sink, self._finder, self._count = sink, finder, 0
        self._names = list(dict.fromkeys([finder.label, *shown]))
        if shown:
            self._write([self._names])

    def add(self, block: "Block") -> None:
        columns = {name: block[name] for name in self._names}
        if "id" in columns:
            ids = columns["id"]
            columns["id"] = [spreadsheet_text(i) if isinstance(i, str) else i for i in ids]
        self._write(zip(*columns.values(), strict=True))
        self._count += len(block[self._finder.label])

    def finish(self, *, complete: bool) -> None:
        if complete:
            looked_at = counted(self._finder.looked_at, "deal")
            summary = f"Found {self._count:,} among {looked_at} of {self._finder.rules}."
            click.echo(summary, err=True)

    def _write(self, rows: Iterable[Iterable[object]]) -> None:
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        self._sink.write(text.getvalue().encode(errors="replace"))
        self._sink.flush()


class _Json:
    """Prints one JSON object at the end. Until then its two lists wait in temporary files."""

    def __init__(
        self, sink: IO[bytes], finder: "Finder", where: Sequence[str], sort: str | None
    ) -> None:
        self._sink, self._finder, self._sort = sink, finder, sort
        self._where = " and ".join(f"({text})" if where[1:] else text for text in where) or None
        names = f"{finder.label}s", "deals"
        self._lists = {name: SpooledTemporaryFile(_BYTES_IN_MEMORY) for name in names}  # noqa: SIM115

    def add(self, block: "Block") -> None:
        columns = {name: block[name] for name in self._finder.names}
        for name, convert in (("seed", str), ("position", json.loads), ("solution", str.split)):
            if name in columns:
                columns[name] = [None if each is None else convert(each) for each in columns[name]]
        rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        texts = [json.dumps(items)[1:-1].encode() for items in (columns[self._finder.label], rows)]
        for file, text in zip(self._lists.values(), texts, strict=True):
            file.write(b", " + text if file.tell() and text else text)

    def finish(self, *, complete: bool) -> None:
        self._sink.write(b"{")
        for name, file in self._lists.items():
            self._sink.write(f'"{name}": ['.encode())
            with file:
                file.seek(0)
                shutil.copyfileobj(file, self._sink)
            self._sink.write(b"], ")
        rest = {
            "where": self._where,
            "sort": self._sort,
            "looked_at": self._finder.looked_at,
            "complete": complete,
            "rules": self._finder.rules.to_dict(),
        }
        self._sink.write(f"{json.dumps(rest)[1:]}\n".encode())
