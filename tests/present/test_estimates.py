"""The words and tables of `stats`, and the phrases that all output shares."""

import csv
import io
import json
import re
import shutil

import pytest

import lafayette
from lafayette import Estimate, Rules
from lafayette._present.tables import Table, formatted
from runs.support import forge

SWEEP = ["sweep", "--seeds", "32000..32029", "--out", "s", "--workers", 1]
FOR_PEOPLE = ("text", "markdown", "latex")

pytestmark = pytest.mark.filterwarnings("ignore:.*undecided")


def records(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def test_the_range_leads_where_undecided_deals_set_the_width(tmp_path, command):
    stats = forge(tmp_path / "a", "W" * 20 + "?" * 80).stats()
    assert str(stats).startswith("Win rate:   13 to 100 % (80 of 100 undecided)\n")
    assert repr(stats).startswith("<Stats: 13 to 100 % (80 undecided) of 100 deals")
    assert next(iter(json.loads(command("stats", "a", "--json").stdout).items())) == (
        "lead",
        "range",
    )
    assert records(command("stats", "a", "--format", "csv"))[0]["lead"] == "range"
    for form in ("markdown", "latex"):
        assert re.search(
            "13 to 100 +. +80 undecided", command("stats", "a", "--format", form).stdout
        )


def test_the_rate_leads_where_sampling_sets_the_width(tmp_path):
    stats = forge(tmp_path / "a", "W" * 79 + "L" * 20 + "?").stats()
    assert str(stats).startswith("Win rate:   79 % (79 of 100)\nInterval:   70 to 87 %")
    assert stats.lead == "rate"
    assert len(repr(stats)) < 100


@pytest.mark.parametrize("other", ["W" * 100, "?" * 100])
def test_a_comparison_leads_with_the_range_too(tmp_path, command, other):
    paired = forge(tmp_path / "a", "?" * 100).versus(forge(tmp_path / "b", other))
    assert re.match(
        r"A minus B: +-100 to \+\d+ percentage points \(100 of 100 undecided\)", str(paired)
    )
    assert "(100 undecided)" in repr(paired)
    for form in FOR_PEOPLE:
        assert "100 to +" in command("stats", "a", "--versus", "b", "--format", form).stdout


def test_a_sweep_leads_with_the_range_in_its_undecided_rows(command):
    text = command(*SWEEP, "--vary", "max-nodes=100000,1").stdout
    [row] = [re.split(" {2,}", line) for line in text.splitlines() if line.startswith("1 ")]
    assert row[1:3] == ["0 to 100", "30 undecided"]
    assert re.fullmatch(r"-\d+ to \+\d+, 30 undecided", ", ".join(row[3:5]))
    rows = records(command("stats", "s", "--format", "csv"))
    assert [(row["lead"], row["difference_lead"]) for row in rows] == [
        ("rate",) * 2,
        ("range",) * 2,
    ]


def test_a_sweeps_table_in_each_format(tmp_path, command):
    (tmp_path / "s").mkdir()
    forge(tmp_path / "s/standard", "W" * 27 + "LLL")
    forge(tmp_path / "s/no-worry-back", "L" * 6 + "W" * 22 + "LL", rules=Rules(worry_back=False))
    command(*SWEEP, "--vary", "worry-back=yes,no", "--no-check")
    text, markdown, latex = (command("stats", "s", "--format", f).stdout for f in FOR_PEOPLE)
    figures = ["no", "73", "55 to 86", "-17", "-35 to +1", "30", "22", "8", "0"]
    assert "baseline" in text.splitlines()[3]
    assert re.split(" {2,}", text.splitlines()[4]) == figures
    assert [cell.strip() for cell in markdown.splitlines()[3].split("|")[1:-1]] == figures
    assert r"no & 73 & 55 to 86 & $-$17 & $-$35 to +1 & 22 & 0 \\" in " ".join(latex.split())
    assert all("32000..32029" in table for table in (text, markdown, latex))
    _, row = records(command("stats", "s", "--format", "csv"))
    assert (row["worry_back"], row["gained"], row["given_up"]) == ("no", "1", "6")
    assert (float(row["rate"]), row["rules"]) == (22 / 30, "Lafayette with no-worry-back")


@pytest.mark.parametrize("form", [*FOR_PEOPLE, "csv"])
def test_a_run_with_no_counted_deal_has_a_table_with_no_rate(tmp_path, command, form):
    forge(tmp_path / "a", ".W")
    printed = command("stats", "a", "--format", form).stdout
    assert "standard Lafayette" in printed
    assert "0 to 100" not in printed


def test_a_sweep_with_no_counted_deal_has_a_table_that_compiles(tmp_path, command):
    command(*SWEEP, "--vary", "draw=3")
    shutil.rmtree(tmp_path / "s/standard")
    assert r"\begin{tabular}{l}" in command("stats", "s", "--format", "latex").stdout


def test_format_and_json_exclude_each_other(tmp_path, command):
    forge(tmp_path / "a", "W")
    with pytest.raises(lafayette.InputError, match="not both"):
        command("stats", "a", "--format", "csv", "--json")


def test_policies_and_budgets_are_named_with_their_effort(tmp_path, command):
    seeds = range(32_000, 32_030)
    a = lafayette.batch(seeds, "a", policy="up-first", max_nodes=50_000)
    b = lafayette.batch(seeds, "b", policy="down-first")
    text = " ".join(str(a.versus(b)).split())
    assert "A: standard Lafayette, max-nodes 50000, policy up-first B:" in text
    assert "B: standard Lafayette, max-nodes 20000000, policy down-first" in text
    extra = (a.to_pandas().nodes - b.to_pandas().nodes).mean()
    figures = re.search(r"Effort, A minus B: (\S+) nodes a deal \((\S+) to (\S+)\)", text).groups()
    mean, low, high = (float(figure.replace(",", "")) for figure in figures)
    assert low < mean < high
    assert mean == pytest.approx(extra, abs=0.5)
    [record] = records(command("stats", "a", "--versus", "b", "--format", "csv"))
    assert float(record["nodes_difference"]) == pytest.approx(extra)
    table = command(*SWEEP, "--vary", "policy=down-first,up-first").stdout
    assert re.search(rf"up-first .* {re.escape(figures[0])} +{re.escape(figures[1])} to", table)


def test_a_players_run_is_of_games_and_pairs_with_the_solvers(tmp_path, command):
    games = lafayette.batch(range(32_000, 32_010), "g", player="greedy", workers=1)
    text = str(games.stats())
    assert "for the greedy player, who sees no hidden card" in text
    assert f"Won:        {games.stats().wins}\n" in text
    assert not re.search("(?i)winnable|undecided", text)
    paired = str(games.versus(lafayette.batch(range(32_000, 32_010), "solved")))
    assert re.search("A: .*greedy player.*\nB: .*knows where every card is", paired)
    assert "Effort" not in paired
    for form in (*FOR_PEOPLE, "csv"):
        assert "greedy" in command("stats", "g", "--format", form).stdout
        assert "greedy" in command("stats", "g", "--versus", "solved", "--format", form).stdout
    mixed = command(*SWEEP[:2], "32000..32009", *SWEEP[3:], "--vary", "player=thoughtful,greedy")
    assert re.search(r"player .* Won +Lost +Undecided\nthoughtful .*\ngreedy ", mixed.stdout)


def test_a_policy_named_like_a_formula_stays_text(tmp_path, command):
    (tmp_path / "=x.py").write_text("def f(position):\n    return dict.fromkeys('CDHS', 7)\n")
    done = command(*SWEEP, "--vary", "policy=balanced,=x.py:f", "--format", "csv")
    assert [row["policy"] for row in records(done)] == ["balanced", "'=x.py:f"]


@pytest.mark.parametrize("name", ["=x", "+x", "-x", "@x", "\t=x"])
def test_no_text_in_csv_is_a_formula_but_numbers_are_numbers(name):
    table = Table("", [], [], "", [{"name": name, "difference": -0.5}])
    assert formatted(table, "csv").splitlines()[1] == f"'{name},-0.5"


def test_a_users_text_stays_text_in_markdown_and_latex():
    table = Table("T", ["a", "b"], [["[x]_|$%\\", "-1"]], "C\n\\bad", [])
    assert r"| \[x]\_\|\$%\\ |" in formatted(table, "markdown")
    comment, *latex = formatted(table, "latex").splitlines()
    assert "bad" in comment
    assert r"{[}x]\_$|$\$\%\textbackslash{} & $-$1 \\" in latex[4]


def test_an_estimate_prints_in_percent():
    assert str(Estimate(0.7124, 0.70959, 0.71521)) == "71.24 (70.95 to 71.53)"
    assert str(Estimate(0.01, -0.001, 0.021, signed=True)).startswith("+1.0 (-0.2 to +2.2")
