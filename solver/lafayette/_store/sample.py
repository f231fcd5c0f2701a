"""Which stored rows an estimate may rest on: each run's unbroken prefix, and each deal once."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from lafayette._errors import InputError
from lafayette._formats.narration import counted
from lafayette._game.deals import FIRST_STRONG_SEED
from lafayette._store.manifest import POSITIONS, SEED_LIST, SEED_RANGE, RunPlan, read_manifest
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
    """One pass over one run, a part at a time. The counts are final once the pass has ended."""

    def __init__(self, folder: Path, within: range | None = None) -> None:
        """Of a run of a range, `within` picks some of the seeds."""
        self.folder, self.name = folder, folder.resolve().name
        self.manifest = read_manifest(folder)
        if within and self.manifest.deals.kind == SEED_RANGE:
            self.manifest = replace(self.manifest, deals=RunPlan.of_range(within[0], within[-1]))
        self.plan = self.manifest.deals
        self.counted = self.stored = 0
        self._held: list[tuple[int, Rows]] | None = None

    def hold(self) -> None:
        """Keep the rows in memory from now on, so that the folder may go."""
        self._held = list(self._parts())

    def _parts(self) -> Iterator[tuple[int, Rows]]:
        for number in stored_numbers(self.folder, self.manifest):
            yield number, read_part(self.folder, self.manifest, number)

    def blocks(self, *, all_stored: bool = False) -> Iterator[Rows]:
        """The rows up to the first missing deal, in input order. Every part is verified."""
        self.counted = self.stored = 0
        places = self.plan.places
        for number, rows in self._parts() if self._held is None else self._held:
            first_slot, unbroken = slots_within(places, number).start, 0
            if number * PART_SIZE + first_slot == places.start + self.counted:
                unbroken = int(np.count_nonzero(rows["slot"] == np.arange(len(rows)) + first_slot))
            self.counted += unbroken
            self.stored += len(rows)
            if len(rows := rows if all_stored else rows[:unbroken]):
                yield rows

    def sorted_blocks(self) -> Iterator[Rows]:
        """The same rows by label, each block with one value of `high`."""
        if self.plan.kind == SEED_RANGE:
            yield from self.blocks()
        elif len(rows := joined(self.blocks())):
            rows = rows.take(np.lexsort((rows["low"], rows["high"])))
            yield from np.split(rows, np.flatnonzero(np.diff(rows["high"])) + 1)

    @property
    def complete(self) -> bool:
        return self.counted == self.plan.count

    def shortfall(self) -> str:
        """The warning for an unfinished run."""
        return (
            f"the run is unfinished, with {self.stored:,} of {counted(self.plan.count, 'deal')} "
            f"stored. Easy deals finish first, so only the unbroken prefix is used: "
            f"the first {counted(self.counted, 'deal')}"
        )


class CombinedRuns:
    """Runs of one set of rules and one player, read as one."""

    def __init__(self, folders: Sequence[Path], within: range | None = None) -> None:
        self.readings = [RunReader(folder, within) for folder in folders]
        first = self.readings[0]
        self.rules, self.label = first.manifest.rules, first.plan.label
        self.player, self.by_player = first.manifest.player, first.manifest.by_player
        for other in self.readings[1:]:
            if _whose(other) != _whose(first):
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
        """The rows that count: of one run in input order, and of several by label."""
        return self.readings[0].blocks() if len(self.readings) == 1 else self.sorted_blocks()

    def sorted_blocks(self) -> Iterator[Rows]:
        """The same by label, each block with one value of `high`."""
        for found in side_by_side(reading.sorted_blocks() for reading in self.readings):
            sources = " and ".join(str(self.readings[index].folder) for index in found)
            rows = joined(found.values())
            yield rows if len(found) == 1 else best_rows(rows, "low", self.label, sources)

    @property
    def complete(self) -> bool:
        return all(reading.complete for reading in self.readings)

    def seed_ranges(self) -> list[range]:
        """The counted seeds of the runs of ranges, with those that meet made one."""
        ranges: list[range] = []
        for reading in sorted(self.readings, key=lambda reading: reading.plan.first):
            if reading.plan.kind == SEED_RANGE and reading.counted:
                seeds = reading.plan.places[: reading.counted]
                if ranges and seeds.start <= ranges[-1].stop:
                    ranges[-1] = range(ranges[-1].start, max(ranges[-1].stop, seeds.stop))
                else:
                    ranges.append(seeds)
        return ranges

    def warnings(self) -> list[str]:
        several = len(self.readings) > 1
        found = [
            f"{reading.name}: {reading.shortfall()}" if several else reading.shortfall()
            for reading in self.readings
            if not reading.complete
        ]
        kinds = {reading.plan.kind for reading in self.readings}
        if POSITIONS in kinds:
            return [*found, "these are given positions, which need not be a random sample"]
        if SEED_LIST in kinds:
            found.append("these seeds were given as a list, which need not be a random sample")
        if any(reading.plan.first < FIRST_STRONG_SEED for reading in self.readings):
            found.append(
                f"seeds below {FIRST_STRONG_SEED} come from a weak generator; "
                f"for a figure to cite, use seeds from {FIRST_STRONG_SEED} on"
            )
        return found


def _whose(reading: RunReader) -> object:
    """What decides a run's wins, beside its rules. A search's policy cannot."""
    code = reading.manifest.code or {}
    return reading.manifest.player, code.get("player"), code.get("meet")


def require_matching(one: RunReader, other: RunReader) -> None:
    """Refuse runs whose labels name other deals, as the lines of two files do."""
    if POSITIONS in (one.plan.kind, other.plan.kind) and one.plan.digest != other.plan.digest:
        raise InputError(
            f"the deals of {one.folder} ({one.plan}) and {other.folder} ({other.plan}) cannot be "
            f"matched: a run of positions goes only with runs of the same positions"
        )


def side_by_side(streams: Iterable[Iterator[Rows]]) -> Iterator[dict[int, Rows]]:
    """For each value of `high`, the sorted block of each stream that has one, by stream."""

    def keyed(index: int, blocks: Iterator[Rows]) -> Iterator[tuple[int, int, Rows]]:
        return ((int(rows["high"][0]), index, rows) for rows in blocks)

    merged = heapq.merge(*(keyed(index, blocks) for index, blocks in enumerate(streams)))
    for _, group in groupby(merged, key=lambda entry: entry[0]):
        yield {index: rows for _, index, rows in group}
