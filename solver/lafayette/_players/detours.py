"""Moves that undo each other. A search makes them freely, and a person should be spared them."""

from collections.abc import Sequence
from itertools import accumulate

from lafayette._errors import IllegalMoveError
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.position import Position, moved_cards

_LONGEST_DETOUR = 200  # In moves, so that the work stays linear in a very long win.


def straightened(start: Position, moves: Sequence[Move]) -> list[Move]:
    """A line to the same position, in which no card goes there and back, or round, for nothing."""
    line = list(moves)
    positions = list(accumulate(line, Position.play, initial=start))
    for first in reversed(range(len(line))):  # The innermost detours first.
        window = slice(first, first + _LONGEST_DETOUR)
        if found := _shortcut(positions[first : window.stop + 1], line[window]):
            length, shorter = found
            line[first : first + length] = shorter
            replayed = accumulate(shorter, Position.play, initial=positions[first])
            positions[first : first + length + 1] = replayed
    return line if len(line) == len(moves) else straightened(start, line)


def _shortcut(positions: list[Position], moves: list[Move]) -> tuple[int, list[Move]] | None:
    """If the first move can be saved: how many moves to replace, and by which."""
    if not moves[0].target or moves[0].source in ("w", "r"):
        return None
    lifted = [moved_cards(*step)[:1] for step in zip(positions, moves, strict=False)]
    if positions[0] in positions[1:]:
        return positions.index(positions[0], 1), []
    if lifted[0] not in lifted[1:]:
        return None
    length, table = lifted.index(lifted[0], 1) + 1, Game(positions[0])
    try:
        for cards, move in zip(lifted[1:length], moves[1:length], strict=True):
            if table.position == positions[length]:
                break
            if cards:
                table.move(cards[0], move.target)
            else:
                table.play(move)
    except IllegalMoveError:
        return None
    saves = table.position == positions[length] and len(table.moves) < length
    return (length, table.moves) if saves else None
