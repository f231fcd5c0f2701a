"""Sums up a sweep in a sentence or two for each setting: whether it matters, and how much."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lafayette._errors import counted
from lafayette._present.estimates import compares_effort, node_ratio
from lafayette._present.figures import Estimate, from_to, typeset
from lafayette._store.summary import compare, share_deals
from lafayette._store.sweep_table import SweepTable, row_label, setting_label

_SEVERAL = "several at once"


class _Change(NamedTuple):
    """What it does to change one setting. `difference` is None between games of other deals."""

    label: str
    difference: Estimate | None
    effort: dict[str, Any] | None


def findings(table: SweepTable) -> list[tuple[str, str]]:
    """Return each varied setting with its effect in words, the largest proven effect first."""
    groups: dict[str, list[_Change]] = {}
    for number in range(1, len(table.rows)):
        for setting, label, partner in _partners(table, number):
            groups.setdefault(setting, []).append(_change(table, number, partner, label))

    def rank(setting: str) -> tuple[bool, float]:
        differences = (change.difference for change in groups[setting] if change.difference)
        least = (max(difference.low, -difference.high, 0) for difference in differences)
        return setting == _SEVERAL, -max(least, default=0)

    def words(changes: list[_Change]) -> str:
        effort = _effect_on_effort(changes) if compares_effort(table) else []
        return typeset(" ".join([*_effect(changes), *effort]))

    return [(name.replace("_", "-"), words(groups[name])) for name in sorted(groups, key=rank)]


def _partners(table: SweepTable, number: int) -> Iterator[tuple[str, str, int]]:
    """Yield the rows that differ from this one only by having one setting as in the baseline.

    Each comes after that setting's name and a label for the change. So in a grid, a setting is
    judged at every combination of the others.
    """
    cells = [row.settings for row in table.rows]
    own, baseline = cells[number], cells[0]
    changed = [name for name in own if own[name] != baseline[name]]
    partners = {name: own | {name: baseline[name]} for name in changed}
    found = [name for name in changed if partners[name] in cells]
    if len(table.sweep.vary) > 1 and ("game" in changed or len(changed) == 1):
        # A game brings other rules with it.
        setting = "game" if "game" in changed else changed[0]
        yield setting, row_label(table.sweep, table.rows[number]), 0
        return
    for name in found:
        label = setting_label(name, own[name])
        others = ", ".join(setting_label(other, own[other]) for other in own if other != name)
        yield name, f"{label}, at {others}" if others else label, cells.index(partners[name])
    if not found:
        yield _SEVERAL, row_label(table.sweep, table.rows[number]), 0


def _change(table: SweepTable, number: int, partner: int, label: str) -> _Change:
    runs, rows = table.runs, table.rows
    if not share_deals(runs[number].rules, runs[partner].rules):
        return _Change(label, None, None)
    if partner == 0:  # The table has this comparison already.
        return _Change(label, Estimate.of_difference(rows[number]), rows[number].effort)
    paired = compare(runs[number], runs[partner], rows[0].confidence, (rows[number], rows[partner]))
    return _Change(label, Estimate.of_difference(paired), paired.effort)


def _effect(changes: list[_Change]) -> list[str]:
    paired = {change.label: change.difference for change in changes if change.difference}
    higher = [label for label, difference in paired.items() if difference.low > 0]
    lower = [label for label, difference in paired.items() if difference.high < 0]
    extremes = [max(higher, key=lambda label: paired[label].low)] if higher else []
    extremes += [min(lower, key=lambda label: paired[label].high)] if lower else []
    settled = [difference for difference in paired.values() if not difference.undecided]
    unpaired = [change.label for change in changes if not change.difference]
    said = []
    if extremes:
        effects = (f"{paired[x].lead('points')} ({paired[x].detail()}) with {x}" for x in extremes)
        most = "as much as " if len(paired) > len(extremes) else ""
        said.append(f"Matters: {most}{', and '.join(effects)}.")
    elif settled:
        which = f" with {_some(list(paired))}" if unpaired else ""
        ends = min(each.low for each in settled), max(each.high for each in settled)
        said.append(f"No clear change in the rate{which}: within {from_to(*ends, 'points', '+')}.")
    unsettled = [label for label, each in paired.items() if each.undecided and not each.is_clear]
    if unsettled:
        said.append(f"Too many deals are undecided to tell with {_some(unsettled)}.")
    if unpaired:
        said.append(f"Not paired, for having other deals: {_some(unpaired)}. See their rates.")
    return said


def _some(labels: list[str]) -> str:
    return "; ".join(labels) if len(labels) < 4 else counted(len(labels), "row")


def _effect_on_effort(changes: list[_Change]) -> list[str]:
    efforts = {c.label: c.effort for c in changes if c.effort and c.effort["ratio_low"] is not None}
    clear = [x for x, each in efforts.items() if not each["ratio_low"] <= 1 <= each["ratio_high"]]
    if not clear:
        return ["No clear change in the nodes of a typical deal."] if efforts else []
    label = max(clear, key=lambda x: max(efforts[x]["ratio"], 1 / efforts[x]["ratio"]))
    ratio, ends = node_ratio(efforts[label])
    return [f"With {label}, a typical deal takes {ratio} times the nodes ({ends})."]
