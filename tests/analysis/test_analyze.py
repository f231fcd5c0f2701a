import json
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import lafayette
from analysis.critical import CRITICAL
from lafayette import Position, Rules, analyze
from lafayette._analysis.analyze import settled_by_what_follows
from lafayette._analysis.review import Judge
from lafayette._analysis.solve import Result
from lafayette._engine.flags import SearchFlags
from lafayette.testing import end_games
from naive import naive_verdict
from reference_cases import family_cases, read_cases

BUDGET = 50_000


def after(position, line):
    return reduce(Position.play, line, position)


def assert_agrees_with_naive_search(position, analysis, *, decided=True):
    assert [choice.move for choice in analysis.moves] == position.legal_moves()
    claims = [((), analysis.verdict)]
    claims += [(choice.line, choice.verdict) for choice in analysis.moves + analysis.stock_moves]
    for line, verdict in claims:
        if decided or verdict != "unknown":
            assert verdict == naive_verdict(after(position, line)), line
    if analysis.verdict == "winnable":
        assert after(position, analysis.win).is_won


@pytest.mark.parametrize("position", CRITICAL)
def test_each_move_has_the_naive_verdict_where_moves_differ(position):
    analysis = analyze(position, max_nodes=BUDGET)
    assert {choice.verdict for choice in analysis.moves} == {"winnable", "unwinnable"}
    assert_agrees_with_naive_search(position, analysis)


@settings(max_examples=15)
@given(end_games(max_cards=8))
def test_each_move_has_the_naive_verdict_under_mixed_rules(position):
    following = map(position.play, position.legal_moves())
    assume(all(naive_verdict(start, limit=500) != "unknown" for start in following))
    assert_agrees_with_naive_search(position, analyze(position, max_nodes=BUDGET))


def with_passes(position, passes, redeals):
    return replace(position, rules=replace(position.rules, passes=passes), redeals=redeals)


@pytest.mark.slow
@pytest.mark.parametrize("position", CRITICAL)
def test_each_move_has_the_naive_verdict_in_the_last_pass(position):
    position = with_passes(position, 2, 0)
    assert_agrees_with_naive_search(position, analyze(position, max_nodes=BUDGET))


TIGHT_RULES = st.builds(
    Rules,
    passes=st.integers(1, 3),
    draw=st.integers(1, 3),
    columns=st.integers(1, 2),
    up_only=st.just(True),
    worry_back=st.just(False),
)


@settings(max_examples=20)
@given(end_games(TIGHT_RULES, max_cards=10), st.sampled_from([1, 4, BUDGET]))
def test_each_move_has_the_naive_verdict_when_passes_are_counted(position, max_nodes):
    analysis = analyze(position, max_nodes=max_nodes)
    assert_agrees_with_naive_search(position, analysis, decided=max_nodes == BUDGET)


def test_a_turn_that_is_free_without_a_limit_can_lose_with_one():
    data = {"waste": ["AH"], "stock": ["4H", "3H", "2H"], "up": {"C": 13, "D": 13, "S": 13}}
    data |= {"tableau": [["5H"], ["6H"], ["7H"], ["8H"]], "reserve": ["KH", "QH", "JH", "TH", "9H"]}
    free = Position.from_dict(data, Rules(draw=1, up_only=True, worry_back=False))
    for position, verdict in [(free, "winnable"), (with_passes(free, 1, 0), "unwinnable")]:
        analysis = analyze(position, ["draw"])
        assert {choice.move: choice.verdict for choice in analysis.moves}["draw"] == verdict
        assert_agrees_with_naive_search(position, analysis)
    assert (analysis.game.status, analysis.game.move_number) == ("thrown-away", 1)
    assert "turn the stock with the A♥ showing" in str(analysis)


@settings(max_examples=40)
@given(end_games(max_cards=10) | end_games(TIGHT_RULES, max_cards=10))
def test_a_verdict_inferred_from_the_next_moves_is_the_naive_one(position):
    expected = naive_verdict(position, limit=300)
    assume(expected != "unknown")
    undecided = Result(
        verdict="unknown", moves=[], nodes=0, method="", reason="", rules=position.rules
    )
    judge = Judge(position.rules, SearchFlags(max_nodes=BUDGET))
    inferred = settled_by_what_follows(position, undecided, None, judge)
    assert inferred.verdict == expected
    assert after(position, inferred.moves).is_won == (expected == "winnable")


def test_a_starved_analysis_claims_only_what_is_true():
    verdicts = set()
    for position in CRITICAL:
        for max_nodes in (1, 3, 8):
            analysis = analyze(position, max_nodes=max_nodes)
            assert_agrees_with_naive_search(position, analysis, decided=False)
            verdicts |= {choice.verdict for choice in analysis.moves}
    assert "unknown" in verdicts


def test_an_undecided_deal_claims_nothing():
    analysis = analyze(lafayette.deal(32000), max_nodes=2)
    assert {analysis.verdict, *(choice.verdict for choice in analysis.moves)} == {"unknown"}
    assert analysis.meetings is analysis.difficulty is analysis.needs_worry_back is None
    assert "undecided" in str(analysis)


def test_stock_moves_are_all_the_plays_that_turning_offers():
    position = after(lafayette.deal(32000), ["draw", "draw", "w-down"])
    expected, turned = set(), position
    for _ in range(40):
        turned = turned.play("draw" if turned.stock else "redeal")
        expected |= {turned.play(move) for move in turned.legal_moves() if move.startswith("w-")}
    stock_moves = analyze(position, max_nodes=50).stock_moves
    assert len(stock_moves) == len(expected) > 5
    assert {after(position, choice.line) for choice in stock_moves} == expected
    assert all(choice.text.startswith("turn until the ") for choice in stock_moves)


def test_moves_that_differ_only_in_the_order_of_columns_are_listed_once():
    position = Position((), (("7H",), (), (), ()), (), ("7S",), (13, 13, 6, 6), (0, 0, 6, 6))
    analysis = analyze(position, max_nodes=BUDGET)
    to_spaces = [choice for choice in analysis.moves if choice.move.target.startswith("t")]
    assert {"t1-t2", "w-t2", "w-t3", "w-t4"} <= {choice.move for choice in to_spaces}
    assert [choice.move for choice in to_spaces if choice.distinct] == ["w-t2", "upS-t1"]
    assert analysis.meetings["H"]["last"] == "7H"
    assert analysis.meetings["C"]["last"] is None


@pytest.mark.parametrize("rules", [Rules(), Rules(worry_back=False)])
def test_a_won_position_is_winnable_on_any_budget(rules):
    won = Position((), ((),) * 4, (), (), (7, 6, 13, 0), (6, 7, 0, 13), rules=rules)
    analysis = analyze(won, [], max_nodes=1)
    assert (analysis.verdict, analysis.game.status) == ("winnable", "won")
    assert analysis.meetings["C"] == {"up": "7C", "down": "8C", "last": None}
    assert analysis.meetings["H"] == {"up": "KH", "down": None, "last": None}


def test_the_meetings_are_those_of_the_win():
    position = lafayette.deal(32000)
    analysis = analyze(position, max_nodes=1000)
    ranks = [None, *"A23456789TJQK", None]
    for suit, up in zip("CDHS", after(position, analysis.win).up, strict=True):
        tops = [rank and rank + suit for rank in ranks[up : up + 2]]
        assert [analysis.meetings[suit][side] for side in ("up", "down")] == tops


@pytest.mark.parametrize(
    ("variant", "field"),
    [("no-worry-back", "needs_worry_back"), ("whole-columns", "needs_part_of_column")],
)
@pytest.mark.parametrize("verdict", ["winnable", "unwinnable"])
def test_what_a_win_needs_agrees_with_the_reference_cases(variant, field, verdict):
    rows = [
        row
        for row in read_cases("positions")
        if (row["verdicts"].get("standard"), row["verdicts"].get(variant)) == ("winnable", verdict)
    ]
    assert rows
    for row in rows[:3]:
        analysis = analyze(Position.from_dict(row["position"]))
        assert getattr(analysis, field) is (verdict == "unwinnable")


def test_a_loss_has_the_reason_of_solve():
    row = next(row for row in read_cases("positions") if row["verdicts"]["standard"] != "winnable")
    position = Position.from_dict(row["position"])
    analysis = analyze(position)
    assert analysis.verdict == "unwinnable"
    assert analysis.reason == lafayette.solve(position).reason
    assert analysis.reason in str(analysis)
    assert analysis.difficulty is None


def test_an_invalid_position_is_refused():
    with pytest.raises(lafayette.InvalidPositionError):
        analyze(replace(lafayette.deal(1), reserve=()))


def test_the_command_prints_what_the_function_returns(command):
    expected = analyze(lafayette.deal(32000, Rules(draw=2)), max_nodes=500)
    done = command("analyze", 32000, "--draw", 2, "--max-nodes", 500, "--json")
    assert json.loads(done.stdout) == {**expected.to_dict(), "seed": "32000"}
    assert str(expected).startswith("winnable under Lafayette with draw 2")


def test_a_users_policy_is_asked_by_solve_analyze_and_find():
    start, asked = lafayette.deal(32000), []
    search = {"policy": lambda position: asked.append(position) or dict.fromkeys("CDHS", 7)}
    assert lafayette.solve(start, **search).verdict == "winnable"
    assert asked == [start]
    assert analyze(start, max_nodes=2000, **search).verdict == "winnable"
    assert len(set(asked)) > 1
    assert len(lafayette.find([32001], "verdict == 'winnable'", **search)) == 1
    assert asked[-1] == lafayette.deal(32001)


@pytest.mark.slow
def test_each_move_has_the_naive_verdict_in_every_game_of_the_family():
    games = set()
    for position, row in family_cases("positions"):
        if row["game"] in games or row["verdict"] != "winnable":
            continue
        following = map(position.play, position.legal_moves())
        if all(naive_verdict(each, limit=300) != "unknown" for each in following):
            assert_agrees_with_naive_search(position, analyze(position, max_nodes=BUDGET))
            games.add(row["game"])
    assert len(games) == 10
