"""What the kernel needs beyond plain Python: marks for the compiler, memory, and bit counts.

Each works as Python too, so the kernel runs under NUMBA_DISABLE_JIT=1. `build/twins.py` says how
each is compiled. Every number in the kernel is an int64.
"""

import ctypes
import time
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])
Words = Any  # A pointer to int64s, indexed like an array.

MARKS: dict[Callable[..., Any], str] = {}
"""The kernel's functions, each with the name of its decorator."""


def compiled(function: Function) -> Function:
    """Mark a function to be compiled into the kernel."""
    MARKS[function] = "compiled"
    return function


def inlined(function: Function) -> Function:
    """Mark a small function to be compiled inline, into each of its callers."""
    MARKS[function] = "inlined"
    return function


def recursive(function: Function) -> Function:
    """Mark a function that calls itself, directly or through `spliced` ones."""
    MARKS[function] = "recursive"
    return function


def spliced(function: Function) -> Function:
    """Mark a function that calls its caller. It is inlined, as Numba has no mutual recursion."""
    MARKS[function] = "spliced"
    return function


def entry_point(function: Function) -> Function:
    """Mark a function that Python calls. It takes the context and integers, and returns one."""
    MARKS[function] = "entry_point"
    return function


def record(name: str, **shapes: tuple[int, ...]) -> Any:
    """Define a C struct. Each field is an int64, or an array of them that is read as `x[i][j]`."""
    word: Any = ctypes.c_int64
    fields = [
        (field, reduce(lambda kind, size: kind * size, reversed(shape), word))
        for field, shape in shapes.items()
    ]
    return type(name, (ctypes.Structure,), {"_fields_": fields, "shapes": shapes, "__slots__": ()})


def record_at(kind: Any, address: int, index: int) -> Any:
    """Return the record at this index, in an array of `kind` that starts at this address."""
    return kind.from_address(address + index * ctypes.sizeof(kind))


def words_at(address: int) -> Words:
    """Return the memory at this address as an array of int64s. It must be outside the context."""
    return ctypes.cast(address, ctypes.POINTER(ctypes.c_int64))


def count_bits(bits: int) -> int:
    return bits.bit_count()


def lowest_bit(bits: int) -> int:
    """Return the index of the lowest set bit. There must be one."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """Return the index of the highest set bit. There must be one."""
    return bits.bit_length() - 1


def wrapping_product(a: int, b: int) -> int:
    """Multiply as an int64 does, wrapping round on overflow."""
    return (a * b + 2**63) % 2**64 - 2**63


def variable(number: int) -> int:
    """Hide from Numba that a number is constant, so that it compiles the callee only once."""
    return number


def prefetch(address: int) -> None:
    """Start to load an address into the cache. Plain Python has nothing to gain."""


def nanoseconds(clock: int) -> int:
    """Return the time in nanoseconds on the system's clock of this number."""
    return time.clock_gettime_ns(clock)
