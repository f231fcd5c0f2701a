"""What makes a position valid. Every fault is reported, not only the first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, repeat
from numbers import Integral
from typing import Any

from lafayette._errors import InputError, InvalidPositionError, quoted
from lafayette._game.cards import DECK, RANKS, SUIT_NAMES, SUITS, UNSEEN, Card, Pile
from lafayette._game.meeting import policy_heights
from lafayette._game.moves import SIDES
from lafayette._game.piles import P, Piles, cards_in_play, foundation, lies_on
from lafayette._game.rules import RULES, STARTS, Rules, stock_size

_DECK = frozenset(DECK)
_SEQUENCES = (tuple, list)


def require_valid(position: Piles, *, allow_unseen: bool = False) -> None:
    """Raise `InvalidPositionError`, with every fault, unless the position is valid."""
    if not isinstance(position, Piles):
        raise InputError(f"expected a Position, such as deal(1) gives, not {quoted(position)}")
    if found := faults(position, allow_unseen=allow_unseen):
        raise InvalidPositionError(found)


def numbered_positions(positions: Iterable[P], rules: Rules | None) -> Iterator[tuple[int, P]]:
    """Check each position, against `rules` if they are given, and number them from 1."""
    for number, position in enumerate(positions, 1):
        try:
            require_valid(position)
            played = under(position, rules) if rules else position
        except InputError as error:
            raise InputError(f"position {number}: {error}") from None
        yield number, played


def under(position: P, rules: Rules) -> P:
    """Return a valid position under these rules, or raise `InputError` if it has others.

    A policy in the rules binds a free position, and must agree with one that is bound already.
    """
    if isinstance(rules.meet, str) and replace(position.rules, meet=rules.meet) == rules:
        answer = bound(position, rules)
        if position.rules.meet is None or position == answer:
            require_valid(answer)
            return answer
        rules = answer.rules
    if position.rules != rules:
        raise InputError(f"it is of {position.rules}, not of {rules}")
    return position


def bound(position: P, rules: Rules, seed: int | None = None) -> P:
    """Return the position under these rules, their policy replaced by the heights it gives."""
    assert isinstance(rules.meet, str)
    if UNSEEN in (*position.reserve, *position.stock, *position.waste):
        raise InputError(f"meet {rules.meet} needs to see the cards: give the heights themselves")
    free: Any = replace(position, rules=replace(rules, meet=None))
    return replace(position, rules=replace(rules, meet=policy_heights(rules.meet, free, seed)))


def faults(position: Piles, *, allow_unseen: bool = False) -> list[str]:
    """Return all that is wrong with a position, in words."""
    return list(_form_faults(position)) or content_faults(position, allow_unseen=allow_unseen)


def content_faults(position: Piles, *, allow_unseen: bool = False) -> list[str]:
    """Return all that is wrong with a position whose fields have the right types."""
    cards = [*position.reserve, *position.stock, *position.waste, *cards_in_play(position)]
    found: list[str] = []
    if len(cards) != len(DECK) or _DECK.difference(cards):
        found += _unseen_faults(position, allow_unseen)
        found += _deck_faults(position)
    for check in (_column_faults, _size_faults, _base_faults, _height_faults, _redeal_faults):
        found += check(position)
    return found


def _form_faults(position: Piles) -> Iterator[str]:
    """Yield the fields of the wrong type, which only a hand-built position can have."""
    for side, counts in zip(SIDES, (position.up, position.down), strict=True):
        if not _holds(counts, lambda count: _is_count(count, 13)) or len(counts) != len(SUITS):
            yield f"{side} must be four counts from 0 to 13, not {quoted(counts)}"
    for name in ("reserve", "stock", "waste"):
        cards = getattr(position, name)
        if not _is_pile(cards):
            yield f"{name} must be a tuple of cards, not {quoted(cards)}"
    if not _holds(position.tableau, _is_pile):
        yield f"tableau must be a tuple of tuples of cards, not {quoted(position.tableau)}"
    if not isinstance(position.rules, Rules):
        yield f"rules must be a lafayette.Rules, not {quoted(position.rules)}"
    if position.base not in tuple(RANKS):
        yield f'base must be a rank such as "J", not {quoted(position.base)}'


def _holds(items: object, is_right: Callable[[object], bool]) -> bool:
    return isinstance(items, _SEQUENCES) and all(map(is_right, items))


def _is_pile(cards: object) -> bool:
    return isinstance(cards, _SEQUENCES) and all(map(isinstance, cards, repeat(str)))


def _is_count(value: object, most: int) -> bool:
    is_whole = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    return is_whole and value in range(most + 1)


def _named_piles(position: Piles) -> Iterator[tuple[str, Pile]]:
    yield "the reserve", position.reserve
    for number, column in enumerate(position.tableau, 1):
        yield f"column {number}", column
    yield "the stock", position.stock
    yield "the waste", position.waste
    for side in SIDES:
        for suit in SUITS:
            yield f"the {side} foundation", foundation(position, side, suit)


def _unseen_faults(position: Piles, allow_unseen: bool) -> Iterator[str]:
    for name, cards in _named_piles(position):
        if UNSEEN not in cards:
            continue
        if not allow_unseen:
            yield (
                f"{name} has unseen cards (??), which only `hint`, `play` and `serve` take; "
                f"give the deal's seed too, to fill them in"
            )
        elif name.startswith("column"):
            yield f"{name} has an unseen card (??), but columns lie face up"
        elif name != "the stock" and cards[-1] == UNSEEN and not _is_unknown_waste(name, cards):
            yield f"{name} ends in an unseen card (??), but its top card, listed last, lies face up"


def _is_unknown_waste(name: str, cards: Pile) -> bool:
    """Whether this is a waste with no card named, whose order cannot have been mistaken."""
    return name == "the waste" and set(cards) == {UNSEEN}


def _deck_faults(position: Piles) -> Iterator[str]:
    places: defaultdict[Card, list[str]] = defaultdict(list)
    for name, cards in _named_piles(position):
        for card in cards:
            places[card].append(name)
    unseen = len(places.pop(UNSEEN, []))
    for card, names in places.items():
        if card not in DECK:
            yield f"{quoted(card)} in {names[0]} is not a card"
        elif len(names) > 1:
            yield f"{card} is there {len(names)} times: in {' and '.join(dict.fromkeys(names))}"
    missing = [card for card in DECK if card not in places]
    listed = " ".join(missing[:13])
    if len(missing) > 13:
        listed += f" and {len(missing) - 13} more"
    if unseen and unseen != len(missing):
        yield f"{unseen} cards are marked unseen (??), but {len(missing)} are unnamed: {listed}"
    elif missing and not unseen:
        yield f"missing from every pile: {listed}"


def _column_faults(position: Piles) -> Iterator[str]:
    if len(position.tableau) != position.rules.columns:
        yield f"the tableau has {len(position.tableau)} columns, not {position.rules.columns}"
    for number, column in enumerate(position.tableau, 1):
        if not column and position.reserve and position.rules.refill:
            yield f"column {number} is empty while the reserve has cards to fill it"
        for parent, card in pairwise(column):
            if parent in _DECK and card in _DECK and not lies_on(position, card, parent):
                yield f"column {number} is not a run: {card} does not go on {parent}"


def _size_faults(position: Piles) -> Iterator[str]:
    if len(position.reserve) > (most := position.rules.reserve):
        yield f"the reserve has {len(position.reserve)} cards, and holds at most {most}"
    cards, most = len(position.stock) + len(position.waste), stock_size(position.rules)
    if cards > most:
        yield f"the stock and the waste have {cards} cards, and hold at most {most}"


def _base_faults(position: Piles) -> Iterator[str]:
    start = position.rules.start
    count, rank = STARTS[start]
    if position.base != "A" and not count:
        yield "only the Canfield family has a base rank"
    elif rank and position.base != rank:
        yield f"the {start} start at home, so the base must be {rank}, not {position.base}"
    elif count == len(SUITS) and 0 in position.up:
        yield f"the {start} start at home and never leave, so no up foundation can be empty"


def _height_faults(position: Piles) -> Iterator[str]:
    rules = position.rules
    if rules.meet is None and not rules.up_only:
        return
    if isinstance(rules.meet, str):
        yield f"meet {rules.meet} is a policy, but a position holds the heights themselves"
    for side, counts in zip(SIDES, (position.up, position.down), strict=True):
        for suit, count in zip(SUITS, counts, strict=True):
            if count > (most := rules.most_on(side, suit)):
                rule = "up-only" if rules.up_only else RULES["meet"].words(rules.meet)
                held = f"the {side} foundation of {SUIT_NAMES[suit]} has {count}"
                yield f"{held}, but under {rule} it holds at most {most} cards"


def _redeal_faults(position: Piles) -> Iterator[str]:
    passes, redeals = position.rules.passes, position.redeals
    if passes is None and redeals is not None:
        yield "redeals are counted, but the rules do not limit the passes"
    elif passes is not None and not _is_count(redeals, passes - 1):
        yield f"with passes {passes}, redeals must be 0 to {passes - 1}, not {quoted(redeals)}"
