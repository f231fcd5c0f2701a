"""Writing files: each appears whole or not at all, and none replaces a file that it should not."""

import os
import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import Enum
from pathlib import Path
from typing import IO

from lafayette._errors import InputError

UNFINISHED = ".lafayette-tmp"

AnyPath = str | os.PathLike[str]


class Kind(Enum):
    """A kind of file: what a message calls it, its usual endings, and how its content starts."""

    PAGE = "a page", ".html .htm", rb"(?i)<!doctype html|<html"
    SVG = "an SVG figure", ".svg", rb"(<\?xml.*?)?<svg"
    PDF = "a PDF file", ".pdf", rb"%PDF"
    PNG = "a PNG figure", ".png", rb"\x89PNG"
    SAVED_GAME = "a saved game", ".json", rb'\{.*"kind":\s*"saved game"'
    BUNDLE = "a bundle of proofs", ".gz .jsonl .json", rb'\{[^\n]*"kind":\s*"bundle"'
    CERTIFICATE = "a certificate", ".json .gz", rb'\{\s*"format":\s*\d+,\s*"verdict"'
    ROWS = (
        "a table of rows",
        ".csv .jsonl .ndjson .json .parquet .pq",
        rb'PAR1|(\{"|"?)(seed|line)"?[,:][^\n]*\b(verdict|won)\b',
    )

    def __init__(self, words: str, endings: str, start: bytes) -> None:
        self.words, self.endings, self.start = words, endings.split(), start


# What we read, or know nothing of, and never write.
_OTHER_STARTS = {
    "a position": rb'(?i).*("reserve":\s*\[|\breserve[ (][^\n]*:|\breserve:)',
    "a list of seeds": rb"(?i)(seeds?\s+)?(#?(ms)?\d+[\s,]*)++$",
    "other JSON": rb"[\[{]",
    "other data": rb".*\0",
}
_OTHER_ENDINGS = ".py .ipynb .pso .tsv .xls .xlsx .ods .doc .docx .jpg .jpeg .gif .eps .zip .zst"
_RUN_FILE = re.compile(r"(manifest|summary)\.json|\.lock|part-[0-9]{6,}\.parquet")
_HEAD = 4096


def users_file(
    name: AnyPath, kind: Kind, inputs: Iterable[AnyPath | None] = ()
) -> AbstractContextManager[IO[bytes]]:
    """Open an output that a user named, if `require_output` allows it. It may be a link or pipe."""
    path = Path(name)
    require_output(path, kind, inputs)
    if path.exists() and not path.is_file():
        return path.open("wb")  # A pipe or a device must not be replaced.
    return whole_file(path.resolve() if path.is_symlink() else path)


def require_output(name: AnyPath, kind: Kind, inputs: Iterable[AnyPath | None] = ()) -> None:
    """Refuse a path that cannot be written, or whose file must stay. Call it before long work.

    What must stay is any of `inputs`, a run's own files, and a file of another kind.
    """
    path, target = Path(name), Path(os.path.realpath(name))
    if path.is_dir():
        cause = "it is a folder"
    elif not target.parent.is_dir():
        cause = f"there is no folder {path.parent}"
    elif not os.access(path if path.exists() else target.parent, os.W_OK):
        cause = "permission denied"
    elif path.exists() and not path.is_file():
        return
    elif any(same_file(path, source) for source in inputs if source):
        cause = "that would overwrite an input"
    elif _belongs_to_a_run(target):
        cause = "that name belongs to the run"
    elif other := _other_content(target, kind):
        cause = f"it holds {other}, not {kind.words}. Choose another name, or delete it first"
    elif ending := _other_ending(path, kind) or _other_ending(target, kind):
        cause = f"{kind.words} is not a {ending} file. End its name in {kind.endings[0]}"
    else:
        return
    raise InputError(f"cannot write {path}: {cause}")


def same_file(one: AnyPath, other: AnyPath) -> bool:
    """Whether two names lead to one file, which need not exist yet."""
    with suppress(OSError):
        return Path(one).samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _belongs_to_a_run(path: Path) -> bool:
    return bool(_RUN_FILE.fullmatch(path.name)) and path.with_name("manifest.json").exists()


def _other_ending(path: Path, kind: Kind) -> str | None:
    """The path's ending, if it promises another kind of file."""
    known = {*_OTHER_ENDINGS.split(), *(ending for each in Kind for ending in each.endings)}
    return path.suffix if path.suffix.lower() in known - {*kind.endings} else None


def _other_content(path: Path, kind: Kind) -> str | None:
    """What the file holds, in words, unless that is nothing or of this kind."""
    if not path.exists() or not path.stat().st_size:
        return None
    with path.open("rb") as file:
        head = file.read(_HEAD)
    with suppress(zlib.error):
        head = zlib.decompressobj(wbits=31).decompress(head, _HEAD) or head  # If it is gzipped.
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    starts = {each.words: each.start for each in (kind, *Kind)} | _OTHER_STARTS
    for words, start in starts.items():
        if re.match(start, head, re.DOTALL):
            return None if words == kind.words else words
    # Text that says nothing of itself goes by its name. JSON would have said something.
    ending = path.suffix.lower()
    return None if ending in kind.endings and "json" not in ending else "other text"


def spreadsheet_text(text: str) -> str:
    """Text for a cell of CSV, with an apostrophe before what a spreadsheet would compute."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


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
        sync_folder(path.parent)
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


def sync_folder(folder: Path) -> None:
    """Put a folder's list of names on the disk, so that a rename outlasts a power cut."""
    with suppress(OSError):  # Windows and some network disks cannot.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
