"""The statistics of a sample: counted a block at a time, as fields and as text."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from lafayette._engine.flags import DEFAULT_FLAGS, MAX_MEMORY, MAX_NODES, VERDICTS, WINNABLE
from lafayette._runs.commands import batch_command
from lafayette._runs.manifest import SEED_RANGE
from lafayette._runs.rows import NAMES, Rows
from lafayette._runs.sample import Sample
from lafayette._statistics import CONFIDENCE, interval, lead_of, valid_confidence
from lafayette._worded import Worded

UNDECIDED_WARNING = (
    "undecided deals, and not sampling, set the interval's width, so more deals would add little. "
    "Retry them with a larger --max-nodes"
)


class Fields(dict[str, Any]):
    """The JSON output as a dict, whose fields are attributes too."""

    next_commands: Sequence[str] = ()
    """What the last warning advises. They name local paths, so they are no field."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Stats(Worded, Fields):
    """The fields of ``stats --json``. Printed, it is what ``stats`` prints."""

    _words = "estimates:stats"

    @property
    def wins(self) -> int:
        return int(self.winnable)

    @property
    def losses(self) -> int:
        return int(self.unwinnable)

    @property
    def by_player(self) -> bool:
        return bool(self.player != "thoughtful")

    @property
    def all_checked(self) -> bool:
        """Whether `--check` was used throughout. Release 1 checked only the wins."""
        return bool(self.checked == self.winnable and self.checked + self.certified)

    def larger_budget(self) -> dict[str, Any]:
        """What to search the undecided deals with."""
        nodes, memory = 10 * self.search["max_nodes"], self.search["memory"]
        if "memory-limit" in self.methods["unknown"]:
            memory = min(max(4 * memory, DEFAULT_FLAGS.memory), MAX_MEMORY)
        return {
            "max_nodes": min(max(nodes, DEFAULT_FLAGS.max_nodes), MAX_NODES),
            "memory": memory,
            "check": self.all_checked,
        }


def summarize(
    sample: Sample, confidence: float = CONFIDENCE, also: Callable[[Rows], None] | None = None
) -> Stats:
    """`also` is shown each block that is counted."""
    confidence = valid_confidence(confidence)
    outcomes: Counter[tuple[int, ...]] = Counter()
    budgets: Counter[tuple[int, ...]] = Counter()
    checked = certified = nodes = 0
    for rows in sample.blocks():
        outcomes.update(dict(tally(rows, "verdict", "method")))
        budgets.update(dict(tally(rows, "max_nodes", "memory", "version")))
        checked += int(np.count_nonzero(rows["checked"]))
        certified += int(np.count_nonzero(rows["certified"]))
        nodes += int(rows["nodes"].sum())
        if also:
            also(rows)

    methods: dict[str, dict[str, int]] = {verdict: {} for verdict in VERDICTS}
    for (verdict, method), count in outcomes.most_common():
        methods[NAMES[verdict]][NAMES[method]] = count
    counts = {verdict: sum(methods[verdict].values()) for verdict in VERDICTS}
    deals = sum(counts.values())
    low, high = interval(**counts, confidence=confidence)
    versions: Counter[str] = Counter()
    for (_, _, version), count in budgets.items():
        versions[NAMES[version]] += count
    stats = Stats(
        lead=lead_of(counts["unknown"], deals, low, high),
        deals=deals,
        **counts,
        rate=counts[WINNABLE] / deals if deals else None,
        low=low,
        high=high,
        confidence=confidence,
        rules=sample.rules.to_dict(),
        player="thoughtful",
        **_origin(sample),
        search=_search(sample, budgets),
        version=_agreed([reading.manifest.version for reading in sample.readings]),
        versions=dict(sorted(versions.items())),
        complete=sample.complete,
        basis="all deals" if sample.complete else "unbroken prefix",
        checked=checked,
        certified=certified,
        nodes=nodes,
        methods=methods,
        budgets=[
            {"max_nodes": max_nodes, "memory": memory, "version": NAMES[version], "deals": count}
            for (max_nodes, memory, version), count in sorted(budgets.items())
        ],
        warnings=sample.warnings(),
    )
    if stats.lead == "range":
        stats.warnings.append(UNDECIDED_WARNING)
        stats.next_commands = retry_commands(sample, stats)
    return stats


def retry_commands(sample: Sample, stats: Stats) -> list[str]:
    return [
        batch_command(
            run.plan, sample.rules, run.manifest.search | stats.larger_budget(), str(run.folder)
        )
        for run in sample.readings
    ]


def tally(rows: Rows, *fields: str) -> Iterator[tuple[tuple[int, ...], int]]:
    """How often each mix of the fields' values occurs. There are only ever a few mixes."""
    columns = [rows[field].copy() for field in fields]
    left = np.ones(len(rows), np.bool_)
    while left.any():
        first = left.argmax()
        alike = np.logical_and.reduce([column == column[first] for column in columns])
        yield tuple(int(column[first]) for column in columns), int(np.count_nonzero(alike))
        left &= ~alike


def _origin(sample: Sample) -> dict[str, Any]:
    seeds = ", ".join(f"{span.start}..{span.stop - 1}" for span in sample.seed_ranges())
    plans = [reading.plan for reading in sample.readings]
    lists = {plan.digest: str(plan) for plan in plans if plan.kind != SEED_RANGE}
    sources = [f"seeds {seeds}"] * bool(seeds) + list(lists.values())
    return {"seeds": seeds or None, "source": " and ".join(sources) or f"none of {plans[0]}"}


def _search(sample: Sample, budgets: Counter[tuple[int, ...]]) -> dict[str, Any]:
    """The flags, with the largest budget that any counted deal was given."""
    asked = [reading.manifest.search for reading in sample.readings]
    flags = {name: _agreed([search[name] for search in asked]) for name in asked[0]}
    if budgets:
        max_nodes, memory, _ = map(max, zip(*budgets, strict=True))
        flags.update(max_nodes=max_nodes, memory=memory)
    return flags


def _agreed(values: list[Any]) -> Any:
    """The one value of all the runs, or the list of their values if they differ."""
    distinct = list(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else distinct
