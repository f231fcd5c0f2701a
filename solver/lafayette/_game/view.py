"""A view is a position with ``??`` in place of every card that the player has not seen.

It is all that a player is given. The plain engine can play on it, up to and including the move
that turns up an unseen card.
"""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from lafayette._errors import InputError
from lafayette._formats.json_form import from_dict
from lafayette._game.cards import DECK, SUITS, UNSEEN, Card, Pile
from lafayette._game.deals import deal
from lafayette._game.moves import DRAW, REDEAL, SIDES, Move
from lafayette._game.position import Position, foundation
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid


def face_up(position: Position) -> Pile:
    """The cards of the reserve and the waste that are showing, or showed when they were turned."""
    reserve = position.reserve if position.rules.open_reserve else position.reserve[-1:]
    return reserve + position.waste


def view_of(position: Position, seen: Container[Card]) -> Position:
    """The position with ``??`` for each card of the reserve, stock or waste that is not `seen`."""

    def masked(cards: Pile) -> Pile:
        return tuple(card if card in seen else UNSEEN for card in cards)

    reserve, stock, waste = map(masked, (position.reserve, position.stock, position.waste))
    return replace(position, reserve=reserve, stock=stock, waste=waste)


def named_cards(view: Position) -> set[Card]:
    """The cards whose places the view gives."""
    homes = (foundation(view, side, suit) for side in SIDES for suit in SUITS)
    return set().union(view.reserve, view.stock, view.waste, *view.tableau, *homes) - {UNSEEN}


def unseen_cards(view: Position) -> list[Card]:
    """The cards that lie somewhere behind a ``??``, in the order of the deck."""
    named = named_cards(view)
    return [card for card in DECK if card not in named]


def filled(view: Position, cards: Iterable[Card]) -> Position:
    """The view with these cards in its unseen places: the reserve's first, then the talon's."""
    supply = iter(cards)

    def fill(pile: Pile) -> Pile:
        return tuple(next(supply) if card == UNSEEN else card for card in pile)

    reserve, waste, stock = fill(view.reserve), fill(view.waste), fill(view.stock[::-1])[::-1]
    return replace(view, reserve=reserve, waste=waste, stock=stock)


def deduced(view: Position) -> Position:
    """The view with its last unseen card filled in, since only one card can be there."""
    cards = unseen_cards(view)
    return filled(view, cards) if len(cards) == 1 else view


def shows_unseen(view: Position) -> bool:
    """Whether a ``??`` lies on top of the reserve or the waste, and so needs its name."""
    return UNSEEN in view.reserve[-1:] + view.waste[-1:]


def reveals(before: Position, move: Move, after: Position) -> bool:
    """Whether the move turns up an unseen card."""
    if move == DRAW:
        return UNSEEN in after.waste[len(before.waste) :]
    return shows_unseen(after)


def is_one_way(before: Position, move: Move, after: Position) -> bool:
    """Whether the move reveals a card, or takes one from the waste or the reserve for good."""
    return move.source == "w" or after.reserve != before.reserve or reveals(before, move, after)


def free_look(view: Position) -> list[Move]:
    """The turns through the unseen cards of the stock, if they give up nothing."""
    stock, waste, draw = view.stock, view.waste, view.rules.draw
    if view.redeals is not None or UNSEEN not in stock + waste:
        return []
    if stock and len(waste) % draw:
        return []  # After a redeal, the rest of this pass would fall into other turns.
    turns = []
    if UNSEEN not in stock:
        turns, stock = [DRAW] * -(-len(stock) // draw) + [REDEAL], stock + waste[::-1]
    return turns + [DRAW] * -(-(len(stock) - stock.index(UNSEEN)) // draw)


def require_heights(rules: Rules) -> None:
    """Refuse, for real cards, rules that leave the meeting heights to a policy."""
    if isinstance(rules.meet, str):
        raise InputError(f"meet {rules.meet} needs to see the cards: give the heights themselves")


def opening(
    rules: Rules,
    columns: Sequence[Card],
    reserve_top: Card | None = None,
    base_card: Card | None = None,
) -> Position:
    """A fresh deal, from its face-up cards. `base_card` is the first card, if it goes home."""
    require_heights(rules)
    shape = deal(1, rules)
    position = replace(
        shape,
        reserve=(*[UNSEEN] * (rules.reserve - 1), reserve_top) if reserve_top else (),
        tableau=tuple((card,) for card in columns),
        stock=(UNSEEN,) * len(shape.stock),
        up=tuple(int(base_card[1] == suit) for suit in SUITS) if base_card else shape.up,
        base=base_card[0] if base_card else shape.base,
    )
    require_valid(position, allow_unseen=True)
    return position


def entered(data: Mapping[str, Any], rules: Rules) -> Position:
    """A game in the middle, from the JSON form with ``??`` for each card that is not known."""
    return from_dict(Position, data, rules.to_dict(), allow_unseen=True)
