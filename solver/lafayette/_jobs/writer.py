"""Writing to a run folder: what may be added, what is left to do, and storing what is done."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import OPEN
from lafayette._errors import InputError, quoted
from lafayette._files import UNFINISHED, write_whole
from lafayette._jobs.pool import notify
from lafayette._store import parts as store
from lafayette._store.manifest import (
    LOCK,
    MANIFEST,
    SEED_RANGE,
    SUMMARY,
    Batch,
    Manifest,
    RunPlan,
    budget_of,
    continued,
    locked,
    part_files,
    part_path,
    read_manifest,
    unrecorded,
    write_manifest,
)
from lafayette._store.parts import DamagedPartError, Rows, Slots

_STORE_SECONDS = 5
_MOST_PARTS_WAITING = 8  # So that the last store, after Ctrl-C, takes well under a second.


def manifest_for(folder: Path, asked: Manifest) -> Manifest:
    """What the folder's manifest would become. This changes nothing, and refuses a misfit."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} cannot be a run folder: a file is in the way")
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    if MANIFEST in names:
        return continued(folder, read_manifest(folder), asked)
    if part_files(folder):
        return continued(folder, _lost_manifest(folder, asked), asked)
    if others := [name for name in names if name != LOCK and not name.endswith(UNFINISHED)]:
        raise InputError(
            f"{folder} is not a run and is not empty (it holds {quoted(others[0])}): "
            f"give another --out"
        )
    return asked


def _lost_manifest(folder: Path, guess: Manifest) -> Manifest:
    """The manifest that the folder has lost, if its parts were made with these settings."""
    ends: list[int] = []
    for number in part_files(folder):
        with suppress(DamagedPartError):
            ends += store.labels(store.read_whole_part(folder, guess, number)[[0, -1]])
    if not ends:
        raise InputError(
            f"{folder} has no {MANIFEST}, and its parts were not made with these deals, rules, "
            f"--player, --policy and --plain: repeat the run's own command, or give another --out"
        )
    plan = RunPlan.of_range(ends[0], ends[-1]) if guess.deals.kind == SEED_RANGE else guess.deals
    return replace(guess, deals=plan, batches=(unrecorded(plan, guess.search, guess.version),))


@contextmanager
def writing(folder: Path, asked: Manifest, check: bool) -> Iterator["Writer"]:
    """Take the folder for a batch. One that fails before it stores a row leaves all as it was."""
    with locked(folder) as has_locks:
        manifest = manifest_for(folder, asked)
        if not has_locks:
            notify(f"Warning: the disk of {folder} has no locks, so run one batch on it at a time.")
        for name in ("part-", MANIFEST, SUMMARY):
            for draft in folder.glob(f".{name}*{UNFINISHED}"):
                draft.unlink()
        paths = folder / MANIFEST, folder / SUMMARY
        before = {path: path.read_bytes() for path in paths if path.exists()}
        if folder / MANIFEST not in before or not _says(read_manifest(folder), manifest):
            write_manifest(folder, manifest)
            (folder / SUMMARY).unlink(missing_ok=True)
        plan, budget = asked.deals, budget_of(asked.search)
        writer = Writer(
            folder, manifest, Batch(plan.first, plan.last, budget, check, asked.version)
        )
        try:
            yield writer
        except Exception:
            if not writer.changed:
                with suppress(OSError):  # The first failure is the one to report.
                    for path in paths:
                        write_whole(path, before[path]) if path in before else path.unlink(True)
            raise


def _says(stored: Manifest, wanted: Manifest) -> bool:
    return stored == wanted and stored.deals.path == wanted.deals.path


class Writer:
    """The one writer of a run folder, for the length of one batch."""

    def __init__(self, folder: Path, manifest: Manifest, batch: Batch) -> None:
        self.folder, self.manifest, self._batch = folder, manifest, batch
        self.changed = False
        self._waiting: defaultdict[int, list[Rows]] = defaultdict(list)
        self._stored_at = time.monotonic()

    def to_do(self, part: int, asked: range) -> Slots:
        """The slots of a part to work on.

        Of the asked ones, those with no row or with an undecided one that deserves another try.
        Of all, those whose row is of unknown code or is to be checked.
        """
        try:
            rows = store.read_part(self.folder, self.manifest, part)
        except DamagedPartError as damage:
            notify(f"Warning: {damage.finding}. Its deals are done again.")
            (self.folder / SUMMARY).unlink(missing_ok=True)
            part_path(self.folder, part).unlink()
            rows, self.changed = store.NO_ROWS, True
        if not len(rows):
            return np.arange(asked.start, asked.stop)
        wanted = np.zeros(store.PART_SIZE, np.bool_)
        wanted[asked.start : asked.stop] = True
        if self.manifest.by_player:
            wanted[rows["slot"]] = False
        else:
            retried = wanted[rows["slot"]] & self._deserve_a_retry(rows)
            unchecked = ~(rows["checked"] | rows["certified"]) & bool(self._batch.check)
            again = np.where(rows["verdict"] == OPEN, retried, unchecked)
            wanted[rows["slot"]] = again | self._of_unknown_code(rows)
        return np.flatnonzero(wanted)

    def add(self, part: int, rows: Rows) -> None:
        self._waiting[part].append(rows)

    def store_if_due(self) -> None:
        late = time.monotonic() - self._stored_at >= _STORE_SECONDS
        if late or len(self._waiting) > _MOST_PARTS_WAITING:
            self.store()

    def store(self) -> None:
        """Write the rows that wait. If this is cut short, calling it again does the rest."""
        self._stored_at = time.monotonic()
        for part in sorted(self._waiting):
            old = store.read_part(self.folder, self.manifest, part)
            new = store.joined(self._waiting[part])
            if (superseded := self._of_unknown_code(old)).any():
                old = old.compress(~(superseded & np.isin(old["slot"], new["slot"])))
            rows = store.joined([old, new]) if len(old) else new
            sources = f"{self.folder} and this search"
            rows = store.best_rows(rows, "slot", self.manifest.deals.label, sources)
            (self.folder / SUMMARY).unlink(missing_ok=True)
            if self.manifest.batches[-1:] != (self._batch,):
                self._record((*self.manifest.batches, self._batch))
            store.write_part(self.folder, self.manifest, part, rows)
            self.changed = True
            del self._waiting[part]

    def finish(self) -> None:
        """Store the last rows, and record that the batch came to its end."""
        self.store()
        batches, done = self.manifest.batches, replace(self._batch, finished=True)
        if batches[-1:] == (done,) and not batches[-1].finished:
            self._record((*batches[:-1], done))

    def _record(self, batches: tuple[Batch, ...]) -> None:
        manifest = replace(self.manifest, batches=batches)
        write_manifest(self.folder, manifest)
        self.manifest = manifest

    def _deserve_a_retry(self, rows: Rows) -> NDArray[np.bool_]:
        budget = self._batch.budget
        poorer = (rows["max_nodes"] < budget["max_nodes"]) | (rows["memory"] < budget["memory"])
        other_search = rows["version"] != store.name_codes([self.manifest.version])[0]
        return np.asarray(poorer | (other_search & (rows["max_nodes"] == budget["max_nodes"])))

    def _of_unknown_code(self, rows: Rows) -> NDArray[np.bool_]:
        """Which rows a user's policy made under release 2, which knew it only by its name."""
        if not self.manifest.code:
            return np.zeros(len(rows), np.bool_)
        codes = [code for code, name in enumerate(store.NAMES) if name.startswith("2.")]
        return np.isin(rows["version"], codes)
