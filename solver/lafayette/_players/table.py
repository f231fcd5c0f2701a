"""What the players that do not search read from the table: where each card could go."""

from collections.abc import Collection, Mapping

from lafayette._game.cards import SUITS, Card, Pile, children
from lafayette._game.moves import COLUMNS, Move, card_move
from lafayette._game.position import Position, next_home, objection


class Table:
    """The face-up cards of one game, apart from the waste, and the cards that they would take."""

    view: Position
    children: Mapping[Card, Collection[Card]]
    """For each card, those that may lie on it."""
    homes: dict[Card | None, str]
    """For each card that can go home, its foundation. Up is preferred."""
    columns: list[tuple[str, Pile]]
    """The name and the cards of each column that is not empty."""
    sources: list[tuple[str, Pile]]
    """The reserve's top card, and then the columns."""
    fits: dict[Card, tuple[str, ...]]
    """For each card that can be built, the columns that take it, from the left."""
    space: str | None
    """The first empty column."""

    def __init__(self, view: Position) -> None:
        self.view, self.homes = view, {}
        self._next_cards: dict[str, tuple[Card | None, Card | None]] = {}
        self.children = children(view.base, view.rules.build, view.rules.wrap)
        for suit in SUITS:
            self._read_foundations(suit)
        self._read_columns()
        self.update(view)

    def update(self, view: Position) -> None:
        """Look at a later view of the same game. Only the piles that changed are read again."""
        before, self.view = self.view, view
        if view.up != before.up or view.down != before.down:
            for index, suit in enumerate(SUITS):
                if view.up[index] != before.up[index] or view.down[index] != before.down[index]:
                    self._read_foundations(suit)
        if view.tableau != before.tableau:
            self._read_columns()
        self.sources = [("r", view.reserve[-1:]), *self.columns] if view.reserve else self.columns

    def _read_foundations(self, suit: str) -> None:
        for card in self._next_cards.get(suit, ()):
            self.homes.pop(card, None)
        up, down = next_home(self.view, "up", suit), next_home(self.view, "down", suit)
        self._next_cards[suit] = up, down
        self.homes[down], self.homes[up] = "down", "up"

    def _read_columns(self) -> None:
        fits: dict[Card, tuple[str, ...]] = {}
        columns, space = [], None
        for name, column in zip(COLUMNS, self.view.tableau, strict=False):
            if column:
                columns.append((name, column))
                for child in self.children[column[-1]]:
                    fits[child] = (*fits[child], name) if child in fits else (name,)
            elif not space:
                space = name
        self.columns, self.fits, self.space = columns, fits, space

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
