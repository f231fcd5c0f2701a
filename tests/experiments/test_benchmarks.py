"""The benchmark and the soundness run work, at a tiny size."""

import sys

import pytest

pytestmark = pytest.mark.slow

WINS_EVERYTHING = """
import sys
if "--random" in sys.argv:
    print("0, 12, solved")
else:
    for line in sys.stdin:
        print(line.split()[0], "W", 100)
"""


def test_every_section_prints_a_table_and_the_signature_repeats(script):
    done = script("bench", "--quick", "speed", "speed", "stages", "ideas", "short", "start")
    assert done.returncode == 0, done.stderr
    tables = done.stdout.strip().split("\n\n")
    first, second = ([row.split("|")[-2] for row in table.splitlines()] for table in tables[:2])
    assert (len(tables), len(first)) == (6, 5)
    assert first == second


def test_a_peer_that_is_wrong_is_contradicted(script, tmp_path):
    peer = tmp_path / "peer"
    peer.write_text(f"#!{sys.executable}{WINS_EVERYTHING}")
    peer.chmod(0o755)
    peers = ["--solvitaire", peer, "--plain-peer", peer, "--merged-peer", peer]
    done = script("bench", "--quick", "peers", *peers)
    assert done.returncode == 0, done.stderr
    _, merged, canfield = (int(row.split("|")[-2]) for row in done.stdout.strip().splitlines()[2:])
    assert merged > 0
    assert canfield > 0
