"""Files that appear whole or not at all. Every file that we write goes through here."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from lafayette._errors import InputError

UNFINISHED = ".lafayette-tmp"


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """A file to write, which takes the place of `path` only once all of it is on the disk."""
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}{UNFINISHED}")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # There may be no file yet, or no modes on this disk.
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as file:
        file.write(content)


def users_file(name: str | os.PathLike[str]) -> AbstractContextManager[IO[bytes]]:
    """`whole_file` for a path that a user gave, which may be wrong, or a link or a pipe."""
    path = Path(name)
    require_writable(path)
    if path.exists() and not path.is_file():
        return path.open("wb")  # A pipe or a device must not be replaced.
    return whole_file(path.resolve() if path.is_symlink() else path)


def require_writable(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if not (folder := Path(os.path.realpath(path)).parent).is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(path if path.exists() else folder, os.W_OK):
        raise InputError(f"cannot write {path}: permission denied")
