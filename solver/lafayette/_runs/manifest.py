"""The manifest: which deals a run is of, under which rules and search flags."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError, quoted
from lafayette._files import write_whole
from lafayette._game.deals import parse_seed
from lafayette._game.narration import counted
from lafayette._game.rules import RULE_NAMES, Rules, differences
from lafayette._runs.names import MANIFEST, part_files

FORMAT = 2
SEED_RANGE, SEED_LIST, POSITIONS = KINDS = ("seed-range", "seed-list", "positions")

_RULES_OF_FORMAT_1 = RULE_NAMES[:7]


@dataclass(frozen=True)
class RunPlan:
    """The deals of a run. `first` and `last` are its smallest and largest seed or line."""

    kind: str
    first: int
    last: int
    count: int
    digest: str | None = None
    file: str | None = None

    @staticmethod
    def of_range(first: int, last: int) -> "RunPlan":
        return RunPlan(SEED_RANGE, first, last, last - first + 1)

    @property
    def label(self) -> str:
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
class Manifest:
    """`search` and `version` are those of the last batch; each row has its own as well."""

    rules: Rules
    search: dict[str, Any]
    deals: RunPlan
    version: str

    @property
    def identity(self) -> str:
        """A digest of all that never changes in a run, which ties each part to it."""
        rules = [getattr(self.rules, name) for name in _RULES_OF_FORMAT_1]
        fixed = [*rules, self.search["policy"], self.search["plain"], self.deals.digest]
        # A later rule counts only where it is not standard, so that older runs keep their digests.
        fixed += sorted(
            rule for rule in differences(self.rules).items() if rule[0] not in _RULES_OF_FORMAT_1
        )
        return hashlib.sha256(json.dumps(fixed).encode()).hexdigest()[:16]


def write_manifest(folder: Path, manifest: Manifest) -> None:
    data = {"program": "lafayette", "format": FORMAT, **asdict(manifest)}
    data["deals"].update(first=str(manifest.deals.first), last=str(manifest.deals.last))
    write_json(folder / MANIFEST, data)


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_whole(path, f"{json.dumps(data, indent=2)}\n".encode())


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise InputError(f"{folder} is not a run: {cause}{_remedy(folder, 'Repeat')}")
    try:
        data = json.loads(path.read_bytes())
        if data["program"] != "lafayette":
            raise ValueError("it is another program's")
        if data["format"] <= FORMAT:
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


def _remedy(folder: Path, step: str) -> str:
    remedy = f". {step} the run's batch command, which writes it anew and keeps the stored results"
    return remedy if part_files(folder) else ""


def _parse(data: dict[str, Any]) -> Manifest:
    stated, search = data["deals"], data["search"]
    plan = RunPlan(**stated)
    plan = replace(plan, first=parse_seed(stated["first"]), last=parse_seed(stated["last"]))
    if plan.kind not in KINDS or type(plan.count) is not int or plan.count < 1:
        raise ValueError("its deals are not described")
    if plan.kind == SEED_RANGE and plan != RunPlan.of_range(plan.first, plan.last):
        raise ValueError("its seeds do not match their count")
    # The policy is left out: a run stays readable after a release has dropped its policy.
    flags = SearchFlags(**{name: search[name] for name in ("max_nodes", "memory", "plain")})
    search = {**flags.to_dict(), "policy": str(search["policy"])}
    return Manifest(Rules(**data["rules"]), search, plan, str(data["version"]))


def continued(folder: Path, stored: Manifest, asked: Manifest) -> Manifest:
    """The manifest of a run once `asked` is added to it. Refuses what may not be mixed in."""
    old, new = stored.deals, asked.deals
    if stored.rules != asked.rules:
        clash = f"of {stored.rules}, not of {asked.rules}"
    elif stored.search["policy"] != asked.search["policy"]:
        clash = f"with --policy {stored.search['policy']}, not {asked.search['policy']}"
    elif stored.search["plain"] != asked.search["plain"]:
        clash = f"made {'with' if stored.search['plain'] else 'without'} --plain"
    elif old.kind != new.kind:
        clash = f"of {old}, not of {new}"
    elif old.digest != new.digest:
        clash = f"of {old} that differs from the one given"
    elif new.kind != SEED_RANGE:
        return asked
    else:
        whole = RunPlan.of_range(min(old.first, new.first), max(old.last, new.last))
        if whole.count <= old.count + new.count:
            return replace(asked, deals=whole)
        clash = f"of {old}, which {new} do not adjoin: ask for {whole.first}..{whole.last}"
    raise InputError(f"{folder} holds a run {clash}. For a separate run, give another --out")
