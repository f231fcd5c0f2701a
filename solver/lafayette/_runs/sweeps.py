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
from lafayette._game.rules import RULES, STANDARD, UNLIMITED, Rules, differences
from lafayette._runs.commands import without_folder
from lafayette._runs.manifest import write_json
from lafayette._runs.names import MANIFEST, SWEEP
from lafayette._runs.sample import Sample
from lafayette._runs.summary import Fields, Stats, summarize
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
    rows: list[Stats]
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
    rows: list[Stats] = []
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
        row = Stats(settings=settings, run=str(folder / name), **stats)
        row.update(_difference(sample, first, confidence))
        rows.append(row)
        if not settings.keys() & BUDGET:  # A retry would change what the cell stands for.
            retries += stats.next_commands
        for warning in stats.warnings + _contradictions(row, rows[0]):
            warnings.setdefault(warning, []).append(row_label(sweep, row))
    found = [
        text if len(names) == len(rows) else f"{'; '.join(names)}: {text}"
        for text, names in warnings.items()
    ]
    if missing := len(sweep.cells) - len(rows):
        found.append(f"the sweep is unfinished, with {counted(missing, 'cell')} not yet begun")
    return SweepTable(sweep, rows, found, retries)


def _difference(sample: Sample, first: Sample, confidence: float) -> dict[str, Any]:
    names = ("difference", "difference_low", "difference_high", "gained", "given_up")
    names += ("difference_lead", "difference_unknown", "effort")
    if sample is first:
        return dict(zip(names, (0.0, 0.0, 0.0, 0, 0, "rate", 0, None), strict=True))
    paired = compare(sample, first, confidence)
    fields = "difference", "low", "high", "only_a", "only_b", "lead", "unknown", "effort"
    return {name: paired[field] for name, field in zip(names, fields, strict=True)}


def _contradictions(row: Fields, first: Fields) -> list[str]:
    differing = row.gained + row.given_up
    return [contradiction(differing)] if differing and row.rules == first.rules else []


def spelled(value: object) -> str:
    """A setting's value as `--vary` takes it. A policy's file is named without its folder."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return UNLIMITED if value is None else without_folder(str(value))


def row_label(sweep: Sweep, row: Stats) -> str:
    """A row's name: its value of each varied setting, or only those that are not standard."""
    if len(sweep.vary) == 1:
        return ", ".join(f"{n.replace('_', '-')} {spelled(to)}" for n, to in row.settings.items())
    changed = differences(Rules(**row.rules))
    words = [
        RULES[name].words(changed[name])
        if name in changed
        else f"{name.replace('_', '-')} {spelled(to)}"
        for name, to in row.settings.items()
        if name in changed or (to != DEFAULTS.get(name) and (name == "game" or name not in RULES))
    ]
    return ", ".join(words) or "standard"


_FLAT = (
    *("lead", "deals", "winnable", "unwinnable", "unknown", "rate", "low", "high", "confidence"),
    *("difference", "difference_low", "difference_high", "difference_lead", "difference_unknown"),
    *("gained", "given_up", "checked", "certified", "nodes", "seeds"),
)


def flat_rows(table: SweepTable) -> list[dict[str, Any]]:
    """Unrounded, with one plain value a column."""
    return [
        row.settings
        | {name: row[name] for name in _FLAT}
        | {"max_nodes": row.search["max_nodes"], "rules": str(Rules(**row.rules)), "run": row.run}
        for row in table.rows
    ]
