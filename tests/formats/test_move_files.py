import json
import random
from dataclasses import replace
from functools import reduce
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lafayette import InputError, Position, Rules, deal
from lafayette._formats.game_files import read_moves
from lafayette._formats.move_reader import ListedGame
from lafayette._formats.narration import narrate, numbered
from lafayette.testing import deals, end_games, rules
from typing_in import said_moves

LINE = ["draw", "upH-t2", "t3-t1:4", "redeal", "w-down"]


@pytest.mark.parametrize(
    "text",
    [
        " ".join(LINE),
        ", ".join(LINE).upper(),
        "\ufeff" + "\r\n\r\n".join(LINE),
        "Solution for seed 5, draw 3\n# found today\n" + "\n".join(LINE) + " # the end",
        "Lost under the old rules\n" + " ".join(LINE),
        "Unknown deal\n" + " ".join(LINE),
        "moves\n" + "\n".join(f'"{move}"' for move in LINE),
        "1. draw 2. uph - t2\n3) t3→t1 : 4\n4. redeal\n5. w–down.",
        "As played on Tuesday\n" + "\n".join(f"> - `{move}`" for move in LINE),
        json.dumps({"Moves": LINE, "rules": "my own"}),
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
        *(
            (f"{line}\ndraw", "line 1: ")
            for line in ("AC upp", "plya the AC up", "Ace of clbs up", "t1 up", "Turn teh stock")
        ),
        ('["draw", 3]', "item 2: 3 is not a move"),
        ('{"line": []}', "a list of strings"),
    ],
)
def test_a_fault_is_named_with_its_place(saved, text, message):
    with pytest.raises(InputError, match=message):
        list(read_moves(saved(text)))


SLIPS = ["ax up", "AX UP", "xc down", "1c up", "ax", "AX", "7x on 8s", "ax to 3", "ax home", "Trun"]
SLIPS += [
    "tunr twice",
    "Axe of clubs up",
    "w t2",
    "ax to foundation",
    "Flpi",
    "zz up",
    "Deal twice!",
]


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_on_the_first_line_gets_the_error_that_it_gets_on_the_second(saved, slip):
    errors = []
    for text in (f"{slip}\nturn", f"turn\n{slip}"):
        with pytest.raises(InputError) as error:
            list(read_moves(saved(text)))
        errors.append(str(error.value))
    assert errors[0] == errors[1].replace("line 2", "line 1")


@pytest.mark.parametrize("added", ["ax up", "draw\nax up"])
def test_a_slip_after_a_hint_is_not_taken_for_its_prose(saved, added):
    text = "Advice under standard Lafayette:\n1. turn the stock\n\nIt is optimistic.\n"
    with pytest.raises(InputError, match="'ax' is not a move"):
        list(read_moves(saved(text + added)))


@pytest.mark.parametrize(
    "title",
    [
        *(
            "Deal 32000",
            "Deal #7",
            "Deal #ms7",
            "Deal (a hard one)",
            "My game",
            "Warm up",
            "Game 1",
            "Moves",
            "Move list",
        ),
        *(
            "Deal of the day",
            "Stuck",
            "Game at home",
            "Four aces",
            "The moves",
            "Winning moves",
            "rules: Lafayette with\ndraw 1",
        ),
    ],
)
def test_a_title_is_no_move(saved, title):
    assert [entry.move for entry in read_moves(saved(f"{title}\nt1-up"))] == ["t1-up"]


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

    text = "\n".join(["winnable under any rules", *numbered(steps, boards=boards)])
    played = ListedGame(start, read_moves(saved(text)))
    assert played.fault is None
    assert played.position == position


@pytest.mark.parametrize(
    ("rules", "turns", "text"),
    [
        (
            {},
            "d" * 12 + "rd",
            "turn the stock 13 times (3 cards a turn; turn the waste over when the stock runs out)",
        ),
        (
            {"draw": 1},
            "d" * 35 + "r",
            "turn the stock 35 times, then turn the waste over (1 card a turn)",
        ),
    ],
)
def test_turns_that_spend_a_pass_are_counted(rules, turns, text):
    start = deal(32000, Rules(passes=2, **rules))
    moves = [{"d": "draw", "r": "redeal"}[turn] for turn in turns]
    assert [step.full_text for step in narrate(start, moves)] == [text]
    assert said_moves(start, text) == moves


def test_a_step_knows_its_refill_and_when_the_waste_is_turned_over():
    start = reduce(Position.play, ["draw"] * 12, deal(32000))
    first, second = narrate(start, ["t1-up", "redeal", "draw", "draw", "w-down"])
    assert (first.refill, second.refill) == ("9D", None)
    assert second.text == (
        "turn until the K♦ shows, then play it down (turn the waste over when the stock runs out)"
    )


def test_turns_through_unseen_cards_read_back():
    view = replace(deal(32000), stock=("??",) * 35)
    [step] = narrate(view, ["draw"] * 12)
    assert (step.text, said_moves(view, step.text)) == ("turn the stock 12 times", ["draw"] * 12)


TABLE = Position.from_text(
    """column 1: 8S
    column 2: 7H 6S
    waste (top last): 7S 8H 7D
    up: KC 6D 6H 5S
    down: 8D 9H 9S"""
)


@pytest.mark.parametrize(
    ("said", "moves"),
    [
        ("7d up", "w-up"),
        ("7♦ → down", "w-down"),
        ("7H on 8S", "t2-t1:2"),
        ("put the 7h onto the 8s.", "t2-t1:2"),
        ("7h to 4", "t2-t4:2"),
        ("7d-t3", "w-t3"),
        ("7d space", "w-t3"),
        ("7h", "t2-t1:2"),
        ("6s home", "t2-up"),
        ("7d up, 8h down; w-t4", "w-up w-down w-t4"),
        *((turn, "redeal draw") for turn in ("turn the stock", "deal", "Flip", "draw 1")),
        *(
            (turns, "redeal draw redeal draw")
            for turns in ("draw 2", "draw x2", "turn twice", "flip flip", "deal 2 times", "turn 2")
        ),
        ("t2-up draw 2 w-up", "t2-up redeal draw redeal draw w-up"),
        ("6s to foundation", "t2-up"),
        ("7d to the down foundation", "w-down"),
        ("Seven of diamonds up", "w-up"),
        ("seven of hearts on the 8 of spades", "t2-t1:2"),
        ("Turn the waste over", "redeal"),
        ("turn 3 times, counting a turn of the waste as one", "redeal draw redeal"),
    ],
)
def test_moves_may_be_said(saved, said, moves):
    assert said_moves(TABLE, said) == moves.split()
    assert ListedGame(TABLE, read_moves(saved(said))).moves == moves.split()


@pytest.mark.parametrize(
    ("said", "cause"),
    [
        (
            "7d",
            "say where 7D goes: play it up, or play it down, or move it onto the 8♠",
        ),
        ("8h", "8H is not free"),
        ("9s", "9S fits nowhere"),
        ("7h up", "7H is not free"),
        ("7h home", "7H fits no foundation"),
        ("7d on 9s", "no column shows 9S"),
        ("7d to 5", "these rules have no column 5"),
        ("7d up to 3", "is not a step"),
    ],
)
def test_a_said_move_that_fails_gets_its_reason(said, cause):
    with pytest.raises(InputError, match=cause):
        said_moves(TABLE, said)


@pytest.mark.parametrize("parting", [" ", "\n", '", "'])
def test_nothing_is_read_after_the_first_illegal_move(saved, parting):
    text = parting.join(["draw"] * 13 + ["nonsense"])
    played = ListedGame(deal(1), read_moves(saved(f'["{text}"]' if "," in parting else text)))
    assert played.fault.endswith(" 13: draw: the stock is empty")


def test_a_solution_that_release_1_printed_still_wins():
    moves = read_moves(str(Path(__file__).with_name("solution-1.txt")))
    assert (moves.rules, ListedGame(deal(32000), moves).position.is_won) == (Rules(), True)


def test_a_game_with_a_hint_that_release_2_printed_still_reads():
    played = ListedGame(deal(32000), read_moves(str(Path(__file__).with_name("hint-2.txt"))))
    assert (played.moves, played.fault) == (["t1-up", *["draw"] * 12, "w-up"], None)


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
    played = ListedGame(deal(32000), read_moves(saved(f"play the ac up\n{step}")))
    assert (played.moves, played.position) == (["t1-up"], deal(32000).play("t1-up"))
    assert played.fault.startswith(f"line 2: {cause}")


@pytest.mark.parametrize("typed", ["kd down", "kd up", "kd", "ac down"])
def test_a_move_typed_from_memory_is_told_what_would_work(saved, typed):
    fault = ListedGame(deal(32000), read_moves(saved(typed))).fault
    advice = fault.partition("what would work is `")[2].partition("`")[0]
    played = ListedGame(deal(32000), read_moves(saved(advice)))
    assert (played.fault, played.moves[-1]) == (None, "t1-up" if "ac" in typed else "w-down")


@pytest.mark.parametrize(
    ("seed", "advice"),
    [
        (32005, "`turn until KS shows, then KS down`"),
        (32004, "`turn until 3C shows` or `turn until KH shows`"),  # No turn shows the King.
    ],
)
def test_a_card_that_is_still_in_the_stock_gets_a_move_that_would_work(saved, seed, advice):
    played = ListedGame(deal(seed), read_moves(saved("ks down")))
    assert played.fault.endswith(f"what would work is {advice}")
