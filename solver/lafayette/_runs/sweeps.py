"""A sweep's folder: a run for each cell, and a file that lists the cells of the last sweep."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from lafayette._engine.flags import DEFAULT_FLAGS
from lafayette._errors import InputError, quoted
from lafayette._game.deals import parse_seed_range
from lafayette._game.narration import counted
from lafayette._game.rules import STANDARD
from lafayette._runs.manifest import write_json
from lafayette._runs.names import MANIFEST, SWEEP
from lafayette._runs.sample import Sample
from lafayette._runs.summary import Fields, summarize
from lafayette._runs.versus import compare, contradiction

FORMAT = 1
BUDGET = ("max_nodes", "memory")  # The settings that may change as a run goes on.

Settings = dict[str, Any]
DEFAULTS: Settings = STANDARD.to_dict() | DEFAULT_FLAGS.to_dict()


@dataclass(frozen=True)
class Sweep:
    seeds: str | None
    """As ``A..B``, or None for a list of seeds."""
    fixed: Settings
    """What was stated for all the cells."""
    vary: list[dict[str, list[Any]]]
    cells: dict[str, Settings]
    """By the name of its folder, each cell's value of every varied setting."""

    @property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(name for grid in self.vary for name in grid))


@dataclass(frozen=True)
class SweepTable:
    sweep: Sweep
    rows: list[Fields]
    """One for each cell that has a counted deal. Differences are from the first."""
    warnings: list[str]
    next_commands: list[str]


def is_sweep(folder: Path) -> bool:
    return (folder / SWEEP).is_file()


def is_one_sweep(folders: Sequence[Path]) -> bool:
    """Refuses a sweep among other folders."""
    sweeps = list(filter(is_sweep, folders))
    if sweeps and len(folders) > 1:
        raise InputError(f"{sweeps[0]} is a sweep: give it alone, or name a run within it")
    return bool(sweeps)


@contextmanager
def listing(folder: Path, sweep: Sweep) -> Iterator[None]:
    """Make this the folder's sweep, unless it fails before any of its cells has changed."""

    def cells() -> list[int]:
        paths = (folder / name for name in sweep.cells)
        return [path.stat().st_mtime_ns for path in paths if path.exists()]

    earlier = read_sweep(folder) if is_sweep(folder) else None
    is_new, untouched = not folder.exists(), cells()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        _write(folder, sweep)
        yield
    except Exception:
        if cells() == untouched:
            if earlier:
                _write(folder, earlier)
            else:
                (folder / SWEEP).unlink(missing_ok=True)
            if is_new:
                folder.rmdir()
        raise


def _write(folder: Path, sweep: Sweep) -> None:
    write_json(folder / SWEEP, {"program": "lafayette", "format": FORMAT, **asdict(sweep)})


def read_sweep(folder: Path) -> Sweep:
    try:
        data = json.loads((folder / SWEEP).read_bytes())
        if data["format"] <= FORMAT:
            return _parse(data)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{folder / SWEEP} is damaged: delete it, and repeat the sweep. Its runs are kept"
        ) from None
    raise InputError(
        f"{folder} is a sweep of the newer format {quoted(data['format'])}, and this release "
        f"reads format {FORMAT}: upgrade lafayette-solver"
    )


def _parse(data: dict[str, Any]) -> Sweep:
    vary = [{name: list(values) for name, values in grid.items()} for grid in data["vary"]]
    sweep = Sweep(data["seeds"], dict(data["fixed"]), vary, dict(data["cells"]))
    if sweep.seeds is not None:
        parse_seed_range(sweep.seeds)
    if any(list(settings) != sweep.varied for settings in sweep.cells.values()):
        raise ValueError
    return sweep


def sweep_table(folder: Path, confidence: float) -> SweepTable:
    """Each cell is counted on the sweep's seeds alone, though its run may hold more."""
    sweep = read_sweep(folder)
    seeds = parse_seed_range(sweep.seeds) if sweep.seeds else None
    rows: list[Fields] = []
    warnings: dict[str, list[str]] = {}  # With the cells that each is about.
    retries: list[str] = []
    first = None
    for name, settings in sweep.cells.items():
        if not (folder / name / MANIFEST).exists():
            continue
        sample = Sample([folder / name], within=seeds)
        if not (stats := summarize(sample, confidence)).deals:
            continue
        first = first or sample
        row = Fields(settings=settings, run=str(folder / name), **stats)
        row.update(_difference(sample, first, confidence))
        rows.append(row)
        if not settings.keys() & BUDGET:  # A retry would change what the cell stands for.
            retries += stats.next_commands
        for warning in stats.warnings + _contradictions(row, rows[0]):
            warnings.setdefault(warning, []).append(name)
    found = [
        text if len(names) == len(rows) else f"{', '.join(names)}: {text}"
        for text, names in warnings.items()
    ]
    if missing := len(sweep.cells) - len(rows):
        found.append(f"the sweep is unfinished, with {counted(missing, 'cell')} not yet begun")
    return SweepTable(sweep, rows, found, retries)


def _difference(sample: Sample, first: Sample, confidence: float) -> dict[str, Any]:
    names = ("difference", "difference_low", "difference_high", "gained", "given_up")
    if sample is first:
        return dict(zip(names, (0.0, 0.0, 0.0, 0, 0), strict=True))
    paired = compare(sample, first, confidence)
    figures = paired.difference, paired.low, paired.high, paired.only_a, paired.only_b
    return dict(zip(names, figures, strict=True))


def _contradictions(row: Fields, first: Fields) -> list[str]:
    differing = row.gained + row.given_up
    return [contradiction(differing)] if differing and row.rules == first.rules else []
