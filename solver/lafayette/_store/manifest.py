"""A run folder: the names of its files, its lock, and the manifest that says what it is of."""

import errno
import hashlib
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import takewhile
from pathlib import Path
from typing import IO, Any

from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._files import write_whole
from lafayette._formats.narration import counted
from lafayette._game.deals import parse_seed
from lafayette._game.rules import Rules, differences

FORMAT = 3
MANIFEST, SUMMARY, SWEEP, LOCK = "manifest.json", "summary.json", "sweep.json", ".lock"
SEED_RANGE, SEED_LIST, POSITIONS = KINDS = ("seed-range", "seed-list", "positions")
SOLVER = "thoughtful"  # The player of a run of verdicts.
BUDGET = ("max_nodes", "memory")  # The search flags that may change as a run goes on.

_PART_NAME = re.compile(r"part-([0-9]{6}|[1-9][0-9]{6,})\.parquet")
_RULES_OF_FORMAT_1 = (
    *("game", "draw", "worry_back", "transfer"),
    *("whole_columns", "any_space", "up_only"),
)


def part_path(folder: Path, number: int) -> Path:
    return folder / f"part-{number:06}.parquet"


def part_files(folder: Path) -> list[int]:
    """The numbers of the parts that are in the folder, in order."""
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
    """The file that listed them, as it was named."""
    path: str | None = field(default=None, compare=False)
    """The same file, from the root."""

    @staticmethod
    def of_range(first: int, last: int) -> "RunPlan":
        return RunPlan(SEED_RANGE, first, last, last - first + 1)

    @property
    def label(self) -> str:
        """What a deal goes by."""
        return "line" if self.kind == POSITIONS else "seed"

    @property
    def places(self) -> range:
        """A number for each deal, in input order. A seed of a range is its own place."""
        start = self.first if self.kind == SEED_RANGE else 0
        return range(start, start + self.count)

    def __str__(self) -> str:
        if self.kind == SEED_RANGE:
            return f"seeds {self.first}..{self.last}"
        return f"a list of {counted(self.count, 'seed' if self.kind == SEED_LIST else 'position')}"


@dataclass(frozen=True)
class Batch:
    """The record of one command that stored rows in a run."""

    first: int
    last: int
    budget: dict[str, int]
    check: bool | None
    """None stands for all the commands of a run of format 1 or 2, which kept no record."""
    version: str
    finished: bool = field(default=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What a run is of. The budget and `version` are the last batch's; each row has its own too."""

    rules: Rules
    player: str = SOLVER
    search: dict[str, Any]
    """The search flags. A player's run has none."""
    code: dict[str, str] | None = field(default_factory=dict)
    """By role, the digest of a user's code, or the release of ours. None before format 3."""
    deals: RunPlan
    version: str
    batches: tuple[Batch, ...] = ()

    @property
    def by_player(self) -> bool:
        """Whether the rows are a player's games, and not the solver's verdicts."""
        return self.player != SOLVER

    @property
    def identity(self) -> str:
        """A digest of all that never changes in a run, which ties each part to it."""
        fixed = {
            "game": self.rules.game,
            "rules": differences(self.rules),  # So that a new rule changes no run's digest.
            "player": self.player,
            "policy": self.search.get("policy"),
            "plain": self.search.get("plain"),
            "code": self.code,
            "deals": self.deals.digest,
        }
        return _digest(fixed)

    @property
    def identity_before_format_3(self) -> str:
        """The same, as the parts of those formats have it."""
        fixed = [getattr(self.rules, name) for name in _RULES_OF_FORMAT_1]
        fixed += [self.search.get("policy"), self.search.get("plain"), self.deals.digest]
        later = differences(self.rules).items()
        return _digest(fixed + sorted(rule for rule in later if rule[0] not in _RULES_OF_FORMAT_1))


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def write_manifest(folder: Path, manifest: Manifest) -> None:
    def with_ends_as_text(span: RunPlan | Batch) -> dict[str, Any]:
        return asdict(span) | {"first": str(span.first), "last": str(span.last)}

    data = {"program": "lafayette", "format": FORMAT, **vars(manifest)}
    data["rules"], data["deals"] = manifest.rules.to_dict(), with_ends_as_text(manifest.deals)
    data["batches"] = list(map(with_ends_as_text, manifest.batches))
    write_json(folder / MANIFEST, data)


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_whole(path, f"{json.dumps(data, indent=2)}\n".encode())


def read_manifest(folder: Path) -> Manifest:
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
    except (ValueError, KeyError, TypeError, RecursionError) as error:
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
    if type(number := data["format"]) is not int:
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
        # The policy is left out: a run stays readable after a release has dropped its policy.
        flags = SearchFlags(**{name: data["search"][name] for name in (*BUDGET, "plain")})
        search = {**flags.to_dict(), "policy": str(data["search"]["policy"])}
    if data["format"] >= 3:
        code = dict(data["code"])
        batches = [Batch(**with_ends_as_numbers(batch)) for batch in data["batches"]]
    else:
        code, batches = None, [unrecorded(plan, search, version)]
    return Manifest(
        rules=Rules(**data["rules"]),
        player=player,
        search=search,
        code=code,
        deals=plan,
        version=version,
        batches=tuple(batches),
    )


def unrecorded(plan: RunPlan, search: dict[str, Any], version: str) -> Batch:
    """The record for stored rows of whose commands nothing is known."""
    return Batch(plan.first, plan.last, budget_of(search), None, version, finished=True)


def budget_of(search: dict[str, Any]) -> dict[str, int]:
    return {name: search[name] for name in BUDGET if name in search}


def continued(folder: Path, stored: Manifest, asked: Manifest) -> Manifest:
    """The manifest of a run once `asked` is added to it. Refuses what may not be mixed in."""
    if stored.code and stored.code == asked.code and _names(stored) == _names(asked):
        # The same file may be reached by another path.
        search = asked.search and asked.search | {"policy": stored.search["policy"]}
        asked = replace(asked, player=stored.player, search=search)
    old, new, clash = stored.deals, asked.deals, _clash(stored, asked)
    whole = new
    if not clash and new.kind == SEED_RANGE:
        whole = RunPlan.of_range(min(old.first, new.first), max(old.last, new.last))
        if whole.count > old.count + new.count:
            clash = f"of {old}, which {new} do not adjoin: ask for {whole.first}..{whole.last}"
    if clash:
        raise InputError(f"{folder} holds a run {clash}. For a separate run, give another --out")
    source = new if new.path or not old.path else old  # An output must still spare the old file.
    whole = replace(whole, file=source.file, path=source.path)
    return replace(asked, deals=whole, batches=stored.batches)


def _names(manifest: Manifest) -> list[str]:
    return [without_folder(name) for name in (manifest.player, manifest.search.get("policy", ""))]


def without_folder(path: str) -> str:
    """The last part of a path, which may be of another system."""
    return re.split(r"[/\\]", path)[-1]


def _clash(stored: Manifest, asked: Manifest) -> str | None:
    def who(manifest: Manifest) -> str:
        return f"the player {manifest.player}" if manifest.by_player else "the solver"

    if stored.rules != asked.rules:
        return f"of {stored.rules}, not of {asked.rules}"
    if stored.player != asked.player:
        return f"by {who(stored)}, not by {who(asked)}"
    if stored.search.get("policy") != asked.search.get("policy"):
        return f"with --policy {stored.search['policy']}, not {asked.search['policy']}"
    if stored.search.get("plain") != asked.search.get("plain"):
        return f"made {'with' if stored.search['plain'] else 'without'} --plain"
    for role, code in (stored.code or {}).items():
        if code != (asked.code or {}).get(role):
            if code.startswith("release"):
                return f"made with the --{role} of {code}, which may differ from this one's"
            return f"made with other code: your --{role}, or the data that it holds, has changed"
    if stored.deals.kind != asked.deals.kind:
        return f"of {stored.deals}, not of {asked.deals}"
    if stored.deals.digest != asked.deals.digest:
        return f"of {stored.deals} that differs from the one given"
    return None


@contextmanager
def locked(folder: Path) -> Iterator[bool]:
    """Make and hold a run folder, and say whether its disk has locks. None is left empty.

    The system takes the lock back from a process that dies.
    """
    new = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / LOCK).open("ab") as file:
        try:
            _lock(file)
            has_locks = True
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                raise InputError(f"{folder} is in use: another batch is writing to it") from None
            has_locks = False
        try:
            yield has_locks
        finally:
            if not (folder / MANIFEST).exists():
                with suppress(OSError):
                    (folder / LOCK).unlink()
                    for path in new:
                        path.rmdir()


def _lock(file: IO[bytes]) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
