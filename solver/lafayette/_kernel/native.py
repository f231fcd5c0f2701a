"""The compiled kernel as a file: its name, its content, and how to have it built.

The file is an object file followed by that file's SHA-256. The install's build hook runs this
module by itself, so it imports nothing of ours, and little else until a kernel is needed.
"""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO

FOLDER = Path(__file__).parent
SOURCES = {
    path.relative_to(FOLDER.parent).as_posix(): path.read_bytes()
    for pattern in ("checker.py", "_kernel/**/[a-z_]*.py")
    for path in sorted(FOLDER.parent.glob(pattern))
}
"""The kernel's sources, read once, so that a later edit cannot make its name and code disagree."""

WEBASSEMBLY = "wasm32"
"""The target for a browser. Every other target is a level of this machine's kind of CPU."""

# Code is built for a level of CPU, never for one model. Each needs these features, best first.
_X86_LEVELS = {
    "x86-64-v3": "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse4.2 xsave",
    "x86-64": "",
}
_CHECKSUM_BYTES = 32


class BuildError(RuntimeError):
    """The kernel could not be compiled."""


def cpu_levels() -> dict[str, str]:
    """Return the levels of CPU of this machine's architecture, best first, with their features."""
    from llvmlite import binding

    return _X86_LEVELS if binding.get_process_triple().startswith("x86_64") else {"generic": ""}


def usable_levels() -> list[str]:
    """Return the levels of CPU whose code this machine can run, best first."""
    from llvmlite import binding

    features = binding.get_host_cpu_features()
    return [name for name, needs in cpu_levels().items() if all(map(features.get, needs.split()))]


def file_name(target: str) -> str:
    """Return the name of the file for these sources, this system and this target."""
    from llvmlite import binding

    sources = b"\0".join(name.encode() + b"\0" + source for name, source in SOURCES.items())
    system = "-".join(binding.get_process_triple().split("-")[::2]).rstrip("0123456789.")
    return f"kernel-{_checksum(sources).hex()[:20]}-{system}-{target}.bin"


def machine_code(content: bytes) -> bytes | None:
    """Return the object file inside a kernel's file, or None if it is damaged."""
    code = content[:-_CHECKSUM_BYTES]
    return code if _checksum(code) == content[-_CHECKSUM_BYTES:] else None


def build(targets: Sequence[str], report: Callable[[int], None]) -> list[bytes]:
    """Compile the kernel, and return its file's content for each target.

    `report` is told the percentage done. Numba runs in a process of its own. The temporary files
    have no names, so nothing is left behind however either process ends.
    """
    import subprocess
    from tempfile import TemporaryFile

    with TemporaryFile() as archive, TemporaryFile() as output, TemporaryFile() as log:
        _write_sources(archive)
        import_path = [f"/dev/fd/{archive.fileno()}", *map(os.path.abspath, sys.path)]
        variables = {n: value for n, value in os.environ.items() if not n.startswith("NUMBA_")}
        variables |= {"PYTHONPATH": os.pathsep.join(import_path), "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-B", "-P", "-m", "lafayette._kernel.build"]
        with subprocess.Popen(
            [*command, str(output.fileno()), *targets],
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[archive.fileno(), output.fileno()],
            process_group=0,  # Only we get Ctrl-C. If we are gone, it ends at its next report.
        ) as compiler:
            try:
                for line in compiler.stdout or ():
                    report(int(line))
            except BaseException:
                compiler.kill()
                raise
        if compiler.returncode:
            log.seek(0)
            said = log.read().decode(errors="replace")[-4000:].strip()
            raise BuildError(said or f"the compiler ended with status {compiler.returncode}")
        output.seek(0)
        codes = [bytes.fromhex(line.decode()) for line in output]
    return [code + _checksum(code) for code in codes]


def _write_sources(file: IO[bytes]) -> None:
    """Write `SOURCES` as a zip file from which Python can import the kernel."""
    from zipfile import ZipFile

    with ZipFile(file, "w") as archive:
        for name, source in (SOURCES | {"__init__.py": b""}).items():
            archive.writestr(f"lafayette/{name}", source)
    file.flush()


def _checksum(content: bytes) -> bytes:
    import hashlib

    return hashlib.sha256(content).digest()
