"""Results in memory: a NumPy record for each deal."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import OPEN, VERDICTS
from lafayette._errors import InputError

PART_SIZE = 100_000
PART_DIGITS = 5

# A label is a deal's seed or line number. A seed can overflow 64 bits, so it is held as
# `high` * PART_SIZE + `low`. `slot` is the deal's place in its part.
RESULT_ROW = np.dtype(
    [
        ("high", np.int64),
        ("nodes", np.int64),
        ("max_nodes", np.int64),
        ("low", np.int32),
        ("slot", np.int32),
        ("memory", np.int32),
        ("verdict", np.int16),
        ("method", np.int16),
        ("version", np.int16),
        ("checked", np.bool_),
        ("certified", np.bool_),
    ],
    align=True,
)
Rows = NDArray[Any]
SlotNumbers = NDArray[Any]

NO_ROWS = np.empty(0, RESULT_ROW)

# `verdict`, `method` and `version` index this list, which grows as names are met, so that the
# methods of any release can be read. The numbers mean nothing outside this process.
NAMES: list[str] = list(VERDICTS)
NAMED_FIELDS = ("verdict", "method", "version")

_naming = threading.Lock()


def name_codes(names: Sequence[str]) -> NDArray[np.int16]:
    with _naming:
        NAMES.extend(name for name in dict.fromkeys(names) if name not in NAMES)
    return np.array([NAMES.index(name) for name in names], np.int16)


def labels(rows: Rows) -> list[int]:
    return [high * PART_SIZE + low for high, low in rows[["high", "low"]].tolist()]


def joined(pieces: Iterable[Rows]) -> Rows:
    # NumPy copies opaque records many times faster than records with fields.
    opaque = np.dtype((np.void, RESULT_ROW.itemsize))
    return np.concatenate([piece.view(opaque) for piece in (NO_ROWS, *pieces)]).view(RESULT_ROW)


def best_rows(rows: Rows, key: str, label: str, sources: str) -> Rows:
    """One row for each value of the field `key`, in its order.

    A verdict beats `unknown`, one that passed its check beats another, and then the later row.
    """
    worth = (rows["verdict"] != OPEN).astype(np.int64) + (rows["checked"] | rows["certified"])
    rows = rows.take(np.argsort(rows[key].astype(np.int64) * 3 + worth, kind="stable"))
    repeated = rows[key][:-1] == rows[key][1:]
    worse, better = rows["verdict"][:-1], rows["verdict"][1:]
    clashes = np.flatnonzero(repeated & (worse != OPEN) & (worse != better))
    if len(clashes):
        raise InputError(
            f"contradiction: {label} {labels(rows[clashes[:1]])[0]} is both winnable and "
            f"unwinnable in {sources}. One verdict is wrong: please report it"
        )
    return rows.compress(np.append(~repeated, True)) if len(rows) else rows
