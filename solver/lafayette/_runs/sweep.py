"""`sweep`: a run for each combination of settings, all on the same seeds."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lafayette._errors import InputError, quoted
from lafayette._game.rules import STANDARD, Rules, differences
from lafayette._runs.batch import solve_into
from lafayette._runs.cells import Cell, Grid, as_stored, cells_of, grid_of
from lafayette._runs.folder import manifest_for
from lafayette._runs.manifest import POSITIONS, SEED_RANGE, Manifest, RunPlan
from lafayette._runs.names import MANIFEST
from lafayette._runs.progress import notify
from lafayette._runs.sources import source_of
from lafayette._runs.sweeps import (
    BUDGET,
    DEFAULTS,
    Settings,
    Sweep,
    flat_rows,
    is_sweep,
    listing,
    read_sweep,
    spelled,
    sweep_table,
)
from lafayette._statistics import CONFIDENCE, valid_confidence
from lafayette._version import __version__

if TYPE_CHECKING:
    import pandas as pd


def sweep(
    seeds: Iterable[int | str],
    vary: Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Iterable[Any]]],
    out: str | os.PathLike[str],
    *,
    rules: Rules | None = None,
    workers: int | None = None,
    check: bool = True,
    scheduler: str | None = None,
    confidence: float = CONFIDENCE,
    **search: Any,
) -> "pd.DataFrame":
    """Solve the seeds under every combination of the values in `vary`, and give a row for each.

    `vary` maps names of rules or search flags to their values; a list of such maps gives the
    combinations of each in turn. `rules` and the search flags hold for all. Each cell is a run
    within `out`, and goes on as `batch` does. Differences are from the first row.
    """
    import pandas as pd

    confidence = valid_confidence(confidence)
    maps: Sequence[Any] = vary if isinstance(vary, list | tuple) else [vary]
    if not all(isinstance(each, Mapping) for each in maps):
        raise InputError(f'vary maps settings to values, as {{"draw": [1, 3]}}, not {quoted(vary)}')
    grids = [grid_of(each.items()) for each in maps]
    fixed = _stated(rules) | search
    run_sweep(Path(out), seeds, fixed, grids, check=bool(check), workers=workers, address=scheduler)
    table = sweep_table(Path(out), confidence)
    for warning in table.warnings:
        warnings.warn(warning, stacklevel=2)
    rows = flat_rows(table)
    frame = pd.DataFrame(rows)
    for name in table.sweep.varied:
        if frame[name].isna().any():  # Unlimited passes would be NaN, and the others floats.
            frame[name] = pd.Series([row[name] for row in rows], dtype=object)
    return frame


def _stated(rules: Rules | None) -> Settings:
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    rules = rules or STANDARD
    return ({} if rules.game == STANDARD.game else {"game": rules.game}) | differences(rules)


def run_sweep(
    folder: Path, seeds: Iterable[Any], fixed: Settings, grids: Sequence[Grid], **work: Any
) -> None:
    """All that can be refused is refused before a file is written. `work` is for `solve_into`."""
    if unknown := [name for name in fixed if name not in DEFAULTS]:
        raise InputError(f"there is no setting {quoted(unknown[0])}")
    cells = cells_of(fixed, grids)
    if isinstance(seeds, Iterable) and not isinstance(seeds, range | str):
        seeds = list(seeds)  # Each cell reads them anew.
    with source_of(seeds, None) as source:
        deals = source.plan
    asked = _described(deals, fixed, grids, cells)
    _require_fit(folder, asked)
    for name, cell in cells.items():
        manifest_for(folder / name, Manifest(cell.rules, cell.flags.to_dict(), deals, __version__))
    with listing(folder, asked):
        for number, (name, cell) in enumerate(cells.items(), 1):
            notify(f"Cell {number} of {len(cells)}: {name}")
            with source_of(seeds, cell.rules) as source:
                solve_into(folder / name, source, cell.flags, **work)


def _described(
    deals: RunPlan, fixed: Settings, grids: Sequence[Grid], cells: Mapping[str, Cell]
) -> Sweep:
    if deals.kind == POSITIONS:
        raise InputError("a sweep takes seeds, not positions, since a position has its own rules")
    vary = [
        {name: [as_stored({name: value})[name] for value in grid[name]] for name in grid}
        for grid in grids
    ]
    varied = [name for grid in grids for name in grid]
    return Sweep(
        f"{deals.first}..{deals.last}" if deals.kind == SEED_RANGE else None,
        as_stored(fixed),
        vary,
        {folder: {name: cell.settings[name] for name in varied} for folder, cell in cells.items()},
    )


def _require_fit(folder: Path, asked: Sweep) -> None:
    """A folder takes other values and other varied settings, but not another fixed setting."""
    if is_sweep(folder):
        stored = read_sweep(folder)
        old, new = DEFAULTS | stored.fixed, DEFAULTS | asked.fixed
        for name in DEFAULTS:
            if old[name] != new[name] and name not in (*stored.varied, *asked.varied, *BUDGET):
                raise InputError(
                    f"{folder} holds a sweep with {name} {spelled(old[name])}, not "
                    f"{spelled(new[name])}. For a separate sweep, give another --out"
                )
    elif folder.is_dir():
        for path in sorted(folder.iterdir()):
            if not (path.name.startswith(".") or (path / MANIFEST).exists()):
                raise InputError(
                    f"{folder} is not a sweep and is not empty (it holds {quoted(path.name)}): "
                    f"give another --out"
                )
