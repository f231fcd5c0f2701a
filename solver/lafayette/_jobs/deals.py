"""Which deals a job is on: a range of seeds, a list of them, or positions. All are read here."""

import hashlib
import json
import pickle
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

from lafayette._errors import InputError, located, quoted
from lafayette._game.deals import MAX_SEED, parse_seed, parse_seed_range
from lafayette._game.position import Position
from lafayette._game.rules import Rules
from lafayette._game.validity import numbered_positions
from lafayette._plugins import Plugin
from lafayette._store.manifest import POSITIONS, SEED_LIST, Manifest, RunPlan

SomeDeals = Sequence[int] | Sequence[Position]


@dataclass(frozen=True)
class Deals:
    """Distinct deals in order, each at one of `plan.places`."""

    plan: RunPlan
    labels: Sequence[int]
    """Each deal's seed or line."""
    positions: "_Spool | None" = None

    @property
    def rules(self) -> Rules | None:
        """The rules that positions bring with them."""
        return self.positions.rules if self.positions else None

    def at(self, places: Sequence[int]) -> SomeDeals:
        """The seeds or positions at these places."""
        return list(map(self.positions.read, places)) if self.positions else self.labels_at(places)

    def labels_at(self, places: Sequence[int]) -> Sequence[int]:
        return places if isinstance(self.labels, range) else [self.labels[at] for at in places]


def valid_rules(rules: object) -> Rules | None:
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    return rules


def deals_of(given: object, rules: Rules | None = None) -> Deals:
    """The deals that a Python caller gave. Positions must be of `rules`, if those are given."""
    if isinstance(given, Deals):
        return given
    if isinstance(given, range) and given and given.step == 1:
        return _of_range(given)
    rest = iter(_iterable(given))
    first = next(rest, None)
    if isinstance(first, Position):
        return _of_positions(numbered_positions(chain([first], rest), rules), None, rules)
    return _of_seeds(list(map(parse_seed, chain([first] * (first is not None), rest))), None)


def seeds_of(given: object) -> Iterator[int]:
    """A Python caller's seeds, read only as they are needed, so that they need have no end."""
    return iter(given.labels) if isinstance(given, Deals) else map(parse_seed, _iterable(given))


def typed_seeds(span: str | None, file: str | None, *, may_be_open: bool = False) -> Deals:
    """The deals of ``--seeds`` or of ``--seeds-from``."""
    if (span is None) == (file is None):
        raise InputError("give either --seeds A..B or --seeds-from FILE")
    if file is not None:
        from lafayette._formats.seed_lists import listed_seeds

        with located(_named(file)):
            return _of_seeds(listed_seeds(file), file)
    is_open = may_be_open and str(span).strip().endswith("..")
    return _of_range(parse_seed_range(f"{span}{MAX_SEED if is_open else ''}"))


def positions_in(file: str, asked: dict[str, Any]) -> Deals:
    """The deals of ``--positions``, under the rules that were asked for."""
    from lafayette._formats.files import read_positions

    rules = Rules(**asked) if isinstance(asked.get("meet"), str) else None
    return _of_positions(read_positions(file, asked), file, rules)


def positions_of(manifest: Manifest) -> dict[int, Position]:
    """A run's positions by line. It keeps only their digest, so their file must be unchanged."""
    plan = manifest.deals
    if isinstance(meet := manifest.rules.meet, Plugin) and not meet.is_loaded:
        raise InputError(f"this needs the run's policy {meet}, and a run never gets code imported")
    for file in dict.fromkeys([plan.path, plan.file]):
        if file and Path(file).is_file():
            try:
                deals = positions_in(file, manifest.rules.to_dict())
            except InputError:
                continue
            if deals.plan.digest == plan.digest and deals.positions:
                return {line: deals.positions.read(at) for at, line in enumerate(deals.labels)}
    lack = (
        f"{plan.file} is gone or has changed" if plan.path or plan.file not in (None, "-") else ""
    )
    raise InputError(f"this needs the run's positions, but {lack or 'they came from no file'}")


def _iterable(given: object) -> Iterable[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"give a range or a list of seeds, not {quoted(given)}")
    return given


def _of_range(seeds: range) -> Deals:
    return Deals(RunPlan.of_range(parse_seed(seeds[0]), parse_seed(seeds[-1])), seeds)


def _of_seeds(seeds: list[int], file: str | None) -> Deals:
    if not seeds:
        raise InputError("there are no deals: give at least one seed")
    if seeds == list(consecutive := range(seeds[0], seeds[0] + len(seeds))):
        plan = replace(_of_range(consecutive).plan, file=file, path=_path(file))
        return Deals(plan, consecutive)
    seen: set[int] = set()
    for seed in seeds:
        if seed in seen:
            raise InputError(f"seed {seed} is given twice, and would be counted twice")
        seen.add(seed)
    digest = hashlib.sha256(json.dumps(seeds).encode()).hexdigest()
    plan = RunPlan(SEED_LIST, min(seeds), max(seeds), len(seeds), digest, file, _path(file))
    return Deals(plan, seeds)


def _named(file: str | None) -> str:
    return "standard input" if file == "-" else file or "the positions"


def _path(file: str | None) -> str | None:
    return str(Path(file).resolve()) if file and file != "-" and Path(file).is_file() else None


class _Spool:
    """Positions that wait in a temporary file, and not in memory."""

    rules: Rules

    def __init__(self) -> None:
        from tempfile import TemporaryFile

        self._file, self._offsets = TemporaryFile(), array("q")  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def add(self, position: Position) -> None:
        self._offsets.append(self._file.tell())
        self._file.write(pickle.dumps(position))

    def read(self, place: int) -> Position:
        self._file.seek(self._offsets[place])
        position: Position = pickle.load(self._file)
        return position


def _of_positions(
    numbered: Iterable[tuple[int, Position]], file: str | None, asked: Rules | None
) -> Deals:
    """Read them all before any is solved, so that a bad one is refused first."""
    lines, digest, spool = array("q"), hashlib.sha256(), _Spool()
    policy = asked and asked.meet
    for line, position in numbered:
        # A policy has given each position heights of its own.
        rules = replace(position.rules, meet=policy) if isinstance(policy, str) else position.rules
        if not lines:
            spool.rules = rules
        elif rules != spool.rules:
            raise InputError(
                f"{_named(file)}, line {line}: this is {rules}, "
                f"but line {lines[0]} is {spool.rules}. A run has one set of rules"
            )
        digest.update(f"{line} {json.dumps(_cards(position))}\n".encode())
        lines.append(line)
        spool.add(position)
    plan = RunPlan(
        POSITIONS, lines[0], lines[-1], len(lines), digest.hexdigest(), file, _path(file)
    )
    return Deals(plan, lines, spool)


def _cards(position: Position) -> list[object]:
    """A position without its rules, so that runs of one file under two variants can be paired."""
    piles = position.reserve, position.stock, position.waste, position.up, position.down
    cards: list[object] = [position.base, position.tableau, *piles]
    if position.rules.passes and position.redeals != position.rules.passes - 1:
        cards.append(position.redeals)  # Only where it does not follow from the rules.
    return cards
