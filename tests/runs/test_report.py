import html
import re
import shlex

import pytest
from pandas.testing import assert_frame_equal

import lafayette
from lafayette._present.report.measures import HARDEST, Measures
from lafayette._runs.sample import Sample
from lafayette._runs.summary import summarize
from lafayette._statistics import observed
from runs.support import BUDGET, forge

AWKWARD = "<img src=x onerror=alert(1)> & 'co' $(x)"


def commands_in(page):
    return html.unescape(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1]).splitlines()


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
