"""Parts: the Parquet files of a run, each with the results of one fixed span of its deals.

A part is replaced whole as it fills, so no deal is ever in two files. It carries a digest of
its own bytes, so it needs no entry elsewhere that a crash could leave out of step.
"""

import hashlib
import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from lafayette._errors import InputError
from lafayette._files import write_whole
from lafayette._runs.columns import RESULT_FIELDS, parquet_writer, read_rows, to_table
from lafayette._runs.manifest import SEED_RANGE, Manifest, RunPlan
from lafayette._runs.names import part_files, part_path
from lafayette._runs.rows import NAMED_FIELDS, NO_ROWS, PART_SIZE, Rows, labels

_SEAL = b"sha256:"
_BLANK = b"0" * 64


class DamagedPartError(InputError):
    def __init__(self, path: Path, cause: str) -> None:
        self.finding = f"{path} is damaged: {cause}"
        super().__init__(f"{self.finding}. Repeat the run's batch command to solve its deals again")


def part_numbers(places: range) -> range:
    return range(places.start // PART_SIZE, (places.stop - 1) // PART_SIZE + 1)


def slots_within(places: range, number: int) -> range:
    """The slots of a part that these places take."""
    start = number * PART_SIZE
    return range(max(places.start - start, 0), min(places.stop - start, PART_SIZE))


def stored_numbers(folder: Path, manifest: Manifest) -> list[int]:
    wanted = part_numbers(manifest.deals.places)
    return [number for number in part_files(folder) if number in wanted]


def write_part(folder: Path, manifest: Manifest, number: int, rows: Rows) -> None:
    table, buffer = to_table(rows, manifest.deals, (*RESULT_FIELDS, "slot")), io.BytesIO()
    with parquet_writer(buffer, table.schema) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({"lafayette": _stamp(manifest, number) + _SEAL + _BLANK})
    write_whole(part_path(folder, number), _sealed(buffer.getvalue()))


def read_part(folder: Path, manifest: Manifest, number: int) -> Rows:
    """A part's rows in the order of their slots; none if the part is not there yet."""
    rows = _read_whole_part(folder, manifest, number)
    # A writer may have widened the run since this manifest was read.
    slots = slots_within(manifest.deals.places, number)
    start, stop = rows["slot"].searchsorted([slots.start, slots.stop])
    return rows[start:stop]


def manifest_of_parts(folder: Path, guess: Manifest) -> Manifest | None:
    """The manifest that the folder has lost, if its parts were made with these settings."""
    ends: list[int] = []
    for number in part_files(folder):
        with suppress(DamagedPartError):
            ends += labels(_read_whole_part(folder, guess, number)[[0, -1]])
    if ends and guess.deals.kind == SEED_RANGE:
        return replace(guess, deals=RunPlan.of_range(ends[0], ends[-1]))
    return guess if ends else None


def _read_whole_part(folder: Path, manifest: Manifest, number: int) -> Rows:
    path = part_path(folder, number)
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return NO_ROWS
    if _SEAL not in content or _sealed(content) != content:
        raise DamagedPartError(path, "it was cut short or altered")
    file = pq.ParquetFile(pa.BufferReader(content), read_dictionary=NAMED_FIELDS)
    if not file.metadata.metadata[b"lafayette"].startswith(_stamp(manifest, number)):
        raise DamagedPartError(path, "it was written for another run or under another name")
    return read_rows(file, manifest.deals)


def _stamp(manifest: Manifest, number: int) -> bytes:
    return f"run:{manifest.identity} part:{number} ".encode()


def _sealed(content: bytes) -> bytes:
    """The file with its digest filled in, which is taken with zeros in the digest's place."""
    before, seal, rest = content.rpartition(_SEAL)
    after = rest[len(_BLANK) :]
    digest = hashlib.sha256(before + seal + _BLANK + after).hexdigest().encode()
    return before + seal + digest + after
