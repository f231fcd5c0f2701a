"""The first try's wins, the moves made of them, and their replay by the compiled checker."""

from itertools import product

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from lafayette._engine.lines import winning_moves
from lafayette._kernel.jit import entry_point
from lafayette._kernel.piles import MOST_PILES, PILE, stored_in

import lafayette
from lafayette import Position, Rules, checker, testing
from lafayette._engine import searcher as engine
from lafayette._engine.flags import WON, SearchFlags
from lafayette._engine.packing import card_numbers, pack_positions, pack_seeds
from lafayette._engine.searcher import Searcher
from lafayette._errors import SolverError
from lafayette._kernel.cardsets import TO_DOWN, TO_SPACE, TO_TABLEAU, TO_UP, step_of
from lafayette._kernel.checking import checkers_piles, checkers_rules
from lafayette._kernel.first_try.dives import try_again

SEEDS = range(32000, 32200)
CARDS = card_numbers("A")


def searcher_for(rules):
    return Searcher(rules, SearchFlags(memory=1, max_nodes=2000))


def steps(*pairs):
    return np.array([step_of(CARDS[card], CARDS.get(to, to)) for card, to in pairs], np.int64)


@settings(max_examples=80)
@given(testing.rules())
def test_the_checker_accepts_every_win(rules):
    searcher, layouts = searcher_for(rules), pack_seeds(SEEDS[:60], rules)
    assert searcher._replayed(layouts, *searcher._try(layouts)) == len(layouts)


@settings(max_examples=150)
@given(testing.reachable_positions(testing.rules()) | testing.end_games(testing.rules()))
def test_the_plain_engine_accepts_every_win(position):
    searcher = searcher_for(position.rules)
    (outcome,), (line,) = searcher._try(pack_positions([position]))
    if outcome["verdict"] == WON:
        for move in winning_moves(searcher.context, position, line[1 : 1 + line[0]]):
            position = position.play(move)
        assert position.is_won


@pytest.mark.parametrize(
    ("rules", "share"),
    [
        ({}, 0.93),
        ({"game": "canfield"}, 0.5),
        ({"up_only": True}, 0.3),
        ({"whole_columns": True}, 0.9),
        ({"passes": 3}, 0.2),
    ],
)
def test_the_first_try_wins_many_deals(rules, share):
    searcher = searcher_for(Rules(**rules))
    outcomes, _ = searcher._try(pack_seeds(SEEDS, searcher.rules))
    assert (outcomes["verdict"] == WON).mean() > share


def test_trying_again_wins_more_and_counts_its_nodes():
    searcher = searcher_for(Rules(up_only=True))
    ctx, layouts, more = searcher.context, pack_seeds(SEEDS[:40], searcher.rules), 0
    for index in np.flatnonzero(searcher._try(layouts)[0]["verdict"] != WON):
        ctx.nodes = 10**6
        if (length := try_again(ctx, layouts[index], 5000, 1)) >= 0:
            position = lafayette.deal(SEEDS[index], searcher.rules)
            more += len(winning_moves(ctx, position, ctx.line[:length])) >= 52
            assert 10**6 + length <= ctx.nodes <= 10**6 + 5000
    assert more > 0


@entry_point
def compiled_play(ctx, layout, store, source, target, size):
    piles = stored_in(store, checkers_piles(ctx, layout))
    checker.play(checkers_rules(ctx), piles, source, target, size)


@pytest.mark.slow
@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="it compares compiled code with plain")
@settings(max_examples=60)
@given(testing.reachable_positions(testing.rules()) | testing.end_games(testing.rules()))
def test_the_compiled_checker_plays_as_the_plain_one(position):
    ctx, layout = searcher_for(position.rules).context, pack_positions([position])[0]
    rules, start, *_ = checker.read_position(position.to_dict())
    store, targets = np.zeros(MOST_PILES, PILE), [checker.UP, checker.DOWN]
    targets += range(checker.COLUMN, len(start))
    moves = product(range(checker.WASTE, len(start)), targets, (1, 2, 3))
    for move in [(0, 1, 1), (1, 0, 1), *(move for move in moves if move[0] != move[1])]:
        piles = [pile.copy() for pile in start]
        try:
            checker.play(rules, piles, *move)
        except ValueError:
            with pytest.raises(ValueError):
                compiled_play(ctx, layout, store, *move)
        else:
            compiled_play(ctx, layout, store, *move)
            assert [pile["cards"][: pile["size"]].tolist() for pile in store[: len(piles)]] == piles


def test_steps_become_hops_spaces_and_transfers():
    data = {"tableau": [["8S", "7H"], ["7S"], ["8H"], ["9S"]], "up": {"C": 13, "D": 13}}
    data |= {"up": {"C": 13, "D": 13, "H": 6, "S": 6}, "down": {"H": 5, "S": 4}}
    position = Position.from_dict(data)
    line = steps(
        ("7D", TO_SPACE), ("9S", TO_DOWN), ("8S", TO_DOWN), ("7S", TO_UP), ("7D", TO_UP),
        ("7H", TO_UP), ("8H", TO_UP),
    )  # fmt: skip
    assert winning_moves(searcher_for(Rules()).context, position, line) == [
        "t2-t3", *["upD-down"] * 6, "upD-t2", "t4-down", "t1-t4", "t1-down", "t3-up", "t2-up",
        "t4-up", "t3-up",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "line", [(), (("6C", TO_UP),), (("KS", TO_TABLEAU),) * 40, (("2H", "9D"), ("7C", TO_SPACE))]
)
def test_a_win_that_does_not_replay_is_an_error(line):
    with pytest.raises(SolverError):
        winning_moves(searcher_for(Rules()).context, lafayette.deal(32000), steps(*line))


@pytest.mark.parametrize("damage", ["the last step", "the first step", "the redeals"])
def test_a_check_gives_all_before_a_false_win_and_then_fails(monkeypatch, damage):
    real_try, found = engine.try_layouts, []

    def faulty_try(ctx, layouts, outcomes, lines, nodes):
        real_try(ctx, layouts, outcomes, lines, nodes)
        found.append(index := np.flatnonzero(outcomes["verdict"] == WON)[5])
        if damage == "the redeals":
            layouts[index].redeals = 0
        elif damage == "the last step":
            lines[index, 0] -= 1
        else:
            lines[index, 1] = step_of(CARDS["7C"], TO_UP)

    monkeypatch.setattr(engine, "try_layouts", faulty_try)
    given = []
    with pytest.raises(SolverError, match="does not replay"):
        given.extend(map(len, Searcher(Rules()).decide(SEEDS[:10], check=True)))
    assert sum(given) == found[0]
