"""Deals as the kernel reads them: one record each, and many in one array."""

import ctypes
from array import array
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import Any

from lafayette import checker
from lafayette._errors import SolverError
from lafayette._game.cards import DECK, RANKS, SUITS, UNSEEN, Card, height
from lafayette._game.deals import FIRST_STRONG_SEED, STRONG_DECK, WEAK_DECK, dealing_order
from lafayette._game.piles import talon
from lafayette._game.position import Position
from lafayette._game.rules import RULES, STARTS, Rules
from lafayette._kernel.cardsets import BUILDS, LANE, LANE_SUITS, STRIDE
from lafayette._kernel.checking import store_checkers_rules
from lafayette._kernel.context import (
    DEALER,
    LAYOUT,
    UNLIMITED,
    Context,
    Dealer,
    Layout,
)
from lafayette._kernel.rules import RUN_MOVES, derive_rules

Layouts = Any  # A ctypes array of LAYOUT.


@cache
def card_numbers(base: str) -> dict[Card, int]:
    """Return the kernel's number for each card."""
    return {card: STRIDE * LANE_SUITS.index(card[1]) + height(card, base) for card in DECK}


@cache
def _numbers_with_unseen(base: str) -> dict[Card, int]:
    return card_numbers(base) | {UNSEEN: 0}


_by_lane = itemgetter(*map(SUITS.index, LANE_SUITS))


def pack_rules(ctx: Context, rules: Rules) -> None:
    """Give each rule to the context's field of its name, and to the checker by its own reader."""
    numbers = {
        "passes": rules.passes or 0,
        "build": BUILDS.index(rules.build),
        "run_moves": RUN_MOVES.index(rules.run_moves),
        "has_base": rules.has_base,
    }
    for name, value in (rules.to_dict() | numbers).items():
        if name in ctx.shapes:
            setattr(ctx, name, value)
    derive_rules(ctx)
    store_checkers_rules(ctx, _read_by_checker(rules)[0])


@lru_cache(maxsize=2**12)
def _read_by_checker(rules: Rules) -> tuple[checker.Rules, int]:
    """Return the rules and a deal's redeals as the checker reads them.

    A policy's heights differ by deal, so they are read from each position's own rules.
    """
    # The checker gets values and no game's name, so that it is told all that the search is.
    stated = {name: to for name, to in rules.to_dict().items() if to != RULES[name].standard}
    stated.pop("game", None)
    if isinstance(rules.meet, str):
        del stated["meet"]
    try:
        return checker.read_rules(checker.every_rule(stated))
    except ValueError as fault:
        raise SolverError(f"checker.py cannot read these rules: {fault}") from None


@lru_cache(maxsize=2**12)
def _one_way_cards(rules: Rules) -> tuple[int, int]:
    """Return the cards that may go only up, and only down. Proof: Meeting heights."""
    up = down = 0
    for lane, suit in enumerate(LANE_SUITS):
        if (count := rules.height_of(suit)) is not None:
            up |= LANE >> 13 - count << STRIDE * lane
            down |= LANE >> count << count + STRIDE * lane
    return up, down


def new_dealer(rules: Rules) -> Dealer:
    dealer, numbers = DEALER(), card_numbers("A")
    dealer.first_strong_seed = FIRST_STRONG_SEED
    count, rank = STARTS[rules.start]
    if rank:
        dealer.base = RANKS.index(rank)
        dealer.start_home = sum(1 << numbers["A" + suit] for suit in SUITS[:count])
    else:
        dealer.first_goes_home = count
    read, redeals = _read_by_checker(rules)
    dealer.checkers_limits[:] = redeals, read.may_go_up, read.may_go_down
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
    """Return two words for each seed, which may not fit in one: `seed >> 32`, and the rest."""
    words = array("q", bytes(16 * len(seeds)))
    words[0::2] = array("q", [seed >> 32 for seed in seeds])
    words[1::2] = array("q", [seed & 2**32 - 1 for seed in seeds])
    return (ctypes.c_int64 * len(words)).from_buffer(words)


def _redeals(redeals: int | None) -> int:
    return UNLIMITED if redeals is None else min(redeals, UNLIMITED)


def pack_positions(positions: Sequence[Position], into: Layouts = None) -> Layouts:
    """Return the positions as an array of layouts, which is a new one unless `into` is given.

    The positions must be valid, since the kernel checks nothing. An unseen card packs as 0.
    """
    layouts = (LAYOUT * len(positions))() if into is None else into
    rules = None
    for layout, position in zip(layouts, positions, strict=False):
        if position.rules is not rules:
            rules = position.rules
            one_way, (read, _) = _one_way_cards(rules), _read_by_checker(rules)
        _fill(layout, position)
        layout.only_up, layout.only_down = one_way
        redeals = checker.UNLIMITED if position.redeals is None else position.redeals
        layout.checkers_limits[:] = redeals, read.may_go_up, read.may_go_down
    return layouts


def _fill(layout: Layout, position: Position) -> None:
    number = _numbers_with_unseen(position.base).__getitem__

    def put(row: Any, cards: Sequence[Card]) -> int:
        row[: len(cards)] = list(map(number, cards))
        return len(cards)

    layout.up[:], layout.down[:] = _by_lane(position.up), _by_lane(position.down)
    layout.reserve_size = put(layout.reserve, position.reserve)
    layout.column_sizes[: len(position.tableau)] = list(map(put, layout.columns, position.tableau))
    layout.talon_size, layout.waste_size = put(layout.talon, talon(position)), len(position.waste)
    layout.redeals, layout.has_own_policy = _redeals(position.redeals), False
