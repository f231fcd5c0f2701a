"""Samples of a view: orders that its unseen cards may be in, and the solver's verdict on each."""

import ctypes
import math
import random
from array import array
from collections.abc import Iterator, Sequence

from lafayette._engine.flags import VERDICTS
from lafayette._engine.packing import card_numbers, pack_positions
from lafayette._engine.workspace import Workspace
from lafayette._game.cards import UNSEEN, Card
from lafayette._game.piles import talon
from lafayette._game.position import Position
from lafayette._game.view import filled


def sample_count(size: int, wanted: int) -> int:
    """Return how many samples of `size` unseen cards there are, if `wanted` are asked for."""
    return min(wanted, math.factorial(size))


def sample_orders(size: int, wanted: int) -> "array[int]":
    """Return `wanted` permutations of ``range(size)``, end to end, or all if there are fewer.

    The samples are stratified: each card comes first once in `size` rows, and each pair once in
    ``size * (size - 1)``. They depend on nothing but the arguments.
    """
    stratified = size if math.factorial(size) <= wanted else 2
    chance, rows = random.Random(size), array("q")  # Only `random` is the same in every Python.
    for row in range(sample_count(size, wanted)):
        cards, rest, shift = list(range(size)), row, 0
        for place in range(size):
            rest, digit = divmod(rest, len(cards))
            shift += digit if place < stratified else int(chance.random() * len(cards))
            rows.append(cards.pop(shift % len(cards)))
    return rows


def decide_orders(
    workspace: Workspace,
    view: Position,
    cards: Sequence[Card],
    orders: "array[int]",
    nodes: int,
    *,
    check: bool = False,
) -> Iterator[str]:
    """Yield the verdict of the view with its unseen `cards` in each of the `orders`.

    An order fills the waste and the stock as they are drawn, and then the reserve from the top.
    Each search may take `nodes`. With `check`, the checker must accept each verdict.
    """
    numbers = [card_numbers(view.base)[card] for card in cards]
    template, layouts = (pack_positions([filled(view, cards)]) for _ in range(2))
    places = [(layouts[0].talon, at) for at in _unseen_places(talon(view))]
    places += [(layouts[0].reserve, at) for at in reversed(_unseen_places(view.reserve))]
    for sample in range(len(orders) // len(cards) if cards else 1):
        order = orders[sample * len(cards) : (sample + 1) * len(cards)]
        ctypes.memmove(layouts, template, ctypes.sizeof(template))  # A check plays on the layout.
        for (pile, at), index in zip(places, order, strict=True):
            pile[at] = numbers[index]
        yield VERDICTS[workspace.run("decide_layout", layouts, max_nodes=nodes, check=check)]


def _unseen_places(pile: Sequence[Card]) -> list[int]:
    return [at for at, card in enumerate(pile) if card == UNSEEN]
