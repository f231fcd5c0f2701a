"""The arithmetic of the experiments, against the known answers in their docstrings."""

import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "experiments"
WITH_EXAMPLES = sorted(p.name for p in FOLDER.glob("*.py") if ">>>" in p.read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_a_script_hold(name):
    command = [sys.executable, "-m", "doctest", FOLDER / name]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
