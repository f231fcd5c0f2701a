"""What a player can tell from the view alone: that the rest is trivial, or that nothing helps."""

from collections.abc import Iterator
from contextlib import suppress

from lafayette._errors import IllegalMoveError
from lafayette._game.cards import DECK, RANKS, SUITS, UNSEEN, Card, Pile
from lafayette._game.game import Game
from lafayette._game.moves import FOUNDATION_NAMES, SIDES, Move, card_move
from lafayette._game.piles import cards_left, column_names, shown_cards
from lafayette._game.position import Position, column_takes, foundation_takes, liftable, turnings

_MOST_POSITIONS = 150  # Every move waits for this search. With more, the game counts as open.


def in_turns(cards: Pile, draw: int) -> tuple[Pile, ...]:
    """Split cards, given in the order of drawing, into the turns of the stock."""
    return tuple(cards[first : first + draw] for first in range(0, len(cards), draw))


def finishing_moves(view: Position) -> list[Move] | None:
    """Return a win that only turns the stock and sends each card home as it fits, or None."""
    if UNSEEN in view.reserve + view.stock + view.waste:
        return None
    moves: list[Move] = []
    while not view.is_won:
        for turns, turned in turnings(view):
            if move := _move_home(turned):
                moves += [*turns, move]
                view = turned.play(move)
                break
        else:
            return None
    return moves


def _move_home(position: Position) -> Move | None:
    for source, cards in liftable(position):
        if len(cards) == 1 and source not in FOUNDATION_NAMES:
            for side in SIDES:
                if foundation_takes(position, side, cards[0]):
                    return card_move(source, side)
    return None


def is_stuck(view: Position) -> bool:
    """Tell whether it is certain that no card can leave the reserve or the stock, or go home.

    It tries every rearrangement of the columns and foundations. Those leave the stock as it is, so
    the cards that turning offers stay the same.
    """
    offered = shown_cards(view)
    if UNSEEN in offered or view.is_won:
        return False
    queue, reached = [view], {_arrangement(view)}
    for position in queue:
        if len(queue) > _MOST_POSITIONS or any(_fits(position, card) for card in offered):
            return False
        for after in _rearranged(position):
            if after.reserve != view.reserve or cards_left(after) < cards_left(view):
                return False
            if _arrangement(after) not in reached:
                reached.add(_arrangement(after))
                queue.append(after)
    return True


def _rearranged(position: Position) -> Iterator[Position]:
    """Yield the position after each card move.

    Transfers between foundations are made only to reach a card, or there would be too many.
    """
    for move in position.legal_moves():
        if move.target and not (move.source in FOUNDATION_NAMES and move.target in SIDES):
            yield position.play(move)
    counts = zip(SUITS, position.up, position.down, strict=True)
    complete = [suit for suit, up, down in counts if up + down == len(RANKS)]
    for name, column in zip(column_names(position), position.tableau, strict=True):
        for card in DECK:
            if card[1] in complete and column_takes(position, column, card):
                with suppress(IllegalMoveError):
                    game = Game(position)
                    game.move(card, name)
                    yield game.position


def _fits(position: Position, card: Card) -> bool:
    goes_home = any(foundation_takes(position, side, card) for side in SIDES)
    return goes_home or any(column_takes(position, column, card) for column in position.tableau)


def _arrangement(position: Position) -> object:
    return frozenset(position.tableau), position.up, position.down
