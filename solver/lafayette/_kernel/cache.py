"""Numba's cache of machine code, made safe: never stale, never damaged, and never needed."""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching, serialize

from lafayette._kernel.room import TO_COMPILE, require_room

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from lafayette([\w.]*) import (\([^)]*|.*)", re.MULTILINE)


def source_digest(function: Callable[..., Any]) -> str:
    """A digest of the function's file, and of all ours that it imports, however indirectly."""
    paths, digest = [Path(function.__code__.co_filename)], hashlib.sha256()
    for path in paths:
        digest.update(source := path.read_bytes())
        for module, names in _IMPORT.findall(source):
            place = _PACKAGE.joinpath(*module.decode().split("."))
            places = [place / name for name in re.findall(r"\w+", names.decode())]
            files = (each.with_suffix(".py") for each in (places if place.is_dir() else [place]))
            paths += [file for file in files if file not in paths and file.exists()]
    return digest.hexdigest()[:16]


class _Checksummed(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Damaged machine code might still load, and run."""

    def reduce(self, result: Any) -> tuple[bytes, bytes]:
        content = serialize.dumps(super().reduce(result))
        return content, hashlib.sha256(content).digest()

    def rebuild(self, target: Any, stored: tuple[bytes, bytes]) -> Any:
        content, checksum = stored
        if hashlib.sha256(content).digest() != checksum:
            raise ValueError("the cache is damaged")
        return super().rebuild(target, pickle.loads(content))


class Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Checksummed
    _explained = False

    def load_overload(self, signature: Any, target: Any) -> Any:
        """None makes Numba compile."""
        try:
            if found := super().load_overload(signature, target):
                return found
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
        require_room(TO_COMPILE, "compiling the solver")
        if not Cache._explained:
            Cache._explained = True
            print("Compiling the solver. This happens once, and takes a while.", file=sys.stderr)
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        try:
            super().save_overload(signature, result)
        except Exception as error:
            warn_of_no_cache(getattr(error, "strerror", None) or "it is damaged")


def warn_of_no_cache(cause: str) -> None:
    print(f"lafayette: cannot save the cache ({cause}); set NUMBA_CACHE_DIR", file=sys.stderr)
