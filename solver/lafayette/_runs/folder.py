"""Taking a run folder for a batch: what may be added to it, its lock, and its manifest."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import filelock

from lafayette._errors import InputError, quoted
from lafayette._files import UNFINISHED, write_whole
from lafayette._runs.manifest import Manifest, continued, read_manifest, write_manifest
from lafayette._runs.names import LOCK, MANIFEST, SUMMARY, part_files
from lafayette._runs.parts import manifest_of_parts
from lafayette._runs.writer import Writer


def manifest_for(folder: Path, asked: Manifest) -> Manifest:
    """What the folder's manifest would become. This changes nothing, and refuses a misfit."""
    if any(path.exists() and not path.is_dir() for path in (folder, *folder.parents)):
        raise InputError(f"{folder} cannot be a run folder: a file is in the way")
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    if MANIFEST in names:
        return continued(folder, read_manifest(folder), asked)
    if part_files(folder):
        if lost := manifest_of_parts(folder, asked):
            return continued(folder, lost, asked)
        raise InputError(
            f"{folder} has no {MANIFEST}, and its parts were not made with these deals, rules, "
            f"--policy and --plain: repeat the run's own command, or give another --out"
        )
    if others := [name for name in names if name != LOCK and not name.endswith(UNFINISHED)]:
        raise InputError(
            f"{folder} is not a run and is not empty (it holds {quoted(others[0])}): "
            f"give another --out"
        )
    return asked


@contextmanager
def writing(folder: Path, asked: Manifest) -> Iterator[Writer]:
    """A batch that fails before it has stored anything leaves the folder as it found it."""
    with _locked(folder):
        manifest = manifest_for(folder, asked)
        for name in ("part-", MANIFEST, SUMMARY):
            for draft in folder.glob(f".{name}*{UNFINISHED}"):
                draft.unlink()
        paths = folder / MANIFEST, folder / SUMMARY
        before = {path: path.read_bytes() for path in paths if path.exists()}
        if not (folder / MANIFEST).exists() or read_manifest(folder) != manifest:
            write_manifest(folder, manifest)
            (folder / SUMMARY).unlink(missing_ok=True)
        writer = Writer(folder, manifest)
        try:
            yield writer
        except Exception:
            if not writer.changed:
                with suppress(OSError):  # The first failure is the one to report.
                    _restore(paths, before)
            raise


def _restore(paths: tuple[Path, ...], contents: dict[Path, bytes]) -> None:
    for path in paths:
        if path in contents:
            write_whole(path, contents[path])
        else:
            path.unlink(missing_ok=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system takes the lock back from a process that dies. No new folder is left empty."""
    new = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder} is in use: another batch is writing to it") from None
    with held:
        try:
            yield
        finally:
            if not (folder / MANIFEST).exists():
                with suppress(OSError):
                    (folder / LOCK).unlink()
                    for path in new:
                        path.rmdir()
