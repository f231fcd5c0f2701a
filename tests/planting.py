"""Plant a fault in a copy of the source, wherever the sound code has moved and however it is named.

The sound code, an expression or some statements, is matched by its shape: a name in it may stand
for any one name. Of the places that match, the one that keeps the most names is taken. The faulty
code is then renamed in the same way, so it should use only the sound code's names.
"""

import ast
import shutil
from pathlib import Path
from textwrap import dedent

import lafayette

_NAME_FIELDS = ("id", "attr", "arg", "name")


def copy_of_package(folder):
    source, caches = Path(lafayette.__file__).parent, shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, folder / "lafayette", ignore=caches)


def plant(place, sound, faulty):
    """Replace the best match of `sound` in a file, or in any file of a folder."""
    (pattern, fault), matches = _parse(sound, faulty), []
    for file in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
        tree = ast.parse(file.read_text(encoding="utf-8"))
        for nodes, replace in _candidates(tree, pattern):
            names = {}
            if _same_shape(pattern, nodes, names):
                kept = sum(old == new for old, new in names.items())
                matches.append((kept, file, tree, replace, names))
    most = max((match[0] for match in matches), default=0)
    best = [match for match in matches if match[0] == most]
    assert len(best) == 1, f"{len(best)} places match {sound!r} equally well"
    _, file, tree, replace, names = best[0]
    replace(_renamed(fault, names))
    file.write_text(ast.unparse(tree), encoding="utf-8")


def _parse(*codes):
    """As expressions if all are, and else as lists of statements."""
    bodies = [ast.parse(dedent(code)).body for code in codes]
    if all(len(body) == 1 and isinstance(body[0], ast.Expr) for body in bodies):
        return [body[0].value for body in bodies]
    return bodies


def _candidates(tree, pattern):
    """Each node or run of statements, with a function that replaces it."""
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            if isinstance(value, ast.expr):
                yield value, lambda new, parent=parent, field=field: setattr(parent, field, new)
            elif isinstance(value, list):
                for start in range(len(value)):
                    at = slice(start, start + len(pattern)) if isinstance(pattern, list) else start
                    yield value[at], lambda new, value=value, at=at: value.__setitem__(at, new)


def _same_shape(pattern, code, names):
    if type(pattern) is not type(code):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, code, strict=False)
        return len(pattern) == len(code) and all(_same_shape(a, b, names) for a, b in pairs)
    if not isinstance(pattern, ast.AST):
        return pattern == code
    return all(
        names.setdefault((field, value), (field, getattr(code, field)))[1] == getattr(code, field)
        if field in _NAME_FIELDS
        else _same_shape(value, getattr(code, field), names)
        for field, value in ast.iter_fields(pattern)
    )


def _renamed(code, names):
    for root in code if isinstance(code, list) else [code]:
        for node in ast.walk(root):
            for field, value in ast.iter_fields(node):
                if field in _NAME_FIELDS and (field, value) in names:
                    setattr(node, field, names[field, value][1])
    return code
