"""The prover by itself, without the first try that would hide its faults behind easy wins."""

import random
from collections import Counter
from itertools import islice

import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from lafayette import Position, Rules, checker, deal, testing
from lafayette._engine.flags import VERDICTS, WON, SearchFlags
from lafayette._engine.packing import pack_positions
from lafayette._engine.searcher import Searcher
from lafayette._engine.workspace import Workspace
from lafayette._kernel.cardsets import ALL_CARDS, CARD_BITS
from lafayette._kernel.prover import certify, moves, sketch
from lafayette._kernel.prover.slots import find_slots
from lafayette._kernel.stock import load_piles
from naive import naive_verdict
from reference_cases import family_cases, judged_positions
from stored_lines import states_along, stored_lines

HARD_LOSSES = [230802, 243304, 282319, 507256]
FLAGS = SearchFlags(max_nodes=200_000, memory=8)
# The 7♥ tops its foundation although the 8♥ is at home too, and can come back onto the 8♠.
SPLIT_HEARTS = Position.from_dict(
    {
        "tableau": [["8S"], ["7S"], ["9S"], []],
        "up": {"C": 13, "D": 13, "H": 7, "S": 6},
        "down": {"H": 6, "S": 4},
    },
    Rules(transfer=False),
)
# With whole columns the 6♥ cannot leave the 7♠, which would otherwise go up.
COVERED_SEVEN = Position.from_dict(
    {
        "tableau": [["7S", "6H"], ["7C"], [], []],
        "stock": ["5H"],
        "up": {"C": 6, "D": 13, "H": 4, "S": 6},
        "down": {"C": 6, "H": 7, "S": 6},
    },
    Rules(whole_columns=True),
)
# The A♣ may not come back onto the 2♥, and the reserve's 3♣ may not fill the space.
BASE_AND_SPACE = Position.from_dict(
    {
        "base": "A",
        "tableau": [["2H"], []],
        "reserve": [rank + "C" for rank in "KQJT98765423"],
        "stock": [rank + "H" for rank in "3456789TJQK"],
        "up": {"C": 1, "D": 13, "H": 1, "S": 13},
    },
    Rules(game="canfield-strict", columns=2, worry_back=True, refill=False),
)
positions = testing.end_games(testing.rules(), max_cards=30) | testing.reachable_positions(
    testing.rules(), max_moves=80
)


def proved(position, flags=FLAGS):
    """The prover's verdict, once its win has replayed or the plain checker has taken its loss."""
    searcher = Searcher(position.rules, flags)
    found = searcher.relaxed(position, 51, None, flags.max_nodes)
    if found.verdict == "winnable":
        searcher.winning_moves(position)
    elif found.verdict == "unwinnable":
        assert checker.check(searcher.certificate(position, found)) == "unwinnable"
    return found.verdict


def kernels_successors(ctx, state):
    free = sketch.free_cards(ctx, state)
    ways = moves.moves_of(ctx, state, find_slots(ctx, state, free), free)
    return [
        certify._theirs(moves.after_move(ctx, state, card, way))
        for way, cards in enumerate(ways)
        for card in range(CARD_BITS)
        if moves.reachable_cards(ctx, state, cards & ALL_CARDS) >> card & 1
    ]


@settings(max_examples=150)
@example(SPLIT_HEARTS, 0, 0, True)
@example(COVERED_SEVEN, 0, 0, True)
@example(BASE_AND_SPACE, 0, 0, True)
@given(positions, st.integers(0, 51), st.integers(0, 2**32), st.booleans())
def test_the_moves_of_a_sketch_are_the_checkers(position, cut, seed, whole):
    compare_moves(position, cut, seed, whole)


def test_the_moves_of_the_family_are_the_checkers():
    for number, (position, _) in enumerate(family_cases("positions")):
        compare_moves(position, 0, 0, whole=True)
        compare_moves(position, number % 12, number, whole=False)


def compare_moves(position, cut, seed, whole):
    """With a free card the kernel may allow more, and with none it must not."""
    workspace, layout = Workspace(position.rules, FLAGS), pack_positions([position])[0]
    ctx, bits = workspace.context, random.Random(seed).getrandbits
    state = sketch.opening_sketch(ctx, layout, load_piles(ctx, layout))
    if not whole:
        state = sketch.reduced(ctx, state, sketch.Facts(cut, bits(55) | bits(55), bits(55)))
    state = type(state)(*map(int, state[:8]), tuple(map(int, state.notes)))
    rules, piles, redeals, _ = checker.read_position(position.to_dict())
    table, _ = checker.opening(rules, piles, redeals)
    theirs = checker.successors(table, certify._theirs(state))
    ours = [s._make([*map(int, s[:-1]), s.on]) for s in kernels_successors(ctx, state)]
    assert all(any(checker.covers(table, a, x) for a in ours) for x in theirs)
    if whole:
        assert {(s.tableau, s.home, s.on) for s in ours} == {
            (s.tableau, s.home, s.on) for s in theirs
        }


@settings(max_examples=200)
@given(testing.end_games(testing.rules(), max_cards=16))
def test_its_verdicts_equal_a_naive_search(position):
    expected = naive_verdict(position, limit=400)
    assume(expected != "unknown")
    assert proved(position) == expected


@settings(max_examples=300)
@given(testing.end_games(testing.rules(), max_cards=40))
def test_each_verdict_has_its_proof_under_any_rules(position):
    assume(proved(position, SearchFlags(max_nodes=5000, memory=8)) != "unknown")


def test_tight_positions_are_decided_and_certified():
    for position, verdict in islice(judged_positions(), 0, None, 7):
        assert proved(position) == verdict


def test_tight_positions_of_the_family_are_certified_and_nearly_all_decided():
    flags = SearchFlags(max_nodes=5000, memory=8)
    found = [(proved(p, flags), row["verdict"]) for p, row in family_cases("positions")]
    assert all(verdict in (known, "unknown") for verdict, known in found)
    assert sum(verdict == known for verdict, known in found) > 0.9 * len(found)


def test_deals_of_the_family_get_the_right_verdict_or_none():
    flags = SearchFlags(max_nodes=2000, memory=8)
    found = [(proved(position, flags), row["verdict"]) for position, row in family_cases("deals")]
    assert not [pair for pair in found if {*pair} == {"winnable", "unwinnable"}]
    assert {verdict for verdict, _ in found} == set(VERDICTS)


def test_a_tiny_budget_gives_the_family_the_right_verdict_or_none():
    """Small enough to run without the JIT, against planted faults."""
    flags = SearchFlags(max_nodes=60, memory=1)
    cases = islice(family_cases("positions"), 0, None, 2)
    found = [(proved(position, flags), row["verdict"]) for position, row in cases]
    assert all(verdict in (known, "unknown") for verdict, known in found)
    assert {verdict for verdict, _ in found} >= {"winnable", "unwinnable"}


def test_a_tiny_budget_gives_the_right_verdict_or_none():
    """Small enough to run without the JIT, against planted faults."""
    flags = SearchFlags(max_nodes=60, memory=1)
    found = [(proved(p, flags), known) for p, known in islice(judged_positions(), 0, None, 13)]
    assert all(verdict in (known, "unknown") for verdict, known in found)
    assert {verdict for verdict, _ in found} == set(VERDICTS)


def test_stored_lines_are_spared():
    found = Counter(
        searcher.relaxed(state, front, None, 5000).verdict
        for states in stored_lines()
        for searcher in [Searcher(states[0].rules, FLAGS)]
        for state in states[::2]
        for front in (0, 3, 51)
    )
    assert not found["unwinnable"]
    assert found["winnable"] > 50 * found["unknown"]


@pytest.mark.parametrize(
    "rules",
    [Rules(), Rules(up_only=True), Rules(game="canfield-solvitaire"), Rules(game="acme")],
    ids=str,
)
def test_the_lines_of_the_hardest_deals_are_spared(rules):
    searcher, seeds = Searcher(rules, SearchFlags(max_nodes=20_000)), range(50_000, 50_300)
    outcomes = [row for some in searcher.decide(seeds) for row in some.tolist()]
    wins = [(nodes, seed) for seed, (v, _, nodes) in zip(seeds, outcomes, strict=True) if v == WON]
    for _, seed in sorted(wins)[-4:]:
        start = deal(seed, rules)
        for state in states_along(start, searcher.solve(start).moves):
            assert searcher.relaxed(state, 12, None, 2000).verdict != "unwinnable"


def test_a_full_table_gives_the_loss_if_its_proof_fits_and_else_names_the_limit():
    seen = Counter()
    for position in (*map(deal, HARD_LOSSES), deal(32001, Rules(passes=2))):
        tight = Searcher(position.rules, SearchFlags(memory=1))
        assert tight.solve(position).verdict == "unwinnable"
        if tight.context.has_dropped:
            decision = tight.solve(position, check=True)
            seen[decision.verdict, decision.checked] += 1
            if decision.checked:
                assert checker.check(tight.certificate(position, decision)) == "unwinnable"
            else:
                assert decision.method == "memory-limit"
    assert seen.keys() == {("unwinnable", True), ("unknown", False)}


def test_proofs_are_those_that_the_plain_checker_accepts():
    seeds = range(32000, 32040)
    found = list(Searcher(Rules()).proofs(seeds))
    for seed, (verdict, proof) in zip(seeds, found, strict=True):
        heading = {"format": checker.FORMAT, "verdict": verdict, "position": deal(seed).to_dict()}
        assert (
            checker.check(heading | {"moves": proof} if verdict == "winnable" else proof) == verdict
        )
    assert {verdict for verdict, _ in found} == {"winnable", "unwinnable"}
