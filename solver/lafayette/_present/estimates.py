"""The statistics of runs in words and tables: one rate, two runs compared, and a sweep."""

from collections.abc import Mapping, Sequence
from typing import Any

from lafayette._game.rules import RULES, Rules
from lafayette._present.tables import Table, formatted
from lafayette._present.words import (
    THOUGHTFUL,
    Estimate,
    counted,
    from_to,
    level,
    listed,
    verdict_word,
    who,
)
from lafayette._store.commands import for_others
from lafayette._store.summary import Comparison, Stats
from lafayette._store.sweep_folder import SweepTable, flat_rows, row_label, spelled, value_label

Result = Stats | Comparison | SweepTable

BASELINE = "baseline"


def written(result: Result, form: str) -> str:
    """What `stats` prints: as ``text``, ``csv``, ``markdown`` or ``latex``."""
    if isinstance(result, SweepTable):
        return formatted(_sweep_table(result), form)
    if form == "text":
        return str(result)
    table = _stats_table(result) if isinstance(result, Stats) else _comparison_table(result)
    return formatted(table, form)


def _labelled(lines: Mapping[str, str]) -> str:
    width = max(map(len, lines)) + 2
    return "\n".join(f"{f'{label}:':{max(width, 12)}}{text}" for label, text in lines.items())


def _with_warnings(caption: str, warnings: Sequence[str]) -> str:
    """A table is copied without what went to standard error, so its caption repeats that."""
    return " ".join([caption, *(f"Warning: {warning}." for warning in warnings)])


# One rate


def stats_text(stats: Stats) -> str:
    lines = _rate_lines(stats) if stats.deals else {"Win rate": "no estimate yet"}
    lines["Rules"] = f"{Rules(**stats.rules)}, for {who(stats.player)}"
    lines["Deals"] = f"{stats.deals:,} ({stats.source})"
    lines |= {word: f"{count:,}" for word, count in outcomes(stats).items()}
    if stats.unknown:
        lines["Undecided"] += " (unwinnable for the low end, winnable for the high end)"
    lines["Checked"] = what_was_checked(stats)
    if stats.deals:
        lines["Played by" if stats.by_player else "Solved by"] = releases(stats)
    if not stats.complete:
        lines["Unfinished"] = "only the deals before the first missing one are counted"
    return _labelled(lines)


def _rate_lines(stats: Stats) -> dict[str, str]:
    rate = Estimate.of_rate(stats)
    share = f"{rate.undecided or stats.wins:,} of {stats.deals:,}"
    return {
        "Win rate": f"{rate.lead('%')} ({share}{' undecided' * bool(rate.undecided)})",
        "Interval": f"{from_to(stats.low, stats.high)} ({level(stats.confidence)} Wilson)",
    }


def stats_repr(stats: Stats) -> str:
    if not stats.deals:
        return "<Stats: no estimate yet>"
    terms = f"{Rules(**stats.rules)}, {stats.player}"
    return f"<{type(stats).__name__}: {_rate_in_brief(stats)}, {terms}>"


def _rate_in_brief(stats: Stats) -> str:
    rate = Estimate.of_rate(stats)
    return f"{rate.lead('%')} ({rate.detail('%')}) of {counted(stats.deals, 'deal')}"


def outcomes(stats: Stats) -> dict[str, int]:
    """The counts under their headings. A player leaves no game undecided."""
    counts = {"winnable": stats.wins, "unwinnable": stats.losses}
    counts |= {} if stats.by_player else {"unknown": stats.unknown}
    return {verdict_word(name, stats.player).capitalize(): n for name, n in counts.items()}


def what_was_checked(stats: Stats) -> str:
    if stats.by_player:
        return "every move was made in the rules engine"
    if not stats.wins + stats.losses:
        return "there is no verdict to check"
    if not stats.checked + stats.certified:
        return (
            "nothing; the same command without --no-check replays the wins and certifies the losses"
        )
    return (
        f"{stats.checked:,} of {counted(stats.wins, 'win')} replayed, "
        f"{stats.certified:,} of {stats.losses:,} loss{'es' * (stats.losses != 1)} certified"
    )


def releases(stats: Stats) -> str:
    """The releases that made the rows, each with its share if there are several."""
    several = len(stats.versions) > 1
    return ", ".join(
        f"lafayette {version}" + f" ({counted(deals, 'deal')})" * several
        for version, deals in stats.versions.items()
    )


def _stats_table(stats: Stats) -> Table:
    rules, counts = Rules(**stats.rules), outcomes(stats)
    header = ["Rules", "Win rate, %", "Interval", "Deals", *counts]
    row = [str(rules), *_rate_cells(stats), *(f"{n:,}" for n in (stats.deals, *counts.values()))]
    caption = (
        f"On {stats.source}, for {who(stats.player)}. The interval is Wilson's, at "
        f"{level(stats.confidence)}{', and undecided deals widen it' * bool(stats.unknown)}. "
        f"Checked: {what_was_checked(stats)}. By {releases(stats) or 'lafayette'}."
    )
    record = {name: to for name, to in stats.items() if not isinstance(to, dict | list)}
    record |= {"rules": str(rules), "version": " ".join(stats.versions)}
    caption = _with_warnings(caption, stats.warnings)
    return Table(f"Win rate of {rules}", header, [row], caption, [record])


def _rate_cells(stats: Stats) -> list[str]:
    return _cells(Estimate.of_rate(stats)) if stats.deals else ["no estimate yet", ""]


def _cells(estimate: Estimate) -> list[str]:
    return [estimate.lead(), estimate.detail()]


# Two runs compared


def comparison_text(paired: Comparison) -> str:
    return _labelled(_comparison_lines(paired))


def _comparison_lines(paired: Comparison) -> dict[str, str]:
    def examples(deals: list[object]) -> str:
        return f" (first: {', '.join(map(str, deals))})" if deals else ""

    difference, (a, b) = Estimate.of_difference(paired), _sides(paired)
    won, lost = (word.capitalize() for word in _pair_words(paired))
    players = set(paired.player.values())
    lines = {
        "A minus B": difference.lead("percentage points")
        + f" ({difference.undecided:,} of {paired.pairs:,} undecided)" * bool(difference.undecided),
        "Interval": f"{from_to(paired.low, paired.high, 'points', '+')} "
        f"({level(paired.confidence)} Tango)",
        "A": a,
        "B": b,
        # Only two series bring their own statistics.
        **{f"Win rate of {x.upper()}": _rate_in_brief(paired[x]) for x in "ab" if x in paired},
        "Pairs": f"{paired.pairs:,}" + (f", for {who(*players)}" if len(players) == 1 else ""),
        f"{won} only in A": f"{paired.only_a:,}{examples(paired.first_only_a)}",
        f"{won} only in B": f"{paired.only_b:,}{examples(paired.first_only_b)}",
        f"{won} in both": f"{paired.both:,}",
        f"{lost} in both": f"{paired.neither:,}",
    }
    if THOUGHTFUL in players:
        lines["Undecided"] = f"{paired.unknown:,} (on either side; they widen both ends)"
    if effort := paired.effort:
        lines["Mean nodes"] = f"{effort['a']:,.1f} in A, {effort['b']:,.1f} in B"
        lines["Effort, A minus B"] = "{} nodes a deal ({})".format(*extra_nodes(effort))
        lines["Effort, A over B"] = "{} times on a typical deal ({})".format(*node_ratio(effort))
    return lines


def comparison_repr(paired: Comparison) -> str:
    difference, (a, b) = Estimate.of_difference(paired), _sides(paired)
    figure = f"{difference.lead('points')} ({difference.detail()})"
    return f"<Comparison: {figure} on {counted(paired.pairs, 'deal')}; A is {a}; B is {b}>"


def _sides(paired: Comparison) -> list[str]:
    """The names of A and B: the rules, and whatever else differs between them."""
    players, searches = paired.player, paired.search
    differing = [
        name
        for name in searches["a"] or {}
        if searches["b"] and searches["a"][name] != searches["b"].get(name)
    ]

    def named(side: str) -> str:
        words = [str(Rules(**paired.rules[side]))]
        words += [f"{name.replace('_', '-')} {_value(searches[side][name])}" for name in differing]
        return ", ".join(words + [f"for {who(players[side])}"] * (players["a"] != players["b"]))

    return [named("a"), named("b")]


def _value(value: object) -> str:
    """Combined runs have a list of values. A name keeps its folder, which may tell two apart."""
    if isinstance(value, list):
        return listed(map(_value, value))
    return value if isinstance(value, str) else spelled(value)


def _pair_words(paired: Comparison) -> list[str]:
    """Only the solver's losses are unwinnable."""
    player = next((name for name in paired.player.values() if name != THOUGHTFUL), THOUGHTFUL)
    return [verdict_word(verdict, player) for verdict in ("winnable", "unwinnable")]


def extra_nodes(effort: Mapping[str, Any]) -> list[str]:
    """The mean of the paired differences in nodes, and its interval."""
    low, high = effort["low"], effort["high"]
    decimals = int(low is not None and high - low < 10)
    return _with_ends(effort["difference"], low, high, f"+z,.{decimals}f")


def node_ratio(effort: Mapping[str, Any]) -> list[str]:
    """The geometric mean of the paired ratios of nodes, and its interval."""
    low, high = effort["ratio_low"], effort["ratio_high"]
    decimals = 2 + int(low is not None and high - low < 0.1)
    return _with_ends(effort["ratio"], low, high, f",.{decimals}f")


def _with_ends(value: float, low: float | None, high: float | None, spec: str) -> list[str]:
    ends = "no interval" if low is None else f"{low:{spec}} to {high:{spec}}"
    return [f"{value:{spec}}", ends]


def _comparison_table(paired: Comparison) -> Table:
    lines = _comparison_lines(paired)
    record = {"a": lines["A"], "b": lines["B"]}
    record |= {name: value for name, value in paired.items() if not isinstance(value, dict | list)}
    record |= {f"nodes_{name}": figure for name, figure in (paired.effort or {}).items()}
    record.pop("effort", None)
    caption = "The runs are paired deal by deal."
    if paired.effort:
        caption += " Effort has normal intervals, and its ratio is a geometric mean."
    caption = _with_warnings(caption, paired.warnings)
    return Table("A minus B", ["Figure", "Value"], list(lines.items()), caption, [record], labels=2)


# A sweep


def sweep_title(table: SweepTable) -> str:
    sweep = table.sweep
    varied = listed(name.replace("_", "-") for name in sweep.varied)
    rules = Rules(**{name: to for name, to in sweep.fixed.items() if name in RULES})
    fixed = str(for_others(rules, {})[0])
    if "game" in sweep.varied:
        changes = fixed.partition(" with ")[2]
        return f"Win rate by {varied}" + f", with {changes}" * bool(changes)
    return f"Win rate of {fixed.removeprefix('standard ')}, by {varied}"


def sweep_caption(table: SweepTable) -> str:
    if not table.rows:
        return "No deal is counted yet."
    first = table.rows[0]
    deals = f"seeds {table.sweep.seeds}" if table.sweep.seeds else first.source
    whose = f", for {who(spelled(first.player))}"
    if len({row.player for row in table.rows}) > 1:
        whose = ", for players who see no hidden card"
        if any(not row.by_player for row in table.rows):
            whose += ", and for the thoughtful one, who sees all"
    caption = (
        f"On {deals}{whose}. Intervals are at {level(first.confidence)}: Wilson's for a rate, and "
        f"Tango's for its paired difference from the baseline, in points."
    )
    caption += " Undecided deals widen both." * any(row.unknown for row in table.rows)
    return caption


def sweep_provenance(table: SweepTable) -> list[str]:
    """What was checked, and which releases made the rows."""
    solved = [row for row in table.rows if not row.by_player]
    lacking = [row for row in solved if row.unchecked]
    said = [
        f"Checked in {row_label(table.sweep, row)}: {what_was_checked(row)}." for row in lacking
    ]
    if lacking and not any(row.checked + row.certified for row in solved):
        said = [f"Checked: {what_was_checked(lacking[0])}."]
    elif len(lacking) < len(solved):
        which = "In the other rows, every" if lacking else "Every"
        whose = " of the solver" * (len(solved) < len(table.rows))
        said.append(f"{which} win{whose} was replayed, and every loss certified.")
    versions = sorted({version for row in table.rows for version in row.versions})
    return [*said, f"Made by lafayette {listed(versions)}."]


def compares_effort(table: SweepTable) -> bool:
    """Whether the rows differ in how they search."""
    searched = any(name not in (*RULES, "player") for name in table.sweep.varied)
    return searched and any(row.effort for row in table.rows)


def setting_labels(table: SweepTable, row: Stats) -> dict[str, str]:
    """A row's value of each varied setting."""
    return {name: value_label(table.sweep, name, to) for name, to in row.settings.items()}


def sweep_counts(table: SweepTable) -> tuple[list[str], list[list[str]]]:
    """The headings of the rows' counts, and each row's."""
    counts = outcomes(next((row for row in table.rows if row.by_player), table.rows[0]))
    solved = any(not row.by_player for row in table.rows)
    header = ["Deals", *list(counts)[:2], *["Undecided"] * solved]
    rows = ((row.deals, row.wins, row.losses, row.unknown) for row in table.rows)
    return header, [[f"{count:,}" for count in row[: len(header)]] for row in rows]


def _sweep_table(table: SweepTable) -> Table:
    sweep, title, caption = table.sweep, sweep_title(table), sweep_caption(table)
    is_grid = len(sweep.vary) == 1
    names = [name.replace("_", "-") for name in sweep.varied] if is_grid else ["Setting"]
    if not table.rows:
        return Table(title, names, [["none"] * len(names)], caption, [])
    headings, counts = sweep_counts(table)
    spare = headings[2:3]
    if len({row.deals for row in table.rows}) == 1:
        caption += f" Each row has {counted(table.rows[0].deals, 'deal')}."
        spare = headings[:3] if compares_effort(table) else [headings[0], headings[2]]
    header = [*names, "Rate, %", "Interval", "Difference", "Interval", *headings]
    rows = [
        [
            *(setting_labels(table, row).values() if is_grid else [row_label(sweep, row)]),
            *_rate_cells(row),
            *([BASELINE, ""] if row is table.rows[0] else _cells(Estimate.of_difference(row))),
            *figures,
        ]
        for row, figures in zip(table.rows, counts, strict=True)
    ]
    if compares_effort(table):
        header += ["Nodes", "Extra", "Interval"]
        caption += " Nodes are a mean, and Extra is its paired difference, with a normal interval."
        for line, row in zip(rows, table.rows, strict=True):
            line.append("" if row.by_player else f"{row.nodes / row.deals:,.0f}")
            line += extra_nodes(row.effort) if row.effort else ["", ""]
    caption = " ".join([caption, *sweep_provenance(table)])
    flat = zip(flat_rows(table), table.rows, strict=True)
    records = [record | setting_labels(table, row) for record, row in flat]
    for record in records:
        del record["run"]  # A table is sent on, and a path is of no use there.
    caption = _with_warnings(caption, table.warnings)
    return Table(title, header, rows, caption, records, len(names), spare)
