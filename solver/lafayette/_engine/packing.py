"""Deals as the kernel reads them: one record each, and many in one array."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lafayette._game.cards import DECK, RANKS, SUITS, Card, height
from lafayette._game.deals import LAYOUTS, shuffled
from lafayette._game.position import Position, talon
from lafayette._game.rules import RULE_NAMES, Rules, differences
from lafayette._kernel.cardsets import LANE_SUITS, STRIDE
from lafayette._kernel.context import LAYOUT, Context

Layouts = NDArray[Any]


@cache
def card_numbers(base: str) -> dict[Card, int]:
    """The kernel's number for each card."""
    return {card: STRIDE * LANE_SUITS.index(card[1]) + height(card, base) for card in DECK}


@cache
def numbered_cards(base: str) -> dict[int, Card]:
    return {number: card for card, number in card_numbers(base).items()}


_NUMBERS = np.array([list(card_numbers(base).values()) for base in RANKS])
_SUIT_OF_LANE = [SUITS.index(suit) for suit in LANE_SUITS]


def pack_rules(ctx: Context, rules: Rules) -> None:
    """Each rule goes to the field of its name. The game itself shows in the deal and the others."""
    for name in RULE_NAMES:
        if name in ctx.dtype.names:
            ctx[name] = getattr(rules, name)
        elif name in differences(rules):
            raise NotImplementedError(f"the kernel has no field for the rule {name}")


def pack_seeds(seeds: Sequence[int], rules: Rules) -> Layouts:
    """The seeds' deals, with no `Position` built on the way."""
    dealt = np.frombuffer(bytes(chain.from_iterable(map(shuffled, seeds))), np.uint8)
    decks, layouts = dealt.reshape(-1, 52), np.zeros(len(seeds), LAYOUT)
    if rules.game == "canfield":
        cards = _NUMBERS[decks[:, :1] % 13, decks]
        layouts["up"][np.arange(len(layouts)), cards[:, 0] // STRIDE] = 1
    else:
        cards = _NUMBERS[0, decks]
    reserve, columns, stock = LAYOUTS[rules.game]
    layouts["reserve"], layouts["reserve_size"] = cards[:, reserve], len(reserve)
    layouts["columns"][:, :, 0], layouts["column_sizes"] = cards[:, columns], 1
    layouts["talon"][:, : len(stock)], layouts["talon_size"] = cards[:, stock[::-1]], len(stock)
    return layouts


def pack_positions(positions: Sequence[Position]) -> Layouts:
    """The positions must be valid: the kernel checks nothing. An unseen card packs as 0."""
    return np.array([_layout(position) for position in positions], LAYOUT)


def _layout(position: Position) -> tuple[object, ...]:
    numbers = card_numbers(position.base)
    drawn = talon(position)

    def padded(cards: Sequence[Card], size: int) -> list[int]:
        return [numbers.get(card, 0) for card in cards] + [0] * (size - len(cards))

    return (
        [position.up[suit] for suit in _SUIT_OF_LANE],
        [position.down[suit] for suit in _SUIT_OF_LANE],
        padded(position.reserve, 13),
        len(position.reserve),
        [padded(column, 13) for column in position.tableau],
        [len(column) for column in position.tableau],
        padded(drawn, 35),
        len(drawn),
        len(position.waste),
    )


rows_of_seeds, rows_of_positions = pack_seeds, pack_positions
