import html
import json
import re
import shlex

import pytest
from pandas.testing import assert_frame_equal

import lafayette
from lafayette import report
from lafayette._present.report.measures import HARDEST, Measures
from lafayette._runs.rows import labels
from lafayette._runs.sample import Sample
from lafayette._runs.summary import summarize
from lafayette._statistics import observed
from runs.support import BUDGET, forge

AWKWARD = "<img src=x onerror=alert(1)> & 'co' $(x)"


def commands_in(page, opening='<pre id="commands">'):
    return html.unescape("\n".join(re.findall(f"{opening}(.*?)</pre>", page, re.S))).splitlines()


def words_of(page):
    return " ".join(
        html.unescape(re.sub("<style.*?style>|<text.*?text>|<.*?>", " ", page, flags=re.S)).split()
    )


def obey(command, lines):
    return [command(*shlex.split(line)[1:]) for line in lines if not line.startswith("#")]


def assert_reproduced(run, command):
    """The page's commands, run in the test's folder, make the same rows."""
    lines = commands_in(report(run))
    obey(command, lines)
    assert_frame_equal(lafayette.open_run(run.path.name).to_pandas(), run.to_pandas())
    return lines


def test_the_plots_rest_on_the_rows(undisturbed):
    measures, rows = Measures(), undisturbed.to_pandas()
    stats = summarize(Sample([undisturbed.path]), also=measures.add)
    counts = [stats.winnable, stats.unwinnable, stats.unknown]
    assert measures.effort.sum(axis=1).tolist() == measures.history[-1] == counts
    for won, lost, unknown in measures.history:
        assert (rows.verdict[: won + lost + unknown] == "winnable").sum() == won
    assert measures.hardest["nodes"].tolist() == rows.nodes.nlargest(HARDEST).tolist()


def test_the_command_on_the_page_reproduces_the_run(tmp_path, command):
    rules = lafayette.Rules(game="canfield", draw=2)
    run = lafayette.batch(range(1, 30), tmp_path / "old" / AWKWARD, rules=rules, **BUDGET)
    command("report", run.path, "--out", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "<img" not in page
    assert str(tmp_path) not in page
    [line] = commands_in(page)
    command(*shlex.split(line)[1:])
    assert_frame_equal(lafayette.open_run(tmp_path / AWKWARD).to_pandas(), run.to_pandas())


def test_each_range_is_reproduced_on_its_own_budget(tmp_path, command):
    for first, nodes in ((32_100, 100), (32_000, 20_000), (32_200, 5_000), (32_300, 100)):
        run = lafayette.batch(range(first, first + 100), tmp_path / "old/a", max_nodes=nodes)
    assert len(assert_reproduced(run, command)) <= 5


def test_a_retry_is_reproduced_by_one_batch_for_each_budget(tmp_path, command):
    for nodes in (100, 3_000):
        run = lafayette.batch(range(32_000, 32_300), tmp_path / "old/a", max_nodes=nodes)
    assert len(assert_reproduced(run, command)) == 2


def test_a_run_that_is_checked_in_part_is_reproduced(tmp_path, command):
    lafayette.batch(range(32_000, 32_005), tmp_path / "old/a", check=True, **BUDGET)
    run = lafayette.batch(range(32_000, 32_012), tmp_path / "old/a", **BUDGET)
    assert ["--check" in line for line in assert_reproduced(run, command)] == [True, False]


def test_stats_and_the_page_say_what_was_checked(tmp_path, command):
    unchecked = lafayette.batch(range(32_013, 32_016), tmp_path / "a")
    assert "Checked:    nothing" in str(unchecked.stats())
    run = lafayette.batch(range(32_013, 32_015), tmp_path / "a", check=True)
    words = "1 of 2 wins replayed, 1 of 1 loss certified"
    assert words in str(run.stats())
    assert words in report(run)
    assert_reproduced(lafayette.batch([32_014], tmp_path / "old/loss", check=True), command)


def test_a_list_of_seeds_is_reproduced_in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = lafayette.batch([9, 5], "old/a", rules=lafayette.Rules(draw=2), plain=True, **BUDGET)
    [line] = commands_in(report(run))
    exec(line, {"lafayette": lafayette, "deals": [9, 5]})
    assert_frame_equal(lafayette.open_run("a").to_pandas(), run.to_pandas())


def test_a_file_of_positions_is_named_without_its_folder(tmp_path, command):
    (tmp_path / "my deals.jsonl").write_text(json.dumps(lafayette.deal(32_000).to_dict()))
    command("batch", "--positions", tmp_path / "my deals.jsonl", "--out", "old/a", "--max-nodes", 1)
    run = lafayette.open_run("old/a")
    assert "Retry" in report(run)
    assert tmp_path.name not in report(run)
    assert_reproduced(run, command)


def test_unfinished_runs_are_named_without_their_folder(tmp_path):
    assert tmp_path.name not in report([forge(tmp_path / name, "W?.W") for name in "ab"])


def test_the_command_to_look_at_a_deal_has_the_flags_of_the_run(tmp_path, command):
    flags = {"max_nodes": 200, "memory": 16, "policy": "up-first", "plain": True}
    run = lafayette.batch(range(32_000, 32_020), tmp_path / "a", **flags)
    [line] = [line for line in commands_in(report(run), "<pre>") if "SEED" in line]
    assert line.endswith("--max-nodes 200 --memory 16 --policy up-first --plain")
    for deal in run.to_pandas().nlargest(2, "nodes").itertuples():
        [done] = obey(command, [f"{line.replace('SEED', str(deal.seed))} --json"])
        assert json.loads(done.stdout)["verdict"] == deal.verdict


def test_the_pages_command_retries_the_undecided_deals(tmp_path, command):
    run = lafayette.batch(range(32_000, 32_010), tmp_path / "a", max_nodes=5)
    assert run.stats().unknown > 5
    obey(command, [line for line in commands_in(report(run), "<pre>") if " batch " in line])
    assert run.stats().unknown == 0


def test_the_page_leads_with_the_observed_share(tmp_path):
    page = report(forge(tmp_path / "a", "W" * 19 + "L"), confidence=0.99)
    assert "standard Lafayette 95 % 99 % interval: 68 to 100 % 19 of 20 deals" in words_of(page)
    assert commands_in(page)[-1] == "lafayette stats --confidence 0.99 -- a"


@pytest.mark.parametrize("verdicts", ["W", "WL", "?" * 10, "W" * 11])
def test_the_estimates_plot_spans_its_width_and_has_both_titles(tmp_path, verdicts):
    page = report(forge(tmp_path / "a", verdicts))
    corners = re.search('class="band" points="(.*?)"', page)[1].split()
    across, up = zip(*(map(float, corner.split(",")) for corner in corners), strict=True)
    assert (min(across), max(across)) == (0, 100)
    assert max(up) - min(up) > 50
    assert page.count('class="upright"') == page.count('class="chart"') == 1 + len(set(verdicts))


def test_a_rare_method_has_a_share_above_nothing(tmp_path):
    assert " 1 < 0.1 % " in words_of(report(forge(tmp_path / "a", "W" * 3000 + "L")))


def test_an_empty_run_shows_no_figure(tmp_path):
    words = words_of(report(forge(tmp_path / "a", ".W")))
    assert "No estimate yet No deal is counted" in words
    assert not re.search("%|can be won|none of", words)


@pytest.mark.parametrize(
    ("rules", "word"),
    [
        ({}, "yes"),
        ({"game": "canfield"}, "no"),
        ({"worry_back": False}, "no"),
        ({"up_only": True}, "no"),
    ],
)
def test_a_transfer_is_listed_only_where_one_can_be_made(tmp_path, rules, word):
    assert f"transfer: {word};" in report(
        forge(tmp_path / "a", "W", rules=lafayette.Rules(**rules))
    )


def test_ties_in_the_hardest_deals_are_ordered_and_counted(tmp_path):
    forge(tmp_path / "a", "W" * 20 + "?", first=99_990)
    blocks = list(Sample([tmp_path / "a"]).blocks())
    for order in (blocks, blocks[::-1]):
        measures = Measures()
        for rows in order:
            rows["nodes"] = 7
            measures.add(rows)
        assert labels(measures.hardest) == [100_010, *range(99_990, 100_001)]
        assert measures.ties == 21 - HARDEST


@pytest.mark.parametrize("verdict", "WL?")
def test_one_deal_is_in_the_singular(tmp_path, verdict):
    run = forge(tmp_path / "a", verdict)
    assert not re.search(r"\b1 (deals|nodes|wins|losses)", words_of(report(run)) + str(run.stats()))


def test_python_writes_the_page_that_the_command_writes(tmp_path, command):
    run = forge(tmp_path / "a", "WL?")
    command("report", "a", "--out", "one.html")
    page = report(run, "two.html")
    assert page == (tmp_path / "one.html").read_text() == (tmp_path / "two.html").read_text()
    for bad in ([], 5, [None]):
        with pytest.raises(lafayette.InputError, match="give a run"):
            report(bad)
    with pytest.raises(lafayette.InputError, match="belongs to the run"):
        report(run, "a/manifest.json")


@pytest.mark.parametrize("verdicts", ["W", "L" * 50, "???", "WL.W", ".."])
def test_any_run_has_a_report(tmp_path, command, verdicts):
    forge(tmp_path / "a", verdicts, method="<b>new</b>")
    command("report", "a", "--out", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert ("unbroken prefix" in page) == ("." in verdicts)
    assert not re.search(r"<b>|\bnan\b", page)


def test_several_runs_share_a_page(tmp_path, command):
    forge(tmp_path / "a", "WWL")
    lafayette.batch([9, 5], tmp_path / "b", **BUDGET)
    command("report", "a", "b", "--out", "page.html")
    page = (tmp_path / "page.html").read_text()
    assert "seeds 32000..32002 and a list of 2 seeds" in page
    assert commands_in(page)[-1] == "lafayette stats -- a b"


@pytest.mark.browser
def test_the_page_works_offline_and_on_a_phone(run, tmp_path, command, page):
    stats = run.stats()
    command("report", run.path.rename(tmp_path / AWKWARD), "--out", "page.html")
    address, requests = (tmp_path / "page.html").as_uri(), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(address)
    assert requests == [address]
    assert page.inner_text(".estimate") == observed(stats.rate, stats.low, stats.high)
    assert AWKWARD in page.inner_text("body")
    assert page.locator(".chart").count() == 4
    assert page.locator(".band").bounding_box()["height"] > 50
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert min(label.bounding_box()["height"] for label in page.locator("text").all()) >= 13
