"""Orders that the unseen cards may be in, and what the solver makes of each."""

import math
import random
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from lafayette._engine.searcher import Outcomes, Searcher
from lafayette._game.position import Position
from lafayette._game.view import filled, unseen_cards

Indices = NDArray[np.intp]


class Samples:
    """`count` orders of a view's unseen cards, or every order if there are no more than that.

    They depend on the view's cards alone, and serve for the end of any plan that starts from it.
    """

    def __init__(self, view: Position, count: int) -> None:
        self._cards = unseen_cards(view)
        size = len(self._cards)
        self.complete = math.factorial(size) <= count
        chance = _chance_of(view)
        if self.complete:
            orders = np.array(list(permutations(range(size))), np.intp)
            self._orders = orders[_shuffled(len(orders), chance)]
        else:
            squares = [_latin_square(size, chance) for _ in range(math.ceil(count / size))]
            self._orders = np.concatenate(squares)[:count]

    def __len__(self) -> int:
        return len(self._orders)

    def position(self, view: Position, index: int) -> Position:
        """The view as it would be if this sample were true."""
        return filled(view, (self._cards[card] for card in self._orders[index]))

    def outcomes(self, searcher: Searcher, end: Position, indices: Indices) -> Outcomes:
        """The verdicts of these samples at the end of a plan."""
        return searcher.decide_orders(end, self._cards, self._orders[indices])


def _chance_of(view: Position) -> random.Random:
    piles = (view.reserve, *view.tableau, view.stock, view.waste)
    return random.Random(int.from_bytes("/".join(map("".join, piles)).encode()))


def _shuffled(size: int, chance: random.Random) -> Indices:
    """Of a generator's methods, Python keeps only `random` the same from version to version."""
    return np.argsort([chance.random() for _ in range(size)], kind="stable")


def _latin_square(size: int, chance: random.Random) -> Indices:
    """Orders, each uniformly random, that between them put every card once in every place."""
    cards, shifts = _shuffled(size, chance), _shuffled(size, chance)
    square: Indices = cards[(np.arange(size)[:, None] + shifts) % size]
    return square
