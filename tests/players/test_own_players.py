import json
from dataclasses import replace
from functools import reduce

import pandas as pd
import pytest

import lafayette
from lafayette import Position, Rules, autoplay, deal
from lafayette._runs.series import autoplay_seeds
from lafayette._statistics import paired_interval

PLAYERS = """
import os

def home(view):
    print("thinking")
    return next((move for move in view.legal_moves() if move.endswith(("up", "down"))
                 and not move.startswith(("up", "down"))), None)

def illegal(view):
    return "redeal" if view.tableau[0] == ("{card}",) else None

def raises(view):
    return {{}}[1] if view.tableau[0] == ("{card}",) else None

def dies(view):
    return os._exit(3) if view.tableau[0] == ("{card}",) else None
"""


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


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(PLAYERS.format(card=deal(32002).tableau[0][0]))


@pytest.mark.parametrize("rules", [Rules(), Rules(game="canfield", passes=1, columns=6)], ids=str)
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
    assert autoplay_seeds(seeds, player=Scripted, workers=2).rows == ours.rows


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
        autoplay_seeds([32000], player=player, workers=1, out=out)
    assert (raised.value.series.games, out.read_text()) == (0, "earlier rows")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "workers", "status"), [("illegal", 1, 2), ("raises", 2, 2), ("dies", 2, 1)]
)
def test_a_fault_keeps_the_rows_so_far(cli, mine, tmp_path, name, workers, status):
    options = ("--player", f"mine:{name}", "--workers", workers, "--out", "games.csv")
    done = cli("autoplay", "--seeds", "32000..32009", *options)
    assert (done.returncode, done.stdout) == (status, "")
    assert "Error: seed 32002" in done.stderr
    assert "Traceback" not in done.stderr
    rows = "seed,won,moves,cards_home\n32000,false,0,0\n32001,false,0,0\n"
    assert (tmp_path / "games.csv").read_text() == rows


def test_two_players_are_compared_deal_by_deal(cli, mine, tmp_path):
    options = ("--player", "greedy", "--versus", "mine:home", "--confidence", 0.9, "--workers", 1)
    done = cli("autoplay", "--seeds", "32000..32011", *options, "--out", "games.jsonl", "--json")
    match, rows = json.loads(done.stdout), pd.read_json(tmp_path / "games.jsonl", lines=True)
    wins = rows.groupby("player").won.sum()
    assert (wins["mine:home"], len(rows)) == (0, 24)
    assert match["only_a"] == match["a"]["wins"] == wins["greedy"] > 0
    assert (match["low"], match["high"]) == paired_interval(wins["greedy"], 0, 12, 0.9)


def test_only_the_seeds_in_common_are_paired():
    greedy = autoplay_seeds(range(32000, 32012), player="greedy", workers=1)
    won = [str(row.seed) for row in greedy.rows[2:] if row.won]
    match = autoplay_seeds(range(32002, 32020), player=lambda _: None, workers=1).versus(greedy)
    assert (match.pairs, match.only_a, match.difference) == (10, 0, -len(won) / 10)
    assert f"Won only by B:  {len(won)} (first: {won[0]}" in str(match)


def test_the_longest_seeds_are_written_whole(tmp_path):
    autoplay_seeds([10**20 - 1], player=lambda _: None, workers=1, out=tmp_path / "games.parquet")
    assert pd.read_parquet(tmp_path / "games.parquet").seed.tolist() == ["9" * 20]


@pytest.mark.parametrize(
    ("seeds", "cause"), [([], "no deals"), ([5, "5"], "given twice"), ("1..9", "give a range")]
)
def test_bad_seeds_are_refused(seeds, cause):
    with pytest.raises(lafayette.InputError, match=cause):
        autoplay_seeds(seeds)
