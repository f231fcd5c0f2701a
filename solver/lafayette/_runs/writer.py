"""The one writer of a run folder: what is left to do there, and storing what is done."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import numpy as np

from lafayette._engine.flags import OPEN, WON
from lafayette._errors import InputError, quoted
from lafayette._files import UNFINISHED
from lafayette._runs.manifest import Manifest, continued, read_manifest, write_manifest
from lafayette._runs.names import LOCK, MANIFEST, SUMMARY
from lafayette._runs.parts import DamagedPartError, part_path, read_part, write_part
from lafayette._runs.rows import NO_ROWS, PART_SIZE, Rows, SlotNumbers, best_rows, joined
from lafayette._workers.progress import notify

_STORE_SECONDS = 5
_MOST_PARTS_WAITING = 8  # So that the last store, after Ctrl-C, takes well under a second.


class Writer:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self._waiting: defaultdict[int, list[Rows]] = defaultdict(list)
        self._stored_at = time.monotonic()

    def to_do(self, part: int, slots: range, check: bool) -> SlotNumbers:
        """Those slots that have no row, gave up on a smaller budget, or hold a win to check."""
        try:
            rows = read_part(self.folder, self.manifest, part)
        except DamagedPartError as damage:
            notify(f"Warning: {damage.finding}. Its deals are solved again.")
            (self.folder / SUMMARY).unlink(missing_ok=True)
            part_path(self.folder, part).unlink()
            rows = NO_ROWS
        flags = self.manifest.search
        poorer = (rows["max_nodes"] < flags["max_nodes"]) | (rows["memory"] < flags["memory"])
        unchecked = (rows["verdict"] == WON) & ~rows["checked"]
        wanted = np.ones(PART_SIZE, np.bool_)
        wanted[rows["slot"]] = ((rows["verdict"] == OPEN) & poorer) | (unchecked & check)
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
            del self._waiting[part]


def manifest_for(folder: Path, asked: Manifest) -> Manifest:
    """What the folder's manifest would become. This changes nothing, and refuses a misfit."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} cannot be a run folder: a file is in the way")
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    if MANIFEST in names:
        return continued(folder, read_manifest(folder), asked)
    if others := [name for name in names if name != LOCK and not name.endswith(UNFINISHED)]:
        raise InputError(
            f"{folder} is not a run and is not empty (it holds {quoted(others[0])}): "
            f"give another --out"
        )
    return asked


@contextmanager
def writing(folder: Path, asked: Manifest) -> Iterator[Writer]:
    """Hold the folder's lock, which the system takes back from a process that dies."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use: another batch is writing to it") from None
    with held:
        manifest = manifest_for(folder, asked)
        for name in ("part-", MANIFEST, SUMMARY):
            for draft in folder.glob(f".{name}*{UNFINISHED}"):
                draft.unlink()
        if not (folder / MANIFEST).exists() or read_manifest(folder) != manifest:
            (folder / SUMMARY).unlink(missing_ok=True)
            write_manifest(folder, manifest)
        yield Writer(folder, manifest)
