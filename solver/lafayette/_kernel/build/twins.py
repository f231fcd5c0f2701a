"""Tells Numba how to compile what it does not know.

That is the functions of `machine.py`, the kernel's records, and a few Python features that the
checker uses. A "twin" is the compiled counterpart of one of these.
"""

import ctypes
import operator
from collections.abc import Callable
from inspect import Parameter, Signature
from math import prod
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, compiler
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    bound_function,
    infer_getattr,
    infer_global,
    signature,
)
from numba.extending import (
    lower_builtin,
    models,
    overload,
    overload_method,
    register_model,
    typeof_impl,
)

from lafayette import checker
from lafayette._kernel import checking, machine
from lafayette._kernel.context import CONTEXT, PILE, TUNING

WORD, _FLAG, _INT = ir.IntType(64), ir.IntType(1), ir.IntType(32)


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    """Numba's compiler without its passes for features that the kernel does not use."""

    _UNUSED = "nopython_rewrites with_lifting literal_unroll LiteralPropagation find_literally"

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        unused = self._UNUSED.split()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in unused]
        pipeline.finalize()
        return [pipeline]


# No kernel divides by zero, and a function that cannot raise compiles to tighter code. A function
# is translated anew for each set of options that its callers have, so all have the same.
OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
OPTIONS["pipeline_class"] = _Pipeline
_TWIN = {"strict": False, "jit_options": OPTIONS}


class Pointer(types.Type):  # type: ignore[misc]
    """A raw pointer to int64s. Unlike a NumPy array, it counts no references and wraps no index."""


class Record(Pointer):
    """A pointer to a struct that `machine.record` has defined."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(kind.__name__)


class Table(Pointer):
    """A pointer to an array of this shape, or to one int64 if the shape is empty.

    Different regions never overlap. Knowing that, LLVM can keep the context in registers.
    """

    def __init__(self, shape: tuple[int, ...], region: str) -> None:
        self.shape, self.region = shape, region
        super().__init__(f"{region}{list(shape)}")


class Piles(Pointer):
    """A pointer to an array of `PILE` records."""


class Kind(types.Dummy):  # type: ignore[misc]
    """The type of a record's class, when that is passed to `record_at`."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"kind of {kind.__name__}")


class _PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


register_model(Record)(_PointerModel)
register_model(Piles)(_PointerModel)
register_model(Table)(_PointerModel)
register_model(Kind)(models.OpaqueModel)
typeof_impl.register(type(ctypes.Structure))(lambda kind, _: Kind(kind))


def _field(record: Record, name: str) -> Table:
    """Return a field's type. It has its own region if `words_at` never reaches the record."""
    region = f"{record}.{name}" if record.kind in (CONTEXT, PILE, TUNING) else "memory"
    return Table(record.kind.shapes[name], region)


def _row(table: Table) -> Table:
    return Table(table.shape[1:], table.region)


def _type_of(place: Table) -> Any:
    return place if place.shape else types.int64


def _mark_region(builder: Any, access: Any, place: Table) -> Any:
    """Give a load or a store its region, as LLVM's type-based alias analysis reads it."""
    node = builder.module.add_metadata
    region = node([place.region, node(["kernel"]), WORD(0)])
    access.set_metadata("tbaa", node([region, region, WORD(0)]))
    return access


def _read(builder: Any, pointer: Any, place: Table) -> Any:
    return pointer if place.shape else _mark_region(builder, builder.load(pointer), place)


def _field_at(builder: Any, record: Record, pointer: Any, name: str) -> Any:
    return builder.gep(pointer, [WORD(getattr(record.kind, name).offset // 8)], inbounds=True)


def _row_at(builder: Any, table: Table, pointer: Any, index: Any) -> Any:
    return builder.gep(pointer, [builder.mul(index, WORD(prod(table.shape[1:])))], inbounds=True)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Record

    def generic_resolve(self, record: Record, name: str) -> Any:
        return _type_of(_field(record, name)) if name in record.kind.shapes else None


def _get_field(context: Any, builder: Any, record: Record, pointer: Any, name: str) -> Any:
    return _read(builder, _field_at(builder, record, pointer, name), _field(record, name))


def _set_field(context: Any, builder: Any, call: Any, values: Any, name: str) -> None:
    (record, kind), (pointer, value) = call.args, values
    value = context.cast(builder, value, kind, types.int64)
    store = builder.store(value, _field_at(builder, record, pointer, name))
    _mark_region(builder, store, _field(record, name))


lower_getattr_generic(Record)(_get_field)
lower_setattr_generic(Record)(_set_field)


def _instruction(function: Any, result: Any, *first: type) -> Callable[[Any], Any]:
    """Compile calls of `function` by `generate(builder, types, *values)`.

    The arguments are of the classes `first`, and then integers. `result` is a type, or a function
    from the first argument's type to one.
    """

    def typed(template: Any, given: Any, named: Any) -> Any:
        pairs, rest = zip(given, first, strict=False), given[len(first) :]
        if all(isinstance(kind, wanted) for kind, wanted in pairs) and all(
            isinstance(kind, types.Integer | types.Boolean) for kind in rest
        ):
            returned = result if isinstance(result, types.Type) else result(given[0])
            return signature(returned, *given[: len(first)], *[types.int64] * len(rest))
        return None

    def register(generate: Any) -> Any:
        def lowered(context: Any, builder: Any, call: Any, values: Any) -> Any:
            value = generate(builder, call.args, *values)
            return context.get_dummy_value() if call.return_type == types.none else value

        infer_global(function)(type("Typing", (AbstractTemplate,), {"generic": typed}))
        lower_builtin(function, *first, types.VarArg(types.Any))(lowered)
        return generate

    return register


@_instruction(operator.getitem, lambda table: _type_of(_row(table)), Table)
def _get_item(builder: Any, kinds: Any, pointer: Any, index: Any) -> Any:
    return _read(builder, _row_at(builder, kinds[0], pointer, index), _row(kinds[0]))


@_instruction(operator.setitem, types.none, Table)
def _set_item(builder: Any, kinds: Any, pointer: Any, index: Any, value: Any) -> None:
    store = builder.store(value, _row_at(builder, kinds[0], pointer, index))
    _mark_region(builder, store, kinds[0])


@_instruction(len, types.int64, Table)
def _length(builder: Any, kinds: Any, pointer: Any) -> Any:
    return WORD(kinds[0].shape[0])


@_instruction(machine.record_at, lambda kind: Record(kind.kind), Kind)
def _record_at(builder: Any, kinds: Any, _: Any, address: Any, index: Any) -> Any:
    offset = builder.mul(index, WORD(ctypes.sizeof(kinds[0].kind)))
    return builder.inttoptr(builder.add(address, offset), WORD.as_pointer())


@_instruction(machine.words_at, Table((0,), "memory"))
def _words_at(builder: Any, _: Any, address: Any) -> Any:
    return builder.inttoptr(address, WORD.as_pointer())


@_instruction(machine.prefetch, types.none)
def _prefetch(builder: Any, _: Any, address: Any) -> None:
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    read, keep_close, data = _INT(0), _INT(3), _INT(1)
    builder.call(function, [builder.inttoptr(address, cgutils.voidptr_t), read, keep_close, data])


@_instruction(machine.nanoseconds, types.int64)
def _nanoseconds(builder: Any, _: Any, clock: Any) -> Any:
    shape = ir.FunctionType(WORD, [WORD])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, "now"), [clock])


for _function, _generate in {
    machine.count_bits: lambda builder, _, bits: builder.ctpop(bits),
    machine.lowest_bit: lambda builder, _, bits: builder.cttz(bits, _FLAG(0)),
    machine.highest_bit: lambda builder, _, bits: builder.sub(
        WORD(63), builder.ctlz(bits, _FLAG(0))
    ),
    # Numba's own multiplication promises LLVM that it never overflows.
    machine.wrapping_product: lambda builder, _, a, b: builder.mul(a, b),
    machine.variable: lambda builder, _, number: number,
}.items():
    _instruction(_function, types.int64)(_generate)


_REPLACE = "namedtuple._replace"


@infer_getattr
class _Replacing(AttributeTemplate):  # type: ignore[misc]
    key = types.BaseNamedTuple

    @bound_function(_REPLACE)  # type: ignore[untyped-decorator]
    def resolve__replace(self, kind: Any, _: Any, given: dict[str, Any]) -> Any:
        """Return the signature of `_replace`, in which an unchanged field has the type None."""
        fields = zip(kind.fields, kind.types, strict=True)
        arguments = [field if name in given else types.none for name, field in fields]
        names = [Parameter(n, Parameter.POSITIONAL_OR_KEYWORD, default=None) for n in kind.fields]
        return signature(kind, *arguments).replace(pysig=Signature(names))


def _replace(context: Any, builder: Any, call: Any, values: Any) -> Any:
    replaced = values[0]
    for index, (kind, value) in enumerate(zip(call.args[1:], values[1:], strict=True)):
        if kind != types.none:
            replaced = builder.insert_value(replaced, value, index)
    return replaced


lower_builtin(_REPLACE, types.BaseNamedTuple, types.VarArg(types.Any))(_replace)
overload_method(types.Integer, "bit_count", **_TWIN)(
    lambda bits: lambda bits: machine.count_bits(bits)
)


def _require(condition: Any, fault: Any) -> None:
    """Raise without the message, which needs Python. The uncompiled checker can give it."""
    if not condition:
        raise ValueError


overload(checker.require, **_TWIN)(lambda condition, fault: _require)
overload(checking.empty_piles, **_TWIN)(lambda ctx: checking.stored_piles)
_instruction(checking.piles_at, Piles("piles"))(_words_at)
_instruction(operator.getitem, Record(PILE), Piles)(
    lambda builder, _, first, index: builder.gep(
        first, [builder.mul(index, WORD(ctypes.sizeof(PILE) // 8))], inbounds=True
    )
)
overload_method(Record, "append", **_TWIN)(lambda pile, card: checking.pile_append)
overload_method(Record, "pop", **_TWIN)(lambda pile, index=-1: checking.pile_pop)
for _function, _twin in checking.PILE_OPERATORS.items():
    overload(_function, **_TWIN)(
        (lambda twin: lambda pile, *_: twin if pile == Record(PILE) else None)(_twin)
    )
