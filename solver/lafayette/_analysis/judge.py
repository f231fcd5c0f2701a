"""The many small searches of an analysis, on one searcher."""

from dataclasses import replace

from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Decision, Searcher
from lafayette._engine.threads import interruptible
from lafayette._game.position import Position
from lafayette._game.rules import Rules

_SHARE = 40  # An analysis asks a few dozen questions, and together they get about one budget.
_LEAST_NODES = 50_000


class Judge:
    """Decides positions under one set of rules, each once, on a share of the budget."""

    def __init__(self, rules: Rules, flags: SearchFlags) -> None:
        nodes = max(flags.max_nodes // _SHARE, min(flags.max_nodes, _LEAST_NODES))
        self._searcher = Searcher(rules, replace(flags, max_nodes=nodes))
        self._decisions: dict[Position, Decision] = {}

    def decide(self, position: Position) -> Decision:
        if position not in self._decisions:
            searcher = self._searcher
            decision = interruptible(lambda: searcher.solve(position))
            self._decisions[position] = decision
        return self._decisions[position]
