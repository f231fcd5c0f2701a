"""A player's games: as a run, and through `autoplay --seeds`."""

import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import lafayette
from lafayette import InputError, autoplay, autoplay_seeds, batch, deal
from lafayette._statistics import tango_low
from processes import last_output
from runs.support import forge, wait_until

SEEDS = range(32_000, 32_012)
GAME = ["seed", "won", "moves", "cards_home"]
PLAYERS = f"""
import os, time, pathlib
def is_third(view): return view.tableau == {deal(32_002).tableau}
def illegal(view): return "redeal" if is_third(view) else None
def raises(view): return {{}}[1] if is_third(view) else None
def dies(view): return os._exit(3) if is_third(view) else None
def hangs(view):
    if is_third(view):
        time.sleep(1), pathlib.Path("hanging").touch(), time.sleep(600)
"""


@pytest.fixture(scope="module")
def greedy(tmp_path_factory):
    return batch(SEEDS, tmp_path_factory.mktemp("greedy"), player="greedy", workers=1)


def test_rows_are_the_games_of_autoplay_and_no_verdicts(greedy, command):
    games = [autoplay(deal(seed), player="greedy") for seed in SEEDS]
    rows = [[game.won, len(game.moves), 52 - game.cards_left] for game in games]
    assert greedy.to_pandas()[GAME[1:]].values.tolist() == rows
    wins, text = sum(game.won for game in games), command("stats", greedy.path, "--json").stdout
    stats = json.loads(text)
    assert (stats["deals"], stats["rate"], stats["player"]) == (12, wins / 12, "greedy")
    assert (stats["low"], stats["high"]) == lafayette.interval(wins, 12 - wins)
    assert "winnable" not in text + command("export", greedy.path).stdout + str(greedy.stats())
    with pytest.raises(InputError, match="no verdict"):
        command("export", greedy.path, "--verdict", "unwinnable")


def test_a_players_run_goes_on_only_with_resume(tmp_path):
    seen = []

    def player(move):
        return lambda view: seen.append(view) or (move if not view.waste else None)

    batch(SEEDS[:3], tmp_path, player=player("draw"), workers=1)
    run = batch(SEEDS[:5], tmp_path, player=player("draw"), workers=1, resume=True)
    assert (len(seen), run.to_pandas().moves.tolist()) == (10, [1] * 5)
    with pytest.raises(InputError, match="--resume"):
        batch(SEEDS, tmp_path, player=player(None))


def test_a_run_by_another_release_of_our_player_is_not_continued(tmp_path, monkeypatch):
    batch(SEEDS[:1], tmp_path, player="greedy", workers=1)
    monkeypatch.setattr("lafayette._jobs.work.__version__", "9.0")
    with pytest.raises(InputError, match=f"--player of release {lafayette.__version__}"):
        batch(SEEDS, tmp_path, player="greedy")


def test_it_pairs_with_the_solver_and_is_not_combined_with_it(greedy, tmp_path, command):
    solver, won = batch(SEEDS, "a"), greedy.to_pandas().won
    paired = greedy.versus(solver)
    assert (paired.only_a, paired.both, paired.only_b) == (0, won.sum(), 12 - won.sum())
    assert (paired.player["a"], paired.effort, paired.warnings) == ("greedy", None, [])
    assert "contradiction" in greedy.versus(forge(tmp_path / "b", "L" * 12)).warnings[0]
    with pytest.raises(InputError, match="players differ"):
        command("stats", "a", greedy.path)
    thrown = lafayette.find(greedy, "not won and verdict == 'winnable'", limit=5)
    assert list(map(str, thrown.seed)) == paired.first_only_b


def test_a_player_can_be_varied(greedy, tmp_path):
    vary = {"player": ["thoughtful", "greedy"], "max_nodes": [500, 5000]}
    frame = lafayette.sweep(SEEDS, vary, tmp_path, workers=1)
    assert frame.player.tolist() == ["thoughtful", "thoughtful", "greedy"]
    assert frame.wins[2] == greedy.stats().wins
    assert frame.difference[2] == pytest.approx(frame.rate[2] - frame.rate[0])


def test_a_series_is_a_run_without_a_folder(greedy):
    series = autoplay_seeds(SEEDS, player="greedy", workers=2)
    assert_frame_equal(series.to_pandas(), greedy.to_pandas()[GAME])
    assert series.to_dict() == greedy.stats() | {"games": 12}
    assert (series.versus(greedy).both, greedy.versus(series).both) == (series.wins,) * 2
    idle = autoplay_seeds(range(32_002, 32_020), player=lambda _: None, workers=1).versus(series)
    assert (idle.pairs, idle.only_a, idle.only_b) == (10, 0, series.to_pandas().won[2:].sum())
    assert json.loads(json.dumps(idle.to_dict()))["a"]["games"] == 18


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_two_files_of_one_name_each_play_their_side(tmp_path, command, workers):
    for turns, folder in enumerate(["v1", "=v,2"], 1):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "limit.py").write_text(f"CARDS = {3 * turns}")
        (tmp_path / folder / "bot.py").write_text(
            "import functools\n@functools.cache\ndef cards():\n import limit\n return limit.CARDS\n"
            "def play(view):\n print('thinking')\n"
            " return 'draw' if len(view.waste) < cards() else None"
        )
    players = "--player", "v1/bot.py:play", "--versus", "=v,2/bot.py:play"
    flags = "--out", "c.csv", "--workers", workers, "--json"
    match = json.loads(command("autoplay", "--seeds", "32000..32001", *players, *flags).stdout)
    assert (match["a"]["player"], match["b"]["player"]) == players[1::2]
    assert match["low"] == -match["high"] == tango_low(0, 0, 2)
    rows = pd.read_csv(tmp_path / "c.csv")[["player", "moves"]].values.tolist()
    assert rows == [["v1/bot.py:play", 1], ["'=v,2/bot.py:play", 2]] * 2


def test_a_fault_leaves_a_complete_file_and_keeps_the_games_beside_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(PLAYERS)
    autoplay_seeds(SEEDS, player=lambda _: None, workers=1, out="g.csv")
    for name in ("g.partial.csv", "g.partial-2.csv"):
        with pytest.raises(InputError, match=r"^seed 32002, move 1: .*mine:raises") as raised:
            autoplay_seeds(SEEDS, player="mine:raises", workers=1, out="g.csv")
        assert (raised.value.series.games, len(pd.read_csv(name))) == (2, 2)
    assert len(pd.read_csv("g.csv")) == 12


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "workers", "status"), [("illegal", 1, 2), ("raises", 2, 2), ("dies", 2, 1)]
)
def test_a_fault_names_its_seed_and_keeps_the_rows_so_far(cli, tmp_path, name, workers, status):
    (tmp_path / "mine.py").write_text(PLAYERS)
    options = ("--player", f"mine:{name}", "--workers", workers, "--out", "games.csv")
    done = cli("autoplay", "--seeds", "32000..32009", *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (status, "", 2), done.stderr
    assert "Error: seed 32002" in done.stderr
    rows = "seed,won,moves,cards_home\n32000,false,0,0\n32001,false,0,0\n"
    assert (tmp_path / "games.csv").read_text() == rows


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_leaves_a_complete_file_and_keeps_the_games_beside_it(tmp_path, number):
    (tmp_path / "mine.py").write_text(PLAYERS)
    autoplay_seeds(SEEDS, player=lambda _: None, workers=1, out=tmp_path / "g.csv")
    command = [sys.executable, "-m", "lafayette", "autoplay", "--seeds", "32000..32002"]
    command += ["--player", "mine:hangs", "--workers", "2", "--out", "g.csv"]
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, **options) as process:
        wait_until((tmp_path / "hanging").exists)
        os.killpg(process.pid, number)
        _, errors = last_output(process)
    assert (process.returncode, errors.count("\n")) == (128 + number, 1), errors
    assert len(pd.read_csv(tmp_path / "g.csv")) == 12
    assert 0 < len(pd.read_csv(tmp_path / "g.partial.csv")) < 3


def test_the_longest_seeds_are_written_whole(tmp_path):
    autoplay_seeds([10**20 - 1], player=lambda _: None, workers=1, out=tmp_path / "games.parquet")
    assert pd.read_parquet(tmp_path / "games.parquet").seed.tolist() == ["9" * 20]


def test_the_text_gives_the_mean_of_the_cards_home(greedy):
    mean = greedy.to_pandas().cards_home.mean()
    assert f"Cards home: {mean:.2f} of 52, on average" in str(greedy.stats())


def test_a_players_policy_sees_only_the_view(tmp_path, command):
    (tmp_path / "mine.py").write_text(
        "def f(view):\n assert set(view.stock) == {'??'}\n return dict.fromkeys('CDHS', 9)"
    )
    (tmp_path / "p").write_text(json.dumps(deal(32_000).to_dict()))
    playing = "--player", "greedy", "--workers", 1
    sources = ["--seeds", "32000..32000"], ["--positions", "p"]
    for number, source in enumerate(sources):
        with pytest.raises(InputError, match="has not seen"):
            command("batch", *source, *playing, "--meet", "best", "--out", number)
        command("batch", *source, *playing, "--meet", "mine:f", "--out", number)
    batch([deal(32_000)], "2", rules=lafayette.Rules(meet="mine:f"), player="greedy", workers=1)
    game = json.loads(command("autoplay", 32_000, *playing, "--meet", "mine:f", "--json").stdout)
    moves = {lafayette.open_run(folder).to_pandas().moves[0] for folder in "012"}
    assert (moves, game["rules"]["meet"]) == ({len(game["moves"])}, 9)


@pytest.mark.slow
def test_a_stopped_run_of_a_users_code_prints_its_command_with_resume(tmp_path):
    (tmp_path / "mine.py").write_text(PLAYERS)
    arguments = "batch --seeds 32000..32002 --player mine:hangs --workers 1 --out a"
    command = [sys.executable, "-m", "lafayette", *arguments.split()]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        wait_until((tmp_path / "hanging").exists)
        process.terminate()
        assert last_output(process)[1].endswith(f"  lafayette {arguments} --resume\n")


@pytest.mark.slow
def test_ctrl_c_while_the_workers_start_gives_no_traceback(tmp_path):
    script = """
import os, signal, time, loky
from lafayette._cli.main import main

def submit(executor, *task, submit=loky.ProcessPoolExecutor.submit):
    future = submit(executor, *task)
    time.sleep(0.15)
    os.killpg(0, signal.SIGINT)
    return future

loky.ProcessPoolExecutor.submit = submit
main()
"""
    arguments = "batch --seeds 32000..42000 --player greedy --workers 2 --out a"
    options = {"cwd": tmp_path, "capture_output": True, "text": True, "start_new_session": True}
    done = subprocess.run([sys.executable, "-c", script, *arguments.split()], **options)
    assert (done.returncode, done.stderr.count("\n")) == (130, 2), done.stderr


def test_not_even_force_replaces_a_players_file(tmp_path, command):
    for name in ("a.py", "b.py"):
        (tmp_path / name).write_text("def play(view): pass")
    players = "--player", "a.py:play", "--versus", "b.py:play", "--workers", 1
    for name in ("a.py", "b.py"):
        with pytest.raises(InputError, match="cannot write"):
            command("autoplay", "--seeds", "1..2", *players, "--out", name, "--force")
        assert (tmp_path / name).read_text() == "def play(view): pass"
