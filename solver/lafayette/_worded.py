"""Lets a result print itself, although its words are written in a layer above it."""

from pkgutil import resolve_name
from typing import ClassVar


class Worded:
    """A result whose `str` is its command's text, and whose `repr` is the figure that matters.

    With ``_words = "estimates:stats"`` these come from `stats_text` and `stats_repr` in
    ``_present/estimates.py``, which is imported when the result is first printed.
    """

    _words: ClassVar[str]

    def __str__(self) -> str:
        return str(resolve_name(f"lafayette._present.{self._words}_text")(self))

    def __repr__(self) -> str:
        return str(resolve_name(f"lafayette._present.{self._words}_repr")(self))
