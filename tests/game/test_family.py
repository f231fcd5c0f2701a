"""The Canfield family in the plain engine, against PySolFC's records and against the checker."""

import random

import pytest

from lafayette import InputError, Position, Rules, checker, deal
from lafayette._game.games import GAMES
from lafayette._game.moves import MOVES, Move
from lafayette._game.rules import RULES
from reference_cases import family_cases

FAMILY = [game for game in GAMES if Rules(game=game).has_base]


def test_a_seed_deals_what_pysolfc_deals():
    games = set()
    for position, row in family_cases("deals"):
        assert deal(row["seed"], position.rules) == position
        games.add(row["game"])
    assert games == set(FAMILY)


def test_the_legal_moves_are_pysolfcs():
    for position, row in family_cases("moves"):
        assert sorted(position.legal_moves()) == sorted(row["moves"])


def test_both_forms_of_a_position_keep_its_game():
    for position, _ in family_cases("positions"):
        assert Position.from_dict(position.to_dict()) == position
        assert Position.from_text(position.to_text()) == position


def mixed_rules(choose):
    while True:
        names = choose.sample([name for name in RULES if name not in ("game", "meet", "passes")], 5)
        changes = {name: choose.choice(RULES[name].values) for name in names}
        try:
            return Rules(game=choose.choice(list(GAMES)), **changes)
        except InputError:
            continue


def checkers_result(position, move):
    rules, piles, redeals, _ = checker.read_position(position.to_dict())
    try:
        checker.require(redeals or move != "redeal", "no redeal is left")
        checker.play(rules, piles, *checker.read_move(move))
    except ValueError:
        return None
    return piles


@pytest.mark.parametrize("seed", range(30))
def test_the_checker_allows_the_same_moves_under_any_mix_of_rules(seed):
    choose = random.Random(seed)
    position = deal(32000 + seed, mixed_rules(choose))
    for step in range(200):
        if not (moves := position.legal_moves()):
            break
        if step % 40 == 39:
            longest = max(map(len, position.tableau))
            for move in (move for move in map(Move, MOVES) if move.size <= max(longest, 1)):
                after = position.play(move).to_dict() if move in moves else None
                assert checkers_result(position, move) == (
                    after and checker.read_position(after)[1]
                )
        position = position.play(choose.choice(moves))
    assert Position.from_text(position.to_text()) == position
    assert Position.from_dict(position.to_dict()) == position
