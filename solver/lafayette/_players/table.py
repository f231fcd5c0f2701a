"""What the players that do not search read from the table: where each card could go."""

from lafayette._game.cards import SUITS, Card, Pile, children
from lafayette._game.moves import COLUMNS, Move, card_move
from lafayette._game.position import Position, next_home, objection


class Table:
    """The face-up cards of one view, apart from the waste, and the cards that they would take."""

    def __init__(self, view: Position) -> None:
        self.view = view
        self.children = children(view.base, view.rules.build, view.rules.wrap)
        """For each card, those that may lie on it."""
        self.homes = {
            next_home(view, side, suit): side for side in ("down", "up") for suit in SUITS
        }
        """For each card that can go home, its foundation. Up is preferred."""
        self.columns = [each for each in zip(COLUMNS, view.tableau, strict=False) if each[1]]
        """The name and the cards of each column that is not empty."""
        self.sources = [("r", view.reserve[-1:]), *self.columns] if view.reserve else self.columns
        """The reserve's top card, and then the columns."""
        self.fits: dict[Card, list[str]] = {}
        """For each card that can be built, the columns that take it, from the left."""
        for name, column in self.columns:
            for child in self.children[column[-1]]:
                self.fits.setdefault(child, []).append(name)
        self.space = None if all(view.tableau) else COLUMNS[view.tableau.index(())]
        """The first empty column."""

    def space_for(self, source: str, card: Card) -> str | None:
        """Return the first empty column, if there is one that takes this card from this pile."""
        if self.space and not objection(self.view, source, (card,), self.space):
            return self.space
        return None

    def moves_onto_cards(self, source: str, cards: Pile) -> list[Move]:
        """Return the legal moves of the last `cards` of a pile onto other columns' top cards."""
        return [
            card_move(source, target, len(cards))
            for target in self.fits.get(cards[0], ())
            if target != source and not objection(self.view, source, cards, target)
        ]
