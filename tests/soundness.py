"""The long soundness run: no refuter may refute a state on a winning line.

Under each of many mixes of rules, it solves a block of seeds, replays the wins of the hardest,
and puts every state on those lines to every refuter. It also checks that the relaxed games can
follow the start of a win and random play after it. Any failure ends it with status 1.
"""

import argparse
import random
import sys
from collections import Counter

import numpy as np

from lafayette import Position, deal
from lafayette._engine.flags import LOST, OPEN, WON, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.position import cards_left
from soundness_checks import (
    REFUTERS,
    check_projection,
    random_rules,
    random_walk,
    refuter_verdicts,
    states_along,
)

FLAGS = SearchFlags(max_nodes=20_000)
NODES_A_REFUTER = 1024
FEWEST_CARDS = 9  # With fewer left, a state would only pad the count.
BLOCK, HARDEST = 120, 24


def hardest_wins(searcher: Searcher, seeds: range) -> list[int]:
    outcomes = np.concatenate(list(searcher.decide(seeds)))
    by_effort = np.argsort(-outcomes["nodes"], kind="stable")
    return [seeds[index] for index in by_effort if outcomes["verdict"][index] == WON][:HARDEST]


def check_line(searcher: Searcher, start: Position, tally: Counter[str]) -> list[Position]:
    line = states_along(start, searcher.solve(start).moves)
    states = [state for state in line if cards_left(state) >= FEWEST_CARDS]
    verdicts = refuter_verdicts(searcher, states, NODES_A_REFUTER)
    for index, refuter in np.argwhere(verdicts == LOST):
        sys.exit(f"UNSOUND: {REFUTERS[refuter]} refutes\n{states[index]}\non a line from\n{start}")
    tally["winning lines"] += 1
    tally["states"] += len(states)
    tally["states with 20 or more cards in the stock"] += sum(
        len(state.stock) + len(state.waste) >= 20 for state in states
    )
    tally["calls of a refuter"] += verdicts.size
    tally["calls that ran out of nodes"] += int((verdicts == OPEN).sum())
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--states", type=int, default=1_000_000, help="how many to check")
    parser.add_argument("--seed", type=int, default=0, help="for the rules, deals and walks")
    options = parser.parse_args()

    rng, tally = random.Random(options.seed), Counter[str]()
    while tally["states"] < options.states:
        searcher, first = Searcher(random_rules(rng), FLAGS), rng.randrange(10**9, 10**12)
        lines = [
            check_line(searcher, deal(seed, searcher.rules), tally)
            for seed in hardest_wins(searcher, range(first, first + BLOCK))
        ]
        for line in lines[:1]:
            turn_off = rng.randrange(len(line))
            walk = [*line[:turn_off], *random_walk(line[turn_off], rng, 12)]
            tally["moves projected"] += check_projection(walk, rng.randrange(20), rng.randrange(6))
    for name, count in tally.items():
        print(f"{count:>12,} {name}")
    print(f"{0:>12} refuted")


if __name__ == "__main__":
    main()
