"""The fair player. Its moves are a function of the view, and of nothing else."""

from functools import cached_property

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
from lafayette._game.cards import UNSEEN
from lafayette._game.moves import DRAW, Move
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.view import filled, free_look, unseen_cards

_FEW_REDEALS = 3
_ENDGAME_FLAGS = SearchFlags(max_nodes=1_000_000, memory=128)


class FairPlayer:
    """Remembers every card, and tries its plans on samples of those that it has not seen."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._planner = rules, Planner(rules)

    @cached_property
    def endgame_searcher(self) -> Searcher:
        """The solver for positions in which every card is known."""
        return Searcher(self._rules, _ENDGAME_FLAGS)

    def moves(self, view: Position) -> list[Move]:
        """Its moves until a card turns up or the game is won. With none, it gives up."""
        unseen, effort = unseen_cards(view), _effort(view)
        if len(unseen) <= 1:
            position = filled(view, unseen)
            moves, _ = self._planner.plan(position, [], effort)
            return moves or self.endgame_searcher.solve(position).moves
        if look := free_look(view):
            return look
        if (view.redeals or 0) > _FEW_REDEALS and UNSEEN in view.stock:  # It can spare a pass.
            return [DRAW] * (view.stock[::-1].index(UNSEEN) // view.rules.draw + 1)
        moves, has_hope = self._planner.plan(view, unseen, effort)
        if not has_hope and UNSEEN not in view.stock:
            return self._planner.plan(view, unseen, LAST_RESORT)[0] or moves
        return moves


def _effort(view: Position) -> Effort:
    if view.redeals is None or view.redeals > _FEW_REDEALS:
        return USUAL
    return FIRST_OF_FEW_PASSES if UNSEEN in view.stock else FEW_PASSES
