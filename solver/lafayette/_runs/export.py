"""A run's rows as CSV, JSON Lines or Parquet, streamed a part at a time."""

import json
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from lafayette._game.rules import Rules
from lafayette._runs.columns import parquet_writer, to_table
from lafayette._runs.rows import Rows, joined, name_codes
from lafayette._runs.sample import Reading

_ROWS_A_TABLE = 50_000  # A filter leaves few rows of a part, and small row groups pack badly.


def tables(
    reading: Reading, verdicts: Collection[str] = (), *, all_stored: bool = False
) -> Iterator[pa.Table]:
    """The rows with these verdicts, or with any. There is always at least one table."""
    waiting: list[Rows] = []
    for rows in reading.blocks(all_stored=all_stored):
        if verdicts:
            rows = rows.compress(np.isin(rows["verdict"], name_codes(list(verdicts))))
        waiting.append(rows)
        if sum(map(len, waiting)) >= _ROWS_A_TABLE:
            yield to_table(joined(waiting), reading.plan)
            waiting.clear()
    yield to_table(joined(waiting), reading.plan)


def export(
    reading: Reading,
    form: str,
    sink: IO[bytes],
    verdicts: Collection[str],
    *,
    all_stored: bool,
    with_rules: bool,
) -> None:
    for _ in reading.blocks():  # A damaged part is found before any row is written.
        pass
    rules = reading.manifest.rules
    found = tables(reading, verdicts, all_stored=all_stored)
    if with_rules:
        found = (_with_rule_columns(table, rules) for table in found)
    write_tables(sink, form, found, rules)


def format_of(path: Path | None) -> str:
    ending = path.suffix[1:].lower() if path else ""
    return ending if ending in _WRITERS else "csv"


def write_tables(sink: IO[bytes], form: str, found: Iterator[pa.Table], rules: Rules) -> None:
    """There must be a first table, which may be empty. Parquet's metadata takes the rules."""
    first = next(found)
    schema = first.schema.with_metadata({"lafayette.rules": json.dumps(rules.to_dict())})
    _WRITERS[form](sink, schema, (table for table in chain([first], found) if table.num_rows))


def _with_rule_columns(table: pa.Table, rules: Rules) -> pa.Table:
    for name, value in rules.to_dict().items():
        constant = pa.scalar(value, pa.int64() if value is None else None)  # None is no limit.
        table = table.append_column(name, pa.repeat(constant, table.num_rows))
    return table


def _write_csv(sink: IO[bytes], schema: pa.Schema, found: Iterator[pa.Table]) -> None:
    sink.write(f"{','.join(schema.names)}\n".encode())
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
    for table in found:
        pyarrow.csv.write_csv(table, sink, options)


def _write_jsonl(sink: IO[bytes], schema: pa.Schema, found: Iterator[pa.Table]) -> None:
    if schema.names[0] == "seed":
        schema = schema.set(0, pa.field("seed", pa.string()))
    for table in found:
        for piece in table.cast(schema).to_batches(10_000):
            sink.write(piece.to_pandas().to_json(orient="records", lines=True).encode())


def _write_parquet(sink: IO[bytes], schema: pa.Schema, found: Iterator[pa.Table]) -> None:
    with parquet_writer(sink, schema) as writer:
        for table in found:
            writer.write_table(table)
        writer.add_key_value_metadata(schema.metadata)


_WRITERS = {"csv": _write_csv, "jsonl": _write_jsonl, "parquet": _write_parquet}
