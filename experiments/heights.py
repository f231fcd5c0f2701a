"""Up or down: the win rate at each meeting height and under each policy, and why the curve leans.

Name the tables to make, or none for all. Each is written to heights/TABLE.json as soon as it is
whole. They share their runs, and a script that was stopped goes on from where it was.

  curve       every suit bound to one height, from 0 to 13, paired with the free game
  policies    each deal bound to the heights of a policy, paired with the best fixed height too
  burying     how often one card built on a column throws the game away, if it goes up or down
"""

import sys
from collections import Counter
from dataclasses import replace

import pandas as pd

import lafayette
from common import QUICK_NODES, Experiment, Options, Record, publish, say, seeds_from, span
from lafayette import Position, Rules

FIRST_SEED = 80_000_000  # No policy was fitted on these, and no search tuned.
TOP, LOW = (9, 10), range(5)
FIXED = 9  # The top of the curve.
POLICIES = ("best", "visible", "meeting-point")
HARD = (*range(8), "meeting-point")  # These leave many deals undecided, on any budget.
BURYING = (None, 13, 7)  # In the first two, low and high cards have the same ways home.
BUILDS = {"low": "A2345", "high": "89TJQ"}  # With their parents, these mirror each other.
STATS = ("deals", "winnable", "unwinnable", "unknown", "low", "high", "checked", "certified")
PAIRED = ("difference", "low", "high", "unknown", "lead")

Meet = int | str | None


def solved(meet: Meet, deals: int, options: Options) -> lafayette.Run:
    """Return the run of one rule. Its budget is doubled while over 1 deal in 1,000 is undecided.

    A hard rule stays on a small budget, or it would take all the time.
    """
    name = "free" if meet is None else str(meet)
    budget = options.low_nodes if meet in HARD else options.max_nodes
    while True:
        say(f"--meet {name} on {deals:,} deals, with {budget:,} nodes")
        run = lafayette.batch(
            seeds_from(FIRST_SEED, deals),
            out=options.runs / "heights" / name,
            rules=Rules(meet=meet),
            max_nodes=budget,
            workers=options.workers,
        )
        if meet in HARD or options.quick or 1000 * run.stats().unknown <= deals:
            return run
        budget *= 2


def figures(run: lafayette.Run) -> Record:
    stats, budget = run.stats(), int(run.to_pandas().max_nodes.max())
    return {name: stats[name] for name in STATS} | {"max_nodes": budget}


def difference(run: lafayette.Run, other: lafayette.Run) -> Record:
    comparison = run.versus(other)
    return {name: comparison[name] for name in PAIRED}


def cell(meet: Meet, run: lafayette.Run, free: lafayette.Run) -> Record:
    """Return a run's figures, and its difference from the free game on their common deals."""
    if gained := run.versus(free).first_only_a:
        sys.exit(f"--meet {meet} wins seeds that the free game loses: {gained}")
    return {"meet": meet, **figures(run), "against_free": difference(run, free)}


def curve(options: Options) -> Record:
    free = solved(None, options.top_deals, options)
    sizes = dict.fromkeys(TOP, options.top_deals) | dict.fromkeys(LOW, options.low_deals)
    cells = [
        cell(height, solved(height, sizes.get(height, options.deals), options), free)
        for height in reversed(range(14))
    ]
    return {"free": figures(free), "cells": cells[::-1]}


def policies(options: Options) -> Record:
    free, fixed = (solved(meet, options.top_deals, options) for meet in (None, FIXED))
    cells = [cell(FIXED, fixed, free)]
    for name in POLICIES:
        run = solved(name, options.low_deals if name in HARD else options.policy_deals, options)
        cells.append(cell(name, run, free) | {"against_fixed": difference(run, fixed)})
    return {"free": figures(free), "cells": cells}


def after_a_build(position: Position, ranks: str) -> Position | None:
    """Build the first stock card of these ranks that fits a column, and return the position.

    >>> [len(p.stock + p.waste) for p in [after_a_build(lafayette.deal(32000), "89TJQ")] if p]
    [34]
    """
    while position.stock:
        position = position.play("draw")
        for move in position.legal_moves() if position.waste[-1][0] in ranks else ():
            if move.startswith("w-t"):
                return position.play(move)
    return None


def burying(options: Options) -> Record:
    """Count the verdicts after a low and after a high build, on the deals that offer both."""
    seeds = seeds_from(FIRST_SEED, options.build_deals)
    games = [
        {"none": start, **{name: after_a_build(start, ranks) for name, ranks in BUILDS.items()}}
        for start in map(lafayette.deal, seeds)
    ]

    def verdicts(build: str, meet: Meet) -> pd.Series:
        say(f"--meet {meet or 'free'} after the build: {build}")
        positions = [game[build] for game in games if all(game.values())]
        run = lafayette.batch(
            [replace(position, rules=Rules(meet=meet)) for position in positions if position],
            out=options.runs / "heights" / f"{meet or 'free'}-{len(seeds)}-build-{build}",
            max_nodes=options.build_nodes,
            workers=options.workers,
        )
        return run.to_pandas().verdict

    rows = []
    for meet in BURYING:
        is_winnable = verdicts("none", meet) == "winnable"
        after = {build: verdicts(build, meet)[is_winnable] for build in BUILDS}
        rows.append({"meet": meet} | {build: Counter(found) for build, found in after.items()})
    return {"seeds": span(seeds), "max_nodes": options.build_nodes, "rows": rows}


TABLES = {"curve": curve, "policies": policies, "burying": burying}


def main(options: Options) -> None:
    if unknown := set(options.tables) - set(TABLES):
        raise lafayette.InputError(f"no table {min(unknown)!r}; choose from {', '.join(TABLES)}")
    for name in options.tables or TABLES:
        publish(options, f"heights/{name}.json", {"first_seed": FIRST_SEED} | TABLES[name](options))


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.add_argument("tables", nargs="*", metavar="TABLE", help="the tables to make")
    script.size("--top-deals", 100_000, 8, "seeds for heights 9 and 10")
    script.size("--policy-deals", 40_000, 8, "seeds for the fitted policies")
    script.size("--deals", 10_000, 8, "seeds for the other heights from 5 up")
    script.size("--low-deals", 1000, 8, "seeds for the heights below 5, and for meeting-point")
    script.size("--build-deals", 5000, 20, "seeds for burying")
    script.size("--max-nodes", 1_000_000, QUICK_NODES // 10, "nodes for each deal from height 8 up")
    script.size("--low-nodes", 50_000, QUICK_NODES // 10, "nodes for each deal below that")
    script.size("--build-nodes", 100_000, QUICK_NODES // 10, "nodes for each deal of burying")
    script.run(main)
