"""The win rate of standard Lafayette. Stop it at any time: the same command goes on.

It solves the deals, replays every win and certifies every loss, and searches any that is undecided
again on growing budgets. It then holds the verdicts against those that are published, and writes
summary.json and not-won.parquet.

With --recheck A..B it does the same for a slice of the published seeds, and writes nothing.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

import lafayette
from common import (
    FIRST_SEED,
    QUICK_NODES,
    Experiment,
    Options,
    Record,
    read_json,
    say,
    seeds_from,
    span,
    write_json,
)

NAME = "lafayette-standard"
GROWTH = 4
RETRY_MEMORY = 4096  # MiB, for all the workers together.


def solve_and_check(seeds: range, folder: Path, options: Options) -> Record:
    nodes, flags = options.max_nodes, {"workers": options.workers}
    while True:
        stats: Record = lafayette.batch(seeds, folder, check=True, max_nodes=nodes, **flags).stats()
        if not stats["unknown"] or nodes >= options.largest_budget:
            return stats
        nodes = min(nodes * GROWTH, options.largest_budget)
        workers = min(options.workers or os.cpu_count() or 1, 4)
        flags = {"workers": workers, "memory": RETRY_MEMORY // workers}
        say(f"{stats['unknown']:,} deals are undecided; trying {nodes:,} nodes")


def export_not_won(run: Path, out: Path) -> None:
    filters = ["--verdict", "unwinnable", "--verdict", "unknown"]
    command = ["export", str(run), *filters, "--out", str(out)]
    subprocess.run([sys.executable, "-m", "lafayette", *command], check=True)


def hold_against_published(run: Path, seeds: range, published: Path) -> None:
    """Exit with status 1 if a deal is won in one and lost in the other."""
    first, last = map(int, read_json(published / "summary.json")["seeds"].split(".."))
    shared = range(max(first, seeds.start), min(last + 1, seeds.stop))
    with tempfile.TemporaryDirectory() as scratch:
        export_not_won(run, Path(scratch, "not-won.parquet"))
        verdicts = {
            name: pd.read_parquet(folder / "not-won.parquet").set_index("seed").verdict
            for name, folder in (("published", published), ("now", Path(scratch)))
        }
    both = pd.DataFrame(verdicts).fillna("winnable")
    differing = both[(both.published != both.now) & both.index.isin(shared)]
    print(f"Of {len(shared):,} published verdicts, {len(differing):,} differ.")
    if len(differing):
        print(differing.to_string())
    if (differing != "unknown").all(axis=1).any():
        sys.exit("A deal is won in one run and lost in the other.")


def recheck(text: str, options: Options) -> None:
    published = read_json(options.out / NAME / "summary.json")["seeds"]
    (first, last), ends = map(int, published.split("..")), text.split("..")
    if len(ends) != 2 or not all(map(str.isdecimal, ends)):
        raise lafayette.InputError(f"--recheck takes seeds as A..B, not {text!r}")
    seeds = range(int(ends[0]), int(ends[1]) + 1)
    if not first <= seeds.start < seeds.stop <= last + 1:
        raise lafayette.InputError(f"--recheck {text}: the published seeds are {published}")
    folder = options.runs / f"{NAME}-{lafayette.__version__}-{span(seeds)}"
    print(solve_and_check(seeds, folder, options))
    hold_against_published(folder, seeds, options.out / NAME)


def main(options: Options) -> None:
    if options.recheck:
        recheck(options.recheck, options)
        return
    seeds, run, out = seeds_from(FIRST_SEED, options.deals), options.runs / NAME, options.out / NAME
    print(stats := solve_and_check(seeds, run, options))
    if (out / "summary.json").exists():
        hold_against_published(run, seeds, out)
    out.mkdir(parents=True, exist_ok=True)
    export_not_won(run, out / "not-won.parquet")
    write_json(out / "summary.json", stats)


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.add_argument("--recheck", metavar="A..B", help="check these published seeds again")
    script.size("--deals", 10_000_000, 600, f"seeds, from {FIRST_SEED} on")
    script.size("--max-nodes", 20_000_000, QUICK_NODES, "nodes for each deal at first")
    script.size("--largest-budget", 320_000_000, 2 * QUICK_NODES, "nodes for the last retry")
    script.run(main)
