"""The fair player. Its moves are a function of the view, and of nothing else."""

from collections.abc import Sequence

from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.cards import UNSEEN
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.view import deduced, unseen_cards
from lafayette._players.contest import Contest
from lafayette._players.detours import straightened
from lafayette._players.plans import Plan, free_look

# A win that takes longer to find would hardly be found without seeing the cards.
SAMPLE_FLAGS = SearchFlags(max_nodes=1500, memory=16)
_ROUNDS = ((24, 0.998), (72, 0.98), (168, 0))

# When no sample is won that easily, a hard win is still better than none.
_LAST_RESORT_FLAGS = SearchFlags(max_nodes=20_000, memory=16)
_LAST_RESORT_ROUNDS = ((8, 0),)

_ENDGAME_FLAGS = SearchFlags(max_nodes=1_000_000, memory=128)


class FairPlayer:
    def __init__(self, rules: Rules) -> None:
        self._sample_searcher = Searcher(rules, SAMPLE_FLAGS)
        self._last_resort_searcher = Searcher(rules, _LAST_RESORT_FLAGS)
        self.endgame_searcher = Searcher(rules, _ENDGAME_FLAGS)

    def moves(self, view: Position) -> Sequence[Move]:
        """Its moves until a card turns up or the game is won. With none, it gives up."""
        view = deduced(view)
        if not unseen_cards(view):
            return straightened(view, self.endgame_searcher.solve(view).moves)
        plan = self.plan(view)
        return plan.moves if plan else []

    def plan(self, view: Position) -> Plan | None:
        """Its way to turn up one of the unseen cards."""
        if look := free_look(view):
            return look
        plan, score = Contest(view, self._sample_searcher, _ROUNDS).winner()
        if not score and UNSEEN not in view.stock:
            plan, _ = Contest(view, self._last_resort_searcher, _LAST_RESORT_ROUNDS).winner()
        return plan
