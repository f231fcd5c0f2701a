import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def script():
    """Runs a script of experiments/ in a process of its own."""

    def run(name, *arguments):
        command = [sys.executable, ROOT / "experiments" / f"{name}.py", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def quick(script, tmp_path):
    """Runs an experiment as a trial, in the test's folder."""

    def run(name, *arguments):
        folders = ["--out", tmp_path / "data", "--runs", tmp_path / "runs"]
        return script(name, *arguments, "--quick", *folders)

    return run
