"""The kernel as one file of machine code: its name, its content, and how to have it built.

The file is an object file and then that file's SHA-256. The wheel's build runs this module by
itself, so it imports nothing of ours, and little else until a kernel is needed.
"""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

FOLDER = Path(__file__).parent
SOURCES = {
    path.relative_to(FOLDER.parent).as_posix(): path.read_bytes()
    for path in [FOLDER.parent / "checker.py", *sorted(FOLDER.glob("**/[a-z_]*.py"))]
}
"""Read once. The name and the machine code both come from this copy, whatever happens on disk."""

# Code is built for a level of CPU, never for one model. Each needs these features, best first.
_X86_LEVELS = {
    "x86-64-v3": "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse4.2 xsave",
    "x86-64": "",
}
_CHECKSUM = 32  # Bytes.


class BuildError(RuntimeError):
    """The kernel could not be compiled."""


def cpu_levels() -> dict[str, str]:
    """The levels of CPU of this machine's architecture, best first, with their features."""
    from llvmlite import binding

    return _X86_LEVELS if binding.get_process_triple().startswith("x86_64") else {"generic": ""}


def usable_levels() -> list[str]:
    """The levels that this machine can run, best first."""
    from llvmlite import binding

    features = binding.get_host_cpu_features()
    return [name for name, needs in cpu_levels().items() if all(map(features.get, needs.split()))]


def file_name(level: str) -> str:
    """The name of the file for these sources, this system and this level of CPU."""
    from llvmlite import binding

    digest = _checksum(repr(SOURCES).encode()).hex()[:20]
    system = "-".join(binding.get_process_triple().split("-")[::2]).rstrip("0123456789.")
    return f"kernel-{digest}-{system}-{level}.bin"


def machine_code(content: bytes) -> bytes | None:
    """The object file in a kernel's file, or None if it is damaged. That might still run."""
    code = content[:-_CHECKSUM]
    return code if _checksum(code) == content[-_CHECKSUM:] else None


def build(levels: Sequence[str], report: Callable[[int], None]) -> list[bytes]:
    """The content of the file for each level. `report` is told the percentage done.

    Numba runs in a process of its own, on a copy of `SOURCES`.
    """
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(prefix="lafayette-") as scratch:
        folder = Path(scratch)
        for name, source in (SOURCES | {"__init__.py": b""}).items():
            (path := folder / "lafayette" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(source)
        variables = {n: value for n, value in os.environ.items() if not n.startswith("NUMBA_")}
        variables["PYTHONPATH"] = os.pathsep.join([scratch, *map(os.path.abspath, sys.path)])
        variables["OPENBLAS_NUM_THREADS"] = "1"
        command = [sys.executable, "-B", "-m", "lafayette._kernel.build", *levels]
        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(
                command,
                cwd=folder,
                env=variables,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                process_group=0,  # Ctrl-C is ours. Without us, it ends at its next report.
            ) as compiler,
        ):
            try:
                for line in compiler.stdout or ():
                    report(int(line))
            except BaseException:
                compiler.kill()
                raise
        if compiler.returncode:
            said = (folder / "log").read_text(errors="replace")[-4000:].strip()
            raise BuildError(said or f"the compiler ended with status {compiler.returncode}")
        codes = [(folder / f"{level}.o").read_bytes() for level in levels]
    return [code + _checksum(code) for code in codes]


def _checksum(content: bytes) -> bytes:
    import hashlib

    return hashlib.sha256(content).digest()
