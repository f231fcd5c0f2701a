"""The kernel as Python sees it: one object for each thread, which owns that thread's memory.

NumPy is imported only for many deals at once, since one deal should not wait for it.
"""

import time
from collections.abc import Iterator, Sequence
from ctypes import sizeof
from functools import cached_property
from typing import Any, NamedTuple, cast

from lafayette._engine.certificates import Certificate as Certificate
from lafayette._engine.certificates import (
    certificate_of_loss,
    move_texts,
    winning_moves,
)
from lafayette._engine.certificates import certificate_of_win as certificate_of_win
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    LOST,
    METHODS,
    OPEN,
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    WINNABLE,
    WON,
    SearchFlags,
)
from lafayette._engine.packing import (
    Layouts,
    card_numbers,
    new_dealer,
    pack_positions,
    seed_words,
)
from lafayette._engine.threads import SearchStoppedError
from lafayette._engine.workspace import StageCount, Workspace, new_words
from lafayette._errors import SolverError
from lafayette._game.cards import Card
from lafayette._game.deals import deal
from lafayette._game.meeting import OwnPolicy, policy_heights
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._kernel.cardsets import LANE_SUITS
from lafayette._kernel.context import (
    LAYOUT,
    MOVES_A_STEP,
    OUTCOME,
    Dealer,
    Layout,
)

__all__ = ["Certificate", "Decision", "Outcomes", "Searcher", "certificate_of_win"]

Deals = Sequence[int] | Sequence[Position]
# A NumPy array of `verdict` and `method`, which index VERDICTS and METHODS, and `nodes`.
Outcomes = Any

_BLOCK = 1024  # Deals that are packed at once.
_NODES_A_SLICE = 1_000_000  # So that results come in a few times a second.
_OUTPUT_WORDS = 2**18  # Few lines and proofs need more.


class Decision(NamedTuple):
    """A verdict, the stage or the limit that gave it, and a win's moves."""

    verdict: str
    method: str
    nodes: int
    moves: list[Move]
    checked: bool = False
    """Whether the checker has accepted the verdict."""


class Searcher:
    """A solver for one set of rules. No result depends on the deals before it.

    With `check`, the checker replays every win and accepts a certificate of every loss. A loss
    whose proof is beyond a limit is then unknown, and a refusal raises `SolverError`. Searchers
    that race on one deal take the `worker` numbers from 1, and so search differently.
    """

    def __init__(self, rules: Rules, flags: SearchFlags = DEFAULT_FLAGS, worker: int = 0) -> None:
        self.rules, self.flags = rules, flags
        self.workspace = Workspace(rules, flags)
        self.context = self.workspace.context
        self.context.variation = worker

    def decide(self, deals: Deals, *, check: bool = False) -> Iterator[Outcomes]:
        """Yield the outcomes of seeds or of valid positions, in order, a slice at a time.

        All that precedes a failure or a stop comes out.
        """
        for first in range(0, len(deals), _BLOCK):
            block = deals[first : first + _BLOCK]
            yield from filter(len, self._decide_layouts(self.packed(block), len(block), check))

    def solve(self, position: Position, *, check: bool = False) -> Decision:
        """Decide a valid position. A win comes with its moves, replayed in the plain engine."""
        verdict = self.workspace.run("decide_layout", self.packed([position]), check=check)
        return self._decision(position, verdict)._replace(checked=check and verdict != OPEN)

    def certificate(self, position: Position, decision: Decision) -> Certificate | None:
        """Return the proof of what `solve` has just decided, or None if it is beyond the limits."""
        if decision.verdict == UNKNOWN:
            return None
        if decision.verdict != UNWINNABLE:
            return certificate_of_win(position, decision.moves)
        words = self._proof_words(pack_positions([position]))
        return certificate_of_loss(position, words) if words else None

    def proofs(self, deals: Deals) -> Iterator[tuple[str, Any]]:
        """Yield each deal's checked verdict, with a win's moves or a loss's certificate."""
        for first in range(0, len(deals), _BLOCK):
            block: Any = deals[first : first + _BLOCK]
            for item, layout in zip(block, self.packed(block), strict=False):
                verdict = self.workspace.run("decide_layout", layout, check=False)
                if verdict == WON:
                    self.workspace.run("replay_layout", LAYOUT.from_buffer_copy(layout))
                    yield WINNABLE, move_texts(self.move_numbers(layout))
                elif verdict == LOST and (words := self._proof_words(layout)):
                    yield UNWINNABLE, certificate_of_loss(self._position(item), words)
                else:
                    yield UNKNOWN, None

    def relaxed(self, position: Position, front: int, card: Card | None, nodes: int) -> Decision:
        """Decide the relaxed game that keeps only the stock's first `front` cards in order.

        With a `card`, lost means that it never leaves the reserve, the stock or a column's bottom.
        """
        ctx, goals = self.context, {}
        if card:
            bit = 1 << card_numbers(position.base)[card]
            as_bottom = bit if any(card in column[:1] for column in position.tableau) else 0
            goals = {"goal_waiting": bit ^ as_bottom, "goal_bottoms": as_bottom}
        layouts = pack_positions([position])
        verdict = self.workspace.run("prove_layout", layouts, front, max_nodes=nodes, **goals)
        return Decision(VERDICTS[verdict], METHODS[ctx.method], ctx.nodes, [])

    def time_stages(self) -> None:
        """Count each stage's CPU time from now on. That costs about a microsecond a deal."""
        self.context.clock = time.CLOCK_THREAD_CPUTIME_ID

    def stage_counts(self) -> dict[str, StageCount]:
        """Return what each stage has spent so far, and how many deals it has ended."""
        return self.workspace.counts()

    def packed(self, deals: Deals) -> Layouts:
        """Return up to a block of deals as the kernel reads them. A block lasts until the next."""
        if isinstance(deals[0], Position) or isinstance(self.rules.meet, str):
            # A policy for `meet` binds each deal to heights of its own.
            into = self._block if len(deals) > 1 else None
            layouts = pack_positions([self._position(item) for item in deals], into)
        else:
            layouts, words = self._block, seed_words(cast(Sequence[int], deals))
            self.workspace.run("deal_seeds", self._dealer, words, layouts, len(deals))
        if isinstance(self.flags.policy, OwnPolicy):
            for layout, item in zip(layouts, cast(Any, deals), strict=False):
                seed = None if isinstance(item, Position) else item
                heights = policy_heights(self.flags.policy, self._position(item), seed)
                layout.has_own_policy = True
                layout.meeting_height[:] = [heights[suit] for suit in LANE_SUITS]
        return layouts

    def _position(self, item: int | Position) -> Position:
        return item if isinstance(item, Position) else deal(item, self.rules)

    def winning_moves(self, position: Position) -> list[Move]:
        """Return the moves of the win that was found last, replayed in the plain engine."""
        return winning_moves(position, self.move_numbers(pack_positions([position])))

    def move_numbers(self, layout: Layout) -> list[int]:
        words = self._output(MOVES_A_STEP * (self.context.stack_words - self.context.line_start))
        return list(words[: self.workspace.run("write_moves", layout, words)])

    def _proof_words(self, layout: Layout) -> list[int] | None:
        """Return the proof of the loss that was found last, once the checker has accepted it."""
        words = self._output(0)
        while self.workspace.run("write_proof", layout, words, len(words)) == LOST:
            if self.context.proof_words <= len(words):
                return list(words[: self.context.proof_words])
            words = self._output(2 * self.context.proof_words)
        return None

    def _output(self, words: int) -> Any:
        return self._usual_output if words <= _OUTPUT_WORDS else new_words(words)

    @cached_property
    def _usual_output(self) -> Any:
        return new_words(_OUTPUT_WORDS)

    @cached_property
    def _block(self) -> Layouts:
        return (LAYOUT * _BLOCK).from_buffer(new_words(_BLOCK * sizeof(LAYOUT) // 8))

    @cached_property
    def _dealer(self) -> Dealer:
        return new_dealer(self.rules)

    def _decide_layouts(self, layouts: Layouts, count: int, check: bool) -> Iterator[Outcomes]:
        import numpy as np

        ctx, given = self.context, 0
        outcomes = np.empty(count, [(name, np.int64) for name in OUTCOME.shapes])
        while given < count:
            ctx.finished, arguments = given, (layouts, outcomes.ctypes.data, count, _NODES_A_SLICE)
            try:
                self.workspace.run("decide_layouts", *arguments, check=check)
            except (SolverError, SearchStoppedError):
                yield outcomes[given : ctx.finished]
                raise
            first, given = given, ctx.finished
            yield outcomes[first:given]

    def _decision(self, position: Position, verdict: int) -> Decision:
        moves = self.winning_moves(position) if verdict == WON else []
        return Decision(VERDICTS[verdict], METHODS[self.context.method], self.context.nodes, moves)
