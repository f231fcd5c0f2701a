"""Users' own functions and classes: loading them by name, and telling one from another."""

import copyreg
import dis
import hashlib
import importlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, Self, cast

from lafayette._errors import InputError, quoted

UserCallable = Callable[..., Any]

# What users' code may raise. Ctrl-C is not its fault.
FAILURES = (Exception, SystemExit)

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_LIBRARIES = (f"{Path(os.__file__).parent}{os.sep}", f"{Path(__file__).parent}{os.sep}", "<frozen")
_CLASS_TRIVIA = {"__module__", "__doc__", "__firstlineno__", "__slotnames__", "__annotations__"}


class Plugin(str):
    """A user's policy or player. It is its name, ``module:name``, and is imported on first use."""

    role = "function"
    """What errors call it."""

    imported_as: str | None = None
    """The name that it was loaded by, unless it was given as an object."""

    _imports: "_Imports | None" = None

    @cached_property
    def function(self) -> UserCallable:
        function = load_plugin(self, self.role)
        self.imported_as, self._imports = str(self), _importer.imports
        return function

    @property
    def is_loaded(self) -> bool:
        return "function" in vars(self)

    def loaded(self) -> Self:
        """Import it and take its digest now, before another's modules take the place of its own."""
        _ = self.digest
        return self

    def renamed(self, name: str) -> Self:
        """The same code under another name."""
        twin = type(self)(name)
        vars(twin).update(vars(self.loaded()))
        return twin

    def prepare(self) -> None:
        """Put its own modules back in place, and its own folder for what it has yet to import."""
        if self._imports:
            _importer.turn_to(self._imports)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_imports": None}

    @cached_property
    def digest(self) -> str:
        """A digest of the code and data that it uses, which ties stored results to them."""
        found = _Survey(self.function).digest
        return _before_running.get(found, found)

    def has_run(self) -> None:
        """Note that its data is as its own calls left it. A cache or a counter is no edit."""
        _before_running[_Survey(self.function).digest] = self.digest

    def modules(self) -> list[ModuleType]:
        """The imported modules of the user's that it uses."""
        return [sys.modules[name] for name in _Survey(self.function).modules if name in sys.modules]

    def __eq__(self, other: object) -> bool:
        """Two lambdas have one name, and must not pass for each other in a cache."""
        if not (is_alike := str.__eq__(self, other) is True) or self is other:
            return is_alike
        if isinstance(other, Plugin) and self.is_loaded and other.is_loaded:
            return self.function is other.function or self.digest == other.digest
        return True

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


_before_running: dict[str, str] = {}


def own_code(given: str | UserCallable, role: str) -> Plugin:
    """The `Plugin` for ``module:name`` or for a callable."""
    if isinstance(given, Plugin):
        return given
    code = Plugin(given if isinstance(given, str) else plugin_name(given))
    code.role = role
    if not isinstance(given, str):
        code.function = given
    return code


def load_plugin(name: str, role: str) -> UserCallable:
    """The function or class ``module:name``, or ``file.py:name``. Errors call it the `role`."""
    source, _, attribute = name.rpartition(":")
    where = f"{role} {quoted(str(name), 200)}"
    if not source or not attribute:
        raise InputError(f"{where}: write it as module:name, such as mine:choose for mine.py")
    try:
        module = _importer.module(source)
    except FAILURES as error:
        raise InputError(f"{where}: cannot import {source}: {failure(error)}") from error
    try:
        plugin = attrgetter(attribute)(module)
    except AttributeError:
        raise InputError(f"{where}: {module!r} has no {attribute}") from None
    if not callable(plugin):
        raise InputError(f"{where}: {attribute} is not a function or a class")
    return cast(UserCallable, plugin)


def plugin_name(plugin: UserCallable) -> str:
    """``module:name``. An object goes by the name of its class, and a partial shows its values."""

    def shown(value: object) -> str:
        return quoted(value, 20) if type(value) in _PLAIN else "..."

    if isinstance(plugin, partial):
        keywords = (f"{name}={shown(value)}" for name, value in plugin.keywords.items())
        return f"{plugin_name(plugin.func)}({', '.join([*map(shown, plugin.args), *keywords])})"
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


class _Imports:
    """The modules that have come from one folder, and what their files held then."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self.contents: dict[Path, bytes] = {}


class _Importer:
    """Imports from one folder at a time, so that two folders may have modules of one name.

    Python would keep the first for good. It would also keep a module whose file was edited.
    """

    def __init__(self) -> None:
        self.imports: _Imports | None = None
        self._others: set[str] = set()  # The modules that were there before the folder's.
        self._added_to_path = False

    def module(self, source: str) -> ModuleType:
        path, known = Path(source), self.imports
        folder = (path.parent if path.suffix == ".py" else Path()).resolve()
        is_edited = known and any(_content(file) != old for file, old in known.contents.items())
        if not known or known.folder != folder or is_edited:
            self.turn_to(_Imports(folder))
        importlib.invalidate_caches()  # The file may have been written a moment ago.
        name = _name_for(path) if path.suffix == ".py" else source
        # Cached bytecode would hide an edit that keeps a file's size, within one second.
        writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.path.insert(0, str(folder))
        try:
            if path.suffix == ".py" and name not in sys.modules:
                _run_file(name, folder / path.name)
            return importlib.import_module(name)
        finally:
            sys.path.remove(str(folder))
            sys.dont_write_bytecode = writes_none
            self._note_modules()

    def turn_to(self, imports: _Imports) -> None:
        """Take the last folder's modules out of Python's sight, and put these in."""
        if imports is self.imports:
            return
        if self.imports:
            self._note_modules()
            for name in self.imports.modules:
                sys.modules.pop(name, None)
            if self._added_to_path and str(self.imports.folder) in sys.path:
                sys.path.remove(str(self.imports.folder))
        self.imports, self._others = imports, set(sys.modules)
        sys.modules.update(imports.modules)
        self._added_to_path = str(imports.folder) not in sys.path
        if self._added_to_path:  # Last, so that it serves later imports and hides no library.
            sys.path.append(str(imports.folder))

    def _note_modules(self) -> None:
        imports = self.imports
        assert imports
        for name in sys.modules.keys() - self._others:
            if (file := _file_of(sys.modules[name])) and not _is_library(file):
                path, package = Path(file), imports.folder / name.partition(".")[0]
                if path.parent == imports.folder or path.is_relative_to(package):
                    imports.modules[name] = sys.modules[name]
                    imports.contents.setdefault(path, _content(path))


_importer = _Importer()


def _name_for(file: Path) -> str:
    """The name to import a file under: its own, unless that is another module's."""
    if file.stem.isidentifier():
        with suppress(ValueError):
            spec = importlib.util.find_spec(file.stem)
            if not spec or (spec.origin and Path(spec.origin).resolve() == file.resolve()):
                return file.stem
    return f"_{hashlib.sha256(bytes(file.resolve())).hexdigest()[:8]}"


def _run_file(name: str, file: Path) -> None:
    code = compile(file.read_bytes(), file, "exec", dont_inherit=True)
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        exec(code, vars(module))
    except BaseException:
        del sys.modules[name]
        raise


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _file_of(module: object) -> str | None:
    return cast(str | None, getattr(module, "__dict__", {}).get("__file__"))


def _is_library(file: str) -> bool:
    return file.startswith(_LIBRARIES) or "site-packages" in file or "dist-packages" in file


class _Survey:
    """Follows a callable to all the code and data that it refers to, but not into libraries.

    The digest does not change with comments, line numbers or functions that it never uses.
    """

    def __init__(self, root: object) -> None:
        inner = root.func if isinstance(root, partial) else root
        package = str(getattr(inner, "__module__", "")).partition(".")[0]
        # The user's own package may be installed among the libraries.
        self._package = None if package in {*sys.stdlib_module_names, "lafayette"} else package
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[int, object]] = {}
        self.digest = self._digest_of(root)[:16]

    def _digest_of(self, root: object) -> str:
        digest, waiting = hashlib.sha256(), [root]
        while waiting:
            item = waiting.pop()
            if type(item) in _PLAIN:
                digest.update(f"{hex(item) if type(item) is int else item!a},".encode())
            elif id(item) in self._seen:
                digest.update(b"@%d," % self._seen[id(item)][0])
            else:
                if type(item) not in (tuple, frozenset):  # Whether these are shared is chance.
                    self._seen[id(item)] = len(self._seen), item
                parts = list(self._parts(item))
                digest.update(b"(%d," % len(parts))
                waiting += parts
        return digest.hexdigest()

    def _parts(self, item: Any) -> Iterator[object]:
        if type(item) in (tuple, list):
            yield from item
        elif type(item) is dict:
            yield from item.items()
        elif type(item) in (set, frozenset):  # Their order differs from process to process.
            yield from sorted(map(self._digest_of, sorted(item, key=repr)))
        elif isinstance(item, CodeType):
            yield from (item.co_code, item.co_consts, item.co_names)
        elif isinstance(item, FunctionType):
            yield from self._of_function(item)
        elif isinstance(item, ModuleType):
            if self._is_own(item.__name__, _file_of(item)):
                yield from (pair for pair in vars(item).items() if not pair[0].startswith("__"))
            else:
                yield item.__name__
        elif isinstance(item, type):
            module = sys.modules.get(item.__module__)
            yield item.__qualname__
            if not module or self._is_own(item.__module__, _file_of(module)):
                yield item.__bases__
                yield from (pair for pair in vars(item).items() if pair[0] not in _CLASS_TRIVIA)
        else:
            yield from self._of_object(item)

    def _of_function(self, function: FunctionType) -> Iterator[object]:
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It is not yet set.
                yield cell.cell_contents
        known = function.__globals__
        if not self._is_own(known.get("__name__", ""), function.__code__.co_filename):
            yield function.__qualname__
            return
        yield from (function.__code__, function.__defaults__, function.__kwdefaults__)
        yield vars(function)
        for step in _instructions(function.__code__):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME") and step.argval in known:
                yield known[step.argval]
            elif step.opname == "IMPORT_NAME":
                with suppress(ImportError, ValueError):
                    spec = importlib.util.find_spec(step.argval)
                    if spec and spec.origin and not _is_library(spec.origin):
                        yield _content(Path(spec.origin))

    def _of_object(self, item: Any) -> Iterator[object]:
        kind, name = type(item), str(getattr(item, "__name__", ""))
        home = sys.modules.get(str(getattr(item, "__module__", "") or "random"))
        if hasattr(kind, "__wrapped__") or "__wrapped__" in getattr(item, "__dict__", ()):
            yield item.__wrapped__  # A static method, a cache or a compiled function.
        elif getattr(home, name, None) is item and _is_library(_file_of(home) or "<frozen"):
            yield name  # Such as `random.choice`, whose generator is no part of the user's code.
        elif isinstance(item, MethodType):
            yield from (item.__func__, item.__self__)
        elif isinstance(item, property):
            yield item.fget
        elif isinstance(item, cached_property):
            yield item.func
        else:
            try:
                reduce = copyreg.dispatch_table.get(kind)
                state = reduce(item) if reduce else item.__reduce_ex__(2)
                parts = [list(part) if isinstance(part, Iterator) else part for part in state]
            except Exception:  # It cannot be copied, as a lock or an open file cannot.
                parts = [kind]
            yield from parts

    def _is_own(self, module: str, file: str | None) -> bool:
        is_own = module.partition(".")[0] in ("__main__", self._package) or (
            file is not None and not _is_library(file)
        )
        if is_own:
            self.modules.add(module)
        return is_own


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
