"""Builds the kernel for the browser, as a WebAssembly library that Pyodide can load."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from lafayette._engine.loading import BROWSER_LIBRARY, machine_code
from lafayette._errors import SolverError
from lafayette._kernel.native import WEBASSEMBLY

# Zig's package is a way to get LLVM's linker from PyPI. Pyodide supplies the C library.
_LINK = "-m ziglang wasm-ld -shared --experimental-pic --export-dynamic --allow-undefined"


def kernel_files() -> dict[str, bytes]:
    """Return the files that our package needs in a browser, by their paths. Compile if need be."""
    code = machine_code(WEBASSEMBLY)
    with TemporaryDirectory(prefix="lafayette-") as scratch:
        Path(scratch, "kernel.o").write_bytes(code)
        command = [sys.executable, *_LINK.split(), "--strip-all", "kernel.o", "-o", BROWSER_LIBRARY]
        linked = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if linked.returncode:
            raise SolverError(f"the solver cannot be linked for the browser: {linked.stderr}")
        return {f"lafayette/_kernel/{BROWSER_LIBRARY}": Path(scratch, BROWSER_LIBRARY).read_bytes()}
