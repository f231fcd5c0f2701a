"""`find`: the deals, among seeds or in a run, for which an expression holds."""

import math
import os
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from functools import cached_property, partial
from itertools import chain, compress, islice
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lafayette._analysis.difficulty import GRADES, difficulty
from lafayette._analysis.features import seed_column, traits
from lafayette._analysis.losses import CAUSES, PILES, explain_loss
from lafayette._engine.features import FEATURE_NAMES
from lafayette._engine.flags import (
    DEFAULT_FLAGS,
    METHODS,
    UNKNOWN,
    UNWINNABLE,
    VERDICTS,
    SearchFlags,
)
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import current_stop, interruptible
from lafayette._errors import InputError, SolverError, quoted
from lafayette._formats.narration import counted
from lafayette._game.cards import DECK
from lafayette._game.deals import deal
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._jobs.deals import Deals, positions_of, seeds_of, valid_rules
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
from lafayette._jobs.pool import Job, in_order, progress_bar, worker_count
from lafayette._jobs.work import Work
from lafayette._plugins import Plugin
from lafayette._store.manifest import POSITIONS

if TYPE_CHECKING:
    import pandas as pd

Block = dict[str, list[Any]]
"""Some deals, as a list for each column."""

_FIRST_BLOCK, _LARGEST_BLOCK, _BLOCK_SECONDS = 16, 16_384, 0.15
_ENDLESS = 10**12  # A range of more seeds is as good as open.
_ALONE_SECONDS = 0.5  # Starting processes takes as long, so a quick search does without.

_TRAITS = dict.fromkeys(FEATURE_NAMES, Column(NUMBER))
_GRADE = {"grade": Column(TEXT, tuple(GRADES), is_ordered=True), "percentile": Column(NUMBER)}
_VERDICT = {"verdict": Column(TEXT, VERDICTS), "nodes": Column(NUMBER), "method": Column(TEXT)}
_CAUSE = {
    "cause": Column(TEXT, CAUSES),
    "cause_card": Column(TEXT, DECK),
    "cause_pile": Column(TEXT, PILES),
}
_GROUPS = _TRAITS, _GRADE, _VERDICT, _CAUSE  # Columns that are worked out together, cheapest first.
_STORED = dict.fromkeys(("won", "checked", "certified"), TRUTH) | {"version": TEXT}
_PLACE, _POSITION, _KEY = "#place", "#position", "#key"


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
    """The first `limit` deals for which the expression `where` holds, among seeds or in a run.

    With `sort`, those for which that expression is largest come first. A row has the seed, the
    columns that the expressions name, and those in `show`. `search` takes the keywords
    `max_nodes`, `memory`, `policy` and `plain` of `solve`.
    """
    import pandas as pd

    flags = SearchFlags(**search).loaded()
    finder = Finder(deals, where, sort, limit, show, rules, flags, bool(check))
    found = finder.joined(finder.matches(workers))
    if "seed" in found:
        found["seed"] = seed_column(found["seed"])
    kinds: dict[str, Any] = {NUMBER: "int64", TRUTH: "bool", TEXT: object}
    frame = pd.DataFrame({name: found[name] for name in finder.names})
    if frame.empty:
        frame = frame.astype({name: kinds[finder.columns[name].kind] for name in finder.names})
    if "grade" in frame:
        frame["grade"] = pd.Categorical(frame.grade, list(GRADES), ordered=True)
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
            source = _Run(Path(deals), rules, flags)
        else:
            source = _Seeds(deals, rules or STANDARD)
        self._source = source
        self.rules, self.label = source.rules, next(iter(source.columns))
        self.columns = {**source.columns, **_VERDICT, **_GRADE, **_CAUSE, **_TRAITS}
        texts: Sequence[Any] = where if isinstance(where, list | tuple) else [where]
        asked = [part for text in texts for part in conditions(text, self.columns)]
        key = None if sort is None else ranking(sort, self.columns)
        if not (asked or key):
            raise InputError("say what to find, with --where or --sort")
        if key and source.count and source.count > _ENDLESS:
            raise InputError("--sort looks at every seed, so give the last one: --seeds A..B")
        show = [show] if isinstance(show, str) else show
        for name in show:
            require_column(str(name), self.columns)
        named = (name for each in (*asked, key) if each for name in each.columns)
        self.names = list(dict.fromkeys([self.label, *named, *show]))
        lacking = set(self.names) - set(source.columns)

        def cost(condition: Expression) -> int:
            needs = (
                n for n, group in enumerate(_GROUPS, 1) if lacking & {*condition.columns} & {*group}
            )
            return max(needs, default=0)

        work = Work(self.rules, flags, check=check)
        self._query = _Query(work, sorted(asked, key=cost), key, limit, self.names, source.policy)
        self._works_out = bool(lacking)
        self.looked_at = self._undecided = self._unchecked = 0
        self._best: Block = {name: [] for name in (*self.names, _KEY)}

    def matches(self, workers: int | None) -> Iterator[Block]:
        """The deals that are found, a few at a time, in their final order."""
        query, wanted, count = self._query, self._query.limit, self._source.count
        answers = self._answers(worker_count(workers))
        with progress_bar(count if count and count <= _ENDLESS else None) as bar, closing(answers):
            for answer in answers:
                places = [] if query.key else answer.found[_PLACE][:wanted]
                wanted = wanted and wanted - len(places)
                self.looked_at += places[-1] + 1 if wanted == 0 else answer.size
                self._undecided += answer.undecided
                self._unchecked += answer.unchecked
                if query.key:
                    for name, values in self._best.items():
                        values += answer.found[name]
                    self._best = self.sorted() if query.limit else self._best
                elif places:
                    bar.clear()
                    yield {name: answer.found[name][: len(places)] for name in self.names}
                if wanted == 0:
                    return
                bar.update(answer.size)
        if query.key:
            yield self.sorted()

    def sorted(self) -> Block:
        """The best of the deals that a sort has looked at so far."""
        return _best(self._best, self._query.limit)

    def joined(self, blocks: Iterable[Block]) -> Block:
        """Blocks of matches as one."""
        blocks = list(blocks)
        return {name: [value for block in blocks for value in block[name]] for name in self.names}

    def warnings(self) -> list[str]:
        found = self._source.warnings()
        if self._undecided:
            advice = "a larger --max-nodes may decide more"
            found.append(f"the search left {counted(self._undecided, 'deal')} undecided; {advice}")
        if self._unchecked:
            verdicts = counted(self._unchecked, "stored verdict")
            found.append(f"{verdicts} could not be checked without the run's positions or policy")
        return found

    def _answers(self, workers: int) -> Generator["_Answer"]:
        """Each block's answer, in order. Blocks are cut to take about the same time."""
        size, spent, sifter = _FIRST_BLOCK, 0.0, _Sifter(self._query)
        take = self._source.taker(self.names, self._works_out, self._query.rechecks)
        blocks = iter(lambda: take(size), None)

        def all_answers() -> Generator[_Answer]:
            for block in blocks:
                yield interruptible(partial(sifter, block))
                if spent > _ALONE_SECONDS and workers > 1 and sifter.has_worked:
                    break
            if first := next(blocks, None):
                own = self._query.work.job().own_code if not self._query.policy else ()
                job = Job(partial(_Sifter, self._query), in_python=True, own_code=own)
                yield from in_order(job, chain([first], blocks), workers)

        with closing(all_answers()) as answers:
            for answer in answers:
                spent += answer.seconds
                fitting = int(answer.size * _BLOCK_SECONDS / max(answer.seconds, 1e-6))
                size = max(1, min(fitting, 2 * size, _LARGEST_BLOCK))
                yield answer


class _Seeds:
    """Seeds to look among, which bring no other column."""

    policy = None

    def __init__(self, seeds: object, rules: Rules) -> None:
        self.rules, self.columns, self._seeds = rules, {"seed": Column(NUMBER)}, seeds_of(seeds)
        self.count = seeds.plan.count if isinstance(seeds, Deals) else None
        if isinstance(seeds, range):
            self.count = max(-((seeds.start - seeds.stop) // seeds.step), 0)

    def taker(self, *_: object) -> Callable[[int], Block | None]:
        return lambda size: {"seed": seeds} if (seeds := list(islice(self._seeds, size))) else None

    def warnings(self) -> list[str]:
        return []


class _Run:
    """A run to look in, which brings its stored columns."""

    def __init__(self, folder: Path, rules: Rules | None, flags: SearchFlags) -> None:
        from lafayette._store.parts import columns_of
        from lafayette._store.sample import RunReader

        self._reading, self._is_read = RunReader(folder), False
        manifest = self._reading.manifest
        self.rules, self.count = manifest.rules, manifest.deals.count
        if rules and rules.to_dict() != self.rules.to_dict():
            raise InputError(f"{folder} is a run of {self.rules}, not of {rules}")
        if flags != DEFAULT_FLAGS and not manifest.by_player:
            raise InputError("a run has its verdicts already, so the search flags do not apply")
        # A manifest never gets code imported, but the caller may name the same code.
        meet = self.rules.meet
        self.policy = meet if isinstance(meet, Plugin) and not rules else None
        if isinstance(meet, Plugin) and rules:
            self.rules, self._reading.manifest = rules, replace(manifest, rules=rules)
            if getattr(rules.meet, "digest", None) != (manifest.code or {}).get("meet"):
                raise InputError(f"{folder} was made with other code than your --meet {meet}")
        names = manifest.deals.label, *columns_of(manifest)
        self.columns = {name: Column(_STORED.get(name, NUMBER)) for name in names}

    def taker(
        self, names: Sequence[str], works_out: bool, rechecks: bool
    ) -> Callable[[int], Block | None]:
        """A function that gives the next so many deals, with the stored columns that are needed."""
        from lafayette._store.run import tables

        manifest, label = self._reading.manifest, self._reading.plan.label
        needed = {*names, *(_VERDICT if {*names} & {*_CAUSE} else ())}
        needed |= {"verdict", "checked", "certified", "max_nodes"} if rechecks else set()
        if works_out and self.policy:
            raise InputError(f"this needs the run's policy: give --meet {self.policy} too")
        positions = {}
        if manifest.deals.kind == POSITIONS and (works_out or rechecks) and not self.policy:
            try:
                deals = positions_of(manifest)
                positions = dict(zip(deals.labels, deals.positions or (), strict=True))
            except InputError as error:
                if works_out:
                    only = f"The run itself has only {', '.join(self.columns)}"
                    raise InputError(f"{error}. {only}") from None
        rest = (t.select([n for n in t.column_names if n in needed]) for t in tables(self._reading))
        table = next(rest)

        def take(size: int) -> Block | None:
            nonlocal table
            while table is not None and not table.num_rows:
                table = next(rest, None)
            if table is None:
                self._is_read = True
                return None
            block: Block = table.slice(0, size).to_pydict()
            table = table.slice(size)
            block[label] = list(map(int, block[label]))
            return block | ({_POSITION: [positions[n] for n in block[label]]} if positions else {})

        return take

    def warnings(self) -> list[str]:
        return [self._reading.shortfall()] * (self._is_read and not self._reading.complete)


@dataclass(frozen=True)
class _Query:
    work: Work
    conditions: Sequence[Expression]
    """The cheapest first."""
    key: Expression | None
    limit: int | None
    names: Sequence[str]
    policy: str | None
    """A run's own ``--meet``, if it may not be imported."""

    @property
    def rechecks(self) -> bool:
        """Whether a run's unchecked verdicts are reported, and so must be checked first."""
        return self.work.check and bool({*self.names} & {"verdict", *_CAUSE})


class _Answer(NamedTuple):
    found: Block
    size: int
    seconds: float
    undecided: int
    unchecked: int


class _Sifter:
    """A worker that keeps the matching deals of a block. A column costs only where it is needed."""

    def __init__(self, query: _Query) -> None:
        self._query, self._rules = query, query.work.rules
        self._undecided = self._unchecked = 0
        self.has_worked = False

    def __call__(self, block: Block) -> _Answer:
        query, size, start = self._query, len(next(iter(block.values()))), time.monotonic()
        self._undecided = self._unchecked = 0
        matches = self._sifted(block | {_PLACE: list(range(size))})
        found = self._first(matches)
        if query.rechecks and "max_nodes" in found and self._recheck(found):
            self._undecided = 0  # Others may now move up, so all are checked.
            self._recheck(matches)
            found = self._first(self._sifted(matches))
        self._add(found, query.names)
        found.pop(_POSITION, None)
        return _Answer(found, size, time.monotonic() - start, self._undecided, self._unchecked)

    def _first(self, block: Block) -> Block:
        """As many as the limit, in their final order."""
        key, limit = self._query.key, self._query.limit
        if not key:
            return {name: values[:limit] for name, values in block.items()}
        self._add(block, key.columns)
        return _best(block | {_KEY: key.values(block, len(block[_PLACE]))}, limit)

    def _sifted(self, block: Block) -> Block:
        for condition in self._query.conditions:
            self._add(block, condition.columns)
            holds = condition.values(block, len(block[_PLACE]))
            block = {name: list(compress(values, holds)) for name, values in block.items()}
        return block

    def _add(self, block: Block, names: Iterable[str]) -> None:
        lacking = {*names} - {*block}
        lacking |= {"verdict"} - {*block} if lacking & {*_CAUSE} else set()
        makers = self._traits, self._grades, self._verdicts, self._causes
        for group, rows_of in zip(_GROUPS, makers, strict=True):
            if lacking & {*group}:
                self.has_worked, rows = True, list(rows_of(block))
                block.update({name: [row[n] for row in rows] for n, name in enumerate(group)})

    def _positions(
        self, block: Block, wanted: Iterable[object] | None = None
    ) -> Iterator[Position]:
        deals = block[_POSITION if _POSITION in block else "seed"]
        for item in deals if wanted is None else compress(deals, wanted):
            current_stop().require_going()
            yield item if isinstance(item, Position) else deal(item, self._rules)

    def _traits(self, block: Block) -> Iterator[Sequence[object]]:
        return (list(traits(position).values()) for position in self._positions(block))

    def _grades(self, block: Block) -> Iterator[Sequence[object]]:
        return ((each.grade, each.percentile) for each in map(difficulty, self._positions(block)))

    def _verdicts(self, block: Block, searcher: Searcher | None = None) -> Iterator[Sequence[Any]]:
        deals, done = block[_POSITION if _POSITION in block else "seed"], 0
        searcher = searcher or self._searcher
        try:
            for outcomes in searcher.decide(deals, check=self._query.work.check):
                for verdict, method, nodes in outcomes.tolist():
                    self._undecided += VERDICTS[verdict] == UNKNOWN
                    yield VERDICTS[verdict], nodes, METHODS[method]
                done += len(outcomes)
        except SolverError as error:
            label = self._query.names[0]
            raise SolverError(f"{label} {block[label][done]} failed its check: {error}") from None

    def _causes(self, block: Block) -> Iterator[Sequence[object]]:
        are_lost = [verdict == UNWINNABLE for verdict in block["verdict"]]
        lost = self._positions(block, are_lost)
        for is_lost in are_lost:
            yield (
                astuple(explain_loss(self._explainer, next(lost)).cause) if is_lost else [None] * 3
            )

    def _recheck(self, block: Block) -> bool:
        """Check the verdicts that a run has stored unchecked. Says whether any became unknown."""
        marks = zip(block["verdict"], block["checked"], block["certified"], strict=True)
        wanted = [verdict != UNKNOWN and not any(checks) for verdict, *checks in marks]
        if not any(wanted):
            return False
        if self._query.policy or not {"seed", _POSITION} & {*block}:
            self._unchecked += sum(wanted)
            return False
        some: Mapping[str, Any] = {n: list(compress(values, wanted)) for n, values in block.items()}
        flags = replace(DEFAULT_FLAGS, max_nodes=max(DEFAULT_FLAGS.max_nodes, *some["max_nodes"]))
        searcher = self._searcher if flags == DEFAULT_FLAGS else Searcher(self._rules, flags)
        rows, label, self.has_worked = (
            self._verdicts({**some}, searcher),
            self._query.names[0],
            True,
        )
        for at, (verdict, *_) in zip(compress(range(len(wanted)), wanted), rows, strict=True):
            if verdict not in (UNKNOWN, block["verdict"][at]):
                stored = f"{label} {block[label][at]} is stored as {block['verdict'][at]}"
                raise SolverError(f"{stored}, and has now been proved {verdict}")
            block["verdict"][at] = verdict
        return UNKNOWN in compress(block["verdict"], wanted)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self._rules, self._query.work.flags)

    @cached_property
    def _explainer(self) -> Searcher:
        """A searcher with flags of its own, so that a cause is the same under any."""
        return Searcher(self._rules, SearchFlags(memory=self._query.work.flags.memory))


def _best(block: Block, limit: int | None) -> Block:
    """The block by falling key. Equal keys keep their order, and 0 / 0 comes last."""
    keys = [key if key == key else -math.inf for key in block[_KEY]]
    order = sorted(range(len(keys)), key=keys.__getitem__, reverse=True)
    return {name: [values[n] for n in order[:limit]] for name, values in block.items()}
