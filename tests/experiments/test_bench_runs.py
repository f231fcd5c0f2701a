import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_the_benchmark_of_runs_prints_its_table():
    script = Path(__file__).parents[2] / "experiments" / "bench_runs.py"
    table = subprocess.check_output([sys.executable, script, "--quick"], text=True)
    assert "| Two workers against one" in table
    assert "| CPU of `batch` over" in table
    assert "| Size of not-won.parquet" in table
