"""What the stages of one searcher share: the kernel's context, and the memory behind it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from lafayette._engine.flags import DEFAULT_FLAGS, OPEN, POLICIES, Method, SearchFlags
from lafayette._engine.lines import Steps
from lafayette._engine.memory import Memory
from lafayette._engine.packing import pack_rules
from lafayette._engine.threads import current_stop
from lafayette._game.rules import Rules
from lafayette._kernel.cardsets import ALL_CARDS
from lafayette._kernel.context import CONTEXT, Context

_STACK_SHARE = 8  # The stack has this fraction of the memory, and the tables the rest.
_SMALLEST_STACK = 2**15


class Finding(NamedTuple):
    verdict: int
    method: int
    nodes: int
    steps: Steps


class Workspace:
    def __init__(self, rules: Rules, flags: SearchFlags) -> None:
        self.memory = Memory(flags.memory)
        words = self.memory.words
        stack_words = max(len(words) // _STACK_SHARE, _SMALLEST_STACK)
        arena, self._stack = np.split(words, [len(words) - stack_words])

        ctx = self._context = np.zeros(1, CONTEXT)[0]
        pack_rules(ctx, rules)
        ctx.max_nodes, ctx.goal_waiting = flags.max_nodes, ALL_CARDS
        policy = flags.policy if flags.policy in POLICIES else DEFAULT_FLAGS.policy
        ctx.policy = POLICIES.index(policy)
        ctx.arena, ctx.arena_words = arena.ctypes.data, len(arena)
        ctx.stack, ctx.stack_words = self._stack.ctypes.data, len(self._stack)

    @property
    def context(self) -> Context:
        self._context["stop"] = current_stop().address
        return self._context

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

    def require_going(self) -> None:
        current_stop().require_going()

    def finding(self, verdict: int, method: int) -> Finding:
        """What the search that has just ended found. A win's line is on the stack."""
        self.require_going()
        ctx = self.context
        if verdict == OPEN and method != Method.MEMORY_LIMIT:
            method = Method.NODE_LIMIT
        return Finding(verdict, method, int(ctx["nodes"]), self._stack[ctx["line_start"] :])
