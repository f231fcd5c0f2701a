"""The commands that make a run again, or retry its undecided deals, from the run's own record."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from lafayette._engine.flags import DEFAULT_FLAGS, MAX_MEMORY, MAX_NODES, OPEN
from lafayette._game.rules import Rules, as_flags
from lafayette._statistics import CONFIDENCE
from lafayette._store.manifest import (
    BUDGET,
    POSITIONS,
    SEED_RANGE,
    Batch,
    RunPlan,
    budget_of,
    without_folder,
)
from lafayette._store.parts import labels, name_codes, tally
from lafayette._store.sample import CombinedRuns, RunReader
from lafayette._version import __version__

_MOST_SEEDS_SHOWN = 200
_LOADABLE = re.compile(r"(?!__main__:).+:[\w.]+")


class Recipe(NamedTuple):
    """The commands on a report. A page is sent on, so they name no folder of this machine."""

    commands: list[str]
    """Run in order, they give the report's figures, in a folder of their own."""
    retry: list[str]
    """They search the undecided deals of the original again."""
    caveats: list[str]
    """What the commands need, and where their figures may differ."""


def shown_path(path: str | Path) -> str:
    """A path as others may see it: from the current folder if it lies within, or its last part."""
    text = str(path)
    if not PureWindowsPath(text).anchor and ".." not in PureWindowsPath(text).parts:
        return text
    whole = Path(text).resolve()
    if Path.cwd() in whole.parents and Path.cwd().name:
        return str(whole.relative_to(Path.cwd()))
    return without_folder(str(whole))


def command_line(
    arguments: list[str], rules: Rules, settings: Mapping[str, Any], *last: str
) -> str:
    """A command with the rules' flags and one for each setting. Checking needs none."""
    flags = as_flags(rules)
    for name, value in settings.items():
        if name == "check":
            flags += ["--no-check"] * (not value)
        elif value is not False:
            flags += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return shlex.join(["lafayette", *arguments, *flags, *last])


def on_deals(reading: RunReader, deals: RunPlan, words: list[str], *, is_local: bool) -> str:
    """The line that runs ``lafayette`` with these words on some of a run's deals."""
    file = deals.path and deals.file
    if deals.kind == SEED_RANGE:
        source, before = ["--seeds", f"{deals.first}..{deals.last}"], ""
    elif (seeds := few_seeds(reading)) and not (file and is_local):
        source, before = ["--seeds-from", "-"], f"echo {' '.join(map(str, seeds))} | "
    else:
        name = (file if is_local else shown_path(file)) if file else "FILE"
        source, before = ["--positions" if deals.kind == POSITIONS else "--seeds-from", name], ""
    return before + shlex.join([*words[:2], *source, *words[2:]])


def few_seeds(reading: RunReader) -> list[int]:
    """The seeds of a short list, which can stand in the command itself."""
    plan = reading.plan
    if plan.kind == POSITIONS or plan.count > _MOST_SEEDS_SHOWN or not reading.complete:
        return []
    return [seed for rows in reading.blocks() for seed in labels(rows)]


def batch_command(reading: RunReader, step: Batch, out: str, *, is_local: bool = False) -> str:
    """The command of one batch of a run. Unless it `is_local`, it shows paths as others may."""
    manifest, plan = reading.manifest, reading.plan
    settings = manifest.search | step.budget | {"check": step.check}
    settings = {"player": manifest.player} if manifest.by_player else settings
    rules = manifest.rules
    if not is_local:
        rules, settings = for_others(rules, settings)
    deals = RunPlan.of_range(step.first, step.last) if plan.kind == SEED_RANGE else plan
    words = shlex.split(command_line(["batch"], rules, settings, "--out", out))
    return on_deals(reading, deals, words, is_local=is_local)


def for_others(rules: Rules, settings: Mapping[str, Any]) -> tuple[Rules, dict[str, Any]]:
    """Rules and settings with each user's file as `shown_path` gives it."""
    if isinstance(meet := rules.meet, str):
        rules = replace(rules, meet=shown_path(meet))
    return rules, {n: shown_path(to) if isinstance(to, str) else to for n, to in settings.items()}


def steps_of(reading: RunReader) -> list[Batch]:
    """The recorded batches that bear on the counted deals, cut down to those. It has been read."""
    plan, steps = reading.plan, list[Batch]()
    last = (
        plan.first + (reading.counted or plan.count) - 1 if plan.kind == SEED_RANGE else plan.last
    )
    begun = Batch(plan.first, plan.last, budget_of(reading.manifest.search), True, __version__)
    for batch in reading.manifest.batches or [begun]:
        batch = replace(batch, first=max(batch.first, plan.first), last=min(batch.last, last))
        if batch.first <= batch.last:
            steps += _inferred(reading, batch) if batch.check is None else [batch]
    return [step for number, step in enumerate(steps) if [step] != steps[number + 1 : number + 2]]


def _inferred(reading: RunReader, batch: Batch) -> list[Batch]:
    """For a run that kept no record: a batch for each budget of its rows, the smallest first."""
    budgets, check = set[tuple[int, ...]](), True
    for rows in reading.blocks():
        old = rows.compress(rows["version"] != name_codes([__version__])[0])
        old = rows if batch.version == __version__ else old
        budgets |= {budget for budget, _ in tally(old, *BUDGET)}
        check &= bool((rows["checked"] | rows["certified"] | (rows["verdict"] == OPEN)).all())
    found = [dict(zip(BUDGET, budget, strict=True)) for budget in sorted(budgets)]
    return [replace(batch, budget=budget, check=check) for budget in found or [batch.budget]]


def retry_step(readings: Sequence[RunReader], summaries: Iterable[Mapping[str, Any]]) -> Batch:
    """A batch on a larger budget than these runs have had, which checks if they did."""
    nodes, memory, check = DEFAULT_FLAGS.max_nodes, 1, True
    for stats in summaries:
        nodes = max(nodes, 10 * stats["search"]["max_nodes"])
        memory = max(memory, stats["search"]["memory"])
        if "memory-limit" in stats["methods"]["unknown"]:
            memory = max(memory, 4 * stats["search"]["memory"], DEFAULT_FLAGS.memory)
        check &= stats["checked"] + stats["certified"] == stats["winnable"] + stats["unwinnable"]
    check &= all(batch.check is not False for r in readings for batch in r.manifest.batches[-1:])
    budget = {"max_nodes": min(nodes, MAX_NODES), "memory": min(memory, MAX_MEMORY)}
    return Batch(readings[0].plan.first, readings[0].plan.last, budget, check, __version__)


def retry_commands(
    sample: CombinedRuns, stats: Mapping[str, Any], *, is_local: bool = True
) -> list[str]:
    """For each run, the batch that searches its undecided deals again."""
    return [
        batch_command(
            run,
            retry_step([run], [stats]),
            str(run.folder) if is_local else shown_path(run.folder),
            is_local=is_local,
        )
        for run in sample.readings
    ]


def repeat_runs(sample: CombinedRuns, stats: Mapping[str, Any], folder: str) -> Recipe:
    """The commands for a report with these statistics, which write to `folder` or within it."""
    runs = sample.readings
    outs = [f"{folder}/{n}" for n in range(1, len(runs) + 1)] if runs[1:] else [folder]
    commands = [
        batch_command(run, step, out)
        for run, out in zip(runs, outs, strict=True)
        for step in steps_of(run)
    ]
    flags = ["--confidence", str(stats["confidence"])] * (stats["confidence"] != CONFIDENCE)
    if runs[1:] or flags:
        commands.append(shlex.join(["lafayette", "stats", *outs, *flags]))
    retry = retry_commands(sample, stats, is_local=False) if stats["lead"] == "range" else []
    return Recipe(commands, retry, caveats_of(runs))


def caveats_of(readings: Sequence[RunReader]) -> list[str]:
    """Sentences on what the runs' commands need, and on why their figures may differ."""
    found = []
    for reading in readings:
        manifest, plan, batches = reading.manifest, reading.plan, reading.manifest.batches
        names = manifest.player, manifest.search.get("policy"), manifest.rules.meet
        for name in (shown_path(name) for name in names if isinstance(name, str) and ":" in name):
            step = (
                "must be at hand" if _LOADABLE.fullmatch(name) else "must first get a module:name"
            )
            found.append(f"The code of {name} {step}.")
        if plan.kind != SEED_RANGE and not few_seeds(reading):
            file = shown_path(plan.file) if plan.path and plan.file else "FILE"
            found.append(f"{file} must hold {str(plan).replace('a list of', 'the run’s')}.")
        if plan.kind != SEED_RANGE and not reading.complete:
            found.append("The commands do all the deals of the list, and this run has only some.")
        if len(batches) > 1 and not all(batch.finished for batch in batches):
            found.append("A batch was stopped early, so repeating it may decide more deals.")
        if any(batch.check is None for batch in batches) and steps_of(reading)[1:]:
            found.append("The run has no record of which deals had which budget.")
        if others := sorted({batch.version for batch in batches} - {__version__}):
            found.append(f"Nodes and undecided deals may differ from those of release {others[0]}.")
    return list(dict.fromkeys(found))
