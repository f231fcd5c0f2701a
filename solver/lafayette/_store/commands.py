"""Writes commands: those that a run has recorded, and those that retry its undecided deals.

A recorded command goes on a page that is sent to others, so it names no folder of this machine.
A retry is printed in the user's own terminal, so it has the real paths.
"""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from lafayette._engine.flags import DEFAULT_FLAGS, MAX_MEMORY, MAX_NODES
from lafayette._game.rules import RULES, overrides_of
from lafayette._plugins import Plugin, distinct_name, shareable
from lafayette._store.manifest import POSITIONS, SEED_RANGE, Batch, Manifest, RunPlan, as_stored
from lafayette._store.sample import RunReader
from lafayette._store.sweep_file import Sweep, spelled


def recorded_batch(manifest: Manifest, batch: Batch) -> str:
    """Return the command that asks what this batch was asked, apart from its ``--out``."""
    plan = manifest.deals
    deals = RunPlan.of_range(batch.first, batch.last) if plan.kind == SEED_RANGE else plan
    settings = _settings(manifest) | batch.budget | {"check": batch.check, "resume": batch.resume}
    return shlex.join(["lafayette", "batch", *_shown_deals(deals), *_flags(settings)])


def recorded_sweep(sweep: Sweep, plan: RunPlan) -> str | None:
    """Return the command of the last sweep, apart from its ``--out``, if there was one."""
    if sweep.check is None or not sweep.has_command:
        return None
    flags = _flags(sweep.fixed | {"check": sweep.check})
    return shlex.join(["lafayette", "sweep", *_shown_deals(plan), *_varied(sweep), *flags])


def retry_batch(reader: RunReader, stats: Mapping[str, Any]) -> list[str]:
    """Return the command that searches a run's undecided deals again, if a command can."""
    settings = _settings(reader.manifest) | _retry_settings([reader], [stats])
    return _retry([reader], "batch", [*_flags(as_stored(settings)), "--out", str(reader.folder)])


def retry_sweep(
    sweep: Sweep, folder: str, readers: Sequence[RunReader], rows: Sequence[Mapping[str, Any]]
) -> list[str]:
    """Return the commands that search the undecided deals of a sweep's cells again."""
    if not sweep.has_command:
        undecided = (cell for cell in zip(readers, rows, strict=True) if cell[1]["unknown"])
        return [command for cell in undecided for command in retry_batch(*cell)]
    settings = as_stored(sweep.fixed) | _retry_settings(readers, rows)
    return _retry(readers, "sweep", [*_varied(sweep, True), *_flags(settings), "--out", folder])


def _retry(readers: Sequence[RunReader], command: str, arguments: list[str]) -> list[str]:
    manifests, first = [reader.manifest for reader in readers], readers[0]
    if any(batch.from_objects for manifest in manifests for batch in manifest.batches):
        return []
    if not all(plugin.is_importable for manifest in manifests for plugin in manifest.own_code):
        return []
    plan, pipe = first.plan, ""
    if plan.kind != SEED_RANGE and not plan.path:  # The deals came from Python or from a pipe.
        if plan.kind == POSITIONS or not first.complete:
            return []
        pipe = f"{shlex.join(['lafayette', 'export', str(first.folder)])} | "
    return [pipe + shlex.join(["lafayette", command, *_deals(plan, plan.path or "-"), *arguments])]


def _retry_settings(
    readers: Sequence[RunReader], summaries: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Return a larger budget than these runs have had, and check only if they did."""
    nodes, memory, check = DEFAULT_FLAGS.max_nodes, 1, True
    for stats in (stats for stats in summaries if stats["search"]):
        nodes = max(nodes, 10 * stats["search"]["max_nodes"])
        memory = max(memory, stats["search"]["memory"])
        if "memory-limit" in stats["methods"]["unknown"]:
            memory = max(memory, 4 * stats["search"]["memory"], DEFAULT_FLAGS.memory)
        check &= stats["checked"] + stats["certified"] == stats["winnable"] + stats["unwinnable"]
    last_batches = (batch for reader in readers for batch in reader.manifest.batches[-1:])
    return {
        "max_nodes": min(nodes, MAX_NODES),
        "memory": min(memory, MAX_MEMORY),
        "check": check and all(batch.check is not False for batch in last_batches),
        "resume": any(reader.manifest.own_code for reader in readers),
    }


def _settings(manifest: Manifest) -> dict[str, Any]:
    return overrides_of(manifest.rules) | (manifest.search or {"player": manifest.player})


def _flags(settings: Mapping[str, Any]) -> list[str]:
    flags = []
    for name, value in settings.items():
        flag = f"--{name.replace('_', '-')}"
        if name in RULES and RULES[name].is_switch:
            flags.append(f"--{RULES[name].words(value)}")
        elif name == "check":
            flags += [] if value else ["--no-check"]
        elif isinstance(value, bool):
            flags += [flag] if value else []
        else:
            flags += [flag, spelled(value, name)]
    return flags


def _varied(sweep: Sweep, with_paths: bool = False) -> list[str]:
    def typed(name: str, value: object, values: list[Any]) -> str:
        if isinstance(value, Plugin):
            return value.source if with_paths else distinct_name(value, values)
        return spelled(value, name)

    arguments = ["--one-at-a-time"] if sweep.one_at_a_time else []
    for name, values in (pair for grid in sweep.vary for pair in grid.items()):
        listed = ",".join(typed(name, value, values) for value in values)
        arguments += ["--vary", f"{name.replace('_', '-')}={listed}"]
    return arguments


def _shown_deals(plan: RunPlan) -> list[str]:
    return _deals(plan, shareable(plan.file) if plan.path and plan.file else "-")


def _deals(plan: RunPlan, file: str) -> list[str]:
    if plan.kind == SEED_RANGE:
        return ["--seeds", f"{plan.first}..{plan.last}"]
    return ["--positions" if plan.kind == POSITIONS else "--seeds-from", file]
