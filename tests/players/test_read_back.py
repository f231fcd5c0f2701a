"""What `autoplay` and `hint` print is read back as the same moves."""

import json
import textwrap
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lafayette import Position, autoplay, deal, hint, testing
from lafayette._formats.game_files import read_moves
from lafayette._formats.move_reader import ListedGame
from lafayette._game.game import Game
from lafayette._present.advice import game_text


@pytest.fixture(scope="module")
def assert_read_back(tmp_path_factory):
    file = tmp_path_factory.mktemp("printed") / "moves"

    def check(start, moves, text, data):
        wrapped = "\n".join(textwrap.fill(line, 72) for line in text.split("\n"))
        for printed in (text, wrapped, json.dumps(data)):
            file.write_text(printed, encoding="utf-8")
            read = read_moves(str(file))
            played = ListedGame(start, read)
            assert (read.rules, played.fault) == (start.rules, None)
            assert played.position == reduce(Position.play, moves, start)

    return check


@settings(max_examples=25)
@given(testing.deals(testing.rules()), st.randoms(use_true_random=True), st.integers(0, 40))
def test_a_game_reads_back(assert_read_back, start, chance, length):
    def wanderer(view):
        return chance.choice(view.legal_moves()) if chance.randint(0, length) else None

    for player in ("greedy", wanderer):
        game = autoplay(start, player=player)
        assert_read_back(start, game.moves, game_text(game), game.to_dict())


@pytest.mark.slow
@settings(max_examples=8)
@given(st.integers(32000, 10**6), testing.rules(), st.integers(0, 60))
def test_a_hint_reads_back_on_the_deal_and_on_the_view(assert_read_back, seed, rules, length):
    game = Game(deal(seed, rules))
    for move in autoplay(game.start, player="greedy").moves[:length]:
        game.play(move)
    advice = hint(game.view, samples=2)
    for start in (game.position, game.view):
        assert_read_back(start, advice.line, str(advice), advice.to_dict())
