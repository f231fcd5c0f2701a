"""`stats` and `export`."""

import io
import json
import shlex

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import lafayette
from lafayette import InputError, Rules
from lafayette._statistics import tango_low
from runs.support import forge


def test_stats_has_the_fields_of_the_json_output(tmp_path, command):
    stats = forge(tmp_path / "a", "WWWWLL?", method="from-another-release").stats()
    assert stats == json.loads(command("stats", "a", "--json").stdout)
    assert (stats.deals, stats.winnable, stats["unwinnable"], stats.unknown) == (7, 4, 2, 1)
    assert (stats.low, stats.high) == lafayette.interval(4, 2, 1)
    assert (stats.seeds, stats.complete, stats.checked) == ("32000..32006", True, 0)
    assert stats.methods["winnable"] == {"from-another-release": 4}
    assert command("stats", "a").output == f"{stats}\n"
    assert "standard Lafayette, for a player who knows where every card is" in str(stats)


@pytest.mark.parametrize(
    ("verdicts", "deals"), [("WL.WWW", 2), ("WLW.WW", 3), ("WLWW.W", 4), ("WLWW..", 4), (".WWW", 0)]
)
def test_an_unfinished_run_counts_its_unbroken_prefix(tmp_path, command, verdicts, deals):
    run = forge(tmp_path / "a", verdicts, first=99_997)
    stats = run.stats()
    assert (stats.deals, stats.complete, stats.basis) == (deals, False, "unbroken prefix")
    assert "Unfinished" in command("stats", "a").stdout
    exported = command("export", "a", "--format", "jsonl")
    assert exported.stdout.count("\n") == deals
    assert "unbroken prefix" in exported.stderr
    with pytest.warns(UserWarning, match="unbroken prefix"):
        assert len(run.to_pandas()) == deals


@pytest.mark.parametrize(
    ("verdicts", "rate", "lead"),
    [
        ("WWW", 1, "100 % (3 of 3)\nInterval:   43 to 100 % (95 % Wilson)"),
        ("W" * 19 + "L", 0.95, "95 % (19 of 20)\nInterval:   76 to 100 % (95 % Wilson)"),
        ("L" * 10, 0, "0 % (0 of 10)\nInterval:   0 to 28 % (95 % Wilson)"),
    ],
)
def test_stats_leads_with_the_observed_share(tmp_path, verdicts, rate, lead):
    stats = forge(tmp_path / "a", verdicts).stats()
    assert stats.rate == rate
    assert str(stats).startswith(f"Win rate:   {lead}")


def test_no_deals_have_no_rate(tmp_path):
    stats = forge(tmp_path / "a", ".W").stats()
    assert stats.rate is None
    assert "%" not in str(stats)


def test_the_confidence_sets_each_interval(tmp_path, command):
    a, b = forge(tmp_path / "a", "WWWL"), forge(tmp_path / "b", "WLLL", rules=Rules(draw=4))
    stats, paired = a.stats(confidence=0.5), a.versus(b, confidence=0.5)
    assert (stats.low, stats.high, stats.confidence) == (*lafayette.interval(3, 1, 0, 0.5), 0.5)
    assert (paired.difference, paired.low) == (0.5, tango_low(2, 0, 4, 0.5))
    assert "(50 % Wilson)" in command("stats", "a", "--confidence", 0.5).stdout
    assert "(50 % Tango)" in command("stats", "a", "--versus", "b", "--confidence", 0.5).stdout
    with pytest.raises(InputError, match="between 0 and 1"):
        command("stats", "a", "--confidence", 95)


@pytest.mark.parametrize(("undecided", "warned"), [(0, False), (5, False), (30, True)])
def test_undecided_deals_are_warned_of_when_they_set_the_width(tmp_path, undecided, warned):
    stats = forge(tmp_path / "a", ("?" * undecided + "WL" * 50)[:100]).stats()
    assert bool(stats.warnings) == bool(stats.next_commands) == warned


def test_of_several_runs_only_those_with_undecided_deals_are_retried(command):
    command("batch", "--seeds", "32000..32009", "--out", "a")
    command("batch", "--seeds", "32010..32019", "--out", "b", "--max-nodes", 1)
    [retry] = [line for line in command("stats", "a", "b").stderr.splitlines() if "batch" in line]
    assert retry.endswith("--out b")
    assert "--max-nodes 20000000 " in retry


@pytest.mark.parametrize("versus", [[], ["--versus", "b"]])
def test_the_printed_command_retries_the_undecided_deals(command, versus):
    flags = ["--seeds", "32000..32009", "--draw", 2, "--policy", "up-first", "--plain"]
    command("batch", *flags, "--max-nodes", 5, "--out", "my run")
    command("batch", "--seeds", "32000..32009", "--out", "b")
    warning, retry = command("stats", "my run", *versus).stderr.splitlines()
    assert "not sampling" in warning
    done = command(*shlex.split(retry)[1:], "--json")
    assert (json.loads(done.stdout)["unknown"], done.stderr) == (0, "")


def test_stats_and_the_page_say_which_release_made_which_rows(tmp_path, command):
    forge(tmp_path / "a", "WL.")
    stats = lafayette.batch(range(32_000, 32_003), tmp_path / "a", check=False).stats()
    assert stats.versions == {"0.1": 2, lafayette.__version__: 1}
    words = f"lafayette 0.1 (2 deals), lafayette {lafayette.__version__} (1 deal)"
    assert words in str(stats)
    assert words in command("report", "a", "--out", "-").stdout


def test_weak_seeds_get_a_warning(tmp_path, command):
    forge(tmp_path / "a", "WW", first=31_999)
    assert "below 32000" in command("stats", "a").stderr


def test_overlaps_count_once_and_a_verdict_beats_unknown(tmp_path, command):
    forge(tmp_path / "a", "WW?L?", first=99_997)
    forge(tmp_path / "b", "W??W", first=99_999)
    forge(tmp_path / "c", "L", first=300_000)
    stats = json.loads(command("stats", "c", "a", "b", "a", "--json").stdout)
    assert [stats[name] for name in ("deals", "winnable", "unwinnable", "unknown")] == [7, 4, 2, 1]
    assert stats["seeds"] == "99997..100002, 300000..300000"


def test_runs_that_disagree_are_not_combined(tmp_path, command):
    forge(tmp_path / "a", "WWW")
    forge(tmp_path / "b", "?L", first=32_001)
    forge(tmp_path / "c", "WWW", rules=Rules(up_only=True))
    lafayette.batch([lafayette.deal(1)], tmp_path / "d", max_nodes=9)
    for other, cause in {"b": "seed 32002 is both", "c": "different rules", "d": "matched"}.items():
        with pytest.raises(InputError, match=cause):
            command("stats", "a", other)


def test_versus_counts_the_pairs_and_undecided_deals_widen_both_ends(tmp_path, command):
    pairs = ["WW"] * 9 + ["WL"] * 4 + ["LW", "LL", "W?", "?W", "?W", "L?", "?L", "??"]
    a = forge(tmp_path / "a", [pair[0] for pair in pairs], 99_990)
    b = forge(tmp_path / "b", [pair[1] for pair in pairs], 99_990, Rules(draw=4))
    result = a.versus(b)
    assert result == json.loads(command("stats", "a", "--versus", "b", "--json").stdout)
    assert (result.pairs, result.only_a, result.only_b, result.unknown) == (21, 4, 1, 6)
    assert (result.low, result.high) == (tango_low(4, 5, 21), -tango_low(1, 7, 21))
    assert (b.versus(a).low, b.versus(a).high) == (-result.high, -result.low)
    assert result.first_only_a == ["99999", "100000", "100001", "100002"]
    assert "Lafayette with draw 4" in str(result)


def test_versus_says_what_it_leaves_out_and_what_cannot_be(tmp_path):
    a = forge(tmp_path / "a", "WWW")
    result = a.versus(forge(tmp_path / "b", "WLW", first=32_001))
    assert result.pairs == 2
    assert "in only one of the runs: 2 deals" in result.warnings[0]
    assert "contradiction" in result.warnings[1]
    with pytest.raises(InputError, match="in common"):
        a.versus(forge(tmp_path / "c", "W", first=5))


def test_every_format_holds_the_same_rows(run, command):
    def exported(form):
        return io.BytesIO(command("export", "run", "--format", form).stdout_bytes)

    rows = run.to_pandas()
    assert_frame_equal(pd.read_parquet(exported("parquet")), rows)
    assert_frame_equal(pd.read_csv(exported("csv")), rows, check_dtype=False)
    lines = [json.loads(line) for line in exported("jsonl")]
    assert lines == rows.astype({"seed": str}).to_dict("records")


def test_export_filters_by_verdict(tmp_path, command):
    forge(tmp_path / "a", "WL?WL", first=99_998)
    command("export", "a", "--verdict", "unknown", "--verdict", "unwinnable", "--out", "x.parquet")
    assert pd.read_parquet(tmp_path / "x.parquet").seed.tolist() == [99_999, 100_000, 100_002]


def test_an_empty_export_has_its_columns(tmp_path, command):
    forge(tmp_path / "a", "W")
    for form, read in (("csv", pd.read_csv), ("parquet", pd.read_parquet)):
        command("export", "a", "--verdict", "unknown", "--format", form, "--out", "x")
        rows = read(tmp_path / "x")
        assert (len(rows), *rows.columns[:4]) == (0, "seed", "verdict", "nodes", "method")


@pytest.mark.parametrize("out", ["a", "a/manifest.json", "a/part-000000.parquet", "none/x.csv"])
def test_export_does_not_write_over_a_run_or_into_nowhere(tmp_path, command, out):
    run = forge(tmp_path / "a", "W")
    with pytest.raises(InputError, match="cannot write"):
        command("export", "a", "--out", out)
    assert run.stats().deals == 1
