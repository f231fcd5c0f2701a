"""From the kernel's steps to real moves, which are replayed before anyone sees them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from lafayette import checker
from lafayette._engine.packing import pack_positions
from lafayette._errors import IllegalMoveError, SolverError
from lafayette._game.moves import COLUMNS, DRAW, REDEAL, SIDES, Move, card_move
from lafayette._game.position import Position
from lafayette._kernel.cardsets import LANE_SUITS
from lafayette._kernel.context import Context
from lafayette._kernel.realise import most_moves, parts_of, realise_line

Steps = NDArray[np.int64]

# By the checker's numbers for the piles.
_SOURCES = ("", "w", "r", *(side + suit for side in SIDES for suit in LANE_SUITS), *COLUMNS)
_TARGETS = {checker.UP: "up", checker.DOWN: "down"}


def winning_moves(ctx: Context, position: Position, steps: Steps) -> list[Move]:
    """The moves of a winning line, each played in the plain engine."""
    numbers = np.empty(most_moves(len(steps)), np.int64)
    count = realise_line(ctx, pack_positions([position])[0], steps, numbers)
    moves, reached = [_move(number) for number in numbers[:count].tolist()], position
    try:
        for move in moves:
            reached = reached.play(move)
    except IllegalMoveError as error:
        raise SolverError(f"a win does not replay ({error}) in {position.to_dict()}") from error
    if not reached.is_won:
        raise SolverError(f"a win ends with cards left in {position.to_dict()}")
    return moves


@cache
def _move(number: int) -> Move:
    source, target, size = parts_of(number)
    if checker.STOCK in (source, target):
        return DRAW if source == checker.STOCK else REDEAL
    return card_move(_SOURCES[source], _TARGETS.get(target, _SOURCES[target]), size)
