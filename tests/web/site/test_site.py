"""The static site in a browser: what it does beyond the tests that it shares with `serve`."""

import gzip
import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

from lafayette import Game, Rules, deal, solve
from lafayette._game.games import GAMES
from lafayette._web.api import TOO_SLOW, Api
from lafayette._web.links import link_to
from site_hosting import built_site, hosted_site

pytestmark = pytest.mark.site

PATIENCE_MS = 120_000
QUESTIONS = ("verdict", "hint", "moves", "win", "loss", "review", "heights")
SEARCH = """async text => {
    const { search } = await import("./transport.js");
    return search("ask", text, new AbortController().signal);
}"""
# A request for this game keeps its worker busy for ever, and one for the next makes Python fail.
PLANT = """python.runPython(`
from lafayette._web.api import Api
def ask(self, body, usual=Api.ask):
    while body["game"] == "endless":
        pass
    assert body["game"] != "broken", "planted"
    return usual(self, body)
Api.ask = ask
`)"""


@pytest.fixture(scope="module")
def address():
    with hosted_site() as address:
        yield address


@pytest.fixture
def tab(page, address):
    """The table. The test fails if the page errs, or asks for anything outside its folder."""
    troubles = []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", troubles.append)
    page.on("response", lambda reply: reply.ok or troubles.append(reply.url))
    page.on("request", lambda asked: asked.url.startswith(address) or troubles.append(asked.url))
    page.goto(f"{address}#deal=32000")
    page.wait_for_selector("#board [data-card]")
    page.evaluate(SEARCH, question("deal=32000"))
    yield page
    assert troubles == []


def question(link, name="verdict"):
    return json.dumps({"game": link, "question": name})


def decisions(rule_sets, deals):
    """Return each deal's verdict, method, nodes and moves. This runs here and in Pyodide."""
    from lafayette import Rules, deal
    from lafayette._controller.solver import TABLE_FLAGS
    from lafayette._engine.flags import SearchFlags
    from lafayette._engine.searcher import Searcher

    found = []
    for values in rule_sets:
        rules = Rules(**values)
        searcher = Searcher(rules, SearchFlags(max_nodes=30_000, memory=TABLE_FLAGS.memory))
        for seed in range(32000, 32000 + deals):
            decision = searcher.solve(deal(seed, rules), check=True)
            found.append([decision.verdict, decision.method, decision.nodes, decision.moves])
    return found


def test_verdicts_node_counts_and_wins_are_the_native_ones(tab):
    rule_sets = [{"game": game} for game in GAMES]
    rule_sets += [{"passes": 3}, {"meet": 9}, {"up_only": True}, {"whole_columns": True}]
    program = f"{inspect.getsource(decisions)}\nimport json\njson.dumps(decisions({rule_sets}, 25))"
    in_browser = json.loads(tab.workers[0].evaluate("code => python.runPython(code)", program))
    assert in_browser == decisions(rule_sets, 25)
    assert {row[0] for row in in_browser} >= {"winnable", "unwinnable"}


def easy_deal(rules):
    """Return rules and a seed whose search stays far from the table's limit on time."""
    seed = 32001
    while solve(deal(seed, rules), brief=True, max_nodes=20_000).verdict == "unknown":
        seed += 1
    return rules, seed


def test_every_question_in_every_game_gets_the_native_answer_within_the_heap(tab):
    api = Api()
    deals = [(Rules(), 32000), (Rules(), 32014), *(easy_deal(Rules(game=game)) for game in GAMES)]
    for number, (rules, seed) in enumerate(deals):
        link = link_to(Game(deal(seed, rules), seed=seed))
        for name in QUESTIONS if number < 2 else QUESTIONS[:2]:
            status, text = api.respond("ask", question(link, name))
            assert tab.evaluate(SEARCH, question(link, name)) == {"ok": status == 200, "text": text}
    heaps = [worker.evaluate("python._module.HEAPU8.length") for worker in tab.workers]
    assert len(heaps) == 2
    assert max(heaps) <= 256 * 2**20


def start_endless_search(tab):
    """Return the worker that is now busy for ever."""
    for worker in tab.workers:
        worker.evaluate(PLANT)
    searcher = max(tab.workers, key=lambda worker: worker.evaluate("python._module.HEAPU8.length"))
    start = """async text => {
        const { search } = await import("./transport.js");
        window.cancel = new AbortController();
        window.endless = search("ask", text, cancel.signal);
    }"""
    tab.evaluate(start, question("endless"))
    return searcher


def test_a_search_holds_up_no_move_and_is_dropped_when_it_is_cancelled(tab):
    searcher = start_endless_search(tab)
    tab.keyboard.press("d")
    tab.wait_for_url("**moves=draw")
    with searcher.expect_event("close"):
        assert tab.evaluate("() => (cancel.abort(), endless)") is None
    assert (
        json.loads(tab.evaluate(SEARCH, question("deal=32014"))["text"])["verdict"] == "unwinnable"
    )


def test_a_long_search_holds_up_no_other_and_ends_at_the_limit(tab):
    searcher = start_endless_search(tab)
    assert tab.evaluate(SEARCH, question("deal=32014"))["ok"]
    assert searcher in tab.workers
    with searcher.expect_event("close"):
        assert tab.evaluate("endless") == {"ok": False, "text": TOO_SLOW.text}


def test_a_worker_that_fails_says_why_and_is_replaced(tab):
    for worker in tab.workers:
        worker.evaluate(PLANT)
    refusal = {"ok": False, "text": "AssertionError: planted"}
    assert tab.evaluate(SEARCH, question("broken")) == refusal
    assert tab.evaluate(SEARCH, question("deal=32014"))["ok"]


def test_progress_is_shown_and_a_missing_file_is_named(page, address):
    held = []
    page.route("**/python.zip", lambda route: held.append(route))
    with page.expect_request("**/python.zip"):
        page.goto(address)
    page.wait_for_selector("#loading progress")
    held[0].fulfill(status=404)
    page.get_by_text("python.zip: 404").wait_for()


def test_the_folder_is_small_and_carries_the_licence():
    files = {file.name: file.read_bytes() for file in built_site().iterdir()}
    assert sum(len(gzip.compress(content, 6)) for content in files.values()) <= 8_000_000
    assert b"Mozilla Public License Version 2.0" in files["LICENSE-pyodide.txt"]


def test_the_benchmark_prints_its_four_measures():
    script = Path(__file__).parents[3] / "experiments/bench_site.py"
    table = subprocess.check_output([sys.executable, script, "--quick"], text=True)
    names = [row.split()[1] for row in table.splitlines()[2:]]
    assert names == ["Size,", "Start,", "Search,", "Largest"]
