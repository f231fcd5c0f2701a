"""Converts a run's results between NumPy rows, Arrow tables and the Parquet parts on disk.

A part holds one fixed span of the deals and is replaced whole as it fills, so no deal is ever in
two files. It carries a digest of its own bytes, so nothing elsewhere can fall out of step with it.

Columns cross between NumPy and Arrow as raw buffers. The usual calls would import pandas and
Arrow's compute functions, which takes longer than solving thousands of deals.
"""

import hashlib
import io
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lafayette._engine.flags import LOST, OPEN, VERDICTS, WON
from lafayette._errors import InputError
from lafayette._files import write_whole
from lafayette._store.manifest import Manifest, RunPlan, part_files, part_path

PART_SIZE = 100_000
_PART_DIGITS = 5

# A label is a deal's seed or line. A seed can overflow 64 bits, so it is held as
# `high` * PART_SIZE + `low`. `slot` is the deal's place in its part. In a player's run, `verdict`
# is WON or LOST for the game, and says nothing of the deal.
RESULT_ROW = np.dtype(
    [
        *((name, np.int64) for name in ("high", "nodes", "max_nodes")),
        *((name, np.int32) for name in ("low", "slot", "memory", "moves")),
        *((name, np.int16) for name in ("verdict", "method", "version", "cards_home")),
        *((name, np.bool_) for name in ("checked", "certified", "audited")),
    ],
    align=True,
)
Rows = NDArray[Any]
Slots = NDArray[Any]

NO_ROWS = np.empty(0, RESULT_ROW)

VERDICT_COLUMNS = (
    *("verdict", "nodes", "method", "max_nodes", "memory"),
    *("version", "checked", "certified"),
)
GAME_COLUMNS = ("won", "moves", "cards_home", "version")

# The named fields index this list, which grows as names are met, so that the methods of any
# release can be read. The numbers mean nothing outside this process.
NAMES: list[str] = list(VERDICTS)
_NAMED = ("verdict", "method", "version")
_naming = threading.Lock()

_SEAL, _BLANK = b"sha256:", b"0" * 64
_AUDITED = b"lafayette.audited"  # The key under which a part lists the slots that were audited.


def name_codes(names: Sequence[str]) -> NDArray[np.int16]:
    """Return the index of each name in `NAMES`, adding any that is new."""
    with _naming:
        NAMES.extend(name for name in dict.fromkeys(names) if name not in NAMES)
    return np.array([NAMES.index(name) for name in names], np.int16)


def labels(rows: Rows) -> list[int]:
    """Return each row's seed or line."""
    return [high * PART_SIZE + low for high, low in rows[["high", "low"]].tolist()]


def joined(pieces: Iterable[Rows]) -> Rows:
    """Concatenate blocks of rows."""
    # NumPy copies opaque records many times faster than records with fields.
    opaque = np.dtype((np.void, RESULT_ROW.itemsize))
    return np.concatenate([piece.view(opaque) for piece in (NO_ROWS, *pieces)]).view(RESULT_ROW)


def best_rows(rows: Rows, key: str, label: str, sources: str) -> Rows:
    """Return one row for each value of the field `key`, sorted by it.

    A verdict beats `unknown`, one that passed its check beats another, and then the later row.
    """
    worth = (rows["verdict"] != OPEN).astype(np.int64) + (rows["checked"] | rows["certified"])
    rows = rows.take(np.argsort(rows[key].astype(np.int64) * 3 + worth, kind="stable"))
    repeated = rows[key][:-1] == rows[key][1:]
    if not repeated.any():
        return rows
    worse, better = rows["verdict"][:-1], rows["verdict"][1:]
    clashes = np.flatnonzero(repeated & (worse != OPEN) & (worse != better))
    if len(clashes):
        clash = rows[clashes[:1]]
        if not clash["max_nodes"][0]:
            raise InputError(
                f"the player both won and lost {label} {labels(clash)[0]} in {sources}"
            )
        raise InputError(
            f"contradiction: {label} {labels(clash)[0]} is both winnable and unwinnable in "
            f"{sources}. One verdict is wrong: please report it"
        )
    return rows.compress(np.append(~repeated, True))


def tally(rows: Rows, *fields: str) -> Iterator[tuple[tuple[int, ...], int]]:
    """Yield each combination of the fields' values with its count. There are only ever a few."""
    columns = [rows[field].copy() for field in fields]
    left = np.ones(len(rows), np.bool_)
    while left.any():
        first = left.argmax()
        alike = np.logical_and.reduce([column == column[first] for column in columns])
        yield tuple(int(column[first]) for column in columns), int(np.count_nonzero(alike))
        left &= ~alike


def columns_of(manifest: Manifest) -> tuple[str, ...]:
    """Return the names of a run's columns, after its seed or line."""
    return GAME_COLUMNS if manifest.by_player else VERDICT_COLUMNS


def to_table(rows: Rows, plan: RunPlan, names: Sequence[str]) -> pa.Table:
    """Return an Arrow table of the rows' seeds or lines, and of the columns in `names`."""
    columns = _columns(rows, plan, names)
    for name in set(names) & set(_NAMED):
        columns[name] = columns[name].dictionary_decode()
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def parquet_writer(sink: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    """Return a Parquet writer with zstd, and with delta encoding for seeds, lines and slots."""
    counters = {
        field.name: "DELTA_BYTE_ARRAY" if field.type == pa.string() else "DELTA_BINARY_PACKED"
        for field in schema
        if field.name in ("seed", "line", "slot")
    }
    return pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        column_encoding=counters,
        use_dictionary=[name for name in schema.names if name not in counters],
        store_schema=False,
        write_statistics=False,
    )


def _columns(rows: Rows, plan: RunPlan, names: Sequence[str]) -> dict[str, pa.Array]:
    columns, dictionary = {plan.label: _label_column(rows, plan)}, _names_column()
    for name in names:
        column = _to_arrow(rows["verdict"] == WON if name == "won" else rows[name])
        if name in _NAMED:
            column = pa.DictionaryArray.from_arrays(column, dictionary, safe=False)
        columns[name] = column
    return columns


def _label_column(rows: Rows, plan: RunPlan) -> pa.Array:
    if plan.last <= np.iinfo(np.int64).max:
        return _to_arrow(rows["high"] * PART_SIZE + rows["low"])
    import pyarrow.compute as pc

    high, low = (_to_arrow(rows[half]).cast(pa.string()) for half in ("high", "low"))
    digits = pc.binary_join_element_wise(high, pc.ascii_lpad(low, _PART_DIGITS, "0"), "")
    return pc.ascii_ltrim(digits, "0")


def _split_labels(column: pa.Array) -> tuple[NDArray[Any], NDArray[Any]]:
    if column.type != pa.string():
        return np.divmod(_to_numpy(column), PART_SIZE)
    import pyarrow.compute as pc

    digits = pc.ascii_lpad(column, _PART_DIGITS + 1, "0")
    high = pc.utf8_slice_codeunits(digits, 0, -_PART_DIGITS).cast(pa.int64())
    low = pc.utf8_slice_codeunits(digits, -_PART_DIGITS).cast(pa.int64())
    return _to_numpy(high), _to_numpy(low)


def _names_column() -> pa.Array:
    names = [name.encode() for name in NAMES]
    offsets = np.cumsum([0, *map(len, names)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(names), *map(pa.py_buffer, (offsets, b"".join(names))))


def _to_arrow(values: NDArray[Any]) -> pa.Array:
    values = values.copy()
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def _to_numpy(column: pa.Array) -> NDArray[Any]:
    data = np.frombuffer(column.buffers()[1], np.uint8)
    if column.type == pa.bool_():
        return np.unpackbits(data, count=len(column), bitorder="little")
    return np.frombuffer(data, f"i{column.type.byte_width}", len(column))


class DamagedPartError(InputError):
    """A part fails its digest, or belongs to another run."""

    def __init__(self, path: Path, cause: str) -> None:
        self.finding = f"{path} is damaged: {cause}"
        super().__init__(f"{self.finding}. Repeat the run's batch command to do its deals again")


def part_numbers(places: range) -> range:
    """Return the numbers of the parts that hold the deals at these places."""
    return range(places.start // PART_SIZE, (places.stop - 1) // PART_SIZE + 1)


def slots_within(places: range, number: int) -> range:
    """Return the slots that the deals at these places have in one part."""
    start = number * PART_SIZE
    return range(*(min(max(end - start, 0), PART_SIZE) for end in (places.start, places.stop)))


def stored_numbers(folder: Path, manifest: Manifest) -> list[int]:
    """Return the numbers of the run's parts that are on the disk."""
    wanted = part_numbers(manifest.deals.places)
    return [number for number in part_files(folder) if number in wanted]


def write_part(folder: Path, manifest: Manifest, number: int, rows: Rows) -> None:
    columns = _columns(rows, manifest.deals, (*columns_of(manifest), "slot"))
    table, buffer = pa.Table.from_arrays(list(columns.values()), list(columns)), io.BytesIO()
    with parquet_writer(buffer, table.schema) as writer:
        writer.write_table(table)
        stamp = _stamp(manifest.identities[0], number) + _SEAL + _BLANK
        audited = " ".join(map(str, rows["slot"][rows["audited"]].tolist()))
        writer.add_key_value_metadata({"lafayette": stamp, _AUDITED: audited})
    write_whole(part_path(folder, number), _sealed(buffer.getvalue()))


def read_part(folder: Path, manifest: Manifest, number: int) -> Rows:
    """Return a part's rows in the order of their slots, or none if it is not there yet."""
    rows = read_whole_part(folder, manifest, number)
    # A writer may have widened the run since this manifest was read.
    slots = slots_within(manifest.deals.places, number)
    start, stop = rows["slot"].searchsorted(np.array([slots.start, slots.stop], np.int32))
    return rows[start:stop]


def read_whole_part(folder: Path, manifest: Manifest, number: int) -> Rows:
    """Read and verify a part, including any rows outside the manifest's range."""
    path = part_path(folder, number)
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return NO_ROWS
    if _SEAL not in content or _sealed(content) != content:
        raise DamagedPartError(path, "it was cut short or altered")
    metadata = pq.ParquetFile(pa.BufferReader(content)).metadata
    stamps = tuple(_stamp(identity, number) for identity in manifest.identities)
    if not metadata.metadata[b"lafayette"].startswith(stamps):
        raise DamagedPartError(path, "it was written for another run or under another name")
    named = [name for name in columns_of(manifest) if name in _NAMED]
    file = pq.ParquetFile(pa.BufferReader(content), metadata=metadata, read_dictionary=named)
    rows = _rows_in(file.read(use_threads=False), manifest.deals)
    audited = list(map(int, metadata.metadata.get(_AUDITED, b"").split()))
    rows["audited"][rows["slot"].searchsorted(np.array(audited, np.int32))] = True
    return rows


def _rows_in(table: pa.Table, plan: RunPlan) -> Rows:
    rows = np.zeros(table.num_rows, RESULT_ROW)
    for name in table.column_names:  # Format 1 lacks `certified`.
        column = table[name].combine_chunks()
        if name == plan.label:
            rows["high"], rows["low"] = _split_labels(column)
        elif name in _NAMED:
            rows[name] = name_codes(column.dictionary.to_pylist())[_to_numpy(column.indices)]
        elif name == "won":  # The dealer made each move in the plain rules.
            rows["checked"] = _to_numpy(column)
            rows["verdict"] = np.where(rows["checked"], WON, LOST)
        else:
            rows[name] = _to_numpy(column)
    return rows


def _stamp(identity: str, number: int) -> bytes:
    return f"run:{identity} part:{number} ".encode()


def _sealed(content: bytes) -> bytes:
    """Fill in a part's own digest, which is computed with zeros in the digest's place."""
    before, seal, rest = content.rpartition(_SEAL)
    after = rest[len(_BLANK) :]
    digest = hashlib.sha256(before + seal + _BLANK + after).hexdigest().encode()
    return before + seal + digest + after
