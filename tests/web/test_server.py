import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import uvicorn

import lafayette
from lafayette._engine.threads import current_stop
from lafayette._web import server
from lafayette._web.api import Api
from serving import request, serving

SHOW = {"game": "deal=32000", "command": "show"}
PATIENCE = 120


@contextmanager
def running(api, **options):
    """The application in this process, on loopback."""
    with server.listen("127.0.0.1", 0) as listener:
        config = uvicorn.Config(server.application(api, **options), log_config=None, ws="none")
        runner, address = uvicorn.Server(config), server.address_of(listener)
        thread = threading.Thread(target=runner.run, args=([listener],), daemon=True)
        thread.start()
        yield address
        runner.should_exit = True
        thread.join(PATIENCE)


@pytest.fixture(scope="module")
def address():
    with running(Api()) as address:
        yield address


class Endless(Api):
    """Its searches go on until they are cancelled."""

    def __init__(self):
        super().__init__()
        self.started, self.cancelled = threading.Event(), threading.Event()

    def ask(self, body):
        self.started.set()
        try:
            while not self.cancelled.wait(0.01):
                current_stop().require_going()
        finally:
            self.cancelled.set()


def test_serve_prints_its_address_plays_its_deal_and_ends_quietly(tmp_path):
    (tmp_path / "g.txt").write_text("ac up\n")
    with serving(32000, "--draw", 1, "--moves", "g.txt", cwd=tmp_path) as process:
        assert process.address == f"http://127.0.0.1:{urlsplit(process.address).port}/"
        assert request(process.address, "/")[1].startswith("<!doctype html>")
        start = json.loads(request(process.address, "/api/setup", {})[1])["start"]
        assert start["link"] == "v=1&deal=32000&draw=1&moves=t1-up"
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    assert [path.name for path in tmp_path.iterdir()] == ["g.txt"]


@pytest.mark.slow
def test_serve_opens_a_browser_on_a_deal_that_is_bound_by_the_users_policy(tmp_path):
    (tmp_path / "mine.py").write_text("def nine(position): return dict.fromkeys('CDHS', 9)")
    os.mkfifo(tmp_path / "opened")
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > opened\n')
    browser.chmod(0o755)
    options = {"cwd": tmp_path, "env": os.environ | {"BROWSER": str(browser)}}
    with serving("--meet", "mine.py:nine", opens_browser=True, **options) as process:
        assert (tmp_path / "opened").read_text().strip() == process.address
        start = json.loads(request(process.address, "/api/setup", {})[1])["start"]
        assert start["link"].endswith("&meet=9")


def test_closing_the_terminal_ends_serve_quietly():
    with serving() as process:
        assert request(process.address, "/")[0] == 200
        process.send_signal(signal.SIGHUP)
        assert process.wait(PATIENCE) == 128 + signal.SIGHUP


def test_a_port_in_use_is_bad_input(cli, address):
    done = cli("serve", "--no-browser", "--port", urlsplit(address).port)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.endswith("Address already in use\n")


def test_without_a_port_it_takes_the_next_that_is_free(address, monkeypatch):
    monkeypatch.setattr(server, "USUAL_PORT", taken := urlsplit(address).port)
    with server.listen("127.0.0.1", None) as listener:
        assert listener.getsockname()[1] > taken


def test_no_other_command_loads_the_server():
    code = "from lafayette._cli.main import cli; import sys\n"
    code += "for name in cli.list_commands(None): cli.get_command(None, name)\n"
    code += "print({'starlette', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "[::1]:1", "sec_fetch_site": "same-origin"}, 200),
        ({"host": "other.example"}, 403),
        ({"host": "localhost.other.example"}, 403),
        ({"host": "other.example@localhost"}, 403),
        ({"host": "192.0.2.7"}, 403),
        ({"host": ""}, 403),
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec_fetch_site": "same-site"}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"content_type": "Application/JSON; charset=UTF-8"}, 200),
    ],
    ids=str,
)
def test_only_our_own_name_and_page_are_answered(address, headers, status):
    assert request(address, "/api/play", SHOW, **headers)[0] == status


def test_another_site_may_link_to_the_page_but_not_use_it(address):
    foreign = {"sec_fetch_site": "cross-site"}
    assert request(address, "/", sec_fetch_dest="document", **foreign)[0] == 200
    assert request(address, "/", sec_fetch_dest="iframe", **foreign)[0] == 403
    assert request(address, "/main.js", sec_fetch_dest="script", **foreign)[0] == 403


def test_a_shared_table_answers_to_addresses_and_its_own_names():
    names = {
        "192.0.2.7:80": 200,
        "table.example": 200,
        socket.gethostname(): 200,
        "other.example": 403,
    }
    with running(Api(), host="table.example", private=False) as address:
        assert {name: request(address, "/", host=name)[0] for name in names} == names


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/api/play", b"{", 400, "Bad JSON"),
        ("/api/play", b"\xff\xfe", 400, "Bad JSON"),
        ("/api/play", b"[" * 5000, 400, "nested"),
        ("/api/play", [], 400, "JSON object"),
        ("/api/play", {"game": 3}, 400, '"game" must be text'),
        ("/api/play", SHOW | {"command": "\ud800"}, 400, "No command"),
        ("/api/play", SHOW | {"more": "x" * server.MOST_BYTES}, 413, "Too Large"),
        ("/api/play", None, 405, "Not Allowed"),
        ("/api/warm_up", {}, 404, "Not Found"),
        ("/../server.py", None, 404, "Not Found"),
        ("/types.d.ts", None, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_junk_gets_a_clear_refusal(address, path, body, status, cause):
    found, text = request(address, path, body)
    assert (found, cause in text) == (status, True)


def test_no_request_imports_code(address, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def policy(position): return dict.fromkeys('CDHS', 7)")
    monkeypatch.syspath_prepend(tmp_path)
    status, text = request(address, "/api/deal", {"rules": {"meet": "planted:policy"}, "seed": "1"})
    assert (status, "names code" in text, "planted" in sys.modules) == (400, True, False)


def test_a_search_holds_up_no_move_and_ends_when_its_page_leaves():
    api = Endless()
    with running(api) as address:
        asking = HTTPConnection(urlsplit(address).netloc)
        asking.request("POST", "/api/ask", "{}", {"content-type": "application/json"})
        assert api.started.wait(PATIENCE)
        assert request(address, "/api/play", SHOW | {"command": "turn"})[0] == 200
        assert not api.cancelled.is_set()
        asking.close()
        assert api.cancelled.wait(PATIENCE)


def test_a_search_ends_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(server, "MOST_SECONDS", 0.2)
    with running(Endless()) as address:
        status, text = request(address, "/api/ask", {})
    assert (status, "no answer" in text) == (503, True)


def test_searches_beyond_the_queue_are_refused(monkeypatch):
    monkeypatch.setattr(server, "MOST_SEARCHES", 1)
    monkeypatch.setattr(server, "MOST_WAITING", 0)
    api = Endless()
    with running(api) as address, ThreadPoolExecutor() as pool:
        pool.submit(request, address, "/api/ask", {})
        assert api.started.wait(PATIENCE)
        assert request(address, "/api/ask", {})[0] == 429
        api.cancelled.set()


def test_twenty_games_at_once_stay_apart(address):
    def call(path, **body):
        return json.loads(request(address, f"/api/{path}", body)[1])

    def play(seed):
        table = call("deal", rules={"draw": seed % 3 + 1}, seed=str(seed))
        for _ in range(3):
            table = call("play", game=table["link"], command="turn")
        verdict = call("ask", game=table["link"], question="verdict")["verdict"]
        return tuple(table["piles"][1]["cards"]), verdict

    def expected(seed):
        game = lafayette.Game(
            lafayette.deal(seed, lafayette.Rules(draw=seed % 3 + 1)), ["draw"] * 3
        )
        return game.position.waste, lafayette.solve(game.position, brief=True).verdict

    seeds = range(32010, 32030)
    with ThreadPoolExecutor(len(seeds)) as pool:
        assert list(pool.map(play, seeds)) == list(map(expected, seeds))


@pytest.mark.slow
def test_the_benchmark_prints_its_tables():
    script = Path(__file__).parents[2] / "experiments/bench_table.py"
    output = subprocess.check_output([sys.executable, script, "--quick"], text=True)
    rows = [line.split(" | ")[0][2:] for line in output.splitlines() if re.search(r"\d \|$", line)]
    assert rows == [
        "A hint",
        "A move",
        "A move, during searches",
        "A verdict",
        "5",
        "10",
        "15",
        "20",
    ]
