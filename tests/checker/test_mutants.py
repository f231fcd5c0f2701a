import subprocess
import sys
from pathlib import Path

import pytest

from checker import mutants
from lafayette import checker


@pytest.mark.slow
def test_a_sample_of_mutants_is_killed():
    done = subprocess.run([sys.executable, mutants.__file__, "--every=30"], capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_every_mutant_listed_as_equivalent_exists():
    source = Path(checker.__file__).read_text(encoding="utf-8")
    assert mutants.equivalent() <= {mutant.name for mutant in mutants.mutants(source)}
