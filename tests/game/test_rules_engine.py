"""The plain engine against PySolFC, and against what must hold in any position."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings

from lafayette import IllegalMoveError, Position, Rules, deal
from lafayette._game.cards import DECK, SUITS
from lafayette._game.moves import FOUNDATION_NAMES, MOVES, SIDES
from lafayette._game.piles import foundation, pile, shown_cards
from lafayette._game.position import turn_until, turnings
from lafayette._game.validity import faults
from lafayette.testing import end_games, reachable_positions, rules
from reference_cases import read_cases

positions = end_games(rules(), max_cards=40) | reachable_positions(rules(), max_moves=60)
RECORDED = [Position.from_dict(row["position"]) for row in read_cases("pysolfc_moves")]


def all_cards(position):
    homes = [foundation(position, side, suit) for side in SIDES for suit in SUITS]
    piles = [position.reserve, position.stock, position.waste, *position.tableau, *homes]
    return Counter(card for cards in piles for card in cards)


def under(position, **changes):
    return replace(position, rules=Rules(**changes))


def test_passes_are_counted_as_pysolfc_counts_them():
    rows = read_cases("pysolfc_passes")
    assert {"redeal" in row["moves"] for row in rows} == {True, False}
    for row in rows:
        position = Position.from_dict(row["position"])
        assert {m: position.play(m).to_dict() for m in position.legal_moves()} == row["moves"]


def test_moves_are_pysolfcs():
    for position, row in zip(RECORDED, read_cases("pysolfc_moves"), strict=True):
        assert {m: position.play(m).to_dict() for m in position.legal_moves()} == row["moves"]


@given(positions)
def test_every_move_conserves_the_cards_and_leaves_a_valid_position(position):
    for move in position.legal_moves():
        after = position.play(move)
        assert all_cards(after) == Counter(DECK)
        assert not faults(after)
        assert after.rules == position.rules


@settings(max_examples=40)
@given(positions)
def test_play_takes_the_legal_moves_and_no_other(position):
    taken = []
    for move in MOVES:
        try:
            position.play(move)
        except IllegalMoveError:
            continue
        taken.append(move)
    assert sorted(taken) == sorted(position.legal_moves())


@given(positions)
def test_json_round_trips(position):
    again = Position.from_dict(json.loads(json.dumps(position.to_dict())))
    assert (again, hash(again)) == (position, hash(position))


@pytest.mark.parametrize(
    ("rule", "is_lost"),
    [
        ({"worry_back": False}, lambda p, move: move.source in FOUNDATION_NAMES),
        ({"transfer": False}, lambda p, m: m.source in FOUNDATION_NAMES and m.target in SIDES),
        (
            {"whole_columns": True},
            lambda p, m: m[0] == m.target[:1] == "t" and m.size < len(pile(p, m.source)),
        ),
        ({"space_runs": False}, lambda p, move: move.size > 1 and not pile(p, move.target)),
        ({"passes": 1}, lambda p, move: move == "redeal"),
    ],
)
def test_a_restriction_takes_away_exactly_its_moves(rule, is_lost):
    lost = 0
    for position in RECORDED:
        kept = [move for move in position.legal_moves() if not is_lost(position, move)]
        assert under(position, **rule).legal_moves() == kept
        lost += len(position.legal_moves()) - len(kept)
    assert lost


def test_any_space_adds_only_moves_to_spaces():
    added = [
        (position, move)
        for position in RECORDED
        for move in set(under(position, any_space=True).legal_moves()) ^ {*position.legal_moves()}
    ]
    assert added
    for position, move in added:
        assert not pile(position, move.target)
        assert pile(position, move.source)[-move.size][0] != "7"


@pytest.mark.parametrize("draw", range(1, 8))
def test_a_pass_turns_by_the_draw_and_keeps_the_order(draw):
    start = position = deal(1, Rules(draw=draw))
    sizes = []
    while position.stock:
        position = position.play("draw")
        sizes.append(len(position.waste))
    assert sizes == [*range(draw, 35, draw), 35]
    assert position.play("redeal") == start


@given(positions)
def test_turning_reaches_what_turning_one_by_one_reaches(position):
    expected, turns, turned = {}, (), position
    while turned.waste not in expected:
        expected[turned.waste] = turns, turned
        for move in {"draw", "redeal"}.intersection(turned.legal_moves()):
            turns, turned = (*turns, move), turned.play(move)
    assert list(turnings(position)) == list(expected.values())
    assert shown_cards(position) == tuple(waste[-1] for waste in expected if waste)
    for waste in filter(None, expected):
        assert turn_until(position, waste[-1]) == expected[waste]


@pytest.mark.parametrize(
    ("build", "cards"),
    [("alternate", "8H 8D"), ("any-suit", "8H 8D 8S 8C"), ("same-suit", "8S")],
)
def test_a_column_takes_what_the_build_says(build, cards):
    tableau = [["9S"], ["8H"], ["8D"], ["8S"], ["8C"], ["7C"], ["TS"]]
    stock = [card for card in DECK if [card] not in tableau]
    rules = {"columns": 7, "reserve": 0, "build": build}
    position = Position.from_dict({"tableau": tableau, "stock": stock, "rules": rules})
    onto_nine = [move for move in position.legal_moves() if move.target == "t1"]
    assert [pile(position, move.source)[0] for move in onto_nine] == cards.split()
    assert ("t1-t7" in position.legal_moves()) == (build != "alternate")


def test_a_column_that_the_rules_lack_is_named():
    with pytest.raises(IllegalMoveError, match="w-t5: these rules have no column 5"):
        deal(1).play("draw").play("w-t5")


def test_an_unseen_card_neither_moves_nor_takes_one():
    view = replace(deal(32000), reserve=("??",) * 13).play("t1-up")
    assert view.tableau[0] == ("??",)
    assert not [move for move in view.legal_moves() if "t1" in move or move.source == "r"]
    with pytest.raises(IllegalMoveError, match="has not been seen"):
        view.play("t1-up")


def test_up_only_has_no_down_foundations():
    data = {"tableau": [["KS"], [], [], []], "up": {"C": 13, "D": 13, "H": 13, "S": 12}}
    assert "t1-down" in Position.from_dict(data).legal_moves()
    moves = Position.from_dict(data, Rules(up_only=True)).legal_moves()
    assert "t1-up" in moves
    assert not any("down" in move for move in moves)


def test_canfield_wraps_but_builds_nothing_on_the_base():
    position = Position.from_dict(
        {
            "base": "Q",
            "tableau": [["AS"], ["KH"], ["QH"], ["JS"]],
            "stock": [rank + suit for rank in "23456789T" for suit in "HS"] + ["AH", "JH"],
            "up": {"C": 13, "D": 13, "S": 2},
        }
    )
    assert set(position.legal_moves()) == {"draw", "t1-up", "t2-t1", "t3-up"}


@pytest.mark.parametrize("move", ["t1-t2:1", "W-UP", "", "t8-up", None, 3, ["draw"]])
def test_what_is_not_a_move_is_refused(move):
    with pytest.raises(IllegalMoveError, match="is not a move"):
        deal(1).play(move)


def test_the_rules_and_their_tests_load_no_numba():
    script = (
        "import sys, lafayette.testing; p = lafayette.deal(1).play('draw'); "
        "str(p), p._repr_html_(), p.legal_moves(); print({'numba', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
