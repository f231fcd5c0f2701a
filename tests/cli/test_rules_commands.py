import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lafayette import Rules, deal, solve
from processes import last_output

SMALL = Path(__file__).parents[1] / "game/small.txt"


def test_deal_round_trips_with_its_rules(cli):
    layout = cli("deal", "#ms7", "--game", "canfield-solvitaire", "--draw", 1).stdout
    again = cli("deal", "--position", "-", "--json", stdin=layout)
    assert json.loads(again.stdout) == deal(7, Rules(game="canfield-solvitaire", draw=1)).to_dict()


def test_deal_loads_neither_numba_nor_pandas():
    command = [sys.executable, "-X", "importtime", "-m", "lafayette", "deal", "1"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not {"numba", "pandas"} & set(imports.split())


@pytest.mark.parametrize("flags", [[], ["--boards"], ["--json"]])
def test_verify_takes_what_solve_prints(cli, flags):
    solved = cli("solve", "--position", SMALL, *flags).stdout
    if flags == ["--json"]:
        assert json.loads(solved).keys() >= {"verdict", "moves", "nodes", "reason", "rules"}
    else:
        assert solved.startswith("winnable under standard Lafayette, for a player who knows")
        assert ("column 4 (top last)" in solved) == bool(flags)
    checked = cli("verify", "--position", SMALL, "--moves", "-", stdin=solved)
    assert (checked.returncode, checked.stdout[:4]) == (0, "won:")


def test_a_loss_is_a_verdict_like_any_other(cli, tmp_path):
    solved = cli("solve", "--position", SMALL, "--no-worry-back", "--html", "lost.html")
    assert solved.returncode == 0
    assert solved.stdout.startswith("unwinnable under Lafayette with no-worry-back")
    assert "unwinnable" in (tmp_path / "lost.html").read_text(encoding="utf-8")
    checked = cli("verify", "--position", SMALL, "--moves", "-", stdin=solved.stdout)
    assert (checked.returncode, checked.stdout[:24]) == (1, "unfinished: 9 cards left")


def test_verify_names_the_first_illegal_move(cli):
    told = cli("verify", 32000, "--moves", "-", stdin="draw\nredeal")
    assert told.stdout.startswith("illegal: move 1, at line 2: redeal: the stock still has cards")
    checked = cli("verify", 32000, "--moves", "-", "--json", stdin="draw\nredeal")
    answer, position = json.loads(checked.stdout), deal(32000).play("draw")
    assert (told.returncode, checked.returncode) == (1, 1)
    assert (answer["status"], answer["index"]) == ("illegal", 1)
    assert answer["position"] == position.to_dict()
    assert answer["legal_moves"] == position.legal_moves()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve"], "give a seed"),
        (["solve", 1, "--position", SMALL], "cannot have come from deal 1"),
        (["deal", 0], "bad seed"),
        (["solve", 1, "--html", "nowhere/a.html"], "no folder nowhere"),
        (["solve", "--position", "p.txt", "--html", "p.txt"], "also the file given to --position"),
        (["verify", 1], "just one of --moves FILE and --certificate FILE"),
        (["verify", "--position", "-", "--moves", "-"], "both read standard input"),
    ],
)
def test_bad_input_exits_with_2(cli, tmp_path, arguments, cause):
    (tmp_path / "p.txt").write_bytes(SMALL.read_bytes())
    done = cli(*arguments, stdin="")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def is_far_from_shortest(seed):
    result = solve(deal(seed))
    return sum("-" in move for move in result.moves) > (result.lower_bound or 99) + 6


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_ends_solve_in_the_middle_of_a_hard_deal(number, status):
    # The verdict comes first, so the search for the shortest win is under way once it is read.
    seed = next(s for s in range(32000, 32100) if is_far_from_shortest(s))
    command = ["-m", "lafayette", "solve", str(seed), "--shortest", "--max-nodes", str(10**12)]
    with subprocess.Popen(
        [sys.executable, *command], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert process.stdout.readline().startswith(b"winnable")
        process.send_signal(number)
        printed, errors = last_output(process)
        assert (printed[:9], errors, process.returncode) == (b"A win in ", b"", status)


def test_suit_symbols_are_printed_whatever_the_locale(cli):
    done = cli("solve", "--position", SMALL, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0
    assert set(done.stdout) & set("♣♦♥♠")
