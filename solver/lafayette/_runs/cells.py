"""The cells of a sweep: from the settings as they were given, to rules, flags and a folder."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any, NamedTuple
from urllib.parse import quote

from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._game.rules import RULES, STANDARD, Rules, differences, rules_from
from lafayette._runs.sweeps import DEFAULTS, Settings, spelled

Grid = dict[str, list[Any]]

MOST_CELLS = 1000

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Cell(NamedTuple):
    rules: Rules
    flags: SearchFlags

    @staticmethod
    def of(stated: Settings) -> "Cell":
        rules = rules_from({name: stated[name] for name in stated if name in RULES})
        return Cell(rules, SearchFlags(**{n: stated[n] for n in stated if n not in RULES}).loaded())

    @property
    def settings(self) -> Settings:
        return self.rules.to_dict() | self.flags.to_dict()

    def folder(self, varied: Sequence[str]) -> str:
        """Named for its rules in full, so that the sweeps of one folder share their cells."""
        words = [self.rules.game] * (self.rules.game != STANDARD.game)
        words += [RULES[name].words(value) for name, value in differences(self.rules).items()]
        search = self.flags.to_dict().items()
        words += [
            f"{name.replace('_', '-')} {spelled(to)}" for name, to in search if name in varied
        ]
        return quote("+".join(words).replace(" ", "-"), safe="+") or "standard"


def grid_of(vary: Iterable[tuple[str, Any]]) -> Grid:
    """Names may be spelled as flags are, and values as they are typed."""
    grid: Grid = {}
    for given, values in vary:
        name = str(given).strip().lower().lstrip("-").replace("-", "_")
        if name not in DEFAULTS:
            names = ", ".join(name.replace("_", "-") for name in DEFAULTS)
            raise InputError(f"cannot vary {quoted(given)}; the settings are {names}")
        if name in grid:
            raise InputError(f"{name} is varied twice: give its values as one list")
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"give a list of values for {name}, not {quoted(values)}")
        grid[name] = [_value(name, value) for value in islice(values, MOST_CELLS + 1)]
        if not grid[name]:
            raise InputError(f"give at least one value for {name}")
    return grid


def _value(name: str, value: object) -> object:
    if isinstance(value, str):
        value = text = value.strip()
        if isinstance(DEFAULTS[name], bool):
            value = _SWITCHES.get(text.lower(), text)
        elif not isinstance(DEFAULTS[name], str):
            with suppress(ValueError):
                value = int(text)
    return value


def cells_of(fixed: Settings, grids: Sequence[Grid]) -> dict[str, Cell]:
    """Every combination of each grid's values, by the name of its folder."""
    varied = [name for grid in grids for name in grid]
    if not varied:
        raise InputError("a sweep needs a setting to vary, such as draw with the values 1, 2, 3")
    if clash := [name for name in varied if name in fixed]:
        raise InputError(f"{clash[0]} is both varied and fixed: leave one of the two out")
    if sum(math.prod(map(len, grid.values())) for grid in grids) > MOST_CELLS:
        raise InputError(f"a sweep has at most {MOST_CELLS:,} cells: vary fewer values")
    cells: dict[str, Cell] = {}
    for grid in grids:
        for values in product(*grid.values()):
            cell = Cell.of(fixed | dict(zip(grid, values, strict=True)))
            if (folder := cell.folder(varied)) in cells:
                raise InputError(f"the cell {folder} comes twice: give each value once")
            cells[folder] = cell
    return cells


def as_stored(stated: Mapping[str, Any]) -> Settings:
    """With plain values, and a policy by its name."""
    return {name: Cell.of({name: value}).settings[name] for name, value in stated.items()}
