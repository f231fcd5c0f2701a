"""The built-in players that search nothing: the greedy one, and the one that follows the tips."""

from collections.abc import Iterator, Sequence
from functools import cache

from lafayette._game.cards import DECK, SUITS, UNSEEN, Card, builds_on, card_at
from lafayette._game.moves import COLUMNS, DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.piles import column_names, next_turn, shown_cards, talon
from lafayette._game.position import Position, column_takes, foundation_takes, pile, turn_until
from lafayette._players.looks import free_look

Line = list[Move]

# The tips of docs/tips.md, by number. Each says after how many idle passes a kind of move is made,
# and what a player without that tip does.
HOME, RESERVE, DIG, WASTE, COLUMN, BACK_FOR_TABLE, BACK_FOR_WASTE = TIPS = range(1, 8)
_NEVER = 3
_WAITS = {HOME: 0, RESERVE: 0, DIG: 0, WASTE: 1, COLUMN: 1, BACK_FOR_TABLE: 2, BACK_FOR_WASTE: 2}
_WAITS_WITHOUT = dict.fromkeys(TIPS, _NEVER) | {HOME: 1, RESERVE: 1, WASTE: 0, COLUMN: 0}


def targets(position: Position, card: Card) -> Iterator[str]:
    """The piles that take the card, foundations first."""
    yield from (side for side in SIDES if foundation_takes(position, side, card))
    for name, column in zip(column_names(position), position.tableau, strict=True):
        if column_takes(position, column, card):
            yield name


class GreedyPlayer:
    """The baseline: it makes the first move that looks like progress, until a view comes back."""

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


class TipsPlayer:
    """Follows the tips, or all but one. It counts the passes in which no card has moved.

    Only with `remembers` does the order of the stock have a part in its choice.
    """

    def __init__(self, without: int | None = None, *, remembers: bool = False) -> None:
        self._waits = _WAITS | ({without: _WAITS_WITHOUT[without]} if without else {})
        self._remembers, self._idle, self._has_moved = remembers, 0, False

    def moves(self, view: Position) -> Sequence[Move]:
        """The turns until a tip applies or a new card shows, and the moves that the tip gives."""
        choices = _Choices(view, self._waits)
        if self._remembers and view.redeals is None:
            return free_look(view) or self._from_memory(view, choices) or self._turning(choices)
        return self._turning(choices)

    def _turning(self, choices: "_Choices") -> Line:
        view, turns = choices.view, list[Move]()
        cards, size, redeals = talon(view), len(view.waste), view.redeals
        while self._idle < _NEVER:
            idle = self._idle if redeals is None else _NEVER - 1  # No pass is there to be spared.
            top = cards[size - 1] if size else None
            if top == UNSEEN:
                return turns
            if line := choices.on_the_table(idle) or (top and choices.from_the_waste(top, idle)):
                self._idle, self._has_moved = 0, True
                return turns + line
            if size < len(cards):
                size = min(size + view.rules.draw, len(cards))
                turns.append(DRAW)
            elif redeals == 0:
                break
            else:
                self._idle, self._has_moved = self._idle + (not self._has_moved), False
                turns += [REDEAL] * bool(cards)
                size, redeals = 0, redeals and redeals - 1
        return []

    @staticmethod
    def _from_memory(view: Position, choices: "_Choices") -> Line:
        """Knowing what a pass would show, it need not wait. The last card shifts no other."""
        shown = set(shown_cards(view))
        last_first = [card for card in talon(view)[::-1] if card in shown]
        for idle in range(0 if UNSEEN in talon(view) else _NEVER):
            if line := choices.on_the_table(idle):
                return line
            for card in last_first:
                if line := choices.from_the_waste(card, idle):
                    return [*turn_until(view, card)[0], *line]
        return []


class _Choices:
    """What the tips say of one table, for any card that the waste may show."""

    def __init__(self, view: Position, waits: dict[int, int]) -> None:
        self.view, self._waits = view, waits
        self._children = _children(view.base, view.rules.build)
        self._columns = dict(zip(column_names(view), view.tableau, strict=True))
        self._homes = {
            card: side
            for suit, up, down in zip(SUITS, view.up, view.down, strict=True)
            for side, at in (("down", 12 - down), ("up", up))
            if up + down < 13 and foundation_takes(view, side, card := card_at(at, suit, view.base))
        }
        self._fits = {
            child: name
            for name, column in self._columns.items()
            for child in (self._children[column[-1]] if column else ())
        }
        self._waiting = [("r", view.reserve[-1:])] * bool(view.reserve)
        self._waiting += [(name, column) for name, column in self._columns.items() if column]
        self._table_lines: dict[int, Line] = {}

    def on_the_table(self, idle: int) -> Line:
        """The first move without the waste that is due after so many idle passes."""
        if idle not in self._table_lines:
            due = (line for tip, line in self._lines() if self._waits[tip] <= idle)
            self._table_lines[idle] = next(due, [])
        return self._table_lines[idle]

    def from_the_waste(self, card: Card, idle: int) -> Line:
        """The move of the waste's top card that is due after so many idle passes."""
        if card in self._homes and self._waits[HOME] <= idle:
            return [card_move("w", self._homes[card])]
        if card in self._fits:
            takes = any(cards[0] in self._children[card] for _, cards in self._waiting)
            is_due = takes or not self.view.reserve or self._waits[WASTE] <= idle
            return [card_move("w", self._fits[card])] * is_due
        if not all(self.view.tableau) and column_takes(self.view, (), card):
            return [card_move("w", COLUMNS[self.view.tableau.index(())])]
        is_due = self._waits[BACK_FOR_WASTE] <= idle
        return self._after_worrying_back("w", (card,)) if is_due else []

    def _lines(self) -> Iterator[tuple[int, Line]]:
        """Each move without the waste, with its tip, most pressing first."""
        for source, cards in self._waiting:
            if cards[-1] in self._homes:
                yield HOME, [card_move(source, self._homes[cards[-1]])]
        for source, cards in () if self.view.rules.whole_columns else self._waiting:
            for size, (card, child) in enumerate(zip(cards[-2::-1], cards[::-1], strict=False), 1):
                if card in self._homes and child in self._fits:
                    aside = card_move(source, self._fits[child], size)
                    yield DIG, [aside, card_move(source, self._homes[card])]
        for source, cards in self._waiting:
            if cards[0] in self._fits:
                move = card_move(source, self._fits[cards[0]], len(cards))
                yield RESERVE if source == "r" else COLUMN, [move]
        for source, cards in self._waiting:
            if line := self._after_worrying_back(source, cards):
                yield BACK_FOR_TABLE, line

    def _after_worrying_back(self, source: str, cards: Sequence[Card]) -> Line:
        """Move the cards onto one that comes back from a foundation for them, if there is one."""
        view = self.view
        for parent, column in self._fits.items() if view.rules.worry_back else ():
            if cards[0] in self._children[parent]:
                for home in (side + parent[1] for side in SIDES):
                    if pile(view, home)[-1:] == (parent,):
                        return [card_move(home, column), card_move(source, column, len(cards))]
        return []


@cache
def _children(base: str, build: str) -> dict[Card, list[Card]]:
    """For each card, those that may lie on it."""
    return {card: [one for one in DECK if builds_on(one, card, base, build)] for card in DECK}
