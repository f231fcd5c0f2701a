"""The cost of a checked deal under each rule and in each game. See bench.py."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from statistics import geometric_mean

import numpy as np

import lafayette
from bench_peers import OURS, checked_batch, game_flag_of_canfield, release_command
from common import FAMILY, Options, Record, digest, remembered, seeds_from, span
from lafayette import Rules
from lafayette._engine.flags import UNWINNABLE, VERDICTS, WINNABLE, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.rules import RULES

FIRST_SEED = 700_000_000  # Nothing was tuned on these.
CANFIELD = "--game canfield-solvitaire"
# The flags, with about as many deals as took release 3.0.0 ten seconds.
CHANGED_RULES = {
    **{f"--passes {passes}": 300 for passes in (2, 3, 4, 5, 6)},
    "--passes 8": 500,
    "--up-only": 1000,
    "--meet 9": 3000,
    "--meet best": 1000,
    "--draw 5": 10_000,
    "--whole-columns": 10_000,
    CANFIELD: 10_000,
}
STANDARD_DEALS = 200_000
FAMILY_DEALS = dict.fromkeys(FAMILY, 2000) | {"rainbow": 300, "chameleon": 300}
SCANNED_PASSES = (*range(1, 9), 12, 20, None)
CLIFF = 8  # Times the median nodes of the neighbouring value.
NODE_HEADINGS = ("Median nodes", "99th percentile")

Table = Iterator[tuple[str, ...]]


def cost(verdicts: Sequence[str], nodes: Sequence[int], cpu: float) -> Record:
    median, high = np.percentile(nodes, [50, 99])
    counts = {verdict: verdicts.count(verdict) for verdict in VERDICTS}
    figures = {"ms": 1000 * cpu / len(nodes), "median": median, "high": high}
    return counts | figures | {"verdicts": verdicts}


def node_cells(measured: Record) -> tuple[str, str]:
    return f"{measured['median']:,.0f}", f"{measured['high']:,.0f}"


def scaled(deals: int, options: Options) -> range:
    return seeds_from(FIRST_SEED, max(deals * options.percent // 100, 2))


def kept(options: Options, name: str, measure: Callable[[], Record]) -> Record:
    return remembered(options.keep / f"{name.replace(' ', '')}.json", measure)


def command_cost(program: Sequence[object], flags: str, seeds: range, options: Options) -> Record:
    """Measure `batch --workers 1`, less what the same command takes for one standard deal."""
    owner = "ours" if program is OURS else f"release-{digest(program)}"

    def start_up() -> Record:  # The first command may have to build the kernel.
        return {"cpu": min(checked_batch(program, "--seeds", "1..1").cpu for _ in range(3))}

    def measure() -> Record:
        idle = kept(options, f"{owner}-start", start_up)["cpu"]
        named = game_flag_of_canfield(program) if flags == CANFIELD else flags
        budget = ["--max-nodes", options.max_nodes]
        done = checked_batch(program, *named.split(), "--seeds", span(seeds), *budget)
        return cost(done.verdicts, done.nodes, max(done.cpu - idle, 0.001))

    return kept(options, f"{owner}{flags}-{span(seeds)}-{options.max_nodes}", measure)


def search_cost(rules: Rules, seeds: range, max_nodes: int, options: Options) -> Record:
    """Measure the search and its check alone, in this process."""

    def measure() -> Record:
        searcher, start = Searcher(rules, SearchFlags(max_nodes=max_nodes)), time.thread_time()
        outcomes = np.concatenate(list(searcher.decide(seeds, check=True)))
        verdicts = [VERDICTS[code] for code in outcomes["verdict"]]
        return cost(verdicts, outcomes["nodes"].tolist(), time.thread_time() - start)

    return kept(options, f"ours-{digest([rules])}-{span(seeds)}-{max_nodes}", measure)


def heading(subject: str, max_nodes: int) -> str:
    return f"{subject}, on seeds from {FIRST_SEED} with {max_nodes:,} nodes"


def rules_against_release(options: Options) -> Table:
    release, ratios = release_command(options), []
    pairs = (f"{name}: release, ours" for name in ("CPU ms a deal", "Undecided", *NODE_HEADINGS))
    yield heading("Rules", options.max_nodes), "Deals", "Times as fast", *pairs
    for flags, deals in {"": STANDARD_DEALS, **CHANGED_RULES}.items():
        seeds = scaled(deals, options)
        old, new = (command_cost(program, flags, seeds, options) for program in (release, OURS))
        ratios.append(old["ms"] / new["ms"])
        yield (
            f"`{flags}`" if flags else "standard",
            f"{len(seeds):,}",
            f"{ratios[-1]:.2f}",
            f"{old['ms']:.3g}, {new['ms']:.3g}",
            f"{old['unknown']}, {new['unknown']}",
            *map("; ".join, zip(node_cells(old), node_cells(new), strict=True)),
        )
        for seed, *pair in zip(seeds, old["verdicts"], new["verdicts"], strict=True):
            if {*pair} == {WINNABLE, UNWINNABLE}:
                sys.exit(f"The release contradicts our verdict on {seed} {flags}")
    yield "Geometric mean, without standard", "", f"{geometric_mean(ratios[1:]):.2f}", *[""] * 4


def family(options: Options) -> Table:
    seeds = scaled(CHANGED_RULES[CANFIELD], options)
    unit = command_cost(release_command(options), CANFIELD, seeds, options)["ms"]
    ratio = f"Over the release's {unit:.3g} ms on {len(seeds):,} deals of Canfield"
    title = heading("Game", options.max_nodes)
    yield title, "Deals", "Undecided", "CPU ms a deal", ratio, *NODE_HEADINGS
    for game, deals in FAMILY_DEALS.items():
        seeds = scaled(deals, options)
        ours = command_cost(OURS, f"--game {game}", seeds, options)
        times = f"{ours['ms']:.3g}", f"{ours['ms'] / unit:.2f}"
        yield f"`{game}`", f"{len(seeds):,}", f"{ours['unknown']}", *times, *node_cells(ours)


def scanned_rules() -> Iterator[tuple[str, object, Rules]]:
    """Yield each value of each rule, in Lafayette if it makes sense there, or else in Canfield."""
    for name, rule in RULES.items():
        for value in SCANNED_PASSES if name == "passes" else rule.values:
            change: Record = {name: value}
            try:
                yield name, value, Rules(**change)
            except lafayette.InputError:
                yield name, value, Rules(game="canfield-solvitaire", **change)


def cliffs(options: Options) -> Table:
    seeds = scaled(100, options)
    title = heading(f"{len(seeds):,} deals", options.scan_nodes)
    yield title, "Won", "Undecided", "CPU ms a deal", *NODE_HEADINGS, "Cliff"
    for name, values in groupby(scanned_rules(), key=lambda row: row[0]):
        before = None
        for _, value, rules in values:
            found = search_cost(rules, seeds, options.scan_nodes, options)
            median = max(found["median"], 1)
            is_cliff = before is not None and max(median / before, before / median) >= CLIFF
            note = f"{median / before:.2g} times the median above" if before and is_cliff else ""
            before = median if isinstance(RULES[name].values, range) else None
            counts = f"{found['winnable']}", f"{found['unknown']}", f"{found['ms']:.3g}"
            game = "" if name == "game" or not rules.has_base else f" in `{rules.game}`"
            yield f"`--{RULES[name].words(value)}`{game}", *counts, *node_cells(found), note


def low_heights(options: Options) -> Table:
    seeds = scaled(200, options)
    title = heading(f"{len(seeds):,} deals", options.height_nodes)
    yield title, "Won", "Lost", "Undecided", "CPU ms a deal", *NODE_HEADINGS
    for height in range(8):
        found = search_cost(Rules(meet=height), seeds, options.height_nodes, options)
        undecided = f"{found['unknown']} ({found['unknown'] / len(seeds):.1%})"
        counts = f"{found['winnable']}", f"{found['unwinnable']}", undecided
        yield f"`--meet {height}`", *counts, f"{found['ms']:.3g}", *node_cells(found)
