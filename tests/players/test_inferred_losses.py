"""Each loss that `hint` infers, against the naive search, under any mix of rules."""

from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lafayette import Rules, autoplay, deal, hint, testing
from lafayette._game.game import Game
from lafayette._game.view import (
    face_up,
    filled,
    shows_unseen,
    unseen_cards,
    view_of,
)
from lafayette._players.fair_player import FairPlayer
from lafayette._players.looks import free_look
from lafayette._players.shortest_plans import ShortestPlans
from naive import naive_verdict

RULES = testing.rules() | st.builds(Rules, passes=st.integers(1, 3), draw=st.integers(1, 4))

# Only a second pass shows the 5C, and nothing else can move.
LAST_CHANCE = """
reserve (top last): ??*7 6C
column 1: 7C
column 2: 7S
column 3: 9S
column 4: 8S
waste (top last): 5C 6S
up: 4C 2S KD KH
down: JC JS
rules: draw 1, passes 2, no-worry-back
redeals: {}
"""


@st.composite
def views(draw):
    position = draw(testing.end_games(RULES, max_cards=11))
    covered = [*position.reserve[:-1], *position.stock, *position.waste[:-1]]
    hidden = draw(st.permutations(covered))[: draw(st.integers(0, 3))]
    seen = {*position.reserve, *position.stock, *position.waste} - set(hidden)
    return view_of(position, seen)


def turns_up_a_card(before, move, after):
    return shows_unseen(after)


def uses_a_card(before, move, after):
    return move.source == "w" or after.reserve != before.reserve


def can_win_or_reach(view, goal):
    """By every legal move, with no reasoning about turns."""
    reached, waiting = {view}, [view]
    while waiting:
        here = waiting.pop()
        for move in here.legal_moves():
            after = here.play(move)
            if after.is_won or goal(here, move, after):
                return True
            if after not in reached:
                reached.add(after)
                waiting.append(after)
    return False


@settings(max_examples=25)
@given(views())
def test_lost_is_said_just_when_every_order_is_lost(view):
    orders = permutations(unseen_cards(view))
    verdicts = {naive_verdict(filled(view, order), 1000) for order in orders}
    if "unknown" not in verdicts:
        assert (hint(view, samples=2).status == "lost") == (verdicts == {"unwinnable"})


def test_a_search_that_finds_no_plan_has_missed_no_line():
    blocked = set()

    @settings(max_examples=60)
    @example(deal(32014), 0, True)
    @example(deal(32014), 0, False)
    @example(deal(32014, Rules(passes=1)), 0, True)
    @example(deal(32014, Rules(passes=1)), 0, False)
    @given(testing.deals(RULES), st.integers(0, 12), st.booleans())
    def check(start, taken_back, knows_all):
        game, moves = Game(start), autoplay(start, player="greedy").moves
        for move in moves[: len(moves) - taken_back]:
            game.play(move)
        view = game.position if knows_all else game.view
        search = ShortestPlans(view, 20)
        goal = turns_up_a_card if unseen_cards(view) else uses_a_card
        if not view.is_won and not next(iter(search), None) and search.exhausted:
            assert not can_win_or_reach(view, goal)
            blocked.add((goal is uses_a_card, view.redeals is None))

    check()
    assert len(blocked) == 4


@pytest.mark.parametrize(("redeals", "status"), [(0, "lost"), (1, "open")])
def test_a_card_is_out_of_reach_only_when_no_pass_is_left(redeals, status):
    advice = hint(LAST_CHANCE.format(redeals), samples=2)
    assert (advice.status, advice.line) == (status, ["redeal", "draw", "w-up"] * redeals)
    assert advice.next_turn == ["5C"] * redeals


def test_with_limited_passes_no_look_is_free():
    position = deal(32000, Rules(passes=2))
    view = view_of(position, face_up(position))
    assert not free_look(view)
    assert free_look(replace(view, rules=Rules(), redeals=None))
    assert FairPlayer(view.rules).moves(view).count("draw") <= 1
