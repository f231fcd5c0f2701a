"""Reads the rows that an estimate may count: each deal once, up to a run's first missing deal."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from lafayette._errors import InputError, counted
from lafayette._game.deals import FIRST_STRONG_SEED
from lafayette._plugins import Plugin
from lafayette._store.ids import id_kind
from lafayette._store.manifest import (
    POSITIONS,
    SEED_LIST,
    SEED_RANGE,
    RunPlan,
    as_stored,
    read_manifest,
)
from lafayette._store.parts import (
    PART_SIZE,
    Rows,
    best_rows,
    joined,
    read_part,
    slots_within,
    stored_numbers,
)


class RunReader:
    """Reads one run, a part at a time. Its counts are final once `blocks` is exhausted."""

    def __init__(self, folder: Path, within: range | None = None) -> None:
        """If the run is of a range of seeds, only those `within` this range are read."""
        self.folder, self.name = folder, folder.resolve().name
        self.manifest = read_manifest(folder)
        if within and self.manifest.deals.kind == SEED_RANGE:
            self.manifest = replace(self.manifest, deals=RunPlan.of_range(within[0], within[-1]))
        self.plan = self.manifest.deals
        self.id_kind = id_kind(folder)
        self.counted = self.stored = 0
        self._held: list[tuple[int, Rows]] | None = None

    def hold(self, name: str) -> None:
        """Keep the rows in memory from now on, so that the folder may be deleted."""
        self._held = list(self._parts())
        self.folder, self.id_kind = Path(name), None  # Messages now call the run by `name`.

    def _parts(self) -> Iterator[tuple[int, Rows]]:
        for number in stored_numbers(self.folder, self.manifest):
            yield number, read_part(self.folder, self.manifest, number)

    def blocks(self, *, all_stored: bool = False) -> Iterator[Rows]:
        """Yield the rows up to the first missing deal, in input order. Every part is verified."""
        self.counted = self.stored = 0
        places = self.plan.places
        for number, rows in self._parts() if self._held is None else self._held:
            first_slot, unbroken = slots_within(places, number).start, 0
            if number * PART_SIZE + first_slot == places.start + self.counted:
                unbroken = int(np.count_nonzero(rows["slot"] == np.arange(len(rows)) + first_slot))
            self.counted += unbroken
            self.stored += len(rows)
            wanted = rows if all_stored else rows[:unbroken]
            if len(wanted):
                yield wanted

    def sorted_blocks(self) -> Iterator[Rows]:
        """Yield the counted rows by seed or line, in blocks that each have one value of `high`."""
        if self.plan.kind == SEED_RANGE:
            yield from self.blocks()
            return
        rows = joined(self.blocks())
        if len(rows):
            rows = rows.take(np.lexsort((rows["low"], rows["high"])))
            yield from np.split(rows, np.flatnonzero(np.diff(rows["high"])) + 1)

    @property
    def complete(self) -> bool:
        return self.counted == self.plan.count

    def shortfall(self) -> str:
        """Return the warning for an unfinished run."""
        return (
            f"the run is unfinished, with {self.stored:,} of {counted(self.plan.count, 'deal')} "
            f"stored. Easy deals finish first, so only the unbroken prefix is used: "
            f"the first {counted(self.counted, 'deal')}"
        )


class CombinedRuns:
    """Runs of one set of rules and one player, read as one."""

    def __init__(self, folders: Sequence[Path], within: range | None = None) -> None:
        self.readers = [RunReader(folder, within) for folder in folders]
        first = self.readers[0]
        self.rules, self.label = first.manifest.rules, first.plan.label
        self.player, self.by_player = first.manifest.player, first.manifest.by_player
        for other in self.readers[1:]:
            if other.manifest.rules == self.rules and _whose(other) != _whose(first):
                raise InputError(
                    f"{first.folder} and {other.folder} cannot be combined: their players differ, "
                    f"or the code that they were made with. To compare them, use stats --versus"
                )
            if other.manifest.rules != self.rules:
                raise InputError(
                    f"runs of different rules cannot be combined: {first.folder} is "
                    f"{self.rules}, and {other.folder} is {other.manifest.rules}. "
                    f"To compare them, use stats --versus"
                )
            require_matching(first, other)

    def blocks(self) -> Iterator[Rows]:
        """Yield the counted rows: of one run in input order, and of several by seed or line."""
        return self.readers[0].blocks() if len(self.readers) == 1 else self.sorted_blocks()

    def sorted_blocks(self) -> Iterator[Rows]:
        """Yield the counted rows by seed or line, in blocks that each have one value of `high`."""
        for found in side_by_side(reader.sorted_blocks() for reader in self.readers):
            sources = " and ".join(str(self.readers[index].folder) for index in found)
            rows = joined(found.values())
            yield rows if len(found) == 1 else best_rows(rows, "low", self.label, sources)

    @property
    def complete(self) -> bool:
        return all(reader.complete for reader in self.readers)

    def seed_ranges(self) -> list[range]:
        """Return the counted seeds of the runs of ranges, merging ranges that touch."""
        ranges: list[range] = []
        for reader in sorted(self.readers, key=lambda reader: reader.plan.first):
            if reader.plan.kind == SEED_RANGE and reader.counted:
                seeds = reader.plan.places[: reader.counted]
                if ranges and seeds.start <= ranges[-1].stop:
                    ranges[-1] = range(ranges[-1].start, max(ranges[-1].stop, seeds.stop))
                else:
                    ranges.append(seeds)
        return ranges

    def warnings(self) -> list[str]:
        several = len(self.readers) > 1
        found = [
            f"{reader.name}: {reader.shortfall()}" if several else reader.shortfall()
            for reader in self.readers
            if not reader.complete
        ]
        manifest = self.readers[0].manifest
        for name in (manifest.player, manifest.rules.meet):
            if several and isinstance(name, Plugin):
                found.append(f"the runs are combined on your word that {name} was the same in each")
        kinds = {reader.plan.kind for reader in self.readers}
        if POSITIONS in kinds:
            return [*found, "these are given positions, which need not be a random sample"]
        if SEED_LIST in kinds:
            found.append("these seeds were given as a list, which need not be a random sample")
        if any(reader.plan.first < FIRST_STRONG_SEED for reader in self.readers):
            found.append(
                f"seeds below {FIRST_STRONG_SEED} come from a weak generator; "
                f"for a figure to cite, use seeds from {FIRST_STRONG_SEED} on"
            )
        return found


def _whose(reader: RunReader) -> object:
    """Return what decides a run's wins, beside its rules. The search's policy never does."""
    code = reader.manifest.code or {}
    return as_stored(reader.manifest.player), code.get("player"), code.get("meet")


def require_matching(one: RunReader, other: RunReader) -> None:
    """Refuse to match a run of positions with a run of any other deals."""
    if POSITIONS in (one.plan.kind, other.plan.kind) and one.plan.digest != other.plan.digest:
        raise InputError(
            f"the deals of {one.folder} ({one.plan}) and {other.folder} ({other.plan}) cannot be "
            f"matched: a run of positions goes only with runs of the same positions"
        )


def side_by_side(streams: Iterable[Iterator[Rows]]) -> Iterator[dict[int, Rows]]:
    """Merge sorted streams: for each value of `high`, yield the blocks by their stream's index."""

    def keyed(index: int, blocks: Iterator[Rows]) -> Iterator[tuple[int, int, Rows]]:
        return ((int(rows["high"][0]), index, rows) for rows in blocks)

    merged = heapq.merge(*(keyed(index, blocks) for index, blocks in enumerate(streams)))
    for _, group in groupby(merged, key=lambda entry: entry[0]):
        yield {index: rows for _, index, rows in group}
