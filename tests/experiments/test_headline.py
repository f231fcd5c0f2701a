import json

import pandas as pd
import pytest

pytestmark = pytest.mark.slow


def test_retries_leave_every_deal_decided_and_checked(quick, tmp_path):
    done = quick("headline", "--max-nodes", 100, "--largest-budget", 10**8)
    assert done.returncode == 0, done.stderr
    stats = json.loads((tmp_path / "data/lafayette-standard/summary.json").read_text())
    assert len(stats["budgets"]) > 1
    assert (stats["checked"], stats["certified"]) == (stats["winnable"], stats["unwinnable"])
    assert stats["winnable"] + stats["unwinnable"] == 600


def test_a_slice_is_checked_again_and_a_wrong_verdict_is_found(quick, tmp_path):
    assert quick("headline").returncode == 0
    agreed = quick("headline", "--recheck", "32000..32299")
    assert (agreed.returncode, "Of 300 published verdicts, 0 differ." in agreed.stdout) == (0, True)
    assert quick("headline", "--recheck", "31999..32010").returncode == 2

    file = tmp_path / "data/lafayette-standard/not-won.parquet"
    rows = pd.read_parquet(file)
    rows[1:].to_parquet(file)
    caught = quick("headline", "--recheck", "32000..32299")
    assert (caught.returncode, str(rows.seed[0]) in caught.stdout) == (1, True)
