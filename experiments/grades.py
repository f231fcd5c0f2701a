"""Measures how often deals of each grade are winnable, and how often the fair player wins them.

Writes grades.json, which also has the fit that the grade's points come from. The games are those
of fair_play.py, on other seeds than the fit.
"""

import numpy as np
import pandas as pd

import lafayette
from common import Experiment, Options, Record, publish, seeds_from, span
from fair_play import FIRST_SEED, THOUGHTFUL, played, sized
from loss_features import labelled, logistic_weights

FIRST_FITTED = 50_000_000
HARDEST = 100  # Winnable deals, by the nodes that they took.
FEATURES = [
    "first_turn_blocks",
    "opening_plays",
    "first_pass_wait",
    "first_pass_playable",
    "reserve_blocks",
    "tableau_distance",
    "reserve_top_distance",
    "kings_reserve_depth",
    "aces_reserve_depth",
]


def fit(options: Options) -> Record:
    seeds = seeds_from(FIRST_FITTED, options.deals)
    deals = labelled(seeds, "grades", options)
    inputs = np.column_stack([np.ones(len(deals)), deals[FEATURES]])
    weights = logistic_weights(inputs, deals.lost.to_numpy(float))[1:]
    points = {name: round(100 * weight, 1) for name, weight in zip(FEATURES, weights, strict=True)}
    return {"seeds": span(seeds), "points": points}


def graded_games(options: Options) -> pd.DataFrame:
    """Return each seed's verdict, nodes and grade, and whether the fair player won it."""
    fair, solved = (played(options, name, options.games) for name in ("fair", THOUGHTFUL))
    seeds = seeds_from(FIRST_SEED, options.games)
    grades = lafayette.find(seeds, show="grade", workers=options.workers)
    return solved.to_pandas().merge(fair.to_pandas(), on="seed").merge(grades, on="seed")


def counts(deals: pd.DataFrame) -> Record:
    verdicts = {name: int((deals.verdict == name).sum()) for name in ("winnable", "unknown")}
    return {"deals": len(deals), **verdicts, "fair": int(deals.won.sum())}


def main(options: Options) -> None:
    deals = graded_games(options)
    hardest = deals[deals.verdict == "winnable"].nlargest(HARDEST, "nodes")
    record = {
        "fit": fit(options),
        "seeds": span(seeds_from(FIRST_SEED, options.games)),
        "grades": {grade: counts(rows) for grade, rows in deals.groupby("grade", observed=True)},
        "most_nodes": counts(hardest) | {"easy": int((hardest.grade == "easy").sum())},
    }
    publish(options, "grades.json", record)


if __name__ == "__main__":
    script = sized(Experiment(__doc__))
    script.size("--deals", 40_000, 500, "seeds to fit the points on")
    script.run(main)
