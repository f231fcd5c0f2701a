"""The controller behind both the terminal game and the browser table."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from lafayette._controller.events import (
    CanFinish,
    CardsWanted,
    Corrected,
    Event,
    Jumped,
    Moved,
    Named,
    Notice,
    Refused,
    State,
    Status,
    Stuck,
    Won,
)
from lafayette._controller.outlook import finishing_moves, in_turns, is_stuck
from lafayette._errors import IllegalMoveError, InputError, counted
from lafayette._formats.move_reader import clauses_in
from lafayette._formats.narration import card_moves, describe, narrate, why_refused
from lafayette._formats.sentences import CardMove, Clause, moves_meant, moves_of_card
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.game import Game, Place
from lafayette._game.moves import Move, parse_move
from lafayette._game.piles import next_turn, talon
from lafayette._game.position import liftable
from lafayette._game.view import deduced, named_cards, unseen_cards, view_of

_STATUSES: dict[type, Status] = {
    CardsWanted: "cards-wanted",
    Won: "won",
    CanFinish: "can-finish",
    Stuck: "stuck",
}


class Controller:
    """Applies a player's commands to a game, and reports what happened as events.

    No command searches, and nothing that one returns or raises depends on an unseen card. A command
    that raises `InputError` has changed nothing. To consult the solver, use `Questions`.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self._wanted = _wanted_on_arrival(game)
        self._queued: list[Clause] = []  # The rest of a line, which waits for the wanted cards.
        # The move counts that lie inside one command. Undo and redo never stop at them.
        self._joined: set[int] = set()
        # The game and its places before the last cards were named, so that they can be named anew.
        self._naming: tuple[Game, list[Place]] | None = None
        self._notice = self._outlook()

    def state(self) -> State:
        """Return the game as the player sees it."""
        game, view = self.game, self.game.view
        waits = any(place.on_top for place in self._wanted)
        return State(
            view=view,
            legal=() if waits or view.is_won else tuple(view.legal_moves()),
            moves=tuple(game.moves),
            undone=tuple(game.undone),
            seed=game.seed,
            real=game.known is not None,
            status=_STATUSES.get(type(self.notice()), "open"),
            wanted=tuple(self._wanted),
            unnamed=tuple(unseen_cards(game.start)),
            this_pass=in_turns(view.stock[::-1], view.rules.draw),
            next_pass=() if view.redeals == 0 else in_turns(talon(view), view.rules.draw),
        )

    def notice(self) -> Notice | None:
        """Return what the player should be told about the position without having to ask."""
        return self._notice

    def _outlook(self) -> Notice | None:
        if self._wanted:
            return CardsWanted(tuple(self._wanted))
        view = deduced(self.game.view)
        if view.is_won:
            return Won(card_moves(self.game.moves))
        if moves := finishing_moves(view):
            return CanFinish(tuple(moves))
        return Stuck(bool(view.legal_moves())) if is_stuck(view) else None

    def moves_of(self, card: Card) -> list[Move]:
        """Return a move for each place that takes a card. All empty columns count as one place."""
        return moves_of_card(self.game.view, card)

    def play(self, moves: Iterable[str]) -> list[Event]:
        """Make moves in the notation. Undo takes them back together."""
        line = [parse_move(move) for move in moves]
        try:
            return self._run(line)
        except IllegalMoveError as error:
            free = {(source, len(cards)): cards[0] for source, cards in liftable(self.game.view)}
            card = free.get((line[0].source, line[0].size)) if len(line) == 1 else None
            raise self._refusal(error, card, line[0].target) from None

    def move(self, card: Card, target: str) -> list[Event]:
        """Take a card, with those on it, to ``up``, ``down`` or a column such as ``t2``."""
        try:
            return self._run([CardMove(card, target)])
        except IllegalMoveError as error:
            raise self._refusal(error, card, target) from None

    def say(self, text: str) -> list[Event]:
        """Make the moves that a person has typed, in words or in the notation."""
        return self._run(clauses_in(text))

    def turn(self) -> list[Event]:
        """Turn the stock, or turn the waste over if the stock is empty."""
        if not (turn := next_turn(self.game.position)):
            raise IllegalMoveError("the stock is used up")
        return self._run([turn])

    def finish(self) -> list[Event]:
        """Send every card home, if that is all that is left to do."""
        self._require_named()
        if not (moves := finishing_moves(deduced(self.game.view))):
            cause = "the game is won" if self.game.position.is_won else "it takes more than that"
            raise InputError(f"finish only sends cards straight home, and {cause}")
        return self._run(moves)

    def undo(self, count: int = 1) -> list[Event]:
        """Take back the moves of the last `count` commands."""
        earlier = reversed(range(len(self.game.moves)))
        return self.go_to(self._stop_among(earlier, count, "take back"))

    def redo(self, count: int = 1) -> list[Event]:
        """Play again what `undo` has taken back."""
        later = range(len(self.game.moves) + 1, len(self.game.moves + self.game.undone) + 1)
        return self.go_to(self._stop_among(later, count, "redo"))

    def restart(self) -> list[Event]:
        """Go back to the start. The moves can be redone."""
        return self.go_to(0)

    def go_to(self, count: int) -> list[Event]:
        """Undo or redo until this many moves stand, turns included. Real cards keep their names."""
        game = self.game.copy()
        game.go_to(count)
        return self._jump(game)

    def restore(self, moves: Sequence[str]) -> list[Event]:
        """Make these the moves played from the start. Real cards keep their names."""
        game = self.game.copy()
        game.go_to(0)
        game.play_all(moves)
        return self._jump(game)

    def _jump(self, game: Game) -> list[Event]:
        count = len(game.moves)
        jump = Jumped(count, card_moves(game.moves), forward=count > len(self.game.moves))
        return self._change(game, [jump], _wanted_on_arrival(game))

    def name(self, cards: Sequence[Card]) -> list[Event]:
        """Name the real cards that have turned up, top last. Covered ones may be left out.

        Until the next command, naming them again replaces these names.
        """
        naming = (self.game, self._wanted) if self._wanted else self._naming
        if naming is None:
            raise InputError("no card is waiting for its name")
        game, places = naming[0].copy(), naming[1]
        if len(cards) > len(places):
            raise InputError(f"that is {len(cards)} cards, and only {len(places)} turned up")
        # One turn's cards are counted from the top. The tops of two piles come one at a time.
        is_turn = not places[0].on_top
        named = places[len(places) - len(cards) :] if is_turn else places[: len(cards)]
        for place, card in zip(named, cards, strict=True):
            if card != UNSEEN:
                game.name(place, card)
            elif place.on_top:
                raise InputError("the top card lies face up, so it must be named")
        queued, wanted = self._queued, _wanted_on_arrival(game)
        events = self._change(game, [Named(tuple(cards))], wanted, queued if wanted else [])
        if queued and not wanted:
            try:
                return [events[0], *self._run(queued)]
            except IllegalMoveError as error:
                return [events[0], Refused(str(error)), *events[1:]]
        self._naming = naming
        return events

    def correct(self, wrong: Card, right: Card) -> list[Event]:
        """Rename the real card that was called `wrong`. If `right` is ``??``, forget its name."""
        game = self.game.copy()
        game.rename(wrong, right)
        corrected = Corrected(wrong, right, swapped=right in named_cards(self.game.start))
        return self._change(game, [corrected], _wanted_on_arrival(game))

    def _run(self, clauses: Sequence[Clause]) -> list[Event]:
        """Play a sequence of moves, pausing when a real card turns up that must be named.

        Each clause is read against the view as it is by then. If a later clause is illegal, the
        moves that turned up a card still stand, because the refusal may give that card away.
        """
        self._require_named()
        game, queue = self.game.copy(), deque(clauses)
        wanted: list[Place] = []
        refused: list[Event] = []
        try:
            while queue and not any(place.on_top for place in wanted):
                clause = queue.popleft()
                if isinstance(clause, Move):
                    game.play(clause)
                    wanted = game.unnamed()
                else:
                    queue.extendleft(reversed(moves_meant(game.view, clause)))
        except IllegalMoveError as error:
            if game.seen == self.game.seen:
                raise
            refused, queue = [Refused(str(error))], deque()
        first, last = len(self.game.moves), len(game.moves)
        if first == last:
            return []
        kept = last + len(game.undone)
        self._joined = {count for count in self._joined if count < first or last < count < kept}
        self._joined.update(range(first + 1, last))
        return self._change(game, [*_moved(game, first), *refused], wanted, list(queue))

    def _change(
        self, game: Game, events: list[Event], wanted: list[Place], queued: Sequence[Clause] = ()
    ) -> list[Event]:
        self.game, self._wanted, self._queued, self._naming = game, wanted, list(queued), None
        self._notice = self._outlook()
        return [*events, self._notice] if self._notice else events

    def _stop_among(self, counts: Iterable[int], steps: int, verb: str) -> int:
        stops = [count for count in counts if count not in self._joined]
        if not stops:
            raise InputError(f"there is no move to {verb}")
        if not 1 <= steps <= len(stops):
            raise InputError(f"you can {verb} at most {counted(len(stops), 'move')}")
        return stops[steps - 1]

    def _refusal(self, error: IllegalMoveError, card: Card | None, target: str) -> IllegalMoveError:
        return IllegalMoveError(why_refused(self.game.view, error, card, target))

    def _require_named(self) -> None:
        if any(place.on_top for place in self._wanted):
            raise InputError("first name the cards that have turned up")


def _wanted_on_arrival(game: Game) -> list[Place]:
    """Return the cards to ask for. If a pile's top is named, the player has skipped the rest."""
    places = game.unnamed()
    return [place for place in places if any(p.on_top and p.pile == place.pile for p in places)]


def _moved(game: Game, first: int) -> list[Moved]:
    """Describe the moves from index `first` on, naming the cards that have been seen by now."""
    position, moves = deduced(view_of(game.positions[first], game.seen)), game.moves[first:]
    steps = narrate(position, moves)
    if len(moves) == 1 and not moves[0].target:
        steps = [replace(steps[0], action=describe(position, moves[0]), notes=())]
    numbers = accumulate(bool(step.cards) for step in steps)
    before = card_moves(game.moves[:first])
    return [Moved(before + number, step) for number, step in zip(numbers, steps, strict=True)]
