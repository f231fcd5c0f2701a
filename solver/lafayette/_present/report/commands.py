"""The commands that give a report's results again."""

import shlex
from typing import Any

from lafayette._game.rules import as_flags
from lafayette._runs.manifest import POSITIONS, SEED_RANGE
from lafayette._runs.sample import Reading, Sample
from lafayette._runs.summary import Stats, summarize


def run_name(reading: Reading) -> str:
    """The folder's own name: a page is sent to others, who have no use for its path."""
    return reading.folder.resolve().name


def batch_commands(sample: Sample, stats: Stats) -> list[str]:
    names: list[str] = []
    commands = []
    for reading in sample.readings:
        name = run_name(reading)
        while name in names:
            name += "-2"
        names.append(name)
        own = stats if len(sample.readings) == 1 else summarize(Sample([reading.folder]))
        commands.append(_batch_command(reading, own, name))
    if len(names) > 1:
        commands.append(shlex.join(["lafayette", "stats", "--", *names]))
    return commands


def _batch_command(reading: Reading, stats: Stats, out: str) -> str:
    plan, rules = reading.plan, reading.manifest.rules
    check = 0 < stats.checked == stats.winnable
    if plan.kind == SEED_RANGE:
        deals = ["--seeds", stats.seeds or f"{plan.first}..{plan.last}"]
    elif plan.kind == POSITIONS and plan.file:
        deals = ["--positions", plan.file]
    else:
        keywords = ", ".join(f"{name}={value!r}" for name, value in stats.search.items())
        return (
            f"# In Python, where deals is {plan}:\n"
            f"lafayette.batch(deals, out={out!r}, rules=lafayette.{rules!r}, {keywords})"
        )
    flags = [*as_flags(rules), *_search_flags(stats.search), *["--check"] * check]
    return shlex.join(["lafayette", "batch", *deals, *flags, "--out", out])


def _search_flags(search: dict[str, Any]) -> list[str]:
    budget = ["--max-nodes", str(search["max_nodes"]), "--memory", str(search["memory"])]
    return [*budget, "--policy", search["policy"], *["--plain"] * search["plain"]]
