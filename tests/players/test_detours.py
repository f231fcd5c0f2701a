from functools import reduce
from itertools import accumulate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import Position, deal, hint
from lafayette._game.moves import Move
from lafayette._players.detours import straightened

TABLE = Position.from_text("""
column 1: 3D
column 2: 4C 3H 2S
column 3: 9C
column 4: 7C
waste (top last): 4D 4H 5C 6C 8C
up: 3C 2D 2H AS
down: TC 5D 5H 3S
""")


@pytest.mark.parametrize(
    ("line", "straight"),
    [
        ("t2-up t3-down upS-t2 w-down", "t3-down w-down"),
        ("t2-up t2-up t3-down upH-t2 w-down upS-t2", "t3-down w-down"),
        ("t2-t1 t3-down t1-up", "t3-down t2-up"),
        ("t2-t1 t2-up t1-up", None),  # The Two must make way.
    ],
)
def test_only_a_needless_move_is_dropped(line, straight):
    assert straightened(TABLE, list(map(Move, line.split()))) == (straight or line).split()


@settings(max_examples=20)
@given(st.randoms(use_true_random=True))
def test_a_straightened_line_ends_in_the_same_position(chance):
    position, moves = TABLE, []
    for _ in range(25):
        moves.append(chance.choice(position.legal_moves()))
        position = position.play(moves[-1])
    assert reduce(Position.play, straightened(TABLE, moves), TABLE) == position


@pytest.mark.parametrize("seed", [20000160, 32014, 32026])
def test_no_hint_holds_moves_that_undo_each_other(reserve_unseen, seed):
    advice = hint(reserve_unseen(seed), samples=8)
    for way in advice.moves:
        positions = list(accumulate(way.plan, Position.play, initial=deal(seed)))
        assert len(set(positions)) == len(positions)
        assert straightened(deal(seed), way.plan) == way.plan
    assert str(advice).partition("\n\n")[0].count(";") <= 3
