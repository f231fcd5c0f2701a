import pytest

from lafayette import Rules
from lafayette._game.games import GAMES
from lafayette._game.rules import RULES
from lafayette._present.rule_words import rule_phrase, rules_in_full, rules_in_words


def test_every_value_of_every_rule_has_its_own_phrase():
    for name, rule in RULES.items():
        values = {*rule.values[:20], rule.standard}
        assert len({rule_phrase(name, value) for value in values}) == len(values)


def test_rules_are_in_a_players_words():
    rainbow = Rules(game="rainbow", draw=3, passes=2)
    assert rules_in_words(rainbow) == "Rainbow with 3 cards a turn and 2 passes"
    assert "wraps from King to Ace" in rules_in_full(rainbow)[0]
    assert "9 clubs, 8 diamonds" in rules_in_words(Rules(meet={"C": 9, "D": 8, "H": 9, "S": 10}))


def test_every_game_is_named_in_full_and_has_its_own_description():
    for game in GAMES:
        assert game in rules_in_words(Rules(game=game)).lower()
        assert game in str(Rules(game=game, draw=2)).lower()
    assert len({" ".join(rules_in_full(Rules(game=game))) for game in GAMES}) == len(GAMES)


@pytest.mark.parametrize("name", [name for name, rule in RULES.items() if rule.is_switch])
def test_every_switch_changes_the_rules_in_full(name):
    assert rules_in_full(Rules(**{name: not RULES[name].standard})) != rules_in_full(Rules())


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"game": "canfield-pysolfc", "worry_back": True},
        {"worry_back": False},
        {"up_only": True},
        {"meet": 9},
    ],
)
def test_a_transfer_is_told_of_only_where_one_can_be_made(rules):
    assert ("other foundation" in " ".join(rules_in_full(Rules(**rules)))) == (not rules)
