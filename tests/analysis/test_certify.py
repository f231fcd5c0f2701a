import gzip
import json
import threading

import pytest
from click.testing import CliRunner

import lafayette
from lafayette import Rules, checker
from lafayette._analysis.race import race
from lafayette._cli.main import cli as commands
from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Decision, Searcher

WON, LOST = 32000, 20000160


@pytest.mark.parametrize(("seed", "verdict"), [(WON, "winnable"), (LOST, "unwinnable")])
@pytest.mark.parametrize("workers", [1, 3])
def test_the_checker_accepts_what_certify_gives(seed, verdict, workers):
    position = lafayette.deal(seed, Rules(draw=2))
    certificate = lafayette.certify(position, workers=workers)
    assert checker.check(json.loads(json.dumps(certificate))) == verdict
    assert lafayette.Position.from_dict(certificate["position"]) == position


def test_an_undecided_deal_has_no_certificate(tmp_path):
    assert lafayette.certify(lafayette.deal(WON), max_nodes=1, workers=2) is None
    done = solved(WON, "--max-nodes", 1, "--certificate", tmp_path / "proof")
    assert (done.exit_code, list(tmp_path.iterdir())) == (0, [])
    assert "No certificate was written: the deal is undecided." in done.stderr


def solved(*arguments):
    return CliRunner().invoke(commands, ["solve", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.slow
def test_a_zipped_certificate_has_no_time_in_it_and_verifies(cli, tmp_path):
    solved(LOST, "--certificate", path := tmp_path / "proof.json.gz")
    assert path.read_bytes()[4:8] == bytes(4)
    assert gzip.decompress(path.read_bytes()) == solved(LOST, "--certificate", "-").stdout_bytes
    assert cli("verify", LOST, "--certificate", path).returncode == 0


def test_the_certificate_of_a_win_holds_the_win_that_is_printed(tmp_path):
    printed = json.loads(solved(WON, "--json", "--certificate", tmp_path / "proof").stdout)
    assert checker.read(tmp_path / "proof")["moves"] == printed["moves"]


def test_a_failure_to_certify_names_the_deal(monkeypatch, tmp_path):
    def fail(*arguments):
        raise lafayette.SolverError("no proof")

    monkeypatch.setattr(Searcher, "certificate", fail)
    with pytest.raises(lafayette.SolverError, match=f"seed {LOST}: no proof"):
        solved(LOST, "--certificate", tmp_path / "proof")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "arguments",
    [
        ["--certificate", "-", "--json"],
        ["--certificate", "-", "--html", "-"],
        ["--certificate", "nowhere/proof"],
        ["--workers", 0],
    ],
)
def test_what_cannot_be_done_is_refused(arguments):
    with pytest.raises(lafayette.InputError):
        solved(WON, *arguments)


def test_a_race_waits_for_a_verdict_and_then_stops_the_rest(monkeypatch):
    gave_up, stopped = threading.Event(), threading.Event()

    def solve(searcher, position):
        number = int(searcher.context["variation"])
        if number == 1:
            gave_up.set()
        else:
            (gave_up if number == 2 else stopped).wait(60)
        return Decision("unwinnable" if number == 2 else "unknown", "", number, [])

    monkeypatch.setattr(Searcher, "solve", solve)
    monkeypatch.setattr(Searcher, "stop", lambda searcher: stopped.set())
    winner, decision = race(lafayette.deal(LOST), SearchFlags(memory=1), 3)
    assert (winner.context["variation"], decision.verdict) == (2, "unwinnable")
    assert stopped.is_set()
