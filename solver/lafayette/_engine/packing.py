"""Deals as the kernel reads them: one record each, and many in one array."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lafayette._game.cards import DECK, SUITS, Card, height
from lafayette._game.deals import FIRST_STRONG_SEED, STRONG_DECK, WEAK_DECK, dealing_order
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
from lafayette._kernel.dealing import DEALER, Dealer, deal_layouts

Layouts = NDArray[Any]


@cache
def card_numbers(base: str) -> dict[Card, int]:
    """The kernel's number for each card."""
    return {card: STRIDE * LANE_SUITS.index(card[1]) + height(card, base) for card in DECK}


_SUIT_OF_LANE = [SUITS.index(suit) for suit in LANE_SUITS]


def pack_rules(ctx: Context, rules: Rules) -> None:
    """Each rule goes to the field of its name. The game and the reserve show in the deal."""
    numbers = {"passes": rules.passes or 0, "build": BUILDS.index(rules.build)}
    for name, value in (rules.to_dict() | numbers).items():
        if name not in ("game", "reserve"):
            ctx[name] = value
    ctx.every_turn = sum(1 << place for place in range(0, MOST_IN_TALON + 1, rules.draw))


def new_dealer(rules: Rules) -> Dealer:
    dealer, numbers = np.zeros(1, DEALER)[0], card_numbers("A")
    dealer.first_strong_seed, dealer.has_base = FIRST_STRONG_SEED, rules.game == "canfield"
    dealer.decks = [[numbers[DECK[card]] for card in deck] for deck in (WEAK_DECK, STRONG_DECK)]
    dealer.redeals = _redeals(rules.passes and rules.passes - 1)
    reserve, columns, stock = dealing_order(rules)
    for name, places in (("reserve", reserve), ("columns", columns), ("talon", stock[::-1])):
        dealer[name][: len(places)], dealer[f"{name}_size"] = places, len(places)
    return dealer


def pack_seeds(seeds: Sequence[int], rules: Rules, dealer: Dealer = None) -> Layouts:
    """The seeds' deals, with no `Position` built on the way. A thread may keep its own dealer."""
    if isinstance(seeds, range) and max(seeds.start, seeds.stop) < 2**63:
        numbers = np.arange(seeds.start, seeds.stop, seeds.step, dtype=np.int64)
    else:
        numbers = np.array(seeds, object)
    highs, lows = (part.astype(np.int64) for part in (numbers >> 32, numbers & 2**32 - 1))
    layouts = np.zeros(len(seeds), LAYOUT)
    deal_layouts(new_dealer(rules) if dealer is None else dealer, highs, lows, layouts)
    return layouts


def _redeals(redeals: int | None) -> int:
    return UNLIMITED if redeals is None else min(redeals, UNLIMITED)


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
        _redeals(position.redeals),
        False,
        [0] * 4,
    )
