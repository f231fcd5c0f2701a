"""Short wins and knots, against searches of the plain engine."""

import json
import re
import statistics
from collections import deque
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import assume, given, settings

import lafayette
from lafayette import Position, Rules, testing
from lafayette._analysis.knots import Knot, find_knot
from lafayette._analysis.reasons import Cause, explain_loss
from lafayette._engine.searcher import Searcher
from lafayette._game.cards import pretty
from lafayette._game.narration import card_moves
from lafayette._game.position import cards_left
from lafayette._present.verdicts import account_lines
from naive import naive_verdict
from reference_cases import judged_positions


def fewest_card_moves(start, limit):
    """Breadth first, by moves made plus cards left. None if lost, or past `limit` positions."""
    queues, seen = {cards_left(start): deque([(start, 0)])}, set()
    while queues and len(seen) < limit:
        least = min(queues)
        here, made = queues[least].pop()
        if not queues[least]:
            del queues[least]
        if here.is_won:
            return made
        if here not in seen:
            seen.add(here)
            for move in here.legal_moves():
                after, cost = here.play(move), made + bool(move.target)
                after = replace(after, tableau=tuple(sorted(after.tableau)))
                queues.setdefault(cost + cards_left(after), deque()).append((after, cost))
    return None


def assert_shortest(position, expected):
    result = lafayette.solve(position, shortest=True)
    assert (card_moves(result.moves), result.lower_bound) == (expected, expected)
    assert result.shortest
    assert reduce(Position.play, result.moves, position).is_won


@settings(max_examples=60)
@given(testing.end_games(testing.rules(), max_cards=14))
def test_shortest_equals_a_breadth_first_search(position):
    expected = fewest_card_moves(position, 600)
    assume(expected is not None)
    assert_shortest(position, expected)


def test_shortest_counts_worry_backs_and_transfers():
    small = [
        p for p, verdict in judged_positions() if verdict == "winnable" and cards_left(p) <= 12
    ]
    needy = [
        p for p in small if any(m.source[0] in "ud" and m.target for m in lafayette.solve(p).moves)
    ]
    known = {p: fewest for p in needy[:12] if (fewest := fewest_card_moves(p, 800))}
    assert len(known) >= 3
    for position, expected in known.items():
        assert_shortest(position, expected)


def test_wins_are_short_by_default():
    results = [lafayette.solve(lafayette.deal(seed)) for seed in range(32000, 32040)]
    wins = [result for result in results if result.verdict == "winnable"]
    assert statistics.median(card_moves(win.moves) for win in wins) <= 54
    assert all(win.shortest == (card_moves(win.moves) == win.lower_bound) for win in wins)


def test_shortest_is_not_claimed_without_a_proof(cli):
    seed = next(s for s in range(32000, 32100) if not lafayette.solve(lafayette.deal(s)).shortest)
    result = json.loads(cli("solve", seed, "--shortest", "--max-nodes", 5000, "--json").stdout)
    assert not result["shortest"]
    assert 52 <= result["lower_bound"] < sum("-" in move for move in result["moves"])


def reachable(start, limit):
    reached, waiting = {start}, [start]
    while waiting and len(reached) < limit:
        here = waiting.pop()
        fresh = set(map(here.play, here.legal_moves())) - reached
        reached |= fresh
        waiting += fresh
    return reached


def held(position):
    bottoms = (column[0] for column in position.tableau if column)
    return {
        "stock": {*position.stock, *position.waste},
        "reserve": {*position.reserve},
        "bottom": {*bottoms},
    }


def test_no_play_frees_a_knot():
    lost = [position for position, verdict in judged_positions() if verdict == "unwinnable"]
    for position in lost[::10]:
        knot, before = find_knot(Searcher(position.rules), position), held(position)
        assert knot.stuck or position.rules.whole_columns or not position.rules.transfer
        for after in map(held, reachable(position, 150)):
            assert set().union(*(before[place] & after[place] for place in before)) >= {*knot.stuck}


def test_a_reason_names_the_card_and_what_blocks_it():
    up = {"C": 13, "H": 13, "S": 13}
    stock = ["2D", "3D", "4D", "5D", "6D", "7D", "8D", "9D", "TD", "QD", "JD", "KD", "AD"]
    result = lafayette.solve(
        Position.from_dict({"stock": stock, "up": up}, Rules(worry_back=False))
    )
    assert result.verdict == "unwinnable"
    assert result.reason.startswith("The J♦ can never leave the stock. It needs the 10♦ on the up")
    assert result.cause == Cause("stuck-card", "JD", "stock")
    assert result.knot[0] == "JD"


def test_a_reason_says_where_a_card_is_and_which_space_would_take_it():
    data = {"reserve": ["TH"], "tableau": [["KC"], ["KH"], ["QH"], ["JH"]], "stock": ["9H", "8H"]}
    data |= {"waste": ["5H", "6H", "7H"], "up": {"C": 12, "D": 13, "H": 4, "S": 13}}
    position = Position.from_dict(data, Rules(up_only=True, worry_back=False))
    _, reason, notes = explain_loss(position, Knot(None, ("7H", "6H")))
    assert notes["6H"] == "Must go up before the 7♥ can, but can never leave the stock and waste."
    assert reason.startswith("The 7♥ can never leave the stock and waste.")
    assert "or an empty column once the reserve is gone," in reason


JARGON = re.compile("ghost|merged|ladder|pool|exact|node|knot|state", re.IGNORECASE)


@pytest.mark.parametrize("seed", [20000160, 32014, 32026])
def test_a_loss_is_told_without_jargon_and_each_marked_card_has_its_reason(seed):
    position = lafayette.deal(seed)
    result = lafayette.solve(position)
    assert (result.verdict, result.cause.pile) == ("unwinnable", "reserve")
    assert tuple(result.notes) == result.knot
    assert result.knot[0] == result.cause.card
    told = "\n".join(account_lines(position, result))
    assert all(f"{pretty(card)}  {note}" in told for card, note in result.notes.items())
    assert not JARGON.search(told + lafayette.solve(position, brief=True).reason)


def test_a_loss_in_the_order_of_the_stock_says_which_cards_show():
    position = lafayette.deal(32000)
    cause, reason, notes = explain_loss(position, Knot(3, ()))
    assert cause == Cause("stock-order", None, "stock")
    assert "every stock card after the 9♠ could be played" in reason
    shown = {card: note.startswith("Turning shows it") for card, note in notes.items()}
    assert shown == {"6S": False, "8S": False, "9S": True}


@pytest.mark.slow
@settings(max_examples=40)
@given(testing.end_games(testing.rules(), max_cards=12))
def test_the_cause_of_a_loss_is_true_under_any_rules(position):
    assume(naive_verdict(position, limit=200) == "unwinnable")
    result, before = lafayette.solve(position), held(position)
    if result.cause.kind == "passes":
        unlimited = replace(position, rules=replace(position.rules, passes=None), redeals=None)
        assert naive_verdict(unlimited) == "winnable"
    if result.cause.kind == "stuck-card":
        for after in map(held, reachable(position, 150)):
            assert set().union(*(before[place] & after[place] for place in before)) >= {
                *result.knot
            }


def test_a_loss_that_more_passes_would_avoid_says_so():
    data = {"waste": ["AH", "3H"], "stock": ["2H"], "up": {"C": 13, "D": 13, "S": 13}}
    data |= {"tableau": [["4H"], ["5H"], ["6H"], ["7H"]], "reserve": [r + "H" for r in "KQJT98"]}
    rules = Rules(draw=1, up_only=True, worry_back=False, passes=1)
    assert lafayette.solve(Position.from_dict(data, rules)).cause == Cause("passes", None, "stock")
