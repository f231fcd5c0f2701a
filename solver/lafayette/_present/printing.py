"""What `str` and `repr` give for each kind of `Worded` result."""

from collections.abc import Callable
from typing import Any, NamedTuple

from lafayette._analysis.analyze import Analysis
from lafayette._jobs.series import Series
from lafayette._players.hint import Hint
from lafayette._present import advice, estimates, verdicts
from lafayette._store.summary import Comparison, Stats


class Words(NamedTuple):
    text: Callable[[Any], str]
    summary: Callable[[Any], str]


WORDS = {
    Analysis: Words(verdicts.analysis_text, verdicts.analysis_repr),
    Comparison: Words(estimates.comparison_text, estimates.comparison_repr),
    Hint: Words(advice.hint_text, advice.hint_repr),
    Series: Words(estimates.stats_text, estimates.stats_repr),
    Stats: Words(estimates.stats_text, estimates.stats_repr),
}
