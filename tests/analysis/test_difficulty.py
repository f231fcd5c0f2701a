from functools import reduce

import pytest

import lafayette
from lafayette import Position, Rules
from lafayette._analysis.difficulty import SAMPLE, difficulty, percentiles


def test_the_grade_is_the_same_under_any_search_flags():
    position = lafayette.deal(32000)
    searches = [{"policy": policy} for policy in lafayette.POLICIES] + [{"plain": True}]
    found = {lafayette.analyze(position, max_nodes=2000, **s).difficulty for s in searches}
    assert found - {None} == {difficulty(position)}


def test_the_points_are_those_of_the_docs():
    counts = lafayette.features([32000]).iloc[0]
    expected = (
        79 * (5 - counts.opening_plays)
        + 19 * (12 - counts.first_pass_playable)
        + 33 * counts.first_pass_wait
        + 147 * counts.first_turn_blocks
        + 11 * counts.reserve_blocks
        + 6 * (counts.tableau_distance + counts.reserve_top_distance)
        + 2 * counts.kings_reserve_depth
        + counts.aces_reserve_depth
    )
    assert difficulty(lafayette.deal(32000)).points == expected


@pytest.mark.parametrize("rules", [Rules(), Rules(draw=1, columns=5)])
def test_the_percentile_ranks_among_deals_of_the_same_rules(rules):
    found = [difficulty(lafayette.deal(seed, rules)) for seed in SAMPLE]
    for each in found[:20]:
        assert each.percentile == sum(other.points < each.points for other in found) / 10
    grades = [each.grade for each in found]
    shares = [grades.count(grade) for grade in ("easy", "medium", "hard", "very hard")]
    assert shares == pytest.approx([500, 300, 150, 50], abs=10)


def test_a_game_that_is_nearly_won_is_easy():
    position = lafayette.deal(32000)
    nearly_won = reduce(Position.play, lafayette.solve(position).moves[:-5], position)
    assert difficulty(nearly_won).percentile == 0


@pytest.mark.parametrize("rules", [Rules(), Rules(game="storehouse"), Rules(meet="best")], ids=str)
def test_many_seeds_are_graded_as_each_deal_is(rules):
    seeds = range(31995, 32005)
    alone = [difficulty(lafayette.deal(seed, rules)).percentile for seed in seeds]
    assert percentiles(seeds, rules) == alone
