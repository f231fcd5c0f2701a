"""Computes the statistics of runs, and compares two runs deal by deal, in constant memory."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import LOST, OPEN, VERDICTS, WON
from lafayette._errors import InputError, counted
from lafayette._game.rules import Rules
from lafayette._plugins import Plugin
from lafayette._statistics import (
    CONFIDENCE,
    PairedEffort,
    interval,
    lead_of,
    tango_low,
    valid_confidence,
)
from lafayette._store.commands import retry_batch
from lafayette._store.manifest import SEED_RANGE, SOLVER
from lafayette._store.parts import NAMES, Rows, labels, tally
from lafayette._store.sample import CombinedRuns, require_matching, side_by_side
from lafayette._worded import Worded

UNDECIDED_WARNING = (
    "undecided deals, and not sampling, set the interval's width, so more deals would add little. "
    "Retry them with a larger --max-nodes"
)
_EXAMPLES = 5


class Fields(dict[str, Any]):
    """A command's JSON output as a dict, whose keys are attributes too."""

    next_commands: Sequence[str] = ()
    """The commands that retry undecided deals. They name local paths, so they are not a field."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def to_dict(self) -> dict[str, Any]:
        """Return the fields of the command's ``--json``."""
        return {name: dict(to) if isinstance(to, Fields) else to for name, to in self.items()}


class Stats(Worded, Fields):
    """A win rate and its counts, with the fields of ``stats --json`` as keys and as attributes.

    Printed, it is the text of ``stats``.
    """

    if TYPE_CHECKING:
        deals: int
        unknown: int
        low: float
        high: float
        confidence: float
        player: str
        complete: bool
        warnings: list[str]

    @property
    def by_player(self) -> bool:
        """Whether it counts a player's games, and not the solver's verdicts."""
        return self.player != SOLVER

    @property
    def wins(self) -> int:
        """The winnable deals, or the games that the player won."""
        return int(self["wins" if self.by_player else "winnable"])

    @property
    def losses(self) -> int:
        """The unwinnable deals, or the games that the player did not win."""
        return int(self["losses" if self.by_player else "unwinnable"])

    @property
    def unchecked(self) -> int:
        """How many of the verdicts were neither replayed nor certified."""
        return 0 if self.by_player else int(self.wins + self.losses - self.checked - self.certified)


class Comparison(Worded, Fields):
    """Two runs compared deal by deal, with the fields of ``stats --versus --json``.

    Printed, it is the text of that command.
    """

    if TYPE_CHECKING:
        pairs: int
        only_a: int
        only_b: int
        both: int
        neither: int
        unknown: int
        difference: float
        low: float
        high: float
        confidence: float
        warnings: list[str]


def summarize(
    sample: CombinedRuns, confidence: float = CONFIDENCE, also: Callable[[Rows], None] | None = None
) -> Stats:
    """Count the rows of some runs. `also` is called with each block of rows that is counted."""
    confidence = valid_confidence(confidence)
    outcomes, budgets = Counter[tuple[int, ...]](), Counter[tuple[int, ...]]()
    summed = ("moves", "cards_home") if sample.by_player else ("certified", "audited", "nodes")
    sums = dict.fromkeys(("checked", *summed), 0)
    for rows in sample.blocks():
        outcomes.update(dict(tally(rows, "verdict", "method")))
        budgets.update(dict(tally(rows, "max_nodes", "memory", "version")))
        for name in sums:
            sums[name] += int(rows[name].sum())
        if also:
            also(rows)

    methods: dict[str, dict[str, int]] = {verdict: {} for verdict in VERDICTS}
    for (verdict, method), count in outcomes.most_common():
        methods[NAMES[verdict]][NAMES[method]] = count
    wins, losses, unknown = counts = [sum(methods[verdict].values()) for verdict in VERDICTS]
    deals, (low, high) = sum(counts), interval(wins, losses, unknown, confidence)
    versions = Counter[str]()
    for (_, _, version), count in budgets.items():
        versions[NAMES[version]] += count
    # A game that a player did not win is no verdict.
    names = ("wins", "losses", "unknown") if sample.by_player else VERDICTS
    stats = Stats(
        lead=lead_of(unknown, deals, low, high),
        deals=deals,
        **dict(zip(names, counts, strict=True)),
        rate=wins / deals if deals else None,
        low=low,
        high=high,
        confidence=confidence,
        rules=sample.rules.to_dict(),
        player=sample.player,
        **_origin(sample),
        search=_search(sample, budgets),
        version=_agreed([reader.manifest.version for reader in sample.readers]),
        versions=dict(sorted(versions.items())),
        complete=sample.complete,
        basis="all deals" if sample.complete else "unbroken prefix",
    )
    if sample.by_player:
        means = {f"mean_{name}": sums[name] / deals if deals else None for name in summed}
        stats.update(checked=sums["checked"], **means)
    else:
        stats.update(sums, methods=methods)
        stats["budgets"] = [
            {"max_nodes": max_nodes, "memory": memory, "version": NAMES[version], "deals": count}
            for (max_nodes, memory, version), count in sorted(budgets.items())
        ]
    stats["warnings"] = sample.warnings()
    if stats.lead == "range":
        stats.warnings.append(UNDECIDED_WARNING)
        stats.next_commands = _retry_commands(sample, stats)
    return stats


def _retry_commands(sample: CombinedRuns, stats: Stats) -> list[str]:
    """Return a command for each run that has undecided deals, with a budget beyond its own."""
    if len(sample.readers) == 1:
        return retry_batch(sample.readers[0], stats)
    runs = ((reader, summarize(CombinedRuns([reader.folder]))) for reader in sample.readers)
    return [command for reader, own in runs if own.unknown for command in retry_batch(reader, own)]


def _origin(sample: CombinedRuns) -> dict[str, Any]:
    seeds = ", ".join(f"{span.start}..{span.stop - 1}" for span in sample.seed_ranges())
    plans = [reader.plan for reader in sample.readers]
    lists = {plan.digest: str(plan) for plan in plans if plan.kind != SEED_RANGE}
    sources = [f"seeds {seeds}", *lists.values()] if seeds else lists.values()
    return {"seeds": seeds or None, "source": " and ".join(sources) or f"none of {plans[0]}"}


def _search(sample: CombinedRuns, budgets: Counter[tuple[int, ...]]) -> dict[str, Any] | None:
    """Return the search flags, with the largest budget that any counted deal was given."""
    if sample.by_player:
        return None
    asked = [reader.manifest.search for reader in sample.readers]
    flags = {name: _agreed([search[name] for search in asked]) for name in asked[0]}
    if budgets:
        max_nodes, memory, _ = map(max, zip(*budgets, strict=True))
        flags.update(max_nodes=max_nodes, memory=memory)
    return flags


def _agreed(values: list[Any]) -> Any:
    """Return the one value of all the runs, or the list of their values if they differ."""
    distinct = list(dict.fromkeys(values))
    return distinct[0] if len(distinct) == 1 else distinct


def compare(
    a: CombinedRuns, b: CombinedRuns, confidence: float = CONFIDENCE, stats: Sequence[Stats] = ()
) -> Comparison:
    """Return A's win rate minus B's on the deals that both have. `stats` saves counting them."""
    confidence = valid_confidence(confidence)
    require_matching(a.readers[0], b.readers[0])
    effort = None if a.by_player or b.by_player else PairedEffort()
    table, unpaired, examples = _cross_tabulate(a, b, effort)
    pairs = int(table.sum())
    if not pairs:
        raise InputError(
            f"{a.readers[0].folder} and {b.readers[0].folder} have no finished deals in "
            f"common: --versus compares runs of the same seeds"
        )
    only_a, only_b = int(table[WON, LOST]), int(table[LOST, WON])
    both, neither = int(table[WON, WON]), int(table[LOST, LOST])
    # Each end gives every undecided deal the verdict that is worst for it.
    low = tango_low(only_a, int(table[np.ix_([LOST, OPEN], [WON, OPEN])].sum()), pairs, confidence)
    high = -tango_low(
        only_b, int(table[np.ix_([WON, OPEN], [LOST, OPEN])].sum()), pairs, confidence
    )
    undecided = int(table[OPEN].sum()), int(table[:, OPEN].sum())

    warnings = [f"A: {text}" for text in a.warnings()] + [f"B: {text}" for text in b.warnings()]
    if unpaired:
        warnings.append(f"left out, for being in only one of the runs: {counted(unpaired, 'deal')}")
    if not share_deals(a.rules, b.rules):
        warnings.append(f"{a.rules.game} and {b.rules.game} lay out a seed's cards differently")
    spell = str if a.label == "seed" else int
    stats = stats or (summarize(a), summarize(b))
    result = Comparison(
        lead=lead_of(sum(undecided), pairs, low, high),
        pairs=pairs,
        only_a=only_a,
        only_b=only_b,
        both=both,
        neither=neither,
        unknown=pairs - only_a - only_b - both - neither,
        difference=int(table[WON].sum() - table[:, WON].sum()) / pairs,
        low=low,
        high=high,
        confidence=confidence,
        **{n: {"a": stats[0][n], "b": stats[1][n]} for n in ("rules", "player", "search")},
        effort=effort and effort.fields(confidence),
        complete=a.complete and b.complete,
        first_only_a=[spell(label) for label in examples[WON, LOST]],
        first_only_b=[spell(label) for label in examples[LOST, WON]],
        warnings=warnings + contradictions(a, b, only_a, only_b),
    )
    if result.lead == "range":
        result.warnings.append(UNDECIDED_WARNING)
        sides = ((side, stats[n]) for n, side in enumerate((a, b)) if undecided[n])
        result.next_commands = [command for side in sides for command in _retry_commands(*side)]
    return result


def share_deals(a: Rules, b: Rules) -> bool:
    """Return whether two runs are of the same deals. A rule flag leaves a game's deals its own."""

    def layout(rules: Rules) -> tuple[object, ...]:
        return rules.start, rules.reserve, rules.columns

    return layout(a) == layout(b) or layout(Rules(game=a.game)) == layout(Rules(game=b.game))


def contradictions(a: CombinedRuns, b: CombinedRuns, only_a: int, only_b: int) -> list[str]:
    """Warn if, under the same rules, one side wins a deal that the other has proved lost."""
    deals = (0 if b.by_player else only_a) + (0 if a.by_player else only_b)
    # A policy may have given each side other heights: a user's, or ours in another release.
    policies = {(side.readers[0].manifest.code or {}).get("meet") for side in (a, b)}
    if not deals or a.rules != b.rules or len(policies) > 1 or isinstance(a.rules.meet, Plugin):
        return []
    return [
        f"contradiction: the rules are the same, yet one run wins what the other loses, in "
        f"{counted(deals, 'deal')}. One verdict of each is wrong: please report it"
    ]


def _cross_tabulate(
    a: CombinedRuns, b: CombinedRuns, effort: PairedEffort | None
) -> tuple[NDArray[np.int64], int, dict[tuple[int, int], list[int]]]:
    """Return the pairs by their verdicts, the count of unpaired deals, and the first to differ."""
    table, deals = np.zeros((3, 3), np.int64), 0
    examples: dict[tuple[int, int], list[int]] = {(WON, LOST): [], (LOST, WON): []}
    for found in side_by_side([a.sorted_blocks(), b.sorted_blocks()]):
        deals += sum(map(len, found.values()))
        if len(found) == 2:
            _, in_a, in_b = np.intersect1d(
                found[0]["low"], found[1]["low"], assume_unique=True, return_indices=True
            )
            of_a, of_b = found[0]["verdict"][in_a], found[1]["verdict"][in_b]
            if effort:
                effort.add(found[0]["nodes"][in_a], found[1]["nodes"][in_b])
            table += np.bincount(of_a * 3 + of_b, minlength=9).reshape(3, 3)
            for (verdict_a, verdict_b), first in examples.items():
                differing = in_a[(of_a == verdict_a) & (of_b == verdict_b)]
                first += labels(found[0][differing[: _EXAMPLES - len(first)]])
    return table, deals - 2 * int(table.sum()), examples
