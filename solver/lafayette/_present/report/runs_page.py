"""What the page about runs shows. Its words are in runs.html."""

from typing import Any

import numpy as np

from lafayette._engine.flags import METHOD_MEANINGS, UNKNOWN, UNWINNABLE, VERDICTS, WINNABLE
from lafayette._game.rules import Rules
from lafayette._present.html import render
from lafayette._present.report.charts import histogram, narrowing
from lafayette._present.report.commands import batch_commands, retry_commands, solve_commands
from lafayette._present.report.measures import BINS_A_DECADE, Measures
from lafayette._present.sweep_table import spelled
from lafayette._runs.rows import NAMES, labels
from lafayette._runs.sample import Sample
from lafayette._runs.summary import THOUGHTFUL, Stats
from lafayette._statistics import from_to, level, observed

_WORDS = {WINNABLE: "Won", UNWINNABLE: "Lost", UNKNOWN: "Undecided"}


def runs_page(sample: Sample, stats: Stats, measures: Measures) -> str:
    return render(
        "report/runs.html",
        title=f"Win rate of {sample.rules}",
        stats=stats,
        words=_WORDS,
        rules=_in_full(sample.rules),
        retries=retry_commands(sample, stats) if stats.next_commands else [],
        commands=batch_commands(sample, stats.confidence),
        **_figures(sample, stats) | _plotted(measures, stats.confidence) if stats.deals else {},
    )


def _in_full(rules: Rules) -> str:
    """As the game is played: a transfer needs worry-back, and a second foundation."""
    stated = rules.to_dict()
    stated["transfer"] &= rules.worry_back and not rules.up_only
    return "; ".join(f"{name.replace('_', ' ')}: {spelled(to)}" for name, to in stated.items())


def _figures(sample: Sample, stats: Stats) -> dict[str, Any]:
    return {
        "share": observed(stats.rate, stats.low, stats.high),
        "ends": from_to(stats.low, stats.high),
        "level": level(stats.confidence),
        "player": THOUGHTFUL,
        "meanings": METHOD_MEANINGS,
        "names": [reading.name for reading in sample.readings],
        "label": sample.label,
        "solves": solve_commands(sample, stats.search),
    }


def _plotted(measures: Measures, confidence: float) -> dict[str, Any]:
    decades = int(np.flatnonzero(measures.effort.any(axis=0))[-1]) // BINS_A_DECADE + 1
    efforts = zip(VERDICTS, measures.effort.tolist(), strict=True)
    hardest = measures.hardest[["nodes", "verdict", "method"]].tolist()
    return {
        "narrowing": narrowing(measures.history, confidence),
        "histograms": {name: histogram(counts, decades) for name, counts in efforts if any(counts)},
        "ties": measures.ties,
        "hardest": [
            (label, nodes, NAMES[verdict], NAMES[method])
            for label, (nodes, verdict, method) in zip(
                labels(measures.hardest), hardest, strict=True
            )
        ],
    }
