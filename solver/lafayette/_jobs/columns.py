"""The columns that `find` can compute for a deal. Each is computed only when it is asked for."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import compress
from typing import Any, NamedTuple

from lafayette._analysis.difficulty import GRADES, grade_of, percentiles
from lafayette._analysis.losses import CAUSES, PILES, explain_loss
from lafayette._analysis.score import best_score
from lafayette._analysis.short_wins import short_win
from lafayette._engine.features import FEATURE_NAMES, count_features
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    METHODS,
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    WINNABLE,
    SearchFlags,
)
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import current_stop
from lafayette._errors import SolverError
from lafayette._formats.narration import card_moves
from lafayette._game.cards import DECK
from lafayette._game.deals import deal
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._jobs.expressions import NUMBER, TEXT, TRUTH, Column

Block = dict[str, list[Any]]
"""Some deals, as a list of values for each column."""

POSITIONS = "#positions"  # In a run of positions, the column that holds each `Position`.


class Calculator:
    """Adds columns to blocks of deals. It owns a searcher, and so belongs to one thread."""

    def __init__(self, rules: Rules, flags: SearchFlags, check: bool) -> None:
        self._rules, self._flags, self._check = rules, flags, check
        self._searchers: dict[SearchFlags, Searcher] = {}
        self.undecided = 0
        """How many searches have reached a limit."""

    def add(self, block: Block, names: Iterable[str]) -> None:
        """Add those of the named columns that the block lacks."""
        for group in GROUPS:
            lacking = [name for name in names if name in group.columns and name not in block]
            if lacking:
                block.update(group.compute(self, block, lacking))

    def recheck(self, block: Block, wanted: Sequence[bool]) -> bool:
        """Check the wanted verdicts of a run's rows. Return whether any became unknown."""
        some = rows_where(block, wanted)
        found = self.verdicts(some)["verdict"]
        for at, verdict in zip(compress(range(len(wanted)), wanted), found, strict=True):
            if verdict not in (UNKNOWN, block["verdict"][at]):
                stored = f"{_name_of(block, at)} is stored as {block['verdict'][at]}"
                raise SolverError(f"{stored}, and has now been proved {verdict}")
            block["verdict"][at] = verdict
        return UNKNOWN in found

    def features(self, block: Block, names: Sequence[str]) -> Block:
        counts = count_features(_deals(block), self._rules, names)
        return {name: list(column) for name, column in counts.items()}

    def grades(self, block: Block, _names: Sequence[str]) -> Block:
        found = percentiles(_deals(block), self._rules)
        return {"grade": list(map(grade_of, found)), "percentile": found}

    def positions(self, block: Block, _names: Sequence[str]) -> Block:
        return {"position": [json.dumps(each.to_dict()) for each in self._dealt(block)]}

    def verdicts(self, block: Block, _names: Sequence[str] = ()) -> Block:
        found: Block = {"verdict": [], "nodes": [], "method": []}
        try:
            for outcomes in self._searcher(block).decide(_deals(block), check=self._check):
                found["verdict"] += [VERDICTS[code] for code in outcomes["verdict"].tolist()]
                found["method"] += [METHODS[code] for code in outcomes["method"].tolist()]
                found["nodes"] += outcomes["nodes"].tolist()
        except SolverError as error:
            name = _name_of(block, len(found["nodes"]))
            raise SolverError(f"{name} failed its check: {error}") from None
        self.undecided += found["verdict"].count(UNKNOWN)
        return found

    def causes(self, block: Block, _names: Sequence[str]) -> Block:
        # The default flags make a cause the same under any that the user chose.
        searcher = self._searcher_with(SearchFlags(memory=self._flags.memory))
        rows = [
            astuple(explain_loss(searcher, position).cause) if position else (None, None, None)
            for position in self._dealt_if(block, UNWINNABLE)
        ]
        return _by_column(("cause", "cause_card", "cause_pile"), rows)

    def solutions(self, block: Block, _names: Sequence[str]) -> Block:
        searcher, rows = self._searcher(block), list[Sequence[object]]()
        for position in self._dealt_if(block, WINNABLE):
            win = short_win(searcher, position) if position else None
            if position and win is None:
                self.undecided += 1
            rows.append((None, None) if win is None else (" ".join(win), card_moves(win)))
        return _by_column(("solution", "card_moves"), rows)

    def scores(self, block: Block, _names: Sequence[str]) -> Block:
        searcher = self._searcher(block)
        scores = (best_score(searcher, position) for position in self._dealt(block))
        rows = [(score.most_home, score.proved) for score in scores]
        return _by_column(("most_home", "most_home_proved"), rows)

    def _dealt(self, block: Block) -> Iterator[Position]:
        for item in _deals(block):
            current_stop().require_going()
            yield item if isinstance(item, Position) else deal(item, self._rules)

    def _dealt_if(self, block: Block, verdict: str) -> Iterator[Position | None]:
        """Yield each deal's position if it has this verdict, and otherwise None."""
        self.add(block, ["verdict"])
        wanted = [each == verdict for each in block["verdict"]]
        positions = self._dealt(rows_where(block, wanted))
        return (next(positions) if is_wanted else None for is_wanted in wanted)

    def _searcher(self, block: Block) -> Searcher:
        """Return a searcher with the budget that was asked for, or else at least the run's."""
        budget = self._flags.max_nodes
        if budget == DEFAULT_FLAGS.max_nodes:
            budget = max([budget, *block.get("max_nodes", ())])
        return self._searcher_with(replace(self._flags, max_nodes=budget))

    def _searcher_with(self, flags: SearchFlags) -> Searcher:
        if flags not in self._searchers:
            self._searchers[flags] = Searcher(self._rules, flags)
        return self._searchers[flags]


class Group(NamedTuple):
    """Columns that are computed together."""

    compute: Callable[[Calculator, Block, Sequence[str]], Block]
    columns: dict[str, Column]
    is_bulky: bool = False
    """Whether they are so slow or so large that a sort computes them only for what it prints."""


GROUPS = (  # The cheapest come first.
    Group(Calculator.features, dict.fromkeys(FEATURE_NAMES, Column(NUMBER))),
    Group(
        Calculator.grades,
        {"grade": Column(TEXT, tuple(GRADES), is_ordered=True), "percentile": Column(NUMBER)},
    ),
    Group(
        Calculator.verdicts,
        {"verdict": Column(TEXT, VERDICTS), "nodes": Column(NUMBER), "method": Column(TEXT)},
    ),
    Group(Calculator.positions, {"position": Column(TEXT)}, is_bulky=True),
    Group(
        Calculator.causes,
        {
            "cause": Column(TEXT, CAUSES),
            "cause_card": Column(TEXT, DECK),
            "cause_pile": Column(TEXT, PILES),
        },
    ),
    Group(
        Calculator.solutions,
        {
            "solution": Column(TEXT, may_be_empty=True),
            "card_moves": Column(NUMBER, may_be_empty=True),
        },
        is_bulky=True,
    ),
    Group(
        Calculator.scores,
        {"most_home": Column(NUMBER), "most_home_proved": Column(TRUTH)},
        is_bulky=True,
    ),
)
# Messages list the columns in this order, with the many features last.
COMPUTED = {name: each for g in (*GROUPS[1:], GROUPS[0]) for name, each in g.columns.items()}


def rows_where(block: Block, wanted: Sequence[object]) -> Block:
    """Return the rows of a block for which `wanted` is true."""
    return {name: list(compress(values, wanted)) for name, values in block.items()}


def _by_column(names: Sequence[str], rows: Sequence[Sequence[object]]) -> Block:
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def _deals(block: Block) -> list[Any]:
    return block[POSITIONS if POSITIONS in block else "seed"]


def _name_of(block: Block, row: int) -> str:
    label = "line" if "line" in block else "seed"
    return f"{label} {block[label][row]}"
