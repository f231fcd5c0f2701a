"""Writes the static site into a folder, and never replaces a file that it did not write."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from lafayette._engine.webassembly import kernel_files
from lafayette._errors import InputError, MissingExtraError, SolverError
from lafayette._files import write_whole
from lafayette._web.page import page_files
from lafayette._web.site import pyodide

MANIFEST = "lafayette-site.json"
"""Gives the page each file's size, for its progress bar, and us the digests of what we wrote."""

_KIND = "lafayette site"
_SCRIPTS = ("transport.js", "worker.js")


def write_site(folder: Path, *, force: bool = False) -> int:
    """Write the site, and return its size in bytes. Other files in the folder are left alone.

    A file that is in the way must be as an earlier call wrote it, unless `force` is given.
    """
    files = page_files() | {name: Path(__file__).with_name(name).read_bytes() for name in _SCRIPTS}
    names = [*files, *pyodide.FILE_NAMES]
    _require_writable(folder, [MANIFEST, *names], force)
    _require_tools()
    files |= pyodide.pyodide_files(kernel_files())

    # The manifest comes first and knows the old files too, so that a stopped call can be repeated.
    digests = {*map(_digest, files.values()), *_digests_of_our_files(folder, names).values()}
    sizes = {name: len(content) for name, content in files.items()}
    manifest = {"kind": _KIND, "sizes": sizes, "digests": sorted(digests)}
    folder.mkdir(parents=True, exist_ok=True)
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=1).encode())
    for name, content in files.items():
        write_whole(folder / name, content)
    return sum(sizes.values())


def _require_writable(folder: Path, names: list[str], force: bool) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise InputError(f"cannot write the site to {folder}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write the site to {folder}: permission denied")
    ours = {*_digests_of_our_files(folder, names)}
    if _recorded_digests(folder):
        ours.add(MANIFEST)
    for name in names:
        path = folder / name
        if path.is_dir():
            raise InputError(f"cannot write {path}: it is a folder")
        if os.path.lexists(path) and name not in ours and not force:
            raise InputError(
                f"cannot write {path}: `lafayette site` did not write that file, or it has been "
                f"changed since. Choose another folder, or give --force to replace it"
            )


def _digests_of_our_files(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Return the digest of each of these files that is still as we wrote it."""
    recorded = _recorded_digests(folder)
    present = [name for name in names if (folder / name).is_file()]
    found = {name: _digest((folder / name).read_bytes()) for name in present}
    return {name: digest for name, digest in found.items() if digest in recorded}


def _recorded_digests(folder: Path) -> set[str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["kind"] == _KIND:
            return set(manifest["digests"])
    return set()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _require_tools() -> None:
    """Name every tool that is missing at once, each with the way to get it."""
    causes = []
    if packages := [name for name in ("numba", "ziglang") if not find_spec(name)]:
        feature = f"building the site (with {' and '.join(packages)})"
        causes.append(str(MissingExtraError(feature, "site")))
    if programs := [name for name in ("npm", "node") if not shutil.which(name)]:
        causes.append(
            f"building the site needs {' and '.join(programs)} on the PATH, to fetch Pyodide: "
            f"install Node.js 18 or later from https://nodejs.org, or run apt install npm"
        )
    if causes:
        raise SolverError(";\nand ".join(causes))
