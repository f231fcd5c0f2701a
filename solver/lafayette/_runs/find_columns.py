"""What `find` can ask of a deal. A column is worked out only for the deals that need it."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import astuple
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from lafayette._analysis.difficulty import GRADES, difficulty
from lafayette._analysis.features import TRAITS, trait_frame
from lafayette._analysis.losses import CAUSES, PILES, explain_loss
from lafayette._engine.flags import METHODS, UNKNOWN, UNWINNABLE, VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import interruptible
from lafayette._game.cards import DECK
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._runs.find_expression import NUMBER, TEXT, Column

_GRADE = {"grade": Column(TEXT, tuple(GRADES), is_ordered=True), "percentile": Column(NUMBER)}
_VERDICT = {"verdict": Column(TEXT, VERDICTS), "nodes": Column(NUMBER), "method": Column(TEXT)}
_CAUSE = {
    "cause": Column(TEXT, CAUSES),
    "cause_card": Column(TEXT, DECK),
    "cause_pile": Column(TEXT, PILES),
}


class _Group(NamedTuple):
    """Columns that are worked out together, from a frame of deals."""

    columns: Mapping[str, Column]
    work_out: Callable[[pd.DataFrame], pd.DataFrame]


class Properties:
    """`given` are the columns that a frame comes with, and the first of them is its label."""

    def __init__(
        self,
        given: Mapping[str, Column],
        position_of: Callable[[int], Position],
        rules: Rules,
        flags: SearchFlags,
    ) -> None:
        self._position_of, self._rules, self._flags = position_of, rules, flags
        self.label, self._given = next(iter(given)), given
        self.undecided = 0
        self._groups = [  # The cheapest first.
            _Group(dict.fromkeys(TRAITS, Column(NUMBER)), self._traits),
            _Group(_GRADE, self._grades),
            _Group(_VERDICT, self._verdicts),
            _Group(_CAUSE, self._causes),
        ]
        self.columns = {**given, **_VERDICT, **_GRADE, **_CAUSE, **self._groups[0].columns}

    def cost(self, names: Iterable[str]) -> int:
        missing = set(names) - set(self._given)
        needed = (n for n, group in enumerate(self._groups, 1) if missing & set(group.columns))
        return max(needed, default=0)

    def added(self, frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
        missing = set(names) - set(frame.columns)
        if missing & set(_CAUSE):
            missing |= {"verdict"} - set(frame.columns)
        for group in self._groups:
            if missing & set(group.columns):
                frame = frame.join(group.work_out(frame).set_axis(frame.index))
        return frame

    def _positions(self, frame: pd.DataFrame) -> Iterable[Position]:
        return map(self._position_of, frame[self.label].tolist())

    def _traits(self, frame: pd.DataFrame) -> pd.DataFrame:
        return trait_frame(self._positions(frame))

    def _grades(self, frame: pd.DataFrame) -> pd.DataFrame:
        found = [difficulty(position) for position in self._positions(frame)]
        grades = pd.Categorical([each.grade for each in found], list(GRADES), ordered=True)
        return pd.DataFrame({"grade": grades, "percentile": [each.percentile for each in found]})

    def _verdicts(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Only seeds come without theirs."""
        seeds = frame["seed"].tolist()
        slices = interruptible(lambda: list(self._searcher.decide(seeds))) if seeds else []
        rows = [
            (VERDICTS[outcome["verdict"]], int(outcome["nodes"]), METHODS[outcome["method"]])
            for outcomes in slices
            for outcome in outcomes
        ]
        found = pd.DataFrame(rows, columns=list(_VERDICT)).astype({"nodes": np.int64})
        self.undecided += int((found.verdict == UNKNOWN).sum())
        return found

    def _causes(self, frame: pd.DataFrame) -> pd.DataFrame:
        rows = [
            self._cause_of(self._position_of(label)) if verdict == UNWINNABLE else (None,) * 3
            for label, verdict in zip(frame[self.label].tolist(), frame.verdict, strict=True)
        ]
        return pd.DataFrame(rows, columns=list(_CAUSE), dtype=object)

    def _cause_of(self, position: Position) -> tuple[str | None, ...]:
        searcher = self._explainer
        return astuple(interruptible(lambda: explain_loss(searcher, position)).cause)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._rules, self._flags)

    @cached_property
    def _explainer(self) -> Searcher:
        """With flags of its own, so that a cause is the same under any."""
        return Searcher(self._rules, SearchFlags(memory=self._flags.memory))
