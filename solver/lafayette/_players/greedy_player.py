"""The greedy player, a baseline that makes the first move that looks like progress."""

from lafayette._game.cards import DECK, UNSEEN, Card
from lafayette._game.moves import DRAW, REDEAL, Move, card_move
from lafayette._game.piles import talon
from lafayette._game.position import Position
from lafayette._players.table import Table


class GreedyPlayer:
    """Sends a card home if it can, or else builds one, or else turns the stock.

    It gives up when turning brings a position back, or the last pass ends.
    """

    def __init__(self, opening: Position) -> None:
        self._table, self._has_given_up = Table(opening), False

    def moves(self, view: Position) -> list[Move]:
        """Return the turns until a card can move or a new one shows, and that card's move."""
        if self._has_given_up:
            return []
        table, cards, size = self._table, talon(view), len(view.waste)
        table.update(view)
        if move := _first_move(table, cards[size - 1] if size else None):
            return [move]
        redeals = view.redeals and min(view.redeals, len(DECK))  # More idle passes are no use.
        turns, reached = [], set()
        while cards and (size < len(cards) or redeals != 0) and (size, redeals) not in reached:
            reached.add((size, redeals))
            if size == len(cards):
                size, redeals = 0, redeals and redeals - 1
                turns.append(REDEAL)
                continue
            size = min(size + view.rules.draw, len(cards))
            turns.append(DRAW)
            if (top := cards[size - 1]) == UNSEEN:
                return turns
            if move := _home(table, "w", top) or _build(table, "w", top):
                return [*turns, move]
        self._has_given_up = True
        return turns


def _first_move(table: Table, waste_top: Card | None) -> Move | None:
    """Try the reserve, the columns and the waste in that order: first home, and then to build."""
    sources = [*table.sources, ("w", (waste_top,))] if waste_top else table.sources
    for source, cards in sources:
        if cards[-1] in table.homes:
            return _home(table, source, cards[-1])
    for source, cards in sources:
        if source in ("r", "w"):
            if move := _build(table, source, cards[0]):
                return move
        elif cards[0] in table.fits and (moves := table.moves_onto_cards(source, cards)):
            return moves[0]  # A column gains nothing by moving to a space.
    return None


def _home(table: Table, source: str, card: Card) -> Move | None:
    return card_move(source, table.homes[card]) if card in table.homes else None


def _build(table: Table, source: str, card: Card) -> Move | None:
    """Return the move of the reserve's or the waste's card to the first column that takes it."""
    targets = table.fits.get(card, ())
    if space := table.space_for(source, card):
        targets = (*targets, space)
    return card_move(source, min(targets)) if targets else None
