"""The fair player. Its moves are a function of the view, and of nothing else."""

from lafayette._engine.flags import SearchFlags
from lafayette._engine.planner import (
    FEW_PASSES,
    FIRST_OF_FEW_PASSES,
    LAST_RESORT,
    USUAL,
    Effort,
    Planner,
)
from lafayette._engine.searcher import Searcher
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.view import filled, unseen_cards
from lafayette._players.looks import draws_to_unseen, free_look

_FEW_REDEALS = 3
_FLAGS = SearchFlags(max_nodes=1_000_000, memory=64)


class FairPlayer:
    """Remembers every card, and tries its plans on samples of those that it has not seen."""

    def __init__(self, rules: Rules) -> None:
        self.searcher = Searcher(rules, _FLAGS)
        self._planner = Planner(self.searcher.workspace)

    def moves(self, view: Position) -> list[Move]:
        """Its moves until a card turns up or the game is won. With none, it gives up."""
        unseen, effort = unseen_cards(view), _effort(view)
        if len(unseen) <= 1:
            position = filled(view, unseen)
            moves, _ = self._planner.plan(position, [], effort)
            return moves or self.searcher.solve(position).moves
        if look := free_look(view):
            return look
        draws = draws_to_unseen(view)
        if draws and (view.redeals or 0) > _FEW_REDEALS:  # It can spare a pass.
            return draws
        moves, has_hope = self._planner.plan(view, unseen, effort)
        if not has_hope and not draws:
            return self._planner.plan(view, unseen, LAST_RESORT)[0] or moves
        return moves


def _effort(view: Position) -> Effort:
    if view.redeals is None or view.redeals > _FEW_REDEALS:
        return USUAL
    return FIRST_OF_FEW_PASSES if draws_to_unseen(view) else FEW_PASSES
