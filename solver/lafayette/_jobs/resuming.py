"""Decides whether a batch may add to the run that is in its folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lafayette._errors import InputError, quoted
from lafayette._files import UNFINISHED
from lafayette._game.meeting import meet_text
from lafayette._plugins import Plugin
from lafayette._store.manifest import (
    LOCK,
    MANIFEST,
    SEED_RANGE,
    SOLVER,
    Manifest,
    RunPlan,
    as_stored,
    budget_of,
    part_files,
    read_manifest,
    unrecorded,
)
from lafayette._store.parts import DamagedPartError, labels, read_whole_part


def manifest_for(folder: Path, asked: Manifest, resume: bool) -> Manifest:
    """Return what the folder's manifest would become, or refuse the batch. Nothing is written."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} cannot be a run folder: a file is in the way")
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    if MANIFEST not in names and not part_files(folder):
        others = [name for name in names if name != LOCK and not name.endswith(UNFINISHED)]
        if others:
            raise InputError(
                f"{folder} is not a run and is not empty (it holds {quoted(others[0])}): "
                f"give another --out"
            )
        return asked
    stored = read_manifest(folder) if MANIFEST in names else _lost_manifest(folder, asked)
    manifest = _continued(folder, stored, asked)
    require_resume(folder, asked.own_code, resume)
    return manifest


def require_resume(folder: Path, own_code: Sequence[Plugin], resume: bool) -> None:
    """Refuse to reuse the rows of a user's code unasked, since nothing can tell if it changed."""
    if own_code and not resume and part_files(folder):
        raise InputError(
            f"{folder} holds results that your own code made ({own_code[0]}). If neither that "
            f"code nor anything that it uses has changed, add --resume (resume=True in Python) to "
            f"go on with them. Otherwise start afresh with another --out"
        )


def _lost_manifest(folder: Path, guess: Manifest) -> Manifest:
    """Return the manifest that the folder has lost, if its parts were made with these settings."""
    ends: list[int] = []
    for number in part_files(folder):
        with suppress(DamagedPartError):
            ends += labels(read_whole_part(folder, guess, number)[[0, -1]])
    if not ends:
        raise InputError(
            f"{folder} has no {MANIFEST}, and its parts were not made with these deals, rules, "
            f"--player, --policy and --plain: repeat the run's own command, or give another --out"
        )
    plan = RunPlan.of_range(ends[0], ends[-1]) if guess.deals.kind == SEED_RANGE else guess.deals
    return replace(guess, deals=plan, batches=(unrecorded(plan, guess.search, guess.version),))


def _continued(folder: Path, stored: Manifest, asked: Manifest) -> Manifest:
    """Return the manifest of a run once `asked` is added to it."""
    old, new, clash = stored.deals, asked.deals, _clash(stored, asked)
    whole = new
    if not clash and new.kind == SEED_RANGE:
        whole = RunPlan.of_range(min(old.first, new.first), max(old.last, new.last))
        if whole.count > old.count + new.count:
            clash = f"of {old}, which {new} do not adjoin: ask for {whole.first}..{whole.last}"
    if clash:
        raise InputError(f"{folder} holds a run {clash}. For a separate run, give another --out")
    listed = new if new.path or not old.path else old  # An output must still spare the old file.
    return replace(
        stored,
        search=stored.search | budget_of(asked.search),
        code=asked.code if stored.code is None else stored.code,
        deals=replace(whole, file=listed.file, path=listed.path),
        version=asked.version,
    )


def _clash(stored: Manifest, asked: Manifest) -> str | None:
    """Say how the stored run differs from the one asked for, if it does."""

    def differs(role: str) -> bool:
        old, new = stored.roles[role], asked.roles[role]
        return not old.same_source(new) if isinstance(old, Plugin) else bool(old != new)

    def who(player: str) -> str:
        return "the solver" if player == SOLVER else f"the player {as_stored(player)}"

    if replace(stored.rules, meet=None) != replace(asked.rules, meet=None):
        return f"of {stored.rules}, not of {asked.rules}"
    if differs("player"):
        return f"by {who(stored.player)}, not by {who(asked.player)}"
    for role in ("meet", "policy"):
        if differs(role):
            old, new = (as_stored(run.roles[role]) for run in (stored, asked))
            return f"with --{role} {meet_text(old)}, not {meet_text(new)}"
    if stored.search.get("plain") != asked.search.get("plain"):
        return f"made {'with' if stored.search['plain'] else 'without'} --plain"
    for role, code in (stored.code or {}).items():
        if code.startswith("release") and code != (asked.code or {}).get(role):
            return f"made with the --{role} of {code}, which may differ from this one's"
    if stored.deals.kind != asked.deals.kind:
        return f"of {stored.deals}, not of {asked.deals}"
    if stored.deals.digest != asked.deals.digest:
        return f"of {stored.deals} that differs from the one given"
    return None
