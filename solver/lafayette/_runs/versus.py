"""Two samples compared deal by deal."""

import numpy as np

from lafayette._engine.flags import LOST, OPEN, WON
from lafayette._errors import InputError
from lafayette._game.narration import counted
from lafayette._runs.rows import labels
from lafayette._runs.sample import Sample, require_matching, side_by_side
from lafayette._runs.summary import (
    UNDECIDED_WARNING,
    Fields,
    retry_commands,
    summarize,
)
from lafayette._statistics import CONFIDENCE, PairedEffort, lead_of, tango_low, valid_confidence
from lafayette._worded import Worded

_EXAMPLES = 5


class Comparison(Worded, Fields):
    """The fields of ``stats --versus --json``. Printed, it is what that command prints."""

    _words = "estimates:comparison"


def compare(a: Sample, b: Sample, confidence: float = CONFIDENCE) -> Comparison:
    confidence = valid_confidence(confidence)
    require_matching(a.readings[0], b.readings[0])
    effort = PairedEffort()
    table, unpaired, examples = _cross_tabulate(a, b, effort)
    pairs = int(table.sum())
    if not pairs:
        raise InputError(
            f"{a.readings[0].folder} and {b.readings[0].folder} have no finished deals in "
            f"common: --versus compares runs of the same seeds"
        )
    only_a, only_b = int(table[WON, LOST]), int(table[LOST, WON])
    both, neither = int(table[WON, WON]), int(table[LOST, LOST])
    # Each end gives every undecided deal the verdict that is worst for it.
    maybe_only_a = int(table[np.ix_([WON, OPEN], [LOST, OPEN])].sum())
    maybe_only_b = int(table[np.ix_([LOST, OPEN], [WON, OPEN])].sum())

    warnings = [f"A: {text}" for text in a.warnings()] + [f"B: {text}" for text in b.warnings()]
    if unpaired:
        warnings.append(f"left out, for being in only one of the runs: {counted(unpaired, 'deal')}")
    if a.rules == b.rules and only_a + only_b:
        warnings.append(contradiction(only_a + only_b))
    spell = str if a.label == "seed" else int
    low = tango_low(only_a, maybe_only_b, pairs, confidence)
    high = -tango_low(only_b, maybe_only_a, pairs, confidence)
    undecided = int(table[OPEN].sum()), int(table[:, OPEN].sum())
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
        rules={"a": a.rules.to_dict(), "b": b.rules.to_dict()},
        player={"a": "thoughtful", "b": "thoughtful"},
        search={"a": summarize(a).search, "b": summarize(b).search},
        effort=effort.fields(confidence),
        complete=a.complete and b.complete,
        first_only_a=[spell(label) for label in examples[WON, LOST]],
        first_only_b=[spell(label) for label in examples[LOST, WON]],
        warnings=warnings,
    )
    if result.lead == "range":
        warnings.append(UNDECIDED_WARNING)
        sides = [side for side, count in zip((a, b), undecided, strict=True) if count]
        result.next_commands = [c for side in sides for c in retry_commands(side, summarize(side))]
    return result


def contradiction(deals: int) -> str:
    return (
        f"contradiction: the rules are the same, yet one run wins what the other loses, in "
        f"{counted(deals, 'deal')}. One verdict of each is wrong: please report it"
    )


def _cross_tabulate(
    a: Sample, b: Sample, effort: PairedEffort
) -> tuple[np.typing.NDArray[np.int64], int, dict[tuple[int, int], list[int]]]:
    """Pairs by A's and B's verdict, the deals with no partner, and the first that differ."""
    table, deals = np.zeros((3, 3), np.int64), 0
    examples: dict[tuple[int, int], list[int]] = {(WON, LOST): [], (LOST, WON): []}
    for found in side_by_side([a.sorted_blocks(), b.sorted_blocks()]):
        deals += sum(map(len, found.values()))
        if len(found) == 2:
            _, in_a, in_b = np.intersect1d(
                found[0]["low"], found[1]["low"], assume_unique=True, return_indices=True
            )
            of_a, of_b = found[0]["verdict"][in_a], found[1]["verdict"][in_b]
            effort.add(found[0]["nodes"][in_a], found[1]["nodes"][in_b])
            table += np.bincount(of_a * 3 + of_b, minlength=9).reshape(3, 3)
            for (verdict_a, verdict_b), first in examples.items():
                differing = in_a[(of_a == verdict_a) & (of_b == verdict_b)]
                first += labels(found[0][differing[: _EXAMPLES - len(first)]])
    return table, deals - 2 * int(table.sum()), examples
