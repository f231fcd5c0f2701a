"""The doors that bench_doors.py times. `python doors.py DOOR DEALS` times one of them.

An earlier release runs this file too, so it imports only lafayette's public names.
"""

import json
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, suppress
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import lafayette
from lafayette import Position, Rules

FIRST_SEED = 731_000_000  # Nothing was tuned on the seeds from here on.

Work = Callable[[], object]


class Door(NamedTuple):
    """One use of lafayette. `prepare` is not timed, and returns the work that is."""

    deals: int
    target: float | None
    prepare: Callable[[range], Work]
    quality: Callable[..., str] = lambda results: ""


def canfield() -> Rules:
    """Return Solvitaire's Canfield, which releases 1 to 3 call ``canfield``."""
    with suppress(lafayette.InputError):
        return Rules(game="canfield-solvitaire")
    return Rules(game="canfield")


def on_each_deal(
    function: Callable[[Position], object], rules: Callable[[], Rules] = Rules
) -> Callable[[range], Work]:
    def prepare(seeds: range) -> Work:
        positions = [lafayette.deal(seed, rules()) for seed in seeds]
        return lambda: [function(position) for position in positions]

    return prepare


def finding(where: str, show: tuple[str, ...] = ()) -> Callable[[range], Work]:
    return lambda seeds: partial(lafayette.find, seeds, where, show=show, workers=1)


def playing(player: str, rules: Callable[[], Rules] = Rules) -> Callable[[range], Work]:
    return on_each_deal(lambda position: lafayette.autoplay(position, player=player), rules)


def command(*arguments: object) -> Work:
    line = [sys.executable, *map(str, arguments)]
    return partial(subprocess.run, line, capture_output=True, check=True)


def batch_of_positions(seeds: range) -> Work:
    lines = (json.dumps(lafayette.deal(seed).to_dict()) for seed in seeds)
    Path("deals.jsonl").write_text("\n".join(lines), encoding="utf-8")
    arguments = ["--positions", "deals.jsonl", "--out", "run", "--workers", 1]
    return command("-m", "lafayette", "batch", *arguments)


def export_of_proofs(seeds: range) -> Work:
    lafayette.batch(seeds, "run", workers=1)
    return command("-m", "lafayette", "export", "run", "--certificates", "b.gz", "--workers", 1)


def audit_of_proofs(seeds: range) -> Work:
    export_of_proofs(seeds)()
    return command(Path(lafayette.__file__).with_name("audit.py"), "b.gz")


def legal_moves(seeds: range) -> Work:
    """List the moves of one position of each deal, after a few moves of a simple game."""
    positions = [lafayette.deal(seed) for seed in seeds]
    for _ in range(6):
        positions = [each.play(one_pass(each) or "draw") for each in positions]
    return lambda: [position.legal_moves() for position in positions]


def one_pass(view: Position) -> str | None:
    """Play as the manual's example of a user's own player does."""
    for move in view.legal_moves():
        if move.source[0] in "wrt" and move.target in ("up", "down"):
            return move
    return "draw" if view.stock else None


def win_lengths(results: "list[lafayette.Result]") -> str:
    wins = [result.moves for result in results if result.moves]
    card_moves = mean(sum(bool(move.target) for move in win) for win in wins)
    proved = sum(result.shortest for result in results)
    return f"{card_moves:.2f} card moves, {mean(map(len, wins)):.0f} steps, {proved} shortest"


def undecided_cells(analyses: "list[lafayette.Analysis]") -> str:
    rows = [row for analysis in analyses for row in (analysis.heights or {}).values()]
    return f"{sum(row.count('unknown') for row in rows)} heights undecided"


def games_won(games: "list[lafayette.Playthrough]") -> str:
    return f"{sum(game.won for game in games)} won"


@cache
def doors() -> dict[str, Door]:
    solve, own_player = lafayette.solve, f"{Path(__file__).stem}:one_pass"
    return {
        "features": Door(20_000, 10, lambda seeds: partial(lafayette.features, seeds)),
        "find on a feature": Door(20_000, 10, finding("reserve_blocks > 6")),
        "find on the grade": Door(20_000, 10, finding("grade == 'very hard'")),
        "batch --positions": Door(20_000, 3, batch_of_positions),
        "export --certificates": Door(10_000, None, export_of_proofs),
        "audit.py": Door(2000, None, audit_of_proofs),
        "solve(brief=True)": Door(1000, 2, on_each_deal(partial(solve, brief=True))),
        "certify": Door(1000, 2, on_each_deal(lafayette.certify)),
        "solve": Door(400, 3, on_each_deal(solve), win_lengths),
        "solve, Canfield": Door(100, None, on_each_deal(solve, canfield), win_lengths),
        "analyze": Door(60, 3, on_each_deal(lafayette.analyze), undecided_cells),
        "legal_moves": Door(10_000, 3, legal_moves),
        "greedy": Door(300, 3, playing("greedy"), games_won),
        "tips": Door(300, 3, playing("tips"), games_won),
        "a user's player": Door(500, 3, playing(own_player), games_won),
        "fair": Door(200, None, playing("fair"), games_won),
        "fair, Canfield": Door(100, 3, playing("fair", canfield), games_won),
    }


def cpu_seconds() -> float:
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in used)


def timed(door: Door, seeds: range) -> tuple[float, object]:
    """Go through a door in an empty folder. Return the CPU seconds and the results."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        work = door.prepare(seeds)
        start = cpu_seconds()
        results = work()
        return cpu_seconds() - start, results


def print_measurement(name: str, deals: int) -> None:
    """Time a door with the lafayette of this process, and print the figures as JSON."""
    door, two_deals = doors()[name], range(FIRST_SEED, FIRST_SEED + 2)
    timed(door, two_deals)  # This loads the kernel and the libraries.
    start_up, _ = timed(door, two_deals)
    seconds, results = timed(door, range(FIRST_SEED, FIRST_SEED + 2 + deals))
    print(json.dumps({"ms": 1000 * (seconds - start_up) / deals, "quality": door.quality(results)}))


if __name__ == "__main__":
    print_measurement(sys.argv[1], int(sys.argv[2]))
