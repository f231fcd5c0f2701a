"""The compiled check: it hands a layout to the checker's own source, and replays a win there."""

import operator
from typing import Any

from lafayette import checker
from lafayette._kernel.cardsets import STRIDE, parts_of
from lafayette._kernel.context import MOST_PILES, PILE, Context, Layout
from lafayette._kernel.machine import compiled, words_at
from lafayette._kernel.realise import begin_line, realise_step

Pile = Any  # A list of cards, or one record of PILE.


def store_checkers_rules(ctx: Context, rules: checker.Rules) -> None:
    """Keep the rules that the checker's reader gave. The search never reads them."""
    words = [*rules.chains, *rules[1:-2]]
    ctx.checkers_rules[: len(words)] = words


@compiled
def checkers_rules(ctx: Context, layout: Layout) -> tuple[checker.Rules, int]:
    """Return the rules and the redeals that the checker's reader gave for this layout."""
    words, limits = ctx.checkers_rules, layout.checkers_limits
    rules = checker.Rules(
        (words[0], words[1], words[2], words[3]),
        words[4],
        words[5],
        words[6],
        words[7],
        words[8] != 0,
        words[9] != 0,
        words[10] != 0,
        words[11] != 0,
        words[12] != 0,
        words[13] != 0,
        words[14] != 0,
        words[15] != 0,
        limits[1],
        limits[2],
    )
    return rules, limits[0]


@compiled
def lay_out(rules: checker.Rules, layout: Layout, piles: list[Pile]) -> None:
    """Put the layout's cards on the checker's piles, which are empty."""
    for at in range(layout.talon_size - 1, layout.waste_size - 1, -1):
        piles[checker.STOCK].append(1 << layout.talon[at])
    for at in range(layout.waste_size):
        piles[checker.WASTE].append(1 << layout.talon[at])
    for at in range(layout.reserve_size):
        piles[checker.RESERVE].append(1 << layout.reserve[at])
    for lane in range(4):
        for at in range(layout.up[lane]):
            piles[checker.UP + lane].append(1 << STRIDE * lane + at)
        for at in range(layout.down[lane]):
            piles[checker.DOWN + lane].append(1 << STRIDE * lane + 12 - at)
    for index in range(rules.columns):
        for at in range(layout.column_sizes[index]):
            piles[checker.COLUMN + index].append(1 << layout.columns[index][at])


@compiled
def replay_win(ctx: Context, layout: Layout) -> None:
    """Have the checker play the line on the stack. Raises `ValueError` unless it wins.

    The layout is played on.
    """
    rules, redeals = checkers_rules(ctx, layout)
    piles = empty_piles(ctx)
    lay_out(rules, layout, piles)
    begin_line(ctx, layout)
    for place in range(ctx.line_start, ctx.stack_words):
        if not realise_step(ctx, layout, words_at(ctx.stack)[place]):
            break
        for at in range(ctx.move_count):
            source, target, size = parts_of(words_at(ctx.moves)[at])
            if source == checker.STOCK:
                for _ in range(size):
                    checker.play(rules, piles, checker.STOCK, checker.WASTE, 1)
            elif target == checker.STOCK:
                checker.play(rules, piles, source, target, 1)
                redeals -= 1
            else:
                checker.play(rules, piles, source, target, size)
    if redeals < 0 or not checker.is_won([piles[at] for at in range(checker.COLUMN)]):
        raise ValueError


# Compiled, a replay's piles are records that behave as lists, and cost no allocation.
# An index must count from the top, as the checker's all do.


def empty_piles(ctx: Context) -> list[Pile]:
    return [[] for _ in range(MOST_PILES)]


def piles_at(address: int) -> Any:
    return (PILE * MOST_PILES).from_address(address)


def stored_piles(ctx: Context) -> Any:
    piles = piles_at(ctx.piles)
    for index in range(MOST_PILES):
        piles[index].size = piles[index].total = 0
    return piles


def pile_append(pile: Pile, card: int) -> None:
    pile.cards[pile.size] = card
    pile.size, pile.total = pile.size + 1, pile.total + card


def pile_pop(pile: Pile, index: int = -1) -> int:
    card: int = pile.cards[pile.size + index]
    for at in range(index, -1):
        pile.cards[pile.size + at] = pile.cards[pile.size + at + 1]
    pile.size, pile.total = pile.size - 1, pile.total - card
    return card


PILE_OPERATORS = {
    len: lambda pile: pile.size,
    bool: lambda pile: pile.size > 0,
    operator.not_: lambda pile: pile.size == 0,
    sum: lambda pile: pile.total,
    operator.getitem: lambda pile, index: pile.cards[pile.size + index],
}
