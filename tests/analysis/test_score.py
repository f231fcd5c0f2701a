"""The most cards home, against a search of every position in the plain engine."""

import json
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings

import lafayette
from lafayette import Game, Rules, testing
from lafayette._analysis.score import best_score
from lafayette._engine.flags import SearchFlags
from lafayette._engine.lines import LineSearch
from lafayette._engine.searcher import Searcher

CASINO = Rules(game="casino-canfield")
FLAGS = SearchFlags(memory=16)


def at_home(position):
    return sum(position.up) + sum(position.down)


def naive_score(start, limit):
    """The most cards at home in any reachable position, or None past `limit` positions."""
    reached, waiting = {start}, [start]
    while waiting and len(reached) < limit:
        here = waiting.pop()
        following = map(here.play, here.legal_moves())
        fresh = {replace(each, tableau=tuple(sorted(each.tableau))) for each in following} - reached
        reached |= fresh
        waiting += fresh
    return None if waiting else max(map(at_home, reached))


def assert_score(position, expected):
    result = lafayette.solve(position, score=True, memory=16)
    assert (result.most_home, result.most_home_proved) == (expected, True)
    assert at_home(Game(position, result.score_moves).position) == expected
    assert best_score(Searcher(position.rules, FLAGS), position) == (
        expected,
        True,
        result.score_moves,
    )


@settings(max_examples=25)
@given(testing.end_games(testing.rules(), max_cards=16))
def test_the_score_is_the_naive_one_under_any_rules(position):
    expected = naive_score(position, 300)
    assume(expected is not None)
    assert_score(position, expected)


def test_the_score_is_the_naive_one_over_a_deep_waste_in_casino_canfield():
    deals = [Game(lafayette.deal(seed, CASINO), ["draw"] * 26).position for seed in range(1, 21)]
    known = {p: score for p in deals if (score := naive_score(p, 600)) is not None}
    assert len(set(known.values())) > 1
    for position, expected in known.items():
        assert_score(position, expected)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"build": "same-suit"},
        {"build": "any-suit", "columns": 2},
        {"draw": 3, "worry_back": True, "run_moves": "any"},
        {"refill": False, "columns": 3, "wrap": False},
    ],
)
def test_the_bound_on_buried_cards_loses_no_score(changes):
    rules, saved = replace(CASINO, **changes), 0
    searcher = Searcher(rules, FLAGS)
    for seed in range(32000, 32040):
        search = LineSearch(searcher, lafayette.deal(seed, rules))
        unbounded = search.most_home(0, 52, 30_000)
        if unbounded.is_complete:
            bounded = search.most_home(unbounded.home, 52, 30_000)
            assert (bounded.home, bounded.is_complete) == (unbounded.home, True)
            saved += unbounded.nodes - bounded.nodes
    assert saved > 0


def test_a_win_scores_all_52_with_its_own_moves():
    result = lafayette.solve(lafayette.deal(32000), score=True)
    assert (result.most_home, result.most_home_proved) == (52, True)
    assert result.score_moves == result.moves


def test_a_score_is_not_called_proved_when_the_budget_runs_out():
    position = lafayette.deal(32000, CASINO)
    result = lafayette.solve(position, score=True, max_nodes=20)
    assert result.most_home_proved is False
    assert at_home(Game(position, result.score_moves).position) == result.most_home


def test_the_command_gives_the_score_only_if_asked(command):
    arguments = ["solve", 32001, "--game", "casino-canfield", "--max-nodes", 200_000]
    fields = json.loads(command(*arguments, "--score", "--json").stdout)
    position = Game(lafayette.deal(32001, CASINO), fields["score_moves"]).position
    assert (at_home(position), fields["most_home_proved"]) == (fields["most_home"], True)
    text = command(*arguments, "--score").stdout
    assert f"Score: {fields['most_home']} of the 52 cards can go home, and a complete" in text
    assert "1. " in text
    assert json.loads(command(*arguments, "--json").stdout)["most_home"] is None
