"""Compiles the kernel while the package is installed, so that running it never needs Numba."""

import runpy
import sysconfig
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class KernelHook(BuildHookInterface[Any]):
    """Puts the compiled kernel into a wheel, or beside the sources of an editable install."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        native = SimpleNamespace(
            **runpy.run_path(f"{self.root}/solver/lafayette/_kernel/native.py")
        )
        if version == "editable":
            _compile(native, native.usable_levels()[:1], native.FOLDER / "__pycache__")
            return
        # A wheel may be installed on another machine, so it has a kernel for each level of CPU.
        self._scratch = tempfile.TemporaryDirectory()
        for file in _compile(native, list(native.cpu_levels()), Path(self._scratch.name)):
            build_data["force_include"][str(file)] = f"lafayette/_kernel/{file.name}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")


def _compile(native: Any, levels: list[str], folder: Path) -> list[Path]:
    """Return the kernel's files for these levels of CPU, compiling them unless they are there."""
    files = [folder / native.file_name(level) for level in levels]
    if not all(file.exists() and native.machine_code(file.read_bytes()) for file in files):
        folder.mkdir(exist_ok=True)
        for file, content in zip(files, native.build(levels, lambda _: None), strict=True):
            file.write_bytes(content)
    return files
