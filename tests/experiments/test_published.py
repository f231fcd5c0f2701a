"""The committed data, and the pages that are made from it."""

import json
from pathlib import Path

import pandas as pd
import pytest

import lafayette
from lafayette._statistics import from_to, observed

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
def test_the_export_has_the_counts_of_the_summary():
    stats, not_won = summary(), pd.read_parquet(HEADLINE / "not-won.parquet")
    assert stats["seeds"] == f"32000..{32000 + stats['deals'] - 1}"
    assert not_won.seed.is_unique
    assert not_won.seed.between(32000, 32000 + stats["deals"] - 1).all()
    assert (not_won.verdict == "unwinnable").sum() == stats["unwinnable"]
    assert len(not_won) == stats["deals"] - stats["winnable"]


@needs_headline
@pytest.mark.parametrize("place", [0, 0.37, 1])
def test_a_slice_of_the_headline_solved_again_has_the_same_verdicts(place, tmp_path):
    first = 32000 + int(place * (summary()["deals"] - SLICE))
    run = lafayette.batch(range(first, first + SLICE), out=tmp_path, max_nodes=200_000)
    again = run.to_pandas().set_index("seed").verdict
    stored = pd.read_parquet(HEADLINE / "not-won.parquet").set_index("seed").verdict
    stored = stored.reindex(again.index, fill_value="winnable")
    decided = (again != "unknown") & (stored != "unknown")
    assert decided.mean() > 0.995
    assert again[decided].to_dict() == stored[decided].to_dict()


def test_the_data_is_small():
    assert sum(path.stat().st_size for path in (ROOT / "data").rglob("*")) < 10_000_000


def test_the_citation_is_of_this_release():
    assert f"\nversion: {lafayette.__version__}\n" in (ROOT / "CITATION.cff").read_text()
