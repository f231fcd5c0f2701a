"""A verdict's reason, in a player's words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lafayette._analysis.knots import Knot
from lafayette._engine.flags import METHOD_MEANINGS, UNWINNABLE, WINNABLE, Method, SearchFlags
from lafayette._game.cards import Card, Pile, card_at, height, pretty
from lafayette._game.narration import counted
from lafayette._game.piles import parents, talon
from lafayette._game.position import Position, column_takes
from lafayette._game.stock import shown_cards

STUCK_CARD, STOCK_ORDER, PASSES, DEAD_END = CAUSES = (
    "stuck-card",
    "stock-order",
    "passes",
    "dead-end",
)
PILES = ("reserve", "stock", "column")

_DEAD_END = "Every way of playing comes to a dead end."
_MOST_MARKED = 9  # More cards of the stock than this make no picture.


@dataclass(frozen=True)
class Cause:
    """Why a position is lost, in a form to sort and count by."""

    kind: str
    """One of `CAUSES`."""
    card: Card | None = None
    pile: str | None = None
    """One of `PILES`. The waste counts as stock."""


class Explanation(NamedTuple):
    cause: Cause
    reason: str
    notes: dict[Card, str]
    """The cards that the reason is about, each with its part in it."""


def plain_reason(verdict: str, method: str, flags: SearchFlags) -> str:
    """What can be said without more search, and for an undecided deal what to do."""
    if verdict == WINNABLE:
        return METHOD_MEANINGS[method]
    if verdict == UNWINNABLE:
        return _DEAD_END
    if method == Method.MEMORY_LIMIT.label:
        return f"Undecided when {flags.memory} MiB were full. Try a larger --memory."
    looked_at = counted(flags.max_nodes, "position")
    return f"Undecided: the search stopped after {looked_at}. Try a larger --max-nodes."


def note_lines(notes: Mapping[Card, str]) -> Iterator[str]:
    return (f"  {pretty(card):>3}  {note}" for card, note in notes.items())


def explain_loss(position: Position, knot: Knot) -> Explanation:
    if knot.needs_more_passes:
        reason = "The passes through the stock run out. With no limit on them, the game can be won."
        return Explanation(Cause(PASSES, pile="stock"), reason, {})
    front = None if knot.front is None else talon(position)[: knot.front]
    even_so = "" if front is None else f" {_even_so(position, front)}"
    if knot.stuck:
        card = _first_in_the_way(position, knot.stuck)
        reason = f"The {pretty(card)} can never leave {_place(position, card)}. "
        reason += _what_it_needs(position, card) + even_so
        notes = {card: f"Can never leave {_place(position, card)}."}
        notes |= _blockers(position, card, knot.stuck)
        return Explanation(Cause(STUCK_CARD, card, _pile_of(position, card)), reason, notes)
    if front:
        notes = dict(_front_notes(position, front)) if len(front) <= _MOST_MARKED else {}
        return Explanation(Cause(STOCK_ORDER, pile="stock"), _DEAD_END + even_so, notes)
    return Explanation(Cause(DEAD_END), _DEAD_END + even_so, {})


def _first_in_the_way(position: Position, stuck: Pile) -> Card:
    """A stuck card that at least comes into view, if there is one."""
    in_view = [card for card in (*position.reserve[::-1], *shown_cards(position)) if card in stuck]
    return (in_view or stuck)[0]


def _homeward(position: Position, card: Card) -> dict[str, list[Card]]:
    """For each foundation, the cards that go there before this one, nearest first."""
    own = height(card, position.base)
    routes = {"up": range(own - 1, -1, -1), "down": range(own + 1, 13)}
    if position.rules.up_only:
        del routes["down"]
    return {side: [card_at(h, card[1], position.base) for h in hs] for side, hs in routes.items()}


def _what_it_needs(position: Position, card: Card) -> str:
    routes = _homeward(position, card)
    if not all(routes.values()):
        return "It could go straight home, but never comes to the top."
    needs = [f"the {pretty(route[0])} on the {side} foundation" for side, route in routes.items()]
    if takers := parents(position, card):
        needs.append(f"the {' or '.join(map(pretty, takers))} uncovered in a column")
    if card in position.reserve:
        needs.append("an emptied column")
    elif column_takes(position, (), card):
        needs.append("an empty column once the reserve is gone")
    return f"It needs {', or '.join(needs)}, and no play offers that while it is free to move."


def _blockers(position: Position, card: Card, stuck: Pile) -> dict[Card, str]:
    """The other stuck cards that this one is waiting for."""
    name, uses = pretty(card), dict[Card, list[str]]()
    for side, route in _homeward(position, card).items():
        if nearest := next((earlier for earlier in route if earlier in stuck), None):
            uses[nearest] = [f"must go {side} before the {name} can"]
    for parent in parents(position, card):
        if parent in stuck and _pile_of(position, parent) != "column":
            uses.setdefault(parent, []).append(f"would take the {name} in a column")
    notes = {}
    for other, roles in uses.items():
        buried = card in position.reserve and other in position.reserve
        fate = "lies under it in" if buried else "can never leave"
        note = f"{' and '.join(roles)}, but {fate} {_place(position, other)}."
        notes[other] = note[0].upper() + note[1:]
    return notes


def _even_so(position: Position, front: Pile) -> str:
    cards = "card of waste and stock" if position.waste else "stock card"
    after = f" after the {pretty(front[-1])}" if front else ""
    return f"The game would be lost even if every {cards}{after} could be played at any time."


def _front_notes(position: Position, front: Pile) -> Iterator[tuple[Card, str]]:
    shown = shown_cards(position)
    for card in front:
        if card in shown:
            yield card, "Turning shows it, but no use of it saves the game."
        else:
            yield card, "Turning does not show it, until other cards of the stock are played."


def _pile_of(position: Position, card: Card) -> str:
    return (
        "reserve" if card in position.reserve else "stock" if card in talon(position) else "column"
    )


def _place(position: Position, card: Card) -> str:
    for number, column in enumerate(position.tableau, 1):
        if card in column:
            return f"column {number}"
    if card in position.reserve:
        return "the reserve"
    return "the stock and waste" if position.waste else "the stock"
