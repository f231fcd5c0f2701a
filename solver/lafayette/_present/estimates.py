"""Puts the statistics of runs into words and tables: one rate, two runs compared, and a sweep."""

from collections.abc import Mapping, Sequence
from typing import Any

from lafayette._errors import counted
from lafayette._game.rules import RULES, STANDARD, Rules
from lafayette._plugins import Plugin, distinct_name
from lafayette._present.figures import Estimate, from_to
from lafayette._present.phrases import THOUGHTFUL, listed, verdict_word, who
from lafayette._present.tables import Table, formatted
from lafayette._statistics import level
from lafayette._store.summary import Comparison, Stats
from lafayette._store.sweep_file import spelled
from lafayette._store.sweep_table import SweepTable, flat_rows, row_label

Result = Stats | Comparison | SweepTable


def written(result: Result, form: str) -> str:
    """Return what `stats` prints, as ``text``, ``csv``, ``markdown`` or ``latex``."""
    if isinstance(result, SweepTable):
        return formatted(_sweep_table(result), form)
    if form == "text":
        return stats_text(result) if isinstance(result, Stats) else comparison_text(result)
    table = _stats_table(result) if isinstance(result, Stats) else _comparison_table(result)
    return formatted(table, form)


def _labelled(lines: Mapping[str, str]) -> str:
    width = max(map(len, lines)) + 2
    return "\n".join(f"{f'{label}:':{max(width, 12)}}{text}" for label, text in lines.items())


def _with_warnings(caption: str, warnings: Sequence[str]) -> str:
    """Add the warnings to a caption, since a table is copied without standard error."""
    return " ".join([caption, *(f"Warning: {warning}." for warning in warnings)])


# One rate


def stats_text(stats: Stats) -> str:
    lines = _rate_lines(stats) if stats.deals else {"Win rate": "no estimate yet"}
    lines["Rules"] = f"{Rules(**stats.rules)}, for {who(stats.player)}"
    lines["Deals"] = f"{stats.deals:,} ({stats.source})"
    lines |= {word: f"{count:,}" for word, count in outcomes(stats).items()}
    if stats.unknown:
        lines["Undecided"] += " (unwinnable for the low end, winnable for the high end)"
    if stats.by_player and stats.deals:
        lines["Cards home"] = _cards_home(stats)
    lines["Checked"] = what_was_checked(stats)
    if stats.deals:
        lines["Played by" if stats.by_player else "Solved by"] = releases(stats)
    if not stats.complete:
        lines["Unfinished"] = "only the deals before the first missing one are counted"
    return _labelled(lines)


def _rate_lines(stats: Stats) -> dict[str, str]:
    rate = Estimate.of_rate(stats)
    share = f"{stats.wins:,} of {stats.deals:,}"
    if rate.undecided:
        share = f"{rate.undecided:,} of {stats.deals:,} undecided"
    return {
        "Win rate": f"{rate.lead('%')} ({share})",
        "Interval": f"{from_to(stats.low, stats.high)} ({level(stats.confidence)} Wilson)",
    }


def _cards_home(stats: Stats) -> str:
    return f"{stats.mean_cards_home:.2f} of 52, on average"


def stats_repr(stats: Stats) -> str:
    if not stats.deals:
        return "<Stats: no estimate yet>"
    terms = f"{Rules(**stats.rules)}, {stats.player}"
    return f"<{type(stats).__name__}: {_rate_in_brief(stats)}, {terms}>"


def _rate_in_brief(stats: Stats) -> str:
    rate = Estimate.of_rate(stats)
    return f"{rate.lead('%')} ({rate.detail('%')}) of {counted(stats.deals, 'deal')}"


def outcomes(stats: Stats) -> dict[str, int]:
    """Return the counts under their headings. A player leaves no game undecided."""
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
    losses = "1 loss" if stats.losses == 1 else f"{stats.losses:,} losses"
    audited = (
        f"; {counted(stats.audited, 'deal')} also had the plain audit" if stats.audited else ""
    )
    return (
        f"{stats.checked:,} of {counted(stats.wins, 'win')} replayed, "
        f"{stats.certified:,} of {losses} certified{audited}"
    )


def releases(stats: Stats) -> str:
    """Name the releases that made the rows, each with its share if there are several."""
    if len(stats.versions) == 1:
        return f"lafayette {next(iter(stats.versions))}"
    shares = stats.versions.items()
    return ", ".join(f"lafayette {version} ({counted(deals, 'deal')})" for version, deals in shares)


def _stats_table(stats: Stats) -> Table:
    rules, counts = Rules(**stats.rules), outcomes(stats)
    header = ["Rules", "Win rate, %", "Interval", "Deals", *counts]
    row = [str(rules), *_rate_cells(stats), *(f"{n:,}" for n in (stats.deals, *counts.values()))]
    widened = ", and undecided deals widen it" if stats.unknown else ""
    caption = (
        f"On {stats.source}, for {who(stats.player)}. The interval is Wilson's, at "
        f"{level(stats.confidence)}{widened}. "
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
    lead = difference.lead("percentage points")
    if difference.undecided:
        lead += f" ({difference.undecided:,} of {paired.pairs:,} undecided)"
    lines = {
        "A minus B": lead,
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
    for side in "ab":
        if side in paired and paired[side].by_player:
            lines[f"Cards home in {side.upper()}"] = _cards_home(paired[side])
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
    """Name A and B by their rules, and whatever else differs between them."""
    players, searches = paired.player, paired.search
    differing = [
        name
        for name in searches["a"] or {}
        if searches["b"] and searches["a"][name] != searches["b"].get(name)
    ]

    def named(side: str) -> str:
        words = [str(Rules(**paired.rules[side]))]
        for name in differing:
            both = [searches[each][name] for each in "ab"]
            words.append(f"{name.replace('_', '-')} {_value(searches[side][name], both)}")
        if players["a"] != players["b"]:
            words.append(f"for {who(_value(players[side], list(players.values())))}")
        return ", ".join(words)

    return [named("a"), named("b")]


def _value(value: object, rivals: list[Any]) -> str:
    """Format a setting so as to tell it from its rivals. Combined runs may have a list."""
    if isinstance(value, Plugin):
        return distinct_name(value, rivals)
    return listed(map(spelled, value)) if isinstance(value, list) else spelled(value)


def _pair_words(paired: Comparison) -> list[str]:
    """Return the words for a win and a loss. Only the solver's losses are unwinnable."""
    player = next((name for name in paired.player.values() if name != THOUGHTFUL), THOUGHTFUL)
    return [verdict_word(verdict, player) for verdict in ("winnable", "unwinnable")]


def extra_nodes(effort: Mapping[str, Any]) -> list[str]:
    """Format the mean of the paired differences in nodes, and its interval."""
    low, high = effort["low"], effort["high"]
    decimals = 1 if low is not None and high - low < 10 else 0
    return _with_ends(effort["difference"], low, high, "+", decimals, neutral=0)


def node_ratio(effort: Mapping[str, Any]) -> list[str]:
    """Format the geometric mean of the paired ratios of nodes, and its interval."""
    low, high = effort["ratio_low"], effort["ratio_high"]
    decimals = 3 if low is not None and high - low < 0.1 else 2
    return _with_ends(effort["ratio"], low, high, "", decimals, neutral=1)


def _with_ends(
    value: float, low: float | None, high: float | None, sign: str, decimals: int, neutral: int
) -> list[str]:
    """Format a value and its interval, with the digits to show that it leaves out `neutral`."""
    if low is None or high is None:
        return [f"{value:{sign}z,.{decimals}f}", "no interval"]
    while not low <= neutral <= high and neutral in (round(low, decimals), round(high, decimals)):
        decimals += 1
    spec = f"{sign}z,.{decimals}f"
    return [f"{value:{spec}}", f"{low:{spec}} to {high:{spec}}"]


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
    fixed = [RULES[name].words(to) for name, to in sweep.fixed.items() if name in RULES]
    if "game" in sweep.varied:
        return (
            f"Win rate by {varied}, with {', '.join(fixed)}" if fixed else f"Win rate by {varied}"
        )
    game = Rules(game=sweep.fixed.get("game", STANDARD.game))
    changes = [
        RULES[name].words(to)
        for name, to in sweep.fixed.items()
        if name in RULES and to != getattr(game, name)
    ]
    title = f"Win rate of {str(game).removeprefix('standard ')}"
    return f"{title} with {', '.join(changes)}, by {varied}" if changes else f"{title}, by {varied}"


def sweep_caption(table: SweepTable) -> str:
    if not table.rows:
        return "No deal is counted yet."
    first = table.rows[0]
    deals = f"seeds {table.sweep.seeds}" if table.sweep.seeds else first.source
    whose = f", for {who(first.player)}"
    if len({row.player for row in table.rows}) > 1:
        whose = ", for players who see no hidden card"
        if any(not row.by_player for row in table.rows):
            whose += ", and for the thoughtful one, who sees all"
    caption = (
        f"On {deals}{whose}. Intervals are at {level(first.confidence)}: Wilson's for a rate, and "
        f"Tango's for its paired difference from the baseline, in points."
    )
    if any(row.unknown for row in table.rows):
        caption += " Undecided deals widen both."
    if any(row.difference is None for row in table.rows):
        caption += " A game that deals a seed differently from the baseline is not paired with it."
    return caption


def sweep_provenance(table: SweepTable) -> list[str]:
    """Say what was checked, and which releases made the rows."""
    solved = [row for row in table.rows if not row.by_player]
    lacking = [row for row in solved if row.unchecked]
    said = [
        f"Checked in {row_label(table.sweep, row)}: {what_was_checked(row)}." for row in lacking
    ]
    if lacking and not any(row.checked + row.certified for row in solved):
        said = [f"Checked: {what_was_checked(lacking[0])}."]
    elif len(lacking) < len(solved):
        which = "In the other rows, every" if lacking else "Every"
        whose = " of the solver" if len(solved) < len(table.rows) else ""
        said.append(f"{which} win{whose} was replayed, and every loss certified.")
    if audited := sum(row.audited for row in solved):
        said.append(f"{counted(audited, 'verdict')} also had the plain audit.")
    versions = sorted({version for row in table.rows for version in row.versions})
    return [*said, f"Made by lafayette {listed(versions)}."]


def compares_effort(table: SweepTable) -> bool:
    """Return whether the rows differ in how they search."""
    searched = any(name not in (*RULES, "player") for name in table.sweep.varied)
    return searched and any(row.effort for row in table.rows)


def setting_labels(row: Stats) -> dict[str, str]:
    """Return a row's value of each varied setting, as text."""
    return {name: spelled(value, name) for name, value in row.settings.items()}


def difference_cells(table: SweepTable, row: Stats) -> list[str]:
    """Format a row's difference from the baseline, and its interval."""
    if row is table.rows[0]:
        return ["baseline", ""]
    return ["not paired", ""] if row.difference is None else _cells(Estimate.of_difference(row))


def sweep_counts(table: SweepTable) -> tuple[list[str], list[list[str]]]:
    """Return the headings of the counts, and each row's counts."""
    counts = outcomes(next((row for row in table.rows if row.by_player), table.rows[0]))
    solved = any(not row.by_player for row in table.rows)
    header = ["Deals", *list(counts)[:2], "Undecided"] if solved else ["Deals", *counts]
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
            *(setting_labels(row).values() if is_grid else [row_label(sweep, row)]),
            *_rate_cells(row),
            *difference_cells(table, row),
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
    records = [record | setting_labels(row) for record, row in flat]
    for record in records:
        del record["run"]  # A table is sent on, and a path is of no use there.
    caption = _with_warnings(caption, table.warnings)
    return Table(title, header, rows, caption, records, len(names), spare)
