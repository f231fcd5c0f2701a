import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import lafayette
from processes import last_output


def test_a_printed_game_is_accepted_by_verify(cli):
    game = cli("autoplay", 32000).stdout
    assert game.startswith("won under standard Lafayette")
    assert cli("verify", 32000, "--moves", "-", stdin=game).returncode == 0


def test_a_game_as_json(command):
    game = json.loads(
        command("autoplay", 32000, "--draw", 1, "--player", "greedy", "--json").stdout
    )
    expected = lafayette.autoplay(lafayette.deal(32000, lafayette.Rules(draw=1)), player="greedy")
    assert game == {**expected.to_dict(), "seed": "32000"}


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_many_seeds_are_counted(cli, workers):
    arguments = ("--seeds", "32000..32011", "--player", "greedy", "--workers", workers, "--json")
    done = cli("autoplay", *arguments)
    counts = json.loads(done.stdout)
    deals = map(lafayette.deal, range(32000, 32012))
    wins = sum(lafayette.autoplay(position, player="greedy").won for position in deals)
    assert (counts["games"], counts["wins"], done.stderr) == (12, wins, "")
    assert (counts["low"], counts["high"]) == lafayette.interval(wins, 12 - wins)


def has_children(process):
    with suppress(OSError):  # A thread may end meanwhile.
        return any(map(Path.read_text, Path(f"/proc/{process.pid}/task").glob("*/children")))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_ctrl_c_ends_the_workers_quietly():
    arguments = ("autoplay", "--seeds", "32000..99999999", "--workers", "2")
    with subprocess.Popen(
        [sys.executable, "-m", "lafayette", *arguments],
        stderr=subprocess.PIPE,
        start_new_session=True,
    ) as process:
        while process.poll() is None and not has_children(process):
            time.sleep(0.01)  # The signal comes while the workers start.
        os.killpg(process.pid, signal.SIGINT)
        _, errors = last_output(process)  # Waits for all who hold the pipe.
    assert (process.returncode, errors) == (130, b"")


def test_a_hint_in_words_and_as_json(command, reserve_unseen, tmp_path):
    view = reserve_unseen(32000)
    (tmp_path / "view.txt").write_text(str(view))
    words = command("hint", "--position", "view.txt", "--samples", 20).stdout
    assert all(part in words for part in ("standard Lafayette", "optimistic", "next turn"))
    data = command("hint", "--position", "view.txt", "--samples", 20, "--json").stdout
    assert json.loads(data) == lafayette.hint(view, samples=20).to_dict()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["autoplay"], "just one of"),
        (["autoplay", 1, "--seeds", "1..2"], "just one of"),
        (["autoplay", "--seeds", "9..2"], "ends before it starts"),
        (["hint"], "--position"),
        (["hint", "--position", "-", "--samples", 0], "--samples"),
    ],
)
def test_bad_input_is_named(cli, arguments, cause):
    done = cli(*arguments, stdin="")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
