"""Calls the kernel to choose the fair player's plan for a view."""

import ctypes
from functools import lru_cache
from typing import NamedTuple

from lafayette._engine.certificates import moves_of
from lafayette._engine.packing import card_numbers, pack_positions
from lafayette._engine.samples import sample_orders
from lafayette._engine.workspace import Workspace, new_words
from lafayette._game.cards import Card
from lafayette._game.game import Game
from lafayette._game.moves import DRAW, REDEAL, Move
from lafayette._game.position import Position
from lafayette._game.view import filled, shows_unseen
from lafayette._kernel.contest import CONTEST, MOST_SAMPLES
from lafayette._kernel.context import LAYOUT, MOVES_A_STEP
from lafayette._kernel.plans import LONGEST_PLAN, MOST_PLANS, PLANS, TURN, VIEW

_contest_orders = lru_cache(maxsize=256)(sample_orders)


class Effort(NamedTuple):
    """The budgets for choosing one plan. `_kernel/contest.py` explains the terms.

    Risks are in thousandths of a lost sample.
    """

    most_samples: int = MOST_SAMPLES
    caution: int = 160  # The samples for a view that is as likely to be lost as can be.
    nodes: int = 1000  # For the dives that score one plan on one sample.
    proving_nodes: int = 0  # For a complete search of a sample that the dives do not win.
    winning_nodes: int = 2600  # For the search for a win from the view itself.
    sifting_nodes: int = 0  # If set, dives alone judge whether a sample is hopeless.
    width: int = 0  # If set, a beam search of this width takes the place of the dives.
    wider: int = 0  # The width of a second beam, for samples that the first does not win.
    playouts: int = 0  # If set, this many playouts a round take the place of any search.
    lines: int = 120  # How many lines the search for short plans expands in a round.
    short_plans: int = 12  # How many plans that search adds in a round.
    challenges: int = 3  # Samples searched for rivals in the first round. Later ones have more.
    clear_gain: int = 150  # The least risk that is worth looking for a rival.


USUAL = Effort()
# Without down foundations many samples are lost, and each of those uses up its whole budget.
UP_ONLY = Effort(most_samples=60, sifting_nodes=1500)
# With few passes a wrong move shows only much later, which a beam handles better than dives.
FEW_PASSES = Effort(most_samples=48, winning_nodes=9000, width=8, wider=48, lines=30, challenges=4)
# When no sample is won easily, a hard win is still better than none.
LAST_RESORT = Effort(most_samples=8, proving_nodes=5000, winning_nodes=20_000)
# This one plays for the most cards home.
PLAYOUTS = Effort(playouts=300, lines=20)


class Planner:
    """Chooses plans under one set of rules. No plan depends on the views before it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._contest, self._plans = (
            kind.from_buffer(new_words(ctypes.sizeof(kind) // 8)) for kind in (CONTEST, PLANS)
        )
        self._layouts = new_words(MOST_PLANS * ctypes.sizeof(LAYOUT) // 8)
        self._plans.layouts = ctypes.addressof(self._layouts)
        self._moves = new_words(LONGEST_PLAN * MOVES_A_STEP)
        self._effort: Effort | None = None

    def plan(self, view: Position, unseen: list[Card], effort: Effort) -> tuple[list[Move], bool]:
        """Return the best plan's moves, if any is found, and whether it wins any sample.

        The moves end when one of the `unseen` cards is on top of its pile, or the game is won.
        """
        contest, plans, numbers = self._contest, self._plans, card_numbers(view.base)
        if effort != self._effort:
            self._effort = effort
            for name in Effort._fields[1:]:
                setattr(contest, name, getattr(effort, name))
        orders = _contest_orders(len(unseen), effort.most_samples)
        contest.unseen, contest.orders = len(unseen), orders.buffer_info()[0]
        contest.samples = len(orders) // len(unseen) if unseen else 1
        contest.cards[: len(unseen)] = cards = [numbers[card] for card in unseen]
        plans.hidden = sum(1 << card for card in cards)
        layouts = pack_positions([filled(view, unseen)])
        ctypes.memmove(self._layouts, layouts, ctypes.sizeof(layouts))

        count = self._workspace.run("choose_plan", contest, plans, self._moves)
        moves = moves_of(self._moves[:count])
        if contest.leader == VIEW:
            return [], False
        if plans.steps[contest.leader][plans.lengths[contest.leader] - 1] == TURN:
            moves = _turned_to_unseen(Game(view, moves))
        return moves, bool(contest.has_hope)


def _turned_to_unseen(game: Game) -> list[Move]:
    while not shows_unseen(game.position):
        game.play(DRAW if game.position.stock else REDEAL)
    return game.moves
