"""The one controller behind the terminal and the browser table."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from lafayette._analysis.heights import HeightVerdicts, heights
from lafayette._analysis.review import Review, choices, review
from lafayette._analysis.solve import Result, result_of
from lafayette._controller.events import (
    Answer,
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
    SupersededError,
    Verdict,
    Won,
)
from lafayette._controller.outlook import finishing_moves, in_turns, is_stuck
from lafayette._controller.solver import Searchers, Solver
from lafayette._engine.threads import SearchStoppedError, Stop, awaited, in_background
from lafayette._errors import IllegalMoveError, InputError
from lafayette._formats.move_reader import clauses_in
from lafayette._formats.narration import card_moves, counted, describe, narrate, why_refused
from lafayette._formats.sentences import CardMove, Clause, moves_meant, moves_of_card
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.game import Game, Place
from lafayette._game.moves import Move, parse_move
from lafayette._game.piles import next_turn, talon
from lafayette._game.position import liftable
from lafayette._game.view import deduced, unseen_cards, view_of
from lafayette._players.hint import Hint

T = TypeVar("T")

_STATUSES: dict[type, Status] = {
    CardsWanted: "cards-wanted",
    Won: "won",
    CanFinish: "can-finish",
    Stuck: "stuck",
}


class Controller:
    """A game with the solver beside it.

    *Commands* change the game and return events. They never search, and nothing that they
    return or raise depends on an unseen card. One that raises `InputError` has changed nothing.
    Give them from one thread at a time.

    *Questions* search. They may be asked from other threads while commands go on, and raise
    `SupersededError` if the game changes, or `cancel` is called, before the answer is there.
    """

    def __init__(self, game: Game, solver: Solver | None = None) -> None:
        self.game = game
        """Each command puts a changed copy here, so that a question can keep the one it has."""
        self.solver = solver or Solver()
        self.revision = 0
        self._wanted = _wanted_on_arrival(game)
        self._queued: list[Clause] = []  # The rest of a line, which waits for the wanted cards.
        self._joined: set[int] = set()  # Counts of moves within a command, where undo never stops.
        self._naming: tuple[Game, list[Place]] | None = None  # As the last cards were asked for.
        self._noticed: tuple[int, Notice | None] = (-1, None)  # With its revision.
        self._stops: set[Stop] = set()
        self._lock = threading.Lock()

    def state(self) -> State:
        """The game as the player sees it."""
        game, view = self.game, self.game.view
        waits = any(place.on_top for place in self._wanted)
        return State(
            revision=self.revision,
            view=view,
            legal=() if waits else tuple(view.legal_moves()),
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
        """What the player should be told of the position without asking."""
        if self._noticed[0] != self.revision:
            self._noticed = self.revision, self._outlook()
        return self._noticed[1]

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
        """The different places that a card can go to, as moves. All spaces count as one."""
        return moves_of_card(self.game.view, card)

    # Commands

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
        """Take back what so many commands have played."""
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
        """The real card that was called `wrong` is `right`. With ``??``, its name is forgotten."""
        game = self.game.copy()
        game.rename(wrong, right)
        return self._change(game, [Corrected(wrong, right)], _wanted_on_arrival(game))

    def _run(self, clauses: Sequence[Clause]) -> list[Event]:
        """Play a line, as far as a real card that must be named.

        Words are read against the view as it is when their turn comes. If a later part is
        illegal, what has turned up a card stands, since the refusal may tell of that card.
        """
        self._require_named()
        game, queue = self.game.copy(), deque(clauses)
        wanted: list[Place] = []
        refused: list[Event] = []
        try:
            while queue and not wanted:
                if isinstance(clause := queue.popleft(), Move):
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
        with self._lock:
            self.game, self.revision = game, self.revision + 1
            self._wanted, self._queued, self._naming = wanted, list(queued), None
            self._stop_searches()
        return [*events, notice] if (notice := self.notice()) else events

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

    # Questions

    def hint(self) -> Answer[Hint]:
        """The fair player's advice, from the view alone."""
        self._require_named()
        return self._ask(lambda game, own: own.adviser.hint(game.view))

    def verdict(self) -> Answer[Verdict]:
        """Whether the game can still be won. This and the questions below see hidden cards."""

        def search(game: Game, own: Searchers) -> Verdict:
            decision = own.searcher.solve(_whole(game).position, check=True)
            return Verdict(decision.verdict, decision.checked)

        return self._ask(search)

    def keeps_win(self) -> Answer[dict[Move, str]]:
        """For each legal move, the verdict of the position that it leads to."""

        def search(game: Game, own: Searchers) -> dict[Move, str]:
            position = _whole(game).position
            here = own.searcher.solve(position, check=True)
            found = choices(position, here.verdict, here.moves, own.judge)
            return {choice.move: choice.verdict for choice in found if len(choice.line) == 1}

        return self._ask(search)

    def solve(self) -> Answer[Result]:
        """The verdict, with a short win or with the reason for the loss and its cards."""
        return self._ask(lambda game, own: result_of(own.searcher, _whole(game).position))

    def review(self) -> Answer[Review]:
        """The move that threw the game away. `go_to` its `last_winnable` leads back there."""

        def search(game: Game, own: Searchers) -> Review:
            whole = _whole(game)
            return review(whole, own.searcher.solve(whole.start, check=True).verdict, own.judge)

        return self._ask(search)

    def heights(self) -> Answer[HeightVerdicts | None]:
        """For each suit, how many of its cards can go up in a win. None if none can go down."""
        return self._ask(lambda game, own: heights(_whole(game).position, own.flags))

    def cancel(self) -> None:
        """End the searches that are under way. Any thread may do so."""
        with self._lock:
            self._stop_searches()

    def _stop_searches(self) -> None:
        while self._stops:
            self._stops.pop().set()

    def _ask(self, search: Callable[[Game, Searchers], T]) -> Answer[T]:
        stop = Stop()
        with self._lock:
            game, revision = self.game.copy(), self.revision
            self._stops.add(stop)

        def work() -> T:
            with self.solver.lend(game.start.rules) as searchers:
                return stop.guard(lambda: search(game, searchers))

        try:
            value = awaited(in_background(work))  # Waiting here lets Ctrl-C through.
            stop.require_going()
        except SearchStoppedError:
            raise SupersededError from None
        finally:
            stop.set()
            with self._lock:
                self._stops.discard(stop)
        return Answer(revision, value)


def _wanted_on_arrival(game: Game) -> list[Place]:
    """The cards to ask for. Covered ones alone were asked for before, and left unnamed."""
    places = game.unnamed()
    return [place for place in places if any(p.on_top and p.pile == place.pile for p in places)]


def _moved(game: Game, first: int) -> list[Moved]:
    """The moves after the first so many, told with the cards that have been seen by now."""
    position, moves = deduced(view_of(game.positions[first], game.seen)), game.moves[first:]
    steps, number = narrate(position, moves), card_moves(game.moves[:first])
    if len(moves) == 1 and not moves[0].target:
        steps = [replace(steps[0], action=describe(position, moves[0]), notes=())]
    return [Moved(number := number + bool(step.cards), step) for step in steps]


def _whole(game: Game) -> Game:
    """The game with every card known, as the solver needs it."""
    start = deduced(game.start)
    if unseen := unseen_cards(start):
        raise InputError(
            f"the solver must know every card, and {len(unseen)} have not turned up; try a hint"
        )
    return game if start == game.start else Game(start, game.moves)
