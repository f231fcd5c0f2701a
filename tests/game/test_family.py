"""The Canfield family in the plain engine, against PySolFC's records and against the checker."""

import random
from pathlib import Path

import pytest

from lafayette import InputError, Position, Rules, checker, deal
from lafayette._formats.game_files import read_position
from lafayette._game.games import GAMES
from lafayette._game.moves import MOVES, Move
from lafayette._game.piles import foundation
from lafayette._game.rules import RULES
from reference_cases import family_cases


def test_a_seed_deals_what_pysolfc_deals():
    games = set()
    for position, row in family_cases("deals"):
        assert deal(row["seed"], position.rules) == position
        games.add(row["game"])
    assert len(games) == 10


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


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("saves/Canfield-32000.pso", "give 32000 --game canfield-pysolfc instead"),
        ("Superior_Canfield-ms7 (2).pso", "give ms7 --game superior-canfield instead"),
        ("Double Canfield-32000.pso", "'Double Canfield', which we do not play"),
        ("mine.pso", "its game as --game"),
    ],
)
def test_a_saved_game_of_pysolfc_names_its_game(name, advice):
    with pytest.raises(InputError, match=advice):
        deal(name)


def as_solvitaire_prints(position):
    def pile(cards):
        return [card.replace("T", "10") for card in cards] or ""

    return {
        "tableau piles": [pile(column) for column in position.tableau],
        "reserve": [pile(position.reserve)],
        "foundations": [pile(foundation(position, "up", suit)) for suit in "CHSD"],
        "stock": pile(position.stock),
        "waste": pile(position.waste),
    }


def test_solvitaires_json_is_read_as_it_is_printed():
    for position, row in family_cases("positions"):
        if row["game"] in ("canfield-solvitaire", "canfield-strict") and any(position.up):
            rules = position.rules if row["game"] == "canfield-strict" else None
            assert Position.from_dict(as_solvitaire_prints(position), rules) == position


def test_the_output_of_solvitaires_deal_only_is_read():
    """The file is what `solvitaire --type canfield --random 3 --deal-only` printed."""
    position = read_position(str(Path(__file__).with_name("solvitaire-deal.json")), {})
    assert (position.base, position.up, position.rules.game) == (
        "7",
        (1, 0, 0, 0),
        "canfield-solvitaire",
    )
    assert position.tableau == (("TC",), ("6H",), ("4D",), ("AS",))
    assert (position.reserve[-1], position.play("draw").waste) == ("6C", ("9H", "8D", "5D"))


def test_solvitaires_json_is_read_as_its_input_files_have_it():
    position = deal(32000, Rules(game="canfield-solvitaire"))
    data = as_solvitaire_prints(position)
    data["reserve"] = [card.replace("A", "1").lower() for card in data["reserve"][0]]
    data["foundations"] = [card for pile in data["foundations"] for card in pile]
    assert Position.from_dict(data) == position


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"foundations": [["JS", "KS"]]}, "spades must build up from the rank J"),
        ({"stock": ["##"]}, "'##' in \"stock\" is not a card"),
        ({"tableau piles": 4}, "must hold lists of cards"),
        ({"cells": ["AS"]}, "unknown field 'cells'"),
    ],
)
def test_a_fault_in_solvitaires_json_is_named(change, cause):
    with pytest.raises(InputError, match=cause):
        Position.from_dict(as_solvitaire_prints(deal(1, Rules(game="canfield-strict"))) | change)


def test_a_title_that_names_another_game_is_not_passed_over():
    position = deal(1, Rules(game="superior-canfield"))
    text = "Superior Canfield\n" + str(position).partition("rules:")[0]
    assert Position.from_text(text, position.rules) == position
    with pytest.raises(InputError, match="line 1: the title says superior-canfield"):
        Position.from_text(text)
