"""Safe writing: a file appears whole or not at all, and replaces only an output of its own kind."""

import json
import os
import re
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import Enum
from itertools import count
from pathlib import Path
from typing import IO

from lafayette._errors import InputError
from lafayette._game.rules import RULES
from lafayette._plugins import PLUGIN_FILES

UNFINISHED = ".lafayette-tmp"
FIGURE_MARK = "lafayette figure"
"""The `Creator` in the metadata of our PDF and SVG figures, and the `Software` of a PNG."""

AnyPath = str | os.PathLike[str]

_PAGE_START = r"<!doctype html>\n<!-- lafayette: {} -->"
_SVG_START = r"<\?xml[^>]*>\s*<!DOCTYPE svg[^>]*>\s*<svg[^>]*>\s*<metadata>"
# A paper that includes our figure also includes its mark, so only the file's last object counts.
_PDF_END = r"[^>]*>>\nendobj\nxref[\d\sfn]*trailer[^%]*%%EOF\s*\Z"
_SOLVER_COLUMNS = "verdict,nodes,method,max_nodes,memory,version,checked(,certified)?"
_PLAYER_COLUMNS = "won,moves,cards_home(,version|,player)?"
_EXTRA_COLUMNS = f"(,id)?(,({'|'.join(RULES)}))*"


class Kind(Enum):
    """A kind of output: its name in messages, its usual endings, and the pattern of our mark.

    The pattern is matched at the start of a file. For `ROWS` it is matched to the column names.
    """

    PAGE = "a replay page", ".html .htm", _PAGE_START.format("replay page")
    REPORT = "a report", ".html .htm", _PAGE_START.format("report")
    SVG = "an SVG figure", ".svg", rf"{_SVG_START}.{{0,999}}<dc:title>{FIGURE_MARK}<"
    PDF = "a PDF figure", ".pdf", rf"%PDF.*/Creator \({FIGURE_MARK}\){_PDF_END}"
    PNG = "a PNG figure", ".png", rf"\x89PNG.{{0,99}}tEXtSoftware\0{FIGURE_MARK}"
    SAVED_GAME = "a saved game", ".json", r'\{\s*"kind":\s*"saved game"'
    BUNDLE = "a bundle of proofs", ".gz .jsonl .json", r'\{"kind":"bundle","format":'
    CERTIFICATE = (
        "a certificate",
        ".json .gz",
        r'\{\s*"format":\s*\d+,\s*"verdict":\s*"(un)?winnable",\s*"position":',
    )
    SCRIPT = (
        "a copy of the audit",
        ".py",
        r'"""Checks (a bundle, the proofs|bundles, each the proofs|a certificate that a position)',
    )
    ROWS = (
        "a table of results",
        ".csv .jsonl .ndjson .json .parquet .pq",
        rf"(seed|line),({_SOLVER_COLUMNS}|{_PLAYER_COLUMNS}){_EXTRA_COLUMNS}\Z",
    )

    def __init__(self, words: str, endings: str, mark: str) -> None:
        self.words, self.endings, self.mark = words, endings.split(), mark


_OTHER_ENDINGS = ".py .ipynb .pso .tsv .xls .xlsx .ods .doc .docx .jpg .jpeg .gif .eps .zip .zst"
_RUN_FILE = re.compile(r"(manifest|summary|sweep)\.json|ids\.jsonl|\.lock|part-[0-9]{6,}\.parquet")
_BYTES_TO_INSPECT = 2**20  # This holds all of a PDF figure, whose mark is at its end.
_MAX_LINKS = 40


def users_file(
    name: AnyPath, kind: Kind, inputs: Iterable[AnyPath | None] = (), *, force: bool = False
) -> AbstractContextManager[IO[bytes]]:
    """Open an output that a user named, if `require_output` allows it.

    A plain file is replaced atomically. A pipe, a device or an open descriptor is written to.
    """
    path = Path(name)
    require_output(path, kind, inputs, force=force)
    descriptor = descriptor_of(path)
    if descriptor is not None:
        return open(descriptor, "wb", closefd=False)  # Opening it by name would truncate it.
    if path.exists() and not path.is_file():
        return path.open("wb")
    return whole_file(path.resolve() if path.is_symlink() else path)


def require_output(
    name: AnyPath, kind: Kind, inputs: Iterable[AnyPath | None] = (), *, force: bool = False
) -> None:
    """Refuse a path that cannot be written, or whose file must stay. Call this before long work.

    The `inputs`, imported code and a run's own files always stay. Any other file stays unless it
    is empty, our mark shows it to be of this kind, or the user gave `force`.
    """
    path, target = Path(name), Path(os.path.realpath(name))
    if path.is_dir():
        cause = "it is a folder"
    elif not target.parent.is_dir():
        cause = f"there is no folder {path.parent}"
    elif not os.access(path if path.exists() else target.parent, os.W_OK):
        cause = "permission denied"
    elif descriptor_of(path) == 0:
        cause = "that is standard input"
    elif descriptor_of(path) is not None or (path.exists() and not path.is_file()):
        return
    elif path.exists() and any(same_file(path, file) for file in [*inputs, *_code()] if file):
        cause = "that would overwrite an input"
    elif _belongs_to_a_run(target):
        cause = "that name belongs to the run"
    elif force:
        return
    elif not is_replaceable(target, kind):
        cause = (
            f"the file exists, and is not {kind.words} that lafayette wrote. "
            f"Choose another name, or replace it with --force (force=True in Python)"
        )
    elif ending := _other_ending(path, kind) or _other_ending(target, kind):
        cause = f"{kind.words} is not a {ending} file. End its name in {kind.endings[0]}"
    else:
        return
    raise InputError(f"cannot write {path}: {cause}")


def is_replaceable(path: Path, kind: Kind) -> bool:
    """Return whether a file is missing, is empty, or has the mark of this kind of output."""
    if not path.exists() or not path.stat().st_size:
        return True
    with path.open("rb") as file:
        start = file.read(_BYTES_TO_INSPECT)
    try:
        if kind is Kind.ROWS:
            start = ",".join(_column_names(path, start)).encode()
        elif ".gz" in kind.endings and start.startswith(b"\x1f\x8b"):
            start = zlib.decompressobj(wbits=31).decompress(start, _BYTES_TO_INSPECT)
    except (OSError, ValueError, RecursionError, zlib.error):
        return False
    return bool(re.match(kind.mark.encode(), start, re.DOTALL))


def descriptor_of(path: Path) -> int | None:
    """Return the open file descriptor that a name such as ``/dev/stdout`` stands for, if any."""
    for _ in range(_MAX_LINKS):
        if same_file(path.parent, "/dev/fd") and path.name.isdigit() and path.exists():
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


def same_file(one: AnyPath, other: AnyPath) -> bool:
    """Return whether two names lead to one file, which need not exist yet."""
    with suppress(OSError):
        return Path(one).samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def unused_name(path: Path) -> Path:
    """Return the first of ``game.json``, ``game-2.json`` and so on that names nothing."""
    names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _column_names(path: Path, start: bytes) -> list[str]:
    """Read the column names of a Parquet, JSON Lines or CSV file that begins with `start`."""
    if start.startswith(b"PAR1"):
        import pyarrow.parquet as pq

        return list(pq.read_schema(path).names)
    first_line = start.splitlines()[0].decode()
    return list(json.loads(first_line)) if first_line.startswith("{") else first_line.split(",")


def _code() -> list[str]:
    """List the files of all imported modules, which include a user's player or policy."""
    files = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    return [*PLUGIN_FILES, *(file for file in files if isinstance(file, str))]


def _belongs_to_a_run(path: Path) -> bool:
    is_in_a_run = any(path.with_name(name).exists() for name in ("manifest.json", "sweep.json"))
    return is_in_a_run and bool(_RUN_FILE.fullmatch(path.name))


def _other_ending(path: Path, kind: Kind) -> str | None:
    """Return the path's ending if it promises another kind of file."""
    known = {*_OTHER_ENDINGS.split(), *(ending for each in Kind for ending in each.endings)}
    return path.suffix if path.suffix.lower() in known - {*kind.endings} else None


def spreadsheet_text(text: str) -> str:
    """Escape a CSV cell with a leading apostrophe if a spreadsheet would run it as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a temporary file that atomically replaces `path` once all of it is on the disk."""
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
    """Atomically replace `path` with this content."""
    with whole_file(path) as file:
        file.write(content)


def sync_folder(folder: Path) -> None:
    """Flush a folder's entries to the disk, so that a rename survives a power cut."""
    with suppress(OSError):  # Some network disks do not support this.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)
