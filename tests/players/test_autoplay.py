from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lafayette
from lafayette import Position, Rules, autoplay, deal, testing
from lafayette._game.piles import cards_left
from lafayette._game.view import face_up, shows_unseen, unseen_cards, view_of
from lafayette._players.dealer import DealtGame
from lafayette._players.fair_player import FairPlayer
from lafayette._players.looks import free_look
from reference_cases import seed_verdicts

VARIANTS = [
    Rules(),
    Rules(draw=1),
    Rules(draw=4),
    Rules(worry_back=False),
    Rules(transfer=False, whole_columns=True),
    Rules(any_space=True, up_only=True),
    Rules(game="canfield-solvitaire"),
    Rules(meet=9),
    Rules(passes=3, draw=2, reserve=5, columns=7),
    Rules(columns=6, reserve=0, build="same-suit", space_runs=False),
]

CIRCLES = """
reserve (top last):  ??*5 QH
column 1 (top last): 9D 8S 7H 6C
column 2 (top last): 9C 8D 7S 6H 5C 4H 3C 2D
column 3 (top last): 8H
column 4 (top last): 4S 3D
stock (next first):  TD JH 7C TS JC 4C 4D
waste (top last):    KH 9H 7D KC 3S QC 6S JD 6D TC 8C QD 9S
up:   2C AD 3H 2S
down: JS
"""


class Spy:
    """The fair player, with a record of what it was shown and what it answered."""

    def __init__(self, rules):
        self.player, self.record = FairPlayer(rules), []

    def moves(self, view):
        self.record.append((view, self.player.moves(view)))
        return self.record[-1][1]


def showing(position):
    return position.reserve[-1:], position.waste, position.tableau


@pytest.mark.parametrize("player", ["fair", "greedy", "tips", "tips-with-memory"])
@pytest.mark.parametrize("rules", VARIANTS, ids=str)
def test_a_game_replays_to_what_it_reports(rules, player):
    for seed in (32000, 32002):
        game = autoplay(deal(seed, rules), player=player)
        end = reduce(Position.play, game.moves, deal(seed, rules))
        assert (game.won, game.cards_left, game.rules) == (end.is_won, cards_left(end), rules)


@settings(max_examples=16)
@given(
    seed=st.integers(32000, 10**6),
    rules=st.sampled_from([Rules(), *VARIANTS]),
    player=st.sampled_from(["fair", "fair", "fair", "greedy", "tips", "tips-with-memory"]),
    in_reserve=st.integers(2, 12),
    in_stock=st.sampled_from([0, 0, 0, 5, 34]),
    chance=st.randoms(use_true_random=True),
)
def test_deals_are_played_alike_until_a_difference_turns_up(
    seed, rules, player, in_reserve, in_stock, chance
):
    one = deal(seed, rules)
    hidden = one.reserve[:in_reserve] + one.stock[:in_stock]
    hidden = tuple(chance.sample(hidden, len(hidden)))
    other = replace(
        one,
        reserve=hidden[:in_reserve] + one.reserve[in_reserve:],
        stock=hidden[in_reserve:] + one.stock[in_stock:],
    )
    games = [[*autoplay(position, player=player).moves, "stop"] for position in (one, other)]
    for move, twin in zip(*games, strict=False):
        if showing(one) != showing(other):
            break
        assert move == twin
        if move != "stop":
            one, other = one.play(move), other.play(move)


def test_the_player_is_shown_only_what_has_been_face_up():
    position, spy = deal(32000), Spy(Rules())
    (game := DealtGame(position)).play_out(spy)
    assert game.position.is_won
    first, second = (view for view, _ in spy.record[:2])
    assert first == replace(
        position, reserve=("??",) * 12 + position.reserve[-1:], stock=("??",) * 35
    )
    assert second.waste == position.stock[::-1]
    assert all(set(view.reserve[:-1]) <= {"??"} for view, _ in spy.record)


@pytest.mark.parametrize("seed", range(32000, 32006))
def test_in_the_middle_of_a_pass_a_plan_ends_at_the_first_new_card(seed):
    dealt = deal(seed)
    position = replace(dealt, stock=dealt.stock[:-20], waste=dealt.stock[-20:])
    view = view_of(position, face_up(position))
    plan = FairPlayer(Rules()).moves(view)
    known = []
    for move in plan:
        view = view.play(move)
        known.append("??" not in face_up(view))
    assert known == [True] * (len(known) - 1) + [False]


@settings(max_examples=150)
@given(testing.end_games(testing.rules(), max_cards=20), st.randoms(use_true_random=True))
def test_under_any_rules_a_plan_is_legal_and_ends_at_the_first_new_card(position, chance):
    covered = [*position.reserve[:-1], *position.stock, *position.waste[:-1]]
    hidden = chance.sample(covered, chance.randint(0, len(covered)))
    view = view_of(position, {*covered, *face_up(position)} - set(hidden))
    if free_look(view) or len(unseen_cards(view)) == 1 or view.is_won:
        return
    game = lafayette.Game(view, FairPlayer(view.rules).plan(view))
    ends = [shows_unseen(reached) or reached.is_won for reached in game.positions[1:]]
    assert ends == [False] * (len(ends) - 1) + [True] * bool(ends)


def test_a_table_that_only_goes_round_in_circles_gets_no_plan():
    view = lafayette.hint(CIRCLES, samples=1).position
    assert FairPlayer(view.rules).plan(view) == []


def test_a_view_gets_the_same_moves_whatever_came_before():
    spy = Spy(Rules())
    DealtGame(deal(32002)).play_out(spy)
    fresh = FairPlayer(Rules())
    assert all(fresh.moves(view) == moves for view, moves in reversed(spy.record))


def test_the_fair_player_wins_most_deals_and_the_greedy_one_few():
    deals = [deal(seed) for seed in range(32000, 32030)]
    assert sum(autoplay(position).won for position in deals) >= 26
    assert 3 <= sum(autoplay(position, player="greedy").won for position in deals) <= 18


def test_a_deal_that_cannot_be_won_ends():
    lost = [seed for seed, verdict in seed_verdicts().items() if verdict == "unwinnable"]
    assert not any(autoplay(deal(seed)).won for seed in lost[:3])


def test_bad_arguments_are_named(reserve_unseen):
    with pytest.raises(lafayette.InputError, match="no player 'psychic'"):
        autoplay(deal(1), player="psychic")
    with pytest.raises(lafayette.InputError, match="only `hint`"):
        autoplay(reserve_unseen(1))
    with pytest.raises(lafayette.InputError, match="expected a Position"):
        autoplay(1)
