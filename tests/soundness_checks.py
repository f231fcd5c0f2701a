"""Checks that would expose an unsound refuter. soundness.py runs them long, the tests briefly.

Easy wins hide a bad refuter, since the search wins before it runs. So these call the kernel's
parts directly. Its helpers run as plain Python when Python calls them.
"""

import random
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from lafayette import Position, Rules
from lafayette._engine.flags import LOST, OPEN, WON, SearchFlags
from lafayette._engine.packing import rows_of_positions
from lafayette._engine.searcher import Searcher
from lafayette._kernel.budget import start_attempt
from lafayette._kernel.cardsets import ALL_CARDS, above, below
from lafayette._kernel.context import Context, Layout
from lafayette._kernel.frames import FRAME, clear_stack, frame_key
from lafayette._kernel.jit import entry_point, spliced
from lafayette._kernel.merged import ghost, moves, pool
from lafayette._kernel.merged.search import group_wins
from lafayette._kernel.merged.slots import find_slots
from lafayette._kernel.merged.state import (
    REAL_GAME,
    Merged,
    cards_left,
    merged_state,
    pack,
    unpack,
)
from lafayette._kernel.stock import load_piles
from lafayette._kernel.table import Key, clear_table

GHOST_FRONTS = (6, 12, 35)
RUNGS = (0, 1, 2, 4, 7)
REFUTERS = (
    *(f"ghost game, {front} cards" for front in GHOST_FRONTS),
    *(f"rung {rung}" for rung in RUNGS),
    "real game",
)


def random_rules(rng: random.Random) -> Rules:
    """Standard rules one time in three, and otherwise a mix of variants."""
    if rng.random() < 1 / 3:
        return Rules()
    return Rules(
        game="canfield" if rng.random() < 0.15 else "lafayette",
        draw=rng.choice([1, 2, 3, 3, 3, 4, 5, 7]),
        worry_back=rng.random() < 0.7,
        transfer=rng.random() < 0.8,
        whole_columns=rng.random() < 0.15,
        any_space=rng.random() < 0.3,
        up_only=rng.random() < 0.2,
    )


def states_along(position: Position, line: Sequence[str]) -> list[Position]:
    """The position, and the one after each card move of a winning line, the last aside."""
    states = list(accumulate(line, Position.play, initial=position))
    assert states[-1].is_won
    return [position, *(s for s, move in zip(states[1:-1], line, strict=False) if "-" in move)]


def refuter_verdicts(searcher: Searcher, states: Sequence[Position], nodes: int) -> Any:
    """Each refuter's verdict on each state of one line. None may be LOST if the line wins."""
    verdicts = np.empty((len(states), len(REFUTERS)), np.int64)
    _ask_refuters(searcher.context, rows_of_positions(states), nodes, verdicts)
    return verdicts


@entry_point
def _ask_refuters(ctx: Context, rows: Any, most_nodes: int, verdicts: Any) -> None:
    # As in a search, the first state fixes which cards are soft, and all share one table.
    load_piles(ctx, rows[0])
    pool.set_up_rungs(ctx)
    clear_table(ctx)
    ctx.out_of_memory = False
    for index in range(len(rows)):
        state = merged_state(ctx, rows[index], _stock_of(rows[index]))
        ctx.test_rungs = index % 2
        for refuter in range(verdicts.shape[1]):
            # Attempts that are cut off come first: they must leave no false label behind.
            verdict, nodes, ctx.nodes = OPEN, 2, 0
            while verdict == OPEN and nodes <= most_nodes:
                start_attempt(ctx, nodes)
                won = _refuter_wins(ctx, state, refuter)
                verdict, nodes = WON if won else OPEN if ctx.cut_off else LOST, nodes * 8
            verdicts[index, refuter] = verdict


@spliced
def _refuter_wins(ctx: Context, state: Merged, refuter: int) -> bool:
    if refuter < len(GHOST_FRONTS):
        return ghost.ghost_wins(ctx, ghost.with_front(ctx, state, GHOST_FRONTS[refuter]))
    index = refuter - len(GHOST_FRONTS)
    key = pool.on_rung(ctx, state, RUNGS[index]) if index < len(RUNGS) else pack(state, REAL_GAME)
    return group_wins(ctx, key)


@spliced
def _stock_of(row: Layout) -> int:
    stock = 0
    for place in range(row.talon_size):
        stock |= 1 << row.talon[place]
    return stock


class Deal:
    """The merged kernel's view of a position and of those that can follow it."""

    def __init__(self, start: Position) -> None:
        self._searcher = Searcher(start.rules, SearchFlags(memory=1))
        self.ctx = self._searcher.context
        load_piles(self.ctx, rows_of_positions([start])[0])
        pool.set_up_rungs(self.ctx)

    def stock(self, position: Position) -> int:
        row = rows_of_positions([position])[0]
        return sum(1 << int(card) for card in row.talon[: row.talon_size])

    def merged(self, position: Position) -> Merged:
        return merged_state(self.ctx, rows_of_positions([position])[0], self.stock(position))

    def pushed(self) -> list[Key]:
        """Empty the stack, and return the keys that were on it."""
        keys = [frame_key(self.ctx, at) for at in range(0, self.ctx.top, FRAME)]
        clear_stack(self.ctx)
        return keys

    def to_commit(self, state: Merged, game: int) -> int:
        soft = self.ctx.soft[game]
        slots = find_slots(self.ctx, state, state.stock & soft)
        return pool.cards_to_commit(self.ctx, state, slots, soft)

    def children(self, state: Merged, game: int) -> set[Merged]:
        slots = find_slots(self.ctx, state, state.stock & self.ctx.soft[game])
        offer = moves.make_offer(self.ctx, state, slots, game)
        if commit := self.to_commit(state, game):
            moves.push_commitments(self.ctx, state, offer, commit)
        else:
            moves.push_one_way_moves(self.ctx, state, offer)
            if self.ctx.worry_back:
                moves.push_undoable_moves(self.ctx, state, offer)
        return set(map(unpack, self.pushed()))


def random_walk(position: Position, rng: random.Random, steps: int) -> Iterator[Position]:
    """The positions of a random game, each at most one card move from the one before."""
    yield position
    for _ in range(steps):
        for _ in range(rng.randrange(4)):
            if position.stock or position.waste:
                position = position.play("draw" if position.stock else "redeal")
        if legal := position.legal_moves():
            position = position.play(rng.choice(legal))
            yield position


def check_projection(game: Sequence[Position], front: int, rung: int) -> int:
    """Assert that the ghost game and a rung can follow a real game. Returns the moves checked.

    At each move, both a fresh projection and the relaxed state that has followed so far must
    be able to reach a state that covers the next real one, as docs/proofs.md defines that.
    """
    deal = Deal(game[0])
    states = [deal.merged(position) for position in game]
    in_ghost, on_rung = set[Merged](), set[Merged]()
    for position, state, after in zip(game, states, states[1:], strict=False):
        starts = {*list(in_ghost)[:1], ghost.with_front(deal.ctx, state, front)}
        in_ghost = set()
        for start in starts:
            found = _follow_in_ghost(deal, start, after)
            assert found, f"the ghost game on {front} cards cannot follow a move from\n{position}"
            in_ghost.add(found)
        starts = {*sorted(on_rung)[:1], unpack(pool.on_rung(deal.ctx, state, rung))}
        on_rung = set()
        for start in starts:
            found = _follow_on_rung(deal, start, state, after, rung)
            assert found, f"rung {rung} cannot follow a move from\n{position}"
            on_rung.add(found)
    return 2 * (len(game) - 1)


def _follow_in_ghost(deal: Deal, start: Merged, real: Merged) -> Merged | None:
    settled, offer = ghost.settled(deal.ctx, start)
    moves.push_one_way_moves(deal.ctx, settled, offer)
    for state in (settled, *map(unpack, deal.pushed())):
        same_piles = (state.reserve, state.bottoms) == (real.reserve, real.bottoms)
        prefixes = {real.stock & front for front in deal.ctx.stock_front}
        if same_piles and not state.tableau & ~real.tableau and state.stock in prefixes:
            return state
    return None


def _follow_on_rung(
    deal: Deal, start: Merged, before: Merged, real: Merged, rung: int
) -> Merged | None:
    soft = deal.ctx.soft[rung]

    def hard_part(state: Merged) -> tuple[int, ...]:
        return state.tableau & ~soft, state.stock & ~soft, state.bottoms, state.reserve

    def covers(state: Merged) -> bool:
        left = cards_left(deal.ctx, state)
        unbroken = above(left) & (ALL_CARDS if deal.ctx.up_only else below(left))
        buried = (cards_left(deal.ctx, real) | unbroken | (left << 1 | left >> 1) & soft) & ~left
        committed_in_vain = state.tableau & ~real.tableau
        return hard_part(state) == hard_part(real) and not buried and not committed_in_vain

    on_the_way, reached = {hard_part(before), hard_part(real)}, [start]
    for state in reached:
        if covers(state) and not deal.to_commit(state, rung):
            return state
        children = sorted(deal.children(state, rung).difference(reached))
        reached += [child for child in children if hard_part(child) in on_the_way]
    return None
