"""The solver beside a game: searchers that are kept between questions, and shared among games."""

import random
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from itertools import islice

from lafayette._analysis.difficulty import GRADES, difficulty
from lafayette._analysis.review import Judge
from lafayette._engine.flags import WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import current_stop, interruptible
from lafayette._errors import InputError, quoted
from lafayette._game.deals import FIRST_STRONG_SEED, deal
from lafayette._game.rules import Rules
from lafayette._players.hint import Adviser

TABLE_FLAGS = SearchFlags(max_nodes=2_000_000, memory=64)

_MOST_IDLE = 4
_RANDOM_SEEDS = range(FIRST_STRONG_SEED, 10**9)  # Short enough to type.
_MOST_DEALS_GRADED = 2000
_MOST_DEALS_SEARCHED = _DEALS_OF_A_DAY = 1000


class Searchers:
    """The searchers for one set of rules and one thread. Each is made when it is first needed."""

    def __init__(self, rules: Rules, flags: SearchFlags) -> None:
        self.rules, self.flags = rules, flags

    @cached_property
    def searcher(self) -> Searcher:
        """The searcher for the current position, which gets the whole budget."""
        return Searcher(self.rules, self.flags)

    @cached_property
    def judge(self) -> Judge:
        """The searcher for questions that need many searches, each on a share of the budget."""
        return Judge(self.rules, self.flags)

    @cached_property
    def adviser(self) -> Adviser:
        return Adviser(self.rules)


class Solver:
    """Lends searchers to any number of games and threads, and keeps the few that were used last."""

    def __init__(self, flags: SearchFlags = TABLE_FLAGS) -> None:
        self.flags = flags
        self._idle: list[Searchers] = []
        self._lock = threading.Lock()

    @contextmanager
    def lend(self, rules: Rules) -> Iterator[Searchers]:
        """Lend searchers that no other thread uses until the block ends."""
        with self._lock:
            fitting = [each for each in self._idle if each.rules == rules]
            searchers = fitting[-1] if fitting else Searchers(rules, self.flags)
            self._idle = [each for each in self._idle if each is not searchers]
        try:
            yield searchers
        finally:
            with self._lock:
                self._idle = [*self._idle, searchers][-_MOST_IDLE:]

    def pick_seed(self, rules: Rules, *, winnable: bool = False, grade: str | None = None) -> int:
        """Return a random deal's number, of this grade and proved winnable if those are asked."""
        if grade is not None and grade not in GRADES:
            raise InputError(f"no grade {quoted(grade)}; choose from {', '.join(GRADES)}")

        kind = " ".join(filter(None, ["winnable" if winnable else None, grade, "deal"]))
        return self._first_of(_graded_seeds(rules, grade), rules, kind, winnable=winnable)

    def seed_of_day(self, rules: Rules, day: date) -> int:
        """Return the first winnable deal whose number is the date and three more digits."""
        first = int(f"{day:%Y%m%d}") * _DEALS_OF_A_DAY
        seeds = range(first, first + _DEALS_OF_A_DAY)
        return self._first_of(seeds, rules, "winnable deal of this day", winnable=True)

    def _first_of(self, seeds: Iterable[int], rules: Rules, kind: str, *, winnable: bool) -> int:
        def search() -> int:
            with self.lend(rules) as searchers:
                for seed in islice(seeds, _MOST_DEALS_SEARCHED):
                    position = deal(seed, rules)
                    if not winnable or searchers.judge.verdict(position) == WINNABLE:
                        return seed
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
