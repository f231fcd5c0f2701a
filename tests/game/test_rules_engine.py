"""The plain engine against PySolFC, and against what must hold in any position."""

import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings

from lafayette import IllegalMoveError, InputError, Position, Rules, deal
from lafayette._game.cards import DECK, SUITS
from lafayette._game.moves import FOUNDATION_NAMES, MOVES, SIDES
from lafayette._game.position import foundation, pile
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


@pytest.mark.parametrize("bad", [{"draw": 0}, {"draw": True}, {"game": "x"}, {"transfer": 1}])
def test_bad_rules_are_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Rules(**bad)


def test_the_rules_and_their_tests_load_no_numba():
    script = (
        "import sys, lafayette.testing; p = lafayette.deal(1).play('draw'); "
        "str(p), p._repr_html_(), p.legal_moves(); print({'numba', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
