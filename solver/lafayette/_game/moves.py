"""Moves and their notation: ``draw``, ``w-t2``, ``t3-t1:4``, ``upH-down``."""

from collections.abc import Iterator
from functools import cache

from lafayette._errors import IllegalMoveError, quoted
from lafayette._game.cards import SUITS
from lafayette._game.rules import MAX_COLUMNS

COLUMNS = tuple(f"t{number}" for number in range(1, MAX_COLUMNS + 1))
_NUMBERS = {name: number for number, name in enumerate(COLUMNS, 1)}
SIDES = ("up", "down")
LONGEST_RUN = 52  # A column that builds past the base rank can hold the whole deck.
FOUNDATION_NAMES = tuple(side + suit for side in SIDES for suit in SUITS)


class Move(str):
    """One action of a player. A move is a string in the notation, with its parts as attributes.

    `source` is ``w``, ``r``, a column or a foundation such as ``upH``; `target` is a column,
    ``up`` or ``down``; `size` counts the cards. ``draw`` and ``redeal`` have no target.
    """

    source: str
    target: str
    size: int
    last_column: int  # The highest number among the columns that it names, or 0.

    def __new__(cls, notation: str) -> "Move":
        move = super().__new__(cls, notation)
        route, _, size = notation.partition(":")
        move.source, _, move.target = route.partition("-")
        move.size = int(size or 1)
        move.last_column = max(_NUMBERS.get(move.source, 0), _NUMBERS.get(move.target, 0))
        return move


def _notation(source: str, target: str, size: int = 1) -> str:
    return f"{source}-{target}" if size == 1 else f"{source}-{target}:{size}"


def _every_notation() -> Iterator[str]:
    """Yield every move that some position might allow."""
    yield from ("draw", "redeal")
    for source in ("w", "r", *COLUMNS, *FOUNDATION_NAMES):
        for target in (*SIDES, *COLUMNS):
            if not source.startswith(target):
                longest = LONGEST_RUN if source in COLUMNS and target in COLUMNS else 1
                yield from (_notation(source, target, size) for size in range(1, longest + 1))


MOVES = dict.fromkeys(_every_notation()).keys()  # An ordered set of the notations.
_move = cache(Move)
DRAW, REDEAL = _move("draw"), _move("redeal")


def parse_move(notation: object) -> Move:
    """Return the move that is written exactly so, or raise `IllegalMoveError`."""
    if not isinstance(notation, str) or notation not in MOVES:
        raise IllegalMoveError(
            f"{quoted(notation)} is not a move; moves look like draw, w-t2, t3-t1:4 or r-up"
        )
    return notation if isinstance(notation, Move) else _move(notation)


@cache
def card_move(source: str, target: str, size: int = 1) -> Move:
    """Return the move of so many cards from one pile to another."""
    return parse_move(_notation(source, target, size))
