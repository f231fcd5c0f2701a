"""The exact kernel against the plain engine."""

from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import Position, Rules, testing
from lafayette._engine.packing import pack_positions, pack_rules
from lafayette._kernel.context import CONTEXT
from lafayette._kernel.exact.moves import BUILDING, HOMEWARD, push_children
from lafayette._kernel.exact.stack import FRAME, frame_key
from lafayette._kernel.exact.state import exact_state, key_of, state_of
from lafayette._kernel.stock import load_piles
from successors import card_move_results

positions = st.one_of(
    testing.reachable_positions(testing.rules()), testing.end_games(testing.rules(), max_cards=24)
)


class Kernel:
    """The exact kernel's view of a position and of those that can follow it, as plain Python."""

    def __init__(self, start):
        self.ctx, self._stack = CONTEXT(), np.zeros(4096, np.int64)
        self.ctx.stack = self._stack.ctypes.data
        pack_rules(self.ctx, start.rules)
        load_piles(self.ctx, pack_positions([start])[0])

    def state(self, position):
        layout = pack_positions([position])[0]
        stock = sum(1 << int(card) for card in layout.talon[: layout.talon_size])
        return exact_state(self.ctx, layout, stock)

    def key(self, position):
        return key_of(self.ctx, self.state(position))

    def children(self, position):
        self.ctx.top = 0
        push_children(self.ctx, self.state(position), HOMEWARD | BUILDING)
        return {frame_key(self.ctx, at) for at in range(0, self.ctx.top, FRAME)}

    def futures(self, position):
        """The keys after each card move of the plain engine, with no redeal wasted before it."""
        best = {}
        for after in sorted(card_move_results(position), key=lambda after: after.redeals or 0):
            best[replace(after, redeals=None)] = after
        return {self.key(after) for after in best.values()}


@settings(max_examples=40)
@given(positions)
def test_packing_round_trips(position):
    kernel = Kernel(position)
    assert state_of(kernel.ctx, kernel.key(position)) == kernel.state(position)


@settings(max_examples=200)
@given(positions)
def test_successors_are_the_plain_engines(position):
    kernel = Kernel(position)
    itself = {kernel.key(position)}
    assert kernel.children(position) - itself == kernel.futures(position) - itself


@settings(max_examples=20)
@given(testing.end_games(testing.rules(), max_cards=10))
def test_equal_keys_have_equal_futures(position):
    kernel, reached, futures_by_key = Kernel(position), [position], {}
    for here in reached:
        key = kernel.key(here)
        onward = kernel.futures(here) - {key}
        assert futures_by_key.setdefault(key, onward) == onward
        if len(reached) < 20:
            reached += [
                after for after in map(here.play, here.legal_moves()) if after not in reached
            ]


def test_the_split_of_a_finished_suit_is_in_the_key_without_transfers():
    data = {"tableau": [["8S"], [], [], []], "up": {"C": 13, "D": 13, "H": 7, "S": 7}}
    position = Position.from_dict({**data, "down": {"H": 6, "S": 5}}, Rules(transfer=False))
    other_split = replace(position, up=(13, 13, 3, 7), down=(0, 0, 10, 5))
    kernel = Kernel(position)
    assert kernel.key(position) != kernel.key(other_split)
