"""Runs in Pyodide under Node.js while the site is built, and writes the site's `python.zip`.

The archive holds the standard library and our package. Each module that the table imports is
stored as bytecode, since compiling those would be most of the table's start-up time.
"""

import sys
from importlib import import_module

# Large parts that a card game does not need, left out unless the table turns out to import them.
_UNNEEDED = (
    *("lafayette/_cli/", "lafayette/_jobs/", "lafayette/_store/", "lafayette/testing/"),
    *("_pyrepl/", "email/", "http/", "multiprocessing/", "unittest/", "wsgiref/", "xml"),
    *("_pydatetime", "_pydecimal", "_pyio", "doctest", "imaplib", "mailbox", "pdb", "pydoc"),
    *("encodings/cp", "encodings/iso", "encodings/koi", "encodings/mac"),
)


def write_archive(standard_library: str, package: str, archive: str) -> None:
    """Merge two zip files of sources into `archive`."""
    sys.path.insert(0, package)
    import_module("lafayette._web.site.inside")
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}

    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    with ZipFile(archive, "w") as merged:
        for path in (standard_library, package):
            with ZipFile(path) as sources:
                for name in sorted(sources.namelist()):
                    content = sources.read(name)
                    if f"{path}/{name}" in imported:
                        name, content = f"{name}c", _bytecode(name, content)
                    elif name.startswith(_UNNEEDED):
                        continue
                    merged.writestr(ZipInfo(name), content, ZIP_DEFLATED, compresslevel=9)


def _bytecode(name: str, source: bytes) -> bytes:
    """Return the content of a `.pyc` file that needs no source beside it (PEP 552)."""
    import marshal
    from importlib.util import MAGIC_NUMBER, source_hash

    unchecked_hash = (1).to_bytes(4, "little")
    optimize = 0 if name.startswith("lafayette/") else 2  # Level 2 drops docstrings and asserts.
    code = compile(source, name, "exec", dont_inherit=True, optimize=optimize)
    return MAGIC_NUMBER + unchecked_hash + source_hash(source) + marshal.dumps(code)
