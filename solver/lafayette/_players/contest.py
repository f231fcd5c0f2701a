"""Choosing a plan, by how well each candidate does on the same samples.

There are too many plans to try them all, so the samples propose them: where the leading plan
fails on a sample that could be won, the start of that win enters the contest.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.flags import WON
from lafayette._engine.searcher import Searcher
from lafayette._game.position import Position, cards_left
from lafayette._players.greedy_player import greedy_plan
from lafayette._players.plans import Plan, ShortestPlans, pared, stages, straight_cut
from lafayette._players.samples import Indices, Samples

Scores = NDArray[np.float64]

# How many samples each round uses, and the mean score at which the leader then wins outright.
Round = tuple[int, float]

_EASY_NODES_A_CARD = 1.5
_HARDEST_WIN_PENALTY = 0.3
_CHALLENGES_A_ROUND = 2
_CLEAR_GAIN = 0.1  # On one sample, the rise in score that is worth a new plan.
_HOPELESS_DEFICIT = 1.5  # Over all samples, how far behind a plan is dropped.
_BATCH = 24


class Contest:
    def __init__(self, view: Position, searcher: Searcher, rounds: Sequence[Round]) -> None:
        self._view, self._searcher, self._rounds = view, searcher, rounds
        self._samples = Samples(view, rounds[-1][0])
        self._in_use = np.arange(0)
        self._consulted: set[int] = set()
        self._scores: dict[Position, Scores] = {}
        self._entered: set[Position] = set()
        self._running: list[Plan] = []  # The leader first.

    def winner(self) -> tuple[Plan | None, float]:
        """The best plan that was found, and its mean score."""
        # A card that is passed over may never come back, so a tie must not go to a bare turn.
        if self._view.redeals is not None and (eager := greedy_plan(self._view)):
            self._enter(eager)
        for plan in ShortestPlans(self._view, limit=1):
            self._enter(plan)
        for size, good_enough in self._rounds:
            self._in_use = np.arange(min(size, len(self._samples)))
            self._rank()
            for _ in range(_CHALLENGES_A_ROUND):
                self._challenge()
            if self._leading_scores().mean() >= good_enough:
                break
        return next(iter(self._running), None), self._leading_scores().mean()

    def _enter(self, plan: Plan) -> None:
        if plan.end not in self._entered:
            self._entered.add(plan.end)
            self._running.append(plan)

    def _rank(self) -> None:
        self._running[1:] = filter(self._keeps_up, self._running[1:])
        self._running.sort(key=lambda plan: -self._score(plan.end, self._in_use).sum())

    def _keeps_up(self, rival: Plan) -> bool:
        """A rival can gain only where the leader falls short, so those samples come first."""
        lead = self._leading_scores()
        weak, perfect = np.flatnonzero(lead < 1), np.flatnonzero(lead == 1)
        gain = (self._score(rival.end, weak) - lead[weak]).sum()
        if gain <= 0:
            return False
        for start in range(0, len(perfect), _BATCH):
            gain += (self._score(rival.end, perfect[start : start + _BATCH]) - 1).sum()
            if gain < -_HOPELESS_DEFICIT:
                return False
        return True

    def _challenge(self) -> None:
        """Enter plans that mend the leader's worst sample, of those that can be mended."""
        lead = self._leading_scores()
        for sample in np.argsort(lead, kind="stable").tolist():
            to_beat = lead[sample] + _CLEAR_GAIN
            if to_beat >= 1:
                return
            if sample not in self._consulted:
                self._consulted.add(sample)
                if starts := list(self._fresh_starts(sample, to_beat)):
                    for start in starts:
                        self._enter_win(start, sample)
                    self._rank()
                    return

    def _fresh_starts(self, sample: int, to_beat: float) -> Iterator[Plan]:
        """The view, and the last stage of the leader, from which the sample does better."""

        def does_better(start: Plan) -> bool:
            return bool(self._score(start.end, np.array([sample]))[0] > to_beat)

        if does_better(root := Plan((), self._view)):
            yield root
            if self._running:
                latest_first = reversed(stages(self._view, self._running[0]))
                yield from islice(filter(does_better, latest_first), 1)

    def _enter_win(self, start: Plan, sample: int) -> None:
        win = self._searcher.solve(self._samples.position(start.end, sample)).moves
        plan = straight_cut(self._view, (*start.moves, *win))
        self._enter(pared(self._view, plan))  # First, since a tie goes to the earlier plan.
        self._enter(plan)

    def _leading_scores(self) -> Scores:
        if not self._running:
            return np.zeros(len(self._in_use))
        return self._score(self._running[0].end, self._in_use)

    def _score(self, end: Position, samples: Indices) -> Scores:
        """1 for an easy win, less for a hard one, and 0 for anything else.

        The longer the solver searches, the more its win is likely to rest on seeing the cards.
        """
        scores = self._scores.setdefault(end, np.full(len(self._samples), np.nan))
        if len(missing := samples[np.isnan(scores[samples])]):
            outcomes = self._samples.outcomes(self._searcher, end, missing)
            easy = _EASY_NODES_A_CARD * cards_left(self._view)
            hardest = self._searcher.flags.max_nodes
            effort = np.log(np.maximum(outcomes["nodes"] / easy, 1)) / np.log(hardest / easy)
            scores[missing] = (outcomes["verdict"] == WON) * (1 - _HARDEST_WIN_PENALTY * effort)
        return scores[samples]
