"""The pages and figures of `report`."""

import html
import json
import re
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import lafayette
from lafayette import Estimate, Plot, Rules, report
from lafayette._present import reports
from lafayette._present.reports import HARDEST, Measures
from lafayette._store.parts import labels
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import summarize
from runs.support import forge

AWKWARD = "<img src=x onerror=alert(1)> & 'co' $(x)"
SEEDS = "--seeds 32000..32039 --workers 1"

pytestmark = pytest.mark.filterwarnings("ignore:.*undecided")


@pytest.fixture
def undrawn(monkeypatch):
    """Pages without their plots, which take most of the time."""
    monkeypatch.setattr(reports, "inline_svg", lambda plot, width: "")


def commands_in(page):
    blocks = re.findall(r'<pre class="commands">(.*?)</pre>', page, re.S)
    return html.unescape(re.sub("<.*?>", "", "\n".join(blocks))).splitlines()


def words_of(page):
    text = re.sub("<(style|svg|title).*?</\\1>|<.*?>", " ", page, flags=re.S)
    return " ".join(html.unescape(text).split())


def texts_of(svg):
    return [text.text for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def obey(command, lines):
    """Run the lines in order, and give what the last one printed."""
    for line in lines:
        done = command(*shlex.split(line, comments=True)[1:])
        assert done.exit_code == 0, done.stderr
    return done.stdout


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


# How a run was made

HISTORIES = {
    "a plain run": [f"batch {SEEDS} --game canfield-solvitaire --draw 2 --max-nodes 300"],
    "an undecided run": [f"batch {SEEDS} --max-nodes 5"],
    "a run that was widened, retried and checked in part": [
        "batch --seeds 32010..32019 --max-nodes 60",
        "batch --seeds 32020..32039 --max-nodes 70 --no-check",
        "batch --seeds 32000..32014 --max-nodes 2000",
    ],
    "a player's run": ["batch --seeds 32000..32005 --player greedy --workers 1"],
}
STORED = Path(__file__).parents[1] / "runs"


@pytest.mark.parametrize("history", HISTORIES)
def test_a_page_shows_each_batch_as_it_was_asked(history, command, undrawn):
    expected = obey(command, [f"_ {line} --out x" for line in HISTORIES[history]])
    shown = commands_in(report("x"))
    assert len(shown) == len(HISTORIES[history])
    assert obey(command, [f"{line} --out again" for line in shown]) == expected


def test_a_page_shows_the_sweep_and_then_the_batches_of_each_cell(command, undrawn):
    asked = "sweep --seeds 32000..32039 --one-at-a-time --vary draw=1,2 --max-nodes 55 --no-check"
    obey(command, [f"_ {asked} --out x", f"_ batch {SEEDS} --draw 1 --out x/draw-1"])
    sweep, *batches = commands_in(report("x"))
    assert sweep == f"lafayette {asked}"
    assert [line.split()[1] for line in batches] == ["batch"] * 4
    assert ["--no-check" in line for line in batches] == [True, True, False, True]


@pytest.mark.parametrize("folder", ["format-1/seed-range", "format-2/checked", "sweep-format-1"])
def test_a_page_says_so_where_an_old_run_has_no_record(folder, undrawn):
    page = report(STORED / folder)
    assert (commands_in(page), "There is no record" in page) == ([], True)


def test_a_page_gives_no_advice_and_no_path(tmp_path, command, undrawn):
    (tmp_path / "my deals.jsonl").write_text(json.dumps(lafayette.deal(32_000).to_dict()))
    (tmp_path / "Mine.py").write_text("def f(_): return dict.fromkeys('CDHS', 7)")
    flags = "--positions", tmp_path / "my deals.jsonl", "--policy", tmp_path / "Mine.py:f"
    command("batch", *flags, "--out", AWKWARD, "--max-nodes", 1)
    page = report([tmp_path / AWKWARD] * 2)
    assert (tmp_path.name in page, "<img" in page, "My deals" in page) == (False, False, False)
    [line] = set(commands_in(page))
    assert line.startswith("lafayette batch --positions 'my deals.jsonl' --max-nodes 1 ")
    assert ("--policy Mine.py:f" in line, "--out" in line) == (True, False)


def test_a_users_file_is_replaced_only_by_force(tmp_path, command, undrawn):
    forge(tmp_path / "a", "WL")
    for name in ("index.html", "paper.pdf"):
        (tmp_path / name).write_text("<!doctype html>" if "html" in name else "%PDF-1.4")
        with pytest.raises(lafayette.InputError, match="--force"):
            report("a", name)
        assert command("report", "a", "--out", name, "--force").exit_code == 0
        report("a", name)


# The page about runs


def test_the_plots_rest_on_the_rows(tmp_path):
    run = lafayette.batch(range(99_900, 100_100), tmp_path / "a", max_nodes=300)
    measures, rows = Measures(), run.to_pandas()
    stats = summarize(CombinedRuns([run.path]), also=measures.add)
    counts = [stats.winnable, stats.unwinnable, stats.unknown]
    assert measures.effort.sum(axis=1).tolist() == measures.history[-1] == counts
    for won, lost, unknown in measures.history:
        assert (rows.verdict[: won + lost + unknown] == "winnable").sum() == won
    assert measures.hardest["nodes"].tolist() == rows.nodes.nlargest(HARDEST).tolist()


def test_ties_in_the_hardest_deals_are_ordered_and_counted(tmp_path):
    forge(tmp_path / "a", "W" * 20 + "?", first=99_990)
    blocks = list(CombinedRuns([tmp_path / "a"]).blocks())
    for order in (blocks, blocks[::-1]):
        measures = Measures()
        for rows in order:
            rows["nodes"] = 7
            measures.add(rows)
        assert labels(measures.hardest) == [100_010, *range(99_990, 100_001)]
        assert measures.ties == 21 - HARDEST


def test_the_page_leads_with_the_rate_or_else_the_range(tmp_path, undrawn):
    page = report(forge(tmp_path / "a", "W" * 19 + "L"), confidence=0.99)
    assert "standard Lafayette 95 % 99 % interval: 68 to 100 % 19 of 20 deals" in words_of(page)
    page = report(forge(tmp_path / "b", "?" * 20), tmp_path / "b.svg")
    assert "standard Lafayette 0 to 100 % 20 of 20 deals undecided" in words_of(page)
    legend = [text for text in texts_of(tmp_path / "b.svg") if "interval," in text or "far" in text]
    assert legend[0] == "95 % interval, with 20 undecided"
    assert "rate so far" not in legend


def test_a_page_has_one_word_for_each_verdict(tmp_path, undrawn):
    text = words_of(report(lafayette.batch(range(32_000, 32_100), tmp_path / "a", max_nodes=900)))
    assert all(word in text for word in ("winnable", "unwinnable", "undecided"))
    assert not re.search(r"(?i)\b(won|lost|unknown)\b", text)


def test_a_players_page_is_of_games(tmp_path):
    run = lafayette.batch(range(32_000, 32_010), tmp_path / "a", player="greedy", workers=1)
    text = words_of(report(run))
    assert f"{run.stats().wins} of 10 deals" in text
    assert text.startswith("Win rate of standard Lafayette, played by greedy")
    assert "won by the greedy player" in text
    assert not re.search("(?i)winnable|nodes", text)


def test_the_page_says_what_was_checked(tmp_path, undrawn):
    run = lafayette.batch(range(32_013, 32_016), tmp_path / "a", check=False)
    assert "Checked: nothing" in words_of(report(run))
    lafayette.batch(range(32_013, 32_015), tmp_path / "b")
    run = lafayette.batch(range(32_013, 32_016), tmp_path / "b", check=False)
    assert "1 of 2 wins replayed, 1 of 1 loss certified" in report(run)


def test_an_empty_run_shows_no_figure(tmp_path):
    run = forge(tmp_path / "a", ".W")
    assert "No estimate yet No deal is counted" in words_of(report(run))
    assert "%" not in words_of(report(run))
    with pytest.raises(lafayette.InputError, match="no figure yet"):
        report(run, tmp_path / "a.pdf")


@pytest.mark.parametrize("verdicts", ["W", "L", "?", "WL.W"])
def test_any_run_has_a_page(tmp_path, verdicts):
    run = forge(tmp_path / "a", verdicts, method="<b>new</b>")
    page = report(run)
    assert page.count("<svg") == 4
    assert ("unbroken prefix" in page) == ("." in verdicts)
    assert not re.search(r"<b>new|\bnan\b|http|<script", page)
    assert not re.search(r"\b1 (deals|nodes|wins|losses)", words_of(page) + str(run.stats()))


def test_python_writes_the_page_that_the_command_writes(tmp_path, command):
    run = forge(tmp_path / "a", "WL?")
    command("report", "a", "--out", "one.html")
    page = report(run, "two.html")
    assert page == (tmp_path / "one.html").read_text() == (tmp_path / "two.html").read_text()
    for bad in ([], 5, [None]):
        with pytest.raises(lafayette.InputError, match="give a run"):
            report(bad)


# Figures


@pytest.mark.parametrize(
    ("name", "start"), [("a.pdf", b"%PDF"), ("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml")]
)
def test_a_figure_is_of_the_kind_that_its_name_says(tmp_path, command, name, start):
    forge(tmp_path / "a", "WWL")
    command("report", "a", "--out", name)
    first = (tmp_path / name).read_bytes()
    assert first.startswith(start)
    command("report", "a", "--out", name)
    assert (tmp_path / name).read_bytes() == first


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out a.tex", "stats --format"),
        ("--out a.jpg", r"\.pdf, \.svg or \.png"),
        ("--out a/manifest.json", "cannot write"),
        ("--out a.html --figure rate", "a figure goes to"),
        ("--out a.svg --figure differences", "choose rate or effort"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, command, flags, cause):
    forge(tmp_path / "a", "WWL")
    before = files_in(tmp_path)
    with pytest.raises(lafayette.InputError, match=cause):
        command("report", "a", *flags.split())
    assert files_in(tmp_path) == before


def test_a_label_is_drawn_as_it_was_typed(tmp_path):
    Plot.intervals("T", {"$x^$ <b>": Estimate(0.5, 0.4, 0.6)}).save(tmp_path / "a.svg")
    assert "$x^$ <b>" in texts_of(tmp_path / "a.svg")
    with pytest.raises(lafayette.InputError, match="end a figure's name"):
        Plot("T", print).save(tmp_path / "a.txt")


# The page about a sweep


@pytest.fixture
def grid(tmp_path, command):
    """Against draw 3 and reserve 13: one row far lower, one a deal lower, and one undecided."""
    (tmp_path / "s").mkdir()
    for name, verdicts, rules in (
        ("standard", "W" * 100, {}),
        ("draw-1", "W" * 99 + "L", {"draw": 1}),
        ("reserve-7", "W" * 50 + "L" * 50, {"reserve": 7}),
        ("draw-1+reserve-7", "?" * 100, {"draw": 1, "reserve": 7}),
    ):
        forge(tmp_path / "s" / name, verdicts, rules=Rules(**rules))
    vary = "--vary draw=3,1 --vary reserve=13,7"
    obey(
        command,
        [f"_ sweep --seeds 32000..32099 {vary} --max-nodes 1 --memory 16 --no-check --out s"],
    )
    return tmp_path / "s"


def test_a_sweeps_page_opens_with_which_settings_matter(grid, undrawn):
    text = words_of(report(grid))
    assert re.match(
        "Win rate of Lafayette, by draw and reserve The baseline is draw 3, reserve 13, at 100.0 %"
        r".* ranked .* reserve Matters: as much as −50 points \(−60 to −40\) with reserve 7, at "
        r"draw 3\. .* draw No clear change.* undecided to tell with draw 1, at reserve 7",
        text,
    )
    assert "Warning: draw 1, reserve 7: undecided deals" in text
    assert "draw 1, reserve 7 0 to 100 100 undecided" in text


def test_a_setting_is_judged_over_all_its_cells(grid, undrawn):
    shutil.rmtree(grid / "draw-1+reserve-7")
    forge(grid / "draw-1+reserve-7", "W" * 90 + "L" * 10, rules=Rules(draw=1, reserve=7))
    assert re.search(
        r"draw Matters: as much as \+40 points .* at reserve 7", words_of(report(grid))
    )


def test_a_sweeps_figure_is_of_the_differences(grid):
    report(grid, "s.svg")
    assert {"baseline", "−50 (−60 to −40)", "draw 3, reserve 7"} <= set(texts_of("s.svg"))


def test_the_heat_map_is_in_order_and_colours_only_what_is_clear(grid):
    report(grid, "s.svg", figure="rate")
    texts = texts_of("s.svg")
    assert texts[:6] == ["1", "3", "draw", "7", "13", "reserve"]
    legend = [text for text in texts if re.search("clear|lower|higher|too many", text)]
    assert legend == ["no clear difference", "over 10 points lower", "too many undecided"]
    assert "100 undecided" in texts


def test_a_sweep_of_policies_shows_effort_first(command):
    obey(command, [f"_ sweep {SEEDS} --vary policy=up-first,balanced --out s"])
    command("report", "s", "--out", "s.svg")
    assert "Win rate of Lafayette, by policy: effort against the baseline" in texts_of("s.svg")


def test_policies_of_one_name_far_away_are_told_apart(tmp_path_factory, tmp_path, command):
    far = tmp_path_factory.mktemp("far")
    for folder, height in (("v1", 3), ("v2", 9)):
        (far / folder).mkdir()
        (far / folder / "p.py").write_text(f"def f(_):\n    return dict.fromkeys('CDHS', {height})")
    obey(command, [f"_ sweep {SEEDS} --vary policy={far}/v1/p.py:f,{far}/v2/p.py:f --out s"])
    page = report("s", "s.svg")
    assert str(far) not in page
    assert {"policy v1/p.py:f", "policy v2/p.py:f"} <= set(texts_of("s.svg"))


def test_a_sweep_of_heights_is_a_curve_beside_the_free_game(command):
    obey(command, [f"_ sweep {SEEDS} --vary meet=free,10,9 --max-nodes 300 --out s"])
    command("report", "s", "--out", "s.svg", "--figure", "rate")
    assert texts_of("s.svg")[:4] == ["9", "10", "free", "meet"]


def test_a_row_that_outgrew_its_budget_says_so(command):
    obey(command, [f"_ sweep {SEEDS} --vary max-nodes=5000,55 --out s"])
    obey(command, [f"_ batch {SEEDS} --max-nodes 56 --out s/max-nodes-55"])
    assert "Retry" not in command("stats", "s").stderr
    assert "max-nodes 55: some of its deals were searched again" in command("stats", "s").stderr


def test_a_sweep_by_game_is_not_named_for_one_game(command, undrawn):
    obey(
        command,
        [f"_ sweep {SEEDS} --vary game=lafayette,canfield-solvitaire --max-nodes 500 --out s"],
    )
    assert "<title>Win rate by game</title>" in report("s")


@pytest.mark.browser
@pytest.mark.parametrize("width", [320, 390, 1000])
@pytest.mark.parametrize(
    "making",
    [
        "batch --max-nodes 70",
        "sweep --vary draw=1..7 --max-nodes 70",
        "sweep --vary draw=3,1,2 --vary passes=unlimited,4,5 --max-nodes 70",
        f"sweep --vary policy=balanced,{'long_name_' * 5}.py:f --vary max-nodes=1000000,70",
    ],
)
def test_all_of_a_page_is_in_sight_and_offline(making, width, tmp_path, command, page):
    policy = "def f(position):\n    return dict.fromkeys('CDHS', 7)\n"
    (tmp_path / f"{'long_name_' * 5}.py").write_text(policy)
    obey(command, [f"_ {making} {SEEDS} --out x", "_ report x --out page.html"])
    address, requests = (tmp_path / "page.html").as_uri(), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(address)
    assert requests == [address]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    boxes = "found => found.map(each => each.getBoundingClientRect().toJSON())"
    for box in page.locator("td:visible, text:visible, pre span").evaluate_all(boxes):
        assert 0 <= box["left"] <= box["right"] <= width
        assert box["height"] >= 9 or box["width"] >= 9
    lines = "found => found.map(each => [each.textContent, each.offsetHeight])"
    for text, height in page.locator("pre span").evaluate_all(lines):
        assert height < 30 or len(text) > 28
