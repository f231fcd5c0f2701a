"""The benchmark works, at a tiny size."""

import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

WINS_EVERYTHING = "\nprint('0, 12, solved')"


def test_every_section_prints_a_table_and_the_signature_repeats(script):
    done = script("bench", "--quick", "speed", "speed", "stages", "proofs", "short", "start")
    assert done.returncode == 0, done.stderr
    tables = done.stdout.strip().split("\n\n")
    first, second = ([row.split("|")[-2] for row in table.splitlines()] for table in tables[:2])
    assert (len(tables), len(first)) == (6, 5)
    assert first == second


def test_a_peer_that_is_wrong_is_contradicted(script, tmp_path):
    peer = tmp_path / "peer"
    peer.write_text(f"#!{sys.executable}{WINS_EVERYTHING}")
    peer.chmod(0o755)
    own = Path(sys.executable).with_name("lafayette")
    done = script("bench", "--quick", "peers", "--solvitaire", peer, "--release", own)
    assert done.returncode == 0, done.stderr
    *itself, _, canfield = (int(row.split("|")[-2]) for row in done.stdout.strip().splitlines()[2:])
    assert (itself, canfield > 0) == ([0] * 8, True)
