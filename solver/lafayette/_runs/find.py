"""`find`: the deals, among seeds or in a run, for which an expression holds."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any

import pandas as pd

from lafayette._analysis.features import seed_column
from lafayette._engine.flags import DEFAULT_FLAGS, SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._game.deals import deal, parse_seed
from lafayette._game.files import read_positions
from lafayette._game.narration import counted
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._runs.columns import to_table
from lafayette._runs.export import tables
from lafayette._runs.find_columns import Properties
from lafayette._runs.find_expression import (
    NUMBER,
    TEXT,
    TRUTH,
    Column,
    conditions,
    require_column,
)
from lafayette._runs.manifest import POSITIONS
from lafayette._runs.progress import progress_bar
from lafayette._runs.rows import NO_ROWS
from lafayette._runs.sample import Reading
from lafayette._runs.sources import spooled

Deals = Iterable[int | str] | str | os.PathLike[str]

_FIRST_BLOCK, _LARGEST_BLOCK = 32, 8192


def find(
    deals: Deals,
    where: str,
    *,
    limit: int | None = None,
    show: Sequence[str] = (),
    rules: Rules | None = None,
    **search: Any,
) -> pd.DataFrame:
    """The first `limit` deals for which the expression `where` holds, among seeds or in a run.

    A row has the seed, the columns that `where` names, and those in `show`. `search` takes the
    keywords `max_nodes`, `memory`, `policy` and `plain` of `solve`.
    """
    finder = Finder(deals, where, limit, show, rules, SearchFlags(**search).loaded())
    frame = pd.concat(finder.matches(), ignore_index=True)
    if "seed" in frame:
        frame["seed"] = seed_column(frame.seed.tolist())
    frame.attrs["rules"] = finder.rules.to_dict()
    for warning in finder.warnings():
        warnings.warn(warning, stacklevel=2)
    return frame


class Finder:
    """One search for deals. A wrong expression is refused before any is looked at."""

    def __init__(
        self,
        deals: Deals,
        where: str,
        limit: int | None,
        show: Sequence[str],
        rules: Rules | None,
        flags: SearchFlags,
    ) -> None:
        if not isinstance(rules, Rules | None):
            raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
        if limit is not None and (not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"limit must be a number from 1 on, not {quoted(limit)}")
        self._source = source = (
            _Run(Path(deals), rules, flags)
            if isinstance(deals, str | os.PathLike)
            else _Seeds(deals, rules or STANDARD)
        )
        self.rules, self._limit, self.looked_at = source.rules, limit, 0
        self._properties = known = Properties(source.columns, source.position, self.rules, flags)
        asked = conditions(where, known.columns)
        self._conditions = sorted(asked, key=lambda condition: known.cost(condition.names))
        show = [show] if isinstance(show, str) else show
        for name in show:
            require_column(str(name), known.columns)
        named = (name for condition in asked for name in condition.names)
        self.label, self.names = known.label, list(dict.fromkeys([known.label, *named, *show]))

    def matches(self) -> Iterator[pd.DataFrame]:
        """In order, a few at a time. There is always at least one frame, which may be empty."""
        wanted = self._limit
        with progress_bar(self._source.count) as bar:
            for block in self._source.blocks():
                found = block
                for condition in self._conditions:
                    found = condition.keep(self._properties.added(found, condition.names))
                found = self._properties.added(found[:wanted], self.names)[self.names]
                bar.clear()
                yield found
                if wanted is not None and not (wanted := wanted - len(found)):
                    self.looked_at += len(block.loc[: found.index[-1]])
                    return
                self.looked_at += len(block)
                bar.update(len(block))

    def warnings(self) -> list[str]:
        found = self._source.warnings()
        if undecided := self._properties.undecided:
            advice = "a larger --max-nodes may decide more"
            found.append(f"the search left {counted(undecided, 'deal')} undecided; {advice}")
        return found


def _block_sizes() -> Iterator[int]:
    """Small at first, so that a small limit costs little."""
    size = _FIRST_BLOCK
    while True:
        yield size
        size = min(2 * size, _LARGEST_BLOCK)


class _Seeds:
    def __init__(self, seeds: Iterable[int | str], rules: Rules) -> None:
        if isinstance(seeds, bytes) or not isinstance(seeds, Iterable):
            raise InputError(f"give a range or a list of seeds, or a run, not {quoted(seeds)}")
        self.rules, self.columns = rules, {"seed": Column(NUMBER)}
        self._seeds = map(parse_seed, seeds)
        is_countable = isinstance(seeds, range) and not seeds[10**12 :]
        self.count = len(seeds) if isinstance(seeds, range) and is_countable else None

    def blocks(self) -> Iterator[pd.DataFrame]:
        for size in _block_sizes():
            block = list(islice(self._seeds, size))
            yield pd.DataFrame({"seed": _exact(block)})
            if len(block) < size:
                return

    def position(self, seed: int) -> Position:
        return deal(seed, self.rules)

    def warnings(self) -> list[str]:
        return []


class _Run:
    def __init__(self, folder: Path, rules: Rules | None, flags: SearchFlags) -> None:
        self._reading = reading = Reading(folder)
        self.rules, self.count, self._is_read = reading.manifest.rules, reading.plan.count, False
        if rules and rules != self.rules:
            raise InputError(f"{folder} is a run of {self.rules}, not of {rules}")
        if flags != DEFAULT_FLAGS:
            raise InputError("a run has its verdicts already, so the search flags do not apply")
        kinds = {"bool": TRUTH, "string": TEXT}
        stored = to_table(NO_ROWS, reading.plan).schema
        self.columns = {f.name: Column(kinds.get(str(f.type), NUMBER)) for f in stored}
        self.columns[reading.plan.label] = Column(NUMBER)

    def blocks(self) -> Iterator[pd.DataFrame]:
        sizes, label = _block_sizes(), self._reading.plan.label
        for table in tables(self._reading):
            start, frame = 0, table.to_pandas()
            if frame[label].dtype != "int64":
                frame[label] = _exact([int(seed) for seed in frame[label]])
            while start < max(len(frame), 1):
                yield frame[start : (start := start + next(sizes))]
        self._is_read = True

    def position(self, label: int) -> Position:
        is_seed = self._reading.plan.kind != POSITIONS
        return deal(label, self.rules) if is_seed else self._positions[label]

    def warnings(self) -> list[str]:
        return [self._reading.shortfall()] * (self._is_read and not self._reading.complete)

    @cached_property
    def _positions(self) -> dict[int, Position]:
        """A run keeps the name and the digest of its file, but not the positions."""
        plan = self._reading.plan
        if plan.file and Path(plan.file).is_file():
            positions = dict(read_positions(plan.file, self.rules.to_dict()))
            with spooled(positions.items(), plan.file) as source:
                if source.plan.digest == plan.digest:
                    return positions
        lack = f"{plan.file} is gone or has changed" if plan.file else "they came from no file"
        raise InputError(
            f"features, grades and causes need the run's positions, but {lack}. "
            f"The run itself has only {', '.join(self.columns)}"
        )


def _exact(seeds: list[int]) -> "pd.Series[Any]":
    """Seeds beyond 64 bits stay Python's numbers, so that they compare exactly."""
    return pd.Series(seeds, dtype="int64" if max(seeds, default=0) < 2**63 else object)
