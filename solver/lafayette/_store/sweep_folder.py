"""A sweep's folder: the file that lists its cells, their table, and the commands that made them."""

import json
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from lafayette._engine.flags import DEFAULT_FLAGS
from lafayette._errors import InputError, quoted
from lafayette._formats.narration import counted
from lafayette._game.deals import parse_seed_range
from lafayette._game.rules import RULES, STANDARD, UNLIMITED, Rules, differences
from lafayette._statistics import CONFIDENCE
from lafayette._store import commands
from lafayette._store.commands import Recipe, shown_path
from lafayette._store.manifest import (
    BUDGET,
    MANIFEST,
    SOLVER,
    SWEEP,
    Batch,
    stored_format,
    write_json,
)
from lafayette._store.sample import CombinedRuns, RunReader
from lafayette._store.summary import UNDECIDED_WARNING, Stats, compare, contradictions, summarize

FORMAT = 1

Settings = dict[str, Any]
Grid = dict[str, list[Any]]

DEFAULTS: Settings = STANDARD.to_dict() | DEFAULT_FLAGS.to_dict() | {"player": SOLVER}

# A row's fields that compare it with the first: what `compare` calls each, and the first row's own.
_PAIRED = {
    "difference": ("difference", 0.0),
    "difference_low": ("low", 0.0),
    "difference_high": ("high", 0.0),
    "difference_lead": ("lead", "rate"),
    "difference_unknown": ("unknown", 0),
    "gained": ("only_a", 0),
    "given_up": ("only_b", 0),
    "effort": ("effort", None),
}
_EFFORT = {
    "nodes_difference": "difference",
    "nodes_difference_low": "low",
    "nodes_difference_high": "high",
    **{f"nodes_{name}": name for name in ("ratio", "ratio_low", "ratio_high")},
}


@dataclass(frozen=True)
class Sweep:
    """What ``sweep.json`` holds."""

    seeds: str | None
    """As ``A..B``, or None for a list of seeds."""
    fixed: Settings
    """What was stated for all the cells."""
    vary: list[Grid]
    cells: dict[str, Settings]
    """By the name of its folder, each cell's value of every varied setting."""

    @property
    def varied(self) -> list[str]:
        return list(dict.fromkeys(name for grid in self.vary for name in grid))

    @property
    def one_at_a_time(self) -> bool:
        first, *others = self.vary
        return not first and [[name] for name in self.varied] == [list(grid) for grid in others]


@dataclass(frozen=True)
class SweepTable:
    sweep: Sweep
    folder: Path
    rows: list[Stats]
    """One for each cell that has a counted deal. Differences are from the first."""
    readings: list[RunReader]
    """The run of each row."""
    warnings: list[str]

    @property
    def next_commands(self) -> list[str]:
        """The command that retries the undecided deals, if they set the width of an interval."""
        return _retry(self, str(self.folder), is_local=True)


def is_sweep(folder: Path) -> bool:
    return (folder / SWEEP).is_file()


def is_one_sweep(folders: Sequence[Path]) -> bool:
    """Whether the folders are a sweep, and not runs. Refuses a sweep among other folders."""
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
    write_json(folder / SWEEP, {"program": "lafayette", "format": FORMAT, **vars(sweep)})


def read_sweep(folder: Path) -> Sweep:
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
    """Count each cell, on the sweep's seeds alone, although its run may hold more."""
    sweep = read_sweep(folder)
    seeds = parse_seed_range(sweep.seeds) if sweep.seeds else None
    rows, samples = list[Stats](), list[CombinedRuns]()
    about: dict[str, list[str]] = {}  # The rows that each warning is about.
    for name, settings in sweep.cells.items():
        if not (folder / name / MANIFEST).exists():
            continue
        sample = CombinedRuns([folder / name], within=seeds)
        if not (stats := summarize(sample, confidence)).deals:
            continue
        row = Stats(settings=settings, run=str(folder / name), **stats)
        paired = compare(sample, samples[0], confidence, (row, rows[0])) if rows else None
        row.update({n: paired[key] if paired else own for n, (key, own) in _PAIRED.items()})
        rows.append(row)
        samples.append(sample)
        found = stats.warnings + contradictions(sample, samples[0], row.gained, row.given_up)
        if row.difference_lead == "range" and "range" not in (row.lead, rows[0].lead):
            found.append(UNDECIDED_WARNING)
        for text in found + _outgrown(row):
            if {*BUDGET} & {*settings}:  # The cell stands for its budget, and is not retried.
                text = text.partition(". Retry")[0]
            about.setdefault(text, []).append(row_label(sweep, row))
    warnings = [
        text if len(names) == len(rows) else f"{'; '.join(names)}: {text}"
        for text, names in about.items()
    ]
    if missing := len(sweep.cells) - len(rows):
        warnings.insert(
            0, f"the sweep is unfinished, with {counted(missing, 'cell')} not yet begun"
        )
    return SweepTable(sweep, folder, rows, [sample.readings[0] for sample in samples], warnings)


def _outgrown(row: Stats) -> list[str]:
    """A warning if a cell that stands for a budget has since been given a larger one."""
    return [
        f"some of its deals were searched again with --{name.replace('_', '-')} {row.search[name]}"
        for name in BUDGET
        if row.search and row.search[name] > row.settings.get(name, row.search[name])
    ]


def spelled(value: object, name: str = "") -> str:
    """A setting's value as `--vary` takes it, with a user's file as others may see it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict) or (name == "meet" and value is None):
        return RULES["meet"].text(value)
    return UNLIMITED if value is None else shown_path(str(value))


def value_label(sweep: Sweep, name: str, value: object) -> str:
    """A varied value as `spelled` gives it, with as much of a path as tells it from the others."""
    text = spelled(value, name)
    values = (cell[name] for cell in sweep.cells.values())
    alike = {other for other in values if isinstance(other, str) and spelled(other) == text}
    if len(alike) < 2:
        return text
    shared = os.path.commonpath([Path(other).absolute() for other in alike])
    return os.path.relpath(str(value), shared)


def row_label(sweep: Sweep, row: Stats) -> str:
    """A row's name: its value of each varied setting, or only those that are not standard."""

    def named(name: str) -> str:
        return f"{name.replace('_', '-')} {value_label(sweep, name, row.settings[name])}"

    if len(sweep.vary) == 1:
        return ", ".join(map(named, row.settings))
    changed = differences(Rules(**row.rules))
    words = [
        RULES[name].flag if name in changed and RULES[name].is_switch else named(name)
        for name, to in row.settings.items()
        if name in changed or (to != DEFAULTS.get(name) and (name == "game" or name not in RULES))
    ]
    return ", ".join(words) or "standard" + " Lafayette" * ("game" in row.settings)


def flat_rows(table: SweepTable) -> list[dict[str, Any]]:
    """The rows unrounded, with one plain value a column."""
    has_players = any(row.by_player for row in table.rows)
    counts = ("wins", "losses") if has_players else ("winnable", "unwinnable")
    figures = "unknown", "rate", "low", "high", "confidence", *list(_PAIRED)[:-1], "checked"
    return [
        {n: spelled(to) if isinstance(to, dict) else to for n, to in row.settings.items()}
        | {"lead": row.lead, "deals": row.deals, counts[0]: row.wins, counts[1]: row.losses}
        | {name: row.get(name) for name in (*figures, "certified", "nodes")}
        | {name: row.effort and row.effort[key] for name, key in _EFFORT.items()}
        | {"seeds": row.seeds, "max_nodes": row.search and row.search["max_nodes"]}
        | {"rules": str(Rules(**row.rules)), "run": row.run}
        for row in table.rows
    ]


def repeat_sweep(table: SweepTable, folder: str) -> Recipe:
    """The commands for a report on a sweep, which write within `folder`."""
    if not table.rows:
        return Recipe([], [], [])
    solved = [
        (row, reading, commands.steps_of(reading))
        for row, reading in zip(table.rows, table.readings, strict=True)
        if not row.by_player
    ]
    plan, varied = table.readings[0].plan, table.sweep.varied
    budgets_varied = [name for name in BUDGET if name in varied]
    whole = Batch(plan.first, plan.last, {}, True, "")

    def as_sweep(step: Batch) -> Batch:
        budget = {name: to for name, to in step.budget.items() if name not in varied}
        return replace(step, budget=budget, version="")

    def follows(row: Stats, history: list[Batch], steps: list[Batch]) -> bool:
        """Whether these sweeps do to a cell what its own batches did, and nothing more."""
        own, later = list(map(as_sweep, history)), steps[len(history) :]
        would_change = row.unknown or (row.unchecked and any(step.check for step in later))
        stated = all(step.budget[n] == row.settings[n] for step in history for n in budgets_varied)
        return stated and own == steps[: len(own)] and not (later and would_change)

    longest = max([history for *_, history in solved] or [[whole]], key=len)
    steps = list(map(as_sweep, longest))
    batches = []
    is_whole = all((step.first, step.last) == (whole.first, whole.last) for step in steps)
    if not is_whole or not all(follows(row, history, steps) for row, _, history in solved):
        # The cells went their own ways. After their batches, the least sweep changes nothing.
        budgets = [as_sweep(step).budget for *_, history in solved for step in history]
        least = {name: min(budget[name] for budget in budgets) for name in budgets[0]}
        steps = [replace(whole, budget=least, check=not any(row.unchecked for row in table.rows))]
        batches = [
            commands.batch_command(reading, step, f"{folder}/{reading.folder.name}")
            for row, reading, history in solved
            if not follows(row, history, steps)
            for step in history
        ]
    caveats = commands.caveats_of(table.readings)
    if len(table.rows) < len(table.sweep.cells) or not all(row.complete for row in table.rows):
        caveats.append("The commands do the whole sweep, and this one is unfinished.")
    sweeps = [_sweep_command(table, step, folder, is_local=False) for step in steps]
    if sweeps[-1].startswith("python"):  # It prints a DataFrame.
        flags = ["--confidence", str(table.rows[0].confidence)] * ("confidence" in sweeps[-1])
        sweeps.append(shlex.join(["lafayette", "stats", folder, *flags]))
    return Recipe(
        batches + sweeps, _retry(table, shown_path(table.folder), is_local=False), caveats
    )


def _retry(table: SweepTable, out: str, *, is_local: bool) -> list[str]:
    leads = [lead for row in table.rows for lead in (row.lead, row.difference_lead)]
    if "range" not in leads or {*BUDGET} & {*table.sweep.varied}:
        return []  # A retry would change what a cell stands for.
    step = commands.retry_step(table.readings, (row for row in table.rows if not row.by_player))
    return [_sweep_command(table, step, out, is_local=is_local)]


def _sweep_command(table: SweepTable, step: Batch, out: str, *, is_local: bool) -> str:
    """The sweep on the budget of `step`. Only Python can give any list of grids."""
    sweep, first = table.sweep, table.readings[0]
    rules = Rules(**{name: to for name, to in sweep.fixed.items() if name in RULES})
    search = next((run.manifest.search for run in table.readings if run.manifest.search), {})
    settings = {name: to for name, to in (search | step.budget).items() if name not in sweep.varied}
    settings |= {"player": sweep.fixed["player"]} if "player" in sweep.fixed else {}
    settings["check"] = step.check
    if (confidence := table.rows[0].confidence) != CONFIDENCE:
        settings["confidence"] = confidence
    if not is_local:
        rules, settings = commands.for_others(rules, settings)

    def typed(name: str, value: object) -> str:
        return value if is_local and isinstance(value, str) else value_label(sweep, name, value)

    if len(sweep.vary) > 1 and not sweep.one_at_a_time:
        vary = [{n: [typed(n, to) for to in grid[n]] for n in grid} for grid in sweep.vary]
        seeds = f"range({first.plan.first}, {first.plan.last + 1})"
        seeds = seeds if sweep.seeds else str(commands.few_seeds(first) or "SEEDS")
        stated = {"game": rules.game} | differences(rules)
        keywords = "".join(f", {name}={value!r}" for name, value in settings.items())
        call = f"sweep({seeds}, {vary}, {out!r}, rules=Rules(**{stated}){keywords})"
        return shlex.join(
            ["python", "-c", f"from lafayette import *; print({call})".replace("'", '"')]
        )
    arguments = ["sweep", *["--one-at-a-time"] * sweep.one_at_a_time]
    for name, values in (pair for grid in sweep.vary for pair in grid.items()):
        listed = ",".join(typed(name, value) for value in values)
        arguments += ["--vary", f"{name.replace('_', '-')}={listed}"]
    words = shlex.split(commands.command_line(arguments, rules, settings, "--out", out))
    return commands.on_deals(first, first.plan, words, is_local=is_local)
