"""The compiler. Only this package imports Numba, and only in a process of its own."""

NUMBA_SERIES = "0.68"  # The build uses Numba's private parts. pyproject.toml has the same bound.

try:
    from numba import __version__ as _found
except ImportError:
    _found = "none"
if not _found.startswith(f"{NUMBA_SERIES}."):
    raise SystemExit(
        f"no compiled copy matches its sources, and compiling needs Numba {NUMBA_SERIES} "
        f"(found: {_found}). Install the package again, as with `pip install -e .` in your clone. "
        f'With `pip install -e ".[dev]"` it is compiled whenever the sources change'
    )
