import json
from pathlib import Path

import pytest

from reference_cases import read_cases

pytestmark = pytest.mark.slow

SCRIPTS = (
    "headline",
    "calibration",
    "family",
    "rule_values",
    "heights",
    "fit_heights",
    "loss_features",
    "fair_play",
    "grades",
)


def read(path):
    return json.loads(path.read_text())


def test_the_experiments_fill_every_block_and_drift_is_caught(quick, script, tmp_path):
    for name in SCRIPTS:
        done = quick(name)
        assert done.returncode == 0, done.stderr
    data, site = tmp_path / "data", tmp_path / "site"
    folders = ["--data", data, "--out", site]
    assert script("results", *folders).returncode == 0
    assert "Not measured" not in (site / "docs/results.md").read_text(encoding="utf-8")
    assert script("results", "--check", *folders).returncode == 0

    curve = read(data / "heights/curve.json")
    curve["cells"][9]["low"] /= 2
    (data / "heights/curve.json").write_text(json.dumps(curve))
    assert (
        "docs/results.md, docs/images/heights-plot.svg"
        in script("results", "--check", *folders).stderr
    )
    assert "from --quick" in script("results", "--check", "--data", data).stderr


def test_calibration_fails_on_an_opposite_verdict(quick, tmp_path):
    case = read_cases("canfield")[0]
    assert case["verdict"] == "winnable"
    cases = Path(tmp_path, "cases.jsonl")
    cases.write_text(json.dumps(case | {"verdict": "unwinnable"}))
    assert quick("calibration", "--verdicts", cases).returncode == 1
    assert read(tmp_path / "data/calibration.json")["solvitaire"]["differing"] == [1]


def test_tables_are_made_singly_and_share_their_runs(quick, tmp_path):
    assert quick("rule_values", "variants", "--variant-deals", 12).returncode == 0
    assert [path.name for path in tmp_path.glob("data/*/*")] == ["variants.json"]
    runs = {path.name for path in tmp_path.glob("runs/*/*")}
    assert quick("rule_values", "draw", "--deals", 7, "--max-nodes", 99).returncode == 0
    assert {path.name for path in tmp_path.glob("runs/*/*")} - runs == {"draw-6", "draw-7"}
    cells = read(tmp_path / "data/rule-values/draw.json")["cells"]
    assert {cell["deals"] for cell in cells} == {7}
    assert all(cell["certified"] == cell["unwinnable"] for cell in cells)
    assert quick("rule_values", "drew").returncode == 2
