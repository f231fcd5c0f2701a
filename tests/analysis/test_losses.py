"""What is said of a loss, against searches of the plain engine."""

import random
import re
from dataclasses import replace

import pytest
from hypothesis import assume, given, settings

import lafayette
from lafayette import Position, Rules, testing
from lafayette._analysis.losses import find_knot
from lafayette._analysis.reasons import Cause, Knot, explanation
from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.cards import DECK, pretty
from lafayette._game.piles import foundation
from lafayette._present.verdicts import account_lines
from naive import naive_verdict
from reference_cases import family_cases, judged_positions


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
    _, reason, notes = explanation(position, Knot(None, ("7H", "6H")))
    assert notes["6H"] == (
        "Must go up before the 7♥ can, but is stuck in the stock and waste: the 5♥ never goes up "
        "in time for it; no 7♣ or 7♠ is uncovered in a column in time."
    )
    assert reason.startswith("The 7♥ can never leave the stock and waste.")
    assert "or an empty column once the reserve is gone," in reason


def cards_in(text):
    suits = dict(zip("♣♦♥♠", "CDHS", strict=True))
    return [rank.replace("10", "T") + suits[suit] for rank, suit in re.findall(CARD, text)]


CARD = r"(10|[2-9AJQK])([♣♦♥♠])"


def not_home(position):
    return {*position.reserve, *position.stock, *position.waste, *sum(position.tableau, ())}


def assert_notes_are_true(start, result):
    """Hold each phrase against the layout, and against where a long random game gets to."""
    chance, positions = random.Random(0), reachable(start, 100)
    for _ in range(6):
        here = start
        for _ in range(150):
            if moves := here.legal_moves():
                positions.add(here := here.play(chance.choice(moves)))
    in_columns = {card for p in positions for column in p.tableau for card in column}
    at_home = set(DECK) - set.intersection(*map(not_home, positions))
    shown = {p.waste[-1] for p in positions if p.waste}
    moved = at_home | in_columns - {column[0] for column in start.tableau if column}
    for card, note in result.notes.items():
        if "never comes to the top" in note:
            assert not any(card in pile[-1:] for p in positions for pile in (p.waste, *p.tableau))
        for phrase in re.findall(r"the \S+ never goes \w+ in time", note):
            assert not set(cards_in(phrase)) & set(foundation(start, phrase.split()[4], card[1]))
        if re.search("but is stuck|Can never leave", note):
            assert card not in moved
        if "never shows" in note:
            assert card not in shown
        if "never reaches a column itself" in note:
            assert card not in in_columns
        for phrase in re.findall(r"no [^;]* (?:ever reaches a column|does)", note):
            assert not in_columns & set(cards_in(phrase))
        for phrase in re.findall(r"needs the \S+, stuck", note):
            assert not moved & set(cards_in(phrase))
        if lid := re.search(r"but lies under the (\S+) in the reserve", note):
            assert start.reserve.index(card) < start.reserve.index(*cards_in(lid[1]))
        if turn := re.search(r"(?:is stuck|lies under the \S+) in turn (\d+)", note):
            assert start.stock[::-1].index(card) // start.rules.draw + 1 == int(turn[1])


def test_each_loss_is_followed_down_to_where_the_cards_lie():
    seeds = lafayette.find(range(32000, 32800), "verdict == 'unwinnable'").seed.tolist()
    assert len(seeds) >= 10
    for seed in seeds:
        result = lafayette.solve(position := lafayette.deal(seed))
        assert_notes_are_true(position, result)
        assert not any("never leave" in note for note in list(result.notes.values())[1:])


@pytest.mark.parametrize("meet", [6, {"C": 13, "D": 8, "H": None, "S": 4}])
def test_a_card_is_said_to_need_only_the_foundation_that_it_may_go_to(meet):
    position = lafayette.deal(32014, Rules(meet=meet))
    result = lafayette.solve(position)
    assert_notes_are_true(position, result)
    if meet == 6:
        assert "It needs the 8♥ on the down foundation, or the 8♣" in result.reason
        assert "3H" not in result.notes


def test_all_that_must_go_home_first_and_lies_under_the_card_is_marked():
    notes = lafayette.solve(lafayette.deal(32026)).notes
    buried = "Must go up before the 5♠ can, but lies under the 5♠ in the reserve."
    assert (notes["AS"], notes["2S"]) == (buried, buried)
    assert "it needs the 2♥, stuck under the 5♠ in the reserve" in notes["6H"]


def test_an_unseen_card_is_never_named():
    position = lafayette.deal(32026)
    knot = find_knot(Searcher(position.rules), position)
    view = replace(position, reserve=("??",) * 10 + position.reserve[10:])
    told = explanation(view, knot._replace(stuck=tuple(set(knot.stuck) - {*position.reserve[:10]})))
    assert told.cause.card == "5S"
    assert "??" not in str(told)
    assert not set(told.notes) & {*position.reserve[:10]} - {"6D"}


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
    cause, reason, notes = explanation(position, Knot(3, ()))
    assert cause == Cause("stock-order", None, "stock")
    assert "every stock card after the 9♠ could be played" in reason
    shown = {card: note.startswith("Turning shows it") for card, note in notes.items()}
    assert shown == {"6S": False, "8S": False, "9S": True}


@pytest.mark.slow
@settings(max_examples=40)
@given(testing.end_games(testing.rules(), max_cards=12))
def test_the_cause_of_a_loss_is_true_under_any_rules(position):
    assume(naive_verdict(position, limit=200) == "unwinnable")
    result = lafayette.solve(position)
    if result.cause.kind == "passes":
        unlimited = replace(position, rules=replace(position.rules, passes=None), redeals=None)
        assert naive_verdict(unlimited) == "winnable"
    if result.cause.kind == "stuck-card":
        assert_notes_are_true(position, result)


def test_a_loss_that_more_passes_would_avoid_says_so():
    data = {"waste": ["AH", "3H"], "stock": ["2H"], "up": {"C": 13, "D": 13, "S": 13}}
    data |= {"tableau": [["4H"], ["5H"], ["6H"], ["7H"]], "reserve": [r + "H" for r in "KQJT98"]}
    rules = Rules(draw=1, up_only=True, worry_back=False, passes=1)
    assert lafayette.solve(Position.from_dict(data, rules)).cause == Cause("passes", None, "stock")


def lost_family_positions():
    return [p for p, row in family_cases("positions") if row["verdict"] == "unwinnable"]


def test_the_reason_is_true_in_every_game_of_the_family():
    games = set()
    for position in lost_family_positions()[::5]:
        result = lafayette.solve(position)
        assert_notes_are_true(position, result)
        games.add(position.rules.game)
    assert len(games) == 10


@pytest.mark.slow
def test_a_loss_that_rests_on_the_first_stock_cards_holds_in_any_order_of_the_rest():
    chance, tried = random.Random(1), 0
    for position in lost_family_positions():
        front = find_knot(Searcher(position.rules, SearchFlags(memory=8)), position).front
        if front is not None and not position.waste[front:]:
            kept = len(position.stock) + len(position.waste) - front
            stock = (*chance.sample(position.stock[:kept], kept), *position.stock[kept:])
            assert naive_verdict(replace(position, stock=stock), limit=500) != "winnable"
            tried += kept > 1
    assert tried


def told(game, stuck, **changes):
    """The reason for seed 32000 if these cards were stuck, whether or not they are."""
    position = lafayette.deal(32000, Rules(game=game, **changes))
    return explanation(position, Knot(None, stuck(position)))


def test_a_reason_names_only_the_spaces_that_the_rules_offer():
    def reserve(position):
        return position.reserve[::-1]

    def first_shown(position):
        return position.stock[-3:-2]

    def first_column(position):
        return position.tableau[0]

    assert "or an emptied column, and" in told("canfield-pysolfc", reserve).reason
    assert "or an empty column, and" in told("superior-canfield", reserve).reason
    assert "empt" not in told("superior-canfield", reserve, waste_spaces=True).reason
    assert "or an empty column, and" in told("superior-canfield", first_shown).reason
    assert "once the reserve is gone" in told("canfield-strict", first_shown).reason
    assert "can never leave column 1." in told("canfield-strict", first_column).reason
    assert "uncovered in another column, and" in told("canfield-pysolfc", first_column).reason


def test_without_the_refill_a_stuck_reserve_keeps_no_card_out_of_the_columns():
    for seed in range(32000, 32040):
        position = lafayette.deal(seed, Rules(game="superior-canfield"))
        notes = explanation(position, Knot(None, position.reserve[::-1])).notes
        assert "never reaches a column" not in str(notes)
