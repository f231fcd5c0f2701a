import json
import random
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lafayette import InputError, Position, deal
from lafayette._text.files import read_moves
from lafayette._text.narration import narrate, numbered
from lafayette._text.replay import replay
from lafayette.testing import deals, end_games, rules

LINE = ["draw", "upH-t2", "t3-t1:4", "redeal", "w-down"]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(LINE),
        ", ".join(LINE).upper(),
        "\ufeff" + "\r\n\r\n".join(LINE),
        "Solution for seed 5, draw 3\n# found today\n" + "\n".join(LINE) + " # the end",
        "Unknown deal\n" + " ".join(LINE),
        "moves\n" + "\n".join(f'"{move}"' for move in LINE),
        "1. draw 2. uph - t2\n3) t3→t1 : 4\n4. redeal\n5. w–down.",
        json.dumps(LINE, indent=1),
        json.dumps({"verdict": "winnable", "moves": LINE}),
    ],
)
def test_moves_read_the_same_however_they_are_typed(saved, text):
    assert [entry.move for entry in read_moves(saved(text))] == LINE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no moves"),
        ("drwa\ndraw", "line 1: 'drwa' is not a move"),
        ("W-T8\ndraw", "line 1: 'W-T8' is not a move"),
        ("draw\nthen what", "line 2: 'then' is not a move"),
        ("t1-t2:1", "line 1: 't1-t2:1' is not a move"),
        ("play the 7H sideways", "line 1: .* is not a step"),
        ("draw\nplay it up", "line 2: .* is not a step"),
        ('["draw", 3]', "item 2: 3 is not a move"),
        ('{"line": []}', "a list of strings"),
    ],
)
def test_a_fault_is_named_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(read_moves(saved(text)))


@given(
    start=end_games(rules(), max_cards=30) | deals(rules()),
    seed=st.integers(0, 2**32),
    boards=st.booleans(),
)
def test_narrated_steps_replay_to_the_same_cards(saved, start, seed, boards):
    choose, position, moves = random.Random(seed).choice, start, []
    while len(moves) < 25 and position.legal_moves():
        moves.append(choose(position.legal_moves()))
        position = position.play(moves[-1])
    steps = narrate(start, moves)
    assert reduce(Position.play, [m for step in steps for m in step.moves], start) == position

    steps = [step for step in steps if step.cards]
    text = "\n".join(["winnable under any rules", *numbered(steps, boards=boards)])
    played = replay(start, read_moves(saved(text)))
    assert played.fault is None
    assert played.position == (steps[-1].position if steps else start)


def test_steps_name_cards_and_put_turns_off_until_they_matter():
    moves = ["draw", "t1-up", *["draw"] * 11, "w-up", "t3-up", "t4-t3", "redeal"]
    assert list(numbered(narrate(deal(32000), moves))) == [
        "1. play the A♣ up from column 1 (the 9♦ fills the space)",
        "2. turn until the A♠ shows, then play it up (3 cards a turn)",
        "3. play the 2♠ up from column 3 (the 5♠ fills the space)",
        "4. move the 4♥ from column 4 onto the 5♠ in column 3 (the 2♣ fills the space)",
        "5. turn the waste over",
    ]


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("play the AS up", "AS is not free to move"),
        ("turn until the AD shows, then play it down", "w-down: the down foundation does not take"),
        ("turn until the 6S shows, then play it up", "turning the stock never shows 6S"),
        ("turn until the 9C shows, then play it up", "9C is in neither the stock nor the waste"),
        ("2. Move the 9C to column 2.", "9C is there already"),
    ],
)
def test_an_illegal_step_stops_the_replay_before_it(saved, step, cause):
    played = replay(deal(32000), read_moves(saved(f"play the ac up\n{step}")))
    assert (played.moves, played.position) == (["t1-up"], deal(32000).play("t1-up"))
    assert played.fault.startswith(f"line 2: {cause}")
