"""The report's sections. Text becomes markup only through `_tag`, which escapes it."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files

import numpy as np

from lafayette._engine.flags import METHOD_MEANINGS, UNKNOWN, UNWINNABLE, VERDICTS, WINNABLE
from lafayette._game.rules import as_flags
from lafayette._present.report.charts import histogram, narrowing
from lafayette._present.report.commands import batch_commands, run_name
from lafayette._present.report.measures import BINS_A_DECADE, Measures
from lafayette._runs.rows import NAMES, labels
from lafayette._runs.sample import Sample
from lafayette._runs.summary import THOUGHTFUL, Stats, summarize
from lafayette._statistics import from_to, observed

_WORDS = {WINNABLE: "Won", UNWINNABLE: "Lost", UNKNOWN: "Undecided"}
_NUMBERS = {"Deals", "Share", "Nodes", "Most nodes", "Memory (MiB)", *_WORDS.values()}


class _Markup(str):
    """HTML that is safe as it stands."""


def report_page(sample: Sample) -> str:
    measures = Measures()
    stats = summarize(sample, also=measures.add)
    title = f"Win rate of {sample.rules}"
    sections = [_tag("h1", title), *_estimate(sample, stats)]
    if stats.deals:
        sections += [*_narrowing(measures), *_effort(stats, measures), *_methods(stats)]
        sections += [*_losses(stats), *_hardest(sample, measures)]
    sections += _reproduction(sample, stats)
    style = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
    head = (
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f"{_tag('title', title)}<style>{style}</style>"
    )
    body = "\n".join(sections)
    return f'<!doctype html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _estimate(sample: Sample, stats: Stats) -> list[_Markup]:
    names = ", ".join(run_name(reading) for reading in sample.readings)
    figure = observed(stats.rate, stats.low, stats.high) if stats.deals else "No estimate yet"
    counts = [f"{stats[name]:,}" for name in ("deals", *VERDICTS, "checked")]
    rules = "; ".join(
        f"{name.replace('_', ' ')}: {('no', 'yes')[value] if isinstance(value, bool) else value}"
        for name, value in stats.rules.items()
    )
    return [
        _tag("p", figure, style="estimate"),
        _tag("p", f"of deals can be won by {THOUGHTFUL}."),
        _tag(
            "p",
            f"The 95 % Wilson interval is {from_to(stats.low, stats.high)}. Its low end counts "
            f"every undecided deal as lost, and its high end counts it as won.",
        ),
        *(_tag("p", f"Warning: {text}.", style="warning") for text in stats.warnings),
        _table(["Deals", *_WORDS.values()], [counts[:4]]),
        _tag("p", f"From {names}: {stats.source}. Wins replayed: {counts[4]}.", style="note"),
        _tag("p", f"Rules in full. {rules.capitalize()}.", style="note"),
    ]


def _narrowing(measures: Measures) -> list[_Markup]:
    note = "The band is the interval over the deals so far, and the line is the share won."
    return [
        *_heading("The interval as deals are added", note),
        _Markup(narrowing(measures.history)),
    ]


def _effort(stats: Stats, measures: Measures) -> list[_Markup]:
    decades = int(np.flatnonzero(measures.effort.any(axis=0))[-1]) // BINS_A_DECADE + 1
    note = (
        f"How many deals took how many nodes, a node being a newly visited state. Both scales "
        f"are logarithmic. The mean is {stats.nodes / stats.deals:,.0f} nodes a deal."
    )
    parts = _heading("The distribution of effort", note)
    for verdict, counts in zip(VERDICTS, measures.effort.tolist(), strict=True):
        if stats[verdict]:
            parts.append(_tag("h3", f"{_WORDS[verdict]} deals", style=verdict))
            parts.append(_Markup(histogram(counts, decades, verdict)))
    return parts


def _methods(stats: Stats) -> list[_Markup]:
    rows = [
        [
            _tag("span", _WORDS[verdict], style=verdict),
            *_method_row(stats, verdict, method, "deals"),
        ]
        for verdict in VERDICTS
        for method in stats.methods[verdict]
    ]
    note = "The stage of the search that gave the verdict, or the limit that stopped it."
    header = ["Verdict", "Method", "Deals", "Share", ""]
    return [*_heading("What decided the deals", note), _table(header, rows)]


def _losses(stats: Stats) -> list[_Markup]:
    if not stats.unwinnable:
        return _heading("Reasons for losses", "No deal was proved lost.")
    methods = stats.methods[UNWINNABLE]
    rows = [_method_row(stats, UNWINNABLE, method, UNWINNABLE) for method in methods]
    note = "How each loss was proved. For one deal's reason in cards, use lafayette solve."
    header = ["Method", "Deals", "Share", ""]
    return [*_heading("Reasons for losses", note), _table(header, rows)]


def _method_row(stats: Stats, verdict: str, method: str, out_of: str) -> list[str]:
    count = stats.methods[verdict][method]
    share = 100 * count / stats[out_of]
    bar = _Markup(f'<div class="bar {verdict}"><div style="width:{share:.1f}%"></div></div>')
    meaning = METHOD_MEANINGS.get(method, "A method of another release.")
    described = _tag("div", method, _tag("div", meaning, style="note"))
    return [described, f"{count:,}", f"{share:.3f} %", bar]


def _hardest(sample: Sample, measures: Measures) -> list[_Markup]:
    hardest = measures.hardest
    rows = [
        [
            str(label),
            f"{nodes:,}",
            _tag("span", NAMES[verdict], style=NAMES[verdict]),
            NAMES[method],
        ]
        for label, (nodes, verdict, method) in zip(
            labels(hardest), hardest[["nodes", "verdict", "method"]].tolist(), strict=True
        )
    ]
    solve = " ".join(["lafayette solve SEED", *as_flags(sample.rules)])
    if sample.label == "seed":
        heading = _heading("The hardest seeds", f"To look at one: {solve}")
    else:
        heading = _heading("The hardest positions", "Each is named by its line in the input.")
    return [*heading, _table([sample.label.capitalize(), "Nodes", "Verdict", "Method"], rows)]


def _reproduction(sample: Sample, stats: Stats) -> list[_Markup]:
    note = "The same release gives the same results on any machine, with any number of workers."
    rows = [
        [budget["version"], *(f"{budget[name]:,}" for name in ("max_nodes", "memory", "deals"))]
        for budget in stats.budgets
    ]
    return [
        *_heading("The command that reproduces it", note),
        _tag("pre", "\n".join(batch_commands(sample, stats))),
        _table(["Solver version", "Most nodes", "Memory (MiB)", "Deals"], rows),
    ]


def _heading(title: str, note: str) -> list[_Markup]:
    return [_tag("h2", title), _tag("p", note, style="note")]


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> _Markup:
    styles = ["number" if title in _NUMBERS else "" for title in header]

    def row(cell: str, texts: Sequence[str]) -> _Markup:
        cells = zip(texts, styles, strict=True)
        return _tag("tr", *(_tag(cell, text, style=style) for text, style in cells))

    table = _tag("table", row("th", header), *(row("td", texts) for texts in rows))
    return _tag("div", table, style="wide")


def _tag(name: str, *children: str, style: str = "") -> _Markup:
    inner = "".join(child if isinstance(child, _Markup) else escape(child) for child in children)
    attribute = f' class="{escape(style)}"' if style else ""
    return _Markup(f"<{name}{attribute}>{inner}</{name}>")
