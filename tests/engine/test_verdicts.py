"""Verdicts against other solvers, a naive search, and the symmetries of the game."""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import lafayette
from lafayette import Position, Rules, testing
from lafayette._engine.flags import DEFAULT_FLAGS, VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.games import GAMES
from naive import naive_verdict
from reference_cases import family_cases, judged_positions, read_cases, seed_verdicts

FAMILY = [game for game in GAMES if Rules(game=game).has_base]


def verdicts(deals, rules, flags=DEFAULT_FLAGS):
    outcomes = np.concatenate(list(Searcher(rules, flags).decide(deals, check=True)))
    return [VERDICTS[verdict] for verdict in outcomes["verdict"]]


def assert_all_decided_as(found, known):
    assert "unknown" not in found
    assert found == [old.replace("unknown", new) for new, old in zip(found, known, strict=True)]


def verdict(position, **flags):
    return lafayette.solve(position, brief=True, **flags).verdict


@pytest.fixture(scope="module")
def judged():
    by_rules = defaultdict(dict)
    for position, known in judged_positions():
        by_rules[position.rules][position] = known
    return by_rules


@pytest.mark.parametrize("policy", lafayette.POLICIES)
def test_tight_positions_under_every_variant_and_policy(judged, policy):
    for rules, known in judged.items():
        assert verdicts(list(known), rules, SearchFlags(policy=policy)) == list(known.values())


def test_the_plain_search_agrees_on_tight_positions(judged):
    flags, decided = SearchFlags(plain=True, max_nodes=2000), 0
    for rules, known in judged.items():
        for found, expected in zip(
            verdicts(list(known), rules, flags), known.values(), strict=True
        ):
            assert found in (expected, "unknown")
            decided += found == "unwinnable"
    assert decided > 300


def family_verdicts(name, game):
    rows = family_cases(name)
    return {position: row["verdict"] for position, row in rows if row["game"] == game}


@pytest.mark.parametrize("game", FAMILY)
@pytest.mark.parametrize("plain", [False, True])
def test_tight_positions_of_the_family(game, plain):
    known = family_verdicts("positions", game)
    flags = SearchFlags(plain=plain, max_nodes=500_000)
    found = verdicts(list(known), Rules(game=game), flags)
    pairs = Counter(zip(found, known.values(), strict=True))
    if plain:  # Without any pruning, a search may get lost.
        assert 20 * pairs.pop(("unknown", "winnable"), 0) <= len(known)
    assert set(pairs) == {("winnable", "winnable"), ("unwinnable", "unwinnable")}


@pytest.mark.parametrize("plain", [False, True])
def test_deals_of_the_family(plain):
    flags, pairs = SearchFlags(plain=plain, max_nodes=20_000), Counter()
    for game in FAMILY:
        known = family_verdicts("deals", game)
        found = verdicts(list(known), Rules(game=game), flags)
        pairs.update(zip(found, known.values(), strict=True))
    assert not pairs["winnable", "unwinnable"] + pairs["unwinnable", "winnable"]
    assert min(pairs["winnable", "winnable"], pairs["unwinnable", "unwinnable"]) >= 5


def test_seeds_agree_with_an_independent_search():
    known = seed_verdicts()
    assert_all_decided_as(verdicts(list(known), Rules()), list(known.values()))


def test_canfield_agrees_with_solvitaire():
    cases = read_cases("canfield")
    found = verdicts(
        [Position.from_dict(case["position"]) for case in cases], Rules(game="canfield-solvitaire")
    )
    assert_all_decided_as(found, [case["verdict"] for case in cases])


@pytest.mark.parametrize(
    ("seed", "without"),
    [(seed, Rules(worry_back=False)) for seed in (23290, 49064)]
    + [(seed, Rules(whole_columns=True)) for seed in (28370, 33720, 38102, 42394)],
)
def test_deals_that_need_a_rare_move(seed, without):
    assert verdict(lafayette.deal(seed)) == "winnable"
    assert verdict(lafayette.deal(seed, without), max_nodes=200_000) != "winnable"


@settings(max_examples=120)
@given(testing.end_games(testing.rules(), max_cards=18))
def test_verdicts_equal_a_naive_search(position):
    expected = naive_verdict(position, limit=1000)
    assume(expected != "unknown")
    assert (verdict(position), verdict(position, plain=True)) == (expected, expected)


@settings(max_examples=150)
@given(
    testing.end_games(testing.rules(), max_cards=28),
    st.sampled_from(["CS", "DH"]),
    st.permutations(range(7)),
)
def test_swapping_suits_or_columns_changes_no_verdict(position, suits, order):
    text = json.dumps(position.to_dict())
    for old, new in ((suits[0], "*"), (suits[1], suits[0]), ("*", suits[1])):
        text = text.replace(f'{old}"', f'{new}"')
    swapped = Position.from_dict(json.loads(text))
    columns = [position.tableau[index] for index in order if index < position.rules.columns]
    reordered = replace(position, tableau=tuple(columns))
    found = {verdict(each, max_nodes=20_000) for each in (position, swapped, reordered)}
    assume("unknown" not in found)
    assert len(found) == 1


def loosened(position):
    """The position under each set of rules that allows all its moves, and more."""
    rules = position.rules
    looser = {"worry_back": True, "transfer": True, "whole_columns": False, "any_space": True}
    looser |= {"up_only": False, "build": "any-suit", "space_runs": True, "passes": None, "draw": 1}
    looser |= {"wrap": True, "run_moves": "any", "waste_spaces": False}
    for name, value in looser.items():
        if getattr(rules, name) != value:
            redeals = None if name == "passes" else position.redeals
            with suppress(lafayette.InputError):  # Some mixes make no sense.
                yield replace(position, rules=replace(rules, **{name: value}), redeals=redeals)
    if rules.passes:
        more = replace(rules, passes=rules.passes + 1)
        yield replace(position, rules=more, redeals=position.redeals + 1)


@settings(max_examples=100)
@given(testing.end_games(testing.rules(), max_cards=26), st.booleans())
def test_loosening_a_rule_never_loses_a_win(position, plain):
    assume(verdict(position, plain=plain, max_nodes=20_000) == "winnable")
    for looser in loosened(position):
        assert verdict(looser, plain=plain, max_nodes=20_000) != "unwinnable"


@pytest.mark.parametrize(
    ("redeals", "expected"), [(0, "unwinnable"), (1, "unwinnable"), (2, "winnable")]
)
@pytest.mark.parametrize("plain", [False, True])
def test_each_redeal_counts(redeals, expected, plain):
    # Each club lies before the one that it waits for, with a card between that waits longer.
    drawn = ["JC", "QC", "TC", "KC", "9C"]
    data = {"stock": drawn[::-1], "up": {"C": 8, "D": 13, "H": 13, "S": 13}, "redeals": redeals}
    rules = Rules(draw=1, passes=3, up_only=True, worry_back=False)
    position = Position.from_dict(data, rules)
    assert verdict(position, plain=plain) == naive_verdict(position) == expected


def test_no_deal_inherits_anything_from_the_one_before():
    # These differ only in the order of the stock, which no key holds.
    rows = [
        case for case in judged_positions() if case[0].rules == Rules() and len(case[0].stock) > 3
    ]
    for position, known in rows[:40]:
        mirrored = replace(position, stock=position.stock[::-1])
        searcher = Searcher(Rules(), SearchFlags(memory=4))
        alone = searcher.solve(position)
        searcher.solve(mirrored)
        assert searcher.solve(position) == alone
        assert alone.verdict == known


def test_a_position_is_validated_before_it_is_searched():
    emptied = Position(("7S",), ((),) * 4, (), (), up=(13, 13, 13, 6), down=(0, 0, 0, 6))
    with pytest.raises(lafayette.InvalidPositionError, match="column 1 is empty"):
        verdict(emptied, max_nodes=100)
