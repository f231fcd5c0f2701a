import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import Game, IllegalMoveError, InputError, Rules, deal
from lafayette._formats.saved_game import from_saved, saved_text, to_saved
from lafayette._game.view import face_up, view_of
from lafayette.testing import deals, rules


@settings(max_examples=25)
@given(start=deals(rules()), seed=st.integers(0, 2**32))
def test_any_walk_through_the_history_agrees_with_a_plain_replay(start, seed):
    chance, game, line, count = random.Random(seed), Game(start), [], 0
    for _ in range(25):
        if chance.random() < 0.25:
            game.go_to(count := chance.randint(0, len(line)))
        elif legal := game.position.legal_moves():
            game.play(move := chance.choice(legal))
            line = line if line[count : count + 1] == [move] else [*line[:count], move]
            count += 1
        if chance.random() < 0.5:  # What is kept for later must not hang on when it is asked for.
            positions = [start]
            for move in line[:count]:
                positions.append(positions[-1].play(move))
            assert (game.moves, game.undone) == (line[:count], line[count:])
            assert game.view == view_of(positions[-1], set().union(*map(face_up, positions)))
            assert game.positions == positions


def test_turning_to_a_card_keeps_the_history_whole():
    game = Game(deal(32000))
    game.move("KD", "down")
    game.play("t1-up")
    assert game.moves == ["draw", "draw", "w-down", "t1-up"]
    game.undo(3)
    assert game.position == deal(32000).play("draw")
    game.redo()
    assert (game.position.waste[-1], game.undone) == ("KD", ["w-down", "t1-up"])


def test_a_copy_goes_its_own_way():
    game = Game(deal(32000), ["draw"], seed=32000)
    (other := game.copy()).play("draw")
    assert ("KD" in other.seen, "KD" in game.seen, len(game.positions)) == (True, False, 2)
    assert repr(other) == "<Game: deal 32000, 2 moves, 52 cards left>"


def test_what_cannot_be_done_changes_nothing():
    game = Game(deal(32000), ["draw"])
    for wrong in (lambda: game.play("r-up"), lambda: game.undo(2), game.redo):
        with pytest.raises(InputError):
            wrong()
    assert (game.moves, game.position) == (["draw"], deal(32000).play("draw"))
    with pytest.raises(IllegalMoveError, match="move 2: r-up"):
        Game(deal(32000), ["draw", "r-up"])


def real_game():
    game = Game.with_real_cards(Game(deal(32000)).view)
    game.play("draw")
    game.name(game.unnamed()[-1], "9S")
    return game


@pytest.mark.parametrize(
    "game",
    [Game(deal(7, Rules(passes=2)), ["draw"], seed=7), Game(deal(7), ["draw"]), real_game()],
)
def test_a_saved_game_keeps_its_cards_its_moves_and_what_can_be_redone(game):
    game.play("draw")
    game.undo()
    again = from_saved(json.loads(saved_text(game)))
    for field in ("start", "seed", "known", "moves", "undone", "view"):
        assert getattr(again, field) == getattr(game, field)


@pytest.mark.parametrize("seed", [7, None])
def test_a_saved_game_opens_after_a_program_has_written_its_numbers_as_decimals(seed):
    game = Game(deal(7, Rules(passes=2, meet=9)), ["draw"], seed=seed)
    again = from_saved(json.loads(saved_text(game), parse_int=float))
    assert saved_text(again) == saved_text(game)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "1"}, "must be the number 1, without quotes, not '1'"),
        ({"format": True}, "must be the number 1"),
        ({"format": 0}, "must be the number 1"),
        ({"format": 2}, "format 2, and this version reads format 1: upgrade"),
        ({"kind": "run"}, "not a saved game"),
        ({"seed": None}, "neither"),
        ({"seed": "x"}, "bad seed"),
        ({"rules": {"draw": 99}}, "draw must be"),
        ({"moves": "draw"}, "must be a list"),
        ({"moves": ["draw", 3]}, "move 2: 3 is not a move"),
    ],
)
def test_a_damaged_saved_game_is_refused_with_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        from_saved(to_saved(Game(deal(1), seed=1)) | change)
