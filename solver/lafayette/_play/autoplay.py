"""`autoplay`: the dealer, who holds the real position and shows the player only a view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from lafayette._errors import InputError, quoted
from lafayette._game.moves import Move
from lafayette._game.position import Position, cards_left
from lafayette._game.rules import Rules
from lafayette._game.table import Table
from lafayette._game.validity import require_valid
from lafayette._play.greedy_player import GreedyPlayer
from lafayette._play.view import face_up, view_of

FAIR, GREEDY = PLAYERS = ("fair", "greedy")


class Player(Protocol):
    def moves(self, view: Position) -> Sequence[Move]:
        """What it plays before it looks again. With no moves, it gives up."""

    def stop(self) -> None:
        """End its thinking. Any thread may call this."""


@dataclass(frozen=True, kw_only=True)
class Playthrough:
    """One game, played without seeing hidden cards."""

    won: bool
    moves: list[Move]
    """Every move made, turns of the stock included."""
    cards_left: int
    """How many cards were not home when the game ended."""
    player: str
    rules: Rules

    def to_dict(self) -> dict[str, Any]:
        return {
            "won": self.won,
            "moves": [str(move) for move in self.moves],
            "cards_left": self.cards_left,
            "player": self.player,
            "rules": self.rules.to_dict(),
        }


def autoplay(position: Position, *, player: str = FAIR) -> Playthrough:
    """Play a position without seeing its stock, or its reserve below the top card.

    `player` is ``fair`` or ``greedy``. Every move is made in the plain rules.
    """
    from lafayette._workers.threads import interruptible

    require_valid(position)
    seated = _seat(player, position.rules)
    table = interruptible(lambda: play_out(position, seated), seated.stop)
    return Playthrough(
        won=table.position.is_won,
        moves=table.moves,
        cards_left=cards_left(table.position),
        player=player,
        rules=position.rules,
    )


def play_out(position: Position, player: Player) -> Table:
    """Play until the game is won or a view comes back, which would get the same answer again."""
    table, seen, views = Table(position), set(face_up(position)), set()
    while not table.position.is_won and (view := view_of(table.position, seen)) not in views:
        views.add(view)
        for move in player.moves(view):
            table.play(move)
            seen.update(face_up(table.position))
    return table


def _seat(name: str, rules: Rules) -> Player:
    from lafayette._play.fair_player import FairPlayer

    if name not in PLAYERS:
        raise InputError(f"no player {quoted(name)}; choose from {', '.join(PLAYERS)}")
    return FairPlayer(rules) if name == FAIR else GreedyPlayer()
