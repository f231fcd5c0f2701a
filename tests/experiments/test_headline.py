import json
import shutil

import pytest

pytestmark = pytest.mark.slow


def read(path):
    return json.loads(path.read_text())


def test_the_headline_in_stages_is_the_headline_in_one_go(quick, tmp_path):
    def outputs():
        return {path.name: path.read_bytes() for path in tmp_path.glob("data/*/*")}

    assert quick("headline").returncode == 0
    whole = outputs()
    for folder in ("data", "runs"):
        shutil.rmtree(tmp_path / folder)
    assert quick("headline", "confirm").returncode == 2
    assert quick("headline", "check").returncode == 0
    assert quick("headline", "bulk", "retry", "export", "confirm").returncode == 0
    assert outputs() == whole
    assert len(whole) == 3


def test_a_retry_decides_what_the_first_budget_left(quick, tmp_path):
    deals = ["--deals", 4000, "--largest-budget", 1_000_000]
    unknown = []
    for stage in ("bulk", "retry"):
        assert quick("headline", stage, "export", *deals).returncode == 0
        unknown.append(read(tmp_path / "data/lafayette-standard/summary.json")["unknown"])
    assert unknown[0] > unknown[1]
