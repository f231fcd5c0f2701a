"""Measure how soon `lafayette serve` answers, and whether its memory stays flat.

It starts a server on loopback, and prints two Markdown tables. Use an idle machine with Linux.
"""

import json
import os
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from common import Options, Record, Script

FIRST_SEED = 41_000_000
MOST_STEPS = 150
AT_ONCE = 20

Times = dict[str, list[float]]


class Player:
    """One connection to the table, which notes how long each kind of request takes."""

    def __init__(self, address: str, times: Times) -> None:
        self._connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
        self._times = times

    def send(self, kind: str, path: str, **body: object) -> Record:
        start = time.perf_counter()
        headers = {"Content-Type": "application/json"}
        self._connection.request("POST", f"/api/{path}", json.dumps(body), headers)
        response = self._connection.getresponse()
        content = response.read()
        self._times[kind].append(1000 * (time.perf_counter() - start))
        if response.status != 200:
            raise OSError(f"{path} was refused: {content.decode()}")
        reply: Record = json.loads(content)
        return reply

    def follow_hints(self, seed: int) -> list[tuple[str, str]]:
        """Play a game by its hints, with a verdict after each move. Returns each link and move."""
        table, played = self.send("deal", "deal", rules={}, seed=str(seed)), []
        for _ in range(MOST_STEPS):
            hint = self.send("A hint", "ask", game=table["link"], question="hint")
            for step in hint.get("line", []):
                played.append((table["link"], step["move"]))
                table = self.move("A move", *played[-1])
                self.send("A verdict", "ask", game=table["link"], question="verdict")
            if not hint.get("line") or table["status"] == "stuck":
                break
        return played

    def move(self, kind: str, link: str, move: str) -> Record:
        return self.send(kind, "play", game=link, command="play", moves=[move])


def latencies(address: str, games: int) -> Times:
    """Whole games, then half of their moves again while someone else keeps the solver busy."""
    times: Times = defaultdict(list)
    player, done = Player(address, times), threading.Event()
    played = [step for n in range(games) for step in player.follow_hints(FIRST_SEED + n)]

    def keep_searching() -> None:
        other, seed = Player(address, defaultdict(list)), FIRST_SEED
        while not done.is_set():
            for question in ("heights", "hint"):
                other.send(question, "ask", game=f"deal={(seed := seed + 1)}", question=question)

    with ThreadPoolExecutor(1) as pool:
        searching = pool.submit(keep_searching)
        try:
            for link, move in played[::2]:
                player.move("A move, during searches", link, move)
        finally:
            done.set()
        searching.result()
    del times["deal"]
    return times


def brief_game(address: str, seed: int) -> None:
    """A deal under one of several rules, a turn and a verdict; for one in twenty, a hint."""
    player = Player(address, defaultdict(list))
    table = player.send("deal", "deal", rules={"draw": 1 + seed % 3}, seed=str(seed))
    link = player.move("move", table["link"], "draw")["link"]
    for question in ["verdict", "hint"][: 1 + (seed % 20 == 0)]:
        player.send(question, "ask", game=link, question=question)


def resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def main(options: Options) -> None:
    command = [sys.executable, "-m", "lafayette", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            assert server.stdout
            address = server.stdout.readline().strip()
            print("| Request | Count | Median, ms | 95th percentile, ms |\n|---|---|---|---|")
            for kind, times in sorted(latencies(address, options.games).items()):
                middle, high = (statistics.quantiles(times, n=20)[n] for n in (9, 18))
                print(f"| {kind} | {len(times):,} | {middle:.1f} | {high:.1f} |")

            print(f"\n| Games, {AT_ONCE} at once | Memory, MiB |\n|---|---|")
            quarter = max(1, options.brief_games // 4)
            with ThreadPoolExecutor(AT_ONCE) as pool:
                for done in range(0, 4 * quarter, quarter):
                    seeds = range(FIRST_SEED + done, FIRST_SEED + done + quarter)
                    list(pool.map(lambda seed: brief_game(address, seed), seeds))
                    print(f"| {done + quarter:,} | {resident_mib(server.pid):.0f} |")
            print(f"\nLoad at the end: {os.getloadavg()[0]:.1f}, on {os.cpu_count()} cores.")
        finally:
            server.terminate()


if __name__ == "__main__":
    script = Script(__doc__)
    script.size("--games", 6, 1, "whole games to time")
    script.size("--brief-games", 1000, 20, "games over which memory is watched")
    script.run(main)
