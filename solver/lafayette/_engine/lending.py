"""Searchers that are kept between calls, since a new one costs more than most deals do."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lafayette._engine.flags import POLICIES, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.rules import Rules

# A longer search has touched much memory, which is given back by dropping its searcher.
_MOST_NODES = 500_000

# A deque's `pop` and `append` are atomic, so there is no lock that a fork could leave held.
_idle: deque[Searcher] = deque(maxlen=8)


@contextmanager
def lent_searcher(rules: Rules, flags: SearchFlags) -> Iterator[Searcher]:
    """Lend a searcher that no other thread has until the block ends.

    After an exception it is not lent again, because an interrupted search may still be using it.
    """
    searcher = _idle_searcher(rules, flags) or Searcher(rules, flags)
    nodes_before = sum(searcher.context.stage_nodes)
    yield searcher
    is_small = sum(searcher.context.stage_nodes) - nodes_before <= _MOST_NODES
    if is_small and flags.policy in POLICIES:  # Two policies of a user may share a name.
        _idle.append(searcher)


def _idle_searcher(rules: Rules, flags: SearchFlags) -> Searcher | None:
    """Take an idle searcher that fits. Those that do not are dropped, to make room for one."""
    with suppress(IndexError):
        while True:
            searcher = _idle.pop()
            if (searcher.rules, searcher.flags) == (rules, flags):
                return searcher
    return None
