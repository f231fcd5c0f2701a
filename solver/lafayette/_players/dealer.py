"""The dealer, who holds the real position and shows a player only what has been face up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from lafayette._engine.threads import interruptible
from lafayette._errors import IllegalMoveError, InputError, quoted
from lafayette._game.cards import DECK
from lafayette._game.deals import deal
from lafayette._game.game import Game
from lafayette._game.meeting import BUILT_IN, checked_meet, policy_heights
from lafayette._game.moves import Move, parse_move
from lafayette._game.piles import next_turn
from lafayette._game.position import Position, cards_left
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._players.greedy_player import GreedyPlayer
from lafayette._players.tips_player import TIPS, TipsPlayer
from lafayette._plugins import (
    FAILURES,
    Plugin,
    UserCallable,
    failure,
    own_code,
)

FAIR = "fair"
_SIMPLE_PLAYERS: dict[str, Callable[[], "Player"]] = {
    "greedy": GreedyPlayer,
    "tips": TipsPlayer,
    "tips-with-memory": partial(TipsPlayer, remembers=True),
    **{f"tips-without-{tip}": partial(TipsPlayer, tip) for tip in TIPS},
}
PLAYERS = (FAIR, *_SIMPLE_PLAYERS)

# A player may remember or toss coins, so a view that comes back does not show that it is stuck.
MOST_MOVES = 10_000


class Player(Protocol):
    """The player of one game."""

    def moves(self, view: Position) -> Sequence[Move]:
        """What it plays before it looks again. With no moves, it gives up."""


@dataclass(frozen=True, kw_only=True, repr=False)
class Playthrough:
    """One game, played without seeing hidden cards."""

    won: bool
    moves: list[Move]
    """Every move made, turns of the stock included."""
    cards_left: int
    """How many cards were not home when the game ended."""
    player: str
    start: Position
    """The position from which the game was played."""

    @property
    def rules(self) -> Rules:
        """The rules that were played."""
        return self.start.rules

    @property
    def cards_home(self) -> int:
        """How many cards were on the foundations when the game ended: the score."""
        return len(DECK) - self.cards_left

    def to_dict(self) -> dict[str, Any]:
        """The fields of ``autoplay --json``."""
        return {
            "won": self.won,
            "moves": [str(move) for move in self.moves],
            "cards_left": self.cards_left,
            "cards_home": self.cards_home,
            "player": self.player,
            "rules": self.rules.to_dict(),
        }

    def __repr__(self) -> str:
        end = "won" if self.won else f"not won, {self.cards_left} left"
        return f"<Playthrough by {self.player}: {end}, {len(self.moves)} moves>"


def autoplay(position: Position, *, player: str | UserCallable = FAIR) -> Playthrough:
    """Play a position without seeing its stock, or its reserve below the top card.

    `player` is a built-in player's name, or a function that takes a view and returns a move, or
    None to resign. A class is instantiated once, and the instance called. Either may be given as
    ``module:name``. Every move is made in the plain rules.
    """
    require_valid(position)
    return Dealer(player, position.rules).play(position)


def named_player(player: str | UserCallable) -> str:
    """Return a built-in player's name, or a user's player as a loaded `Plugin`, which is a name.

    Raises `InputError` if there is no such player.
    """
    if callable(player) or (isinstance(player, str) and ":" in player):
        return own_code(player, "player").loaded()
    if player not in PLAYERS:
        known = f"{', '.join(PLAYERS[: 1 - len(TIPS)])} to {TIPS[-1]}"
        raise InputError(f"no player {quoted(player)}; choose from {known}, or give module:name")
    return player


def player_name(player: str | UserCallable) -> str:
    """Return what results call the player. Raises `InputError` if there is no such player."""
    return str(named_player(player))


def without_policy(rule_overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the rules to read a player's position with: all but a policy for `meet`.

    A policy that is applied while a position is read would see its hidden cards.
    """
    overrides = dict(rule_overrides)
    if isinstance(checked_meet(overrides.get("meet")), str):
        del overrides["meet"]
    return overrides


def require_fair_policy(rules: Rules) -> None:
    """Refuse a built-in policy for `meet` that needs cards which a player has not seen."""
    if isinstance(rules.meet, str) and rules.meet in BUILT_IN:
        policy_heights(rules.meet, Game(deal(1, replace(rules, meet=None))).view)


class Dealer:
    """Runs one player's games under one set of rules, on one thread at a time.

    If `rules.meet` is a policy, it chooses each game's heights from the player's opening view.
    """

    def __init__(self, player: str | UserCallable, rules: Rules) -> None:
        player = named_player(player)
        self.name, self.rules = str(player), rules
        require_fair_policy(rules)
        self._policy = rules.meet if isinstance(rules.meet, str) else None
        self._dealt_rules = replace(rules, meet=None) if self._policy else rules
        self._searches = player == FAIR
        self._new_player = _maker(player, rules)

    def play_seed(self, seed: int) -> Playthrough:
        """Deal a seed, and play it."""
        return self.play(deal(seed, self._dealt_rules), seed)

    def play(self, position: Position, seed: int | None = None) -> Playthrough:
        """Play a valid position. A player's fault is an `InputError` that names seed and move."""
        game = Game(self._with_heights(position, seed))
        try:
            if self._searches:
                interruptible(lambda: play_out(game, self._new_player()))
            else:
                play_out(game, self._new_player())
        except InputError as error:
            move = f"move {len(game.moves) + 1:,}"
            place = move if seed is None else f"seed {seed}, {move}"
            raise type(error)(f"{place}: the player {self.name} {error}") from error.__cause__
        return Playthrough(
            won=game.position.is_won,
            moves=list(game.moves),
            cards_left=cards_left(game.position),
            player=self.name,
            start=game.start,
        )

    def _with_heights(self, position: Position, seed: int | None) -> Position:
        """Return the position, bound to the heights that the policy chooses from its view."""
        if self._policy is None:
            return position
        view = Game(replace(position, rules=self._dealt_rules)).view
        rules = replace(self.rules, meet=policy_heights(self._policy, view, seed))
        if position.rules not in (self._dealt_rules, rules):
            raise InputError(f"the position is of {position.rules}, not of {rules}")
        bound = replace(position, rules=rules)
        require_valid(bound)
        return bound


def play_out(game: Game, player: Player) -> None:
    """Play until the game is won, no move is legal, or the player gives up."""
    while not game.position.is_won and (next_turn(game.position) or game.position.legal_moves()):
        if not (moves := player.moves(game.view)):
            break
        if len(game.moves) >= MOST_MOVES:
            raise InputError(
                f"plays an endless game, lately {' '.join(game.moves[-6:])}. "
                f"The limit is {MOST_MOVES:,} moves: return None to resign"
            )
        try:
            for move in moves:
                game.play(move)
        except IllegalMoveError as error:
            raise _illegal(error) from None


def _maker(player: str, rules: Rules) -> Callable[[], Player]:
    """A function that gives the player of the next game."""
    if player == FAIR:
        from lafayette._players.fair_player import FairPlayer

        fair = FairPlayer(rules)  # It keeps nothing from view to view.
        return lambda: fair
    if isinstance(player, Plugin):
        return partial(_OwnPlayer, player.function)
    return _SIMPLE_PLAYERS[player]


class _OwnPlayer:
    """A user's function or class, which is asked for one move at a time."""

    def __init__(self, plugin: UserCallable) -> None:
        self._choose = _call(plugin) if isinstance(plugin, type) else plugin
        if not callable(self._choose):
            raise InputError("is a class with no method __call__(self, view)")

    def moves(self, view: Position) -> Sequence[Move]:
        answer = _call(self._choose, view)
        try:
            return [] if answer is None else [parse_move(answer)]
        except IllegalMoveError as error:
            raise _illegal(error) from None


def _call(function: UserCallable, *views: Position) -> Any:
    try:
        return function(*views)
    except FAILURES as error:
        raise InputError(f"raised {failure(error)}") from error


def _illegal(error: IllegalMoveError) -> IllegalMoveError:
    return IllegalMoveError(f"made an illegal move: {error}")
