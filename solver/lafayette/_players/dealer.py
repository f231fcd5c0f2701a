"""The dealer, who holds the real position and shows a player only the cards that have turned up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

from lafayette._engine.threads import interruptible
from lafayette._errors import IllegalMoveError, InputError, quoted
from lafayette._game.cards import DECK, Card
from lafayette._game.deals import deal
from lafayette._game.meeting import BUILT_IN, checked_meet, policy_heights
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.piles import cards_left, next_turn
from lafayette._game.position import Position, after_draws
from lafayette._game.rules import Rules
from lafayette._game.validity import require_valid
from lafayette._game.view import face_up, view_of
from lafayette._players.greedy_player import GreedyPlayer
from lafayette._players.own_player import OwnPlayer
from lafayette._players.tips_player import TIPS, TipsPlayer
from lafayette._plugins import Plugin, UserCallable, own_code


class Player(Protocol):
    """The player of one game."""

    def moves(self, view: Position) -> Sequence[Move]:
        """Return the moves to make before it looks again, or none to give up."""


PlayerMaker = Callable[[Position], Player]  # It is given the game's opening view.

FAIR = "fair"
_SIMPLE_PLAYERS: dict[str, PlayerMaker] = {
    "greedy": GreedyPlayer,
    "tips": TipsPlayer,
    "tips-with-memory": partial(TipsPlayer, remembers=True),
    **{f"tips-without-{tip}": partial(TipsPlayer, without=tip) for tip in TIPS},
}
PLAYERS = (FAIR, *_SIMPLE_PLAYERS)

# A player may have a memory or use chance, so a view that comes back does not prove a loop.
MOST_MOVES = 10_000


@dataclass(frozen=True, kw_only=True, repr=False)
class Playthrough:
    """One game that a player played without seeing hidden cards."""

    won: bool
    """Whether all 52 cards went home."""
    moves: list[Move]
    """Every move made, turns of the stock included."""
    cards_left: int
    """How many cards were not on the foundations when the game ended."""
    player: str
    """The player's name."""
    start: Position
    """The position from which the game was played."""

    @property
    def rules(self) -> Rules:
        """The rules that were played."""
        return self.start.rules

    @property
    def cards_home(self) -> int:
        """The score: how many cards were on the foundations when the game ended."""
        return len(DECK) - self.cards_left

    def to_dict(self) -> dict[str, Any]:
        """Return the fields that ``autoplay --json`` prints."""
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
    """Have a player play a position, seeing only the cards that turn up.

    `player` is a built-in player's name, or a function that takes a view (the position with
    ``??`` for each unseen card) and returns a move, or None to resign. A class is instantiated
    once, and the instance is called. Either may be given as ``module:name``.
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


def without_policy(rule_overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return the rules with which to read a player's position: all but a policy for `meet`.

    A policy that is applied while a position is read would see its hidden cards.
    """
    overrides = dict(rule_overrides)
    if isinstance(checked_meet(overrides.get("meet")), str):
        del overrides["meet"]
    return overrides


def require_fair_policy(rules: Rules) -> None:
    """Refuse a built-in policy for `meet` that needs cards which a player has not seen."""
    if isinstance(rules.meet, str) and rules.meet in BUILT_IN:
        policy_heights(rules.meet, DealtGame(deal(1, replace(rules, meet=None))).view())


class DealtGame:
    """The real position, the moves that led to it, and the cards that the player has seen."""

    def __init__(self, start: Position) -> None:
        self.position, self._seen = start, set[Card]()
        self.moves: list[Move] = []

    def view(self) -> Position:
        """Return the position with ``??`` for each card that the player has not seen."""
        self._seen.update(face_up(self.position))
        return view_of(self.position, self._seen)

    def play_out(self, player: Player) -> None:
        """Play until the game is won, no move is legal, or the player gives up."""
        try:
            while not self._is_over() and (moves := player.moves(self.view())):
                if len(self.moves) >= MOST_MOVES:
                    raise InputError(
                        f"plays an endless game, lately {' '.join(self.moves[-6:])}. "
                        f"The limit is {MOST_MOVES:,} moves: return None to resign"
                    )
                self._play(moves)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"made an illegal move: {error}") from None

    def _is_over(self) -> bool:
        position = self.position
        return not next_turn(position) and (position.is_won or not position.legal_moves())

    def _play(self, moves: Sequence[Move]) -> None:
        position, draws = self.position, 0  # Most moves are draws, and a run is made at once.
        for move in moves:
            if move == DRAW:
                draws += 1
                continue
            if draws:
                position, draws = after_draws(position, draws), 0
            if move == REDEAL:  # No other move turns a card face down again.
                self._seen.update(face_up(position))
            position = position.play(move)
        self.position = after_draws(position, draws) if draws else position
        self.moves += moves


class Dealer:
    """Runs one player's games under one set of rules, on one thread at a time.

    If `rules.meet` is a policy, it chooses each game's heights from the player's opening view.
    """

    def __init__(self, player: str | UserCallable, rules: Rules) -> None:
        player = named_player(player)
        require_fair_policy(rules)
        self.name, self.rules = str(player), rules
        self._policy = rules.meet if isinstance(rules.meet, str) else None
        self._dealt_rules = replace(rules, meet=None) if self._policy else rules
        self._new_player = _maker(player, rules)

    def play_seed(self, seed: int) -> Playthrough:
        """Deal a seed, and play it."""
        return self.play(deal(seed, self._dealt_rules), seed)

    def play(self, position: Position, seed: int | None = None) -> Playthrough:
        """Play a valid position. A player's fault is an `InputError` that names seed and move."""
        start = self._with_heights(position, seed)
        game = DealtGame(start)
        try:
            player = self._new_player(game.view())
            if self.name == FAIR:
                interruptible(partial(game.play_out, player))
            else:
                game.play_out(player)
        except InputError as error:
            move = f"move {len(game.moves) + 1:,}"
            place = move if seed is None else f"seed {seed}, {move}"
            raise type(error)(f"{place}: the player {self.name} {error}") from error.__cause__
        left = cards_left(game.position)
        return Playthrough(
            won=not left, moves=game.moves, cards_left=left, player=self.name, start=start
        )

    def _with_heights(self, position: Position, seed: int | None) -> Position:
        """Return the position, bound to the heights that the policy chooses from its view."""
        if self._policy is None:
            return position
        view = DealtGame(replace(position, rules=self._dealt_rules)).view()
        rules = replace(self.rules, meet=policy_heights(self._policy, view, seed))
        if position.rules not in (self._dealt_rules, rules):
            raise InputError(f"the position is of {position.rules}, not of {rules}")
        bound = replace(position, rules=rules)
        require_valid(bound)
        return bound


def _maker(player: str, rules: Rules) -> PlayerMaker:
    """Return a function that gives the player for each new game."""
    if isinstance(player, Plugin):
        return lambda opening: OwnPlayer(player.ready())
    if player == FAIR:
        from lafayette._players.fair_player import FairPlayer  # It loads the solver.

        fair = FairPlayer(rules)  # It keeps nothing between views, so one serves all games.
        return lambda opening: fair
    return _SIMPLE_PLAYERS[player]
