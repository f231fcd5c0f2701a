"""What `str` and `repr` give for each kind of `Worded` result."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lafayette._analysis.analyze import Analysis
from lafayette._players.hint import Hint
from lafayette._present import advice, verdicts
from lafayette._worded import Worded


class Words(NamedTuple):
    text: Callable[[Any], str]
    summary: Callable[[Any], str]


def words_of(result: Worded) -> Words:
    """Return the functions that give a result's text and its one-line summary."""
    if isinstance(result, Analysis):
        return Words(verdicts.analysis_text, verdicts.analysis_repr)
    if isinstance(result, Hint):
        return Words(advice.hint_text, advice.hint_repr)

    # The results of runs need NumPy and Arrow, which one deal's results do without.
    from lafayette._present import estimates
    from lafayette._store.summary import Comparison

    if isinstance(result, Comparison):
        return Words(estimates.comparison_text, estimates.comparison_repr)
    return Words(estimates.stats_text, estimates.stats_repr)
