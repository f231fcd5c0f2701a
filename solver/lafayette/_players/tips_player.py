"""The player that follows the seven tips of the manual, and searches nothing.

A pass through the stock is *idle* if no card moves in it. Most tips say how many idle passes to
wait for before making a kind of move.
"""

from lafayette._game.cards import UNSEEN, Card, Pile
from lafayette._game.moves import DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.piles import pile, shown_cards, talon
from lafayette._game.position import Position, objection, turn_until
from lafayette._players.looks import free_look
from lafayette._players.table import Table

HOME, RESERVE, DIG, WASTE, COLUMN, BACK_FOR_TABLE, BACK_FOR_WASTE = TIPS = range(1, 8)
_NEVER = 3  # The player gives up after this many idle passes.
_WAITS = {HOME: 0, RESERVE: 0, DIG: 0, WASTE: 1, COLUMN: 1, BACK_FOR_TABLE: 2, BACK_FOR_WASTE: 2}
_WAITS_WITHOUT_TIP = dict.fromkeys(TIPS, _NEVER) | {HOME: 1, RESERVE: 1, WASTE: 0, COLUMN: 0}


class TipsPlayer:
    """Follows every tip except `without`. Only if it `remembers` does it use the stock's order."""

    def __init__(
        self, opening: Position, *, without: int | None = None, remembers: bool = False
    ) -> None:
        waits = _WAITS | ({without: _WAITS_WITHOUT_TIP[without]} if without else {})
        self._tips = _Tips(opening, waits)
        self._remembers, self._idle, self._has_moved = remembers, 0, False

    def moves(self, view: Position) -> list[Move]:
        """Return the turns until a tip applies or a new card shows, and that tip's moves."""
        tips = self._tips
        tips.update(view)
        if self._remembers and view.redeals is None:
            return free_look(view) or self._from_memory(tips) or self._by_turning(tips)
        return self._by_turning(tips)

    def _by_turning(self, tips: "_Tips") -> list[Move]:
        turns: list[Move] = []
        view = tips.view
        cards, size, redeals = talon(view), len(view.waste), view.redeals
        count, draw = len(cards), view.rules.draw
        while self._idle < _NEVER:
            idle = self._idle if redeals is None else _NEVER - 1  # No pass can be spared.
            line = tips.on_the_table(idle) or (size and tips.from_the_waste(cards[size - 1], idle))
            while not line and size < count:
                size = size + draw if size + draw < count else count
                turns.append(DRAW)
                if cards[size - 1] == UNSEEN:
                    return turns
                line = tips.from_the_waste(cards[size - 1], idle)
            if line:
                self._idle, self._has_moved = 0, True
                return turns + line
            if redeals == 0:
                break
            self._idle += 0 if self._has_moved else 1
            size, redeals, self._has_moved = 0, redeals and redeals - 1, False
            if cards:
                turns.append(REDEAL)
        return []

    @staticmethod
    def _from_memory(tips: "_Tips") -> list[Move]:
        """Choose without waiting for idle passes, since it knows what they would show.

        It prefers the card nearest the end of the stock, which leaves earlier turns as they are.
        """
        view = tips.view
        cards, shown = talon(view), set(shown_cards(view))
        if UNSEEN in cards:
            return []
        last_first = [card for card in cards[::-1] if card in shown]
        for idle in range(_NEVER):
            if line := tips.on_the_table(idle):
                return line
            for card in last_first:
                if line := tips.from_the_waste(card, idle):
                    return [*turn_until(view, card)[0], *line]
        return []


class _Tips(Table):
    """The moves that the tips give on one table, for any card that the waste may show."""

    def __init__(self, view: Position, waits: dict[int, int]) -> None:
        super().__init__(view)
        self._waits = waits

    def on_the_table(self, idle: int) -> list[Move]:
        """Return the moves of the first tip that is due after `idle` passes and needs no waste."""
        waits, homes = self._waits, self.homes
        for source, cards in self.sources if waits[HOME] <= idle else ():
            if cards[-1] in homes:
                return [card_move(source, homes[cards[-1]])]
        for source, cards in self.columns if waits[DIG] <= idle else ():
            if not homes.keys().isdisjoint(cards) and (line := self._dig(source, cards)):
                return line
        for source, cards in self.sources:
            may_move = cards[0] in self.fits or self.space
            is_due = may_move and waits[RESERVE if source == "r" else COLUMN] <= idle
            if is_due and (line := self._build(source, cards)):
                return line
        for source, cards in self.sources if waits[BACK_FOR_TABLE] <= idle else ():
            if line := self._after_worrying_back(source, cards):
                return line
        return []

    def from_the_waste(self, card: Card, idle: int) -> list[Move]:
        """Return the moves for the waste's top card that are due after `idle` passes."""
        if card in self.homes and self._waits[HOME] <= idle:
            return [card_move("w", self.homes[card])]
        if card in self.fits:
            is_of_use = any(cards[0] in self.children[card] for _, cards in self.sources)
            is_due = is_of_use or not self.view.reserve or self._waits[WASTE] <= idle
            return [card_move("w", self.fits[card][-1])] if is_due else []
        if self.space and (space := self.space_for("w", card)):
            return [card_move("w", space)]
        return (
            self._after_worrying_back("w", (card,)) if self._waits[BACK_FOR_WASTE] <= idle else []
        )

    def _build(self, source: str, cards: Pile) -> list[Move]:
        """Return the move of a whole column, or of the reserve's card, which may fill a space."""
        if moves := self.moves_onto_cards(source, cards):
            return moves[-1:]
        space = self.space_for(source, cards[0]) if source == "r" else None
        return [card_move(source, space)] if space else []

    def _dig(self, source: str, cards: Pile) -> list[Move]:
        """Return a move of part of a column aside, and the move home of the card beneath it."""
        for depth in range(len(cards) - 2, -1, -1):
            is_ready = cards[depth] in self.homes and cards[depth + 1] in self.fits
            if is_ready and (asides := self.moves_onto_cards(source, cards[depth + 1 :])):
                return [asides[-1], card_move(source, self.homes[cards[depth]])]
        return []

    def _after_worrying_back(self, source: str, cards: Pile) -> list[Move]:
        """Return the moves that take a card back from a foundation, and put `cards` on it."""
        view = self.view
        for parent, columns in self.fits.items() if view.rules.worry_back else ():
            if cards[0] not in self.children[parent] or (column := columns[-1]) == source:
                continue
            for home in (side + parent[1] for side in SIDES):
                is_on_top = pile(view, home)[-1:] == (parent,)
                if is_on_top and not objection(view, home, (parent,), column):
                    back = card_move(home, column)
                    if not objection(view.play(back), source, cards, column):
                        return [back, card_move(source, column, len(cards))]
        return []
