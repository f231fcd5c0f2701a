"""What the kernel found, in a user's terms: moves, and certificates as JSON data.

docs/certificates.md has the format.
"""

from collections.abc import Iterable, Sequence
from functools import cache, reduce
from itertools import chain, islice
from typing import Any

from lafayette import checker
from lafayette._engine.flags import UNWINNABLE, WINNABLE
from lafayette._engine.packing import card_numbers
from lafayette._errors import IllegalMoveError, SolverError
from lafayette._game.moves import COLUMNS, DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.position import Position
from lafayette._kernel.cardsets import LANE_SUITS, parts_of

Certificate = dict[str, Any]

_SETS = ("front", "later", "bottoms", "tableau", "home", "up", "down")
# By the checker's numbers for the piles.
_SOURCES = ("", "w", "r", *(side + suit for side in SIDES for suit in LANE_SUITS), *COLUMNS)
_TARGETS = {checker.UP: "up", checker.DOWN: "down"}


def winning_moves(position: Position, numbers: Iterable[int]) -> list[Move]:
    """Return the moves that the kernel wrote, once they have won in the plain engine."""
    try:
        moves = moves_of(numbers)
    except IllegalMoveError as error:
        raise SolverError(f"a win does not replay ({error}) in {position.to_dict()}") from error
    return require_win(position, moves)


def require_win(position: Position, moves: list[Move]) -> list[Move]:
    """Return the moves, or raise `SolverError` unless they win in the plain engine."""
    try:
        reached = reduce(Position.play, moves, position)
    except IllegalMoveError as error:
        raise SolverError(f"a win does not replay ({error}) in {position.to_dict()}") from error
    if not reached.is_won:
        raise SolverError(f"a win ends with cards left in {position.to_dict()}")
    return moves


def moves_of(numbers: Iterable[int]) -> list[Move]:
    """Return the moves that the kernel wrote."""
    return list(chain.from_iterable(map(_moves, numbers)))


@cache
def _moves(number: int) -> list[Move]:
    source, target, size = parts_of(number)
    if checker.STOCK in (source, target):
        return [DRAW] * size if source == checker.STOCK else [REDEAL]
    return [card_move(_SOURCES[source], _TARGETS.get(target, _SOURCES[target]), size)]


@cache
def _texts(number: int) -> list[str]:
    return [str(move) for move in _moves(number)]


def move_texts(numbers: Iterable[int]) -> list[str]:
    """Return the moves that the kernel wrote, as a certificate lists them."""
    return list(chain.from_iterable(map(_texts, numbers)))


def certificate_of_win(position: Position, moves: Sequence[Move]) -> Certificate:
    return _heading(position, WINNABLE) | {"moves": [str(move) for move in moves]}


def certificate_of_loss(position: Position, words: Sequence[int]) -> Certificate:
    """Return the certificate in the words that `certify_loss` wrote."""
    names = {1 << number: card for card, number in card_numbers(position.base).items()}

    @cache
    def named(cards: int) -> str:
        return " ".join(names[card] for card in checker.cards_of(cards))

    def fields(state: checker.Sketch) -> dict[str, Any]:
        sets = {name: getattr(state, name) for name in _SETS}
        sets |= {f"on{suit}": cards for suit, cards in zip(checker.SUITS, state.on, strict=True)}
        counts = {"reserve": state.reserve} | ({"waste": state.waste} if state.waste else {})
        counts |= {} if state.redeals == checker.UNLIMITED else {"redeals": state.redeals}
        return counts | {name: named(cards) for name, cards in sets.items() if cards}

    def hints() -> list[int | str]:
        return [hint if hint >= 0 else named(~hint) for hint in islice(stream, next(stream))]

    stream, states, plain = iter(words), [], len(checker.Sketch._fields) - 1
    start = hints()
    while state := list(islice(stream, plain + 4)):
        sketch = checker.Sketch._make([*state[:plain], tuple(state[plain:])])
        states.append(fields(sketch) | {"hints": hints()})
    return _heading(position, UNWINNABLE) | {"start": start, "states": states}


def _heading(position: Position, verdict: str) -> Certificate:
    return {"format": checker.FORMAT, "verdict": verdict, "position": position.to_dict()}
