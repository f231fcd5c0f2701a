"""A view is a position with ``??`` in place of every card that the player has not seen.

It is all that a player is given. The plain engine can play on it, up to and including the move
that turns up an unseen card.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from lafayette._errors import InputError, counted
from lafayette._game.cards import DECK, SUITS, UNSEEN, Card, Pile, pretty
from lafayette._game.deals import deal
from lafayette._game.piles import cards_in_play, talon
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid


def face_up(position: Position) -> Pile:
    """Return the cards of the reserve and the waste that a player sees, or saw when turned."""
    reserve = position.reserve if position.rules.open_reserve else position.reserve[-1:]
    return reserve + position.waste


def view_of(position: Position, seen: Iterable[Card]) -> Position:
    """Return the position with ``??`` for each face-down card that is not in `seen`."""
    known = seen if isinstance(seen, set) else set(seen)
    reserve = _masked(position.reserve, known)
    stock, waste = _masked(position.stock, known), _masked(position.waste, known)
    tableau, up, down, base = position.tableau, position.up, position.down, position.base
    return Position(
        reserve, tableau, stock, waste, up, down, base, position.rules, position.redeals
    )


def _masked(cards: Pile, seen: set[Card]) -> Pile:
    if seen.issuperset(cards):
        return cards
    return tuple([card if card in seen else UNSEEN for card in cards])


def named_cards(view: Position) -> set[Card]:
    """Return the cards whose places the view gives."""
    return {*view.reserve, *view.stock, *view.waste, *cards_in_play(view)} - {UNSEEN}


def unseen_cards(view: Position) -> list[Card]:
    """Return the cards that lie somewhere behind a ``??``, in the order of the deck."""
    named = named_cards(view)
    return [card for card in DECK if card not in named]


def filled(view: Position, cards: Iterable[Card]) -> Position:
    """Put these cards in a view's unseen places: the reserve, the waste, then the stock."""
    supply = iter(cards)

    def fill(pile: Pile) -> Pile:
        return tuple(next(supply) if card == UNSEEN else card for card in pile)

    reserve, waste, stock = fill(view.reserve), fill(view.waste), fill(view.stock[::-1])[::-1]
    return replace(view, reserve=reserve, waste=waste, stock=stock)


def deduced(view: Position) -> Position:
    """Fill in a view's unseen card if only one is left, since its place is then certain."""
    cards = unseen_cards(view)
    return filled(view, cards) if len(cards) == 1 else view


def shows_unseen(view: Position) -> bool:
    """Whether a ``??`` lies on top of the reserve or the waste, and so needs its name."""
    return UNSEEN in view.reserve[-1:] + view.waste[-1:]


def require_heights(rules: Rules) -> None:
    """Refuse, for real cards, rules that leave the meeting heights to a policy."""
    if isinstance(rules.meet, str):
        raise InputError(f"meet {rules.meet} needs to see the cards: give the heights themselves")


def opening(
    rules: Rules,
    columns: Sequence[Card],
    reserve_top: Card | None = None,
    base_card: Card | None = None,
    covered: Sequence[Card] = (),
) -> Position:
    """Return the view of a fresh deal, given its face-up cards.

    `base_card` is the first card, if that goes home. `covered` is the rest of an open reserve.
    """
    require_heights(rules)
    shape = deal(1, rules)
    covered = covered or [UNSEEN] * (rules.reserve - 1)
    position = replace(
        shape,
        reserve=(*covered, reserve_top) if reserve_top else (),
        tableau=tuple((card,) for card in columns),
        stock=(UNSEEN,) * len(shape.stock),
        up=tuple(int(base_card[1] == suit) for suit in SUITS) if base_card else shape.up,
        base=base_card[0] if base_card else shape.base,
    )
    require_valid(position, allow_unseen=True)
    return position


def filled_from_deal(view: Position, opening: Position) -> Position:
    """Return a table with each ``??`` filled in from the deal that it was played from.

    Play never reorders the reserve, nor the waste and stock taken together. So each holds the
    deal's cards that are not yet in a column or at home, in the deal's order.
    """
    if view.base != opening.base:
        raise InputError(f"its base rank is {view.base}, but the deal's is {opening.base}")
    played = set(cards_in_play(view))
    if UNSEEN in played:
        raise InputError("its columns lie face up, so each of their cards needs a name")
    for card in cards_in_play(opening):
        if card not in played:
            raise InputError(f"the {pretty(card)} is in play from the start, but not on this table")
    reserve = tuple(card for card in opening.reserve if card not in played)
    for card, dealt in zip(reserve, opening.reserve, strict=False):
        if card != dealt:
            raise InputError(
                f"the {pretty(dealt)} is in play, but the {pretty(card)}, "
                f"which covers it in the reserve, is not"
            )
    rest = tuple(card for card in talon(opening) if card not in played)
    _require_same("the reserve", view.reserve, reserve)
    waste, stock = rest[: len(view.waste)], rest[len(view.waste) :][::-1]
    _require_same("the waste", view.waste, waste)
    _require_same("the stock", view.stock, stock)
    is_first_pass = view.redeals is not None and view.redeals == opening.redeals
    if is_first_pass and stock != opening.stock[: len(stock)]:
        raise InputError(
            "a card from behind the top of the stock is in play, so this is not the first pass; "
            "say how many redeals are left"
        )
    return replace(view, reserve=reserve, waste=waste, stock=stock)


def _require_same(name: str, given: Pile, dealt: Pile) -> None:
    if len(given) != len(dealt):
        raise InputError(
            f"{name} has {counted(len(given), 'card')}, where the deal leaves {len(dealt)}"
        )
    for card, right in zip(given[::-1], dealt[::-1], strict=True):
        if card not in (UNSEEN, right):
            place = f"card {dealt.index(right) + 1} from the bottom of {name}"
            raise InputError(
                f"{place} is the {pretty(card)}, where the deal has the {pretty(right)}"
            )
