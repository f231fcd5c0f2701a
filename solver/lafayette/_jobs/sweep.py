"""`sweep`: makes a run for each combination of settings, all on the same seeds."""

import hashlib
import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._game.rules import RULES, STANDARD, Rules, overrides_of, rules_from
from lafayette._jobs.batch import run_batch
from lafayette._jobs.deals import Deals, deals_of, valid_rules
from lafayette._jobs.progress import notify
from lafayette._jobs.resuming import manifest_for
from lafayette._jobs.work import Work, named_player
from lafayette._plugins import Plugin, UserCallable
from lafayette._statistics import CONFIDENCE, valid_confidence
from lafayette._store.locking import locked
from lafayette._store.manifest import (
    BUDGET,
    MANIFEST,
    POSITIONS,
    SEED_RANGE,
    SOLVER,
    SWEEP,
    as_stored,
)
from lafayette._store.sweep_file import (
    DEFAULTS,
    Grid,
    Settings,
    Sweep,
    is_sweep,
    read_sweep,
    spelled,
    write_sweep,
)
from lafayette._store.sweep_table import SweepTable, flat_rows, sweep_table

if TYPE_CHECKING:
    import pandas as pd

MOST_CELLS = 1000

_LONGEST_NAME = 150
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def sweep(
    seeds: Iterable[int | str],
    vary: Mapping[str, Iterable[Any]] | Sequence[Mapping[str, Iterable[Any]]],
    out: str | os.PathLike[str],
    *,
    one_at_a_time: bool = False,
    rules: Rules | None = None,
    player: str | UserCallable | None = None,
    workers: int | None = None,
    check: bool = True,
    scheduler: str | None = None,
    resume: bool = False,
    confidence: float = CONFIDENCE,
    **search: Any,
) -> "pd.DataFrame":
    """Solve the seeds under every combination of the values in `vary`, and return a row for each.

    `vary` maps names of rules, search flags or ``player`` to their values; a list of such maps
    gives the combinations of each in turn. `one_at_a_time` gives the standard cell, and then each
    value by itself. `rules`, `player` and the search flags hold for all. Each cell is a run within
    `out`, and goes on as `batch` does, with `resume` for your own code. Differences are from the
    first row, and are missing for a game whose deals are not that row's.
    """
    import pandas as pd

    confidence, rules = valid_confidence(confidence), valid_rules(rules) or STANDARD
    maps: Sequence[Any] = vary if isinstance(vary, list | tuple) else [vary]
    if not all(isinstance(each, Mapping) for each in maps):
        raise InputError(f'vary maps settings to values, as {{"draw": [1, 3]}}, not {quoted(vary)}')
    fixed = overrides_of(rules) | search | ({} if player is None else {"player": player})
    grids = grids_of([each.items() for each in maps], one_at_a_time)
    table = run_sweep(
        Path(out),
        deals_of(seeds),
        fixed,
        grids,
        bool(check),
        workers,
        scheduler,
        confidence,
        resume,
    )
    for warning in table.warnings:
        warnings.warn(warning, stacklevel=2)
    rows = flat_rows(table)
    frame = pd.DataFrame(rows)
    for name in table.sweep.varied:
        if frame[name].isna().any():  # Unlimited passes would be NaN, and the others floats.
            frame[name] = pd.Series([row[name] for row in rows], dtype=object)
    return frame


def run_sweep(
    folder: Path,
    deals: Deals,
    fixed: Settings,
    grids: Sequence[Grid],
    check: bool,
    workers: int | None,
    scheduler: str | None,
    confidence: float,
    resume: bool,
) -> SweepTable:
    """Do the batch of each cell, and return the table. Any refusal comes before a file changes."""
    if deals.plan.kind == POSITIONS:
        raise InputError("a sweep takes seeds, not positions, since a position has its own rules")
    if unknown := [name for name in fixed if name not in DEFAULTS]:
        raise InputError(f"there is no setting {quoted(unknown[0])}")
    fixed, plan = {name: _checked(name, value) for name, value in fixed.items()}, deals.plan
    varied = list(dict.fromkeys(name for grid in grids for name in grid))
    cells = _cells(fixed, grids, varied, check)
    seeds = f"{plan.first}..{plan.last}" if plan.kind == SEED_RANGE else None
    _require_fit(folder, fixed, varied)  # A refusal must not even leave a lock file behind.
    with locked(folder, "sweep", (SWEEP,)):
        _require_fit(folder, fixed, varied)
        cells = _in_stored_folders(folder, cells, varied)
        for name, work in cells.items():
            manifest_for(folder / name, work.manifest(plan), resume)
        listed = {name: _settings(work, varied) for name, work in cells.items()}
        write_sweep(folder, Sweep(seeds, fixed, list(grids), check, listed))
        for number, (name, work) in enumerate(cells.items(), 1):
            notify(f"Cell {number} of {len(cells)}: {name}")
            cell = folder / name
            run_batch(cell, deals, work, workers, scheduler, resume=resume, counts_all=False)
        return sweep_table(folder, confidence)


def grids_of(maps: Iterable[Iterable[tuple[str, Any]]], one_at_a_time: bool) -> list[Grid]:
    """Validate the settings to vary. A name may be spelled as its flag, a value as typed."""
    grids = list(map(_grid, maps))
    if one_at_a_time:
        return [{}, *({name: values} for grid in grids for name, values in grid.items())]
    return grids


def _grid(vary: Iterable[tuple[str, Any]]) -> Grid:
    grid: Grid = {}
    for given, values in vary:
        name = str(given).strip().lower().lstrip("-").replace("-", "_")
        if name not in DEFAULTS:
            names = ", ".join(name.replace("_", "-") for name in DEFAULTS)
            raise InputError(f"cannot vary {quoted(given)}; the settings are {names}")
        if name in grid:
            raise InputError(f"{name} is varied twice: give its values as one list")
        if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
            raise InputError(f"give a list of values for {name}, not {quoted(values)}")
        grid[name] = _numbered([_checked(name, value) for value in islice(values, MOST_CELLS + 1)])
        if not grid[name]:
            raise InputError(f"give at least one value for {name}")
    return grid


def _checked(name: str, value: Any) -> Any:
    """Return a setting's value in its one plain form, with a user's code imported."""
    if type(value) is str:
        value = text = value.strip()
        if isinstance(DEFAULTS[name], bool):
            value = _SWITCHES.get(text.lower(), text)
        elif not isinstance(DEFAULTS[name], str):
            with suppress(ValueError):
                value = int(text)
    if name == "player":
        return named_player(value)
    value = (
        RULES[name].checked(value) if name in RULES else getattr(SearchFlags(**{name: value}), name)
    )
    return value.loaded() if isinstance(value, Plugin) else value


def _numbered(values: list[Any]) -> list[Any]:
    """Number the user's different functions that have one name, as two lambdas do."""
    objects = [value for value in values if isinstance(value, Plugin) and not value.was_imported]

    def numbered(plugin: Plugin) -> Plugin:
        namesakes = [other for other in objects if other.source == plugin.source]
        if all(other == plugin for other in namesakes):
            return plugin
        twin = type(plugin)(f"{plugin}#{namesakes.index(plugin) + 1}")
        twin.function = plugin.function
        return twin

    return [numbered(value) if value in objects else value for value in values]


def _cells(
    fixed: Settings, grids: Sequence[Grid], varied: list[str], check: bool
) -> dict[str, Work]:
    """Return the work for every combination of each grid's values, by the name of its folder."""
    if not varied:
        raise InputError("a sweep needs a setting to vary, such as draw with the values 1, 2, 3")
    if clash := [name for name in varied if name in fixed]:
        raise InputError(f"{clash[0]} is both varied and fixed: leave one of the two out")
    if sum(math.prod(map(len, grid.values())) for grid in grids) > MOST_CELLS:
        raise InputError(f"a sweep has at most {MOST_CELLS:,} cells: vary fewer values")
    searched = [name for name in (*fixed, *varied) if name not in (*RULES, "player")]
    cells: dict[str, Work] = {}
    for grid in grids:
        for values in product(*grid.values()):
            work = _work(fixed | dict(zip(grid, values, strict=True)), check)
            folder = _folder(work, varied)
            # A value may be the standard one, and a player is the same under any search flags.
            may_repeat = (not grids[0] and folder == next(iter(cells), None)) or (
                work.by_player and searched
            )
            if folder in cells and not may_repeat:
                raise InputError(f"the cell {folder} comes twice: give each value once")
            cells.setdefault(folder, work)
    if searched and all(work.by_player for work in cells.values()):
        raise InputError(f"{searched[0]} is the solver's, and does not apply to a player")
    return cells


def _work(stated: Settings, check: bool) -> Work:
    rules = rules_from({name: to for name, to in stated.items() if name in RULES})
    if (player := stated.get("player", SOLVER)) != SOLVER:
        return Work(rules, player=player)
    search = {name: to for name, to in stated.items() if name not in (*RULES, "player")}
    return Work(rules, SearchFlags(**search), check=check)


def _settings(work: Work, names: Sequence[str]) -> Settings:
    settings = DEFAULTS | work.rules.to_dict() | work.search | {"player": work.player}
    return {name: settings[name] for name in names}


def _folder(work: Work, varied: Sequence[str]) -> str:
    """Return a cell's name. It has its rules in full, so that sweeps in one folder share cells."""

    def named(name: str, value: object) -> str:
        if isinstance(value, Plugin):
            return f"{name} {Path(value).name} {_short_digest(value.source)}"
        if name in RULES:
            return RULES[name].words(value).removeprefix("game ")
        return f"{name.replace('_', '-')} {spelled(value)}"

    stated = overrides_of(work.rules)
    if work.by_player:
        stated["player"] = work.player
    else:
        stated |= {n: getattr(work.flags, n) for n in work.flags.to_dict() if n in varied}
    words = [named(name, value) for name, value in stated.items()]
    folder = quote("+".join(words).replace(" ", "-"), safe="+") or "standard"
    if len(folder) > _LONGEST_NAME:
        return f"{folder[:_LONGEST_NAME]}-{_short_digest(folder)}"
    return folder


def _short_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _in_stored_folders(folder: Path, cells: dict[str, Work], varied: list[str]) -> dict[str, Work]:
    """Rename the cells that the folder's sweep has under other names, as an older release's may."""
    stored = read_sweep(folder).cells if is_sweep(folder) else {}
    known = {repr(sorted(as_stored(settings).items())): name for name, settings in stored.items()}
    return {
        known.get(repr(sorted(as_stored(_settings(work, varied)).items())), name): work
        for name, work in cells.items()
    }


def _require_fit(folder: Path, fixed: Settings, varied: list[str]) -> None:
    """Refuse a folder of other files, or of a sweep with another fixed setting."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} cannot be the folder of a sweep: a file is in the way")
    if is_sweep(folder):
        stored = read_sweep(folder)
        old, new = (
            DEFAULTS | Rules(game=each.get("game", STANDARD.game)).to_dict() | as_stored(each)
            for each in (stored.fixed, fixed)
        )
        free = {*stored.varied, *varied, *BUDGET}
        if "game" in free:  # It brings its own rules.
            free |= RULES.keys() - {*stored.fixed, *fixed}
        for name in DEFAULTS:
            if old[name] != new[name] and name not in free:
                raise InputError(
                    f"{folder} holds a sweep with {name} {spelled(old[name], name)}, not "
                    f"{spelled(new[name], name)}. For a separate sweep, give another --out"
                )
    elif folder.is_dir():
        for path in sorted(folder.iterdir()):
            if not (path.name.startswith(".") or (path / MANIFEST).exists()):
                raise InputError(
                    f"{folder} is not a sweep and is not empty (it holds {quoted(path.name)}): "
                    f"give another --out"
                )
