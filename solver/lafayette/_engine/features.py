"""The kernel's counts of features, for one position or for many deals."""

from array import array
from collections.abc import Iterable, Sequence

from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Deals, Searcher
from lafayette._game.rules import Rules
from lafayette._kernel.features import FEATURE_NAMES as FEATURE_NAMES
from lafayette._kernel.features import FEATURES

_DEALS_A_CALL = 256  # Few enough to stay in the processor's cache.
_NO_SEARCH = SearchFlags(memory=8)


def count_features(deals: Deals, rules: Rules, names: Iterable[str]) -> dict[str, Sequence[int]]:
    """Return a column of counts for each name, with a row for each seed or valid position."""
    searcher, fields = Searcher(rules, _NO_SEARCH), list(FEATURES.shapes)
    columns = {name: array("q") for name in names}
    for first in range(0, len(deals), _DEALS_A_CALL):
        some = deals[first : first + _DEALS_A_CALL]
        rows = (FEATURES * len(some))()
        searcher.workspace.run("count_features", searcher.packed(some), rows, len(some))
        words = array("q", bytes(rows))
        for name, column in columns.items():
            column.extend(words[fields.index(name) :: len(fields)])
    return dict(columns)
