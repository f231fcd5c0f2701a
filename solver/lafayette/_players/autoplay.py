"""`autoplay`: the dealer, who holds the real position and shows the player only a view."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from lafayette._engine.threads import interruptible
from lafayette._errors import InputError, quoted
from lafayette._game.deals import deal
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.position import Position, cards_left
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._players.greedy_player import GreedyPlayer
from lafayette._players.own_player import play_out_own
from lafayette._plugins import Plugin, load_plugin, plugin_name

FAIR, GREEDY = PLAYERS = ("fair", "greedy")


class Player(Protocol):
    def moves(self, view: Position) -> Sequence[Move]:
        """What it plays before it looks again. With no moves, it gives up."""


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


def autoplay(position: Position, *, player: str | Plugin = FAIR) -> Playthrough:
    """Play a position without seeing its stock, or its reserve below the top card.

    `player` is ``fair``, ``greedy``, or a function that takes a view and returns a move, or None
    to resign. A class is instantiated once, and the instance called. Either may be given as
    ``module:name``. Every move is made in the plain rules.
    """
    require_valid(position)
    name = player_name(player)
    if player in PLAYERS:
        game = _play_out_ours(position, name)
    else:
        own = load_plugin(player, "player") if isinstance(player, str) else player
        game = play_out_own(position, own, name)
    return Playthrough(
        won=game.position.is_won,
        moves=game.moves,
        cards_left=cards_left(game.position),
        player=name,
        rules=position.rules,
    )


def play_seed(seed: int, rules: Rules, player: str | Plugin) -> Playthrough:
    """`autoplay`, with the seed in its errors."""
    try:
        return autoplay(deal(seed, rules), player=player)
    except InputError as error:
        raise type(error)(f"seed {seed}, {error}") from error.__cause__


def player_name(player: str | Plugin) -> str:
    """What results call the player. Raises `InputError` if there is no such player."""
    if callable(player):
        return plugin_name(player)
    if isinstance(player, str) and ":" in player:
        load_plugin(player, "player")
    elif player not in PLAYERS:
        known = ", ".join(PLAYERS)
        raise InputError(f"no player {quoted(player)}; choose from {known}, or give module:name")
    return Path(player).name


def terms(rules: Rules, player: str) -> str:
    return f"{rules}, by the {player} player, who sees only face-up cards"


def play_out(position: Position, player: Player) -> Game:
    """Play until the game is won or a view comes back, which would get the same answer again."""
    game, views = Game(position), set()
    while not game.position.is_won and (view := game.view) not in views:
        views.add(view)
        for move in player.moves(view):
            game.play(move)
    return game


def _play_out_ours(position: Position, name: str) -> Game:
    if name == GREEDY:
        return play_out(position, GreedyPlayer())
    from lafayette._players.fair_player import FairPlayer

    player = FairPlayer(position.rules)
    return interruptible(lambda: play_out(position, player))
