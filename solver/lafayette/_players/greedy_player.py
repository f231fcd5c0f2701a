"""The baseline: it makes the first move that looks like progress, and remembers nothing."""

from collections.abc import Sequence

from lafayette._game.moves import COLUMNS, SIDES, Move, card_move
from lafayette._game.piles import column_names, next_turn
from lafayette._game.position import Position, pile
from lafayette._game.view import reveals
from lafayette._players.plans import Plan, targets


class GreedyPlayer:
    def __init__(self) -> None:
        self._views: set[Position] = set()

    def moves(self, view: Position) -> Sequence[Move]:
        """A card home; else the reserve, a whole column or the waste to a column; else a turn."""
        if view in self._views:
            return []
        self._views.add(view)
        sources = [
            (name, cards) for name in ("r", *column_names(view), "w") if (cards := pile(view, name))
        ]
        for source, cards in sources:
            if (target := next(targets(view, cards[-1]), None)) in SIDES:
                return [card_move(source, target)]
        for source, cards in sources:
            run = cards if source in COLUMNS else cards[-1:]
            for target in targets(view, run[0]):
                # A column gains nothing by moving to a space.
                if target in COLUMNS and (pile(view, target) or source not in COLUMNS):
                    return [card_move(source, target, len(run))]
        return [turn] if (turn := next_turn(view)) else []


def greedy_plan(view: Position) -> Plan | None:
    """The greedy player's moves until a card turns up, if one does. Passes must be limited."""
    line: list[Move] = []
    player, position = GreedyPlayer(), view
    while moves := player.moves(position):
        line += moves
        before, position = position, position.play(moves[0])
        if reveals(before, moves[0], position):
            return Plan(tuple(line), position)
    return None
