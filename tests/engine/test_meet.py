"""Each search under `--meet`, where a position with no waiting card can still be lost."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache

import pytest

from checker.samples import any_heights, any_rules, slow
from lafayette import Position, Rules, checker, deal
from lafayette._engine.flags import VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.meeting import BUILT_IN
from lafayette._game.piles import cards_left
from lafayette._kernel.context import MOST_IN_TALON
from lafayette.testing._strategies import arranged
from naive import naive_verdict
from reference_cases import bound_positions


@cache
def searcher(rules, nodes, plain=False):
    return Searcher(rules, SearchFlags(max_nodes=nodes, memory=8, plain=plain))


def verdicts(position, nodes=2_000_000):
    """Of the whole search, with its proof checked in plain Python; of the prover; and exactly."""
    free = replace(position.rules, meet=None)
    whole, exact = searcher(free, nodes), searcher(free, nodes, plain=True)
    decision = whole.solve(position, check=True)
    if certificate := whole.certificate(position, decision):
        assert checker.check(certificate) == decision.verdict
    proved = whole.relaxed(position, MOST_IN_TALON, None, nodes)
    return decision.verdict, proved.verdict, exact.solve(position).verdict


@pytest.mark.parametrize("most_left", [16, slow(52)])
def test_the_reference_verdicts(most_left):
    cases = [case for case in bound_positions() if cards_left(case[0]) <= most_left]
    assert len(cases) > 50
    for position, verdict in cases:
        whole, proved, exact = verdicts(position)
        assert whole == proved == verdict, position
        assert exact in (verdict, "unknown"), position


def crossed(**rules):
    """The 9♠ waits for the 10♠ to go down, which lies under the 9♥, which waits for the 10♥."""
    tableau = [["TH", "9S"], ["TS", "9H"]]
    homes = {"up": {"C": 13, "D": 13, "H": 8, "S": 8}, "down": {"H": 3, "S": 3}}
    meet = {"C": 13, "D": 13, "H": 8, "S": 8}
    return Position.from_dict({"tableau": tableau, **homes}, Rules(columns=2, meet=meet, **rules))


@pytest.mark.parametrize("worry_back", [True, False])
def test_a_tableau_that_cannot_be_cleared_is_lost(worry_back):
    position = crossed(worry_back=worry_back)
    assert naive_verdict(position) == "unwinnable"
    assert set(verdicts(position)) == {"unwinnable"}
    one_more_up = replace(position.rules, meet=position.rules.meet | {"H": 9})
    assert set(verdicts(replace(position, rules=one_more_up))) == {"winnable"}


@pytest.mark.parametrize("count", [200, slow(2000)])
def test_the_searches_agree_under_any_rules(count):
    rng, seen = random.Random(20), Counter()
    for _ in range(count // 20):
        rules = replace(any_rules(rng), game="lafayette", up_only=False)
        for _ in range(20):
            rules = replace(rules, meet=any_heights(rng))
            position = arranged(rng.randrange, rules, rng.randint(4, 24), tight=rng.random() < 0.7)
            found = set(verdicts(position, 2000)) - {"unknown"}
            assert len(found) <= 1, position
            seen.update(found)
        searcher.cache_clear()
    assert min(seen["winnable"], seen["unwinnable"]) > count / 10


def outcomes(rules, deals, **flags):
    slices = Searcher(rules, SearchFlags(max_nodes=5000, memory=8, **flags)).decide(
        deals, check=True
    )
    return [row for rows in slices for row in rows.tolist()]


def test_thirteen_up_is_searched_as_up_only():
    seeds = range(32000, 32060)
    assert outcomes(Rules(meet=13), seeds) == outcomes(Rules(up_only=True), seeds)


@pytest.mark.parametrize("meet", [8, {"C": 9, "D": 5, "H": None, "S": 12}, "best"], ids=str)
def test_each_seed_is_bound_as_its_position_is(meet):
    rules, seeds = Rules(meet=meet), range(32000, 32060)
    alone = [outcomes(one.rules, [one])[0] for one in (deal(seed, rules) for seed in seeds)]
    assert outcomes(rules, seeds) == alone
    assert {VERDICTS[verdict] for verdict, *_ in alone} >= {"winnable", "unwinnable"}


@pytest.mark.parametrize("policy", ["meeting-point", "balanced", "up-first", "down-first"])
def test_a_policy_binds_to_the_heights_that_it_aims_at_as_a_search_flag(policy):
    def same(position):
        return {suit: BUILT_IN[policy](position, suit) for suit in "CDHS"}

    seeds = range(32000, 32100)
    assert outcomes(Rules(), seeds, policy=policy) == outcomes(Rules(), seeds, policy=same)
