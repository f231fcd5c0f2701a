"""Reads and writes ``sweep.json``, which says what a sweep was asked and lists its cells."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lafayette._engine.flags import DEFAULT_FLAGS
from lafayette._errors import InputError, quoted
from lafayette._game.deals import parse_seed_range
from lafayette._game.rules import RULES, STANDARD, UNLIMITED
from lafayette._store.manifest import (
    MANIFEST,
    SOLVER,
    SWEEP,
    as_stored,
    from_stored,
    stored_format,
    write_json,
)
from lafayette._store.sample import CombinedRuns

FORMAT = 2

Settings = dict[str, Any]
Grid = dict[str, list[Any]]

DEFAULTS: Settings = STANDARD.to_dict() | DEFAULT_FLAGS.to_dict() | {"player": SOLVER}


@dataclass(frozen=True)
class Sweep:
    """What ``sweep.json`` holds."""

    seeds: str | None
    """As ``A..B``, or None for a list of seeds."""
    fixed: Settings
    """The settings that were stated for all the cells."""
    vary: list[Grid]
    """Each grid gives a cell for every combination of its values."""
    check: bool | None
    """Whether verdicts were to be checked. Format 1 did not record it."""
    cells: dict[str, Settings]
    """By the name of its folder, each cell's value of every varied setting."""

    @property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(name for grid in self.vary for name in grid))

    @property
    def one_at_a_time(self) -> bool:
        first, *others = self.vary
        return not first and [[name] for name in self.varied] == [list(grid) for grid in others]

    @property
    def has_command(self) -> bool:
        """Whether the command line can ask for these cells. Python can give any list of grids."""
        return len(self.vary) == 1 or self.one_at_a_time


def spelled(value: object, name: str = "") -> str:
    """Return a setting's value as ``--vary`` takes it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) or (name == "meet" and value is None):
        return RULES["meet"].text(value)
    return UNLIMITED if value is None else str(value)


def is_sweep(folder: Path) -> bool:
    return (folder / SWEEP).is_file()


def is_one_sweep(folders: Sequence[Path]) -> bool:
    """Return whether the folders are a sweep, and not runs. Refuse a sweep among other folders."""
    sweeps = list(filter(is_sweep, folders))
    if sweeps and len(folders) > 1:
        raise InputError(f"{sweeps[0]} is a sweep: give it alone, or name a run within it")
    return bool(sweeps)


def cell_runs(folder: Path, sweep: Sweep | None = None) -> dict[str, CombinedRuns]:
    """Return the run of each cell that has begun, clipped to the sweep's seeds."""
    sweep = sweep or read_sweep(folder)
    seeds = parse_seed_range(sweep.seeds) if sweep.seeds else None
    begun = (name for name in sweep.cells if (folder / name / MANIFEST).exists())
    return {name: CombinedRuns([folder / name], within=seeds) for name in begun}


def write_sweep(folder: Path, sweep: Sweep) -> None:
    write_json(folder / SWEEP, as_stored({"program": "lafayette", "format": FORMAT, **vars(sweep)}))


def read_sweep(folder: Path) -> Sweep:
    """Read ``sweep.json``, of any format up to `FORMAT`, or raise `InputError`."""
    try:
        data = json.loads((folder / SWEEP).read_bytes())
        if stored_format(data) <= FORMAT:
            return _parse(data)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{folder / SWEEP} is damaged: delete it, and repeat the sweep. Its runs are kept"
        ) from None
    raise InputError(
        f"{folder} is a sweep of the newer format {quoted(data['format'])}, and this release "
        f"reads up to format {FORMAT}: upgrade lafayette-solver"
    )


def _parse(data: dict[str, Any]) -> Sweep:
    def value_of(name: str, stored: Any) -> Any:
        value = from_stored(name, stored)
        return RULES[name].checked(value) if name in RULES else value

    def settings(stored: Settings) -> Settings:
        return {name: value_of(name, value) for name, value in stored.items()}

    vary = [
        {name: [value_of(name, value) for value in values] for name, values in grid.items()}
        for grid in data["vary"]
    ]
    cells = {name: settings(cell) for name, cell in data["cells"].items()}
    sweep = Sweep(data["seeds"], settings(data["fixed"]), vary, data.get("check"), cells)
    if sweep.seeds is not None:
        parse_seed_range(sweep.seeds)
    if any(list(cell) != sweep.varied or "/" in name for name, cell in cells.items()):
        raise ValueError
    return sweep
