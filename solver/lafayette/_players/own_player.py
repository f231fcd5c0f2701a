"""A user's own function or class, as a player."""

from typing import Any

from lafayette._errors import InputError
from lafayette._game.moves import Move, parse_move
from lafayette._game.position import Position
from lafayette._plugins import FAILURES, UserCallable, failure


class OwnPlayer:
    """Asks a user's function, or a new instance of a user's class, for one move at a time."""

    def __init__(self, code: UserCallable) -> None:
        self._choose = _call(code) if isinstance(code, type) else code
        if not callable(self._choose):
            raise InputError("is a class with no method __call__(self, view)")

    def moves(self, view: Position) -> list[Move]:
        """Return the user's move, or none if they resign."""
        answer = _call(self._choose, view)
        return [] if answer is None else [parse_move(answer)]


def _call(function: UserCallable, *views: Position) -> Any:
    try:
        return function(*views)
    except FAILURES as error:
        raise InputError(f"raised {failure(error)}") from error
