"""`export --certificates`, held against the audit."""

import gzip
import json
from pathlib import Path

import pytest

import lafayette
from lafayette import InputError, Rules, SolverError, audit, checker
from lafayette._jobs import bundle
from runs.support import forge

STORED = Path(__file__).parent
COUNTS = ("deals", "winnable", "unwinnable", "unknown")


@pytest.fixture
def audited(command):
    def export(run, *flags):
        command("export", run, "--certificates", "b.gz", "--workers", 1, *flags)
        return audit.audit("b.gz")

    return export


def assert_as_stats(found, run):
    stats = lafayette.open_run(run).stats()
    assert [found[name] for name in COUNTS] == [stats[name] for name in COUNTS]
    assert (found["low"], found["high"]) == pytest.approx((stats.low, stats.high))


@pytest.mark.parametrize(
    ("seeds", "rules"),
    [
        (range(31990, 32030), Rules()),
        ([32026, 7, 8, 10**20 - 1, 32014], Rules()),
        (range(32000, 32010), Rules(game="canfield-solvitaire")),
        (range(32000, 32010), Rules(passes=3, draw=2, reserve=9, columns=5)),
        (range(32000, 32010), Rules(meet=9)),
        (range(32000, 32010), Rules(meet="best")),
    ],
)
def test_the_audit_proves_what_stats_says(audited, seeds, rules):
    lafayette.batch(seeds, "run", rules=rules, max_nodes=3000)
    assert_as_stats(audited("run"), "run")


@pytest.mark.parametrize("run", ["format-1/seed-range", "format-1/seed-list", "format-2/continued"])
def test_runs_of_earlier_releases_are_proved(audited, run):
    assert_as_stats(audited(STORED / run), STORED / run)


@pytest.mark.parametrize("flags", [[], ["--meet", "best"], ["--passes", "3"]])
def test_a_run_of_positions_needs_its_file(command, audited, flags):
    rules = Rules(passes=3 if "--passes" in flags else None)
    lines = [json.dumps(lafayette.deal(s, rules).play("draw").to_dict()) for s in (32000, 32014)]
    Path("p.jsonl").write_text("\n\n".join(lines))
    command("batch", "--positions", "p.jsonl", "--out", "run", *flags)
    assert audited("run")["lines"] == ["1..1", "3..3"]
    Path("p.jsonl").rename("moved")
    with pytest.raises(InputError, match="is gone or has changed"):
        audited("run")
    assert_as_stats(audited("run", "--positions", "moved"), "run")


def test_a_users_policy_is_imported_only_if_it_is_named_and_unchanged(command, audited):
    for name, height in (("bundled", 9), ("edited", 10)):
        Path(f"{name}.py").write_text(f"def f(p):\n    return dict.fromkeys('CDHS', {height})")
    command("batch", "--seeds", "32000..32003", "--meet", "bundled.py:f", "--out", "run")
    with pytest.raises(InputError, match=r"with --meet bundled\.py:f"):
        audited("run")
    with pytest.raises(InputError, match="not the code that the run was made with"):
        audited("run", "--meet", "edited.py:f")
    assert_as_stats(audited("run", "--meet", "bundled.py:f"), "run")


def test_an_unfinished_run_gives_its_prefix_and_claims_no_more_than_it(audited, tmp_path):
    forge(tmp_path / "run", "W?W.W")
    assert [audited("run")[name] for name in COUNTS] == [3, 2, 0, 1]


def test_a_wrong_verdict_in_the_run_is_named_and_nothing_is_written(audited, tmp_path):
    forge(tmp_path / "run", "WLW")
    with pytest.raises(SolverError, match="seed 32001: the run has it as unwinnable"):
        audited("run")
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_a_proof_that_the_checker_would_not_read_is_never_written(command, tmp_path, monkeypatch):
    forge(tmp_path / "run", "L", first=32014)
    monkeypatch.setattr(checker, "MAX_VALUES", 5)
    done = command("export", "run", "--certificates", "b.gz", "--workers", 1)
    assert "such as seed 32014" in done.stderr
    with pytest.raises(OSError, match="would not read its certificate"):
        command("solve", 32014, "--certificate", "proof.json")
    monkeypatch.undo()
    assert audit.audit(str(tmp_path / "b.gz"))["unknown"] == 1
    assert not (tmp_path / "proof.json").exists()


@pytest.mark.slow
def test_the_bytes_are_the_same_on_any_workers(command, tmp_path, monkeypatch):
    monkeypatch.setattr(bundle, "_DEALS_A_TASK", 4)
    lafayette.batch(range(32000, 32030), "run")
    for workers in (1, 2):
        command("export", "run", "--certificates", f"{workers}.gz", "--workers", workers)
    assert Path("1.gz").read_bytes() == Path("2.gz").read_bytes()
    assert gzip.decompress(Path("1.gz").read_bytes()).count(b"\n") == 31


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--certificates", "b.gz", "--verdict", "winnable"], "drop --verdict"),
        (["--certificates", "b.gz", "--format", "csv"], "one format"),
        (["--certificates", "b", "--out", "b"], "also the file given"),
        (["--certificates", "run/summary.json"], "belongs to the run"),
        (["--certificates", "b.gz", "--meet", "9"], "a policy of your own"),
        (["--workers", "2"], "goes with --certificates"),
    ],
)
def test_what_makes_no_bundle_is_refused(command, tmp_path, flags, cause):
    forge(tmp_path / "run", "W")
    with pytest.raises(InputError, match=cause):
        command("export", "run", *flags)


def test_a_players_games_are_no_verdicts(audited):
    lafayette.batch([32000], "run", player="greedy", workers=1)
    with pytest.raises(InputError, match="no verdicts to prove"):
        audited("run")
