"""Piles that the compiled checker takes for lists.

Numba counts a reference each time that it reads a list of lists, which would be four fifths of a
replay. A record is a bare pointer. As plain Python, the checker has its lists.
An index must count from the top, as the checker's all do.
"""

import operator
from typing import Any

import numba
from numba import types
from numba.extending import overload, overload_method

from lafayette._kernel.context import MOST_COLUMNS, record
from lafayette._kernel.jit import inlined
from lafayette.checker import COLUMN

Pile = Any  # One record of PILE.
PILE = record(size=(), cards=(52,), top=())  # To Numba, `pile[-1]` is a record's last field.
MOST_PILES = COLUMN + MOST_COLUMNS

_PILE_TYPE = numba.from_dtype(PILE)


def stored_in(store: Any, piles: list[list[int]]) -> Any:
    """The piles, moved to an array of `MOST_PILES` records."""
    return piles


def _stored_in(store: Any, piles: list[list[int]]) -> Any:
    for index, pile in enumerate(piles):
        store[index].size = 0
        for card in pile:
            _append(store[index], card)
    return store[: len(piles)]


@inlined
def _append(pile: Pile, card: int) -> None:
    pile.cards[pile.size] = pile.top = card
    pile.size += 1


def _pop(pile: Pile, index: int = -1) -> int:
    card: int = pile.cards[pile.size + index]
    for at in range(pile.size + index, pile.size - 1):
        pile.cards[at] = pile.cards[at + 1]
    pile.size -= 1
    pile.top = pile.cards[max(pile.size - 1, 0)]
    return card


def _sum(pile: Pile) -> int:
    total = 0
    for at in range(pile.size):
        total += pile.cards[at]
    return total


def _define(register: Any, twin: Any) -> None:
    register(lambda pile, *_: twin if pile == _PILE_TYPE else None)


_OPTIONS = {"strict": False, "jit_options": {"forceinline": True}}
overload(stored_in, strict=False)(lambda store, piles: _stored_in)
_define(overload(len, **_OPTIONS), lambda pile: pile.size)
_define(overload(bool, **_OPTIONS), lambda pile: pile.size > 0)
_define(overload(operator.not_, **_OPTIONS), lambda pile: pile.size == 0)
_define(overload(sum, **_OPTIONS), _sum)
_define(overload(operator.getitem, **_OPTIONS), lambda pile, index: pile.cards[pile.size + index])
overload_method(types.Record, "append", **_OPTIONS)(lambda pile, card: _append)
overload_method(types.Record, "pop", **_OPTIONS)(lambda pile, index=-1: _pop)
