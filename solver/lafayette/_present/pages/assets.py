"""The templates, styles and scripts that ship beside this module."""

from functools import cache
from importlib.resources import files


@cache
def asset(name: str) -> str:
    return files("lafayette._present.pages").joinpath(name).read_text(encoding="utf-8")
