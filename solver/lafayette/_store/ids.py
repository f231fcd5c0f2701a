"""Stores the `id` that a file gave each of its positions, beside the run's results.

The first line of the file says whether the ids are numbers or text. Each other is `[line, id]`.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa

from lafayette._errors import InputError
from lafayette._files import whole_file

IDS = "ids.jsonl"
NUMBER, TEXT = "number", "text"


def write_ids(folder: Path, lines: Iterable[int], ids: Sequence[str | int | None]) -> None:
    """Write the ids as numbers if they all fit in a column of integers, and otherwise as text."""
    are_numbers = all(each is None or (type(each) is int and abs(each) < 2**63) for each in ids)
    with whole_file(folder / IDS) as file:
        file.write(f"{json.dumps(NUMBER if are_numbers else TEXT)}\n".encode())
        for line, each in zip(lines, ids, strict=True):
            value = each if are_numbers or each is None else str(each)
            file.write(f"[{line},{json.dumps(value)}]\n".encode())


def id_kind(folder: Path) -> str | None:
    """Return `NUMBER` or `TEXT`, or None if the run has no ids."""
    if not (folder / IDS).exists():
        return None
    with (folder / IDS).open("rb") as file:
        return NUMBER if NUMBER.encode() in file.readline() else TEXT


def with_ids(folder: Path, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Add the column `id` to tables whose lines rise."""
    kind = pa.int64() if id_kind(folder) == NUMBER else pa.string()
    with (folder / IDS).open("rb") as file:
        file.readline()
        pairs = map(json.loads, file)
        for table in tables:
            try:
                lines = table["line"].to_pylist()
                ids = [next(value for at, value in pairs if at == line) for line in lines]
                column = pa.array(ids, kind)
            except (StopIteration, ValueError, TypeError):
                raise InputError(
                    f"{folder / IDS} is damaged: repeat the run's batch command to write it anew"
                ) from None
            yield table.append_column("id", column)
