"""A user's own player: it is shown a view before every move, and nothing else."""

from typing import Any

from lafayette._errors import IllegalMoveError, InputError
from lafayette._game.game import Game
from lafayette._game.moves import parse_move
from lafayette._game.position import Position
from lafayette._game.stock import next_turn
from lafayette._plugins import FAILURES, Plugin, failure

# It may remember or toss coins, so a view that comes back does not show that it is stuck.
MOST_MOVES = 10_000


def play_out_own(position: Position, player: Plugin, name: str) -> Game:
    """Play until the game is won, no move is legal, or the player returns None."""
    game = Game(position)

    def place() -> str:
        return f"move {len(game.moves) + 1:,}: the player {name}"

    def call(function: Plugin, *views: Position) -> Any:
        try:
            return function(*views)
        except FAILURES as error:
            raise InputError(f"{place()} raised {failure(error)}") from error

    choose = call(player) if isinstance(player, type) else player
    if not callable(choose):
        raise InputError(f"{place()} is a class with no method __call__(self, view)")
    while not game.position.is_won and (next_turn(game.position) or game.position.legal_moves()):
        if (answer := call(choose, game.view)) is None:
            break
        if len(game.moves) == MOST_MOVES:
            raise InputError(
                f"{place()} plays an endless game, lately {' '.join(game.moves[-6:])}. "
                f"The limit is {MOST_MOVES:,} moves: return None to resign"
            )
        try:
            game.play(parse_move(answer))
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{place()} made an illegal move: {error}") from None
    return game
