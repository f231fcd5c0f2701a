"""Deals as the kernel reads them: one record each, and many in one array."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lafayette._game.cards import DECK, RANKS, SUITS, Card, height
from lafayette._game.deals import dealing_order, shuffled
from lafayette._game.position import Position, talon
from lafayette._game.rules import Rules
from lafayette._kernel.cardsets import BUILDS, LANE_SUITS, STRIDE
from lafayette._kernel.context import (
    LAYOUT,
    MOST_COLUMNS,
    MOST_IN_RESERVE,
    MOST_IN_TALON,
    UNLIMITED,
    Context,
)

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
    """Each rule goes to the field of its name. The game and the reserve show in the deal."""
    numbers = {"passes": rules.passes or 0, "build": BUILDS.index(rules.build)}
    for name, value in (rules.to_dict() | numbers).items():
        if name not in ("game", "reserve"):
            ctx[name] = value
    ctx.every_turn = sum(1 << place for place in range(0, MOST_IN_TALON + 1, rules.draw))


def pack_seeds(seeds: Sequence[int], rules: Rules) -> Layouts:
    """The seeds' deals, with no `Position` built on the way."""
    dealt = np.frombuffer(bytes(chain.from_iterable(map(shuffled, seeds))), np.uint8)
    decks, layouts = dealt.reshape(-1, 52), np.zeros(len(seeds), LAYOUT)
    if rules.game == "canfield":
        cards = _NUMBERS[decks[:, :1] % 13, decks]
        layouts["up"][np.arange(len(layouts)), cards[:, 0] // STRIDE] = 1
    else:
        cards = _NUMBERS[0, decks]
    reserve, columns, stock = dealing_order(rules)
    layouts["reserve"][:, : len(reserve)], layouts["reserve_size"] = cards[:, reserve], len(reserve)
    layouts["columns"][:, : len(columns), 0] = cards[:, columns]
    layouts["column_sizes"][:, : len(columns)] = 1
    layouts["redeals"] = min(rules.passes - 1, UNLIMITED) if rules.passes else UNLIMITED
    layouts["talon"][:, : len(stock)], layouts["talon_size"] = cards[:, stock[::-1]], len(stock)
    return layouts


def pack_positions(positions: Sequence[Position]) -> Layouts:
    """The positions must be valid: the kernel checks nothing. An unseen card packs as 0."""
    return np.array([_layout(position) for position in positions], LAYOUT)


def _layout(position: Position) -> tuple[object, ...]:
    numbers = card_numbers(position.base)
    drawn, columns = talon(position), (position.tableau + ((),) * MOST_COLUMNS)[:MOST_COLUMNS]

    def padded(cards: Sequence[Card], size: int) -> list[int]:
        return [numbers.get(card, 0) for card in cards] + [0] * (size - len(cards))

    return (
        [position.up[suit] for suit in _SUIT_OF_LANE],
        [position.down[suit] for suit in _SUIT_OF_LANE],
        padded(position.reserve, MOST_IN_RESERVE),
        len(position.reserve),
        [padded(column, 13) for column in columns],
        [len(column) for column in columns],
        padded(drawn, MOST_IN_TALON),
        len(drawn),
        len(position.waste),
        UNLIMITED if position.redeals is None else min(position.redeals, UNLIMITED),
    )


rows_of_seeds, rows_of_positions = pack_seeds, pack_positions
