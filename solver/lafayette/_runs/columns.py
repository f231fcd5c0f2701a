"""Rows as Arrow tables and as Parquet, with seeds and names spelled out.

Columns cross over as raw buffers: `pa.array` and `to_numpy` would import pandas, which takes
longer than solving a few thousand deals.
"""

from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from lafayette._runs.manifest import RunPlan
from lafayette._runs.rows import (
    NAMED_FIELDS,
    NAMES,
    PART_DIGITS,
    PART_SIZE,
    RESULT_ROW,
    Rows,
    name_codes,
)

RESULT_FIELDS = (
    "verdict",
    "nodes",
    "method",
    "max_nodes",
    "memory",
    "version",
    "checked",
    "certified",
)


def to_table(rows: Rows, plan: RunPlan, fields: tuple[str, ...] = RESULT_FIELDS) -> pa.Table:
    columns, names = {plan.label: _label_column(rows, plan)}, _names_column()
    for field in fields:
        column = _to_arrow(rows[field])
        columns[field] = names.take(column) if field in NAMED_FIELDS else column
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def read_rows(file: pq.ParquetFile, plan: RunPlan) -> Rows:
    """`file` must have been opened with its named fields as dictionaries."""
    table = file.read(use_threads=False)
    rows = np.zeros(table.num_rows, RESULT_ROW)
    rows["high"], rows["low"] = _split_labels(table[plan.label].combine_chunks())
    for field in {"slot", *RESULT_FIELDS} & set(table.column_names):  # Format 1 lacks `certified`.
        column = table[field].combine_chunks()
        if field in NAMED_FIELDS:
            rows[field] = name_codes(column.dictionary.to_pylist())[_to_numpy(column.indices)]
        else:
            rows[field] = _to_numpy(column)
    return rows


def parquet_writer(sink: IO[bytes], schema: pa.Schema) -> pq.ParquetWriter:
    """Seeds, lines and slots mostly count up, so their differences take next to no room."""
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
    )


def _label_column(rows: Rows, plan: RunPlan) -> pa.Array:
    if plan.last <= np.iinfo(np.int64).max:
        return _to_arrow(rows["high"] * PART_SIZE + rows["low"])
    high, low = (_to_arrow(rows[half]).cast(pa.string()) for half in ("high", "low"))
    digits = pc.binary_join_element_wise(high, pc.ascii_lpad(low, PART_DIGITS, "0"), "")
    return pc.ascii_ltrim(digits, "0")


def _split_labels(column: pa.Array) -> tuple[NDArray[Any], NDArray[Any]]:
    if column.type != pa.string():
        return np.divmod(_to_numpy(column), PART_SIZE)
    digits = pc.ascii_lpad(column, PART_DIGITS + 1, "0")
    high = pc.utf8_slice_codeunits(digits, 0, -PART_DIGITS)
    return _to_numpy(high), _to_numpy(pc.utf8_slice_codeunits(digits, -PART_DIGITS))


def _names_column() -> pa.Array:
    names = [name.encode() for name in NAMES]
    offsets = np.cumsum([0, *map(len, names)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(names), *map(pa.py_buffer, (offsets, b"".join(names))))


def _to_arrow(values: NDArray[Any]) -> pa.Array:
    data = np.packbits(values, bitorder="little") if values.dtype == np.bool_ else values.copy()
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(data)])


def _to_numpy(column: pa.Array) -> NDArray[Any]:
    return np.frombuffer(column.cast(pa.int64()).buffers()[1], np.int64, len(column))
