"""What each rule is worth: tables of variants, each a sweep that is checked deal by deal.

Name the tables to make, or none for all. Each is written to rule-values/TABLE.json as soon as it
is whole. They share their runs, and a script that was stopped goes on from where it was.

  variants                          each switch and the draw, on many seeds
  passes, draw, reserve, columns    the rate against that number
  builds                            what a column takes
  path                              from Canfield to Lafayette, one rule at a time
"""

import sys
from itertools import pairwise
from pathlib import Path

import pandas as pd

import lafayette
from common import (
    FIRST_SEED,
    QUICK_NODES,
    RULE_RUNS,
    Experiment,
    Options,
    Record,
    publish,
    say,
    seeds_from,
    span,
)
from lafayette._store.sample import CombinedRuns
from lafayette._store.summary import compare

STANDARD: Record = {}
UP_ONLY: Record = {"up_only": True}
STRICTER: list[Record] = [
    {"worry_back": False},
    {"transfer": False},
    {"space_runs": False},
    {"whole_columns": True},
    UP_ONLY,
]
LOOSER: list[Record] = [{"any_space": True}, {"build": "any-suit"}]
PAIRED = {  # The name in a sweep's table, and that in a comparison of two runs.
    "difference": "difference",
    "difference_low": "low",
    "difference_high": "high",
    "gained": "only_a",
    "given_up": "only_b",
}
FIGURES = [
    *("rules", "deals", "winnable", "unwinnable", "unknown", "checked", "certified", "max_nodes"),
    *("low", "high", *PAIRED),
]


def each(rule: str, *values: object) -> list[Record]:
    return [{rule: value} for value in values]


PATH: dict[str, Record] = {
    "Canfield": {"game": "canfield-solvitaire"},
    "No card starts at home": {"up_only": True, "worry_back": False, "any_space": True},
    "Foundations build down too": {"worry_back": False, "any_space": True},
    "Cards may leave a foundation": {"any_space": True},
    "A space takes only a Seven: Lafayette": STANDARD,
}
# The first cell of each is the standard game, which the others are paired with.
TABLES = {
    "variants": [STANDARD, *each("draw", 1, 2, 4, 5), {"any_space": True}, *STRICTER],
    "passes": each("passes", None, 1, 2, 3, 4, 5),
    "draw": each("draw", 3, 1, 2, 4, 5, 6, 7),
    "reserve": each("reserve", 13, 4, 7, 10, 16, 19),
    "columns": each("columns", 4, 2, 3, 5, 6),
    "builds": each("build", "alternate", "any-suit", "same-suit"),
}


def swept(cells: list[Record], seeds: range, options: Options) -> list[Record]:
    table = lafayette.sweep(
        seeds,
        vary=[{rule: [value] for rule, value in cell.items()} for cell in cells],
        out=options.runs / RULE_RUNS,
        check=True,
        max_nodes=options.max_nodes,
        workers=options.workers,
    )
    rows: list[Record] = table[FIGURES].to_dict("records")  # type: ignore[assignment]
    first, *others = (CombinedRuns([Path(folder)], within=seeds) for folder in table.run)
    for row, run in zip(rows[1:], others, strict=True):
        if pd.isna(row["difference"]):  # The games lay out a shuffle differently: pair by seed.
            paired = compare(run, first)
            row.update({name: paired[field] for name, field in PAIRED.items()})
    return [{"settings": cell, **row} for cell, row in zip(cells, rows, strict=True)]


def path(seeds: range, options: Options) -> list[Record]:
    """Return the rows of the path. Each step is paired with the one before it."""
    steps = [swept(list(step), seeds, options) for step in pairwise(PATH.values())]
    rows = [steps[0][0], *(after for _, after in steps)]
    return [{"step": step, **row} for step, row in zip(PATH, rows, strict=True)]


def against_standard(name: str, seeds: range, options: Options) -> list[Record]:
    """Return a table's rows, and exit if one of them contradicts the standard game.

    A variant that only forbids moves can gain no deal, and one that only adds moves can lose none.
    """
    cells = TABLES[name]
    rows = swept([cell for cell in cells if cell != UP_ONLY], seeds, options)
    if UP_ONLY in cells:  # It costs more than all the others together.
        rows += swept([STANDARD, UP_ONLY], seeds[: options.up_only_deals], options)[1:]
    for row in rows:
        stricter = row["settings"] in STRICTER or "passes" in row["settings"]
        if (stricter and row["gained"]) or (row["settings"] in LOOSER and row["given_up"]):
            sys.exit(
                f"{row['rules']} contradicts the standard game. For the seeds, compare their "
                f"runs in {options.runs / RULE_RUNS} with lafayette stats --versus"
            )
    return rows


def main(options: Options) -> None:
    names = [*TABLES, "path"]
    if unknown := set(options.tables) - set(names):
        raise lafayette.InputError(f"no table {min(unknown)!r}; choose from {', '.join(names)}")
    for name in options.tables or names:
        say(f"Table: {name}")
        sizes = {"variants": options.variant_deals, "passes": options.passes_deals}
        seeds = seeds_from(FIRST_SEED, sizes.get(name, options.deals))
        rows = path(seeds, options) if name == "path" else against_standard(name, seeds, options)
        publish(options, f"rule-values/{name}.json", {"seeds": span(seeds), "cells": rows})


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.add_argument("tables", nargs="*", metavar="TABLE", help="the tables to make")
    script.size("--variant-deals", 100_000, 20, f"seeds for the variants, from {FIRST_SEED} on")
    script.size("--up-only-deals", 100_000, 20, "at most this many of them for --up-only")
    script.size("--passes-deals", 3000, 10, "seeds for the passes")
    script.size("--deals", 10_000, 10, "seeds for each other table")
    script.size("--max-nodes", 20_000_000, QUICK_NODES // 4, "nodes for each deal")
    script.run(main)
