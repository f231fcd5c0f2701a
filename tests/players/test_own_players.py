from dataclasses import replace
from functools import reduce

import pytest

import lafayette
from lafayette import Position, Rules, autoplay, autoplay_seeds, deal


class OnePass:
    """Sends home what it can, and resigns at the end of the stock."""

    made = 0

    def __init__(self):
        OnePass.made += 1
        self.views = []

    def __call__(self, view):
        self.views.append(view)
        for move in view.legal_moves():
            if move.target in ("up", "down") and move.source[0] in "wrt":
                return str(move)
        return "draw" if view.stock else None


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(game="canfield-solvitaire", passes=1, columns=6)], ids=str
)
def test_a_view_names_just_the_cards_that_have_been_face_up(rules):
    player, position = OnePass(), deal(32000, rules)
    game, seen = autoplay(position, player=player), set()
    for view, move in zip(player.views, [*game.moves, None], strict=False):
        seen.update(position.reserve[-1:], position.waste)
        masked = {
            name: tuple(card if card in seen else "??" for card in getattr(position, name))
            for name in ("reserve", "stock")
        }
        assert view == replace(position, **masked)
        assert view.legal_moves() == position.legal_moves()
        position = position.play(move) if move else position
    assert len(game.moves) > 12


def test_a_class_is_made_once_a_game_and_each_game_has_a_row():
    before = OnePass.made
    series = autoplay_seeds([32005, "32001"], player=OnePass, workers=1)
    assert OnePass.made == before + 2
    moves = autoplay(deal(32001), player=OnePass).moves
    end = reduce(Position.play, moves, deal(32001))
    row = {"seed": 32001, "won": False, "moves": len(moves), "cards_home": sum(end.up + end.down)}
    assert series.to_pandas().to_dict("records")[1] == row


def test_a_closure_wins_the_same_games_on_two_workers():
    seeds = range(32000, 32004)
    wins = {deal(seed).tableau: autoplay(deal(seed), player="greedy").moves for seed in seeds}

    class Scripted:
        moves = None

        def __call__(self, view):
            self.moves = self.moves or iter(wins[view.tableau])
            return next(self.moves, None)

    ours = autoplay_seeds(seeds, player="greedy", workers=1)
    assert autoplay_seeds(seeds, player=Scripted, workers=2).to_pandas().equals(ours.to_pandas())


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        (lambda view: "redeal", "move 1: .* illegal move: redeal: the stock still has cards"),
        (lambda view: ["draw"], r"move 1: .* \['draw'\] is not a move"),
        (lambda view: view.stock[5] and "draw", r"move 11: .* IndexError: .*own_players.py, line"),
        (lambda view: "draw" if view.stock else "redeal", "move 10,001: .* endless game"),
        (dict, "move 1: .* no method __call__"),
    ],
)
def test_a_fault_names_the_seed_and_the_move(player, cause, tmp_path):
    (out := tmp_path / "games.csv").write_text("earlier rows")
    with pytest.raises(lafayette.InputError, match=f"^seed 32000, {cause}") as raised:
        autoplay_seeds([32000], player=player, workers=1, out=out, force=True)
    assert (raised.value.series.games, out.read_text()) == (0, "earlier rows")


@pytest.mark.parametrize(
    ("seeds", "cause"), [([], "no deals"), ([5, "5"], "given twice"), ("1..9", "give a range")]
)
def test_bad_seeds_are_refused(seeds, cause):
    with pytest.raises(lafayette.InputError, match=cause):
        autoplay_seeds(seeds)
