"""Why a lost position is lost: the cards that can never move, and what holds each of them.

Each claim rests on a search or on where the cards lie. Proof: Knots.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from lafayette._engine.flags import UNWINNABLE, WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.cards import UNSEEN, Card, Pile, card_at, height, pretty
from lafayette._game.moves import SIDES
from lafayette._game.piles import parents, shown_cards, talon
from lafayette._game.position import Position, column_takes, foundation_takes

STUCK_CARD, STOCK_ORDER, PASSES, DEAD_END = CAUSES = (
    "stuck-card",
    "stock-order",
    "passes",
    "dead-end",
)
PILES = ("reserve", "stock", "column")
EVERY_WAY_FAILS = "Every way of playing comes to a dead end."

_NODES_A_QUESTION = 40_000
_NODES_IN_ALL = 500_000
_MOST_MARKED = 12  # More cards than this make no picture.


@dataclass(frozen=True)
class Cause:
    """Why a position is lost, in a form to sort and count by."""

    kind: str
    """``stuck-card``, ``stock-order``, ``passes`` or ``dead-end``."""
    card: Card | None = None
    pile: str | None = None
    """``reserve``, ``stock`` or ``column``. The waste counts as stock."""


class Explanation(NamedTuple):
    """A loss in a player's words."""

    cause: Cause
    reason: str
    notes: dict[Card, str]
    """The cards to mark, each with its part in the loss."""


class Knot(NamedTuple):
    """What the searches proved of a lost position."""

    front: int | None
    """The game is lost with only this many cards of the stock kept in order. None: all of them."""
    stuck: Pile
    """Cards that can never leave the reserve, the stock, or the bottom of a column."""


def explain_loss(searcher: Searcher, position: Position) -> Explanation:
    """Explain a position that is known to be lost, with a small, fixed amount of search."""
    if position.rules.passes and _is_won_with_more_passes(position):
        reason = "The passes through the stock run out. With no limit on them, the game can be won."
        return Explanation(Cause(PASSES, pile="stock"), reason, {})
    return explanation(position, find_knot(searcher, position))


def _is_won_with_more_passes(position: Position) -> bool:
    rules = replace(position.rules, passes=None)
    searcher = Searcher(rules, SearchFlags(max_nodes=_NODES_A_QUESTION, memory=16))
    return searcher.solve(replace(position, rules=rules, redeals=None)).verdict == WINNABLE


def find_knot(searcher: Searcher, position: Position) -> Knot:
    """The shortest part of the stock that loses the game, and the cards that are stuck even so."""
    finder, drawn = _Finder(searcher, position), talon(position)
    front = finder.fewest_in_order(len(drawn))
    size = len(drawn) if front is None else front
    in_reserve = finder.stuck_in_reserve(size)
    bottoms = (column[0] for column in position.tableau if column)
    others = (card for card in (*drawn[:size], *bottoms) if finder.loses(size, card))
    return Knot(front, (*in_reserve, *others))


class _Finder:
    """Asks the searcher about easier games, all on one budget."""

    def __init__(self, searcher: Searcher, position: Position) -> None:
        self.searcher, self.position, self.nodes_left = searcher, position, _NODES_IN_ALL

    def fewest_in_order(self, talon_size: int) -> int | None:
        for front in range(0, talon_size, 3):
            if self.loses(front):
                while front and self.loses(front - 1):
                    front -= 1
                return front
            if self.nodes_left < _NODES_IN_ALL // 2:
                break
        return None

    def stuck_in_reserve(self, front: int) -> Pile:
        """The first card that never leaves the reserve, and so all beneath it."""
        from_the_top = self.position.reserve[::-1]
        for depth, card in enumerate(from_the_top):
            if self.loses(front, card):
                return from_the_top[depth:]
        return ()

    def loses(self, front: int, card: Card | None = None) -> bool:
        nodes = min(_NODES_A_QUESTION, self.nodes_left)
        answer = self.searcher.relaxed(self.position, front, card, nodes)
        self.nodes_left -= answer.nodes
        return answer.verdict == UNWINNABLE


def explanation(position: Position, knot: Knot) -> Explanation:
    """Put a knot into words. It searches nothing, and names no card that is ``??``."""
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
        """A note for the card, and for those that it leads to, nearest first."""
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
        """Every card that plainly bars one of this card's moves."""
        uses: dict[Card, list[str]] = {}
        for side, route in _homeward(self.position, card).items():
            buried = [other for other in route[::-1] if other in self.buried]
            for other in buried or self._barring(route):
                uses[other] = [f"must go {side} before the {pretty(card)} can"]
        for taker in filter(self._is_never_in_a_column, parents(self.position, card)):
            uses.setdefault(taker, []).append(f"would take the {pretty(card)} in a column")
        return {other: " and ".join(roles) for other, roles in uses.items()}

    def _has_nowhere_to_go(self, card: Card) -> _Why:
        """What a stuck card lacks for each move. Whatever no card explains, the search showed."""
        blamed, lacks, held = dict[Card, str](), [], f"is stuck {self._where(card)}"
        for side, route in _homeward(self.position, card).items():
            if not route:
                return _Why(f"{held}: it could go straight home, but never comes to the top", {})
            if barring := self._barring(route):
                blamed[barring[0]] = f"must go {side} before the {pretty(card)} can"
                where = self._where(barring[0])
                lacks.append(f"to go {side} it needs the {pretty(barring[0])}, stuck {where}")
            else:
                lacks.append(f"the {pretty(route[0])} never goes {side} in time for it")
        if takers := parents(self.position, card):
            is_barred = all(map(self._is_never_in_a_column, takers))
            fate = "ever reaches a column" if is_barred else "is uncovered in a column in time"
            lacks.append(f"no {_listed(takers, 'or')} {fate}")
        return _Why(f"{held}: {'; '.join(lacks)}", blamed)

    def _barring(self, route: list[Card]) -> list[Card]:
        """The stuck card of a way home that needs the least telling, if there is one."""
        stuck = [card for card in route if card in self.stuck]
        stuck.sort(key=lambda card: (card not in self.buried, card not in self.roles))
        return stuck[:1]

    def _never_shows(self, card: Card) -> _Why | None:
        """The account of a stock card that stays covered.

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
        """A card gets there from the reserve, into a space, or onto a card that is there."""
        position = self.position
        if any(card in column for column in position.tableau):
            return False
        if card in self.stuck or card in self.buried:
            return True
        may_refill = card in position.reserve or (
            UNSEEN in position.reserve[len(self.buried) :] and card not in talon(position)
        )
        if may_refill or (not self.lid and column_takes(position, (), card)):
            return False
        return all(map(self._is_never_in_a_column, parents(position, card)))

    def _where(self, card: Card) -> str:
        position = self.position
        if self.lid and card in self.buried:
            return f"under the {pretty(self.lid)} in the reserve"
        if card not in position.stock or position.waste:
            return f"in {_place(position, card)}"
        return f"in turn {talon(position).index(card) // position.rules.draw + 1} of the stock"


def _homeward(position: Position, card: Card) -> dict[str, list[Card]]:
    """For each foundation that the rules let a card go to, the cards before it, nearest first."""
    own = height(card, position.base)
    as_next = replace(position, up=(own,) * 4, down=(12 - own,) * 4)
    heights = {"up": range(own - 1, -1, -1), "down": range(own + 1, 13)}
    return {
        side: [card_at(each, card[1], position.base) for each in heights[side]]
        for side in SIDES
        if foundation_takes(as_next, side, card)
    }


def _what_it_needs(position: Position, card: Card) -> str:
    routes = _homeward(position, card)
    if not all(routes.values()):
        return "It could go straight home, but never comes to the top."
    needs = [f"the {pretty(route[0])} on the {side} foundation" for side, route in routes.items()]
    if takers := parents(position, card):
        needs.append(f"the {_listed(takers, 'or')} uncovered in a column")
    if card in position.reserve:
        needs.append("an emptied column")
    elif column_takes(position, (), card):
        needs.append("an empty column once the reserve is gone")
    return f"It needs {', or '.join(needs)}, and no play offers that while it is free to move."


def _even_so(position: Position, front: Pile) -> str:
    cards = "card of waste and stock" if position.waste else "stock card"
    after = f" after the {pretty(front[-1])}" if front else ""
    return f"The game would be lost even if every {cards}{after} could be played at any time."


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
            return "the columns" if column_takes(position, (), card) else f"column {number}"
    if card in position.reserve:
        return "the reserve"
    return "the stock and waste" if position.waste else "the stock"


def _listed(cards: list[Card], word: str) -> str:
    *others, last = map(pretty, cards)
    return f"{', '.join(others)} {word} {last}" if others else last
