"""What the page about runs shows. Its words are in runs.html."""

from typing import Any

import numpy as np

from lafayette._engine.flags import METHOD_MEANINGS, UNKNOWN, UNWINNABLE, VERDICTS, WINNABLE
from lafayette._game.rules import as_flags
from lafayette._present.html import render
from lafayette._present.report.charts import histogram, narrowing
from lafayette._present.report.commands import batch_commands, run_name
from lafayette._present.report.measures import BINS_A_DECADE, Measures
from lafayette._runs.rows import NAMES, labels
from lafayette._runs.sample import Sample
from lafayette._runs.summary import THOUGHTFUL, summarize
from lafayette._statistics import from_to, observed

_WORDS = {WINNABLE: "Won", UNWINNABLE: "Lost", UNKNOWN: "Undecided"}


def report_page(sample: Sample) -> str:
    measures = Measures()
    stats = summarize(sample, also=measures.add)
    rules = "; ".join(
        f"{name.replace('_', ' ')}: {('no', 'yes')[value] if isinstance(value, bool) else value}"
        for name, value in stats.rules.items()
    )
    return render(
        "report/runs.html",
        title=f"Win rate of {sample.rules}",
        stats=stats,
        share=observed(stats.rate, stats.low, stats.high) if stats.deals else "No estimate yet",
        ends=from_to(stats.low, stats.high),
        player=THOUGHTFUL,
        words=_WORDS,
        meanings=METHOD_MEANINGS,
        names=[run_name(reading) for reading in sample.readings],
        rules=rules,
        label=sample.label,
        solve=" ".join(["lafayette solve SEED", *as_flags(sample.rules)]),
        commands=batch_commands(sample, stats),
        **_plotted(measures) if stats.deals else {},
    )


def _plotted(measures: Measures) -> dict[str, Any]:
    decades = int(np.flatnonzero(measures.effort.any(axis=0))[-1]) // BINS_A_DECADE + 1
    efforts = zip(VERDICTS, measures.effort.tolist(), strict=True)
    hardest = measures.hardest[["nodes", "verdict", "method"]].tolist()
    return {
        "narrowing": narrowing(measures.history),
        "histograms": {name: histogram(counts, decades) for name, counts in efforts if any(counts)},
        "hardest": [
            (label, nodes, NAMES[verdict], NAMES[method])
            for label, (nodes, verdict, method) in zip(
                labels(measures.hardest), hardest, strict=True
            )
        ],
    }
