"""Helpers that are compiled only as far as a caller needs to link them in.

Numba optimises each function together with all that it calls, and makes machine code of it, though
Python never calls a helper. For a deep tree of small ones, that is much of the time.
"""

from typing import Any

from numba.core import codegen, compiler


class _Unloaded:
    """A code generator, as a library that is never loaded sees it."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def __getattr__(self, name: str) -> Any:
        return getattr(self._generator, name)

    def _add_module(self, module: Any) -> None:
        """It gets no machine code,"""

    def set_env(self, name: str, environment: Any) -> None:
        """and so has no place for Python objects."""


class _HelperLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """The entry point is optimised, once, with all of its helpers."""

    def _finalize_specific(self) -> None:
        """There is nothing to load."""

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _HelperCompiler(compiler.Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        generator = _Unloaded(self.state.targetctx.codegen())
        self.state.library = _HelperLibrary(generator, "helper")
        return super().define_pipelines()


# These are Numba's inner workings. Where they have changed, we compile in its own, slower way.
_IS_KNOWN = all(
    hasattr(original, name)
    for ours, original in (
        (_Unloaded, codegen.JITCPUCodegen),
        (_HelperLibrary, codegen.JITCodeLibrary),
    )
    for name in vars(ours)
    if not name.startswith("__")
)
HELPER_COMPILER = _HelperCompiler if _IS_KNOWN else compiler.Compiler
