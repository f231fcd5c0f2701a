import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace

import pytest
from pandas import read_csv, read_json, read_parquet
from pandas.testing import assert_frame_equal

import lafayette
from lafayette import InputError, Rules
from lafayette._engine.flags import DEFAULT_FLAGS, POLICIES
from lafayette._engine.searcher import Searcher
from lafayette._jobs.deals import deals_of
from lafayette._jobs.work import AUDIT_STEP, Deciding
from runs.support import BATCH, BUDGET, SEEDS, counted, forge, snapshot, start_slowed

OTHER_POLICY = next(policy for policy in POLICIES if policy != DEFAULT_FLAGS.policy)
DEFAULT_BUDGET = {"max_nodes": DEFAULT_FLAGS.max_nodes, "memory": DEFAULT_FLAGS.memory}
RESULT = ["verdict", "nodes", "method"]


def as_lines(*positions):
    return "".join(f"{json.dumps(position.to_dict())}\n" for position in positions)


def test_rows_are_what_solve_finds(undisturbed):
    rows = undisturbed.to_pandas()
    assert rows.seed.tolist() == list(SEEDS)
    assert rows.seed.dtype == "int64"
    for row in rows.groupby("verdict").head(4).itertuples():
        result = lafayette.solve(lafayette.deal(row.seed), **BUDGET)
        assert (row.verdict, row.nodes, row.method) == (result.verdict, result.nodes, result.method)


def test_the_command_prints_and_writes_the_statistics(undisturbed, tmp_path, cli):
    done = cli(*BATCH, "--out", "a/b", "--workers", 3, "--json")
    assert (done.returncode, "not sampling" in done.stderr) == (0, True)
    summary = json.loads((tmp_path / "a/b/summary.json").read_text())
    assert json.loads(done.stdout) == summary == undisturbed.stats()
    assert_frame_equal(lafayette.open_run(tmp_path / "a/b").to_pandas(), undisturbed.to_pandas())


def test_a_local_batch_loads_only_what_it_needs(tmp_path):
    needless = {"dask", "pandas", "loky", "tqdm", "pyarrow.compute", "numba", "jinja2"}
    script = (
        "import sys, lafayette; str(lafayette.batch([5], 'a', max_nodes=9, workers=1).stats()); "
        f"print({needless} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"


def test_a_terminal_shows_a_progress_bar(tmp_path, monkeypatch):
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "w") as errors:
        monkeypatch.setattr(sys, "stderr", errors)
        lafayette.batch(SEEDS[:7], tmp_path, **BUDGET)
        print("end", file=errors, flush=True)
        assert b"0/7" in shown.read(4096)


def test_a_finished_run_is_left_as_it_is(run, searched):
    before = snapshot(run.path)
    lafayette.batch(SEEDS, run.path, **BUDGET)
    lafayette.batch(SEEDS[10:20], run.path, **BUDGET)
    assert (searched, snapshot(run.path)) == ([], before)


def test_a_wider_range_solves_only_the_new_seeds(undisturbed, tmp_path, searched):
    lafayette.batch(SEEDS[500:600], tmp_path, **BUDGET)
    lafayette.batch(SEEDS[600:700], tmp_path, **BUDGET)
    run = lafayette.batch(SEEDS, tmp_path, **BUDGET)
    assert sorted(searched) == list(SEEDS)
    assert_frame_equal(run.to_pandas(), undisturbed.to_pandas())


@pytest.mark.parametrize("larger", [{"max_nodes": 900}, {"memory": 17}])
def test_a_larger_budget_searches_only_the_undecided_again(run, searched, larger):
    before = run.to_pandas()
    undecided = before.verdict == "unknown"
    assert undecided.any()
    for budget in (BUDGET | larger, BUDGET | larger, BUDGET):
        after = lafayette.batch(SEEDS, run.path, **budget).to_pandas()
    assert sorted(searched) == before.seed[undecided].tolist()
    assert_frame_equal(after[~undecided], before[~undecided])
    [(flag, value)] = larger.items()
    assert set(after[flag][undecided]) == {value} == {run.stats().search[flag]}


@pytest.mark.parametrize("max_nodes", [1000, 1001])
def test_a_newer_release_finishes_an_older_run_and_retries_its_undecided(tmp_path, max_nodes):
    forge(tmp_path / "old", "W?.")
    budget = {"max_nodes": max_nodes, "memory": 16}
    run = lafayette.batch(range(32_000, 32_003), tmp_path / "old", check=False, **budget)
    assert run.to_pandas().version.tolist() == ["0.1", *[lafayette.__version__] * 2]


def test_a_run_keeps_its_policy_unless_another_is_asked_for(tmp_path, command):
    lafayette.batch(SEEDS[:2], tmp_path / "a", policy=OTHER_POLICY, **BUDGET)
    lafayette.batch(SEEDS[:4], tmp_path / "a", **BUDGET)
    stats = json.loads(command(*BATCH, "--out", "a", "--json").stdout)
    assert (stats["deals"], stats["search"]["policy"]) == (len(SEEDS), OTHER_POLICY)
    with pytest.raises(InputError, match=f"not {DEFAULT_FLAGS.policy}"):
        command(*BATCH, "--out", "a", "--policy", DEFAULT_FLAGS.policy)


def test_a_users_policy_is_in_the_run_by_name(undisturbed, tmp_path):
    def all_up(position):
        return dict.fromkeys("CDHS", 13)

    run = lafayette.batch(SEEDS[:50], tmp_path, policy=all_up, workers=2, **BUDGET)
    assert run.stats().search["policy"] == f"{__name__}:{all_up.__qualname__}"
    assert not run.to_pandas().nodes.equals(undisturbed.to_pandas().nodes[:50])
    with pytest.raises(InputError, match=r"holds a run with --policy .*all_up"):
        lafayette.batch(SEEDS[:60], tmp_path, **BUDGET)


def test_rows_of_a_users_code_are_reused_only_on_request(tmp_path, searched):
    def policy(position):
        return dict.fromkeys("CDHS", 3)

    lafayette.batch(SEEDS[:5], tmp_path, policy=policy)
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match=r"add --resume \(resume=True.* another --out"):
        lafayette.batch(SEEDS[:6], tmp_path, policy=policy)
    assert snapshot(tmp_path) == before
    lafayette.batch(SEEDS[:6], tmp_path, policy=policy, resume=True)
    assert sorted(searched) == list(SEEDS[:6])


@pytest.mark.parametrize("flag", ["--policy", "--meet"])
def test_resuming_takes_the_same_file_by_any_path_and_no_other(tmp_path, command, searched, flag):
    (tmp_path / "other").mkdir()
    for file in ("mine.py", "other/mine.py"):
        (tmp_path / file).write_text("def f(position): return dict.fromkeys('CDHS', 9)")
    arguments = "batch", "--seeds", "32000..32002", "--max-nodes", 99, "--out", "a", flag
    command(*arguments, "mine.py:f")
    with pytest.raises(InputError, match="--resume"):
        command(*arguments, "mine.py:f")
    command(*arguments, f"{tmp_path}/mine.py:f", "--resume")
    assert len(searched) == 3
    with pytest.raises(InputError, match=f"with {flag} mine.py:f, not .*other/mine.py:f"):
        command(*arguments, f"{tmp_path}/other/mine.py:f", "--resume")


def test_no_output_names_the_folder_of_a_users_code(tmp_path, command):
    (tmp_path / "private").mkdir()
    (tmp_path / "private/mine.py").write_text(
        "def f(position): return dict.fromkeys('CDHS', 9)\ndef play(view): pass"
    )
    file, seeds = tmp_path / "private/mine.py", ["--seeds", "32000..32002", "--workers", 1]
    command("batch", *seeds, "--meet", f"{file}:f", "--policy", f"{file}:f", "--out", "a")
    command("batch", *seeds, "--meet", f"{file}:f", "--player", f"{file}:play", "--out", "b")
    command("sweep", *seeds, "--vary", f"meet=9,{file}:f", "--out", "s")
    readers = [["stats", "--format", "csv"], ["stats", "--json"], ["stats"]]
    for arguments in [[*reader, run] for reader in readers for run in "abs"] + [
        ["export", "--with-rules", "a"],
        ["stats", "a", "--versus", "b", "--format", "csv"],
    ]:
        printed = command(*arguments).stdout
        assert ("mine.py:f" in printed, "private" in printed) == (True, False), arguments


def test_a_retry_is_advised_only_where_a_command_can_do_it(tmp_path, command):
    (tmp_path / "mine.py").write_text("def f(position): return dict.fromkeys('CDHS', 9)")
    seeds = [32_005, 32_001]
    named = lafayette.batch(range(32_000, 32_002), "a", policy="mine.py:f", max_nodes=1)
    [retry] = named.stats().next_commands
    command(*shlex.split(retry)[1:])
    assert (str(named.path) in retry, named.stats().unknown) == (True, 0)
    unnamed = lafayette.batch(seeds, "b", policy=lambda _: dict.fromkeys("CDHS", 9), max_nodes=1)
    assert unnamed.stats().next_commands == []
    [retry] = lafayette.batch(seeds, "c", max_nodes=1).stats().next_commands
    assert retry.startswith(f"lafayette export {tmp_path}/c | lafayette batch --seeds-from - ")


def test_a_fixed_share_of_the_deals_has_the_plain_audit(tmp_path):
    seeds = range(4 * AUDIT_STEP, 5 * AUDIT_STEP + 1)
    stats = lafayette.batch(seeds, tmp_path / "a", workers=1).stats()
    assert (stats.audited, "2 deals also had the plain audit" in str(stats)) == (2, True)
    assert lafayette.batch([5, seeds[0]], tmp_path / "b").stats().audited == 1
    assert lafayette.batch(seeds[:3], tmp_path / "c", check=False).stats().audited == 0


def test_a_batch_and_its_audit_need_no_entry_for_the_game_in_the_checker(tmp_path, monkeypatch):
    monkeypatch.delitem(lafayette.checker.GAMES, "storehouse")
    run = lafayette.batch([4 * AUDIT_STEP], tmp_path, rules=Rules(game="storehouse"), workers=1)
    assert run.stats().audited == 1


@pytest.mark.parametrize("seeds", [range(32_100, 32_103), range(32_000, 33_000)])
def test_a_fault_in_the_dealing_is_caught_and_nothing_is_stored(tmp_path, monkeypatch, seeds):
    def of_the_next_seed(searcher, deals, packed=Searcher.packed):
        return packed(searcher, [seed + 1 for seed in deals])

    monkeypatch.setattr(Searcher, "packed", of_the_next_seed)
    with pytest.raises(lafayette.SolverError, match=r"seed \d+ failed the plain audit"):
        lafayette.batch(seeds, tmp_path / "a", workers=2)
    assert not (tmp_path / "a").exists()


def test_positions_keep_the_heights_that_a_policy_gave_each(tmp_path, command):
    rules, seeds = Rules(meet="meeting-point"), range(32_000, 32_006)
    (tmp_path / "p").write_text(as_lines(*map(lafayette.deal, seeds)))
    command("batch", "--positions", "p", "--meet", "meeting-point", *BATCH[3:], "--out", "a")
    expected = lafayette.batch(seeds, "b", rules=rules, **BUDGET).to_pandas()[RESULT]
    bound = [lafayette.deal(seed, rules) for seed in seeds]
    for run in (lafayette.open_run("a"), lafayette.batch(bound, "c", rules=rules, **BUDGET)):
        assert run.rules == rules
        assert_frame_equal(run.to_pandas()[RESULT], expected)


def test_verdicts_are_checked_unless_that_is_switched_off(command):
    for flags, share in (([], 1), (["--no-check"], 0)):
        done = command("batch", "--seeds", "32000..32029", "--out", share, *flags, "--json")
        stats = json.loads(done.stdout)
        assert (stats["checked"], stats["certified"]) == (28 * share, 2 * share)


def test_going_on_with_an_unchecked_run_checks_all_that_it_reports(tmp_path, searched, capsys):
    stored, more = range(99_900, 100_000), range(100_000, 100_010)
    rows = lafayette.batch(stored, tmp_path, check=False).to_pandas()
    searched.clear()
    for check in (True, True, False):
        run = lafayette.batch(more, tmp_path, check=check)
    assert sorted(searched) == [*stored, *more]
    assert capsys.readouterr().err.count("earlier verdicts") == 1
    after = run.to_pandas()
    assert_frame_equal(after[RESULT][:100], rows[RESULT])
    assert after.checked.equals(after.verdict == "winnable")
    assert after.certified.equals(after.verdict == "unwinnable")


def test_a_failed_check_names_the_seed_and_keeps_all_else(tmp_path):
    setup = """
from lafayette._engine.searcher import Searcher
from lafayette._errors import SolverError

def decide(searcher, deals, check, decide=Searcher.decide):
    for seed in deals:
        if seed in (99_005, 99_007):
            raise SolverError("no certificate")
        yield from decide(searcher, [seed])

Searcher.decide = decide
"""
    with start_slowed(tmp_path, "--check", setup=setup, seeds="99000..99019") as batch:
        ended = (*batch.communicate(), batch.returncode)
    cause = "seed 99005 failed its check: no certificate. So did 99007. What is stored is kept"
    assert ended == ("", f"Error: {cause}\n", 1)
    assert (counted(tmp_path), len(read_parquet(tmp_path / "part-000000.parquet"))) == (5, 18)


def test_checking_on_too_small_a_budget_keeps_the_wins(tmp_path, capsys):
    before = lafayette.batch(SEEDS[:20], tmp_path, check=False, **BUDGET).to_pandas()
    run = lafayette.batch(SEEDS[:20], tmp_path, max_nodes=1, memory=16)
    assert_frame_equal(run.to_pandas(), before)
    assert "To check the rest" in capsys.readouterr().err


def test_checking_a_false_win_is_a_loud_error(undisturbed, tmp_path):
    lost = int(undisturbed.to_pandas().query("verdict == 'unwinnable'").seed.iloc[0])
    forge(tmp_path / "a", "W", first=lost)
    with pytest.raises(InputError, match=f"contradiction: seed {lost} "):
        lafayette.batch([lost], tmp_path / "a", check=True, **BUDGET)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"rules": Rules(draw=1)}, "not of Lafayette with draw 1"),
        ({"policy": OTHER_POLICY}, f"not {OTHER_POLICY}"),
        ({"plain": True}, "without --plain"),
        ({"player": "greedy", **DEFAULT_BUDGET}, "by the solver, not by the player greedy"),
        ({"seeds": range(1, 5)}, "ask for 1..100999"),
        ({"seeds": [99_000, 99_002]}, "not of a list of 2 seeds"),
        ({"seeds": [lafayette.deal(1)]}, "not of a list of 1 position\\."),
    ],
)
def test_something_else_is_not_mixed_in(run, change, cause):
    before = snapshot(run.path)
    with pytest.raises(InputError, match=cause):
        lafayette.batch(**{"seeds": SEEDS, "out": run.path, **BUDGET, **change})
    assert snapshot(run.path) == before


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json", "summary.json"])
def test_a_folder_of_other_files_is_refused_untouched(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for out in (tmp_path, tmp_path / name, tmp_path / name / "run"):
        with pytest.raises(InputError):
            lafayette.batch(SEEDS, out)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"seeds": []}, "no deals"),
        ({"seeds": range(0, 5)}, "bad seed 0"),
        ({"seeds": range(5, 10**20 + 1)}, "bad seed"),
        ({"seeds": [7, 9, 7]}, "seed 7 is given twice"),
        ({"seeds": "1..5"}, "a range or a list"),
        ({"seeds": [lafayette.deal(1), 2]}, "position 2: expected a Position"),
        ({"seeds": [lafayette.deal(1)], "rules": Rules(draw=1)}, "position 1.* is of standard"),
        ({"policy": "no_such_module:f"}, "cannot import no_such_module"),
        ({"policy": lambda position: None}, "a count for each suit.*at seed"),
        ({"player": "greedy", "plain": True}, "do not apply to a player"),
        ({"player": "nobody"}, "no player 'nobody'"),
        ({"workers": 0}, "workers must be"),
        ({"rules": "canfield"}, "must be a lafayette.Rules"),
    ],
)
def test_bad_input_stores_nothing(tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        lafayette.batch(**{"seeds": SEEDS, "out": tmp_path / "a", **arguments})
    assert not (tmp_path / "a").exists()


def test_a_batch_that_a_worker_refuses_leaves_no_trace(run, tmp_path, monkeypatch):
    def refuse(worker, share):
        raise InputError("memory: this machine cannot give 65536 MiB")

    monkeypatch.setattr(Deciding, "__call__", refuse)
    before = snapshot(run.path)
    for out in (run.path, tmp_path / "a/b"):
        with pytest.raises(InputError, match="cannot give"):
            lafayette.batch(range(SEEDS[0], 10**6), out, memory=65_536)
    assert (snapshot(run.path), list(tmp_path.iterdir())) == (before, [run.path])


def test_precision_fixes_the_size_first_and_the_same_command_resumes(command, searched):
    arguments = ["batch", "--seeds", "32000..", "--precision", 5, "--confidence", 0.9, "--out", "a"]
    done = command(*arguments, "--json")
    stats = json.loads(done.stdout)
    assert f"{stats['deals']} deals, seeds {stats['seeds']}. Expected time" in done.stderr
    assert (stats["high"] - stats["low"] > 0.1) == ("half-width came out" in done.stderr)
    assert stats["confidence"] == 0.9
    searched.clear()
    assert command(*arguments, "--json").stdout == done.stdout
    assert min(searched) > 10**9  # Only the pilot.


@pytest.mark.parametrize(
    "deals",
    [
        ["--seeds", "32000.."],
        ["--seeds", "32000..32009", "--precision", 1],
        ["--positions", "x", "--precision", 1],
    ],
)
def test_precision_goes_with_an_open_range_alone(command, deals):
    with pytest.raises(InputError, match="--precision"):
        command("batch", *deals, "--out", "a")


@pytest.mark.parametrize("deals", [[], ["--seeds", "1..2", "--positions", "x"], ["--seeds", "9"]])
def test_bad_flags_exit_with_status_2(cli, deals):
    done = cli("batch", *deals, "--out", "a")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_any_seeds_keep_their_order(undisturbed, tmp_path):
    picked = undisturbed.to_pandas().sample(40, random_state=1).reset_index(drop=True)
    run = lafayette.batch(picked.seed, tmp_path, **BUDGET)
    assert_frame_equal(run.to_pandas(), picked)
    assert "need not be a random sample" in run.stats().warnings[0]
    assert run.versus(undisturbed).pairs == 40
    with pytest.raises(InputError, match="differs from the one given"):
        lafayette.batch(picked.seed[::-1], tmp_path, **BUDGET)


@pytest.mark.parametrize(
    "seeds", [range(10**20 - 5, 10**20), range(2**63 - 2, 2**63 + 2), [10**19, 7, 100_000]]
)
def test_twenty_digit_seeds_are_kept_whole(tmp_path, command, seeds):
    run = lafayette.batch(seeds, tmp_path / "a", **BUDGET)
    rows = run.to_pandas()
    assert rows.seed.tolist() == list(map(str, seeds))
    assert rows.nodes.tolist() == [
        lafayette.solve(lafayette.deal(seed), **BUDGET).nodes for seed in seeds
    ]
    assert command("export", "a").stdout.splitlines()[1].startswith(f"{seeds[0]},")
    for form, read, options in (("csv", read_csv, {}), ("jsonl", read_json, {"lines": True})):
        command("export", "a", "--out", f"a.{form}")  # Read as the docs say.
        assert read(f"a.{form}", dtype={"seed": str}, **options).seed.tolist() == rows.seed.tolist()
    assert json.loads(command("stats", "a", "a", "--json").stdout)["deals"] == len(seeds)


def test_positions_are_named_by_their_line(undisturbed, tmp_path, command):
    first, *others = map(lafayette.deal, SEEDS[:9])
    (tmp_path / "p").write_text(f"{as_lines(first)}\n{as_lines(*others)}")
    done = command("batch", "--positions", "p", *BATCH[3:], "--out", "a")
    assert "need not be a random sample" in done.stderr
    rows = lafayette.open_run(tmp_path / "a").to_pandas()
    assert rows.line.tolist() == [1, *range(3, 11)]
    assert_frame_equal(rows[RESULT], undisturbed.to_pandas()[RESULT][:9])
    (tmp_path / "p").write_text(f"{as_lines(*others)}\n{as_lines(first)}")
    with pytest.raises(InputError, match="differs from the one given"):
        command("batch", "--positions", "p", "--out", "a")


def test_a_position_keeps_its_rules_and_redeals_on_the_way_to_a_worker():
    rules = Rules(passes=3, reserve=20, columns=7, build="any-suit", space_runs=False)
    positions = [replace(lafayette.deal(5, rules), redeals=left) for left in range(3)]
    assert deals_of(positions).at(range(3)) == positions

    def digest(position):
        return deals_of([position]).plan.digest

    assert len(set(map(digest, positions))) == 3
    assert digest(lafayette.deal(5)) == digest(lafayette.deal(5, Rules(passes=2)))


def test_positions_under_two_variants_can_be_paired(tmp_path):
    a, b = (
        lafayette.batch([lafayette.deal(seed, rules) for seed in SEEDS[:9]], out, **BUDGET)
        for rules, out in ((Rules(), tmp_path / "a"), (Rules(draw=1), tmp_path / "b"))
    )
    assert a.versus(b).pairs == 9


@pytest.mark.parametrize("second", ["{", as_lines(lafayette.deal(2, Rules(draw=1)))])
def test_a_bad_line_is_refused_before_anything_is_stored(tmp_path, command, second):
    (tmp_path / "p.jsonl").write_text(as_lines(lafayette.deal(1)) + second)
    with pytest.raises(InputError, match="line 2"):
        command("batch", "--positions", "p.jsonl", "--out", "a")
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize(
    ("given", "stored"), [([7, None, 9], [7, None, 9]), (["=1,2", 8, None], ["=1,2", "8", None])]
)
def test_the_ids_of_positions_outlast_their_file(tmp_path, command, given, stored):
    lines = (
        {"position": lafayette.deal(seed).to_dict()} | ({} if each is None else {"id": each})
        for seed, each in enumerate(given, 32_013)
    )
    (tmp_path / "p").write_text("\n".join(map(json.dumps, lines)))
    command("batch", "--positions", "p", "--out", "a", "--workers", 1)
    (tmp_path / "p").unlink()
    rows = command("export", "a", "--format", "jsonl").stdout.splitlines()
    assert [repr(json.loads(row)["id"]) for row in rows] == list(map(repr, stored))
    lost = command("export", "a", "--verdict", "unwinnable").stdout.splitlines()
    assert [row.split(",")[-1].strip('"') for row in lost] == ["id", str(stored[1] or "")]
    assert ',"=' not in command("export", "a").stdout
