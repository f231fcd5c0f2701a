"""How the kernel is compiled. All of Numba's options are here."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from lafayette._kernel.room import TO_LOAD, require_room

require_room(TO_LOAD, "loading the solver")

import numba  # noqa: E402
import numpy as np  # noqa: E402
from numba.extending import register_jitable  # noqa: E402

from lafayette._kernel.cache import Cache, source_digest, warn_of_no_cache  # noqa: E402
from lafayette._kernel.linking import HELPER_COMPILER  # noqa: E402

Function = TypeVar("Function", bound=Callable[..., Any])

# No kernel divides by zero, and a function that cannot raise compiles to tighter code. A helper is
# compiled anew for each set of options that its callers have, so all have the same.
_OPTIONS = {"error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
_HELPER_OPTIONS = _OPTIONS | {"pipeline_class": HELPER_COMPILER}


def inlined(function: Function) -> Function:
    """A small helper, compiled into its callers. Called from Python, it is plain Python."""
    return cast(Function, register_jitable(forceinline=True, **_HELPER_OPTIONS)(function))


def compiled(function: Function) -> Function:
    """A larger helper, compiled once. Called from Python, it is plain Python."""
    return cast(Function, register_jitable(forceinline=False, **_HELPER_OPTIONS)(function))


def recursive(function: Function) -> Function:
    """A helper that calls itself, which only a dispatcher can. Python cannot call it compiled."""
    return cast(
        Function,
        numba.njit(forceinline=False, no_cpython_wrapper=True, **_HELPER_OPTIONS)(function),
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
    cache files take the function's name, so a digest of all its sources goes into that name.
    """
    function.__qualname__ += f"_{source_digest(function)}"
    dispatcher = numba.njit(**_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        try:
            dispatcher._cache = Cache(function)
        except RuntimeError:
            warn_of_no_cache("no folder is writable")
    return cast(Function, dispatcher)


def variable(number: int) -> int:
    """A constant for which Numba does not compile a recursive function once more."""
    return cast(int, np.int64(number))
