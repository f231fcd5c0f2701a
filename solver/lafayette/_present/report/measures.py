"""What the plots show, gathered in the same pass that counts the deals."""

import numpy as np

from lafayette._engine.flags import LOST, OPEN, WON
from lafayette._runs.rows import NO_ROWS, Rows, joined

BINS_A_DECADE = 4
HARDEST = 12

_DECADES = 16
_MILESTONES = np.unique(np.logspace(0, 12, 12 * 24 + 1).round().astype(np.int64))


class Measures:
    def __init__(self) -> None:
        self.effort = np.zeros((3, _DECADES * BINS_A_DECADE), np.int64)
        """Deals by verdict and by the logarithm of their nodes."""
        self.hardest = NO_ROWS
        """By nodes; of those that tie, the undecided come first, and then the lowest label."""
        self.ties = 0
        """The deals left out of `hardest` that took as many nodes as its last."""
        self._totals = np.zeros(3, np.int64)
        self._history: list[list[int]] = []

    def add(self, rows: Rows) -> None:
        bins = (np.log10(np.maximum(rows["nodes"], 1)) * BINS_A_DECADE).astype(np.int64)
        np.add.at(self.effort, (rows["verdict"], bins), 1)

        before = self._totals.sum()
        running = np.array([np.cumsum(rows["verdict"] == each) for each in (WON, LOST, OPEN)]).T
        reached = _MILESTONES[(before < _MILESTONES) & (before + len(rows) >= _MILESTONES)]
        self._history += (running[reached - before - 1] + self._totals).tolist()
        self._totals += running[-1]
        self._rank(rows)

    def _rank(self, rows: Rows) -> None:
        bar = self.hardest["nodes"][-1] if len(self.hardest) == HARDEST else -1
        rivals = joined([self.hardest, rows.compress(rows["nodes"] >= bar)])
        keys = rivals["low"], rivals["high"], rivals["verdict"] != OPEN, -rivals["nodes"]
        order = np.lexsort(keys)
        self.hardest = rivals.take(order[:HARDEST])
        last = self.hardest["nodes"][-1]
        tied = np.count_nonzero(rivals["nodes"][order[HARDEST:]] == last)
        self.ties = int(tied) + (self.ties if last == bar else 0)

    @property
    def history(self) -> list[list[int]]:
        """Won, lost and undecided in the first deal, in ever more deals, and in all."""
        totals = self._totals.tolist()
        return self._history if totals in self._history else [*self._history, totals]
