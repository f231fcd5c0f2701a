"""The stored format. The folders in `format-*` were written once and must open for ever."""

import json
import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import lafayette
from lafayette import InputError
from lafayette._game.rules import RULES, rules_from
from lafayette._jobs.deals import deals_of
from lafayette._store.manifest import read_manifest
from runs.support import BATCH, BUDGET, SEEDS, forge, snapshot

STORED = Path(__file__).parents[1] / "runs/format-1"
FORMAT_2, FORMAT_3 = STORED.with_name("format-2"), STORED.with_name("format-3")


@pytest.mark.parametrize("name", ["seed-range", "seed-list", "positions"])
def test_a_stored_run_opens(command, name):
    header, *rows = (STORED / f"{name}.csv").read_text().splitlines()
    exported = command("export", STORED / name).stdout.splitlines()
    assert exported == [f"{header},certified", *(f"{row},false" for row in rows)]
    summary = json.loads((STORED / name / "summary.json").read_text())
    stats = lafayette.open_run(STORED / name).stats()
    for field in ("deals", "winnable", "unwinnable", "unknown", "seeds", "checked"):
        assert stats[field] == summary[field]
    assert stats.rules == rules_from(summary["rules"]).to_dict()


@pytest.mark.parametrize("name", ["checked", "continued", "positions"])
def test_a_stored_run_of_format_2_opens(command, name):
    folder = FORMAT_2 / name
    assert command("export", folder).stdout == folder.with_suffix(".csv").read_text()
    summary, stats = (
        json.loads((folder / "summary.json").read_text()),
        lafayette.open_run(folder).stats(),
    )
    for field in ("deals", "winnable", "unwinnable", "checked", "certified", "budgets"):
        assert stats[field] == summary[field]


def test_positions_keep_the_digests_that_were_stored():
    rules = lafayette.Rules(passes=3)
    positions = [replace(lafayette.deal(32_000 + i, rules), redeals=i) for i in range(3)]
    assert deals_of(positions).plan == read_manifest(FORMAT_2 / "positions").deals
    # As release 1.0.0 gives it.
    assert deals_of([lafayette.deal(32_000)]).plan.digest.startswith("1db16da4bcd86429")


def test_a_stored_run_can_be_continued(tmp_path):
    folder = shutil.copytree(STORED / "seed-range", tmp_path / "a")
    (folder / "part-000001.parquet").unlink()
    before = lafayette.open_run(folder).stats()
    run = lafayette.batch(range(99_950, 100_060), folder, max_nodes=1000, memory=16, check=False)
    assert (run.stats().deals, run.stats().complete) == (110, True)
    kept = before.deals - before.unknown
    versions = sorted(run.to_pandas().version)
    assert versions == ["1.0.0"] * kept + [lafayette.__version__] * (110 - kept)


@pytest.mark.parametrize("name", ["checked", "continued"])
def test_a_run_of_format_2_goes_on_and_is_checked(tmp_path, name):
    run = lafayette.open_run(shutil.copytree(FORMAT_2 / name, tmp_path / "a"))
    before, plan = run.to_pandas().query("verdict != 'unknown'"), read_manifest(run.path).deals
    search = read_manifest(run.path).search | {"max_nodes": 100_000}
    stats = lafayette.batch(
        range(plan.first, plan.last + 6), run, rules=run.rules, **search
    ).stats()
    assert (stats.deals, stats.unchecked) == (plan.count + 5, 0)
    assert run.to_pandas().verdict[before.index].equals(before.verdict)


@pytest.mark.parametrize(
    ("stored", "flag"), [(FORMAT_2 / "own-policy", "--policy"), (FORMAT_3 / "own-meet", "--meet")]
)
def test_an_old_run_of_a_users_code_goes_on_with_resume(tmp_path, command, searched, stored, flag):
    shutil.copytree(stored, tmp_path / "a")
    (tmp_path / "mine.py").write_text("def up(position): return dict.fromkeys('CDHS', 9)")
    arguments = "batch", "--seeds", "32000..32021", flag, "mine:up", "--out", "a", "--no-check"
    with pytest.raises(InputError, match="--resume"):
        command(*arguments)
    command(*arguments, "--resume")
    assert (len(searched), lafayette.open_run("a").stats().deals) == (2, 22)


def test_an_old_canfield_run_opens_as_solvitaires_and_goes_on(tmp_path, searched):
    run = lafayette.open_run(shutil.copytree(FORMAT_3 / "canfield", tmp_path / "a"))
    assert run.rules == lafayette.Rules(game="canfield-solvitaire", draw=2)
    before = run.to_pandas()
    assert (before.verdict == "winnable").sum() == json.loads(
        (run.path / "summary.json").read_text()
    )["winnable"]
    after = lafayette.batch(range(32_000, 32_022), run, rules=run.rules).to_pandas()
    assert (sorted(searched), after[:20].equals(before)) == ([32_020, 32_021], True)


def test_a_stored_run_of_format_4_opens(command):
    folder = STORED.with_name("format-4") / "resumed"
    assert command("export", folder).stdout == folder.with_suffix(".csv").read_text()
    assert lafayette.open_run(folder).stats().audited == 1
    assert [batch.resume for batch in read_manifest(folder).batches] == [False, True]


@pytest.mark.parametrize("name", ["retried", "player"])
def test_a_stored_run_of_format_3_opens(command, name):
    folder = FORMAT_3 / name
    assert command("export", folder).stdout == folder.with_suffix(".csv").read_text()
    summary, stats = (
        json.loads((folder / "summary.json").read_text()),
        lafayette.open_run(folder).stats(),
    )
    for field in ("deals", "rate", "player", "checked", "search"):
        assert stats[field] == summary[field]
    assert [batch.check for batch in read_manifest(folder).batches] == {
        "retried": [False, True],
        "player": [True],
    }[name]


def test_parts_are_ordinary_parquet(undisturbed):
    parts = pd.read_parquet(sorted(undisturbed.path.glob("part-*.parquet")))  # As the docs say.
    assert parts.drop(columns="slot").equals(undisturbed.to_pandas())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 5, "deals": "laid out anew"}, "newer format 5.*upgrade"),
        ({"format": "1"}, "damaged.*whole number"),
        ({"batches": [{}]}, "damaged"),
        ({"rules": {"draw": 99}}, "damaged.*draw"),
        ({"deals": {"kind": "seed-range", "first": "5", "last": "1", "count": 3}}, "damaged"),
        ({"search": []}, "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(run, command, change, cause):
    path = run.path / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    before = snapshot(run.path)
    for arguments in (["stats"], ["export"], [*BATCH, "--out"]):
        with pytest.raises(InputError, match=cause):
            command(*arguments, "run")
    assert snapshot(run.path) == before


def test_every_rule_is_part_of_a_runs_identity():
    standard = replace(read_manifest(STORED / "seed-range"), rules=lafayette.Rules())
    variants = [lafayette.Rules(), lafayette.Rules(start="first", up_only=True, any_space=True)]
    for name, rule in RULES.items():
        if name != "start":
            other = next(value for value in rule.values if value != rule.standard)
            variants.append(lafayette.Rules(**{name: other}))
    assert len({replace(standard, rules=rules).identities[0] for rules in variants}) == len(
        variants
    )


@pytest.mark.parametrize("content", [None, "", '{"program": "lafay'])
def test_a_lost_manifest_is_written_anew_by_the_runs_command(run, command, searched, content):
    before, path = snapshot(run.path), run.path / "manifest.json"
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(InputError, match=r"(Delete it and r|R)epeat the run's batch command"):
        command("stats", "run")
    path.unlink(missing_ok=True)
    with pytest.raises(InputError, match="its parts were not made with"):
        command(*BATCH, "--out", "run", "--draw", 1)
    lafayette.batch(SEEDS[5:9], run.path, **BUDGET)  # Fewer seeds than it holds.
    after = snapshot(run.path)
    # Only the record of its commands is gone.
    old, new = (
        json.loads(files.pop("manifest.json")) | {"batches": 0} for files in (before, after)
    )
    assert (searched, after, new) == ([], before, old)


def test_an_export_names_its_rules(tmp_path, command):
    rules = lafayette.Rules(draw=1, up_only=True)
    forge(tmp_path / "a", "WL", rules=rules)
    assert str(rules) in command("export", "a").stderr
    command("export", "a", "--out", "a.parquet")
    metadata = pq.read_table(tmp_path / "a.parquet").schema.metadata
    assert json.loads(metadata[b"lafayette.rules"]) == rules.to_dict()
    readers = {
        "csv": pd.read_csv,
        "jsonl": partial(pd.read_json, lines=True),
        "parquet": pd.read_parquet,
    }
    for form, read in readers.items():
        assert not command("export", "a", "--with-rules", "--out", f"b.{form}").stderr
        rows = read(tmp_path / f"b.{form}")
        assert set(rules.to_dict()) < set(rows)
        assert rows[["game", "draw", "up_only"]].values.tolist() == [["lafayette", 1, True]] * 2


def test_what_is_no_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        lafayette.open_run(tmp_path / "a")
    with pytest.raises(InputError, match="has no manifest"):
        lafayette.open_run(tmp_path)
