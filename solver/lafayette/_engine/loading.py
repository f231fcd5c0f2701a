"""Finds the kernel's machine code, builds it if there is none, loads it and calls it."""

import ctypes
import mmap
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from lafayette._errors import InputError, SolverError
from lafayette._files import write_whole
from lafayette._kernel import native
from lafayette._kernel.context import Context

IS_PLAIN_PYTHON = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")
IS_BROWSER = sys.platform == "emscripten"
BROWSER_LIBRARY = "kernel.wasm"
"""The file in `_kernel/` that holds the kernel, in the static site's copy of the package."""

# Address space in MiB, as measured on Linux, with a margin. LLVM aborts when it runs out.
_TO_LOAD, _TO_BUILD = 250, 600

_loading = threading.Lock()


class KernelError(Exception):
    """The kernel raised an exception, as it does when the checker refuses a verdict."""


def call(name: str, ctx: Context, *numbers: int) -> int:
    """Call a function of `_kernel/entries.py` by its name, without the GIL."""
    if IS_PLAIN_PYTHON:
        from lafayette._kernel import entries

        try:
            return int(getattr(entries, name)(ctx, *numbers))
        except ValueError as error:
            raise KernelError from error
    # Numba's convention: the result and any exception go to pointers, and 0 means success.
    result = (ctypes.c_int64 * 2)()
    address = ctypes.addressof(result)
    if _entry_point(name, 1 + len(numbers))(address, address + 8, ctypes.addressof(ctx), *numbers):
        raise KernelError
    return int(result[0])


def load() -> None:
    """Load the kernel if this process has not yet done so, building it first if need be."""
    if not IS_PLAIN_PYTHON:
        with _loading:
            _linker()


@cache
def _entry_point(name: str, count: int) -> Any:
    pointers, integers = [ctypes.c_void_p] * 3, [ctypes.c_int64] * (count - 1)
    prototype = ctypes.CFUNCTYPE(ctypes.c_int32, *pointers, *integers)
    if IS_BROWSER:
        return prototype((f"{name}_{count}", _browser_library()))
    with _loading:
        address = _linker().get_function_address(f"{name}_{count}")
    if not address:
        raise TypeError(f"the kernel has no entry point {name} with {count} arguments")
    return prototype(address)


@cache
def _browser_library() -> ctypes.CDLL:
    """Load the kernel into Pyodide. It must first be copied out of the package's zip file."""
    from pkgutil import get_data

    copy = Path(BROWSER_LIBRARY).resolve()
    copy.write_bytes(get_data("lafayette._kernel", BROWSER_LIBRARY) or b"")
    return ctypes.CDLL(str(copy))


@cache
def _linker() -> Any:
    """Put the kernel into memory. llvmlite links it, so the system needs no linker."""
    _require_room(_TO_LOAD, "loading the solver")
    from llvmlite import binding

    code = machine_code()
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_triple(binding.get_process_triple()).create_target_machine()
    # llvmlite's memory manager keeps the sections together, as the small code model requires.
    linker = binding.create_mcjit_compiler(binding.parse_assembly(""), machine, use_lmm=True)
    linker.add_object_file(binding.ObjectFileRef.from_data(code))
    linker.finalize_object()
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(linker))  # A search may outlast the interpreter.
    return linker


def machine_code(target: str | None = None) -> bytes:
    """Return the kernel's object file, by default for this machine. Build it if none is stored."""
    target = target or native.usable_levels()[0]
    name = native.file_name(target)
    if code := _stored(name):
        return code
    with _one_builder(name):
        return _stored(name) or _built(name, target)


def _cache_folders() -> list[Path]:
    """Return the folders in which a built kernel may be kept, in order of preference."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    places = [os.environ.get("NUMBA_CACHE_DIR"), native.FOLDER / "__pycache__"]
    places.append(None if home.startswith("~") else Path(home, "lafayette"))
    return [Path(place) for place in places if place]


def _stored(name: str) -> bytes | None:
    for folder in (native.FOLDER, *_cache_folders()):
        with suppress(OSError):
            if code := native.machine_code((folder / name).read_bytes()):
                return code
    return None


def _in_first_writable(act: Callable[[Path], object]) -> bool:
    for folder in _cache_folders():
        with suppress(OSError, NotImplementedError):
            folder.mkdir(parents=True, exist_ok=True)
            act(folder)
            return True
    return False


@contextmanager
def _one_builder(name: str) -> Iterator[None]:
    """Wait for any other process that builds this file. Without locks, both build it."""
    from filelock import FileLock, Timeout

    def lock(folder: Path) -> None:
        turn = FileLock(folder / f"{name}.lock")
        try:
            held.enter_context(turn.acquire(timeout=0))
        except Timeout:
            print("Waiting for another process to build the solver.", file=sys.stderr)
            held.enter_context(turn.acquire())

    with ExitStack() as held:
        _in_first_writable(lock)
        yield


def _built(name: str, target: str) -> bytes:
    _require_room(_TO_BUILD, "building the solver")
    shown: int | None = None  # Nothing is said until the compiler is known to work.

    def report(percent: int) -> None:
        nonlocal shown
        if shown is None:
            shown = 0
            print("Building the solver, once:", end="", file=sys.stderr, flush=True)
        if percent >= shown + 10:
            shown = percent - percent % 10
            print(f" {shown}%", end="", file=sys.stderr, flush=True)

    try:
        (content,) = native.build([target], report)
    except native.BuildError as error:
        raise SolverError(f"the solver cannot be built: {error}") from None
    finally:
        if shown is not None:
            print(file=sys.stderr)
    if not _in_first_writable(lambda folder: write_whole(folder / name, content)):
        advice = "set NUMBA_CACHE_DIR to a folder that can be written"
        print(f"lafayette: cannot keep the solver for next time; {advice}", file=sys.stderr)
    return native.machine_code(content) or b""


def has_room(mebibytes: int) -> bool:
    """Return whether this much address space is left. `ulimit -v` caps it."""
    try:
        mmap.mmap(-1, mebibytes << 20).close()
    except OSError:
        return False
    return True


def _require_room(mebibytes: int, purpose: str) -> None:
    if not has_room(mebibytes):
        raise InputError(
            f"memory: {purpose} takes {mebibytes} MiB, and this process has less left; "
            f"raise its limit (ulimit -v)"
        )
