"""Where a batch gets its deals: a range of seeds, a list of seeds, or positions."""

import hashlib
import json
import tempfile
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import IO, Any, Protocol

from lafayette._errors import InputError, quoted
from lafayette._game.deals import parse_seed
from lafayette._game.position import Position
from lafayette._game.rules import STANDARD, Rules
from lafayette._game.validity import numbered_positions
from lafayette._runs.manifest import POSITIONS, SEED_LIST, RunPlan
from lafayette._runs.rows import PART_SIZE, Rows, SlotNumbers

Deals = Sequence[int] | Sequence[Position]


class Source(Protocol):
    plan: RunPlan
    rules: Rules

    def take(self, part: int, slots: SlotNumbers) -> Deals:
        """The deals in these slots of a part."""

    def label(self, part: int, rows: Rows) -> None:
        """Fill in the seed or line of each row, from its slot."""


class SeedRange:
    def __init__(self, seeds: range, rules: Rules) -> None:
        self.plan = RunPlan.of_range(parse_seed(seeds[0]), parse_seed(seeds[-1]))
        self.rules = rules

    def take(self, part: int, slots: SlotNumbers) -> Deals:
        start = part * PART_SIZE
        if slots[-1] - slots[0] == len(slots) - 1:
            return range(start + int(slots[0]), start + int(slots[-1]) + 1)
        return _places(part, slots)

    def label(self, part: int, rows: Rows) -> None:
        rows["high"], rows["low"] = part, rows["slot"]


class _Listed:
    """Deals whose labels are looked up by their place."""

    _labels: Sequence[int]

    def label(self, part: int, rows: Rows) -> None:
        halves = [divmod(self._labels[place], PART_SIZE) for place in _places(part, rows["slot"])]
        rows["high"], rows["low"] = zip(*halves, strict=True)


class SeedList(_Listed):
    def __init__(self, seeds: list[int], rules: Rules) -> None:
        seen: set[int] = set()
        for seed in seeds:
            if seed in seen:
                raise InputError(f"seed {seed} is given twice, and would be counted twice")
            seen.add(seed)
        digest = hashlib.sha256(json.dumps(seeds).encode()).hexdigest()
        self.plan = RunPlan(SEED_LIST, min(seeds), max(seeds), len(seeds), digest)
        self.rules, self._labels = rules, seeds

    def take(self, part: int, slots: SlotNumbers) -> Deals:
        return [self._labels[place] for place in _places(part, slots)]


class Positions(_Listed):
    """All are read before any is solved, and wait in `spool`, not in memory."""

    def __init__(
        self, numbered: Iterable[tuple[int, Position]], file: str | None, spool: IO[bytes]
    ) -> None:
        lines, digest = array("q"), hashlib.sha256()
        self._labels, self._spool, self._offsets = lines, spool, array("q")
        name = "standard input" if file == "-" else file or "the positions"
        for line, position in numbered:
            if not lines:
                self.rules = position.rules
            elif position.rules != self.rules:
                raise InputError(
                    f"{name}, line {line}: this is {position.rules}, but line {lines[0]} is "
                    f"{self.rules}. A run has one set of rules"
                )
            record = _record(position)
            digest.update(b"%d " % line + record)
            lines.append(line)
            self._offsets.append(spool.tell())
            spool.write(record)
        if not lines:
            raise InputError(f"{name} has no positions")
        self.plan = RunPlan(POSITIONS, lines[0], lines[-1], len(lines), digest.hexdigest(), file)

    def take(self, part: int, slots: SlotNumbers) -> Deals:
        return [self._read(place) for place in _places(part, slots)]

    def _read(self, place: int) -> Position:
        self._spool.seek(self._offsets[place])
        base, columns, *piles = json.loads(self._spool.readline())
        reserve, stock, waste, up, down = map(tuple, piles[:5])
        tableau = tuple(map(tuple, columns))
        return Position(reserve, tableau, stock, waste, up, down, base, self.rules, *piles[5:])


@contextmanager
def spooled(numbered: Iterable[tuple[int, Position]], file: str | None) -> Iterator[Source]:
    with tempfile.TemporaryFile() as spool:
        yield Positions(numbered, file, spool)


@contextmanager
def source_of(deals: Iterable[Any], rules: Rules | None) -> Iterator[Source]:
    """The source for what a caller of `lafayette.batch` gave."""
    if isinstance(deals, str | bytes) or not isinstance(deals, Iterable):
        raise InputError(f"give a range or a list of seeds, or positions, not {quoted(deals)}")
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    rest = iter(deals)
    try:
        first = next(rest)
    except StopIteration:
        raise InputError("there are no deals to solve") from None
    if isinstance(first, Position):
        with spooled(numbered_positions(chain([first], rest), rules), None) as source:
            yield source
    elif isinstance(deals, range) and deals.step == 1:
        yield SeedRange(deals, rules or STANDARD)
    else:
        yield _of_seeds([parse_seed(seed) for seed in chain([first], rest)], rules or STANDARD)


def _of_seeds(seeds: list[int], rules: Rules) -> Source:
    consecutive = range(seeds[0], seeds[0] + len(seeds))
    return SeedRange(consecutive, rules) if seeds == list(consecutive) else SeedList(seeds, rules)


def _record(position: Position) -> bytes:
    """The cards without the rules, so that runs of one file under two variants can be paired."""
    piles = position.reserve, position.stock, position.waste, position.up, position.down
    record: list[object] = [position.base, position.tableau, *piles]
    if position.rules.passes and position.redeals != position.rules.passes - 1:
        record.append(position.redeals)  # Only where it does not follow from the rules.
    return f"{json.dumps(record)}\n".encode()


def _places(part: int, slots: SlotNumbers) -> list[int]:
    return [part * PART_SIZE + slot for slot in slots.tolist()]
