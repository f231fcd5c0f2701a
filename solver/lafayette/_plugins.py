"""Loads a user's own policy or player, and gives it a name that is safe to show to others."""

import hashlib
import importlib
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any, Self, cast

from lafayette._errors import InputError, quoted

UserCallable = Callable[..., Any]

# What users' code may raise. Ctrl-C is not its fault.
FAILURES = (Exception, SystemExit)

PLUGIN_FILES: set[str] = set()
"""The files of plugins that are no longer in `sys.modules`. No output may replace one."""

_LIBRARIES = (f"{Path(os.__file__).parent}/", f"{Path(__file__).parent}/")


class Plugin(str):
    """A user's policy or player, which is imported on first use.

    As a string it is its name, ``module:name``, without any folder that `shareable` would drop.
    """

    role = "function"
    """What error messages call it."""

    source: str
    """The name as the user gave it, which may hold a private path."""

    _imports: "_Imports | None" = None

    def __new__(cls, source: str) -> Self:
        plugin = super().__new__(cls, shareable(source))
        plugin.source = str(source)
        return plugin

    @cached_property
    def function(self) -> UserCallable:
        """The function or class. Each `Plugin` imports its file afresh, so an edit takes effect."""
        function, self._imports = _import(self.source, self.role)
        return function

    @property
    def is_loaded(self) -> bool:
        return "function" in vars(self)

    @property
    def was_imported(self) -> bool:
        """Whether it was loaded from its name, rather than given as a Python object."""
        return self._imports is not None

    @property
    def is_importable(self) -> bool:
        """Whether its name could be typed in a command, as that of a lambda could not."""
        return bool(re.fullmatch(r"(?!__main__:).+:[\w.]+", self.source))

    def loaded(self) -> Self:
        """Import it now, so that a wrong name is refused before any work is done."""
        _ = self.function
        return self

    def activate(self) -> None:
        """Make its folder the one in which its later imports are looked up."""
        if self._imports:
            self._imports.activate()

    def ready(self) -> UserCallable:
        """Return the function for a call, in which an import must look in its own folder."""
        function = self.function
        if self._imports is not _Imports.active:
            self.activate()
        return function

    def same_source(self, other: object) -> bool:
        """Whether both name one function of one file, perhaps by different paths."""
        return isinstance(other, Plugin) and (
            os.path.realpath(self.source) == os.path.realpath(other.source)
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_imports": None}

    def __eq__(self, other: object) -> bool:
        """Compare more than the names, so that two lambdas never pass for each other in a cache."""
        if not isinstance(other, Plugin):
            return str(self) == other
        if self.is_loaded and other.is_loaded and self.function != other.function:
            return False
        return self.source == other.source

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def own_code(given: str | UserCallable, role: str) -> Plugin:
    """Return the `Plugin` for ``module:name``, ``file.py:name`` or a callable."""
    if isinstance(given, Plugin):
        return given
    plugin = Plugin(given if isinstance(given, str) else plugin_name(given))
    plugin.role = role
    if not isinstance(given, str):
        plugin.function = given
    return plugin


def plugin_name(function: UserCallable) -> str:
    """Return ``module:name``. An object is named for its class, and a partial shows its values."""

    def shown(value: object) -> str:
        is_plain = isinstance(value, int | float | str | None) and "/" not in quoted(value, 999)
        return quoted(value, 20) if is_plain else "..."

    if isinstance(function, partial):
        keywords = (f"{name}={shown(value)}" for name, value in function.keywords.items())
        return f"{plugin_name(function.func)}({', '.join([*map(shown, function.args), *keywords])})"
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def shareable(path: str) -> str:
    """Return a path as others may see it: just its last part, if it leaves the current folder."""
    return Path(path).name if path.startswith("/") or ".." in path.split("/") else str(path)


def distinct_name(plugin: Plugin, others: Iterable[object]) -> str:
    """Return a plugin's name, with as much of its folder as tells it from the `others`."""
    namesakes = (other for other in others if isinstance(other, Plugin) and other == str(plugin))
    paths = {os.path.realpath(each.source) for each in (plugin, *namesakes)}
    if len(paths) == 1:
        return str(plugin)
    return os.path.relpath(os.path.realpath(plugin.source), os.path.commonpath(paths))


def failure(error: BaseException) -> str:
    """Describe what a user's code raised in one line, with the innermost place that is not ours."""
    words = f"{type(error).__name__}: {error}".removesuffix(": ")
    ours = (str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<frozen")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith(ours):
            return f"{words} ({Path(frame.filename).name}, line {frame.lineno})"
    return words


def users_modules() -> dict[str, ModuleType]:
    """Return the imported modules that are neither installed libraries nor ours."""
    return {
        name: module
        for name, module in sys.modules.copy().items()
        if (file := getattr(module, "__dict__", {}).get("__file__"))
        and not file.startswith(_LIBRARIES)
        and "site-packages" not in file
        and "dist-packages" not in file
    }


def _import(name: str, role: str) -> tuple[UserCallable, "_Imports"]:
    source, _, attribute = name.rpartition(":")
    where = f"{role} {quoted(name, 200)}"
    if not source or not attribute:
        raise InputError(f"{where}: write it as module:name, such as mine:choose for mine.py")
    imports = _Imports(Path(source).parent if source.endswith(".py") else Path())
    try:
        module = imports.module(source)
    except FAILURES as error:
        raise InputError(f"{where}: cannot import {source}: {failure(error)}") from error
    try:
        function = attrgetter(attribute)(module)
    except AttributeError:
        raise InputError(f"{where}: {module!r} has no {attribute}") from None
    if not callable(function):
        raise InputError(f"{where}: {attribute} is not a function or a class")
    return cast(UserCallable, function), imports


class _Imports:
    """The modules that one plugin has imported from its folder.

    Only one plugin's are in `sys.modules` at a time. Otherwise Python would give a second
    ``bot.py``, or a helper beside it, the module of the first.
    """

    active: "_Imports | None" = None

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._modules: dict[str, ModuleType] = {}
        self._already_there: set[str] = set()

    def module(self, source: str) -> ModuleType:
        """Import a module by its name, or a file by its path."""
        self.activate()
        importlib.invalidate_caches()  # The file may have been written a moment ago.
        # Cached bytecode would hide an edit that keeps a file's size, within one second.
        writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.path.insert(0, str(self._folder))
        try:
            if source.endswith(".py"):
                return _run_file(self._folder / Path(source).name)
            return importlib.import_module(source)
        finally:
            sys.path.remove(str(self._folder))
            sys.dont_write_bytecode = writes_none

    def activate(self) -> None:
        if _Imports.active:
            _Imports.active._put_away()
        _Imports.active, self._already_there = self, set(sys.modules)
        sys.modules.update(self._modules)
        sys.path.append(f"{self._folder}/")  # Last, so that it hides no library.

    def _put_away(self) -> None:
        packages = set()
        for name, module in users_modules().items():
            file, package = Path(str(module.__file__)), name.partition(".")[0]
            if file.parent == self._folder or file.is_relative_to(self._folder / package):
                packages.add(package)
                PLUGIN_FILES.add(str(file))
        packages -= self._already_there
        for name in [name for name in sys.modules.copy() if name.partition(".")[0] in packages]:
            self._modules[name] = sys.modules.pop(name)
        with suppress(ValueError):
            sys.path.remove(f"{self._folder}/")


def _run_file(file: Path) -> ModuleType:
    """Import a file under its own name, or under a made-up one if that is another module's."""
    name = file.stem
    is_free = name.isidentifier() and name not in sys.modules
    found = importlib.util.find_spec(name) if is_free else None
    if not found or found.origin != str(file):
        name = f"_{hashlib.sha256(bytes(file)).hexdigest()[:8]}"
    code = compile(file.read_bytes(), file, "exec", dont_inherit=True)
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    exec(code, vars(module))
    return module
