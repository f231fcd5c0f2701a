"""Measure the solver on fixed seeds, and print Markdown tables.

Sections (default: speed):
  speed       nodes a second, CPU a deal, undecided deals, and a signature of the node counts
  stages      each stage's deals, nodes and CPU time, under several rules
  proofs      the size of the certificates of losses
  short       the length of the wins that `solve` gives
  start       warm commands, and the first one of a wheel and of a checkout
  rules       the standard game and twelve changes to it, checked, beside --release
  family      the games of the Canfield family, checked, beside the Canfield of --release
  cliffs      every value of every rule, to find one that costs far more than its neighbour
  heights     the undecided deals at the meeting heights 0 to 7
  solvitaire  whole commands beside the solver --solvitaire, on its Canfield deals

The last five take minutes. With --keep they go on from where they were stopped. Delete the files
named ours-* in that folder after changing the solver.

A change that is meant to leave the search as it is must leave the signature as it is.
"""

import gzip
import hashlib
import json
import time
from collections.abc import Callable, Sequence
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import lafayette
from bench_peers import against_solvitaire, start_up
from bench_rules import Table, cliffs, family, low_heights, rules_against_release
from common import ROOT, Options, Script, seeds_from
from lafayette import Rules
from lafayette._engine.flags import LOST, OPEN, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._formats.narration import card_moves

FIRST_SEED = 60_000_000  # Nothing was tuned on these.
HARD_FOR_PLAIN = [
    *(80, 91, 107, 1622, 2082, 2155, 2204, 2210, 2493, 2664, 2820, 3198),
    *(3620, 4649, 4729, 4788, 4901, 5067, 5308, 5719, 5902, 7955, 8147, 8891),
]

STAGE_RULES = {  # With how many times fewer deals.
    "standard deals": (Rules(), 1),
    "of Solvitaire's Canfield": (Rules(game="canfield-solvitaire"), 20),
    "of PySolFC's Canfield": (Rules(game="canfield-pysolfc"), 200),
    "with three passes": (Rules(passes=3), 400),
}


def timed(seeds: Sequence[int], rules: Rules, flags: SearchFlags) -> tuple[pd.DataFrame, float]:
    """Return each deal's outcome, and the CPU seconds of them all."""
    searcher = Searcher(rules, flags)
    list(searcher.decide(seeds[:1]))  # Loading is not to be timed.
    start = time.thread_time()
    outcomes = np.concatenate(list(searcher.decide(seeds)))
    return pd.DataFrame(outcomes), time.thread_time() - start


def speed(options: Options) -> Table:
    yield "Work", "Million nodes a second", "CPU a deal", "Undecided", "Nodes", "Signature"
    seeds = seeds_from(FIRST_SEED, options.deals)
    plain = SearchFlags(plain=True, max_nodes=options.plain_nodes)
    for name, (deals, seconds) in {
        "Lafayette deals": timed(seeds, Rules(), SearchFlags()),
        "Canfield deals": timed(
            seeds[: len(seeds) // 20], Rules(game="canfield-solvitaire"), SearchFlags()
        ),
        "hard deals, `--plain`": timed(HARD_FOR_PLAIN, Rules(), plain),
    }.items():
        yield (
            f"{len(deals):,} {name}",
            f"{deals.nodes.sum() / seconds / 1e6:.1f}",
            f"{seconds / len(deals) * 1000:,.3f} ms",
            f"{(deals.verdict == OPEN).sum()}",
            f"{deals.nodes.sum():,}",
            hashlib.sha256(repr(deals.nodes.tolist()).encode()).hexdigest()[:8],
        )


def stages(options: Options) -> Table:
    columns = {}
    for name, (rules, fewer) in STAGE_RULES.items():
        searcher, seeds = Searcher(rules), seeds_from(FIRST_SEED, max(options.deals // fewer, 2))
        searcher.time_stages()
        list(searcher.decide(seeds, check=True))
        columns[f"{len(seeds):,} {name}"] = {
            stage: f"{done.deals:,} / {done.nodes / len(seeds):,.0f} / "
            f"{done.seconds / len(seeds) * 1e6:,.1f}"
            for stage, done in searcher.stage_counts().items()
            if done.deals or done.nodes
        }
    yield "Stage", *columns
    for stage in searcher.stage_counts():
        if any(stage in column for column in columns.values()):
            yield stage, *(column.get(stage, "") for column in columns.values())


def proofs(options: Options) -> Table:
    seeds = seeds_from(FIRST_SEED, max(options.deals // 5, 200))
    deals, _ = timed(seeds, Rules(), SearchFlags())
    lost = [seeds[index] for index in np.flatnonzero(deals.verdict == LOST)]
    searcher, sizes = Searcher(Rules()), []
    for position in map(lafayette.deal, lost):
        certificate = searcher.certificate(position, searcher.solve(position)) or {}
        text = json.dumps(certificate, separators=(",", ":"))
        sizes.append((len(certificate["states"]), len(gzip.compress(text.encode()))))
    yield f"{len(lost):,} losses in {len(seeds):,} deals", "Median", "95th percentile", "Most"
    for name, counts in zip(("Sketches", "Bytes, gzipped"), np.transpose(sizes), strict=True):
        yield name, *(f"{value:,.0f}" for value in np.percentile(counts, [50, 95, 100]))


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


SECTIONS: dict[str, Callable[[Options], Table]] = {
    **{section.__name__: section for section in (speed, stages, proofs, short)},
    "start": start_up,
    "rules": rules_against_release,
    "family": family,
    "cliffs": cliffs,
    "heights": low_heights,
    "solvitaire": against_solvitaire,
}


def print_table(rows: Table) -> None:
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if number == 0:
            print("| --- " * len(row) + "|")
    print()


def main(options: Options) -> None:
    if unknown := set(options.sections) - set(SECTIONS):
        raise lafayette.InputError(
            f"no section {min(unknown)!r}; choose from {', '.join(SECTIONS)}"
        )
    timed(seeds_from(FIRST_SEED, 200), Rules(), SearchFlags())  # This builds the kernel.
    with TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        for name in options.sections or ["speed"]:
            print_table(SECTIONS[name](options))


if __name__ == "__main__":
    script = Script(__doc__)
    script.add_argument("sections", nargs="*", metavar="SECTION")
    script.size("--deals", 100_000, 200, f"seeds, from {FIRST_SEED} on")
    script.size("--plain-nodes", 2_000_000, 2_000, "the budget for a hard deal of --plain")
    script.size("--wins", 1000, 3, "wins to shorten")
    script.size("--percent", 100, 1, "scales the deals of rules, family, cliffs and heights")
    script.size("--max-nodes", 20_000_000, 2_000, "nodes for each deal of rules and family")
    script.size("--scan-nodes", 100_000, 2_000, "nodes for each deal of cliffs")
    script.size("--height-nodes", 1_000_000, 2_000, "nodes for each deal of heights")
    script.size("--timeout", 10_000, 100, "Solvitaire's milliseconds for each deal")
    script.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse measurements here")
    script.add_argument(
        "--release", type=Path, metavar="PATH", help="another release's Python or its program"
    )
    script.add_argument("--wheel", type=Path, metavar="FILE", help="a wheel of this release")
    script.add_argument("--solvitaire", type=Path, metavar="PATH", help="Solvitaire's binary")
    script.add_argument(
        "--canfield",
        type=Path,
        default=ROOT / "tests/cases/canfield.jsonl",
        metavar="FILE",
        help="Canfield deals with their Solvitaire seeds (default: the sample in tests/cases)",
    )
    script.run(main)
