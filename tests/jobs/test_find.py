import csv
import io
import json
from dataclasses import astuple

import pytest

import lafayette
from lafayette import InputError, Rules, find
from lafayette._engine.searcher import Searcher
from lafayette._game.games import GAMES
from lafayette._jobs import columns, pool
from lafayette._jobs import find as finding
from runs.support import forge

SEEDS = range(32000, 32120)
BUDGET = {"max_nodes": 100_000}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return lafayette.batch(SEEDS, out=tmp_path_factory.mktemp("run"), workers=1, **BUDGET)


@pytest.fixture(scope="module")
def deals(run):
    return run.to_pandas().merge(lafayette.features(SEEDS), on="seed")


@pytest.mark.parametrize(
    "where",
    [
        "verdict == 'unwinnable'",
        "aces_in_reserve == 0 & verdict != 'unknown' | seed % 7 == 0",
        'not (1 <= `aces_in_reserve` + kings_in_reserve < 3) and verdict in ["winnable"]',
        "~(reserve_blocks > 2) and nodes < 10**2 and opening_plays not in (0, 1)",
        "seed < 0",
        "nodes / aces_in_reserve > 60 and seed % kings_in_reserve != 0",
        "verdict != ['winnable', 'unknown']",
    ],
)
def test_seeds_and_runs_give_what_pandas_gives(where, run, deals):
    expected = deals.query(where).seed.tolist()
    assert find(SEEDS, where, **BUDGET).seed.tolist() == expected
    assert find(run, where).seed.tolist() == expected
    assert find(run.path, where, limit=2).seed.tolist() == expected[:2]


def test_a_cause_is_that_of_solve(run):
    found = find(run, "cause_pile == 'Reserve'", limit=2, show=["cause", "cause_card"])
    assert len(found) == 2
    for row in found.itertuples():
        cause = lafayette.solve(lafayette.deal(row.seed)).cause
        assert astuple(cause) == (row.cause, row.cause_card, row.cause_pile)
    assert find([32014, 32000], "cause_card == '7♥'").seed.tolist() == [32014]


def test_grades_have_an_order_and_are_those_of_analyze():
    found = find(SEEDS, "grade >= 'hard' and verdict == 'winnable'", show="percentile", **BUDGET)
    assert set(found.grade) == {"hard", "very hard"}
    first = found.iloc[0]
    graded = lafayette.analyze(lafayette.deal(first.seed), **BUDGET).difficulty
    assert (graded.grade, graded.percentile) == (first.grade, first.percentile)


def test_only_the_columns_and_the_deals_that_are_needed_are_worked_out(monkeypatch, deals):
    solved, decide = [], Searcher.decide
    monkeypatch.setattr(
        Searcher, "decide", lambda self, some, check: solved.extend(some) or decide(self, some)
    )
    for name in ("percentiles", "explain_loss", "short_win", "best_score", "deal"):
        monkeypatch.delattr(columns, name)
    assert len(find(range(32000, 10**20), "aces_in_reserve == 3", limit=2, workers=1)) == 2
    assert not solved
    find(SEEDS, "verdict == 'winnable' and aces_in_reserve == 0", workers=1, **BUDGET)
    assert solved == deals.query("aces_in_reserve == 0").seed.tolist()


def test_seeds_beyond_64_bits_compare_exactly(tmp_path):
    seeds = range(10**20 - 4, 10**20)
    run = lafayette.batch(seeds, out=tmp_path, max_nodes=1)
    for source in (seeds, run):
        found = find(source, f"{10**20 - 4} < seed < {10**20 - 2} and aces_in_stock < 9")
        assert found.seed.tolist() == [str(10**20 - 3)]


@pytest.mark.parametrize(
    "where", ["seed**5 > 0", "seed * seed * seed * seed * seed > 2**20", "-seed * 10**18 < 0"]
)
def test_arithmetic_never_wraps(where, run):
    for source in (SEEDS, run):
        assert find(source, where).seed.tolist() == list(SEEDS)
    assert find(range(10**20 - 4, 10**20), "seed % 10 == 7").seed.tolist() == [str(10**20 - 3)]


def test_every_where_must_hold(command, deals):
    conditions = "verdict == 'unwinnable'", "aces_in_reserve == 1"
    done = command("find", "--seeds", "32000..32119", *(f"--where={each}" for each in conditions))
    expected = deals.query(" and ".join(conditions)).seed.tolist()
    assert list(map(int, done.stdout.split())) == expected != []


@pytest.mark.parametrize("key", ["nodes", "-nodes", "aces_in_reserve - kings_in_reserve"])
def test_a_sort_gives_the_largest_first_and_ties_in_order(run, deals, key):
    keys = deals.query("seed % 2 == 0").eval(key)
    expected = deals.seed[keys.sort_values(ascending=False, kind="stable").index].tolist()
    assert find(run, "seed % 2 == 0", sort=key).seed.tolist() == expected
    assert find(SEEDS, "seed % 2 == 0", sort=key, limit=7, **BUDGET).seed.tolist() == expected[:7]


def test_the_hardest_deals_from_the_shell(command, run, deals):
    done = command("find", run.path, "--sort", "nodes", "--limit", 10, "--show", "nodes")
    assert done.stdout == deals.nlargest(10, "nodes")[["seed", "nodes"]].to_csv(index=False)
    assert find(SEEDS, sort="grade", limit=1).grade[0] == "very hard"
    for flags, cause in (("1.. --sort=seed", "last one"), ("1..2 --sort=verdict", "no order")):
        with pytest.raises(InputError, match=cause):
            command("find", "--seeds", *flags.split())


def test_processes_find_the_same_deals(monkeypatch):
    where = "aces_in_reserve == 0 and verdict == 'winnable'"
    monkeypatch.setattr(pool, "_ALONE_SECONDS", 0)
    one, two = (find(range(32_000, 10**20), where, limit=60, workers=n) for n in (1, 2))
    assert one.equals(two)


def test_a_pack_of_deals_has_the_cards_and_the_wins_of_solve(command):
    asked = "find", "--seeds", "32013..32015", "--show", "position,solution,card_moves"
    rows = json.loads(command(*asked, "--json").stdout)["deals"]
    table = list(csv.DictReader(io.StringIO(command(*asked).stdout)))
    for row, cells in zip(rows, table, strict=True):
        position = lafayette.deal(row["seed"])
        moves = lafayette.solve(position).moves
        length = sum(move not in ("draw", "redeal") for move in moves)
        assert row["position"] == json.loads(cells["position"]) == position.to_dict()
        assert (row["solution"], row["card_moves"]) == (
            (list(moves), length) if moves else (None, None)
        )
        assert (cells["solution"], cells["card_moves"]) == (" ".join(moves), str(length or ""))
    assert [row["solution"] is None for row in rows] == [False, True, False]


def test_a_loss_has_no_length_and_sorts_last():
    seeds = range(32013, 32016)
    assert find(seeds, "card_moves < 999").seed.tolist() == [32013, 32015]
    assert find(seeds, "solution != ''").seed.tolist() == [32013, 32015]
    for key in ("card_moves", "-card_moves"):
        assert find(seeds, sort=key).card_moves.isna().tolist() == [False, False, True]


def test_a_sort_shortens_only_the_wins_that_it_prints(monkeypatch):
    shortened, short_win = [], columns.short_win
    monkeypatch.setattr(
        columns, "short_win", lambda *given: shortened.append(1) or short_win(*given)
    )
    found = find(SEEDS, sort="-seed", limit=2, show="solution", workers=1)
    assert (found.seed.tolist(), found.solution.notna().all(), len(shortened)) == (
        [32000, 32001],
        True,
        2,
    )


def test_the_score_is_that_of_solve():
    rules = Rules(game="casino-canfield")
    found = find(SEEDS[:3], show=["most_home", "most_home_proved"], rules=rules, **BUDGET)
    for row in found.itertuples():
        solved = lafayette.solve(lafayette.deal(row.seed, rules), score=True, **BUDGET)
        assert (row.most_home, row.most_home_proved) == (solved.most_home, solved.most_home_proved)


def test_a_runs_scores_are_searched_with_the_budget_that_is_given(tmp_path):
    run = lafayette.batch([32003], tmp_path, rules=Rules(game="casino-canfield"))
    assert find(run, show=["most_home_proved"], max_nodes=10**6).most_home_proved.all()
    assert not find(run, show=["most_home_proved"], max_nodes=5).most_home_proved.any()
    with pytest.raises(InputError, match="search flags do not apply"):
        find(run, show=["verdict"], max_nodes=5)


@pytest.mark.parametrize("game", GAMES)
def test_every_game_has_features_grades_and_positions(game):
    rules = Rules(game=game)
    found = find(SEEDS[:9], "opening_plays >= 0", show=["grade", "position"], rules=rules)
    assert (
        found.opening_plays.tolist() == lafayette.features(SEEDS[:9], rules).opening_plays.tolist()
    )
    assert lafayette.Position.from_dict(json.loads(found.position[8])) == lafayette.deal(
        SEEDS[8], rules
    )


def test_each_position_keeps_its_id(command, tmp_path):
    ids = ["b", None, "=a"]
    lines = [
        {"id": name, "position": lafayette.deal(seed).to_dict()}
        for seed, name in zip(SEEDS, ids, strict=False)
    ]
    (tmp_path / "p.jsonl").write_text("\n".join(map(json.dumps, lines)))
    command("batch", "--positions", "p.jsonl", "--out", "run")
    assert command("find", "run", "--show", "id").stdout == "line,id\n1,b\n2,\n3,'=a\n"
    assert find("run", sort="id").line.tolist() == [1, 3, 2]
    assert (
        json.loads(find("run", "id == '=a'", show="position").position[0]) == lines[2]["position"]
    )
    for _ in range(2):
        command("export", "run", "--with-rules", "--out", "rows.csv")


@pytest.mark.parametrize("flags", [["--where", "seed % 10 == 0"], ["--sort=-seed", "--limit", 2]])
def test_ctrl_c_prints_what_was_found(command, monkeypatch, flags):
    def interrupted(job, take, workers):
        yield job.start()(take(16))
        raise KeyboardInterrupt

    monkeypatch.setattr(finding, "in_sized_order", interrupted)
    answer = json.loads(command("find", "--seeds", "32000..99999", *flags, "--json").stdout)
    assert answer["seeds"] == ["32000", "32010" if "--where" in flags else "32001"]
    assert (answer["looked_at"], answer["complete"]) == (16, False)


def test_verdicts_are_checked_unless_that_is_switched_off(tmp_path, monkeypatch):
    checks, decide = [], Searcher.decide
    monkeypatch.setattr(
        Searcher, "decide", lambda self, some, check: checks.append(check) or decide(self, some)
    )
    find(SEEDS[:1], "nodes > 0"), find(SEEDS[:1], "nodes > 0", check=False)
    assert checks == [True, False]
    unchecked = forge(tmp_path / "a", "WL")
    assert find(unchecked, "verdict == 'winnable'").seed.tolist() == [32_000]
    assert find(unchecked, "verdict == 'unwinnable'", check=False).seed.tolist() == [32_001]
    with pytest.raises(lafayette.SolverError, match="seed 32001 is stored as unwinnable"):
        find(unchecked, "verdict == 'unwinnable'")


def test_a_runs_own_meet_is_imported_only_when_it_is_named(tmp_path, command):
    (tmp_path / "mine.py").write_text("def f(position): return dict.fromkeys('CDHS', 9)")
    command("batch", "--seeds", "32000..32004", "--meet", "mine:f", "--out", "a")
    assert len(command("find", "a", "--where", "nodes > 0").stdout.split()) == 5
    with pytest.raises(InputError, match="give --meet mine:f too"):
        command("find", "a", "--where", "opening_plays >= 0")
    done = command("find", "a", "--where", "opening_plays >= 0", "--meet", "mine:f")
    assert len(done.stdout.split()) == 5


def test_undecided_deals_get_a_warning():
    with pytest.warns(UserWarning, match="3 deals undecided"):
        assert find(SEEDS[:3], "verdict == 'winnable'", max_nodes=1).empty


@pytest.mark.parametrize(
    "where",
    [
        "abs(seed) > 1",
        "seed.real > 1",
        "verdict.str.len() > 1",
        "__import__('os')",
        "@pd.__version__",
        "seed[0] == 1",
        "[x for x in seed]",
        "(lambda: 1)",
        "(x := 1) > 0",
        "f'{seed}' == ''",
        "seed in [print()]",
        "seed is None",
        "9**9**9 > 0",
        "verdict * 9 == ''",
        "seed > 1; seed > 2",
        "seed > 1 / 0",
        "(" * 500 + "1",
        "-" * 1900 + "1 > 0",
        "seed\0",
        "",
    ],
    ids=lambda where: ascii(where[:20]),
)
def test_an_expression_can_do_nothing_but_compare(where):
    with pytest.raises(InputError):
        find(SEEDS, where)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("ace_in_reserve == 0", "Did you mean aces_in_reserve.*seed, grade.*verdict.*solution"),
        ("verdict == winnable", "Text needs quotes"),
        ("verdict = 'winnable'", "write it like verdict == "),
        ("verdict == 'won'", "it is 'winnable' or 'unwinnable' or 'unknown'"),
        ("grade in ['easy', 'tough']", "never 'tough'"),
        ("cause_card == 'Q'", "a card, such as"),
        ("verdict > 'unknown'", "no order"),
        ("aces_in_reserve", "is a number, where the expression needs true or false"),
        ("nodes == '5'", "is text"),
    ],
)
def test_a_slip_is_named(where, message):
    with pytest.raises(InputError, match=message):
        find(SEEDS, where)


@pytest.mark.parametrize(
    "clash", [{"rules": Rules(draw=1)}, {"plain": True}, {"limit": 0}, {"show": ["x"]}]
)
def test_a_setting_that_cannot_be_honoured_is_refused(run, clash):
    with pytest.raises(InputError):
        find(run, "seed > 0", **clash)


@pytest.mark.slow
def test_the_command_prints_a_seed_a_line_and_names_the_rules(cli):
    done = cli(
        "find", "--seeds", "32000..", "--draw", 1, "--limit", 3, "--where", "opening_plays>2"
    )
    expected = find(SEEDS, "opening_plays > 2", limit=3, rules=Rules(draw=1)).seed
    assert done.stdout.split("\n") == [*map(str, expected), ""]
    assert f"among {expected[2] - 31999} deals of Lafayette with draw 1" in done.stderr


@pytest.mark.slow
def test_a_run_of_positions_is_searched_by_line_while_its_file_stands(cli, tmp_path):
    lines = [json.dumps(lafayette.deal(seed).to_dict()) for seed in (32000, 32014)]
    (tmp_path / "deals.jsonl").write_text("\n\n".join(lines))
    cli("batch", "--positions", "deals.jsonl", "--out", "run")
    answer = json.loads(cli("find", "run", "--where", "cause == 'stuck-card'", "--json").stdout)
    assert answer["deals"] == [{"line": 3, "cause": "stuck-card"}]
    (tmp_path / "deals.jsonl").write_text(lines[0])
    assert "is gone or has changed" in cli("find", "run", "--where", "opening_plays > 0").stderr
    shown = cli("find", "run", "--where", "nodes > 0", "--show", "verdict").stdout
    assert shown == "line,verdict\n1,winnable\n3,unwinnable\n"
