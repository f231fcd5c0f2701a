import contextlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lafayette import InvalidPositionError, Position, Rules, deal
from lafayette._game.rules import RULES
from lafayette._game.validity import faults

SMALL = {
    "reserve": ["6D", "JH"],
    "tableau": [["9H"], ["3D"], ["TH"], ["8H"]],
    "stock": [],
    "waste": ["7D", "4D", "5D"],
    "up": {"C": 6, "D": 2, "H": 7, "S": 12},
    "down": {"C": 7, "D": 6, "H": 2, "S": 1},
}


def faults_of(data, rules=None):
    with pytest.raises(InvalidPositionError) as caught:
        Position.from_dict(data, rules)
    return caught.value.faults


def test_all_faults_are_told_at_once():
    data = SMALL | {"tableau": [["9H", "3D"], [], ["TH"], ["8H"]], "waste": ["6D", "4D", "1X"]}
    assert faults_of(data) == (
        "'1X', card 3 of the waste, is not a card",
        "6D is there 2 times: in the reserve and the waste",
        "missing from every pile: 5D 7D",
        "column 1 is not a run: 3D does not go on 9H",
        "column 2 is empty while the reserve has cards to fill it",
    )


def test_piles_have_their_limits():
    data = deal(1).to_dict()
    data["reserve"].append(data["stock"].pop())
    assert faults_of(data) == ("the reserve has 14 cards, and holds at most 13",)
    data["waste"] += [data["reserve"].pop(), data["reserve"].pop()]
    assert faults_of(data) == ("the stock and the waste have 36 cards, and hold at most 35",)


def test_the_limits_follow_the_rules():
    assert faults_of(deal(1).to_dict(), Rules(reserve=12, columns=6)) == (
        "the tableau has 4 columns, not 6",
        "the reserve has 13 cards, and holds at most 12",
        "the stock and the waste have 35 cards, and hold at most 34",
    )


def test_redeals_fit_the_passes():
    assert Position.from_dict(SMALL, Rules(passes=3)).redeals == 2
    assert Position.from_dict(SMALL | {"redeals": 0}, Rules(passes=3)).redeals == 0
    assert Position.from_dict(SMALL | {"redeals": None}).redeals is None
    assert "do not limit the passes" in faults_of(SMALL | {"redeals": 0})[0]
    for bad in (3, -1, True, "1", 0.5):
        assert "redeals must be 0 to 2" in faults_of(SMALL | {"redeals": bad}, Rules(passes=3))[0]


@pytest.mark.parametrize(
    "change",
    [
        *({"up": (-1, 0, 0, 0)}, {"down": (0, 0, 0, -1)}, {"up": (14, 0, 0, 0)}, {"up": (0, 0, 0)}),
        *({"up": (0.0, 0, 0, 0)}, {"down": None}, {"base": ""}, {"rules": {"draw": 1}}),
        *({"waste": None}, {"tableau": ("AS",) * 4}, {"stock": ([],)}),
    ],
    ids=str,
)
def test_a_hand_built_position_has_its_form_checked(change):
    [fault] = faults(replace(deal(1), **change))
    assert fault.startswith(f"{next(iter(change))} must be")


def test_rules_must_fit_the_position():
    assert "up-only" in faults_of(SMALL, Rules(up_only=True))[0]
    assert "clashes" in faults_of(SMALL | {"rules": {"draw": 1}}, Rules(draw=2))[0]
    assert "no base rank" in faults_of(SMALL, Rules(game="canfield-solvitaire"))[0]


json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["AS", "??", "J", ""]),
    lambda inner: (
        st.lists(inner, max_size=5)
        | st.dictionaries(st.sampled_from([*"CDx", *RULES]), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(
    st.dictionaries(
        st.sampled_from([*SMALL, "base", "redeals", "rules", "x"]), json_values, max_size=2
    )
)
def test_any_json_gives_a_valid_position_or_our_error(changes):
    with contextlib.suppress(InvalidPositionError):
        assert not faults(Position.from_dict(SMALL | changes))
