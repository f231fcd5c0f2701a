"""The benchmark works, at a tiny size."""

import ast
import sys

import pytest

from lafayette._engine.tuning import TUNABLES
from lafayette._game.rules import RULES
from reference_cases import read_cases

pytestmark = pytest.mark.slow

WINS_EVERYTHING = "\nprint('0, 12, solved')"


def test_every_section_prints_a_table_and_the_signature_repeats(script):
    done = script("bench", "--quick", "speed", "speed", "stages", "proofs", "short", "start")
    assert done.returncode == 0, done.stderr
    tables = done.stdout.strip().split("\n\n")
    first, second = ([row.split("|")[-2] for row in table.splitlines()] for table in tables[:2])
    assert (len(tables), len(first)) == (6, 5)
    assert first == second


def rows_of(table):
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()[2:]]


def test_a_peer_that_is_wrong_is_contradicted(script, tmp_path):
    peer = tmp_path / "peer"
    peer.write_text(f"#!{sys.executable}{WINS_EVERYTHING}")
    peer.chmod(0o755)
    done = script("bench", "--quick", "solvitaire", "--solvitaire", peer)
    assert done.returncode == 0, done.stderr
    losses = sum(case["verdict"] == "unwinnable" for case in read_cases("canfield"))
    assert [int(row[-1]) >= losses > 0 for row in rows_of(done.stdout.strip())] == [True, True]


def test_the_rules_are_compared_and_scanned_and_kept_measurements_are_reused(script, tmp_path):
    sections = "rules", "family", "cliffs", "heights"
    command = "bench", "--quick", *sections, "--release", sys.executable, "--keep", tmp_path
    done = script(*command)
    assert done.returncode == 0, done.stderr
    rules, family, cliffs, heights = map(rows_of, done.stdout.strip().split("\n\n"))
    assert (len(rules), len(family), len(heights)) == (14, 10, 8)
    assert all(len(set(row[-2].split("; "))) == 1 for row in rules)  # The same median nodes.
    assert {row[0].split()[0].strip("`") for row in cliffs} >= {
        f"--{rule.flag}" for rule in RULES.values()
    }
    assert script(*command).stdout == done.stdout
    assert script("bench", "--quick", "rules").returncode == 2


@pytest.mark.parametrize("column", ["unlimited", "limited"])
def test_tuning_prints_a_value_for_each_tunable(script, column):
    done = script("tune", column, "--seconds", 0.1)
    assert done.returncode == 0, done.stderr
    assert list(ast.literal_eval(done.stdout)) == list(TUNABLES)
