"""The fair player, who tests plans on samples of the cards that it has not seen.

A *plan* is a line of moves that ends when an unseen card turns up, or in a win. The player keeps
nothing between views and its budgets count nodes, so a view always gets the same moves.
"""

from lafayette._engine.flags import SearchFlags
from lafayette._engine.lines import ALL_HOME, LineSearch
from lafayette._engine.planner import FEW_PASSES, LAST_RESORT, PLAYOUTS, UP_ONLY, USUAL, Planner
from lafayette._engine.searcher import Searcher
from lafayette._game.moves import Move
from lafayette._game.piles import cards_left
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.view import deduced, filled, shows_unseen, unseen_cards
from lafayette._players.looks import draws_to_unseen, free_look
from lafayette._players.shortest_plans import cut_at

_FEW_REDEALS = 3
_FLAGS = SearchFlags(max_nodes=1_000_000, memory=64)


class FairPlayer:
    """Plays to win and, where it sees no win, for the most cards home."""

    def __init__(self, rules: Rules) -> None:
        self.searcher = Searcher(rules, _FLAGS)
        self._planner = Planner(self.searcher.workspace)
        self._usual_effort = USUAL if rules.has_down else UP_ONLY

    def moves(self, view: Position) -> list[Move]:
        """Return its plan or, if it has none, the moves that bring the most cards home."""
        return self.plan(view) or self._last_cards_home(view)

    def plan(self, view: Position) -> list[Move]:
        """Return its moves until a card turns up or the game is won, or none if it finds none."""
        unseen, plan = unseen_cards(view), self._planner.plan
        has_few_passes = view.redeals is not None and view.redeals <= _FEW_REDEALS
        effort = FEW_PASSES if has_few_passes else self._usual_effort
        if len(unseen) <= 1:
            position = filled(view, unseen)
            return plan(position, [], effort)[0] or self.searcher.solve(position).moves
        if look := free_look(view):
            return look
        draws = draws_to_unseen(view)
        if draws and has_few_passes:  # A search would rely on knowing the rest of the stock.
            return plan(view, unseen, PLAYOUTS)[0]
        if draws and view.redeals is not None:  # It can spare a pass to look.
            return draws
        moves, has_hope = plan(view, unseen, effort)
        if not has_hope and not draws:
            harder, has_hope = plan(view, unseen, LAST_RESORT)
            moves = harder or moves
        return moves if has_hope else plan(view, unseen, PLAYOUTS)[0] or moves

    def _last_cards_home(self, view: Position) -> list[Move]:
        """Search for the most cards home. No plan was found, so any order of the unseen will do."""
        search = LineSearch(self.searcher, filled(view, unseen_cards(view)))
        best = search.beam(width=16, detours=100, nodes=20_000)
        if not best.moves or best.home <= ALL_HOME - cards_left(view):
            return []
        return cut_at(lambda _, reached: shows_unseen(reached), deduced(view), best.moves)
