"""The committed data, and the pages that are made from it."""

import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest

import lafayette
from lafayette._present.figures import from_to, observed

ROOT = Path(__file__).parents[2]
HEADLINE = ROOT / "data/lafayette-standard"
SLICE = 1500

needs_headline = pytest.mark.skipif(not HEADLINE.exists(), reason="the headline is not measured")


def summary():
    return json.loads((HEADLINE / "summary.json").read_text())


def test_the_pages_and_plots_are_in_step_with_the_data(script):
    done = script("results", "--check")
    assert done.returncode == 0, done.stderr


@needs_headline
def test_the_readme_rounds_its_figure_as_stats_does():
    stats, readme = summary(), (ROOT / "README.md").read_text(encoding="utf-8")
    ends = stats["low"], stats["high"]
    assert f"**{observed(stats['winnable'] / stats['deals'], *ends)}**" in readme
    assert from_to(*ends) in readme


@needs_headline
def test_the_millions_add_up_to_the_summary_and_digest_the_stored_verdicts():
    stats, millions = summary(), pd.read_csv(HEADLINE / "millions.csv")
    starts = range(32000, 32000 + stats["deals"], 10**6)
    assert stats["seeds"] == f"32000..{starts.stop - 1}"
    assert millions.seeds.tolist() == [f"{start}..{start + 10**6 - 1}" for start in starts]
    assert (millions.winnable + millions.unwinnable == 10**6).all()
    assert (millions.winnable.sum(), stats["unknown"]) == (stats["winnable"], 0)
    lost = pd.read_parquet(HEADLINE / "not-won.parquet").seed
    for (_, seeds), digest in zip(
        lost.groupby((lost - 32000) // 10**6), millions.lost_sha256, strict=False
    ):
        assert hashlib.sha256("".join(f"{s}\n" for s in seeds).encode()).hexdigest() == digest


@needs_headline
@pytest.mark.parametrize("place", [0, 0.37, 1])
def test_a_slice_of_the_headline_solved_again_has_the_same_verdicts(place, tmp_path):
    first = 32000 + int(place * (10**7 - SLICE))
    run = lafayette.batch(range(first, first + SLICE), out=tmp_path, max_nodes=200_000)
    again = run.to_pandas().set_index("seed").verdict
    stored = pd.read_parquet(HEADLINE / "not-won.parquet").set_index("seed").verdict
    stored = stored.reindex(again.index, fill_value="winnable")
    decided = (again != "unknown") & (stored != "unknown")
    assert decided.mean() > 0.995
    assert again[decided].to_dict() == stored[decided].to_dict()


def test_the_data_is_small():
    assert sum(path.stat().st_size for path in (ROOT / "data").rglob("*")) < 10_000_000


def test_the_citation_is_of_this_release_and_its_figure():
    rate, words = lafayette.Estimate.of_rate(summary()), (ROOT / "CITATION.cff").read_text().split()
    assert f"{summary()['deals']:,} deals of standard Lafayette, {rate.lead('%')}" in " ".join(
        words
    )
    assert f"\nversion: {lafayette.__version__}\n" in (ROOT / "CITATION.cff").read_text()


@pytest.mark.parametrize("name", ["best", "visible"])
def test_the_built_in_policy_is_the_fitted_one(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "experiments")
    from fit_heights import policy

    fitted = json.loads((ROOT / "data/fitted-heights.json").read_text())["policies"][name]
    for seed in range(32000, 32200):
        heights = policy(fitted["costs"], lafayette.deal(seed))
        assert lafayette.deal(seed, lafayette.Rules(meet=name)).rules == lafayette.Rules(
            meet=heights
        )
