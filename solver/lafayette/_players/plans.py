"""A plan is a line of moves that ends as an unseen card turns up, and it is time to think."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from lafayette._errors import IllegalMoveError
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.game import Game
from lafayette._game.moves import DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.piles import column_names
from lafayette._game.position import Position, column_takes, foundation_takes, moved_cards, turnings
from lafayette._game.view import reveals, shows_unseen
from lafayette._players.detours import straightened

Ending = Callable[[Position, Move, Position], bool]


class Plan(NamedTuple):
    moves: tuple[Move, ...]
    end: Position


def cut(view: Position, moves: Iterable[Move], ends: Ending = reveals) -> Plan:
    """The moves up to the first that ends a plan, or all of them."""
    table = Game(view)
    for move in moves:
        before = table.position
        table.play(move)
        if ends(before, move, table.position):
            break
    return Plan(tuple(table.moves), table.position)


def straight_cut(view: Position, moves: Iterable[Move]) -> Plan:
    """`cut`, without the moves that undo each other."""
    return cut(view, straightened(view, cut(view, moves).moves))


def stages(view: Position, plan: Plan) -> list[Plan]:
    """The plan as far as each of its card moves but the last."""
    table, found = Game(view), []
    for move in plan.moves[:-1]:
        table.play(move)
        if move.target:
            found.append(Plan(tuple(table.moves), table.position))
    return found


def free_look(view: Position) -> Plan | None:
    """Turns through the unseen cards of the stock, if that gives up nothing."""
    if view.redeals is not None:
        return None
    if view.stock and len(view.waste) % view.rules.draw:
        return None  # After a redeal, the rest of this pass would fall into other turns.
    if UNSEEN not in view.stock + view.waste:
        return None
    table = Game(view)
    while UNSEEN not in table.position.stock:
        table.play(DRAW if table.position.stock else REDEAL)
    while UNSEEN in table.position.stock:
        table.play(DRAW)
    return Plan(tuple(table.moves), table.position)


def targets(position: Position, card: Card) -> Iterator[str]:
    """The piles that take the card, foundations first."""
    yield from (side for side in SIDES if foundation_takes(position, side, card))
    for name, column in zip(column_names(position), position.tableau, strict=True):
        if column_takes(position, column, card):
            yield name


class ShortestPlans:
    """The plans from a view, fewest card moves first, from at most `limit` positions."""

    def __init__(self, view: Position, limit: int, ends: Ending = reveals) -> None:
        self._limit, self._ends = limit, ends
        self._queue, self._reached = deque([Plan((), view)]), {view}

    @property
    def exhausted(self) -> bool:
        """Whether every position short of a plan's end has been tried."""
        return not self._queue

    def __iter__(self) -> Iterator[Plan]:
        while self._queue and self._limit:
            self._limit -= 1
            for line, move in self._continuations(self._queue[0]):
                after = line.end.play(move)
                if self._ends(line.end, move, after) or after.is_won:
                    yield Plan((*line.moves, move), after)
                elif after not in self._reached:
                    self._reached.add(after)
                    self._queue.append(Plan((*line.moves, move), after))
            self._queue.popleft()

    @staticmethod
    def _continuations(line: Plan) -> Iterator[tuple[Plan, Move]]:
        """Each card move, with the turns that it needs, and a turn that reveals a card."""
        for move in line.end.legal_moves():
            if move.target and move.source != "w":
                yield line, move
        before = line.end
        for turns, turned in turnings(line.end):
            if turns and reveals(before, turns[-1], turned):
                yield Plan(line.moves + turns[:-1], before), turns[-1]
                return
            for card in turned.waste[-1:]:
                for target in targets(turned, card):
                    yield Plan(line.moves + turns, turned), card_move("w", target)
            before = turned


def pared(view: Position, plan: Plan) -> Plan:
    """The plan without the card moves that its last move does not need."""
    steps, position = [], view
    for move in plan.moves:
        if move.target:
            steps.append((moved_cards(position, move)[0], move.target))
        position = position.play(move)
    moves: Sequence[Move] = plan.moves
    for index in reversed(range(len(steps) - 1)):
        fewer = steps[:index] + steps[index + 1 :]
        if shorter := _revealing_moves(view, fewer):
            steps, moves = fewer, shorter
    return straight_cut(view, moves)  # Other turns of the stock may now reveal a card sooner.


def _revealing_moves(view: Position, steps: Sequence[tuple[Card, str]]) -> list[Move] | None:
    """The moves that take these cards to these piles, if just the last uncovers an unseen card."""
    table = Game(view)
    try:
        for card, target in steps:
            if shows_unseen(table.position):
                return None
            table.move(card, target)
    except IllegalMoveError:
        return None
    return table.moves if shows_unseen(table.position) else None
