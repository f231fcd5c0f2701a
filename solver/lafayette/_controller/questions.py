"""What a player can ask the solver about a game in progress."""

from collections.abc import Callable
from typing import TypeVar

from lafayette._analysis.heights import HeightVerdicts, heights
from lafayette._analysis.review import Review, choices, review
from lafayette._analysis.score import Score, best_score
from lafayette._analysis.solve import Result, result_of
from lafayette._controller.solver import Searchers, Solver
from lafayette._engine.threads import interruptible
from lafayette._errors import InputError
from lafayette._game.game import Game
from lafayette._game.moves import Move
from lafayette._game.view import deduced, unseen_cards
from lafayette._players.hint import Hint

T = TypeVar("T")


class Questions:
    """Answers questions about a game as it stands now. Only `hint` ignores the hidden cards.

    Each method searches. Ctrl-C ends the search, and so does the `Stop` that guards the caller.
    """

    def __init__(self, game: Game, solver: Solver) -> None:
        self._game, self._solver = game.copy(), solver

    def hint(self) -> Hint:
        """Return the fair player's advice, which uses only the cards that have been seen."""
        if any(place.on_top for place in self._game.unnamed()):
            raise InputError("first name the cards that have turned up")
        return self._search(lambda own: own.adviser.hint(self._game.view))

    def verdict(self) -> str:
        """Return the checked verdict of the current position."""
        position = self._known_game().position
        return self._search(lambda own: own.searcher.solve(position, check=True).verdict)

    def move_verdicts(self) -> dict[Move, str]:
        """Return, for each legal move, the verdict of the position that it leads to."""
        position = self._known_game().position

        def search(own: Searchers) -> dict[Move, str]:
            here = own.searcher.solve(position, check=True)
            found = choices(position, here.verdict, here.moves, own.judge)
            return {choice.move: choice.verdict for choice in found if len(choice.line) == 1}

        return self._search(search)

    def solve(self) -> Result:
        """Return the verdict, with a short win or with the reason for the loss."""
        position = self._known_game().position
        return self._search(lambda own: result_of(own.searcher, position))

    def score(self) -> Score:
        """Find the line that brings the most cards home."""
        position = self._known_game().position
        return self._search(lambda own: best_score(own.searcher, position))

    def review(self) -> Review:
        """Find the move that threw the game away."""
        game = self._known_game()

        def search(own: Searchers) -> Review:
            return review(game, own.searcher.solve(game.start, check=True).verdict, own.judge)

        return self._search(search)

    def heights(self) -> HeightVerdicts | None:
        """Find how many cards of each suit can go up in a win, or None if none can go down."""
        position = self._known_game().position
        return self._search(lambda own: heights(position, own.flags))

    def _search(self, search: Callable[[Searchers], T]) -> T:
        def work() -> T:
            with self._solver.lend(self._game.start.rules) as searchers:
                return search(searchers)

        return interruptible(work)

    def _known_game(self) -> Game:
        """Return the game with every card filled in, or refuse if too many are still unnamed."""
        start = deduced(self._game.start)
        if unseen := unseen_cards(start):
            raise InputError(
                f"the solver must know every card, and {len(unseen)} have not turned up; try a hint"
            )
        return self._game if start == self._game.start else Game(start, self._game.moves)
