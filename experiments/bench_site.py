"""Measure the static site against its targets: its size, its start, its searches and its heap.

It builds the site, so it needs the extra `site` and npm, and it drives the `chromium` on the PATH.
Times are by the wall clock, so use an idle machine.
"""

import gzip
import json
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, Error, Page, sync_playwright

from common import Options, Script, seeds_from
from lafayette import Game, Rules, deal
from lafayette._game.games import GAMES
from lafayette._web.api import Api
from lafayette._web.links import link_to
from lafayette._web.site import pyodide
from lafayette._web.site.folder import write_site

FIRST_SEED = 42_000_000
HARD_RULES = Rules(passes=3)
QUESTIONS = ("verdict", "hint", "moves", "win", "review", "heights")
PATIENCE_MS = 120_000

# Pyodide as npm ships it, started in a worker, with nothing of ours.
BARE_FILES = {
    "index.html": """<script>
        new Worker("bare.js", { type: "module" }).onmessage = () => document.body.id = "ready";
    </script><body>""",
    "bare.js": """import { loadPyodide } from "./pyodide.mjs";
        loadPyodide().then(() => postMessage("ready"));""",
}
SEARCH = """async text => {
    const { search } = await import("./transport.js");
    const start = performance.now();
    const reply = await search("ask", text, new AbortController().signal);
    return [reply.text, (performance.now() - start) / 1000];
}"""


class QuietHost(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass


def seconds_to_start(browser: Browser, address: str, selector: str) -> float:
    """Time a first visit, with nothing cached, until this element is there."""
    with browser.new_context() as context:
        page = context.new_page()
        start = time.perf_counter()
        page.goto(address, wait_until="commit")
        page.wait_for_selector(selector, state="attached", timeout=PATIENCE_MS)
        return time.perf_counter() - start


def request(rules: Rules, seed: int, question: str) -> str:
    return json.dumps({"game": link_to(Game(deal(seed, rules), seed=seed)), "question": question})


def search_seconds(page: Page, deals: int) -> tuple[float, float]:
    """Time the same verdicts in the page and in this process, which must agree."""
    api, in_browser, native = Api(), 0.0, 0.0
    requests = [request(HARD_RULES, seed, "verdict") for seed in seeds_from(FIRST_SEED, deals)]
    page.evaluate(SEARCH, requests[0])  # Each loads its kernel.
    api.respond("ask", requests[0])
    for text in requests:
        answer, seconds = page.evaluate(SEARCH, text)
        start = time.perf_counter()
        reply = api.respond("ask", text)
        in_browser, native = in_browser + seconds, native + time.perf_counter() - start
        if answer != reply.text:
            raise OSError(f"the site answers {answer}, but Python {reply.text}, to {text}")
    return in_browser, native


def largest_heap_mib(page: Page, games: int) -> float:
    """Ask every question in each game, and return the largest heap that any worker had."""
    largest = 0
    for game in list(GAMES)[:games]:
        for question in QUESTIONS:
            page.evaluate(SEARCH, request(Rules(game=game), FIRST_SEED, question))
            for worker in page.workers:
                with suppress(Error):  # One whose search ran out of time is being replaced.
                    heap = worker.evaluate("globalThis.python?._module.HEAPU8.length ?? 0")
                    largest = max(largest, heap)
    return largest / 2**20


def measure(browser: Browser, address: str, options: Options) -> None:
    table = f"{address}site/#deal=32000"
    starts = [
        (
            seconds_to_start(browser, table, "#board [data-card]"),
            seconds_to_start(browser, f"{address}bare/", "#ready"),
        )
        for _ in range(options.starts)
    ]
    ours, bare = map(min, zip(*starts, strict=True))
    print(f"| Start, over a bare Pyodide's | {ours / bare:.2f} ({ours:.1f} s) | 1.5 |", flush=True)

    page = browser.new_page()
    page.goto(table)
    page.wait_for_selector("#board [data-card]", timeout=PATIENCE_MS)
    in_browser, native = search_seconds(page, options.deals)
    each = f"{1000 * in_browser / options.deals:.0f} ms a deal"
    print(f"| Search, over its native time | {in_browser / native:.2f} ({each}) | 2 |", flush=True)
    print(f"| Largest heap of a worker, MiB | {largest_heap_mib(page, options.games):.0f} | 256 |")


def main(options: Options) -> None:
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        write_site(root / "site")
        (pyodide.install(root) / "pyodide").rename(root / "bare")
        for file_name, text in BARE_FILES.items():
            (root / "bare" / file_name).write_text(text, encoding="utf-8")
        size = sum(len(gzip.compress(file.read_bytes(), 6)) for file in (root / "site").iterdir())
        print("| Measure | Result | Target, at most |\n|---|---|---|")
        print(f"| Size, gzipped, MB | {size / 1e6:.1f} | 8 |", flush=True)

        with (
            ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHost, directory=name)) as server,
            sync_playwright() as playwright,
        ):
            threading.Thread(target=server.serve_forever, daemon=True).start()
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            measure(browser, f"http://127.0.0.1:{server.server_port}/", options)
            server.shutdown()


if __name__ == "__main__":
    script = Script(__doc__)
    script.size("--starts", 5, 1, "first visits to time, of which the quickest counts")
    script.size("--deals", 100, 5, "deals with three passes whose verdicts are timed")
    script.size("--games", len(GAMES), 1, "games in which the heap is watched")
    script.run(main)
