"""The benchmark of the doors works, at a tiny size."""

import json
import sys

import pytest


@pytest.mark.slow
def test_a_build_gives_the_same_results_as_itself_at_every_door(script, tmp_path):
    done = script("bench_doors", sys.executable, "--quick", "--json", tmp_path / "doors.json")
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "doors.json").read_text())["doors"]
    assert len(done.stdout.splitlines()) == 2 + len(rows) > 10
    assert [row["release"]["quality"] for row in rows] == [row["now"]["quality"] for row in rows]
