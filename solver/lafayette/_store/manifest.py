"""The names of the files in a run folder, and the manifest that says what the run is of."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, counted, quoted
from lafayette._files import write_whole
from lafayette._game.deals import parse_seed
from lafayette._game.games import STORED_CANFIELD
from lafayette._game.rules import Rules, differences
from lafayette._plugins import Plugin

FORMAT = 4
MANIFEST, SUMMARY, SWEEP, LOCK = "manifest.json", "summary.json", "sweep.json", ".lock"
SEED_RANGE, SEED_LIST, POSITIONS = KINDS = ("seed-range", "seed-list", "positions")
SOLVER = "thoughtful"  # The player of a run of verdicts.
BUDGET = ("max_nodes", "memory")  # The search flags that may change as a run goes on.

_PART_NAME = re.compile(r"part-([0-9]{6}|[1-9][0-9]{6,})\.parquet")
_OLD_CANFIELD = "canfield"  # What formats 1 to 3 call `STORED_CANFIELD`.
_RULES_OF_FORMAT_1 = ("draw", "worry_back", "transfer", "whole_columns", "any_space", "up_only")


def part_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:06}.parquet"


def part_files(folder: Path) -> list[int]:
    """Return the numbers of the parts that are in the folder, in order."""
    names = (_PART_NAME.fullmatch(path.name) for path in folder.glob("part-*"))
    return sorted(int(name[1]) for name in names if name)


@dataclass(frozen=True)
class RunPlan:
    """Which deals a run is of. `first` and `last` are its smallest and largest seed or line."""

    kind: str
    first: int
    last: int
    count: int
    digest: str | None = None
    file: str | None = field(default=None, compare=False)
    """The file that listed the deals, as the user named it."""
    path: str | None = field(default=None, compare=False)
    """The absolute path of that file."""

    @staticmethod
    def of_range(first: int, last: int) -> "RunPlan":
        return RunPlan(SEED_RANGE, first, last, last - first + 1)

    @property
    def label(self) -> str:
        """The name of the column that identifies a deal."""
        return "line" if self.kind == POSITIONS else "seed"

    @property
    def places(self) -> range:
        """A number for each deal, in input order: its seed in a range, or its index in a list."""
        start = self.first if self.kind == SEED_RANGE else 0
        return range(start, start + self.count)

    def __str__(self) -> str:
        if self.kind == SEED_RANGE:
            return f"seeds {self.first}..{self.last}"
        return f"a list of {counted(self.count, 'seed' if self.kind == SEED_LIST else 'position')}"


@dataclass(frozen=True)
class Batch:
    """What one batch was asked, apart from the settings that hold for its whole run."""

    first: int
    last: int
    budget: dict[str, int]
    check: bool | None
    """None marks a stand-in for batches that left no record, as those of formats 1 and 2."""
    version: str
    resume: bool = False
    from_objects: bool = False
    """Whether the user's code was given as a Python object, which no command can name."""
    finished: bool = field(default=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What a run is of. The budget and `version` are the last batch's; each row has its own too."""

    rules: Rules
    player: str = SOLVER
    search: dict[str, Any]
    """The search flags. A player's run has none."""
    code: dict[str, str] | None = field(default_factory=dict)
    """Whose code fills each role of `roles`: ``user``, or ``release`` and its number.

    Format 3 has a digest in place of ``user``, and earlier formats have None.
    """
    deals: RunPlan
    version: str
    batches: tuple[Batch, ...] = ()

    @property
    def by_player(self) -> bool:
        """Whether the rows are a player's games, and not the solver's verdicts."""
        return self.player != SOLVER

    @property
    def roles(self) -> dict[str, Any]:
        """The settings that may name code."""
        return {"player": self.player, "policy": self.search.get("policy"), "meet": self.rules.meet}

    @property
    def own_code(self) -> list[Plugin]:
        """The user's own player and policies, which reading a manifest never imports."""
        return [value for value in self.roles.values() if isinstance(value, Plugin)]

    @property
    def identities(self) -> tuple[str, str]:
        """A digest of all that never changes in a run, which ties each part to it.

        The first is the one that parts are written with. The second is that of formats 1 and 2.
        """
        game = _OLD_CANFIELD if self.rules.game == STORED_CANFIELD else self.rules.game
        changes = as_stored(differences(self.rules))  # So that a new rule changes no digest.
        policy, plain = as_stored(self.search.get("policy")), self.search.get("plain")
        fixed = {"game": game, "rules": changes, "player": as_stored(self.player)}
        fixed |= {"policy": policy, "plain": plain, "code": self.code, "deals": self.deals.digest}
        older = [game, *(getattr(self.rules, name) for name in _RULES_OF_FORMAT_1)]
        older += [policy, plain, self.deals.digest]
        older += sorted(rule for rule in changes.items() if rule[0] not in _RULES_OF_FORMAT_1)
        return _digest(fixed), _digest(older)


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def as_stored(data: Any) -> Any:
    """Return JSON data with each user's function under the name that it was given by."""
    if isinstance(data, Mapping):
        return {name: as_stored(value) for name, value in data.items()}
    if isinstance(data, list):
        return list(map(as_stored, data))
    return data.source if isinstance(data, Plugin) else data


def from_stored(name: str, value: Any) -> Any:
    """Return a stored setting's value as this release has it."""
    if name == "game" and value == _OLD_CANFIELD:
        return STORED_CANFIELD
    return Plugin(value) if name in ("player", "policy") and ":" in value else value


def write_manifest(folder: Path, manifest: Manifest) -> None:
    def with_ends_as_text(span: RunPlan | Batch) -> dict[str, Any]:
        return asdict(span) | {"first": str(span.first), "last": str(span.last)}

    data = {"program": "lafayette", "format": FORMAT, **vars(manifest)}
    data["rules"], data["deals"] = manifest.rules.to_dict(), with_ends_as_text(manifest.deals)
    data["batches"] = list(map(with_ends_as_text, manifest.batches))
    write_json(folder / MANIFEST, as_stored(data))


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_whole(path, f"{json.dumps(data, indent=2)}\n".encode())


def read_manifest(folder: Path) -> Manifest:
    """Read a run's manifest, of any format up to `FORMAT`, or raise `InputError`."""
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        if (folder / SWEEP).is_file():
            cause = "it is a sweep, so name one of the runs within it"
        raise InputError(f"{folder} is not a run: {cause}{_remedy(folder, 'Repeat')}")
    try:
        data = json.loads(path.read_bytes())
        if data["program"] != "lafayette":
            raise ValueError("it is another program's")
        if stored_format(data) <= FORMAT:
            return _parse(data)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        remedy = _remedy(folder, "Delete it and repeat")
        raise InputError(
            f"{path} is damaged, or is not the manifest of a run: {cause}{remedy}"
        ) from None
    raise InputError(
        f"{folder} is a run of the newer format {quoted(data['format'])}, and this release "
        f"reads up to format {FORMAT}: upgrade lafayette-solver"
    )


def stored_format(data: dict[str, Any]) -> int:
    number = data["format"]
    if type(number) is not int:
        raise ValueError(f"its format must be a whole number, not {quoted(number)}")
    return number


def _remedy(folder: Path, step: str) -> str:
    remedy = f". {step} the run's batch command, which writes it anew and keeps the stored results"
    return remedy if part_files(folder) else ""


def _parse(data: dict[str, Any]) -> Manifest:
    def with_ends_as_numbers(span: dict[str, Any]) -> dict[str, Any]:
        return span | {end: parse_seed(span[end]) for end in ("first", "last")}

    plan, version = RunPlan(**with_ends_as_numbers(data["deals"])), str(data["version"])
    if plan.kind not in KINDS or type(plan.count) is not int or plan.count < 1:
        raise ValueError("its deals are not described")
    if plan.kind == SEED_RANGE and plan != RunPlan.of_range(plan.first, plan.last):
        raise ValueError("its seeds do not match their count")
    player, search = str(data["player"]) if data["format"] >= 3 else SOLVER, {}
    if player == SOLVER:
        # The policy is not validated: a run stays readable after a release has dropped its policy.
        flags = SearchFlags(**{name: data["search"][name] for name in (*BUDGET, "plain")})
        search = {**flags.to_dict(), "policy": from_stored("policy", str(data["search"]["policy"]))}
    if data["format"] >= 3:
        code = dict(data["code"])
        batches = [Batch(**with_ends_as_numbers(batch)) for batch in data["batches"]]
    else:
        code, batches = None, [unrecorded(plan, search, version)]
    return Manifest(
        rules=Rules(**{name: from_stored(name, value) for name, value in data["rules"].items()}),
        player=from_stored("player", player),
        search=search,
        code=code,
        deals=plan,
        version=version,
        batches=tuple(batches),
    )


def unrecorded(plan: RunPlan, search: dict[str, Any], version: str) -> Batch:
    """Return the stand-in for stored rows of whose batches nothing is known."""
    return Batch(plan.first, plan.last, budget_of(search), None, version, finished=True)


def budget_of(search: Mapping[str, Any]) -> dict[str, int]:
    return {name: search[name] for name in BUDGET if name in search}
