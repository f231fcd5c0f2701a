import hashlib
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

pytestmark = pytest.mark.slow

STORED = Path(__file__).parents[2] / "data/lafayette-standard/not-won.parquet"


@pytest.fixture
def data(tmp_path):
    """A folder of results that holds only the stored verdicts."""
    (folder := tmp_path / "data/lafayette-standard").mkdir(parents=True)
    shutil.copy(STORED, folder)
    return folder


def plain_audit(data):
    return json.loads((data / "summary.json").read_text()).get("plain_audit")


def test_retries_leave_every_deal_decided_and_checked(quick, data):
    done = quick("headline", "--max-nodes", 1000)
    assert done.returncode == 0, done.stderr
    stats = json.loads((data / "summary.json").read_text())
    assert len(stats["budgets"]) > 1
    assert (stats["checked"], stats["certified"]) == (stats["winnable"], stats["unwinnable"])
    lost = [seed for seed in pd.read_parquet(STORED).seed if seed < 32600]
    assert (stats["deals"], stats["progress"]["600"]) == (600, 600 - len(lost))
    first = "".join(f"{seed}\n" for seed in lost if seed < 32200).encode()
    assert pd.read_csv(data / "millions.csv").lost_sha256[0] == hashlib.sha256(first).hexdigest()
    assert pd.read_csv(data / "hardest.csv").nodes.is_monotonic_decreasing


def test_what_is_finished_is_published_and_not_solved_again(quick, data):
    assert quick("headline", "--publish").returncode == 2
    assert quick("headline", "--deals", 200).returncode == 0
    assert "Of 200 deals" in quick("headline", "--publish").stdout
    done = quick("headline", "--deals", 400)
    assert ("32000..32199" in done.stderr, "32200..32399" in done.stderr) == (False, True)


def test_the_summary_keeps_only_an_unbroken_prefix_of_audited_seeds(quick, data):
    assert quick("headline").returncode == 0
    assert quick("headline", "--audited", "32001..32099").returncode == 0
    assert plain_audit(data) is None
    assert quick("headline", "--audited", "32000..99999").returncode == 2
    for arguments in (["--audited", "32000..32049"], ["--audited", "32050..32099"], ["--publish"]):
        assert quick("headline", *arguments).returncode == 0
    assert plain_audit(data) == {"seeds": "32000..32099", "deals": 100}


def test_a_slice_is_audited_and_a_wrong_verdict_is_found(quick, data):
    assert quick("headline").returncode == 0
    agreed = quick("headline", "--recheck", "32000..32299")
    assert agreed.returncode == 0, agreed.stderr
    for line in ("audit.py accepts", "All 300 verdicts", "32000..32199 have the published digest"):
        assert line in agreed.stdout
    assert plain_audit(data) == {"seeds": "32000..32299", "deals": 300}
    assert quick("headline", "--recheck", "31999..32010").returncode == 2

    rows = pd.read_parquet(STORED)
    rows[1:].to_parquet(data / STORED.name)
    caught = quick("headline", "--recheck", "32000..32299")
    assert (caught.returncode, str(rows.seed[0]) in caught.stderr) == (1, True)
