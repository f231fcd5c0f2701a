"""Wins replayed at compiled speed, by the checker's own rules."""

from typing import Any

import numpy as np

from lafayette import checker
from lafayette._kernel.checking import checkers_piles, checkers_redeals, checkers_rules
from lafayette._kernel.codes import WON
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.jit import entry_point, spliced
from lafayette._kernel.piles import MOST_PILES, PILE, stored_in
from lafayette._kernel.realise import parts_of, realise


@entry_point
def replay_wins(ctx: Context, layouts: Any, outcomes: Any, lines: Any, moves: Any) -> None:
    """Raises `ValueError` at a line that does not win, with its index in `ctx.replayed`.

    The layouts are played on. A line is its length, and then its steps.
    """
    store = np.empty(MOST_PILES, PILE)
    for index in range(len(layouts)):
        ctx.replayed = index
        if outcomes[index].verdict == WON:
            _replay(ctx, layouts[index], lines[index, 1 : 1 + lines[index, 0]], moves, store)


@spliced
def _replay(ctx: Context, layout: Layout, steps: Any, moves: Any, store: Any) -> None:
    rules, piles = checkers_rules(ctx), stored_in(store, checkers_piles(ctx, layout))
    redeals = checkers_redeals(layout.redeals)
    for at in range(realise(ctx, layout, steps, moves)):
        source, target, size = parts_of(moves[at])
        redeals -= target == checker.STOCK
        checker.play(rules, piles, source, target, size)
    if redeals < 0 or not checker.is_won(piles):
        raise ValueError
