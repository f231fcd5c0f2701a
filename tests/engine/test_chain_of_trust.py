"""A fault in what the search is given must end in a refusal, and never in a checked wrong verdict.

Faults within the kernel are in test_planted_faults.py.
"""

import re
from collections import Counter, defaultdict
from functools import cache

import pytest

import lafayette
from lafayette import Rules, SolverError
from lafayette._engine import packing
from lafayette._engine.flags import VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from reference_cases import family_cases, judged_positions

FLAGS = SearchFlags(max_nodes=3000, memory=4)
SEEDS = range(32000, 32060)
REFUSAL = "does not replay|refuses"


@cache
def reference_verdicts():
    """The verdicts of the tight positions, by their rules."""
    by_rules = defaultdict(dict)
    family = ((position, row["verdict"]) for position, row in family_cases("positions"))
    for position, verdict in (*judged_positions(), *family):
        by_rules[position.rules][position] = verdict
    return by_rules


def verdict_of(searcher, deal, check):
    [[outcome]] = searcher.decide([deal], check=check)
    return VERDICTS[outcome["verdict"]]


def refused_verdicts(rules, known):
    """Count the wrong verdicts that the check refuses. It must leave any others undecided."""
    searcher, refused = Searcher(rules, FLAGS), Counter()
    for deal, right in known.items():
        found = verdict_of(searcher, deal, check=False)
        if "unknown" not in (found, right) and found != right:
            try:
                assert verdict_of(searcher, deal, check=True) == "unknown"
                assert list(searcher.proofs([deal])) == [("unknown", None)]
            except SolverError as error:
                assert re.search(REFUSAL, str(error))
                refused[found] += 1
                with pytest.raises(SolverError, match=REFUSAL):
                    list(searcher.proofs([deal]))
    return refused


def misread(monkeypatch, name, value):
    """Make `pack_rules` give the search this value of a rule, whatever the rules say."""
    derive_rules = packing.derive_rules

    def faulty(ctx):
        setattr(ctx, name, value)
        derive_rules(ctx)

    monkeypatch.setattr(packing, "derive_rules", faulty)


def true_verdicts(rules):
    searcher = Searcher(rules, FLAGS)
    return {seed: verdict_of(searcher, seed, check=True) for seed in SEEDS}


@pytest.mark.parametrize(
    ("name", "value", "wrong"),
    [
        ("worry_back", True, "winnable"),
        ("worry_back", False, "unwinnable"),
        ("transfer", True, "winnable"),
        ("transfer", False, "unwinnable"),
        ("whole_columns", False, "winnable"),
        ("whole_columns", True, "unwinnable"),
        ("any_space", True, "winnable"),
        ("any_space", False, "unwinnable"),
        ("draw", 1, "winnable"),
        ("draw", 4, "unwinnable"),
        ("wrap", True, "winnable"),
        ("run_moves", 0, "winnable"),
        ("run_moves", 2, "unwinnable"),
        ("waste_spaces", True, "unwinnable"),
        ("refill", False, "winnable"),
        ("build", 1, "winnable"),
        ("build", 2, "unwinnable"),
    ],
)
def test_a_misread_rule_is_caught(monkeypatch, name, value, wrong):
    misread(monkeypatch, name, value)
    refused = Counter()
    for rules, known in reference_verdicts().items():
        refused += refused_verdicts(rules, known)
        if refused[wrong] >= 3:
            break
    assert refused[wrong]


def test_a_line_through_a_fifth_column_is_refused(monkeypatch):
    misread(monkeypatch, "columns", 5)
    rules = Rules(game="superior-canfield")  # Its spaces stay empty, and take any card.
    assert refused_verdicts(rules, reference_verdicts()[rules])["winnable"]


@pytest.mark.parametrize(("error", "wrong"), [(1, "winnable"), (-1, "unwinnable")])
@pytest.mark.parametrize("as_positions", [False, True])
def test_miscounted_redeals_are_caught(monkeypatch, error, wrong, as_positions):
    rules = Rules(game="acme")
    known = true_verdicts(rules)
    if as_positions:
        known = {lafayette.deal(seed, rules): verdict for seed, verdict in known.items()}
    monkeypatch.setattr(packing, "_redeals", lambda redeals: redeals + error)
    assert refused_verdicts(rules, known)[wrong]


def with_heights_of(monkeypatch, rules):
    cards = packing._one_way_cards(rules)
    monkeypatch.setattr(packing, "_one_way_cards", lambda _: cards)


@pytest.mark.parametrize(
    ("rules", "packed", "wrong"),
    [
        (Rules(meet=9), Rules(meet=13), "unwinnable"),
        (Rules(up_only=True), Rules(), "winnable"),
        (Rules(), Rules(up_only=True), "unwinnable"),
    ],
    ids=str,
)
def test_wrong_meeting_heights_are_caught(monkeypatch, rules, packed, wrong):
    known = true_verdicts(rules)
    with_heights_of(monkeypatch, packed)
    assert refused_verdicts(rules, known)[wrong]


def test_no_door_calls_a_winnable_deal_lost_under_wrong_heights(monkeypatch, tmp_path):
    rules = Rules(meet=9)
    position = lafayette.deal(32009, rules)
    assert lafayette.solve(position, brief=True).verdict == "winnable"
    with_heights_of(monkeypatch, Rules(meet=13))
    assert verdict_of(Searcher(rules), 32009, check=False) == "unwinnable"
    for door in (
        lambda: lafayette.solve(position),
        lambda: lafayette.certify(position),
        lambda: lafayette.batch([32009], tmp_path, rules=rules, workers=1),
        lambda: lafayette.find([32009], "verdict == 'unwinnable'", rules=rules, workers=1),
    ):
        with pytest.raises(SolverError, match=REFUSAL):
            door()


@pytest.mark.parametrize("game", ["lafayette", "canfield-pysolfc", "acme"])
def test_a_wrong_deal_stops_a_batch_before_it_stores_a_verdict(monkeypatch, tmp_path, game):
    """The compiled check plays the cards that it is given, so only the plain audit can tell."""
    dealing_order = packing.dealing_order

    def faulty(rules):
        reserve, columns, stock = dealing_order(rules)
        return reserve[::-1], columns, stock

    monkeypatch.setattr(packing, "dealing_order", faulty)
    with pytest.raises(SolverError, match="plain audit"):
        lafayette.batch(SEEDS, tmp_path, rules=Rules(game=game), workers=1, max_nodes=3000)
    assert not list(tmp_path.glob("**/*.parquet"))
