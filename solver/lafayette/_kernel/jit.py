"""How the kernel is compiled and cached. All of Numba's options are here."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# No kernel divides by zero, and a function that cannot raise compiles to tighter code. A helper is
# compiled anew for each set of options that its callers have, so all have the same.
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}


def inlined(function: Function) -> Function:
    """A small helper, compiled into its callers. Called from Python, it is plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """A larger helper, compiled once. Called from Python, it is plain Python."""
    return cast(Function, register_jitable(forceinline=False, **_OPTIONS)(function))


def recursive(function: Function) -> Function:
    """A helper that calls itself, which only a dispatcher can. Python cannot call it compiled."""
    return cast(
        Function, numba.njit(forceinline=False, no_cpython_wrapper=True, **_OPTIONS)(function)
    )


def spliced(function: Function) -> Function:
    """A helper near the top of the call tree, pasted into its caller before anything is compiled.

    Numba optimises each function together with all that it calls, so up there every level
    that is compiled on its own adds ten seconds.
    """
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


def entry_point(function: Function) -> Function:
    """A function that Python calls. It releases the GIL, and its machine code is cached.

    Numba notices a change only in the function's own file, and would run stale helpers. Its
    cache files take the function's name, so a digest of every source goes into that name.
    """
    function.__qualname__ += f"_{_SOURCE_DIGEST}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        _entry_points.append(dispatcher)
        try:
            dispatcher.enable_caching()
        except RuntimeError:
            print("lafayette: no writable cache folder; set NUMBA_CACHE_DIR", file=sys.stderr)
    return cast(Function, dispatcher)


def _digest_sources() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when the cache has no kernel."""

    given = False

    def on_start(self, started: Any) -> None:
        if not self.given and started.data["dispatcher"] in _entry_points:
            self.given = True
            print("Compiling the solver. This happens once, and takes a while.", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        """Nothing is left to say."""


_SOURCE_DIGEST = _digest_sources()
_entry_points: list[object] = []
event.register("numba:compile", _CompileNotice())
