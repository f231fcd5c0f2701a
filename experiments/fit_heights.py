"""Fit the policies `best` and `visible`, which choose where each suit's foundations meet.

Both give a suit the height that costs least: the square of its distance from a centre, and a cost
for each card that the height leaves blocked. The costs are fitted by coordinate descent, to the
deals that are won when bound to those heights. `_game/meeting.py` holds the result.
"""

import tempfile
from functools import partial

import numpy as np
from numpy.typing import NDArray

import lafayette
from common import Experiment, Options, Record, publish, remembered, say, seeds_from, span
from lafayette import Position, Rules

RANKS, SUITS = "A23456789TJQK", "CDHS"
HEIGHTS = np.arange(14)
PILES = ("first_turn", "two_turns", "reserve")

# The values that each cost may take, and where the descent starts.
COSTS = (0, 2, 4, 8, 16, 32, 64)
STEPS: Record = {"centre": (8.4, 8.9, 9.1, 9.6), **dict.fromkeys(PILES, COSTS)}
START: Record = {"centre": 8.9, **dict.fromkeys(PILES, 0)}
FITTED = {"visible": ("first_turn", "two_turns", "centre"), "best": ("reserve", *START)}
LEAST_GAIN = 1e-4  # Of the deals. A step that wins fewer more is noise, and is not taken.

Counts = NDArray[np.int64]


def blocked(position: Position) -> Counts:
    """For each pile, suit and height, the cards that lie over one that must go home before them."""
    drawn, columns = position.stock[::-1], sum(position.tableau, ())
    counts = np.zeros((len(PILES), len(SUITS), len(HEIGHTS)), np.int64)
    for pile, (cards, on_top) in enumerate(
        [(drawn[:3], ()), (drawn[:6], ()), (position.reserve, columns)]
    ):
        for place, (rank, suit) in enumerate(map(tuple, cards + on_top)):
            if deeper := [RANKS.index(card[0]) for card in cards[:place] if card[1] == suit]:
                own = RANKS.index(rank)
                goes_up = own < HEIGHTS
                counts[pile, SUITS.index(suit)] += np.where(
                    goes_up, min(deeper) < own, max(deeper) > own
                )
    return counts


def cheapest(costs: Record, counts: Counts) -> Counts:
    """Each suit's height, for one deal's counts or for those of many."""
    total = np.moveaxis(counts, -3, -1) @ [costs[pile] for pile in PILES]
    heights: Counts = (total + (HEIGHTS - costs["centre"]) ** 2).argmin(-1)
    return heights


def policy(costs: Record, position: Position) -> dict[str, int]:
    """With its costs filled in, this is a policy for `Rules(meet=...)`."""
    return dict(zip(SUITS, cheapest(costs, blocked(position)).tolist(), strict=True))


class Trials:
    """Counts the wins under any costs. A deal is solved again only for heights that are new."""

    def __init__(self, seeds: range, options: Options) -> None:
        self.seeds, self.options = seeds, options
        self.counts = np.array([blocked(lafayette.deal(seed)) for seed in seeds])
        self.is_won: dict[tuple[int, ...], bool] = {}

    def wins(self, costs: Record) -> int:
        heights = cheapest(costs, self.counts).tolist()
        games = [(seed, *row) for seed, row in zip(self.seeds, heights, strict=True)]
        if new := [game for game in games if game not in self.is_won]:
            with tempfile.TemporaryDirectory() as folder:
                run = lafayette.batch(
                    [seed for seed, *_ in new],
                    out=folder,
                    rules=Rules(meet=partial(policy, costs)),
                    max_nodes=self.options.max_nodes,
                    workers=self.options.workers,
                    check=False,
                )
                self.is_won.update(zip(new, run.to_pandas().verdict == "winnable", strict=True))
        return sum(self.is_won[game] for game in games)


def descend(trials: Trials, costs: Record, names: tuple[str, ...]) -> Record:
    """Move one cost at a time, by up to two steps, for as long as that wins more deals."""
    wins, before = trials.wins(costs), None
    while costs != before:
        before = costs
        for name in names:
            at = STEPS[name].index(costs[name])
            for value in STEPS[name][max(at - 2, 0) : at + 3]:
                found = trials.wins(costs | {name: value})
                if found > wins + LEAST_GAIN * len(trials.seeds):
                    costs, wins = costs | {name: value}, found
                    say(f"{wins:,} wins with {costs}")
    return {"costs": costs, "wins": wins}


def fit(seeds: range, options: Options) -> Record:
    """`best` starts from where `visible` ends."""
    trials, costs, found = Trials(seeds, options), START, {}
    for name, free in FITTED.items():
        found[name] = descend(trials, costs, free)
        costs = found[name]["costs"]
    return found


def main(options: Options) -> None:
    seeds = seeds_from(options.first_seed, options.deals)
    path = options.runs / "fit-heights" / f"{span(seeds)}-{options.max_nodes}.json"
    policies = remembered(path, partial(fit, seeds, options))
    record = {"seeds": span(seeds), "max_nodes": options.max_nodes, "policies": policies}
    publish(options, "fitted-heights.json", record)


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.size("--first-seed", 71_000_000, 71_000_000, "far from the seeds that judge the result")
    script.size("--deals", 30_000, 30, "deals to fit on")
    script.size("--max-nodes", 20_000, 1000, "nodes for each search")
    script.run(main)
