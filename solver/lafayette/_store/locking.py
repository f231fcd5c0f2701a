"""Gives one command at a time the right to write to the folder of a run or of a sweep."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from errno import ENOLCK, ENOSYS, EOPNOTSUPP
from itertools import takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from lafayette._errors import InputError
from lafayette._files import UNFINISHED, write_whole
from lafayette._store.manifest import LOCK


@contextmanager
def locked(folder: Path, command: str, descriptions: tuple[str, ...]) -> Iterator[None]:
    """Make a folder, and hold its lock. The system takes the lock back from a process that dies.

    If the command fails before it has stored a result, the files named in `descriptions` are put
    back as they were, and a folder that it made is removed.
    """
    made = list(takewhile(lambda path: not path.exists(), (folder, *folder.parents)))
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(folder / LOCK, timeout=0, fallback_to_soft=False))
        except Timeout:
            raise InputError(f"{folder} is in use: another {command} is writing to it") from None
        except OSError as error:
            if error.errno not in (ENOLCK, ENOSYS, EOPNOTSUPP):
                raise
            advice = f"run one {command} on it at a time"
            print(f"Warning: the disk of {folder} has no locks, so {advice}.", file=sys.stderr)
        for name in (*descriptions, "part-"):
            for draft in folder.glob(f".{name}*{UNFINISHED}"):
                draft.unlink()
        paths, parts = [folder / name for name in descriptions], _stored_parts(folder)
        before = {path: path.read_bytes() for path in paths if path.exists()}
        try:
            yield
        except Exception:
            if _stored_parts(folder) == parts:
                with suppress(OSError):  # The first failure is the one to report.
                    _put_back(paths, before)
                    if not before and not parts:
                        (folder / LOCK).unlink()
                    for path in made:
                        path.rmdir()
            raise


def _put_back(paths: list[Path], contents: dict[Path, bytes]) -> None:
    for path in paths:
        if path in contents:
            write_whole(path, contents[path])
        else:
            path.unlink(missing_ok=True)


def _stored_parts(folder: Path) -> dict[Path, tuple[int, int]]:
    """Return each part of a run or of a sweep's runs, with what changes when it is replaced."""
    found = {path: path.stat() for path in folder.rglob("part-*.parquet")}
    return {path: (status.st_ino, status.st_mtime_ns) for path, status in found.items()}
