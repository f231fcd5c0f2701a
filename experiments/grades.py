"""How often players who cannot see hidden cards win the deals of each grade.

Writes grades.json, with the fit that the grade's points come from. The games are on other seeds,
and each grade gets as many, since the hard ones are rare.
"""

from functools import partial

import numpy as np

import lafayette
from common import QUICK_NODES, Experiment, Options, Record, publish, remembered, seeds_from, span
from loss_features import labelled, logistic_weights

FIRST_FITTED, FIRST_PLAYED = 50_000_000, 60_000_000
GRADES = ("easy", "medium", "hard", "very hard")
PLAYERS = ("fair", "greedy")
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


def play(grade: str, options: Options) -> Record:
    seeds = lafayette.find(
        range(FIRST_PLAYED, 10**9), f"grade == '{grade}'", limit=options.games
    ).seed
    not_won = lafayette.find(seeds, "verdict != 'winnable'", max_nodes=options.max_nodes)
    record = {"games": len(seeds), "winnable": len(seeds) - len(not_won)}
    record["undecided"] = int((not_won.verdict == "unknown").sum())
    for player in PLAYERS:
        series = lafayette.autoplay_seeds(seeds, player=player, workers=options.workers)
        record[player] = series.wins
    return record


def main(options: Options) -> None:
    folder = options.runs / "grades"
    grades = {
        grade: remembered(folder / f"{grade}-{options.games}.json", partial(play, grade, options))
        for grade in GRADES
    }
    record = {"fit": fit(options), "first_seed": FIRST_PLAYED, "grades": grades}
    publish(options, "grades.json", record)


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.size("--deals", 40_000, 500, "seeds to fit the points on")
    script.size("--games", 500, 2, "deals of each grade")
    script.size("--max-nodes", 1_000_000, QUICK_NODES, "nodes for each deal")
    script.run(main)
