"""The kernel as Python sees it: one object for each thread, which owns that thread's memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    METHODS,
    POLICIES,
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    WON,
    Method,
    SearchFlags,
)
from lafayette._engine.lines import replay_steps
from lafayette._engine.memory import Memory
from lafayette._engine.packing import (
    Layouts,
    card_numbers,
    pack_positions,
    pack_rules,
    pack_seeds,
)
from lafayette._engine.proofs import merged_trust
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.deals import deal
from lafayette._game.moves import Move
from lafayette._game.position import Position, talon
from lafayette._game.rules import Rules
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.codes import Trust
from lafayette._kernel.context import CONTEXT, OUTCOME
from lafayette._kernel.exact.detours import MOST_DETOURS
from lafayette._kernel.table import ENTRY_BYTES
from lafayette._kernel.tasks import Task, decide_layouts

# Has the fields `verdict` and `method`, which index VERDICTS and METHODS, and `nodes`.
Outcomes = NDArray[Any]

_STACK_SHARE = 8  # The stack has this fraction of the memory, and the table the rest.
_NODES_A_CALL = 2_000_000  # So that results come in a few times a second.


class SearchStoppedError(Exception):
    """`Searcher.stop` was called. The deal in hand has no result."""


class Decision(NamedTuple):
    verdict: str
    method: str
    nodes: int
    moves: list[Move]


class Searcher:
    """Decides deals under one set of rules. No result depends on the deals before it."""

    def __init__(self, rules: Rules, flags: SearchFlags = DEFAULT_FLAGS) -> None:
        self.rules, self.flags = rules, flags
        self._memory = Memory(flags.memory)
        words = self._memory.words
        arena, self._stack = np.split(words, [len(words) - max(len(words) // _STACK_SHARE, 2**15)])

        ctx = self.context = np.zeros(1, CONTEXT)[0]
        pack_rules(ctx, rules)
        ctx.trust = merged_trust(rules)
        ctx.max_nodes, ctx.plain = flags.max_nodes, flags.plain
        ctx.goal_waiting = ctx.goal_bottoms = ALL_CARDS
        ctx.policy = POLICIES.index(flags.policy)
        ctx.arena, ctx.arena_size = arena.ctypes.data, arena.nbytes // ENTRY_BYTES
        ctx.arena_words = len(arena)
        ctx.stack, ctx.stack_words = self._stack.ctypes.data, len(self._stack)

    def decide(
        self, deals: Sequence[int] | Sequence[Position], *, check: bool = False
    ) -> Iterator[Outcomes]:
        """The outcomes of seeds or of valid positions, in order, a slice at a time.

        With `check`, every win is replayed in the plain engine.
        """
        seeded = len(deals) > 0 and not isinstance(deals[0], Position)
        if seeded:
            layouts = pack_seeds(cast(Sequence[int], deals), self.rules)
        else:
            layouts = pack_positions(cast(Sequence[Position], deals))
        done = 0
        while done < len(layouts):
            outcomes = self.decide_layouts(layouts[done : done + 1 if check else None])
            if check and outcomes["verdict"][0] == WON:
                item = deals[done]
                self._winning_moves(item if isinstance(item, Position) else deal(item, self.rules))
            done += len(outcomes)
            yield outcomes

    def solve(self, position: Position) -> Decision:
        """Decide a valid position. A win comes with its moves, replayed in the plain engine."""
        return self._ask(position, Task.DECIDE)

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
        found = [self.decide_layouts(layouts)]
        while len(layouts := layouts[len(found[-1]) :]):
            found.append(self.decide_layouts(layouts))
        return np.concatenate(found)

    def relaxed(self, position: Position, front: int, card: Card | None, nodes: int) -> Decision:
        """Whether the game is lost with only the first `front` cards of the stock kept in order.

        With a `card`, lost means that it never leaves the reserve, the stock or a column's bottom.
        """
        if self.context.trust == Trust.NONE:
            return Decision(UNKNOWN, Method.NODE_LIMIT.label, 0, [])
        goals = {}
        if card:
            bit = 1 << card_numbers(position.base)[card]
            as_bottom = bit if any(card in column[:1] for column in position.tableau) else 0
            goals = {"goal_waiting": bit ^ as_bottom, "goal_bottoms": as_bottom}
        answer = self._ask(position, Task.POOL, front=front, max_nodes=nodes, **goals)
        if answer.verdict != UNKNOWN:
            return answer
        ghost = self._ask(position, Task.GHOST, front=front, max_nodes=nodes, **goals)
        return ghost._replace(nodes=answer.nodes + ghost.nodes)

    def win_within(
        self, position: Position, detours: int, nodes: int, variation: int | None = None
    ) -> Decision:
        """A win with at most this many card moves beyond one for each card left.

        With a `variation` it is one quick probe in that order, and otherwise a complete search.
        """
        task = Task.SHORT_SEARCH if variation is None else Task.SHORT_PROBE
        limits = {"max_detours": min(detours, MOST_DETOURS), "max_nodes": nodes}
        found = self._ask(position, task, variation=variation or 0, **limits)
        too_many = detours > MOST_DETOURS and found.verdict == UNWINNABLE
        return found._replace(verdict=UNKNOWN) if too_many else found

    def _ask(self, position: Position, task: Task, **settings: int) -> Decision:
        """Do one task, with fields of the context, such as `max_nodes`, set for it alone."""
        with self.settings(task=task, **settings):
            verdict, method, nodes = self.decide_layouts(pack_positions([position]))[0].tolist()
        has_line = verdict == WON and task not in (Task.GHOST, Task.POOL)
        moves = self._winning_moves(position) if has_line else []
        return Decision(VERDICTS[verdict], METHODS[method], nodes, moves)

    @contextmanager
    def settings(self, **fields: int) -> Iterator[None]:
        before = {name: int(self.context[name]) for name in fields}
        try:
            for name, value in fields.items():
                self.context[name] = value
            yield
        finally:
            for name, value in before.items():
                self.context[name] = value

    def decide_layouts(self, layouts: Layouts) -> Outcomes:
        """The outcomes of the first layouts: at least one, and all if they are easy."""
        outcomes = np.empty(len(layouts), OUTCOME)
        done = decide_layouts(self.context, layouts, outcomes, _NODES_A_CALL)
        if not done:
            raise SearchStoppedError
        if (outcomes["method"][:done] == Method.MEMORY_LIMIT).any():
            self._memory.require_whole()
        return outcomes[:done]

    decide_rows = decide_layouts

    def stop(self) -> None:
        """End the search in hand and all later ones. Any thread may call this."""
        self.context.stop = True

    def _winning_moves(self, position: Position) -> list[Move]:
        return replay_steps(position, self._stack[self.context.line_start :].tolist())
