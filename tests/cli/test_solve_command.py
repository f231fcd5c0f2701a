import json
import resource
import signal
import subprocess
import sys
from functools import reduce

import pytest

import lafayette
from lafayette import Position
from processes import last_output

# The search for a better answer never ends, so the signal is sure to find it at work.
ENDLESS = """
import sys, time
from importlib import import_module
from lafayette._cli.main import main

def endless(*arguments):
    print("searching", file=sys.stderr, flush=True)
    time.sleep(60)

import_module("lafayette._analysis.solve").search_for_shortest = endless
main()
"""


def test_ctrl_c_keeps_the_win_already_found(tmp_path):
    arguments = ["solve", "34436", "--shortest", "--json", "--html", "win.html"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    command = [sys.executable, "-c", ENDLESS, *arguments]
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as process:
        assert "searching\n" in process.stderr
        process.send_signal(signal.SIGINT)
        printed, _ = last_output(process)
    assert process.returncode == 130
    assert reduce(Position.play, json.loads(printed)["moves"], lafayette.deal(34436)).is_won
    assert (tmp_path / "win.html").read_text(encoding="utf-8").rstrip().endswith("</html>")


def test_a_page_that_cannot_be_written_spares_the_old_one_and_the_verdict(cli, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    (tmp_path / "win.html").write_text("the old page")
    done = cli("solve", 32000, "--html", "win.html", "--force", preexec_fn=small_files)
    assert (done.returncode, done.stdout[:8]) == (1, "winnable")
    assert "Error: win.html: File too large" in done.stderr
    assert [file.read_text() for file in tmp_path.iterdir()] == ["the old page"]


@pytest.mark.slow
def test_moves_lead_to_the_position_that_is_solved(cli):
    done = cli("solve", 32000, "--moves", "-", "--json", stdin="AC up\nturn the stock")
    line = ["t1-up", "draw", *json.loads(done.stdout)["moves"]]
    assert reduce(Position.play, line, lafayette.deal(32000)).is_won
