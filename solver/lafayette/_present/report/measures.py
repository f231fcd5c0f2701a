"""What the plots show, gathered in the same pass that counts the deals."""

import numpy as np

from lafayette._engine.flags import LOST, OPEN, WON
from lafayette._runs.rows import NO_ROWS, Rows, joined

BINS_A_DECADE = 4
HARDEST = 12

_DECADES = 16
_MILESTONES = np.unique(np.logspace(1, 12, 11 * 24 + 1).round().astype(np.int64))


class Measures:
    def __init__(self) -> None:
        self.effort = np.zeros((3, _DECADES * BINS_A_DECADE), np.int64)
        """Deals by verdict and by the logarithm of their nodes."""
        self.hardest = NO_ROWS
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

        bar = self.hardest["nodes"][-1] if len(self.hardest) == HARDEST else -1
        rivals = joined([self.hardest, rows.compress(rows["nodes"] > bar)])
        self.hardest = rivals.take(np.argsort(-rivals["nodes"], kind="stable")[:HARDEST])

    @property
    def history(self) -> list[list[int]]:
        """Won, lost and undecided among the first 10 deals, among ever more, and among all."""
        totals = self._totals.tolist()
        return self._history if totals in self._history else [*self._history, totals]
