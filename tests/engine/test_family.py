"""The rules of the Canfield family, where they need something new of the searches."""

from dataclasses import replace
from statistics import median

import numpy as np
import pytest

import lafayette
from lafayette import Position, Rules, checker
from lafayette._engine.flags import WON, SearchFlags
from lafayette._engine.searcher import Searcher
from naive import naive_verdict

FLAGS = SearchFlags(max_nodes=20_000, memory=8)


def decided_by_each_search(position):
    """Return the checked verdicts of the whole solver, of the plain search and of the prover."""
    prover = Searcher(position.rules, FLAGS)
    alone = prover.relaxed(position, 51, None, FLAGS.max_nodes)
    if alone.verdict == "winnable":
        prover.winning_moves(position)
    elif alone.verdict == "unwinnable":
        assert checker.check(prover.certificate(position, alone)) == "unwinnable"
    searchers = (Searcher(position.rules, replace(FLAGS, plain=plain)) for plain in (False, True))
    return {alone.verdict, *(each.solve(position, check=True).verdict for each in searchers)}


def outcomes(searcher, seeds):
    return np.concatenate(list(searcher.decide(seeds, check=True)))


def ring_position(run_moves, *, other_parent):
    """A column of thirteen cards, whose first card, the 5♥, would fit on its own last, the 6♠.

    Only moving that column lets the reserve's 3♥ in, and so uncovers the 2♥. The column can move
    onto the 6♥, if that is in a second column.
    """
    ring = ["5H", "4S", "3S", "2S", "AS", "KS", "QS", "JS", "TS", "9S", "8S", "7S", "6S"]
    hearts = [rank + "H" for rank in "KQJT987"]
    data = {
        "base": "A",
        "tableau": [ring, ["6H"]] if other_parent else [ring],
        "reserve": [*hearts, "5S", *([] if other_parent else ["6H"]), "4H", "2H", "3H"],
        "up": {"C": 13, "D": 13, "H": 1},
        "redeals": 0,
    }
    rules = Rules(game="rainbow", columns=len(data["tableau"]), run_moves=run_moves)
    return Position.from_dict(data, rules)


@pytest.mark.parametrize(
    ("run_moves", "other_parent", "expected"),
    [("any", False, "unwinnable"), ("whole", False, "unwinnable"), ("any", True, "winnable")],
)
def test_a_column_cannot_move_onto_its_own_top_card(run_moves, other_parent, expected):
    position = ring_position(run_moves, other_parent=other_parent)
    assert decided_by_each_search(position) == {naive_verdict(position)} == {expected}


def test_a_tableau_is_not_won_just_because_no_other_card_is_left():
    column = [rank + "S" for rank in "AKQJT98765432"]  # The Ace lies under its whole suit.
    data = {"base": "A", "tableau": [column], "up": {"C": 13, "D": 13, "H": 13}, "redeals": 0}
    position = Position.from_dict(data, Rules(game="rainbow", columns=1))
    assert decided_by_each_search(position) == {"unwinnable"}


def test_the_relaxed_game_ends_on_a_position_where_it_once_recursed_without_end():
    rules = Rules(
        passes=4,
        reserve=8,
        columns=2,
        space_runs=False,
        meet={"C": 3, "D": 4, "H": 4, "S": 10},
        wrap=True,
        waste_spaces=True,
    )
    data = {
        "reserve": ["2D", "4C", "4D", "3H", "4H", "5C"],
        "tableau": [["8C"], ["3D"]],
        "stock": ["9C", "6C", "7C"],
        "up": {"C": 3, "D": 1, "H": 2, "S": 10},
        "down": {"C": 4, "D": 9, "H": 9, "S": 3},
        "redeals": 0,
    }
    position = Position.from_dict(data, rules)
    assert decided_by_each_search(position) == {naive_verdict(position)} == {"unwinnable"}
    searcher = Searcher(rules, FLAGS)
    for front in range(4):
        assert searcher.relaxed(position, front, None, FLAGS.max_nodes).verdict != "unknown"


@pytest.mark.parametrize("rules", [Rules(game="acme"), Rules(passes=1)], ids=str)
def test_proofs_set_waste_cards_aside_and_need_no_repair(rules, monkeypatch):
    searcher, certificates = Searcher(rules, replace(FLAGS, max_nodes=3000)), []
    for position in (lafayette.deal(seed, rules) for seed in range(32000, 32012)):
        decision = searcher.solve(position)
        if decision.verdict == "unwinnable":
            learnt = searcher.context.entry_count
            certificates.append(searcher.certificate(position, decision))
            assert searcher.context.entry_count == learnt
    assert {checker.check(certificate) for certificate in certificates} == {"unwinnable"}
    monkeypatch.setattr(checker, "set_aside", lambda deal, sketch, cards: sketch)
    with pytest.raises(ValueError):
        list(map(checker.check, certificates))


def test_the_restarts_win_deals_that_the_other_searches_miss():
    rules, seeds = Rules(game="canfield-pysolfc"), range(32000, 32060)
    usual, without = Searcher(rules, FLAGS), Searcher(rules, FLAGS)
    without.workspace.tuning.restart_share = 0
    wins = [(outcomes(each, seeds)["verdict"] == WON).sum() for each in (usual, without)]
    assert wins[0] > wins[1]
    assert usual.stage_counts()["restarts"].deals > without.stage_counts()["restarts"].deals == 0


def test_a_further_pass_is_no_cliff():
    """More passes make the game easier, so the typical deal should not take far more nodes."""
    searchers = (
        Searcher(Rules(passes=passes), replace(FLAGS, max_nodes=5000)) for passes in (4, 5, 6, 8)
    )
    four, *more = (median(outcomes(each, range(32000, 32041))["nodes"]) for each in searchers)
    assert max(more) < 2 * four < 5000
