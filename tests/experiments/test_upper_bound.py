"""The upper bound for fair play holds only if every first plan is listed."""

from pathlib import Path

import pytest

from lafayette import deal


@pytest.fixture
def fair_play(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "experiments")
    return __import__("fair_play")


def cards_of(position):
    """All but how far the stock is turned."""
    talon = position.waste + position.stock[::-1]
    return frozenset(position.tableau), talon, position.up, position.down


def ends_by_every_move(start):
    waiting, reached, ends = [start], {start}, set()
    for position in waiting:
        for after in map(position.play, position.legal_moves()):
            if after.reserve != start.reserve:
                ends.add(after)
            elif after not in reached:
                reached.add(after)
                waiting.append(after)
    return ends


def turned(position):
    """The position, and all that turning reaches."""
    reached = set()
    while position not in reached:
        reached.add(position)
        position = position.play("draw" if position.stock else "redeal")
    return {(*cards_of(each), len(each.waste)) for each in reached}


def test_turning_after_a_listed_plan_reaches_the_end_of_any_other(fair_play, monkeypatch):
    monkeypatch.setattr(fair_play, "MOST_POSITIONS", 30)
    listed = {seed: fair_play.first_ends(deal(seed)) for seed in range(32000, 32070)}
    listed = {seed: ends for seed, ends in listed.items() if ends}
    assert len(listed) >= 3
    for seed, ends in listed.items():
        naive = ends_by_every_move(deal(seed))
        assert set().union(*map(turned, ends)) == set().union(*map(turned, naive))
