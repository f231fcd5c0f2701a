import random
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings

import lafayette
from lafayette import Game, IllegalMoveError, InputError, Position, Rules, deal
from lafayette._controller import events
from lafayette._controller.controller import Controller
from lafayette._controller.outlook import finishing_moves, is_stuck
from lafayette._controller.questions import Questions
from lafayette._controller.solver import Solver
from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import SearchStoppedError, Stop
from lafayette._game.cards import DECK
from lafayette._game.game import after
from lafayette._game.view import filled, opening, unseen_cards
from lafayette.testing import end_games, rules

SOLVER = Solver()
OPENING = opening(Rules(), ["AC", "9C", "2S", "4H"], "9D")  # Of deal 32000: 6S 8S 9S come next.


def table(start=None, *moves):
    return Controller(Game(start or deal(32000), moves))


def real_table():
    return Controller(Game.with_real_cards(OPENING))


def ask(controller):
    return Questions(controller.game, SOLVER)


def reply(controller, line):
    try:
        return controller.say(line), controller.state()
    except InputError as error:
        return str(error), controller.state()


@pytest.mark.parametrize("moves", [[], ["draw", "t1-up"], ["draw"] * 12 + ["redeal"]], ids=len)
def test_no_reply_depends_on_an_unseen_card(moves):
    """Twins agree on all that has been seen, so only a line that turns up a card may differ."""
    game = Game(deal(32000), moves)
    start = replace(game.start, **{
        name: tuple(card if card in game.seen else "??" for card in getattr(game.start, name))
        for name in ("reserve", "stock")
    })  # fmt: skip
    hidden = unseen_cards(start)
    twin = filled(start, random.Random(1).sample(hidden, len(hidden)))
    forms = ("turn until the {} shows", "turn until {}, then play it up", "{}", "4h on {}")
    for line in (form.format(card) for form in forms for card in DECK):
        one, other = table(game.start, *moves), table(twin, *moves)
        replies = reply(one, line), reply(other, line)
        assert replies[0] == replies[1] or game.seen < one.game.seen
        assert one.game.moves == other.game.moves


def test_a_line_that_fails_after_it_has_turned_up_a_card_is_played_that_far():
    controller = table()
    with pytest.raises(IllegalMoveError):
        controller.say("turn until the kd shows")
    moved, refused = controller.say("draw w-up")
    assert (moved.step.moves, controller.game.moves) == (("draw",), ["draw"])
    assert refused == events.Refused("w-up: the up foundation does not take 9S")
    controller.say("draw 11")
    with pytest.raises(IllegalMoveError):
        controller.say("turn until the kd shows, then play it up")
    assert len(controller.game.moves) == 12


@pytest.mark.parametrize(
    ("card", "target", "reason"),
    [
        ("4H", "t2", "the 4♥ does not go on the 9♣; it takes the 8♦ or 8♥"),
        ("4H", "up", "the up foundation does not take the 4♥; it takes the A♥"),
        (
            "KD",
            "down",
            "the K♦ is not free to move: it has not been seen yet; "
            "if it is in the stock, turn until it shows",
        ),
    ],
)
def test_a_refusal_is_in_a_players_words(card, target, reason):
    with pytest.raises(IllegalMoveError) as error:
        table().move(card, target)
    assert str(error.value) == reason


@pytest.mark.parametrize("move", ["t7-up", "t1-t7", "t1-t2:5", "upH-t1", "redeal", "nonsense"])
def test_a_move_that_makes_no_sense_is_refused_like_any_other(move):
    with pytest.raises(IllegalMoveError):
        table().play([move])


def test_undo_and_redo_go_by_commands_and_restart_keeps_the_line():
    controller = table()
    for line in ("ac up", "draw 2", "kd down"):
        controller.say(line)
    assert controller.undo(2) == [events.Jumped(1, 1, forward=False)]
    assert controller.redo() == [events.Jumped(3, 1, forward=True)]
    controller.restart()
    assert controller.state().undone == ("t1-up", "draw", "draw", "w-down")
    with pytest.raises(InputError, match="at most 3 moves"):
        controller.redo(4)
    controller.turn()
    controller.turn()
    controller.undo()
    assert (controller.game.moves, controller.game.undone) == (["draw"], ["draw"])


def test_the_state_has_the_seen_stock_in_its_turns():
    state = table(None, "draw", "draw", "w-down").state()
    assert state.next_pass[:3] == (("6S", "8S", "9S"), ("TS", "9H", "??"), ("??",) * 3)
    assert [len(turn) for turn in state.this_pass] == [3] * 9 + [2]
    assert table(deal(1, Rules(passes=1))).state().next_pass == ()


NEARLY_WON = Position.from_text("1: 7S 6H\nstock (next first): 6S\nup: KC KD 5H 5S\ndown: 7H 8S")


def test_a_finish_is_offered_only_once_its_cards_are_known():
    controller = table(NEARLY_WON)
    assert controller.state().status == "can-finish"  # The one unseen card can be deduced.
    assert controller.finish()[-1] == events.Won(3)
    two_unseen = replace(NEARLY_WON, stock=("6S", "5S"), up=(13, 13, 5, 4))
    assert table(two_unseen).state().status == "open"
    with pytest.raises(InputError, match="takes more than that"):
        table(two_unseen).finish()
    assert isinstance(table(two_unseen).turn()[-1], events.CanFinish)


def test_a_game_is_stuck_though_the_stock_turns_and_cards_can_be_worried_back():
    layout = "waste (top last): 4S TS 6S 5S 9S 8S\n1: 7S\nup: KC KD KH 3S\ndown: JS\nrules: "
    assert table(Position.from_text(layout + "columns 1")).notice() == events.Stuck(can_move=True)
    lost = Position.from_text(layout + "columns 1, passes 1, no-worry-back")
    assert table(lost).notice() == events.Stuck(can_move=False)
    assert table(Position.from_text(layout + "columns 1, draw 1")).state().status == "can-finish"


@settings(max_examples=40)
@given(position=end_games(rules(), max_cards=14))
def test_a_stuck_game_is_lost_and_a_finish_wins(position):
    moves = finishing_moves(position)
    assert moves is None or after(position, moves).is_won
    assert not is_stuck(position) or lafayette.solve(position, brief=True).verdict == "unwinnable"


def test_a_line_waits_for_real_cards_and_goes_on():
    controller = real_table()
    assert len(controller.say("draw 2, kd down")[-1].places) == 3
    assert (controller.state().status, controller.state().legal) == ("cards-wanted", ())
    with pytest.raises(InputError, match="first name"):
        controller.turn()
    controller.name(["9S"])
    controller.name(["TS", "??", "KD"])
    assert controller.game.position.waste == ("??", "??", "9S", "TS", "??")
    assert controller.state().wanted == (("waste", 4, True),)


def test_a_slip_is_corrected_or_forgotten():
    controller = real_table()
    controller.turn()
    controller.name(["6S", "8S", "9H"])
    controller.correct("9H", "9S")
    assert controller.game.position.waste == ("6S", "8S", "9S")
    assert isinstance(controller.correct("9S", "??")[-1], events.CardsWanted)
    with pytest.raises(InputError, match="45 have not turned up"):
        ask(controller).verdict()


@pytest.fixture(scope="module")
def thrown_away():
    for seed in range(32000, 32020):
        moves = lafayette.autoplay(deal(seed), player="greedy").moves
        if lafayette.solve(after(deal(seed), moves), brief=True).verdict == "unwinnable":
            return deal(seed), *moves
    raise AssertionError("the greedy player won them all")


def test_the_answers_of_a_lost_game_lead_back_to_a_win(thrown_away):
    controller = table(*thrown_away)
    assert ask(controller).verdict() == "unwinnable"
    assert ask(controller).solve().checked
    review = ask(controller).review()
    controller.go_to(review.last_winnable)
    verdicts = ask(controller).move_verdicts()
    assert list(verdicts) == list(controller.state().legal)
    assert (verdicts[review.move], "winnable" in verdicts.values()) == ("unwinnable", True)
    assert isinstance(controller.play(ask(controller).solve().moves)[-1], events.Won)


def test_the_heights_are_those_of_the_position_reached():
    controller = table(NEARLY_WON, "t1-up")
    assert ask(controller).heights() == lafayette.analyze(controller.game.position).heights
    assert ask(table(deal(1, Rules(game="canfield-solvitaire")))).heights() is None


def test_a_hint_is_that_of_the_view():
    controller = table(None, "draw")
    assert ask(controller).hint().line == lafayette.hint(controller.game.view).line


def test_a_stop_ends_a_search_that_would_not_end(monkeypatch):
    started, solve, stop = threading.Event(), Searcher.solve, Stop()

    def endless(*arguments, **options):
        while True:
            started.set()
            solve(*arguments, **options)

    monkeypatch.setattr(Searcher, "solve", endless)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(stop.guard, ask(table()).verdict)
        started.wait()
        stop.set()
    assert isinstance(answer.exception(), SearchStoppedError)


def test_the_deal_of_a_day_is_its_first_winnable_number():
    rules, first = Rules(game="canfield-solvitaire"), 20300131000
    for day in range(3):
        seed = SOLVER.seed_of_day(rules, date(2030, 1, 31 - day))
        earlier = range(first - 1000 * day, seed + 1)
        verdicts = [lafayette.solve(deal(each, rules), brief=True).verdict for each in earlier]
        assert verdicts == ["unwinnable"] * (len(earlier) - 1) + ["winnable"]


def test_searchers_are_kept_but_never_shared_and_only_a_few():
    solver = Solver()
    with solver.lend(Rules()) as one, solver.lend(Rules()) as other:
        assert one is not other
    with solver.lend(Rules()) as again:
        assert again is one
    for draw in (1, 2, 4, 5):
        with solver.lend(Rules(draw=draw)):
            pass
    with solver.lend(Rules()) as fresh:
        assert fresh not in (one, other)


def test_a_picked_deal_is_winnable_and_of_its_grade():
    random.seed(1)
    canfield = Rules(game="canfield-solvitaire")
    analysis = lafayette.analyze(
        deal(SOLVER.pick_seed(canfield, winnable=True, grade="hard"), canfield)
    )
    assert (analysis.verdict, analysis.difficulty.grade) == ("winnable", "hard")
    with pytest.raises(InputError, match="no winnable deal turned up"):
        Solver(SearchFlags(max_nodes=1)).pick_seed(Rules(), winnable=True)
