import json
import shlex
import shutil
from functools import partial

import pytest

import lafayette
from lafayette import InputError, Rules, report, sweep
from lafayette._game.games import GAMES
from lafayette._jobs.batch import run_batch
from runs.support import STORED, forge

SEEDS = range(32_000, 32_030)
SWEEP = ["sweep", "--seeds", "32000..32029", "--out", "s"]
SMALL = [*SWEEP, "--max-nodes", 2000]

pytestmark = pytest.mark.filterwarnings("ignore:.*undecided")


def rows_of(done):
    return json.loads(done.stdout)


@pytest.fixture
def forged(tmp_path, command):
    """A sweep whose cells are there already, with known verdicts."""
    (tmp_path / "s").mkdir()
    forge(tmp_path / "s/standard", "W" * 27 + "LLL")
    forge(tmp_path / "s/no-worry-back", "L" * 6 + "W" * 22 + "LL", rules=Rules(worry_back=False))
    return lambda *flags: command(*SMALL, "--vary", "worry-back=yes,no", "--no-check", *flags)


def test_each_combination_is_an_ordinary_run_paired_with_the_first(command):
    varied = ["--vary", "draw=3,1", "--vary", "any-space=no,yes"]
    rows = rows_of(command(*SMALL, *varied, "--no-transfer", "--confidence", 0.9, "--json"))
    settings = [{"draw": draw, "any_space": free} for draw in (3, 1) for free in (False, True)]
    assert [row["settings"] for row in rows] == settings
    for row in rows:
        run = lafayette.open_run(row["run"])
        assert run.rules == Rules(transfer=False, **row["settings"])
        assert row.items() >= run.stats(confidence=0.9).items()
    paired = run.versus(rows[0]["run"], confidence=0.9)
    assert (row["difference_low"], row["difference_high"]) == (paired.low, paired.high)
    assert row["difference"] == pytest.approx(row["rate"] - rows[0]["rate"])
    assert rows == rows_of(command("stats", "s", "--confidence", 0.9, "--json"))


def test_python_gets_a_frame(tmp_path):
    vary = {"policy": ["up-first", "balanced"], "max_nodes": [10, 500]}
    frame = sweep(iter(SEEDS), vary=vary, out=tmp_path, rules=Rules(draw=2), check=True)
    assert frame.max_nodes.tolist() == [10, 500, 10, 500]
    assert frame.unknown[0] > frame.unknown[1]
    assert (frame.checked == frame.winnable).all()
    assert set(frame.rules) == {"Lafayette with draw 2"}
    assert lafayette.open_run(frame.run[3]).stats().search["policy"] == "balanced"


def all_up(position):
    return dict.fromkeys("CDHS", 13)


def test_a_users_policy_is_a_setting_like_any_other(tmp_path):
    frame = sweep(SEEDS, {"policy": ["up-first", all_up]}, tmp_path / "a", max_nodes=500)
    assert frame.policy.tolist() == ["up-first", f"{__name__}:all_up"]
    assert (frame.gained[1], frame.given_up[1]) == (0, 0)
    sweep(SEEDS, {"draw": [1]}, tmp_path / "b", policy=all_up, max_nodes=500)
    assert f"--policy {__name__}:all_up" in report(tmp_path / "b")


def test_a_policys_file_is_named_without_its_folder(tmp_path, command):
    (tmp_path / "halves.py").write_text("def up(position): return dict.fromkeys('CDHS', 6)")
    policy = f"{tmp_path}/halves.py:up"
    for flags in (["--vary", f"policy={policy}"], ["--vary", "draw=1", "--policy", policy]):
        [row] = rows_of(command(*SWEEP, "--max-nodes", 5, *flags, "--json"))
        for page in (report("s"), report(row["run"])):
            assert ("halves.py:up" in page, tmp_path.name in page) == (True, False)


def test_unlimited_passes_stay_a_value_of_their_own(tmp_path, command):
    frame = sweep(SEEDS, {"passes": [None, 1]}, tmp_path / "s", max_nodes=200)
    assert frame.passes.tolist() == [None, 1]
    done = command(*SWEEP, "--vary", "passes=unlimited,1", "--max-nodes", 200, "--format", "csv")
    assert [line.split(",")[0] for line in done.stdout.splitlines()] == ["passes", "unlimited", "1"]


def test_a_list_of_grids_takes_one_rule_at_a_time(tmp_path):
    vary = [{}, {"draw": [1, 2]}, {"any_space": [True]}]
    with pytest.warns(UserWarning, match="given as a list"):
        frame = sweep([32_005, 32_001], vary, tmp_path, max_nodes=500)
    assert frame[["draw", "any_space"]].values.tolist() == [[3, 0], [1, 0], [2, 0], [3, 1]]


def test_one_at_a_time_has_the_standard_cell_and_then_each_value(command):
    varied = "--vary", "draw=1..3", "--vary", "meet=free,C=9,D=8,H=9,S=10,9"
    rows = rows_of(command(*SMALL, "--one-at-a-time", *varied, "--no-transfer", "--json"))
    heights = {"C": 9, "D": 8, "H": 9, "S": 10}
    expected = [(3, None), (1, None), (2, None), (3, heights), (3, 9)]
    assert [(row["rules"]["draw"], row["rules"]["meet"]) for row in rows] == expected
    assert not any(row["rules"]["transfer"] for row in rows)


def test_the_cells_of_a_users_code_are_reused_only_with_resume(tmp_path, command, searched):
    (tmp_path / "mine.py").write_text("def f(position): return dict.fromkeys('CDHS', 13)")
    arguments = *SMALL, "--vary", "policy=up-first,mine:f", "--json"
    first = rows_of(command(*arguments))
    searched.clear()
    with pytest.raises(InputError, match="add --resume"):
        command(*arguments)
    assert (rows_of(command(*arguments, "--resume")), searched) == (first, [])


def test_a_second_sweep_on_the_folder_is_refused(command, monkeypatch):
    def meanwhile(*arguments, **work):
        with pytest.raises(InputError, match="another sweep is writing"):
            sweep(SEEDS, {"reserve": [7]}, "s")
        run_batch(*arguments, **work)

    monkeypatch.setattr("lafayette._jobs.sweep.run_batch", meanwhile)
    [row] = rows_of(command(*SMALL, "--vary", "draw=1", "--json"))
    assert row["settings"] == {"draw": 1}


def test_all_ten_games_are_swept_and_paired_only_on_the_same_deals(command):
    games = [*list(GAMES)[1:11], "lafayette"]
    arguments = "sweep", "--seeds", "32000..32004", "--max-nodes", 2000, "--out", "s"
    rows = rows_of(command(*arguments, "--vary", f"game={','.join(games)}", "--json"))
    assert [row["rules"] for row in rows] == [Rules(game=game).to_dict() for game in games]
    unpaired = [row["settings"]["game"] for row in rows if row["difference"] is None]
    assert unpaired == ["chameleon", "storehouse", "acme", "lafayette"]
    for form in ("text", "latex", "markdown"):
        assert command("stats", "s", "--format", form).stdout.count("not paired") == 5
    assert '<th class="name">casino-canfield</th>' in report("s")


def test_an_old_sweep_of_canfield_opens_and_goes_on(tmp_path, command, searched):
    shutil.copytree(STORED / "sweep-format-1-canfield", tmp_path / "s")
    before = rows_of(command("stats", "s", "--json"))
    assert [row["settings"]["game"] for row in before] == ["lafayette", "canfield-solvitaire"]
    games = "game=lafayette,canfield-solvitaire"
    after = rows_of(
        command("sweep", "--seeds", "32000..32010", "--vary", games, "--out", "s", "--json")
    )
    assert ([row["deals"] for row in after], searched) == ([11, 11], [32_010] * 2)


def test_the_baseline_under_a_fixed_rule_is_not_called_standard(command):
    done = command(*SMALL, "--one-at-a-time", "--vary", "reserve=7", "--draw", 2)
    assert ("standard" in done.stdout, "\nLafayette with draw 2 " in done.stdout) == (False, True)


def all_at(position, k):
    return dict.fromkeys("CDHS", k)


def test_partials_and_lambdas_are_cells_of_their_own(tmp_path):
    policies = [partial(all_at, k=0), partial(all_at, k=13)]
    policies += [lambda position, k=k: all_at(position, k) for k in (0, 13)]
    frame = sweep(SEEDS, {"policy": policies}, tmp_path, max_nodes=2000)
    assert frame.policy[0] == f"{__name__}:all_at(k=0)"
    assert frame.policy.nunique() == 4
    assert frame.nodes[0] == frame.nodes[2] != frame.nodes[1] == frame.nodes[3]
    with pytest.raises(InputError, match="comes twice"):
        sweep(SEEDS, {"policy": policies[:1] * 2}, tmp_path)


def test_effort_is_compared_deal_by_deal(tmp_path):
    frame = sweep(SEEDS, {"policy": ["up-first", "balanced"]}, tmp_path)
    first, second = map(lafayette.open_run, frame.run)
    extra = second.to_pandas().nodes - first.to_pandas().nodes
    margin = 1.959964 * extra.sem()
    ends = frame.nodes_difference_low[1], frame.nodes_difference_high[1]
    assert ends == pytest.approx((extra.mean() - margin, extra.mean() + margin))
    paired = second.versus(first)
    assert paired.effort["difference"] == frame.nodes_difference[1] == pytest.approx(extra.mean())
    assert [paired.search[side]["policy"] for side in "ab"] == ["balanced", "up-first"]


def test_going_on_solves_only_what_is_missing(command, searched):
    command(*SMALL, "--vary", "draw=1,3")
    searched.clear()
    command(*SMALL, "--vary", "draw=1..3")
    assert sorted(searched) == list(SEEDS)
    searched.clear()
    command(*SMALL, "--vary", "transfer=yes", "--vary", "draw=2")
    assert not searched


def test_a_larger_budget_retries_every_cell(command):
    done = command(*SWEEP, "--vary", "draw=1,2", "--max-nodes", 5, "--json")
    assert "not sampling" in done.stderr
    command(*shlex.split(done.stderr.splitlines()[-1])[1:])
    assert [row["unknown"] > 0 for row in rows_of(command("stats", "s", "--json"))] == [
        False,
        False,
    ]


def test_a_cell_that_stands_for_a_budget_is_not_retried(command):
    done = command(*SWEEP, "--vary", "max-nodes=5")
    assert ("not sampling" in done.stderr, "lafayette batch" in done.stderr) == (True, False)


def test_an_interrupted_sweep_says_how_to_go_on_and_shows_what_it_has(command, monkeypatch):
    def interrupted(folder, *arguments, **work):
        if folder.name == "draw-2":
            raise KeyboardInterrupt
        run_batch(folder, *arguments, **work)

    monkeypatch.setattr("lafayette._jobs.sweep.run_batch", interrupted)
    assert "To resume" in command(*SMALL, "--vary", "draw=1,2").stderr
    done = command("stats", "s", "--json")
    assert [row["settings"] for row in rows_of(done)] == [{"draw": 1}]
    assert "1 cell not yet begun" in done.stderr


def test_a_cell_that_holds_more_seeds_is_counted_on_the_sweeps(tmp_path, command):
    (tmp_path / "s").mkdir()
    forge(tmp_path / "s/standard", "L" + "W" * 30 + "L", first=31_999)
    [row] = rows_of(command(*SMALL, "--vary", "draw=3", "--no-check", "--json"))
    assert (row["seeds"], row["deals"], row["rate"]) == ("32000..32029", 30, 1)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--vary drew=1,2", "cannot vary 'drew'; the settings are game, draw"),
        ("--vary draw", "NAME=V1,V2"),
        ("--vary draw=1,9", "draw must be .* not 9"),
        ("--vary draw=1,", "not ''"),
        ("--vary draw=3..1", "not '3..1'"),
        ("--vary draw=1,01", "draw-1 comes twice"),
        ("--vary draw=1 --vary Draw=2", "varied twice"),
        ("--vary draw=1,2 --draw 3", "both varied and fixed"),
        ("--vary memory=16,32 --memory 768", "both varied and fixed"),
        ("--vary transfer=yes,maybe", "true or false"),
        ("--vary policy=balanced,worst", "worst"),
        ("--vary policy=balanced,absent:choose", "cannot import absent"),
        ("--vary max-nodes=10,0", "max_nodes must be"),
        ("--vary max-nodes=1..99999999999", "at most 1,000 cells"),
        ("--vary game=lafayette,rainbow --vary up-only=yes,no", "needs up-only"),
        ("--vary draw=1 --format csv --json", "not both"),
        ("--vary draw=1 --workers 0", "workers must be"),
        ("--vary draw=1 --confidence 2", "between 0 and 1"),
    ],
)
def test_a_bad_setting_is_refused_before_anything_runs(tmp_path, command, flags, cause):
    with pytest.raises(InputError, match=cause):
        command(*SWEEP, *flags.split())
    assert not (tmp_path / "s").exists()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"vary": {}}, "needs a setting"),
        ({"vary": "draw=1"}, "maps settings to values"),
        ({"vary": {"draw": 1}}, "a list of values"),
        ({"vary": {"draw": []}}, "at least one"),
        ({"vary": {"draw": [True]}}, "draw must be"),
        ({"seeds": [lafayette.deal(1)]}, "not positions"),
        ({"nodes": 5}, "no setting 'nodes'"),
    ],
)
def test_bad_arguments_are_refused_in_python(tmp_path, given, cause):
    with pytest.raises(InputError, match=cause):
        sweep(**{"seeds": SEEDS, "vary": {"draw": [1]}, "out": tmp_path / "s"} | given)
    assert not (tmp_path / "s").exists()


def test_a_folder_that_does_not_fit_is_refused_and_left_alone(tmp_path, command, forged):
    forged()
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for flags, cause in {
        "--vary draw=1,3 --any-space": "holds a sweep with any_space no, not yes",
        "--vary draw=1,3 --seeds 50000..50001": "do not adjoin",
        "--vary draw=3,1 --workers 0": "workers must be",
        "--vary draw=1,3 --out s/standard": "is not a sweep",
    }.items():
        with pytest.raises(InputError, match=cause):
            given = dict(zip(SMALL[1::2], SMALL[2::2], strict=True))
            kept = (word for pair in given.items() if pair[0] not in flags for word in pair)
            command("sweep", *kept, *flags.split())
    with pytest.raises(InputError, match="give it alone"):
        command("stats", "s/standard", "--versus", "s")
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 3}, "newer format"), ({"cells": {"a": 1}}, "damaged"), ({"vary": 1}, "damaged")],
)
def test_a_list_of_cells_that_cannot_be_trusted_is_refused(tmp_path, forged, change, cause):
    forged()
    path = tmp_path / "s/sweep.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        forged()
    path.unlink()
    assert len(rows_of(forged("--json"))) == 2


@pytest.mark.parametrize("name", ["sweep-format-1", "sweep-format-2"])
def test_a_stored_sweep_opens(command, name):
    rows = rows_of(command("stats", STORED / name, "--json"))
    assert [(row["settings"], row["winnable"]) for row in rows] == [
        ({"draw": 3}, 19),
        ({"draw": 1}, 20),
    ]


def test_an_unfinished_sweep_shows_the_cells_that_it_has(tmp_path, command, forged):
    forged()
    shutil.rmtree(tmp_path / "s/standard")
    assert "1 cell not yet begun" in report("s")
    shutil.rmtree(tmp_path / "s/no-worry-back")
    assert "No deal is counted" in report("s")
    assert rows_of(command("stats", "s", "--json")) == []
