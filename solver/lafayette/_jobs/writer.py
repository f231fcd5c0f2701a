"""Stores a batch's results in its run folder, and says which deals are left to do."""

import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import OPEN
from lafayette._jobs.progress import notify
from lafayette._store import parts as store
from lafayette._store.manifest import SUMMARY, Batch, Manifest, part_path, write_manifest
from lafayette._store.parts import DamagedPartError, Rows, Slots

_STORE_SECONDS = 5
_MOST_PARTS_WAITING = 8  # So that the last store, after Ctrl-C, takes well under a second.


class Writer:
    """The one writer of a locked run folder, for the length of one batch.

    A batch that finds nothing to do leaves no record.
    """

    def __init__(self, folder: Path, manifest: Manifest, batch: Batch) -> None:
        self.folder, self.manifest, self._batch = folder, manifest, batch
        self._waiting: defaultdict[int, list[Rows]] = defaultdict(list)
        self._stored_at = time.monotonic()

    def to_do(self, part: int, asked: range) -> Slots:
        """Return the slots of a part to work on.

        These are the `asked` slots that have no row, or an undecided one that deserves another
        try, and any slot whose verdict is yet to be checked.
        """
        try:
            rows = store.read_part(self.folder, self.manifest, part)
        except DamagedPartError as damage:
            notify(f"Warning: {damage.finding}. Its deals are done again.")
            (self.folder / SUMMARY).unlink(missing_ok=True)
            part_path(self.folder, part).unlink()
            rows = store.NO_ROWS
        if not len(rows):
            return np.arange(asked.start, asked.stop)
        wanted = np.zeros(store.PART_SIZE, np.bool_)
        wanted[asked.start : asked.stop] = True
        if self.manifest.by_player:
            wanted[rows["slot"]] = False
        else:
            retried = wanted[rows["slot"]] & self._deserve_a_retry(rows)
            unchecked = ~(rows["checked"] | rows["certified"]) & bool(self._batch.check)
            wanted[rows["slot"]] = np.where(rows["verdict"] == OPEN, retried, unchecked)
        return np.flatnonzero(wanted)

    def begin(self) -> None:
        """Record that the batch has work to do, unless it only goes on with the last one."""
        if self.manifest.batches[-1:] != (self._batch,):
            self._record((*self.manifest.batches, self._batch))

    def add(self, part: int, rows: Rows) -> None:
        self._waiting[part].append(rows)

    def store_if_due(self) -> None:
        late = time.monotonic() - self._stored_at >= _STORE_SECONDS
        if late or len(self._waiting) > _MOST_PARTS_WAITING:
            self.store()

    def store(self) -> None:
        """Write the rows that are waiting. If this is cut short, calling it again does the rest."""
        self._stored_at = time.monotonic()
        for part in sorted(self._waiting):
            old = store.read_part(self.folder, self.manifest, part)
            rows = store.joined([old, *self._waiting[part]])
            sources = f"{self.folder} and this search"
            rows = store.best_rows(rows, "slot", self.manifest.deals.label, sources)
            (self.folder / SUMMARY).unlink(missing_ok=True)
            store.write_part(self.folder, self.manifest, part, rows)
            del self._waiting[part]

    def finish(self) -> None:
        """Store the last rows, and record that the batch came to its end."""
        self.store()
        batches = self.manifest.batches
        if batches[-1:] == (self._batch,) and not batches[-1].finished:
            self._record((*batches[:-1], replace(self._batch, finished=True)))

    def _record(self, batches: tuple[Batch, ...]) -> None:
        self.manifest = replace(self.manifest, batches=batches)
        write_manifest(self.folder, self.manifest)
        (self.folder / SUMMARY).unlink(missing_ok=True)

    def _deserve_a_retry(self, rows: Rows) -> NDArray[np.bool_]:
        """Which rows had a smaller budget than this batch, or the same in another release."""
        budget = self._batch.budget
        poorer = (rows["max_nodes"] < budget["max_nodes"]) | (rows["memory"] < budget["memory"])
        other_search = rows["version"] != store.name_codes([self.manifest.version])[0]
        return np.asarray(poorer | (other_search & (rows["max_nodes"] == budget["max_nodes"])))
