"""`export --certificates`, held against the audit."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

import lafayette
from lafayette import InputError, Rules, SolverError, audit, checker
from lafayette._engine.searcher import Searcher
from lafayette._game.games import GAMES
from lafayette._jobs import pool
from lafayette._jobs.proofs import audit_deal
from runs.support import STORED, forge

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
        *((range(32000, 32010), Rules(game=game)) for game in GAMES),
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


def test_a_users_policy_is_imported_only_if_it_is_named(command, audited):
    for name, height in (("bundled", 9), ("edited", 10)):
        Path(f"{name}.py").write_text(f"def f(p):\n    return dict.fromkeys('CDHS', {height})")
    command("batch", "--seeds", "32000..32003", "--meet", "bundled.py:f", "--out", "run")
    with pytest.raises(InputError, match=r"give --meet bundled\.py:f"):
        audited("run")
    with pytest.raises(InputError, match=r"is bundled\.py:f, not edited\.py:f"):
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
    monkeypatch.setattr(pool, "_ALONE_SECONDS", 0)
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


def test_a_header_names_no_folder_of_the_users(command, audited, tmp_path):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/mine.py").write_text("def f(p): return dict.fromkeys('CDHS', 9)")
    policy = "--meet", f"{tmp_path}/private/mine.py:f"
    command("batch", "--seeds", "32000..32001", *policy, "--out", "run")
    assert audited("run", *policy)["deals"] == 2
    assert b"private" not in gzip.decompress(Path("b.gz").read_bytes())


def test_a_policy_that_has_no_name_gets_advice_that_works(audited, tmp_path):
    lafayette.batch([32000], "run", rules=Rules(meet=lambda _: dict.fromkeys("CDHS", 9)), workers=1)
    with pytest.raises(InputError, match="put that function in a file"):
        audited("run")
    (tmp_path / "nine.py").write_text("def f(p): return dict.fromkeys('CDHS', 9)")
    assert_as_stats(audited("run", "--meet", "nine.py:f"), "run")


def test_a_sweep_is_one_folder_that_one_command_audits(command):
    sweep = "sweep", "--vary", "draw=1,3", "--out", "sweep", "--json"
    rows = json.loads(command(*sweep, "--seeds", "32010..32015").stdout)
    for _ in range(2):
        command("export", "sweep", "--certificates", "proofs", "--workers", 1)
    script = [sys.executable, "-I", "-S", "audit.py", ".", "--json"]
    found = json.loads(subprocess.check_output(script, cwd="proofs"))
    proved = {each["rules"]["draw"]: each["winnable"] for each in found}
    assert proved == {row["rules"]["draw"]: row["winnable"] for row in rows}
    for script in ("proofs/audit.py", "proofs/checker.py"):
        Path(script).write_text(f"{Path(script).read_text()}# Of another release.")
    command("export", "sweep", "--certificates", "proofs", "--workers", 1)
    Path("proofs/audit.py").write_text("print('mine')")
    with pytest.raises(InputError, match="--force"):
        command("export", "sweep", "--certificates", "proofs")


def test_the_audit_of_one_deal_does_not_believe_the_solvers_deal(monkeypatch):
    searcher = Searcher(Rules())
    assert audit_deal(searcher, 32000, "winnable")
    assert audit_deal(searcher, lafayette.deal(32014), "unwinnable")
    packed = searcher.packed
    monkeypatch.setattr(searcher, "packed", lambda seeds: packed([seeds[0] + 1]))
    with pytest.raises(SolverError, match="the plain audit refuses"):
        audit_deal(searcher, 32000, "winnable")
