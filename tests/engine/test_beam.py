"""The beam by itself. It may miss a win, but must never claim one that does not replay."""

import pytest
from hypothesis import given, settings

from lafayette import Rules, deal, testing
from lafayette._engine.flags import LOST, WON, SearchFlags
from lafayette._engine.packing import pack_positions
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import SearchStoppedError, Stop

FLAGS = SearchFlags(max_nodes=200_000, memory=8)
THREE_PASSES = Rules(passes=3)


def beam_line(searcher, position, width):
    """The moves of the beam's win, replayed in the plain engine, or None."""
    wins = searcher.workspace.run("beam_layout", pack_positions([position]), width)
    return searcher.winning_moves(position) if wins else None


@settings(max_examples=100)
@given(testing.end_games(testing.rules(), max_cards=7))
def test_it_wins_the_small_end_games_that_can_be_won(position):
    searcher = Searcher(position.rules, FLAGS)
    verdict = searcher.workspace.run("prove_layout", pack_positions([position]), 51)
    assert (beam_line(searcher, position, 64) is not None) == (verdict == WON)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"game": "canfield-solvitaire", "draw": 2},
        {"whole_columns": True},
        {"transfer": False},
        {"worry_back": False},
        {"space_runs": False, "any_space": True},
        {"build": "any-suit", "reserve": 20, "columns": 7},
        {"build": "same-suit", "reserve": 0, "draw": 1},
    ],
    ids=str,
)
def test_it_wins_whole_deals(rules):
    rules = Rules(passes=4, **rules)
    searcher = Searcher(rules, FLAGS)
    lines = [beam_line(searcher, deal(seed, rules), 32) for seed in range(32000, 32012)]
    assert any(lines)


def test_a_wider_beam_wins_more_and_no_deal_affects_the_next():
    searcher = Searcher(THREE_PASSES, FLAGS)
    deals = [deal(seed, THREE_PASSES) for seed in range(32000, 32030)]
    narrow, wide = ([beam_line(searcher, each, width) for each in deals] for width in (2, 64))
    assert narrow.count(None) > wide.count(None) + 5
    assert [beam_line(searcher, each, 64) for each in reversed(deals)] == wide[::-1]


def test_it_keeps_to_the_budget_and_stops_when_told():
    searcher = Searcher(THREE_PASSES, SearchFlags(max_nodes=25, memory=8))
    assert beam_line(searcher, deal(32000, THREE_PASSES), 64) is None
    assert searcher.context.nodes == 25
    (stop := Stop()).set()
    with pytest.raises(SearchStoppedError):
        stop.guard(lambda: beam_line(searcher, deal(32000, THREE_PASSES), 64))
    assert searcher.context.nodes == 0


def test_a_beam_too_wide_for_the_memory_spares_what_the_prover_has_learnt():
    rules, losses = Rules(passes=1), 0
    searcher = Searcher(rules, FLAGS)
    for seed in range(32000, 32003):
        position = deal(seed, rules)
        layout = pack_positions([position])[0]
        if searcher.workspace.run("prove_layout", layout, 51) == LOST:
            assert beam_line(searcher, position, 10**9) is None
            learnt = searcher.context.entry_count
            assert searcher.workspace.run("write_proof", layout, 0, 0) == LOST
            assert searcher.context.entry_count == learnt
            losses += 1
    assert losses
