"""Counts that describe a position without searching it. docs/analysis.md defines each one.

An *end* is a card that starts a foundation. A *pile* here is listed bottom first, and only its
top card is free: the reserve is one, and so are the first cards of the stock once turned.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lafayette._errors import InputError, quoted
from lafayette._game.cards import DECK, RANKS, Card, Pile, height, is_red
from lafayette._game.deals import FIRST_STRONG_SEED, deal, parse_seed
from lafayette._game.piles import lies_on, shown_cards
from lafayette._game.position import Position, column_takes, foundation_takes, talon
from lafayette._game.rules import Rules
from lafayette._game.validity import numbered_positions

if TYPE_CHECKING:
    import pandas as pd


_RESERVE_TOP = 3
_HEIGHTS = {base: {card: height(card, base) for card in DECK} for base in RANKS}


def features(
    seeds: Iterable[int | str] | Iterable[Position] | Position, rules: Rules | None = None
) -> "pd.DataFrame":
    """One row for each deal, in the order given: `seed`, then counts that need no search.

    Positions may be given in place of seeds. They are labelled by `line`, from 1, as in a run.
    """
    if isinstance(seeds, str | bytes) or not isinstance(seeds, Iterable | Position):
        raise InputError(f"give a range or a list of seeds, or positions, not {quoted(seeds)}")
    if not isinstance(rules, Rules | None):
        raise InputError(f"rules must be a lafayette.Rules, not {quoted(rules)}")
    deals: list[Any] = [seeds] if isinstance(seeds, Position) else list(seeds)
    if deals and isinstance(deals[0], Position):
        frame = trait_frame(position for _, position in numbered_positions(deals, rules))
        frame.insert(0, "line", range(1, len(deals) + 1))
    else:
        numbers = [parse_seed(seed) for seed in deals]
        frame = trait_frame(deal(seed, rules) for seed in numbers)
        frame.insert(0, "seed", seed_column(numbers))
    return frame


def trait_frame(positions: Iterable[Position]) -> "pd.DataFrame":
    """The counts of these positions, a row each."""
    import numpy as np
    import pandas as pd

    counts = (count for position in positions for count in traits(position).values())
    return pd.DataFrame(np.fromiter(counts, np.int64).reshape(-1, len(TRAITS)), columns=TRAITS)


def seed_column(seeds: Sequence[int]) -> Any:
    """A column of seeds as a run has it: numbers if they all fit 64 bits, and otherwise text."""
    import numpy as np

    fit = max(seeds, default=0) < 2**63
    return np.array(seeds, np.int64) if fit else [str(seed) for seed in seeds]


def traits(position: Position) -> dict[str, int]:
    """Every count of one position, by name."""
    draw = position.rules.draw
    stock = talon(position)
    tops = tuple(column[-1] for column in position.tableau if column)
    return {
        **dict(_where_the_ends_lie(position, stock)),
        **dict(_first_pass_counts(position)),
        "opening_plays": sum(
            _goes_home(position, card) or _builds(position, card) for card in free_cards(position)
        ),
        "tableau_colour_gap": abs(2 * sum(map(is_red, tops)) - len(tops)),
        "tableau_distance": _distance(position, tops),
        "reserve_top_distance": _distance(position, position.reserve[-_RESERVE_TOP:]),
        "first_turn_distance": _distance(position, stock[:draw][-1:]),
        **dict(_blocks(position, "reserve", position.reserve)),
        **dict(_blocks(position, "first_turn", stock[:draw])),
        **dict(_blocks(position, "two_turns", stock[: 2 * draw])),
    }


def free_cards(position: Position) -> Pile:
    """The top cards of the columns and the reserve."""
    return tuple(pile[-1] for pile in (*position.tableau, position.reserve) if pile)


def first_pass(position: Position) -> Pile:
    """The cards that one pass shows if nothing is played. In the last, those still to show."""
    if position.waste and position.redeals != 0:
        position = replace(position, stock=talon(position)[::-1], waste=())
    return shown_cards(position)


def _where_the_ends_lie(position: Position, stock: Pile) -> Iterator[tuple[str, int]]:
    heights = _HEIGHTS[position.base]
    tableau, reserve, turned = (
        [heights[card] for card in cards]
        for cards in (sum(position.tableau, ()), position.reserve[::-1], stock)
    )
    for name, end in (("aces", 0), ("kings", 12)):
        yield f"{name}_in_tableau", tableau.count(end)
        yield f"{name}_in_reserve", reserve.count(end)
        yield f"{name}_in_stock", turned.count(end)
        yield f"{name}_reserve_depth", sum(at for at, rank in enumerate(reserve) if rank == end)
        yield f"{name}_under_first_turn", turned[: position.rules.draw][:-1].count(end)


def _first_pass_counts(position: Position) -> Iterator[tuple[str, int]]:
    shown = first_pass(position)
    home = [_goes_home(position, card) for card in shown]
    playable = [goes or _builds(position, card) for card, goes in zip(shown, home, strict=True)]
    yield "first_pass_playable", sum(playable)
    yield "first_pass_home", sum(home)
    yield "first_pass_wait", [*playable, True].index(True)


def _blocks(position: Position, name: str, pile: Pile) -> Iterator[tuple[str, int]]:
    """Count the blocks: cards that lie on others of their suit which bar each way home."""
    heights = _HEIGHTS[position.base]
    blocks = parents_under_blocks = 0
    for place, card in enumerate(pile):
        own = heights[card]
        lower = {heights[under] < own for under in pile[:place] if under[1] == card[1]}
        if lower and all(
            (side == "up") in lower or not position.rules.may_go(side, card[1], own)
            for side in ("up", "down")
        ):
            blocks += 1
            parents_under_blocks += sum(lies_on(position, card, under) for under in pile[:place])
    yield f"{name}_blocks", blocks
    if name != "first_turn":  # Three cards have no room for a block and its parent.
        yield f"{name}_buried_parents", parents_under_blocks


def _distance(position: Position, cards: Pile) -> int:
    """How many ranks lie between these cards and their nearer ends, in all."""
    total = 0
    for card in cards:
        own = _HEIGHTS[position.base][card]
        ways = (("up", own), ("down", 12 - own))
        total += min(ranks for side, ranks in ways if position.rules.may_go(side, card[1], own))
    return total


def _goes_home(position: Position, card: Card) -> bool:
    return foundation_takes(position, "up", card) or foundation_takes(position, "down", card)


def _builds(position: Position, card: Card) -> bool:
    return any(column_takes(position, column, card) for column in position.tableau)


TRAITS = tuple(traits(deal(FIRST_STRONG_SEED)))
