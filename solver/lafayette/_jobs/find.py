"""`find`: the deals, among seeds or in a run, for which an expression holds."""

import os
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lafayette._analysis.features import seed_column
from lafayette._engine.flags import DEFAULT_FLAGS, UNKNOWN, SearchFlags
from lafayette._errors import InputError, counted, quoted
from lafayette._game.rules import STANDARD, Rules
from lafayette._jobs.columns import COMPUTED, GROUPS, POSITIONS, Block, Calculator, rows_where
from lafayette._jobs.deals import (
    Deals,
    positions_of,
    require_policy,
    seeds_of,
    valid_rules,
    with_policies,
)
from lafayette._jobs.expressions import (
    NUMBER,
    TEXT,
    TRUTH,
    Column,
    Expression,
    conditions,
    ranking,
    require_column,
)
from lafayette._jobs.pool import Job, in_sized_order
from lafayette._jobs.progress import progress_bar
from lafayette._plugins import Plugin

if TYPE_CHECKING:
    import pandas as pd

_Take = Callable[[int], Block | None]  # Gives the next so many deals, or None at the end.

_ENDLESS = 10**12  # A range of more seeds is treated as having no end.
_STORED = dict.fromkeys(("won", "checked", "certified"), Column(TRUTH)) | {"version": Column(TEXT)}
_FOR_RECHECKS = ("verdict", "checked", "certified", "max_nodes")
_RESTING_ON_VERDICTS = ("verdict", "cause", "cause_card", "cause_pile")
_SEARCHED_ANEW = {"solution", "card_moves", "most_home", "most_home_proved"}
_PLACE, _KEY = "#place", "#key"


def find(
    deals: Iterable[int | str] | str | os.PathLike[str],
    where: str | Sequence[str] = (),
    *,
    sort: str | None = None,
    limit: int | None = None,
    show: Sequence[str] = (),
    rules: Rules | None = None,
    workers: int | None = None,
    check: bool = True,
    **search: Any,
) -> "pd.DataFrame":
    """Return the first `limit` deals for which the expression `where` holds, as a DataFrame.

    `deals` is seeds or a run. With `sort`, the deals for which that expression is largest come
    first. A row has the seed, the columns that the expressions name, and those in `show`, as the
    command's CSV has them. `search` takes `max_nodes`, `memory`, `policy` and `plain`, as `solve`
    does.
    """
    import pandas as pd

    flags = SearchFlags(**search).loaded()
    finder = Finder(deals, where, sort, limit, show, rules, flags, bool(check))
    found: dict[str, Any] = {name: [] for name in finder.names}
    for block in finder.matches(workers):
        for name, values in found.items():
            values.extend(block[name])
    is_empty = not found[finder.label]
    for name, values in found.items():
        column = finder.columns[name]
        if name == "seed":
            found[name] = seed_column(values)
        elif column.is_ordered and column.values:
            found[name] = pd.Categorical(values, list(column.values), ordered=True)
        elif column.kind == NUMBER and None in values:
            found[name] = pd.array(values, "Int64")
        elif is_empty:
            kinds: dict[str, Any] = {NUMBER: "int64", TRUTH: "bool", TEXT: object}
            found[name] = pd.Series(dtype=kinds[column.kind])
    frame = pd.DataFrame(found)
    frame.attrs["rules"] = finder.rules.to_dict()
    for warning in finder.warnings():
        warnings.warn(warning, stacklevel=2)
    return frame


class Finder:
    """One search for deals. A wrong expression is refused before any deal is looked at."""

    def __init__(
        self,
        deals: object,
        where: str | Sequence[str],
        sort: str | None,
        limit: int | None,
        show: Sequence[str],
        rules: Rules | None,
        flags: SearchFlags,
        check: bool,
    ) -> None:
        if limit is not None and (not isinstance(limit, Integral) or limit < 1):
            raise InputError(f"limit must be a whole number from 1 on, not {quoted(limit)}")
        rules = valid_rules(rules)
        source: _Run | _Seeds
        if isinstance(deals, str | os.PathLike):
            source = _Run(Path(deals), rules)
        else:
            source = _Seeds(deals, rules or STANDARD)
        self.rules, self.label = source.rules, next(iter(source.columns))
        self.columns = source.columns | COMPUTED
        texts: Sequence[Any] = where if isinstance(where, list | tuple) else [where]
        tests = [part for text in texts for part in conditions(text, self.columns)]
        key = None if sort is None else ranking(sort, self.columns)
        show = [show] if isinstance(show, str) else list(show)
        if not (tests or key or show):
            raise InputError("say what to find, with --where, --sort or --show")
        if key and source.count and source.count > _ENDLESS:
            raise InputError("--sort looks at every seed, so give the last one: --seeds A..B")
        for name in show:
            require_column(str(name), self.columns)
        named = (name for each in (*tests, key) if each for name in each.columns)
        self.names = list(dict.fromkeys([self.label, *named, *show]))
        lacking = set(self.names) - set(source.columns)
        if flags != DEFAULT_FLAGS and "verdict" in source.columns and not lacking & _SEARCHED_ANEW:
            raise InputError("a run has its verdicts already, so the search flags do not apply")

        def cost(test: Expression) -> int:
            needed = lacking & set(test.columns)
            return max((at for at, g in enumerate(GROUPS) if needed & set(g.columns)), default=-1)

        rechecks = check and any(name in _RESTING_ON_VERDICTS for name in self.names)
        self._source, self._take = source, source.taker(self.names, bool(lacking), rechecks)
        self._query = _Query(
            self.rules, flags, check, rechecks, sorted(tests, key=cost), key, limit, self.names
        )
        self._best: Block = {}
        self._undecided = self._unchecked = 0
        self.looked_at = 0

    def matches(self, workers: int | None) -> Iterator[Block]:
        """Yield the deals that are found, a few at a time, in their final order."""
        query, count = self._query, self._source.count
        if query.key:
            yield from self._sorted_matches(workers)
            return
        wanted, answers = query.limit, self._answers(query, self._take, workers)
        total = query.limit or (count if count and count <= _ENDLESS else None)
        with progress_bar(total) as bar, closing(answers):
            for answer in answers:
                places = answer.found[_PLACE][:wanted]
                wanted = wanted and wanted - len(places)
                self.looked_at += places[-1] + 1 if wanted == 0 else answer.size
                if places:
                    bar.clear()
                    yield {name: answer.found[name][: len(places)] for name in self.names}
                if wanted == 0:
                    return
                bar.update(len(places) if query.limit else answer.size)

    def best_so_far(self) -> Block:
        """Return the deals that an interrupted sort has kept. Their bulky columns may be empty."""
        best = _largest_first(self._best, self._query.limit) if self._best else {self.label: []}
        return {name: best.get(name) or [None] * len(best[self.label]) for name in self.names}

    def warnings(self) -> list[str]:
        """Return what the user should know about the search so far."""
        found = self._source.warnings()
        if self._undecided:
            advice = "a larger --max-nodes may decide more"
            found.append(f"the search left {counted(self._undecided, 'deal')} undecided; {advice}")
        if self._unchecked:
            verdicts = counted(self._unchecked, "stored verdict")
            found.append(f"{verdicts} could not be checked without the run's positions or policy")
        return found

    def _sorted_matches(self, workers: int | None) -> Iterator[Block]:
        """Rank all the deals, and then compute the bulky columns for just the best."""
        query = self._query
        bulky = {name for group in GROUPS if group.is_bulky for name in group.columns}
        ranking_query = replace(query, names=[name for name in self.names if name not in bulky])
        answers = self._answers(ranking_query, self._take, workers)
        with progress_bar(self._source.count) as bar, closing(answers):
            for answer in answers:
                for name, values in answer.found.items():
                    self._best.setdefault(name, []).extend(values)
                if query.limit:
                    self._best = _largest_first(self._best, query.limit)
                self.looked_at += answer.size
                bar.update(answer.size)
        if not self._best:
            return
        best, self._best = _largest_first(self._best, query.limit), {}
        if set(self.names) <= set(best):
            yield best
            return
        rest = {name: iter(values) for name, values in best.items()}

        def take(size: int) -> Block | None:
            block = {name: list(islice(values, size)) for name, values in rest.items()}
            return block if block[self.label] else None

        last_query = replace(query, tests=(), key=None, rechecks=False)
        with closing(self._answers(last_query, take, workers)) as answers:
            yield from (answer.found for answer in answers)

    def _answers(self, query: "_Query", take: _Take, workers: int | None) -> Generator["_Answer"]:
        named = query.rules.meet, query.flags.policy
        own_code = tuple(each for each in named if isinstance(each, Plugin) and each.is_loaded)
        job = Job(partial(_Filter, query), in_python=True, own_code=own_code)
        with closing(in_sized_order(job, take, workers)) as answers:
            for answer in answers:
                self._undecided += answer.undecided
                self._unchecked += answer.unchecked
                yield answer


class _Seeds:
    """Seeds to look among, which bring no other column."""

    def __init__(self, seeds: object, rules: Rules) -> None:
        self.rules, self.columns, self._seeds = rules, {"seed": Column(NUMBER)}, seeds_of(seeds)
        self.count = seeds.plan.count if isinstance(seeds, Deals) else None
        if isinstance(seeds, range):
            self.count = max(-((seeds.start - seeds.stop) // seeds.step), 0)
        if isinstance(rules.meet, Plugin):
            rules.meet.loaded()

    def taker(self, *_: object) -> _Take:
        def take(size: int) -> Block | None:
            seeds = list(islice(self._seeds, size))
            return {"seed": seeds} if seeds else None

        return take

    def warnings(self) -> list[str]:
        return []


class _Run:
    """A run to look in, which brings its stored columns."""

    def __init__(self, folder: Path, rules: Rules | None) -> None:
        from lafayette._store.parts import columns_of
        from lafayette._store.sample import RunReader

        self._reading, self._is_read = RunReader(folder), False
        manifest = self._reading.manifest
        if rules and isinstance(rules.meet, Plugin) and isinstance(manifest.rules.meet, Plugin):
            [manifest] = with_policies([manifest], [rules.meet])
        self._manifest, self.rules, self.count = manifest, manifest.rules, manifest.deals.count
        if rules and rules != self.rules:
            raise InputError(f"{folder} is a run of {self.rules}, not of {rules}")
        names = manifest.deals.label, *columns_of(manifest)
        self.columns = {name: _STORED.get(name, Column(NUMBER)) for name in names}
        if self._reading.id_kind:
            kind = NUMBER if self._reading.id_kind == "number" else TEXT
            self.columns["id"] = Column(kind, is_ordered=kind == TEXT, may_be_empty=True)

    def taker(self, names: Sequence[str], computes: bool, rechecks: bool) -> _Take:
        """Return a function that gives the next deals, with the stored columns that are needed."""
        from lafayette._store.run import tables

        label = self._reading.plan.label
        needed = {*names, *(_FOR_RECHECKS if computes or rechecks else ())}
        positions = None
        if computes:
            require_policy(self._manifest)
        if label == "line" and (computes or rechecks):
            try:
                positions = positions_of(self._manifest)
            except InputError as error:
                if computes:
                    only = f"The run itself has only {', '.join(self.columns)}"
                    raise InputError(f"{error}. {only}") from None
        rest = (t.select([n for n in t.column_names if n in needed]) for t in tables(self._reading))
        table, taken = next(rest), 0

        def take(size: int) -> Block | None:
            nonlocal table, taken
            while table is not None and not table.num_rows:
                table = next(rest, None)
            if table is None:
                self._is_read = True
                return None
            block: Block = table.slice(0, size).to_pydict()
            block[label] = list(map(int, block[label]))
            places = range(taken, taken + len(block[label]))
            table, taken = table.slice(size), places.stop
            return block | ({POSITIONS: list(positions.at(places))} if positions else {})

        return take

    def warnings(self) -> list[str]:
        is_short = self._is_read and not self._reading.complete
        return [self._reading.shortfall()] if is_short else []


@dataclass(frozen=True)
class _Query:
    rules: Rules
    flags: SearchFlags
    check: bool
    rechecks: bool
    """Whether to check the verdicts that a run stored unchecked, before they are reported."""
    tests: Sequence[Expression]
    """The conditions, the cheapest first."""
    key: Expression | None
    limit: int | None
    names: Sequence[str]


class _Answer(NamedTuple):
    found: Block
    size: int
    undecided: int
    unchecked: int


class _Filter:
    """A worker that keeps the matching deals of a block, and computes their columns."""

    def __init__(self, query: _Query) -> None:
        self._query, self._unchecked = query, 0
        self._calculator = Calculator(query.rules, query.flags, query.check)

    def __call__(self, block: Block) -> _Answer:
        query, calculator, size = self._query, self._calculator, len(next(iter(block.values())))
        calculator.undecided = self._unchecked = 0
        matches = self._matching(block | {_PLACE: list(range(size))})
        found = self._first(matches)
        if query.rechecks and "max_nodes" in found and self._recheck(found):
            calculator.undecided = 0  # Others may now move up, so all are checked.
            self._recheck(matches)
            found = self._first(self._matching(matches))
        calculator.add(found, query.names)
        if not query.key:
            found = {name: found[name] for name in (*query.names, _PLACE)}
        return _Answer(found, size, calculator.undecided, self._unchecked)

    def _matching(self, block: Block) -> Block:
        for test in self._query.tests:
            self._calculator.add(block, test.columns)
            block = rows_where(block, test.values(block, len(block[_PLACE])))
        return block

    def _first(self, block: Block) -> Block:
        """Return as many rows as the limit allows, in their final order."""
        key, limit = self._query.key, self._query.limit
        if not key:
            return {name: values[:limit] for name, values in block.items()}
        self._calculator.add(block, key.columns)
        return _largest_first(block | {_KEY: key.values(block, len(block[_PLACE]))}, limit)

    def _recheck(self, block: Block) -> bool:
        """Check the verdicts that a run has stored unchecked. Return whether any became unknown."""
        marks = zip(block["verdict"], block["checked"], block["certified"], strict=True)
        wanted = [verdict != UNKNOWN and not any(checks) for verdict, *checks in marks]
        meet = self._query.rules.meet
        lacks_policy = isinstance(meet, Plugin) and not meet.is_loaded
        if lacks_policy or not ("seed" in block or POSITIONS in block):
            self._unchecked += sum(wanted)
            return False
        return any(wanted) and self._calculator.recheck(block, wanted)


def _largest_first(block: Block, limit: int | None) -> Block:
    """Sort a block by falling key. Equal keys keep their order, and NaN comes last."""
    keys = block[_KEY]
    order = [at for at, key in enumerate(keys) if key == key]
    order.sort(key=keys.__getitem__, reverse=True)
    order += [at for at, key in enumerate(keys) if key != key]
    return {name: [values[at] for at in order[:limit]] for name, values in block.items()}
