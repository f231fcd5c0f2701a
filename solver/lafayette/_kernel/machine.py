"""What the kernel needs beyond plain Python: marks for the compiler, memory, and bit counts.

Each works as Python too, so the kernel runs under NUMBA_DISABLE_JIT=1. `build/` has their compiled
twins. Every number in the kernel is an int64.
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
    """Mark a function of the kernel."""
    MARKS[function] = "compiled"
    return function


def inlined(function: Function) -> Function:
    """Mark a small function, whose code goes into its callers."""
    MARKS[function] = "inlined"
    return function


def recursive(function: Function) -> Function:
    """Mark a function that calls itself, directly or through `spliced` ones."""
    MARKS[function] = "recursive"
    return function


def spliced(function: Function) -> Function:
    """Mark a function that calls its caller. Numba sees it as part of that caller."""
    MARKS[function] = "spliced"
    return function


def entry_point(function: Function) -> Function:
    """Mark a function that Python calls. It takes the context and integers, and returns one."""
    MARKS[function] = "entry_point"
    return function


def record(name: str, **shapes: tuple[int, ...]) -> Any:
    """A kind of record. Each field is an int64, or a table of them that is read as `x[i][j]`."""
    word: Any = ctypes.c_int64
    fields = [
        (field, reduce(lambda kind, size: kind * size, reversed(shape), word))
        for field, shape in shapes.items()
    ]
    return type(name, (ctypes.Structure,), {"_fields_": fields, "shapes": shapes, "__slots__": ()})


def record_at(kind: Any, address: int, index: int) -> Any:
    """One record of an array that starts at this address."""
    return kind.from_address(address + index * ctypes.sizeof(kind))


def words_at(address: int) -> Words:
    """The memory from this address on. It must not be part of the context."""
    return ctypes.cast(address, ctypes.POINTER(ctypes.c_int64))


def count_bits(bits: int) -> int:
    return bits.bit_count()


def lowest_bit(bits: int) -> int:
    """The index of the lowest set bit. There must be one."""
    return (bits & -bits).bit_length() - 1


def highest_bit(bits: int) -> int:
    """The index of the highest set bit. There must be one."""
    return bits.bit_length() - 1


def wrapping_product(a: int, b: int) -> int:
    return (a * b + 2**63) % 2**64 - 2**63


def variable(number: int) -> int:
    """The number, but not as a constant, for which Numba would compile a function once more."""
    return number


def prefetch(address: int) -> None:
    """Start to load an address into the cache. Plain Python has nothing to gain."""


def nanoseconds(clock: int) -> int:
    """The time on one of the system's clocks."""
    return time.clock_gettime_ns(clock)
