"""Compiles the kernel for each target named, and prints the percentage done as it goes.

The arguments are a file descriptor and the targets. Each object file is written there as a line
of hexadecimal.

Numba only translates each function into LLVM IR. The whole is then linked and optimised once,
which is much quicker than Numba's way of optimising each function with all that it calls.
That needs hooks into Numba's private parts, all in `_translated`, and so its version is bounded.
"""

import gc
import os
import sys
from inspect import getmembers, isfunction, signature, unwrap
from typing import Any, ClassVar

import numba
from llvmlite import binding as llvm
from numba.core import codegen
from numba.core.registry import cpu_target
from numba.core.types import Boolean, Integer
from numba.extending import register_jitable

from lafayette import checker
from lafayette._kernel import entries
from lafayette._kernel.build.runtime import C_LIBRARY, runtime_for
from lafayette._kernel.build.twins import OPTIONS, Pointer, Record
from lafayette._kernel.context import CONTEXT
from lafayette._kernel.machine import MARKS
from lafayette._kernel.native import WEBASSEMBLY

_TRANSLATING = 70  # Percent of the work.
_UNITS_A_FUNCTION = 1.25  # Numba adds functions of its own.


class _Unit(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Keeps the code that Numba makes for a function, and neither optimises nor loads it."""

    modules: ClassVar[list[Any]] = []
    not_inlined: ClassVar[tuple[str, ...]] = ()  # How their symbols start.

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and not function.name.startswith(self.not_inlined):
                function.attributes.add("alwaysinline")
        self.modules.append(llvm.parse_assembly(str(module)))
        _report(_TRANSLATING * min(len(self.modules) / (_UNITS_A_FUNCTION * len(MARKS)), 1))

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


def _report(percent: float) -> None:
    print(int(percent), flush=True)


def _translated() -> tuple[Any, set[str]]:
    """Return one LLVM module with all of the kernel, and the names of its entry points."""
    generator = cpu_target.target_context.codegen()
    cpu_target.target_context.refresh()  # Numba's own runtime is still made in its own way.
    generator._library_class, generator.set_env = _Unit, lambda name, environment: None
    _remember_operators(cpu_target.typing_context)
    _register_functions()
    names = {}
    for name, function in getmembers(entries, isfunction):
        if MARKS.get(function) == "entry_point":
            count = len(signature(function).parameters)
            arguments = Record(CONTEXT), *[numba.int64] * (count - 1)
            dispatcher = numba.njit(numba.int64(*arguments), **OPTIONS)(function)
            names[dispatcher.overloads[arguments].fndesc.mangled_name] = f"{name}_{count}"
    whole = _linked(_Unit.modules)
    for mangled, name in names.items():
        whole.get_function(mangled).name = name
    return whole, set(names.values())


def _remember_operators(typing: Any) -> None:
    """Cache the result type of each operator, which Numba would work out anew at every use."""
    resolve, known = typing.resolve_function_type, {}

    def remembered(function: Any, arguments: Any, named: Any) -> Any:
        if named or not all(isinstance(kind, Integer | Boolean | Pointer) for kind in arguments):
            return resolve(function, arguments, named)
        if (key := (function, *arguments)) not in known:
            known[key] = resolve(function, arguments, named)
        return known[key]

    typing.resolve_function_type = remembered


def _register_functions() -> None:
    checker.unlisted_columns = unwrap(checker.unlisted_columns)  # Numba cannot compile its cache.
    marks = {function: "compiled" for _, function in getmembers(checker, isfunction)} | MARKS
    del marks[checker.require]
    marks[checker.play] = "inlined"  # So that a turn of the stock becomes a tight loop.
    _Unit.not_inlined = tuple(_symbol(each) for each, mark in marks.items() if mark != "inlined")
    for function, mark in marks.items():
        if mark in ("recursive", "spliced"):  # Only a dispatcher can call itself.
            inline = "always" if mark == "spliced" else "never"
            dispatcher = numba.njit(inline=inline, **OPTIONS)(function)
            for caller in marks:
                if caller.__globals__.get(function.__name__) is function:
                    caller.__globals__[function.__name__] = dispatcher
        else:
            register_jitable(**OPTIONS)(function)


def _symbol(function: Any) -> str:
    """Return how a function's symbol starts: with its module, since names repeat among modules."""
    parts = *function.__module__.split("."), function.__name__
    return "_ZN" + "".join(f"{len(part)}{part}" for part in parts)


def _linked(modules: list[Any]) -> Any:
    for module in modules:
        for function in module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = "weak_odr"  # Or it is dropped if its caller comes later.
    whole, *others = modules
    for module in others:
        whole.link_in(module)
    return whole


def _keep_only(module: Any, names: set[str]) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in names:
            value.linkage = "internal"


def _machine(target: str) -> Any:
    if target == WEBASSEMBLY:
        llvm.initialize_all_targets()
        llvm.initialize_all_asmprinters()
        browser = llvm.Target.from_triple("wasm32-unknown-emscripten")
        return browser.create_target_machine(opt=2, reloc="pic", codemodel="small")
    host = llvm.Target.from_triple(llvm.get_process_triple())
    return host.create_target_machine(cpu=target, opt=2, reloc="pic", codemodel="small", jit=True)


def _optimise(module: Any, machine: Any) -> None:
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2))
    builder.getModulePassManager().run(module, builder)


def _add_runtime(module: Any, names: set[str], machine: Any, pointer_bits: int) -> None:
    """Remove the reference counts that cancel out, and link in the code that keeps the others."""
    _keep_only(module, names)
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(0))
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_always_inliner_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_refprune_pass()
    passes.run(module, builder)
    runtime = llvm.parse_assembly(runtime_for(pointer_bits))
    runtime.triple, runtime.data_layout = module.triple, module.data_layout
    module.link_in(runtime)
    _keep_only(module, names)


def _require_known_symbols(module: Any) -> None:
    outside = {v.name for v in (*module.functions, *module.global_variables) if v.is_declaration}
    if unknown := {name for name in outside - C_LIBRARY if not name.startswith("llvm.")}:
        raise SystemExit(f"the kernel needs what its runtime lacks: {', '.join(sorted(unknown))}")


def main(descriptor: str, *targets: str) -> None:
    gc.disable()
    whole, names = _translated()
    share = (100 - _TRANSLATING) / len(targets)
    with os.fdopen(int(descriptor), "w") as output:
        for done, target in enumerate(targets):
            module, machine = whole.clone(), _machine(target)
            module.triple, module.data_layout = machine.triple, str(machine.target_data)
            _add_runtime(module, names, machine, 32 if target == WEBASSEMBLY else 64)
            _report(_TRANSLATING + share * (done + 0.2))
            _optimise(module, machine)
            _require_known_symbols(module)
            _report(_TRANSLATING + share * (done + 0.6))
            print(machine.emit_object(module).hex(), file=output)
    _report(100)


if __name__ == "__main__":
    main(*sys.argv[1:])
