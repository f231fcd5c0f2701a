"""Users' own functions and classes, which the shell names as ``module:name``."""

import importlib
import sys
import traceback
from collections.abc import Callable
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from lafayette._errors import InputError, quoted

Plugin = Callable[..., Any]

# What users' code may raise. Ctrl-C is not its fault.
FAILURES = (Exception, SystemExit)


def load_plugin(name: str, role: str) -> Plugin:
    """The function or class ``module:name``, or ``file.py:name``. Errors call it the `role`."""
    source, _, attribute = name.rpartition(":")
    where = f"{role} {quoted(name, 200)}"
    if not source or not attribute:
        raise InputError(f"{where}: write it as module:name, such as mine:choose for mine.py")
    try:
        module = _imported(source)
    except FAILURES as error:
        raise InputError(f"{where}: cannot import {source}: {failure(error)}") from error
    try:
        plugin = attrgetter(attribute)(module)
    except AttributeError:
        raise InputError(f"{where}: {module!r} has no {attribute}") from None
    if not callable(plugin):
        raise InputError(f"{where}: {attribute} is not a function or a class")
    return cast(Plugin, plugin)


def plugin_name(plugin: Plugin) -> str:
    """``module:name``. An object that can be called goes by the name of its class."""
    named = plugin if hasattr(plugin, "__qualname__") else type(plugin)
    return f"{named.__module__}:{named.__qualname__}"


def failure(error: BaseException) -> str:
    """What users' code raised, in one line, with the innermost place that is not ours."""
    words = f"{type(error).__name__}: {error}".removesuffix(": ")
    ours = (str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<frozen")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(ours):
            return f"{words} ({Path(frame.filename).name}, line {frame.lineno})"
    return words


def _imported(source: str) -> ModuleType:
    path = Path(source)
    folder, module = (path.parent, path.stem) if path.suffix == ".py" else (Path(), source)
    entry = str(folder.resolve())
    importlib.invalidate_caches()  # The file may have been written a moment ago.
    sys.path.insert(0, entry)
    try:
        return importlib.import_module(module)
    finally:
        # Last from now on: workers still find the module, and it hides no library.
        sys.path.remove(entry)
        if entry not in sys.path:
            sys.path.append(entry)
