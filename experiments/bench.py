"""Measure the solver on fixed seeds, and print Markdown tables.

Sections (default: speed):
  speed     nodes a second, CPU a deal, undecided deals, and a signature of the node counts
  stages    each stage's share of the deals and of the time
  ideas     what switching each idea off costs
  short     the length of the wins that `solve` gives
  start     the first compile, and warm commands
  peers     whole commands beside other solvers, for each one whose path is given

A change that is meant to leave the search as it is must leave the signature as it is.
"""

import hashlib
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import pandas as pd

import lafayette
from bench_peers import HARD_FOR_PLAIN, compare_with_peers, run_command
from common import ROOT, Options, Script, seeds_from
from lafayette import Rules
from lafayette._engine.flags import METHODS, OPEN, WON, SearchFlags
from lafayette._engine.packing import rows_of_seeds
from lafayette._engine.searcher import Searcher
from lafayette._kernel.ideas import IDEAS
from lafayette._solve.short_wins import card_moves

FIRST_SEED = 60_000_000  # Nothing was tuned on these.
IDEAS_BUDGET = 200_000

Table = Iterator[tuple[str, ...]]


def timed(
    seeds: range | list[int], rules: Rules, flags: SearchFlags, without: int = 0
) -> pd.DataFrame:
    """Each deal's outcome, and the CPU seconds that the kernel spent on it."""
    searcher, rows, results = Searcher(rules, flags), rows_of_seeds(seeds, rules), []
    with searcher.settings(without=without):
        for index in range(len(rows)):
            start = time.thread_time()
            outcome = searcher.decide_rows(rows[index : index + 1])
            results.append((*outcome.item(), time.thread_time() - start))
    return pd.DataFrame(results, columns=["verdict", "method", "nodes", "seconds"])


def speed(options: Options) -> Table:
    yield "Work", "Million nodes a second", "CPU a deal", "Undecided", "Nodes", "Signature"
    seeds = seeds_from(FIRST_SEED, options.deals)
    plain = SearchFlags(plain=True, max_nodes=options.plain_nodes)
    for name, deals in {
        "Lafayette deals": timed(seeds, Rules(), SearchFlags()),
        "Canfield deals": timed(seeds[: len(seeds) // 20], Rules(game="canfield"), SearchFlags()),
        "hard deals, `--plain`": timed(HARD_FOR_PLAIN, Rules(), plain),
    }.items():
        yield (
            f"{len(deals):,} {name}",
            f"{deals.nodes.sum() / deals.seconds.sum() / 1e6:.1f}",
            f"{deals.seconds.mean() * 1000:.3g} ms",
            f"{(deals.verdict == OPEN).sum()}",
            f"{deals.nodes.sum():,}",
            hashlib.sha256(repr(deals.nodes.tolist()).encode()).hexdigest()[:8],
        )


def stages(options: Options) -> Table:
    yield "Ended in", "Won", "Not won", "Share of deals", "Share of time"
    deals = timed(seeds_from(FIRST_SEED, options.deals), Rules(), SearchFlags())
    for number, method in enumerate(METHODS):
        if len(some := deals[deals.method == number]):
            won, share = (some.verdict == WON).sum(), some.seconds.sum() / deals.seconds.sum()
            shares = f"{len(some) / len(deals):.3%}", f"{share:.0%}"
            yield method, f"{won:,}", f"{len(some) - won:,}", *shares


def ideas(options: Options) -> Table:
    seeds, budget = seeds_from(FIRST_SEED, options.deals // 5), SearchFlags(max_nodes=IDEAS_BUDGET)
    yield f"{len(seeds):,} deals", "CPU", "Nodes", f"Undecided at {IDEAS_BUDGET:,} nodes"
    runs = {"Everything on": (whole := timed(seeds, Rules(), budget))}
    for name, bit in {**IDEAS, "any of these": sum(IDEAS.values())}.items():
        runs[f"Without {name}"] = timed(seeds, Rules(), budget, without=bit)
    plain = SearchFlags(max_nodes=IDEAS_BUDGET, plain=True)
    runs["Without merging too (`--plain`)"] = timed(seeds, Rules(), plain)
    for name, deals in runs.items():
        ratios = (deals[cost].sum() / whole[cost].sum() for cost in ("seconds", "nodes"))
        yield name, *(f"× {ratio:.2f}" for ratio in ratios), f"{(deals.verdict == OPEN).sum()}"


def short(options: Options) -> Table:
    start = time.process_time()
    results = (lafayette.solve(lafayette.deal(seed)) for seed in count(FIRST_SEED))
    wins = list(islice((result for result in results if result.moves), options.wins))
    seconds = (time.process_time() - start) / len(wins)
    proved = np.mean([win.shortest for win in wins])
    title = f"{len(wins):,} wins, {proved:.0%} proved shortest, {seconds * 1000:.0f} ms each"
    yield title, "Median", "95th percentile", "Most"
    moves = np.array([card_moves(win.moves) for win in wins])
    turns = np.array([len(win.moves) for win in wins]) - moves
    for name, counts in (("Card moves", moves), ("Turns of the stock", turns)):
        yield name, *(f"{value:.0f}" for value in np.percentile(counts, [50, 95, 100]))


def start(options: Options) -> Table:
    yield "Command", "Seconds"
    program = [sys.executable, "-m", "lafayette"]
    with tempfile.TemporaryDirectory() as cache:
        if not options.quick:
            cold = run_command(
                [*program, "solve", "32000"], env=os.environ | {"NUMBA_CACHE_DIR": cache}
            )
            yield "`solve 32000`, compiling", f"{cold.seconds:.0f}"
    for command in ("solve 32000", "analyze 32000", "deal 32000"):
        times = [run_command([*program, *command.split()]).seconds for _ in range(3)]
        yield f"`{command}`, warm", f"{np.median(times):.2f}"


SECTIONS: dict[str, Callable[[Options], Table]] = {
    **{section.__name__: section for section in (speed, stages, ideas, short, start)},
    "peers": lambda options: compare_with_peers(options, FIRST_SEED),
}


def main(options: Options) -> None:
    if unknown := set(options.sections) - set(SECTIONS):
        raise lafayette.InputError(
            f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}"
        )
    lafayette.solve(lafayette.deal(1), brief=True)  # Compiling is not to be timed.
    for name in options.sections or ["speed"]:
        for number, row in enumerate(SECTIONS[name](options)):
            print(f"| {' | '.join(row)} |", flush=True)
            if number == 0:
                print("| --- " * len(row) + "|")
        print()


if __name__ == "__main__":
    script = Script(__doc__)
    script.add_argument("sections", nargs="*", metavar="SECTION")
    script.size("--deals", 100_000, 200, f"seeds, from {FIRST_SEED} on")
    script.size("--plain-nodes", 2_000_000, 2_000, "the budget for a hard deal of --plain")
    script.size("--wins", 1000, 3, "wins to shorten")
    script.add_argument("--solvitaire", type=Path, metavar="PATH", help="Solvitaire's binary")
    script.add_argument(
        "--canfield",
        type=Path,
        default=ROOT / "tests/cases/canfield.jsonl",
        metavar="FILE",
        help="Canfield deals with their Solvitaire seeds (default: the sample in tests/cases)",
    )
    for kind in ("plain", "merged"):
        text = f"a {kind} solver that speaks the protocol in bench_peers.py"
        script.add_argument(f"--{kind}-peer", type=Path, metavar="PATH", help=text)
    script.run(main)
