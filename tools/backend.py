"""Hatchling's build backend, with the kernel compiled into every wheel but an editable one."""

import runpy
import sysconfig
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling.build import (
    build_editable,
    build_sdist,
    build_wheel,
    get_requires_for_build_editable,
)
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

__all__ = [
    "build_editable",
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_editable",
    "get_requires_for_build_wheel",
]


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    """The compiler, which an editable install does not need until its first use."""
    project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [name for name in project["dependencies"] if name.startswith("numba")]


class KernelHook(BuildHookInterface[Any]):
    """Adds a kernel for each level of CPU, since a wheel may be installed on another machine."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        native = runpy.run_path(f"{self.root}/solver/lafayette/_kernel/native.py")
        levels, self._scratch = list(native["cpu_levels"]()), tempfile.TemporaryDirectory()
        for level, content in zip(levels, native["build"](levels, lambda _: None), strict=True):
            file = Path(self._scratch.name, native["file_name"](level))
            file.write_bytes(content)
            build_data["force_include"][str(file)] = f"lafayette/_kernel/{file.name}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
