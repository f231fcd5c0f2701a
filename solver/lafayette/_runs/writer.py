"""The one writer of a run folder: what is left to do there, and storing what is done."""

import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from lafayette._engine.flags import OPEN
from lafayette._runs.manifest import Manifest
from lafayette._runs.names import SUMMARY, part_path
from lafayette._runs.parts import DamagedPartError, read_part, write_part
from lafayette._runs.progress import notify
from lafayette._runs.rows import (
    NO_ROWS,
    PART_SIZE,
    Rows,
    SlotNumbers,
    best_rows,
    joined,
    name_codes,
)

_STORE_SECONDS = 5
_MOST_PARTS_WAITING = 8  # So that the last store, after Ctrl-C, takes well under a second.


class Writer:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.changed = False
        self._waiting: defaultdict[int, list[Rows]] = defaultdict(list)
        self._stored_at = time.monotonic()

    def to_do(self, part: int, slots: range, check: bool) -> SlotNumbers:
        """Those slots that have no row, deserve another try, or hold a verdict to check."""
        try:
            rows = read_part(self.folder, self.manifest, part)
        except DamagedPartError as damage:
            notify(f"Warning: {damage.finding}. Its deals are solved again.")
            (self.folder / SUMMARY).unlink(missing_ok=True)
            part_path(self.folder, part).unlink()
            rows, self.changed = NO_ROWS, True
        flags = self.manifest.search
        poorer = (rows["max_nodes"] < flags["max_nodes"]) | (rows["memory"] < flags["memory"])
        other_search = rows["version"] != name_codes([self.manifest.version])[0]
        hopeful = poorer | (other_search & (rows["max_nodes"] == flags["max_nodes"]))
        unchecked = ~(rows["checked"] | rows["certified"])
        wanted = np.ones(PART_SIZE, np.bool_)
        wanted[rows["slot"]] = np.where(rows["verdict"] == OPEN, hopeful, unchecked & check)
        return np.flatnonzero(wanted[slots.start : slots.stop]) + slots.start

    def add(self, part: int, rows: Rows) -> None:
        self._waiting[part].append(rows)

    def store_if_due(self) -> None:
        late = time.monotonic() - self._stored_at >= _STORE_SECONDS
        if late or len(self._waiting) > _MOST_PARTS_WAITING:
            self.store()

    def store(self) -> None:
        """If this is cut short, calling it again does the rest."""
        self._stored_at = time.monotonic()
        for part in sorted(self._waiting):
            rows = joined([read_part(self.folder, self.manifest, part), *self._waiting[part]])
            sources = f"{self.folder} and this search"
            rows = best_rows(rows, "slot", self.manifest.deals.label, sources)
            (self.folder / SUMMARY).unlink(missing_ok=True)
            write_part(self.folder, self.manifest, part, rows)
            self.changed = True
            del self._waiting[part]
