"""Deals as the kernel reads them: one record each, and many in one array."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from lafayette._game.cards import DECK, SUITS, Card, height
from lafayette._game.deals import FIRST_STRONG_SEED, STRONG_DECK, WEAK_DECK, dealing_order
from lafayette._game.position import Position, talon
from lafayette._game.rules import Rules
from lafayette._kernel.cardsets import BUILDS, LANE, LANE_SUITS, STRIDE
from lafayette._kernel.context import (
    DEALER,
    LAYOUT,
    MOST_IN_TALON,
    UNLIMITED,
    Context,
    Dealer,
    Layout,
)

Layouts = Any  # A ctypes array of LAYOUT.


@cache
def card_numbers(base: str) -> dict[Card, int]:
    """The kernel's number for each card."""
    return {card: STRIDE * LANE_SUITS.index(card[1]) + height(card, base) for card in DECK}


_SUIT_OF_LANE = [SUITS.index(suit) for suit in LANE_SUITS]


def pack_rules(ctx: Context, rules: Rules) -> None:
    """Each rule goes to the field of its name. The others show in each layout."""
    numbers = {"passes": rules.passes or 0, "build": BUILDS.index(rules.build)}
    numbers["run_moves"] = ("any", "whole", "none").index(rules.run_moves)
    for name, value in (rules.to_dict() | numbers).items():
        if name in ctx.shapes:
            setattr(ctx, name, value)
    ctx.every_turn = sum(1 << place for place in range(0, MOST_IN_TALON + 1, rules.draw))


def _one_way_cards(rules: Rules) -> tuple[int, int]:
    """The cards that may go only up, and those that may go only down. Proof: Meeting heights."""
    up = down = 0
    for lane, suit in enumerate(LANE_SUITS):
        if (count := rules.height_of(suit)) is not None:
            up |= LANE >> 13 - count << STRIDE * lane
            down |= LANE >> count << count + STRIDE * lane
    return up, down


def new_dealer(rules: Rules) -> Dealer:
    dealer, numbers = DEALER(), card_numbers("A")
    dealer.first_strong_seed, dealer.has_base = FIRST_STRONG_SEED, rules.has_base
    for row, deck in zip(dealer.decks, (WEAK_DECK, STRONG_DECK), strict=True):
        row[:] = [numbers[DECK[card]] for card in deck]
    dealer.redeals = _redeals(rules.passes and rules.passes - 1)
    dealer.only_up, dealer.only_down = _one_way_cards(rules)
    reserve, columns, stock = dealing_order(rules)
    for name, places in (("reserve", reserve), ("columns", columns), ("talon", stock[::-1])):
        getattr(dealer, name)[: len(places)] = places
        setattr(dealer, f"{name}_size", len(places))
    return dealer


def seed_words(seeds: Sequence[int]) -> Any:
    """Two words for each seed, which may not fit in one: `seed >> 32`, and the rest."""
    import numpy as np

    if isinstance(seeds, range) and max(seeds.start, seeds.stop) < 2**63:
        numbers = np.arange(seeds.start, seeds.stop, seeds.step, dtype=np.int64)
    else:
        numbers = np.array(seeds, object)
    words = np.empty((len(seeds), 2), np.int64)
    words[:, 0], words[:, 1] = numbers >> 32, numbers & 2**32 - 1
    return words


def _redeals(redeals: int | None) -> int:
    return UNLIMITED if redeals is None else min(redeals, UNLIMITED)


def pack_positions(positions: Sequence[Position]) -> Layouts:
    """The positions must be valid: the kernel checks nothing. An unseen card packs as 0."""
    layouts = (LAYOUT * len(positions))()
    for layout, position in zip(layouts, positions, strict=True):
        _fill(layout, position)
    return layouts


def _fill(layout: Layout, position: Position) -> None:
    numbers = card_numbers(position.base)

    def put(row: Any, cards: Sequence[Card]) -> int:
        row[: len(cards)] = [numbers.get(card, 0) for card in cards]
        return len(cards)

    layout.up[:] = [position.up[suit] for suit in _SUIT_OF_LANE]
    layout.down[:] = [position.down[suit] for suit in _SUIT_OF_LANE]
    layout.reserve_size = put(layout.reserve, position.reserve)
    for index, column in enumerate(position.tableau):
        layout.column_sizes[index] = put(layout.columns[index], column)
    layout.talon_size, layout.waste_size = put(layout.talon, talon(position)), len(position.waste)
    layout.redeals = _redeals(position.redeals)
    layout.only_up, layout.only_down = _one_way_cards(position.rules)
