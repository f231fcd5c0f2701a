import math
from dataclasses import replace
from itertools import islice, permutations

import numpy as np
import pytest

import lafayette
from lafayette import Rules, deal, hint
from lafayette._engine.samples import decide_orders, sample_orders
from lafayette._engine.searcher import Searcher
from lafayette._engine.workspace import Workspace
from lafayette._game.view import face_up, filled, unseen_cards, view_of
from reference_cases import judged_positions

# Nothing on show can move, whatever the reserve hides.
BLOCKED = """
reserve: ??*12 6C
column 1: 3C
column 2: 8C
column 3: 3S
column 4: 8S
up: AC AS KH KD
down: TC JS
rules: no-worry-back
"""


def follow_hints(position, *, remembers_stock=True):
    """Play by hints to the end. Returns the last hint."""
    seen, views = set(face_up(position)), set()
    while (advice := hint(view := view_of(position, seen), samples=8)).line:
        assert view not in views
        views.add(view)
        for move in advice.line:
            position = position.play(move)
            seen.update(face_up(position))
        if not remembers_stock:
            seen -= set(position.stock)
    assert (advice.status == "won") == position.is_won
    if advice.status == "lost":
        assert lafayette.solve(position).verdict == "unwinnable"
    return advice


def test_following_hints_wins():
    assert follow_hints(deal(32000)).status == "won"


def test_following_hints_never_loops_in_tight_positions_of_any_variant():
    ends = {
        follow_hints(position).status for position, _ in islice(judged_positions(), 0, None, 199)
    }
    assert {"won", "lost"} <= ends


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [Rules(game="canfield-solvitaire"), Rules(draw=5, transfer=False)], ids=str
)
@pytest.mark.parametrize("seed", range(32000, 32004))
def test_following_hints_never_loops_from_a_deal(seed, rules):
    follow_hints(deal(seed, rules))


def test_hints_do_not_loop_for_a_player_who_forgets_the_stock():
    follow_hints(deal(32003, Rules(draw=7)), remembers_stock=False)


def test_alternatives_are_ranked_and_each_ends_at_its_first_one_way_move(reserve_unseen):
    position, advice = deal(32004), hint(reserve_unseen(32004), samples=30)
    assert advice.line == advice.moves[0].line
    shares = [choice.winnable for choice in advice.moves]
    assert len(shares) > 1
    assert shares == sorted(shares, reverse=True)
    for choice in advice.moves:
        assert choice.winnable + choice.unwinnable + choice.unknown == 30
        after, left = position, []
        for move in choice.line:
            after = after.play(move)
            left.append(len(after.reserve + after.stock + after.waste))
        assert left == [48] * (len(left) - 1) + [47]


def test_an_unseen_stock_is_looked_through_first():
    advice = hint(view_of(deal(32000), face_up(deal(32000))))
    assert advice.line == ["draw"] * 12
    assert "note the cards" in str(advice)


def test_the_next_turn_is_echoed(reserve_unseen):
    view = reserve_unseen(32000)
    assert hint(view, samples=1).next_turn == list(view.play("draw").waste)


def test_a_view_is_read_from_a_layout_or_a_dict(reserve_unseen):
    view = reserve_unseen(32000)
    assert hint(str(view), samples=5) == hint(view.to_dict(), samples=5) == hint(view, samples=5)


def test_with_every_card_known_the_advice_keeps_the_win():
    for position, verdict in islice(judged_positions(), 0, 600, 23):
        advice = hint(position)
        assert (advice.status == "lost") == (verdict == "unwinnable")
        if verdict == "winnable":
            for move in advice.line:
                position = position.play(move)
            assert lafayette.solve(position).verdict == "winnable"


def test_lost_needs_every_order_to_lose():
    cases = (
        position
        for position, verdict in judged_positions()
        if verdict == "unwinnable" and len(position.reserve) > 3
    )
    outcomes = set()
    for position in islice(cases, 0, 100, 5):
        deep, hidden, top = position.reserve[:-4], position.reserve[-4:-1], position.reserve[-1]
        orders = [replace(position, reserve=(*deep, *cards, top)) for cards in permutations(hidden)]
        hopeless = all(lafayette.solve(order).verdict == "unwinnable" for order in orders)
        advice = hint(replace(position, reserve=(*deep, "??", "??", "??", top)), samples=1)
        assert (advice.status == "lost") == hopeless == ("lost" in str(advice))
        outcomes.add(hopeless)
    assert outcomes == {True, False}


def test_a_blocked_table_is_lost_however_many_cards_are_unseen():
    advice = hint(BLOCKED)
    assert (advice.status, advice.line) == ("lost", [])
    assert "The 6♣ can never leave the reserve" in advice.reason
    assert "6C" in advice.notes
    assert all(note in str(advice) for note in advice.notes.values())
    assert not any("??" in text for text in (advice.reason, *advice.notes, *advice.notes.values()))


def test_a_loss_that_rests_on_the_solver_is_certified(monkeypatch):
    known = deal(20000160)
    few_unseen = replace(known, reserve=("??",) * 3 + known.reserve[3:])
    assert [hint(view).status for view in (known, few_unseen)] == ["lost", "lost"]
    assert hint(known).notes
    assert hint(few_unseen).reason == "No order of the unseen cards can be won."

    def without_proofs(workspace, entry_point, *arguments, check=False, **settings):
        """A check that is asked for runs out of nodes."""
        settings |= {"max_nodes": 1} if check else {}
        return run(workspace, entry_point, *arguments, check=check, **settings)

    run = Workspace.run
    monkeypatch.setattr(Workspace, "run", without_proofs)
    assert [hint(view).status for view in (known, few_unseen)] == ["open", "open"]


def test_a_waste_of_unknown_cards_is_looked_through_or_asked_for():
    turned = deal(32000).play("draw").play("draw")
    view = view_of(turned, turned.reserve[-1:])
    assert [way.line for way in hint(view, samples=2).moves] == [["draw"] * 10]
    with pytest.raises(lafayette.InputError, match="name the top card of the waste"):
        hint(replace(view, stock=view.stock[1:], waste=("??", *view.waste)))


@pytest.mark.parametrize(("size", "count"), [(2, 100), (4, 24), (5, 400), (6, 30), (12, 132)])
def test_samples_are_distinct_orders_in_which_each_pair_comes_first_in_turn(size, count):
    orders = np.reshape(sample_orders(size, count), (-1, size))
    assert len({*map(tuple, orders)}) == len(orders) == min(count, math.factorial(size))
    assert (np.sort(orders) == np.arange(size)).all()
    assert len(set(orders[:size, 0])) == size
    assert len({*map(tuple, orders[: size * (size - 1), :2])}) == size * (size - 1)


def test_samples_reach_the_solver_unchanged():
    position = deal(32000).play("draw")
    view = view_of(position, face_up(position))
    cards, orders, searcher = unseen_cards(view), sample_orders(44, 30), Searcher(view.rules)
    positions = [
        filled(view, [cards[index] for index in (*order[:31:-1], *order[:32])])
        for order in np.reshape(orders, (-1, 44))
    ]
    verdicts = decide_orders(searcher.workspace, view, cards, orders, searcher.flags.max_nodes)
    found = [(verdict, searcher.context.nodes) for verdict in verdicts]
    assert found == [(each.verdict, each.nodes) for each in map(searcher.solve, positions)]


@pytest.mark.parametrize("samples", [0, 2.5, "9", 10**9])
def test_a_bad_number_of_samples_is_refused(samples):
    with pytest.raises(lafayette.InputError, match="samples must be"):
        hint(deal(1), samples=samples)
