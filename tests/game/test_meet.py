"""The rule `meet`: how it is written, what it forbids, and how a policy binds a deal."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

from lafayette import IllegalMoveError, InputError, Position, Rules, deal, testing
from lafayette._game.meeting import BUILT_IN
from lafayette._game.rules import as_flags, rules_from
from lafayette._game.validity import under

BY_SUIT = {"C": 9, "D": 8, "H": 9, "S": 10}
HEARTS = {
    "tableau": [["7H"], ["8H"], [], []],
    "up": {"C": 7, "D": 7, "H": 6, "S": 7},
    "down": {"C": 6, "D": 6, "H": 5, "S": 6},
}


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *[(same, 9) for same in ("9", " 09 ", np.int64(9), dict.fromkeys("CDHS", 9))],
        *[(same, None) for same in ("free", "Free", dict.fromkeys("CDHS"))],
        *[(text, BY_SUIT) for text in ("C=9,D=8,H=9,S=10", "s=10, h=9, d=8, c=9", "♣9 ♦8 ♥9 ♠10")],
        ("C:9,D:8,H:9,S:10", BY_SUIT),
        ("C=0,D=free,H=free,S=13", {"C": 0, "D": None, "H": None, "S": 13}),
        ("Best", "best"),
        *[(str(height), height) for height in range(14)],
    ],
    ids=str,
)
def test_each_way_to_write_it_gives_one_value(written, value):
    rules = Rules(meet=written)
    assert rules.meet == value
    assert len({rules, Rules(meet=value), pickle.loads(pickle.dumps(rules))}) == 1
    assert rules_from(json.loads(json.dumps(rules.to_dict()))) == rules
    assert Rules(meet=as_flags(rules)[-1] if value is not None else None) == rules


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        *[(bad, "meet must be a number") for bad in (14, "14", "-1", True, 9.5, "", "bset")],
        ([9, 9, 9, 9], "meet must be"),
        ("C=9,D=8", "meet lacks H and S"),
        ("C=9,C=8,D=1,H=1,S=1", "suit C twice"),
        ("C=9,D=8,H=9,X=1", "names the suit 'X'"),
        ("C=9,D=8,H=9,S=14", "meet S must be a whole number from 0 to 13"),
        (BY_SUIT | {"D": True}, "meet D must be"),
    ],
    ids=str,
)
def test_a_bad_value_is_named(written, cause):
    with pytest.raises(InputError, match=cause):
        Rules(meet=written)


def test_the_heights_cannot_be_changed_under_the_rules():
    with pytest.raises(TypeError, match="never change"):
        Rules(meet=BY_SUIT).meet["C"] = 1


def test_up_only_allows_no_other_height():
    assert Rules(up_only=True, meet=13).height_of("C") == 13
    with pytest.raises(InputError, match="cannot be played with meet 12"):
        Rules(up_only=True, meet=12)


def homeward(position):
    return {move for move in position.legal_moves() if move.target in ("up", "down")}


def test_a_card_has_one_foundation_and_a_finished_suit_no_transfer():
    bound = Position.from_dict(HEARTS, Rules(meet=7))
    assert homeward(bound) == {"t1-up", "t2-down"}
    assert homeward(bound.play("t1-up")) == {"t2-down"}
    assert {"t2-up", "upC-down"} <= homeward(Position.from_dict(HEARTS).play("t1-up"))
    with pytest.raises(IllegalMoveError, match="8H: under these rules it may only go down"):
        bound.play("t1-up").play("t2-up")
    assert "upS-t2" in bound.legal_moves()


@pytest.mark.parametrize(("meet", "side"), [(6, "up"), (8, "down")])
def test_foundations_past_their_height_are_invalid(meet, side):
    with pytest.raises(InputError, match=f"the {side} foundation of clubs has"):
        Position.from_dict(HEARTS, Rules(meet=meet))


@pytest.mark.parametrize("meet", [0, 9, BY_SUIT, BY_SUIT | {"D": None}, "best"], ids=str)
def test_both_forms_of_a_position_keep_it(meet):
    position = deal(32000, Rules(meet=meet, draw=1))
    assert Position.from_text(position.to_text()) == position
    assert Position.from_dict(json.loads(json.dumps(position.to_dict()))) == position
    assert Position.from_text(position.to_text(), Rules(meet=meet, draw=1)) == position
    with pytest.raises(InputError, match="clashes with the meet 5"):
        Position.from_dict(position.to_dict(), Rules(meet=5, draw=1))


def lowest_in_tableau(position):
    assert position.rules == Rules()
    return dict.fromkeys("CDHS", min("A23456789TJQK".index(top[0]) for (top,) in position.tableau))


def test_a_policy_binds_each_deal_to_its_own_heights():
    rules = Rules(meet=lowest_in_tableau)
    for seed in range(1, 9):
        bound = deal(seed, rules)
        assert bound == replace(deal(seed), rules=Rules(meet=lowest_in_tableau(deal(seed))))
        assert under(deal(seed), rules) == under(bound, rules) == bound
    with pytest.raises(InputError, match="it is of Lafayette with meet 13, not of"):
        under(deal(1, Rules(meet=13)), rules)


@pytest.mark.parametrize("policy", BUILT_IN)
def test_a_built_in_policy_keeps_within_the_foundations(policy):
    heights = Position.from_dict(HEARTS, Rules(meet=policy)).rules
    assert [heights.height_of(suit) for suit in "CDS"] == [7, 7, 7]
    assert heights.height_of("H") in (6, 7, 8)


def test_visible_does_not_look_under_the_top_of_the_reserve():
    for seed in range(32000, 32050):
        data = deal(seed).to_dict()
        twin = data | {"reserve": data["reserve"][-2::-1] + data["reserve"][-1:]}
        one, other = (Position.from_dict(each, Rules(meet="visible")) for each in (data, twin))
        assert one.rules == other.rules


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda position: 9, "must return a count for each suit"),
        (lambda position: BY_SUIT | {"S": 14}, "S must be a whole number"),
        (lambda position: 1 / 0, "ZeroDivisionError"),
    ],
)
def test_a_faulty_policy_is_named_with_the_seed(policy, cause):
    with pytest.raises(InputError, match=f"{cause}.*at seed 7"):
        deal(7, Rules(meet=policy))


def test_a_file_cannot_name_code(tmp_path, command):
    (tmp_path / "planted.py").write_text("open('ran', 'w')\ndef f(position): ...\n")
    data = deal(1).to_dict() | {"rules": {"meet": "planted.py:f"}}
    (tmp_path / "deal.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match="names code"):
        command("deal", "--position", "deal.json")
    assert not (tmp_path / "ran").exists()


def test_the_flag_takes_a_policy_of_ones_own(tmp_path, command):
    (tmp_path / "nines.py").write_text(f"def f(position):\n    return {BY_SUIT}\n")
    printed = command("deal", 1, "--meet", "nines.py:f", "--json").stdout
    assert json.loads(printed)["rules"] == {"meet": BY_SUIT}


def engine_with(**changes):
    def engine(data):
        position = Position.from_dict(data)
        own = replace(position, rules=replace(position.rules, **changes))
        moved = {move: own.play(move) for move in own.legal_moves()}
        return {move: replace(p, rules=position.rules).to_dict() for move, p in moved.items()}

    return engine


@pytest.mark.parametrize("meet", [9, BY_SUIT, "best"], ids=str)
def test_an_engine_that_ignores_it_is_caught(meet):
    testing.check_engine(engine_with(), Rules(meet=meet), max_examples=40, seed=1)
    with pytest.raises(AssertionError, match="fails on this position"):
        testing.check_engine(engine_with(meet=None), Rules(meet=meet), max_examples=100, seed=1)
