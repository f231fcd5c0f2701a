import random

import pytest
from hypothesis import Phase, find, given, settings

from lafayette import InputError, Rules
from lafayette._game.games import GAMES
from lafayette._game.piles import cards_left
from lafayette._game.validity import faults
from lafayette.testing import deals, end_games, reachable_positions, rules
from lafayette.testing._strategies import arranged


@given(end_games(rules(), max_cards=9))
def test_end_games_are_valid_and_small(position):
    assert not faults(position)
    assert 1 <= cards_left(position) <= 9


@given(end_games(rules(), max_cards=52))
@pytest.mark.slow
def test_large_end_games_are_valid(position):
    assert not faults(position)


@settings(max_examples=20)
@given(deals(), reachable_positions(Rules(draw=2), max_moves=20))
def test_rules_are_standard_unless_given(opening, later):
    assert (opening.rules, len(opening.stock), later.rules) == (Rules(), 35, Rules(draw=2))


@pytest.mark.slow
def test_rules_shrink_to_the_standard():
    assert find(rules(), lambda variant: variant.draw == 5) == Rules(draw=5)


@pytest.mark.parametrize(
    ("strategy", "wanted"),
    [
        (reachable_positions(), lambda position: cards_left(position) < 30),
        (end_games(), lambda position: len(position.reserve) >= 5),
        (end_games(), lambda position: () in position.tableau and position.stock),
        (deals(rules()), lambda position: position.base != "A"),
    ],
)
def test_the_strategies_reach_the_corners(strategy, wanted):
    quick = settings(max_examples=500, phases=[Phase.generate])
    assert wanted(find(strategy, wanted, settings=quick))


def test_a_bad_size_is_refused():
    with pytest.raises(InputError, match="max_cards"):
        end_games(max_cards=0)


@pytest.mark.parametrize("game", GAMES)
def test_arranged_positions_are_valid_in_every_game(game):
    pick = random.Random(1).randrange
    for cards in [*range(1, 53), *range(40, 53)]:
        for variant in (Rules(game=game), Rules(game=game, refill=False, reserve=20, wrap=True)):
            assert not faults(arranged(pick, variant, cards, tight=cards % 2 == 0))
