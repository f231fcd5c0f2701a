"""The deals that a job works on: a range of seeds, a list of seeds, or positions."""

import hashlib
import json
import pickle
import shlex
import weakref
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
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
    """Distinct deals in order. Each has a place, which is an index from `plan.places`."""

    plan: RunPlan
    labels: Sequence[int]
    """Each deal's seed or line."""
    positions: "_Spool | None" = None
    ids: Sequence[str | int | None] | None = None
    """The ``id`` beside each position in its file, unless no line has one."""

    @property
    def rules(self) -> Rules | None:
        """The rules that positions bring with them."""
        return self.positions.rules if self.positions else None

    def at(self, places: Sequence[int]) -> SomeDeals:
        """Return the seeds or positions at these places."""
        return list(map(self.positions.read, places)) if self.positions else self.labels_at(places)

    def labels_at(self, places: Sequence[int]) -> Sequence[int]:
        """Return the seeds or line numbers at these places."""
        return places if isinstance(self.labels, range) else [self.labels[at] for at in places]


def valid_rules(rules: object) -> Rules | None:
    """Return a Python caller's `rules` argument, or refuse one of the wrong type."""
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    return rules


def deals_of(given: object, rules: Rules | None = None) -> Deals:
    """Read the seeds or positions that a Python caller gave. Positions must be of any `rules`."""
    if isinstance(given, Deals):
        return given
    if isinstance(given, range) and given and given.step == 1:
        return _of_range(given)
    rest = iter(_iterable(given))
    first = list(islice(rest, 1))
    if first and isinstance(first[0], Position):
        numbered = numbered_positions(chain(first, rest), rules)
        return _of_positions(((line, position, None) for line, position in numbered), None, rules)
    return _of_seeds(list(map(parse_seed, chain(first, rest))), None)


def seeds_of(given: object) -> Iterator[int]:
    """Read a Python caller's seeds lazily, so that they may be endless."""
    return iter(given.labels) if isinstance(given, Deals) else map(parse_seed, _iterable(given))


def typed_seeds(span: str | None, file: str | None, *, may_be_open: bool = False) -> Deals:
    """Read the deals of ``--seeds`` or of ``--seeds-from``."""
    if (span is None) == (file is None):
        raise InputError("give either --seeds A..B or --seeds-from FILE")
    if file is not None:
        from lafayette._formats.seed_lists import listed_seeds

        with located(_named(file)):
            return _of_seeds(listed_seeds(file), file)
    is_open = may_be_open and str(span).strip().endswith("..")
    return _of_range(parse_seed_range(f"{span}{MAX_SEED if is_open else ''}"))


def positions_in(file: str, rule_overrides: dict[str, Any]) -> Deals:
    """Read the deals of ``--positions``, under the rules that the user's flags state."""
    from lafayette._formats.files import position_lines

    has_policy = isinstance(rule_overrides.get("meet"), str)
    rules = Rules(**rule_overrides) if has_policy else None
    return _of_positions(position_lines(file, rule_overrides), file, rules)


def positions_of(manifest: Manifest) -> Deals:
    """Read a run's positions again. It keeps only their digest, so the file must be unchanged."""
    require_policy(manifest)
    plan = manifest.deals
    for file in dict.fromkeys([plan.path, plan.file]):
        if file and Path(file).is_file():
            with suppress(InputError):
                deals = positions_in(file, manifest.rules.to_dict())
                if deals.plan.digest == plan.digest:
                    return deals
    had_file = plan.path or plan.file not in (None, "-")
    cause = f"{plan.file} is gone or has changed" if had_file else "they came from no file"
    raise InputError(f"this needs the run's positions, but {cause}")


def with_policies(manifests: Sequence[Manifest], policies: Sequence[object]) -> list[Manifest]:
    """Return the manifests with the policies that the user named loaded into their rules.

    A run never gets code imported by itself. Any policy may stand for a stored name that cannot
    be typed, such as a lambda's.
    """
    completed, meets = list(manifests), (manifest.rules.meet for manifest in manifests)
    stored = {at: meet for at, meet in enumerate(meets) if isinstance(meet, Plugin)}
    for policy in policies:
        if not (stored and isinstance(policy, Plugin)):
            raise InputError("--meet is for a run whose rules name a policy of your own")
        places = [at for at, name in stored.items() if name.same_source(policy)]
        places = places or [at for at, name in stored.items() if str(name) == str(policy)]
        places = places or [at for at, name in stored.items() if not name.is_importable]
        if not places:
            names = " or ".join(dict.fromkeys(stored.values()))
            raise InputError(f"the run's policy is {names}, not {policy}")
        for at in places:
            rules = replace(manifests[at].rules, meet=policy.loaded())
            completed[at] = replace(manifests[at], rules=rules)
    return completed


def require_policy(manifest: Manifest) -> None:
    """Refuse a run whose rules name a user's policy that `with_policies` has not loaded."""
    policy = manifest.rules.meet
    if isinstance(policy, Plugin) and not policy.is_loaded:
        advice = f"give --meet {shlex.quote(policy.source)} too"
        if not policy.is_importable:
            advice = "put that function in a file, and give --meet FILE.py:NAME too"
        raise InputError(f"this needs the run's policy {policy}: {advice}")


def _iterable(given: object) -> Iterable[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"give a range or a list of seeds, not {quoted(given)}")
    return given


def _of_range(seeds: range) -> Deals:
    return Deals(RunPlan.of_range(parse_seed(seeds[0]), parse_seed(seeds[-1])), seeds)


def _of_seeds(seeds: list[int], file: str | None) -> Deals:
    if not seeds:
        raise InputError("there are no deals: give at least one seed")
    if all(later == earlier + 1 for earlier, later in pairwise(seeds)):
        consecutive = range(seeds[0], seeds[-1] + 1)
        return Deals(replace(_of_range(consecutive).plan, file=file, path=_path(file)), consecutive)
    for seed, following in pairwise(sorted(seeds)):
        if seed == following:
            raise InputError(f"seed {seed} is given twice, and would be counted twice")
    digest = hashlib.sha256(json.dumps(seeds).encode()).hexdigest()
    plan = RunPlan(SEED_LIST, min(seeds), max(seeds), len(seeds), digest, file, _path(file))
    return Deals(plan, seeds)


def _named(file: str | None) -> str:
    return "standard input" if file == "-" else file or "the positions"


def _path(file: str | None) -> str | None:
    return str(Path(file).resolve()) if file and file != "-" and Path(file).is_file() else None


class _Spool:
    """Positions that wait in a temporary file, so that their number does not decide the memory."""

    rules: Rules

    def __init__(self) -> None:
        from tempfile import TemporaryFile

        self._file, self._ends = TemporaryFile(), array("q", [0])  # noqa: SIM115
        self._bound_rules: dict[object, Rules] = {}  # By `meet`, which a policy sets for each.
        weakref.finalize(self, self._file.close)

    def add(self, position: Position) -> None:
        meet = position.rules.meet
        self._bound_rules.setdefault(meet, position.rules)
        piles = position.reserve, position.tableau, position.stock, position.waste
        fields = *piles, position.up, position.down, position.base, meet, position.redeals
        self._ends.append(self._ends[-1] + self._file.write(pickle.dumps(fields)))

    def read(self, place: int) -> Position:
        self._file.seek(self._ends[place])
        content = self._file.read(self._ends[place + 1] - self._ends[place])
        reserve, tableau, stock, waste, up, down, base, meet, redeals = pickle.loads(content)
        rules = self._bound_rules[meet]
        return Position(reserve, tableau, stock, waste, up, down, base, rules, redeals)

    def __iter__(self) -> Iterator[Position]:
        return map(self.read, range(len(self._ends) - 1))


def _of_positions(
    entries: Iterable[tuple[int, Position, object]], file: str | None, chosen: Rules | None
) -> Deals:
    """Read every line, position and id before any is solved, so that a bad one is refused first."""
    lines, digest, spool, ids = array("q"), hashlib.sha256(), _Spool(), list[str | int | None]()
    policy = chosen and chosen.meet
    for line, position, name in entries:
        # A policy has given each position heights of its own.
        rules = replace(position.rules, meet=policy) if isinstance(policy, str) else position.rules
        if not lines:
            spool.rules = rules
        elif rules is not spool.rules and rules != spool.rules:
            raise InputError(
                f"{_named(file)}, line {line}: this is {rules}, "
                f"but line {lines[0]} is {spool.rules}. A run has one set of rules"
            )
        digest.update(f"{line} {json.dumps(_cards(position))}\n".encode())
        lines.append(line)
        spool.add(position)
        ids.append(_plain_id(name))
    plan = RunPlan(
        POSITIONS, lines[0], lines[-1], len(lines), digest.hexdigest(), file, _path(file)
    )
    return Deals(plan, lines, spool, ids if ids.count(None) < len(ids) else None)


def _plain_id(name: object) -> str | int | None:
    """Return an id as it is if it is text or a whole number, and any other as its JSON."""
    if name is None or isinstance(name, str) or type(name) is int:
        return name
    return json.dumps(name)


def _cards(position: Position) -> list[object]:
    """List a position without its rules, so that runs under two variants can be paired."""
    piles = position.reserve, position.stock, position.waste, position.up, position.down
    cards: list[object] = [position.base, position.tableau, *piles]
    if position.rules.passes and position.redeals != position.rules.passes - 1:
        cards.append(position.redeals)  # Only where it does not follow from the rules.
    return cards
