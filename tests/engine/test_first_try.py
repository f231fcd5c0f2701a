"""The first try's wins, the moves made of them, and their replay by the compiled checker."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import lafayette
from lafayette import InputError, Position, Rules, SolverError, testing
from lafayette._engine.flags import SearchFlags
from lafayette._engine.packing import card_numbers, pack_positions
from lafayette._engine.searcher import Searcher
from lafayette._kernel.cardsets import TO_DOWN, TO_SPACE, TO_TABLEAU, TO_UP, step_of
from lafayette._kernel.machine import words_at

SEEDS = range(32000, 32200)
CARDS = card_numbers("A")
MOVE_RULES = (
    *("worry_back", "transfer", "whole_columns", "any_space", "space_runs"),
    *("run_moves", "waste_spaces"),
)


def searcher_for(rules):
    return Searcher(rules, SearchFlags(memory=1, max_nodes=2000))


def steps(*pairs):
    return [step_of(CARDS[card], CARDS.get(to, to)) for card, to in pairs]


def with_line(line, rules=None):
    """A searcher that has just found these steps."""
    searcher = searcher_for(rules or Rules())
    ctx = searcher.context
    ctx.line_start = ctx.stack_words - len(line)
    for at, step in enumerate(line, ctx.line_start):
        words_at(ctx.stack)[at] = step
    return searcher


def line_of(position):
    searcher = searcher_for(position.rules)
    assert searcher.solve(position).verdict == "winnable"
    return words_at(searcher.context.stack)[
        searcher.context.line_start : searcher.context.stack_words
    ]


def replays(position, line):
    """Whether the line wins in the compiled checker, and in the plain engine."""
    searcher, results = with_line(line, position.rules), []
    for replay in (
        lambda: searcher.workspace.run("replay_layout", pack_positions([position])),
        lambda: searcher.winning_moves(position),
    ):
        try:
            replay()
            results.append(True)
        except SolverError as error:
            assert "win" in str(error)
            results.append(False)
    return results


def counts(rules, seeds, **flags):
    searcher = Searcher(rules, SearchFlags(memory=1, **flags))
    outcomes = np.concatenate(list(searcher.decide(seeds, check=True)))
    return searcher.stage_counts(), (outcomes["verdict"] == 0).sum()


@settings(max_examples=80)
@given(testing.rules())
def test_the_checker_accepts_every_win(rules):
    stages, wins = counts(rules, SEEDS[:60], max_nodes=500)
    assert stages["replay"].deals == wins


@settings(max_examples=150)
@given(testing.reachable_positions(testing.rules()) | testing.end_games(testing.rules()))
def test_the_plain_engine_accepts_every_win(position):
    found = searcher_for(position.rules).solve(position)
    for move in found.moves:
        position = position.play(move)
    assert position.is_won == (found.verdict == "winnable")


@pytest.mark.parametrize(
    ("rules", "share"),
    [
        ({}, 0.93),
        ({"game": "canfield-solvitaire"}, 0.5),
        ({"up_only": True}, 0.3),
        ({"whole_columns": True}, 0.9),
        ({"passes": 3}, 0.2),
    ],
)
def test_the_first_try_wins_many_deals(rules, share):
    stages, _ = counts(Rules(**rules), SEEDS, max_nodes=2000)
    assert stages["first try"].deals > share * len(SEEDS)


def test_later_dives_win_more():
    stages, _ = counts(Rules(up_only=True), SEEDS, max_nodes=8000)
    assert stages["dives"].nodes > 52 * stages["dives"].deals > 0


@settings(max_examples=150)
@given(testing.end_games(testing.rules(), max_cards=20), testing.rules(), st.randoms())
def test_the_compiled_checker_judges_a_spoilt_line_as_the_plain_engine_does(start, other, random):
    assume(searcher_for(start.rules).solve(start).moves)
    line = line_of(start)
    one, two = random.randrange(len(line)), random.randrange(len(line))
    line[one], line[two] = line[two], line[one]
    for name in MOVE_RULES:
        with suppress(InputError):  # Some mixes make no sense.
            start = replace(start, rules=replace(start.rules, **{name: getattr(other, name)}))
    compiled, plain = replays(start, line)
    assert compiled == plain


def test_steps_become_hops_spaces_and_transfers():
    data = {"tableau": [["8S", "7H"], ["7S"], ["8H"], ["9S"]], "up": {"C": 13, "D": 13}}
    data |= {"up": {"C": 13, "D": 13, "H": 6, "S": 6}, "down": {"H": 5, "S": 4}}
    position = Position.from_dict(data)
    line = steps(
        ("7D", TO_SPACE), ("9S", TO_DOWN), ("8S", TO_DOWN), ("7S", TO_UP), ("7D", TO_UP),
        ("7H", TO_UP), ("8H", TO_UP),
    )  # fmt: skip
    assert with_line(line).winning_moves(position) == [
        "t2-t3", *["upD-down"] * 6, "upD-t2", "t4-down", "t1-t4", "t1-down", "t3-up", "t2-up",
        "t4-up", "t3-up",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "line", [(), (("6C", TO_UP),), (("KS", TO_TABLEAU),) * 40, (("2H", "9D"), ("7C", TO_SPACE))]
)
def test_a_win_that_does_not_replay_is_an_error(line):
    assert replays(lafayette.deal(32000), steps(*line)) == [False, False]


def test_a_line_needs_all_its_steps_and_its_redeals():
    line = line_of(lafayette.deal(32000))
    assert replays(lafayette.deal(32000), line) == [True, True]
    assert replays(lafayette.deal(32000), line[:-1]) == [False, False]
    assert replays(lafayette.deal(32000, Rules(passes=1)), line) == [False, False]
