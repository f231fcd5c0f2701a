"""The commands that give a report's results again. A page is sent on, so they hold no path.

A run may be the work of many batches with different budgets, of which only the rows tell. It is
cut into stretches of deals, each of which is repeated by one batch for each of its budgets.
"""

import math
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

from lafayette._engine.flags import OPEN, WON
from lafayette._game.rules import RULES, rules_from
from lafayette._runs.commands import batch_command, command_line, without_folder
from lafayette._runs.manifest import SEED_RANGE, RunPlan
from lafayette._runs.rows import Rows
from lafayette._runs.sample import Reading, Sample
from lafayette._runs.summary import Stats, summarize, tally
from lafayette._runs.sweeps import SweepTable, spelled
from lafayette._statistics import CONFIDENCE

_MOST_STRETCHES = 20
_INEXACT = "# Not each deal gets the budget that it had: node counts and undecided deals may vary."

_Budget = tuple[int, int]  # Nodes and memory.


class _Stretch(NamedTuple):
    deals: int
    fewest_nodes: dict[_Budget, float]
    """For each budget, of the deals that it decided."""
    gave_up: set[_Budget]
    checked: set[bool]
    """Whether `--check` was given, by each deal that tells. Release 1 certified no loss."""

    @staticmethod
    def of(rows: Rows) -> "_Stretch":
        fewest: dict[_Budget, float] = {}
        gave_up, checked = set(), set()
        for (verdict, replayed, certified, nodes, memory), _ in tally(
            rows, "verdict", "checked", "certified", "max_nodes", "memory"
        ):
            given = (rows["max_nodes"] == nodes) & (rows["memory"] == memory)
            decided = rows["nodes"][given & (rows["verdict"] != OPEN)]
            fewest[nodes, memory] = decided.min() if len(decided) else math.inf
            if verdict == OPEN:
                gave_up.add((nodes, memory))
            elif verdict == WON or certified:
                checked.add(bool(replayed or certified))
        return _Stretch(len(rows), fewest, gave_up, checked)

    def then(self, later: "_Stretch") -> "_Stretch":
        fewest = self.fewest_nodes.copy()
        for budget, nodes in later.fewest_nodes.items():
            fewest[budget] = min(nodes, fewest.get(budget, nodes))
        gave_up, checked = self.gave_up | later.gave_up, self.checked | later.checked
        return _Stretch(self.deals + later.deals, fewest, gave_up, checked)

    @property
    def repeatable(self) -> bool:
        """Whether batches with its budgets, smallest first, leave each deal on its own budget."""
        budgets = sorted(self.fewest_nodes)
        return (
            all(self.fewest_nodes[larger] > smaller[0] for smaller, larger in pairwise(budgets))
            and self.gave_up <= {budgets[-1]}
            and len(self.checked) <= 1
        )


def solve_commands(sample: Sample, search: Mapping[str, Any]) -> list[str]:
    """With the largest budget, and with each run's own way of searching."""
    budget = {name: search[name] for name in ("max_nodes", "memory")}
    searches = (_search(reading) | budget for reading in sample.readings)
    return list(dict.fromkeys(command_line(["solve", "SEED"], sample.rules, s) for s in searches))


def batch_commands(sample: Sample, confidence: float) -> list[str]:
    """`sample` has been read, so each run's count is known."""
    runs = _by_name(sample)
    commands = [command for name, run in runs.items() for command in _repeating(run, name)]
    flags = ["--confidence", str(confidence)] * (confidence != CONFIDENCE)
    if len(runs) > 1 or flags:
        commands.append(shlex.join(["lafayette", "stats", *flags, "--", *runs]))
    return commands


def retry_commands(sample: Sample, stats: Stats) -> list[str]:
    return [
        batch_command(_deals(run), sample.rules, _search(run) | stats.larger_budget(), name)
        for name, run in _by_name(sample).items()
    ]


def _by_name(sample: Sample) -> dict[str, Reading]:
    runs: dict[str, Reading] = {}
    for reading in sample.readings:
        name = reading.name
        while name in runs:
            name += "-2"
        runs[name] = reading
    return runs


def _deals(reading: Reading) -> RunPlan:
    deals = reading.plan
    return replace(deals, file=deals.file and without_folder(deals.file))


def _search(reading: Reading) -> dict[str, Any]:
    search = reading.manifest.search
    return search | {"policy": without_folder(search["policy"])}


def _repeating(reading: Reading, out: str) -> Iterator[str]:
    rules, deals = reading.manifest.rules, _deals(reading)
    stretches = _stretches(reading, _MOST_STRETCHES if deals.kind == SEED_RANGE else 1)
    if not stretches:
        yield batch_command(deals, rules, _search(reading), out)
    first = deals.first
    for stretch in stretches:
        if not stretch.repeatable:
            yield _INEXACT
        if deals.kind == SEED_RANGE:
            deals = RunPlan.of_range(first, first + stretch.deals - 1)
            first += stretch.deals
        for nodes, memory in sorted(stretch.fewest_nodes):
            own = {"max_nodes": nodes, "memory": memory, "check": stretch.checked == {True}}
            yield batch_command(deals, rules, _search(reading) | own, out)


def _stretches(reading: Reading, most: int) -> list[_Stretch]:
    """Repeatable stretches, each as long as can be; or one of all the deals, if that needs more."""
    found: list[_Stretch] = []

    def add(rows: Rows) -> None:
        new = _Stretch.of(rows)
        longer = found[-1].then(new) if found else new
        if longer.repeatable or len(found) > most:
            found[-1:] = [longer]
        elif len(rows) == 1:
            found.append(new)
        else:
            add(rows[: len(rows) // 2])
            add(rows[len(rows) // 2 :])

    left = reading.counted  # The run may have grown since.
    for rows in Reading(reading.folder).blocks():
        if left > 0:
            add(rows[:left])
        left -= len(rows)
    return found if len(found) <= most else [reduce(_Stretch.then, found)]


class Recipe(NamedTuple):
    commands: list[str]
    retry: list[str]
    caveats: list[str]


def repeat_runs(sample: Sample, confidence: float, folder: str) -> Recipe:
    stats = summarize(sample, confidence)
    retry = retry_commands(sample, stats) if stats.next_commands else []
    return Recipe(batch_commands(sample, confidence), retry, [])


def repeat_sweep(table: SweepTable, folder: str) -> Recipe:
    sweep, rows = table.sweep, table.rows
    rules = rules_from({name: to for name, to in sweep.fixed.items() if name in RULES})
    search = {name: value for name, value in sweep.fixed.items() if name not in RULES}
    commands = []
    for grid in sweep.vary if rows and sweep.seeds else []:
        arguments = ["sweep", "--seeds", str(sweep.seeds)]
        for name, values in grid.items():
            arguments += ["--vary", f"{name.replace('_', '-')}={','.join(map(spelled, values))}"]
        commands.append(command_line(arguments, rules, search, "--out", folder))
    return Recipe(commands, table.next_commands, [])
