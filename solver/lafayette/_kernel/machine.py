"""Machine instructions that Python lacks.

Each is a plain function with a compiled twin, so the kernel also runs under NUMBA_DISABLE_JIT=1.
Every number in the kernel is an int64: Numba compares a mix of int64 and uint64 as floats.
"""

import ctypes
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

Words = Any  # A pointer to int64s, indexed like an array.

_FLAG, _INT = ir.IntType(1), ir.IntType(32)


def count_bits(bits: int) -> int:
    return int(bits).bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit. There must be one."""
    return int(bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """The index of the highest set bit. There must be one."""
    return int(bits).bit_length() - 1


def wrapping_product(a: int, b: int) -> int:
    return (int(a) * int(b) + 2**63) % 2**64 - 2**63


def words_at(address: int) -> Words:
    """A view of memory that, unlike an array, costs no reference count when passed around."""
    return ctypes.cast(int(address), ctypes.POINTER(ctypes.c_int64))


def prefetch(address: int) -> None:
    """Start to load an address into the cache. Plain Python has nothing to gain."""


@intrinsic  # type: ignore[untyped-decorator]
def _ctpop(typer: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic  # type: ignore[untyped-decorator]
def _cttz(typer: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(args[0], _FLAG(0))


@intrinsic  # type: ignore[untyped-decorator]
def _ctlz(typer: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctlz(args[0], _FLAG(0))


@intrinsic  # type: ignore[untyped-decorator]
def _multiply(typer: Any, a: Any, b: Any) -> Any:
    # Numba's own multiplication promises LLVM that it never overflows.
    return types.int64(types.int64, types.int64), lambda _, builder, __, args: builder.mul(*args)


@intrinsic  # type: ignore[untyped-decorator]
def _to_pointer(typer: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

    return types.CPointer(types.int64)(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typer: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        read, keep_close, data = _INT(0), _INT(3), _INT(1)
        pointer = builder.inttoptr(args[0], cgutils.voidptr_t)
        builder.call(function, [pointer, read, keep_close, data])
        return context.get_dummy_value()

    return types.void(types.int64), generate


def _compile_as(function: Any, twin: Any) -> None:
    overload(function, strict=False, jit_options={"forceinline": True})(lambda *_: twin)


_compile_as(count_bits, lambda bits: _ctpop(bits))
_compile_as(lowest_bit, lambda bits: _cttz(bits))
_compile_as(highest_bit, lambda bits: 63 - _ctlz(bits))
_compile_as(wrapping_product, lambda a, b: _multiply(a, b))
_compile_as(words_at, lambda address: _to_pointer(address))
_compile_as(prefetch, lambda address: _prefetch(address))
