"""`sweep`: a run for each combination of settings, all on the same seeds."""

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
from lafayette._game.rules import RULES, STANDARD, Rules, differences, rules_from
from lafayette._jobs.batch import run_batch
from lafayette._jobs.deals import Deals, deals_of, valid_rules
from lafayette._jobs.pool import notify
from lafayette._jobs.work import Work, named_player
from lafayette._jobs.writer import manifest_for
from lafayette._plugins import Plugin, UserCallable
from lafayette._statistics import CONFIDENCE, valid_confidence
from lafayette._store.manifest import BUDGET, MANIFEST, SEED_RANGE, SOLVER, without_folder
from lafayette._store.sweep_folder import (
    DEFAULTS,
    Grid,
    Settings,
    Sweep,
    flat_rows,
    is_sweep,
    listing,
    read_sweep,
    spelled,
    sweep_table,
)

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
    confidence: float = CONFIDENCE,
    **search: Any,
) -> "pd.DataFrame":
    """Solve the seeds under every combination of the values in `vary`, and give a row for each.

    `vary` maps names of rules, search flags or ``player`` to their values; a list of such maps
    gives the combinations of each in turn. `one_at_a_time` gives the standard cell, and then each
    value by itself. `rules`, `player` and the search flags hold for all. Each cell is a run within
    `out`, and goes on as `batch` does. Differences are from the first row.
    """
    import pandas as pd

    confidence, rules = valid_confidence(confidence), valid_rules(rules) or STANDARD
    maps: Sequence[Any] = vary if isinstance(vary, list | tuple) else [vary]
    if not all(isinstance(each, Mapping) for each in maps):
        raise InputError(f'vary maps settings to values, as {{"draw": [1, 3]}}, not {quoted(vary)}')
    fixed: Settings = {"game": rules.game} if rules.game != STANDARD.game else {}
    fixed |= differences(rules) | search | ({} if player is None else {"player": player})
    grids = grids_of([each.items() for each in maps], one_at_a_time)
    run_sweep(Path(out), deals_of(seeds), fixed, grids, bool(check), workers, scheduler)
    table = sweep_table(Path(out), confidence)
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
) -> None:
    """Do the batch of each cell. All that can be refused is refused before a file is written."""
    if deals.positions:
        raise InputError("a sweep takes seeds, not positions, since a position has its own rules")
    if unknown := [name for name in fixed if name not in DEFAULTS]:
        raise InputError(f"there is no setting {quoted(unknown[0])}")
    fixed, plan = {name: _checked(name, value) for name, value in fixed.items()}, deals.plan
    varied = list(dict.fromkeys(name for grid in grids for name in grid))
    cells = _cells(fixed, grids, varied, check)
    asked = Sweep(
        f"{plan.first}..{plan.last}" if plan.kind == SEED_RANGE else None,
        fixed,
        list(grids),
        {name: {key: _settings(work)[key] for key in varied} for name, work in cells.items()},
    )
    _require_fit(folder, asked)
    for name, work in cells.items():
        manifest_for(folder / name, work.manifest(plan))
    with listing(folder, asked):
        for number, (name, work) in enumerate(cells.items(), 1):
            notify(f"Cell {number} of {len(cells)}: {name}")
            run_batch(folder / name, deals, work, workers, scheduler, counts_all=False)


def grids_of(maps: Iterable[Iterable[tuple[str, Any]]], one_at_a_time: bool) -> list[Grid]:
    """Checked settings with their values. A name may be spelled as its flag, a value as typed."""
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
        grid[name] = _told_apart(
            [_checked(name, value) for value in islice(values, MOST_CELLS + 1)]
        )
        if not grid[name]:
            raise InputError(f"give at least one value for {name}")
    return grid


def _checked(name: str, value: Any) -> Any:
    """A setting's value in its one plain form. A user's code is loaded, as it is now."""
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


def _told_apart(values: list[Any]) -> list[Any]:
    """Rename users' code that would go by one name, as two lambdas would."""

    def renamed(code: Plugin) -> Plugin:
        alike = [v for v in values if isinstance(v, Plugin) and spelled(v) == spelled(code)]
        if len(paths := {Path(each).absolute() for each in alike}) > 1:  # In other folders.
            return code.renamed(os.path.relpath(code, os.path.commonpath(paths)))
        if len({each.digest for each in alike}) > 1:
            return code.renamed(f"{code}#{code.digest[:6]}")
        return code

    return [renamed(value) if isinstance(value, Plugin) else value for value in values]


def _cells(
    fixed: Settings, grids: Sequence[Grid], varied: list[str], check: bool
) -> dict[str, Work]:
    """Every combination of each grid's values, by the name of its folder."""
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
            if (folder := _folder(work, varied)) in cells and _settings(cells[folder]) != _settings(
                work
            ):
                folder += f"+{len(cells) + 1}"  # Equal code, in two files of one name.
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


def _settings(work: Work) -> Settings:
    return work.rules.to_dict() | work.flags.to_dict() | {"player": str(work.player)}


def _folder(work: Work, varied: Sequence[str]) -> str:
    """A cell's name. It has its rules in full, so that the sweeps of one folder share their cells.

    A user's code is named with its digest, so that an edit gives a new cell.
    """

    def named(name: str, value: object) -> str:
        if isinstance(value, Plugin):
            return f"{name} {without_folder(value).partition('#')[0]} {value.digest[:8]}"
        if name in RULES:
            return RULES[name].words(value)
        return f"{name.replace('_', '-')} {spelled(value)}"

    stated = differences(work.rules)
    if work.by_player:
        stated["player"] = work.player
    else:
        stated |= {n: getattr(work.flags, n) for n in work.flags.to_dict() if n in varied}
    words = [work.rules.game] * (work.rules.game != STANDARD.game)
    words += [named(name, value) for name, value in stated.items()]
    folder = quote("+".join(words).replace(" ", "-"), safe="+") or "standard"
    if len(folder) > _LONGEST_NAME:
        return f"{folder[:_LONGEST_NAME]}-{hashlib.sha256(folder.encode()).hexdigest()[:8]}"
    return folder


def _require_fit(folder: Path, asked: Sweep) -> None:
    """Refuse a folder of other files, or of a sweep with another fixed setting."""
    if is_sweep(folder):
        stored = read_sweep(folder)
        old, new = DEFAULTS | stored.fixed, DEFAULTS | asked.fixed
        for name in DEFAULTS:
            if old[name] != new[name] and name not in (*stored.varied, *asked.varied, *BUDGET):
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
