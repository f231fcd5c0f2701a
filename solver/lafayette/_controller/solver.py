"""The solver beside a game: searchers that are kept between questions, and shared among games."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice

from lafayette._analysis.difficulty import GRADES as GRADES
from lafayette._analysis.difficulty import difficulty
from lafayette._analysis.review import Judge
from lafayette._engine.flags import WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import current_stop, interruptible
from lafayette._errors import InputError, quoted
from lafayette._game.deals import FIRST_STRONG_SEED, deal
from lafayette._game.rules import Rules
from lafayette._players.hint import Adviser

TABLE_FLAGS = SearchFlags(max_nodes=2_000_000, memory=128)

_RANDOM_SEEDS = range(FIRST_STRONG_SEED, 10**9)  # Short enough to type.
_MOST_DEALS_GRADED = 2000
_MOST_DEALS_SEARCHED = 200


class Searchers:
    """The searchers for one set of rules and one thread. Each is made when it is first needed."""

    def __init__(self, rules: Rules, flags: SearchFlags) -> None:
        self.rules, self.flags = rules, flags

    @cached_property
    def searcher(self) -> Searcher:
        """For the position at hand, on the whole budget."""
        return Searcher(self.rules, self.flags)

    @cached_property
    def judge(self) -> Judge:
        """For questions that need many searches, each on a share of the budget."""
        return Judge(self.rules, self.flags)

    @cached_property
    def adviser(self) -> Adviser:
        return Adviser(self.rules)


class Solver:
    """Lends searchers to any number of games and threads, and keeps the few that were used last."""

    def __init__(self, flags: SearchFlags = TABLE_FLAGS, most_idle: int = 4) -> None:
        self.flags, self._most_idle = flags, most_idle
        self._idle: list[Searchers] = []
        self._lock = threading.Lock()

    @contextmanager
    def lend(self, rules: Rules) -> Iterator[Searchers]:
        """Searchers that no other thread has until the block ends."""
        with self._lock:
            fitting = [each for each in self._idle if each.rules == rules]
            searchers = fitting[-1] if fitting else Searchers(rules, self.flags)
            self._idle = [each for each in self._idle if each is not searchers]
        try:
            yield searchers
        finally:
            with self._lock:
                self._idle = [*self._idle, searchers][-self._most_idle :]

    def pick_seed(self, rules: Rules, *, winnable: bool = False, grade: str | None = None) -> int:
        """A random deal: of this grade if one is given, and proved winnable if that is asked."""
        if grade is not None and grade not in GRADES:
            raise InputError(f"no grade {quoted(grade)}; choose from {', '.join(GRADES)}")

        def search() -> int:
            with self.lend(rules) as searchers:
                for seed in islice(_graded_seeds(rules, grade), _MOST_DEALS_SEARCHED):
                    position = deal(seed, rules)
                    if not winnable or searchers.judge.decide(position).verdict == WINNABLE:
                        return seed
            kind = " ".join(filter(None, ["winnable" * winnable, grade, "deal"]))
            raise InputError(f"no {kind} turned up under {rules}; try again, or ask for less")

        return interruptible(search)


def random_seed() -> int:
    """Return the number of a random deal."""
    return random.choice(_RANDOM_SEEDS)


def _graded_seeds(rules: Rules, grade: str | None) -> Iterator[int]:
    for _ in range(_MOST_DEALS_GRADED):
        current_stop().require_going()
        seed = random_seed()
        if grade is None or difficulty(deal(seed, rules)).grade == grade:
            yield seed
