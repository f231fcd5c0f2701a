"""The kernel as Python sees it: one object for each thread, which owns that thread's memory."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.certificates import Certificate, certificate_of_loss, certificate_of_win
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    LOST,
    METHODS,
    OPEN,
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    WON,
    Method,
    OwnPolicy,
    SearchFlags,
)
from lafayette._engine.lines import winning_moves
from lafayette._engine.packing import (
    Layouts,
    card_numbers,
    new_dealer,
    pack_positions,
    pack_seeds,
)
from lafayette._engine.policies import meeting_heights
from lafayette._engine.proofs import is_proved_for
from lafayette._engine.prover import Prover
from lafayette._engine.threads import SearchStoppedError
from lafayette._engine.workspace import Finding, Workspace
from lafayette._errors import SolverError
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.deals import deal
from lafayette._game.moves import Move
from lafayette._game.piles import talon
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._kernel.context import LONGEST_DIVE, OUTCOME, Context, Layout
from lafayette._kernel.dealing import Dealer
from lafayette._kernel.exact.detours import MOST_DETOURS
from lafayette._kernel.exact.tasks import ANY_LENGTH, COMPLETE, search_layout
from lafayette._kernel.first_try.dives import try_layouts
from lafayette._kernel.prover.certify import Proof
from lafayette._kernel.realise import most_moves
from lafayette._kernel.replay import replay_wins

Deals = Sequence[int] | Sequence[Position]
# Has the fields `verdict` and `method`, which index VERDICTS and METHODS, and `nodes`.
Outcomes = NDArray[Any]
Lines = NDArray[np.int64]  # For each deal, how many steps its win has, and then the steps.

_BLOCK = 512  # Deals that are packed and tried at once. They stay in the processor's cache.
_TRYING_NODES = 1600
_NODES_A_SLICE = 2_000_000  # So that results come in a few times a second.
_NO_REPLAY = "its win does not replay"


class Decision(NamedTuple):
    verdict: str
    method: str
    nodes: int
    moves: list[Move]
    checked: bool = False


class Searcher:
    """Decides deals under one set of rules. No result depends on the deals before it.

    Searchers that race on one deal take the `worker` numbers from 1, and so search differently.
    """

    def __init__(self, rules: Rules, flags: SearchFlags = DEFAULT_FLAGS, worker: int = 0) -> None:
        self.rules, self.flags = rules, flags
        self._exact_only = flags.plain or not is_proved_for(rules)
        self._workspace = Workspace(rules, flags)
        self._prover = Prover(self._workspace)
        self.context.variation = worker

    def decide(self, deals: Deals, *, check: bool = False) -> Iterator[Outcomes]:
        """The outcomes of seeds or of valid positions, in order, a slice at a time.

        With `check`, the checker replays every win and accepts a certificate of every loss. All
        that precedes a failure comes out.
        """
        for first in range(0, len(deals), _BLOCK):
            layouts = self._packed(deals[first : first + _BLOCK])
            yield from filter(len, self._decide_layouts(layouts, check))

    def solve(self, position: Position, *, check: bool = False) -> Decision:
        """Decide a valid position. A win comes with its moves, replayed in the plain engine."""
        layouts = self._packed([position])
        outcomes, lines = self._try(layouts)
        verdict, method, nodes = outcomes[0].tolist()
        found = Finding(verdict, method, nodes, lines[0, 1 : 1 + lines[0, 0]])
        found = found if verdict == WON else self._prove(layouts[0], nodes)
        if check and found.verdict == LOST:
            self._certify(layouts[0], keep=False)
        return self._decision(position, found)._replace(checked=check and found.verdict != OPEN)

    def certificate(self, position: Position, decision: Decision) -> Certificate | None:
        """The proof of what `solve` has just decided, or None if it is undecided.

        A loss's has passed the checker, and a win's moves the plain engine.
        """
        if decision.verdict == UNWINNABLE:
            proof = self._certify(pack_positions([position])[0], keep=True)
            return certificate_of_loss(position, proof)
        return None if decision.verdict == UNKNOWN else certificate_of_win(position, decision.moves)

    def decide_orders(
        self, view: Position, cards: Sequence[Card], orders: NDArray[np.intp]
    ) -> Outcomes:
        """The outcomes of a position whose unseen places hold `cards` in each of these orders.

        An order lists indices into `cards`: for the reserve, and then for the talon.
        """
        numbers = card_numbers(view.base)
        filling = np.array([numbers[card] for card in cards], np.intp)[orders]
        layouts = pack_positions([view]).repeat(len(orders))
        in_reserve, in_talon = (
            [place for place, card in enumerate(pile) if card == UNSEEN]
            for pile in (view.reserve, talon(view))
        )
        layouts["reserve"][:, in_reserve] = filling[:, : len(in_reserve)]
        layouts["talon"][:, in_talon] = filling[:, len(in_reserve) :]
        return np.concatenate(list(self._decide_layouts(layouts, check=False)))

    def relaxed(self, position: Position, front: int, card: Card | None, nodes: int) -> Decision:
        """Whether the game is lost with only the first `front` cards of the stock kept in order.

        With a `card`, lost means that it never leaves the reserve, the stock or a column's bottom.
        """
        if not is_proved_for(self.rules):
            return Decision(UNKNOWN, Method.NODE_LIMIT.label, 0, [])
        goals = {}
        if card:
            bit = 1 << card_numbers(position.base)[card]
            as_bottom = bit if any(card in column[:1] for column in position.tableau) else 0
            goals = {"goal_waiting": bit ^ as_bottom, "goal_bottoms": as_bottom}
        with self._workspace.settings(max_nodes=nodes, **goals):
            found = self._prover.refute(pack_positions([position])[0], front)
        return Decision(VERDICTS[found.verdict], METHODS[found.method], found.nodes, [])

    def win_within(
        self, position: Position, detours: int, nodes: int, variation: int | None = None
    ) -> Decision:
        """A win with at most this many card moves beyond one for each card left.

        With a `variation` it is one quick probe in that order, and otherwise a complete search.
        """
        layout, order = pack_positions([position])[0], COMPLETE if variation is None else variation
        with self._workspace.settings(max_nodes=nodes):
            exact = self._search_exact(layout, min(detours, MOST_DETOURS), order)
        found = self._decision(position, exact)
        too_many = detours > MOST_DETOURS and found.verdict == UNWINNABLE
        return found._replace(verdict=UNKNOWN) if too_many else found

    @property
    def context(self) -> Context:
        return self._workspace.context

    @cached_property
    def _dealer(self) -> Dealer:
        return new_dealer(self.rules)

    def _packed(self, deals: Deals) -> Layouts:
        if isinstance(deals[0], Position):
            layouts = pack_positions(cast(Sequence[Position], deals))
        else:
            layouts = pack_seeds(cast(Sequence[int], deals), self.rules, self._dealer)
        if isinstance(policy := self.flags.policy, OwnPolicy):
            layouts["has_own_policy"] = True
            layouts["meeting_height"] = [
                meeting_heights(policy, item, None)
                if isinstance(item, Position)
                else meeting_heights(policy, deal(item, self.rules), item)
                for item in deals
            ]
        return layouts

    def _decide_layouts(self, layouts: Layouts, check: bool) -> Iterator[Outcomes]:
        """The first try takes them all at once, and then each that it left is proved."""
        outcomes, lines = self._try(layouts)
        sound = self._replayed(layouts, outcomes, lines) if check else len(layouts)
        given = spent = 0
        for index in np.flatnonzero(outcomes["verdict"][:sound] == OPEN).tolist():
            try:
                found = self._prove(layouts[index], int(outcomes["nodes"][index]))
                outcomes[index], at = found[:3], slice(index, index + 1)
                if check and found.verdict == WON:
                    line = np.append(len(found.steps), found.steps)[np.newaxis]
                    if not self._replayed(layouts[at], outcomes[at], line):
                        raise SolverError(_NO_REPLAY)
                elif check and found.verdict == LOST:
                    self._certify(layouts[index], False)
            except (SolverError, SearchStoppedError):
                yield outcomes[given:index]
                raise
            spent += found.nodes
            if spent >= _NODES_A_SLICE:
                yield outcomes[given : index + 1]
                given, spent = index + 1, 0
        yield outcomes[given:sound]
        if sound < len(layouts):
            raise SolverError(_NO_REPLAY)

    def _try(self, layouts: Layouts) -> tuple[Outcomes, Lines]:
        outcomes = np.zeros(len(layouts), OUTCOME)
        lines = np.empty((len(layouts), 1 + LONGEST_DIVE), np.int64)
        if self._exact_only:
            outcomes["verdict"], lines[:, 0] = OPEN, 0
        else:
            nodes = min(_TRYING_NODES, self.flags.max_nodes)
            try_layouts(self.context, layouts, outcomes, lines, nodes)
        self._workspace.require_going()
        return outcomes, lines

    def _prove(self, layout: Layout, spent: int) -> Finding:
        """Decide a deal that the first try has spent these nodes on, and not won."""
        if self._exact_only:
            return self._search_exact(layout, ANY_LENGTH, COMPLETE)
        return self._prover.decide(layout, spent)

    def _search_exact(self, layout: Layout, detours: int, variation: int) -> Finding:
        self.context.nodes = 0
        verdict = search_layout(self.context, layout, detours, variation)
        if verdict == OPEN and self.context.out_of_memory:
            self._workspace.memory.require_whole()
            return self._workspace.finding(OPEN, Method.MEMORY_LIMIT)
        return self._workspace.finding(verdict, Method.EXACT)

    def _certify(self, layout: Layout, keep: bool) -> Proof:
        """The exact search learns nothing, so the prover goes over its losses."""
        if self._exact_only:
            nodes = max(self.flags.max_nodes, DEFAULT_FLAGS.max_nodes)
            with self._workspace.settings(max_nodes=nodes):
                verdict = self._prover.refute(layout).verdict
            if verdict != LOST:
                cause = "finds a win" if verdict == WON else "needs a larger --max-nodes"
                raise SolverError(f"its loss cannot be certified: the prover {cause}")
        return self._prover.certify(layout, keep=keep)

    def _decision(self, position: Position, found: Finding) -> Decision:
        moves = winning_moves(self.context, position, found.steps) if found.verdict == WON else []
        return Decision(VERDICTS[found.verdict], METHODS[found.method], found.nodes, moves)

    def _replayed(self, layouts: Layouts, outcomes: Outcomes, lines: Lines) -> int:
        """How many deals come before a win that the checker refuses. It spoils won layouts."""
        moves = np.empty(most_moves(lines.shape[1]), np.int64)
        try:
            replay_wins(self.context, layouts, outcomes, lines, moves)
        except ValueError:
            return int(self.context.replayed)
        return len(layouts)
