"""The public `Run`, and the export of its rows as CSV, JSON Lines or Parquet."""

import json
import os
import warnings
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa

from lafayette._errors import InputError
from lafayette._files import spreadsheet_text
from lafayette._game.rules import RULES, Rules
from lafayette._statistics import CONFIDENCE
from lafayette._store.ids import with_ids
from lafayette._store.manifest import read_manifest
from lafayette._store.parts import Rows, columns_of, joined, name_codes, parquet_writer, to_table
from lafayette._store.sample import CombinedRuns, RunReader
from lafayette._store.summary import Comparison, Stats, compare, summarize

if TYPE_CHECKING:
    import pandas as pd

_ROWS_A_TABLE = 50_000  # A filter leaves few rows of a part, and small row groups pack badly.
_NAMED_BY_USERS = ("player", "meet", "id")


class Run:
    """The stored results of many deals, with their `path`, `rules` and `player`.

    Each method reads the folder anew, so a batch may still be adding to it.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        manifest = read_manifest(Path(path))
        self.path: Path = Path(path).absolute()
        self.rules: Rules = manifest.rules
        self.player: str = manifest.player
        self._deals = manifest.deals

    def __repr__(self) -> str:
        return f"<Run {self.path.name!r} of {self._deals}, {self.rules}, {self.player}>"

    def __fspath__(self) -> str:
        return str(self.path)

    def stats(self, *, confidence: float = CONFIDENCE) -> Stats:
        """Return the run's counts and its win rate, with an interval at this confidence."""
        return summarize(CombinedRuns([self.path]), confidence)

    def versus(
        self, other: "Run | Stats | str | os.PathLike[str]", *, confidence: float = CONFIDENCE
    ) -> Comparison:
        """Return this run's win rate minus that of another run or series, on their common deals."""
        return compare(CombinedRuns([self.path]), sample_of(other), confidence)

    def to_pandas(self) -> "pd.DataFrame":
        """Return a row for each deal, in input order, up to the first that is not yet stored."""
        reader = RunReader(self.path)
        frame: pd.DataFrame = pa.concat_tables(tables(reader)).to_pandas()
        frame.attrs["rules"] = self.rules.to_dict()
        if not reader.complete:
            warnings.warn(reader.shortfall(), stacklevel=2)
        return frame


def open_run(path: str | os.PathLike[str]) -> Run:
    """Open the run in a folder that `batch` wrote, or is still writing."""
    return Run(path)


def sample_of(other: object) -> CombinedRuns:
    """Return the rows of a run, of a run's path, or of a series of games."""
    if isinstance(other, str | os.PathLike):
        return CombinedRuns([Path(other)])
    sample = getattr(other, "sample", None)
    if not isinstance(sample, CombinedRuns):
        raise InputError(f"compare with a run or a series, not with {type(other).__name__}")
    return sample


def tables(
    reader: RunReader, verdicts: Collection[str] = (), *, all_stored: bool = False
) -> Iterator[pa.Table]:
    """Yield the rows with these verdicts, or with any. There is always at least one table."""
    found = _tables(reader, verdicts, all_stored)
    return with_ids(reader.folder, found) if reader.id_kind else found


def _tables(reader: RunReader, verdicts: Collection[str], all_stored: bool) -> Iterator[pa.Table]:
    waiting: list[Rows] = []
    columns = columns_of(reader.manifest)
    for rows in reader.blocks(all_stored=all_stored):
        if verdicts:
            rows = rows.compress(np.isin(rows["verdict"], name_codes(list(verdicts))))
        waiting.append(rows)
        if sum(map(len, waiting)) >= _ROWS_A_TABLE:
            yield to_table(joined(waiting), reader.plan, columns)
            waiting.clear()
    yield to_table(joined(waiting), reader.plan, columns)


def export(
    reader: RunReader,
    form: str,
    sink: IO[bytes],
    verdicts: Collection[str],
    *,
    all_stored: bool,
    with_rules: bool,
) -> None:
    """Write a run's rows, a part at a time."""
    if verdicts and reader.manifest.by_player:
        raise InputError("a player's games have no verdict: pick some with find --where 'not won'")
    for _ in reader.blocks():  # A damaged part is found before any row is written.
        pass
    rules = reader.manifest.rules
    found = tables(reader, verdicts, all_stored=all_stored)
    if with_rules:
        found = (_with_rule_columns(table, rules) for table in found)
    write_tables(sink, form, found, rules)


def format_of(path: Path | None) -> str:
    """Return the format that a file's ending asks for."""
    ending = path.suffix[1:].lower() if path else ""
    ending = {"ndjson": "jsonl", "json": "jsonl", "pq": "parquet"}.get(ending, ending)
    return ending if ending in _WRITERS else "csv"


def write_tables(sink: IO[bytes], form: str, found: Iterator[pa.Table], rules: Rules) -> None:
    """Write one or more tables with the same columns. Parquet also stores the rules."""
    first = next(found)
    schema = first.schema.with_metadata({"lafayette.rules": json.dumps(rules.to_dict())})
    _WRITERS[form](sink, schema, (table for table in chain([first], found) if table.num_rows))


def _with_rule_columns(table: pa.Table, rules: Rules) -> pa.Table:
    for name, value in rules.to_dict().items():
        value = RULES[name].text(value) if isinstance(value, dict) else value
        constant = pa.scalar(value, pa.int64() if value is None else None)  # None is no limit.
        table = table.append_column(name, pa.repeat(constant, table.num_rows))
    return table


def _write_csv(sink: IO[bytes], schema: pa.Schema, found: Iterator[pa.Table]) -> None:
    from pyarrow import csv

    sink.write(f"{','.join(schema.names)}\n".encode())
    for table in found:
        quoting = "none"  # Arrow's alternative quotes all text, needed or not.
        for name in set(_NAMED_BY_USERS) & set(schema.names):
            if table[name].type == pa.string():
                names = table[name].combine_chunks().dictionary_encode()
                texts = list(map(spreadsheet_text, names.dictionary.to_pylist()))
                column = pa.array(texts, pa.string()).take(names.indices)
                table = table.set_column(schema.names.index(name), name, column)
                quoting = "needed" if set("".join(texts)) & set(',"\r\n') else quoting
        csv.write_csv(table, sink, csv.WriteOptions(include_header=False, quoting_style=quoting))


def _write_jsonl(sink: IO[bytes], schema: pa.Schema, found: Iterator[pa.Table]) -> None:
    if schema.names[0] == "seed":
        schema = schema.set(0, pa.field("seed", pa.string()))
    for table in found:
        for piece in table.cast(schema).to_batches(10_000):
            frame = piece.to_pandas(integer_object_nulls=True)
            sink.write(frame.to_json(orient="records", lines=True).encode())


def _write_parquet(sink: IO[bytes], schema: pa.Schema, found: Iterator[pa.Table]) -> None:
    with parquet_writer(sink, schema) as writer:
        for table in found:
            writer.write_table(table)
        writer.add_key_value_metadata(schema.metadata)


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "parquet": _write_parquet}
