"""The reason for a loss in a player's words: the card that can never move, and what holds it.

Nothing here searches. Each sentence follows from a `Knot` and from where the cards lie, under any
rules. Proof: Knots.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lafayette._game.cards import DECK, FOUNDATION_ORDER, UNSEEN, Card, Pile, height, pretty
from lafayette._game.moves import SIDES
from lafayette._game.piles import foundation, lies_on, parents, shown_cards, talon
from lafayette._game.position import Position, column_takes

STUCK_CARD, STOCK_ORDER, PASSES, DEAD_END = CAUSES = (
    "stuck-card",
    "stock-order",
    "passes",
    "dead-end",
)
PILES = ("reserve", "stock", "column")
EVERY_WAY_FAILS = "Every way of playing comes to a dead end."

_MOST_MARKED = 12  # More cards than this make no picture.


@dataclass(frozen=True)
class Cause:
    """Why a position is lost, in a form to sort and count by."""

    kind: str
    """``stuck-card``, ``stock-order``, ``passes`` or ``dead-end``."""
    card: Card | None = None
    """The card that can never move, if the kind is ``stuck-card``."""
    pile: str | None = None
    """``reserve``, ``stock`` or ``column``. The waste counts as stock."""


class Explanation(NamedTuple):
    """A loss in a player's words."""

    cause: Cause
    reason: str
    notes: dict[Card, str]
    """The cards to mark, each with its part in the loss."""


class Knot(NamedTuple):
    """The core of a loss, as the searches proved it: the cards that block each other."""

    front: int | None
    """The game is lost with only this many cards of the stock kept in order. None: all of them."""
    stuck: Pile
    """Cards that can never leave the reserve, the stock, or the bottom of a column."""


def explanation(position: Position, knot: Knot) -> Explanation:
    """Put a knot into words. No card that is ``??`` is named."""
    front = None if knot.front is None else talon(position)[: knot.front]
    even_so = "" if front is None or UNSEEN in front[-1:] else f" {_even_so(position, front)}"
    if stuck := [card for card in knot.stuck if card != UNSEEN]:
        in_view = (*position.reserve[::-1], *shown_cards(position))
        card = next((card for card in in_view if card in stuck), stuck[0])
        reason = f"The {pretty(card)} can never leave {_place(position, card)}. "
        reason += _what_it_needs(position, card) + even_so
        notes = _Blockade(position, stuck).notes_from(card)
        return Explanation(Cause(STUCK_CARD, card, _pile_of(position, card)), reason, notes)
    if front:
        notes = dict(_front_notes(position, front)) if len(front) <= _MOST_MARKED else {}
        return Explanation(Cause(STOCK_ORDER, pile="stock"), EVERY_WAY_FAILS + even_so, notes)
    return Explanation(Cause(DEAD_END), EVERY_WAY_FAILS + even_so, {})


class _Why(NamedTuple):
    """What holds a card, and the other cards that this blames, each with what it is needed for."""

    text: str
    blamed: dict[Card, str]


class _Blockade:
    """Follows a stuck card to those that it waits for, and on, until each is accounted for.

    A trail ends at a card that lies under a stuck one, or at one that is on the list already.
    Each note says where its cards lie, so it stands alone once the list is full.
    """

    def __init__(self, position: Position, stuck: list[Card]) -> None:
        self.position, self.stuck = position, stuck
        self.lid = next((card for card in position.reserve[::-1] if card in stuck), None)
        self.buried = position.reserve[: position.reserve.index(self.lid)] if self.lid else ()
        self.roles: dict[Card, str] = {}

    def notes_from(self, first: Card) -> dict[Card, str]:
        """Return a note for the card, and for each that it waits for, nearest first."""
        notes, self.roles = {}, {first: f"can never leave {_place(self.position, first)}"}
        while card := next((card for card in self.roles if card not in notes), None):
            why, role = self._why(card, is_first=card == first), self.roles[card]
            roles = why.blamed | self.roles
            if card == first or len(roles) <= _MOST_MARKED:
                self.roles |= roles
            note = f"{role}{': it' if card == first else ', but'} {why.text}" if why.text else role
            notes[card] = f"{note[0].upper()}{note[1:]}."
        return notes

    def _why(self, card: Card, *, is_first: bool) -> _Why:
        if self.lid and card in self.buried:
            return _Why(f"lies under the {pretty(self.lid)} in the reserve", {})
        if card not in self.stuck:
            return self._stays_out_of_the_columns(card)
        if hidden := self._never_shows(card):
            return hidden
        return _Why("", self._needed_by(card)) if is_first else self._has_nowhere_to_go(card)

    def _needed_by(self, card: Card) -> dict[Card, str]:
        """Return each card that plainly bars one of this card's moves, with what it is for."""
        uses: dict[Card, list[str]] = {}
        for side, route in _homeward(self.position, card).items():
            buried = [other for other in route[::-1] if other in self.buried]
            for other in buried or self._barring(route):
                uses[other] = [f"must go {side} before the {pretty(card)} can"]
        for taker in filter(self._is_never_in_a_column, parents(self.position, card)):
            uses.setdefault(taker, []).append(f"would take the {pretty(card)} in a column")
        return {other: " and ".join(roles) for other, roles in uses.items()}

    def _has_nowhere_to_go(self, card: Card) -> _Why:
        """Say what a stuck card lacks for each of its moves."""
        blamed, lacks, held = dict[Card, str](), [], f"is stuck {self._where(card)}"
        for side, route in _homeward(self.position, card).items():
            if not route:
                return _Why(f"{held}: it could go straight home, but never comes to the top", {})
            if barring := self._barring(route):
                blamed[barring[0]] = f"must go {side} before the {pretty(card)} can"
                where = self._where(barring[0])
                lacks.append(f"to go {side} it needs the {pretty(barring[0])}, stuck {where}")
            elif route[0] in foundation(self.position, side, card[1]):
                lacks.append(f"it is never uncovered while the {pretty(route[0])} is {side}")
            else:
                lacks.append(f"the {pretty(route[0])} never goes {side} in time for it")
        if takers := parents(self.position, card):
            is_barred = all(map(self._is_never_in_a_column, takers))
            in_time = f"is uncovered in {_a_column(self.position, card)} in time"
            fate = "ever reaches a column" if is_barred else in_time
            lacks.append(f"no {_listed(takers, 'or')} {fate}")
        return _Why(f"{held}: {'; '.join(lacks)}", blamed)

    def _barring(self, route: list[Card]) -> list[Card]:
        """Return the stuck card of a way home that is simplest to explain, if there is one."""
        stuck = [card for card in route if card in self.stuck]
        stuck.sort(key=lambda card: (card not in self.buried, card not in self.roles))
        return stuck[:1]

    def _never_shows(self, card: Card) -> _Why | None:
        """Explain a stock card that is always covered, or return None if it may show.

        Turning stops at the same places for as long as no card before it is played. The only
        other way to uncover it is to play the next one.
        """
        cards, shown = talon(self.position), shown_cards(self.position)
        if card not in cards or card in shown:
            return None
        place = cards.index(card)
        cover = next(at for at in range(place, len(cards)) if cards[at] in shown)
        if not all(other in self.stuck for other in cards[: cover + 1]):
            return None
        text = f"never shows: it lies under the {pretty(cards[cover])} {self._where(card)}"
        if place >= self.position.rules.draw:
            text += ", and no earlier card can be played to shift the turns"
        return _Why(text, {cards[cover]: f"covers the {pretty(card)}"})

    def _stays_out_of_the_columns(self, card: Card) -> _Why:
        takers = parents(self.position, card)
        lack = f"no {_listed(takers, 'or')} does" if takers else "no card takes it"
        text = f"never reaches a column itself, as {lack}"
        return _Why(text, dict.fromkeys(takers, f"would take the {pretty(card)} in a column"))

    def _is_never_in_a_column(self, card: Card) -> bool:
        return card not in self._may_be_in_a_column

    @cached_property
    def _may_be_in_a_column(self) -> list[Card]:
        """The cards that are in a column, or may get there: unaided, or onto one of these."""
        position = self.position
        reached = [card for column in position.tableau for card in column]
        free = [card for card in DECK if card not in (*reached, *self.stuck, *self.buried)]
        reached += filter(self._may_start_a_column, free)
        for parent in reached:  # The list grows as it is read.
            reached += [c for c in free if c not in reached and lies_on(position, c, parent)]
        return reached

    def _may_start_a_column(self, card: Card) -> bool:
        position = self.position
        may_be_in_reserve = card in position.reserve or (
            UNSEEN in position.reserve[len(self.buried) :] and card not in talon(position)
        )
        if position.rules.refill and may_be_in_reserve:
            return True
        is_always_refilled = position.rules.refill and self.lid is not None
        return not is_always_refilled and _space_takes(position, card)

    def _where(self, card: Card) -> str:
        position = self.position
        if self.lid and card in self.buried:
            return f"under the {pretty(self.lid)} in the reserve"
        if card not in position.stock or position.waste:
            return f"in {_place(position, card)}"
        return f"in turn {talon(position).index(card) // position.rules.draw + 1} of the stock"


def _homeward(position: Position, card: Card) -> dict[str, list[Card]]:
    """Return the cards before this one, nearest first, on each foundation that it may go to."""
    orders = {side: FOUNDATION_ORDER[position.base][side][card[1]] for side in SIDES}
    return {
        side: [*reversed(order[: order.index(card)])]
        for side, order in orders.items()
        if position.rules.may_go(side, card[1], height(card, position.base))
    }


def _space_takes(position: Position, card: Card) -> bool:
    """Return whether an empty column could take the card from where it lies, or may lie unseen."""
    may_be_in_talon = card in talon(position) or UNSEEN in talon(position)
    is_allowed = may_be_in_talon or not position.rules.waste_spaces
    return is_allowed and column_takes(position, (), card)


def _a_column(position: Position, card: Card) -> str:
    """Say where a card's parent must show. With wrap, it could be on top of the card's own."""
    is_in_a_column = _pile_of(position, card) == "column"
    return "another column" if is_in_a_column and position.rules.wrap else "a column"


def _what_it_needs(position: Position, card: Card) -> str:
    routes, pile = _homeward(position, card), _pile_of(position, card)
    if not all(routes.values()):
        return "It could go straight home, but never comes to the top."
    needs = [f"the {pretty(route[0])} on the {side} foundation" for side, route in routes.items()]
    if takers := parents(position, card):
        needs.append(f"the {_listed(takers, 'or')} uncovered in {_a_column(position, card)}")
    if pile == "reserve" and position.rules.refill:
        needs.append("an emptied column")
    elif pile != "column" and _space_takes(position, card):  # A space frees no column's bottom.
        is_refilled = position.rules.refill and position.reserve
        needs.append(f"an empty column{' once the reserve is gone' if is_refilled else ''}")
    return f"It needs {', or '.join(needs)}, and no play offers that while it is free to move."


def _even_so(position: Position, front: Pile) -> str:
    cards = "card of waste and stock" if position.waste else "stock card"
    if not front:
        return f"The game would be lost even if every {cards} could be played at any time."
    last = f"the {pretty(front[-1])}"
    return (
        f"The game would be lost even if every {cards} after {last} could be played at any time, "
        f"by turning past {last}."
    )


def _front_notes(position: Position, front: Pile) -> Iterator[tuple[Card, str]]:
    shown = shown_cards(position)
    for card in front:
        if card != UNSEEN and card in shown:
            yield card, "Turning shows it, but no use of it saves the game."
        elif card != UNSEEN:
            yield card, "Turning does not show it, until other cards of the stock are played."


def _pile_of(position: Position, card: Card) -> str:
    if card in position.reserve:
        return "reserve"
    return "stock" if card in talon(position) else "column"


def _place(position: Position, card: Card) -> str:
    for number, column in enumerate(position.tableau, 1):
        if card in column:  # One that a space takes may yet move from column to column.
            return "the columns" if _space_takes(position, card) else f"column {number}"
    if card in position.reserve:
        return "the reserve"
    return "the stock and waste" if position.waste else "the stock"


def _listed(cards: list[Card], word: str) -> str:
    *others, last = map(pretty, cards)
    return f"{', '.join(others)} {word} {last}" if others else last
