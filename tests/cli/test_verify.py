"""`verify`: the rules that a file states, and certificates."""

import gzip
import json
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from lafayette import InputError, Position, Rules, certify, deal, solve
from lafayette._cli.main import cli

SMALL = Position.from_text((Path(__file__).parents[1] / "game/small.txt").read_text())


@pytest.fixture
def verify(tmp_path):
    def run(position, option, content, *flags):
        (tmp_path / "position").write_text(str(position))
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        (tmp_path / "file").write_bytes(text if isinstance(text, bytes) else text.encode())
        files = ["--position", str(tmp_path / "position"), option, str(tmp_path / "file")]
        return CliRunner().invoke(cli, ["verify", *files, *flags])

    return run


@pytest.fixture(scope="module")
def win():
    moves = solve(SMALL).moves
    return {"format": 1, "verdict": "winnable", "position": SMALL.to_dict(), "moves": moves}


@pytest.mark.parametrize(
    "content",
    [
        "winnable under Lafayette with\ndraw 1, for a player\n\n1. play the AC up",
        "not won under Lafayette with draw 1, by the greedy player\n\n1. play the KC up",
        "rules: draw 1\ndraw",
        {"moves": ["redeal"], "rules": Rules(draw=1).to_dict()},
    ],
)
def test_a_clash_of_rules_is_named_and_no_move_is_blamed(verify, content):
    clash = "are for Lafayette with draw 1, which clashes with standard Lafayette.*give --draw 1"
    done = verify(deal(32000), "--moves", content)
    assert done.stdout == ""
    with pytest.raises(InputError, match=clash):
        raise done.exception
    assert (
        "give --draw 1"
        in json.loads(verify(deal(32000), "--moves", content, "--json").stdout)["reason"]
    )


def test_moves_for_other_rules_or_another_seed_that_win_all_the_same_only_warn(verify, win):
    for stated, warning in ({"rules": {"draw": 1}}, "draw 1"), ({"seed": "5"}, "for seed 5"):
        done = verify(SMALL, "--moves", {"moves": win["moves"], **stated})
        assert (done.exit_code, warning in done.stderr) == (0, True)


def test_a_certificate_proves_its_verdict(verify, win):
    done = verify(SMALL, "--certificate", win)
    assert (done.exit_code, done.stdout.split(",")[0]) == (
        0,
        "proved: winnable under standard Lafayette",
    )
    done = verify(SMALL, "--certificate", gzip.compress(json.dumps(win).encode()), "--json")
    proved = {"status": "proved", "verdict": "winnable", "reason": None}
    assert json.loads(done.stdout) == proved | {"rules": Rules().to_dict()}


def test_a_loss_is_proved_under_its_own_rules_alone(verify):
    lost = replace(SMALL, rules=Rules(worry_back=False))
    proof = certify(lost)
    assert verify(lost, "--certificate", proof).stdout.startswith("proved: unwinnable")
    for certificate in (proof, proof | {"position": SMALL.to_dict()}):
        assert verify(SMALL, "--certificate", certificate).exit_code == 1


@pytest.mark.parametrize(
    ("position", "change", "step"),
    [
        (deal(1), {}, "the position: the certificate is for another deal"),
        (SMALL.play("redeal"), {}, "the position: the certificate is for another deal"),
        (replace(SMALL, rules=Rules(draw=1)), {}, "clashes with Lafayette with draw 1"),
        (SMALL, {"moves": ["redeal", "redeal"]}, "move 2: "),
        (SMALL, {"moves": []}, "after the last move"),
        (SMALL, {"verdict": "unwinnable"}, "the certificate: "),
        (SMALL, {"position": None}, "the position: "),
        (SMALL, {"format": 2}, "reads format 1"),
    ],
)
def test_a_certificate_that_fails_is_refused_at_its_first_step(verify, win, position, change, step):
    done = verify(position, "--certificate", win | change, "--json")
    answer = json.loads(done.stdout)
    assert (done.exit_code, answer["status"], answer["verdict"]) == (1, "refused", None)
    assert step in answer["reason"]


@pytest.mark.parametrize("content", [b"", b"draw", b"\x1f\x8b broken", b"[" * 100_000], ids=len)
def test_an_unreadable_certificate_is_bad_input(verify, content):
    assert isinstance(verify(SMALL, "--certificate", content).exception, InputError)
