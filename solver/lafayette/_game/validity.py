"""What makes a position valid. Every fault is reported, not only the first."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lafayette._errors import InputError, InvalidPositionError, quoted
from lafayette._game.cards import DECK, SUIT_NAMES, SUITS, UNSEEN, Card, Pile, builds_on
from lafayette._game.moves import SIDES
from lafayette._game.piles import Piles, foundation
from lafayette._game.rules import COLUMNS, RESERVE_SIZE, stock_size


def require_valid(position: Piles, *, allow_unseen: bool = False) -> None:
    if not isinstance(position, Piles):
        raise InputError(f"expected a Position, such as deal(1) gives, not {quoted(position)}")
    if found := faults(position, allow_unseen=allow_unseen):
        raise InvalidPositionError(found)


def faults(position: Piles, *, allow_unseen: bool = False) -> list[str]:
    return [
        *_unseen_faults(position, allow_unseen),
        *_deck_faults(position),
        *_column_faults(position),
        *_size_faults(position),
    ]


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
            yield f"{name} has unseen cards (??), which only `lafayette hint` takes"
        elif name.startswith("column"):
            yield f"{name} has an unseen card (??), but columns lie face up"
        elif name != "the stock" and cards[-1] == UNSEEN:
            yield f"{name} ends in ??, but its top card lies face up and is listed last"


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
    if unseen and unseen != len(missing):
        yield f"{unseen} cards are marked ??, but {len(missing)} are unnamed: {' '.join(missing)}"
    elif missing and not unseen:
        yield f"missing from every pile: {' '.join(missing)}"


def _column_faults(position: Piles) -> Iterator[str]:
    if len(position.tableau) != COLUMNS:
        yield f"the tableau has {len(position.tableau)} columns, not {COLUMNS}"
    for number, column in enumerate(position.tableau, 1):
        if not column and position.reserve:
            yield f"column {number} is empty while the reserve has cards to fill it"
        for parent, card in pairwise(column):
            if parent in DECK and card in DECK and not builds_on(card, parent, position.base):
                yield f"column {number} is not a run: {card} does not go on {parent}"


def _size_faults(position: Piles) -> Iterator[str]:
    if len(position.reserve) > RESERVE_SIZE:
        yield f"the reserve has {len(position.reserve)} cards, and holds at most {RESERVE_SIZE}"
    cards, most = len(position.stock) + len(position.waste), stock_size(position.rules)
    if cards > most:
        yield f"the stock and the waste have {cards} cards, and hold at most {most}"
    for suit, down in zip(SUITS, position.down, strict=True):
        if down and position.rules.up_only:
            yield f"there are {SUIT_NAMES[suit]} on a down foundation, but these rules are up-only"
    if position.base != "A" and position.rules.game != "canfield":
        yield "only Canfield has a base rank"
