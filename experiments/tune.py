"""Fit the numbers that steer the searches, for unlimited or for limited passes, and print them.

    python experiments/tune.py unlimited --seconds 300

Each trial moves every number a step up or down at random, and times the same few deals under that
setting and under its opposite. All then move a little towards the quicker one. This is SPSA.
"""

import argparse
import itertools
import math
import random
import time

from lafayette import Rules
from lafayette._engine.flags import OPEN, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._engine.tuning import TUNABLES, set_values

FIRST_SEED = 200_000_000  # Beyond the seeds of every published figure.
BUDGET = 60_000
UNDECIDED_SECONDS = 0.1  # What a deal is taken to cost beyond the budget.
# For each column of the table of tunables: rules, with as many deals as take about 15 ms.
WORK = {
    "unlimited": [
        (Rules(), 400),
        (Rules(game="canfield-solvitaire"), 24),
        (Rules(game="canfield-pysolfc"), 4),
        (Rules(up_only=True), 8),
        (Rules(meet=9), 12),
        (Rules(draw=5), 30),
        (Rules(whole_columns=True), 30),
    ],
    "limited": [
        (Rules(passes=2), 2),
        (Rules(passes=3), 2),
        (Rules(passes=5), 6),
        (Rules(passes=8), 12),
        (Rules(game="rainfall"), 1),
        (Rules(game="storehouse"), 4),
    ],
}
RATE, PULL = 0.05, 0.0005  # In steps: towards the quicker setting, and back towards the start.


def seconds(searcher: Searcher, values: dict[str, float], seeds: range) -> float:
    """Return the CPU time of these deals, checked. A fraction is rounded up or down at random."""
    whole = {n: max(math.floor(v + random.random()), TUNABLES[n].least) for n, v in values.items()}
    set_values(searcher.workspace.tuning, whole)
    start = time.thread_time()
    undecided = sum((some["verdict"] == OPEN).sum() for some in searcher.decide(seeds, check=True))
    return time.thread_time() - start + UNDECIDED_SECONDS * int(undecided)


def fitted(column: str, budget: float, first: int) -> dict[str, int]:
    """Return the mean values over the second half of the trials."""
    searchers = [(Searcher(r, SearchFlags(max_nodes=BUDGET)), count) for r, count in WORK[column]]
    start = {name: float(getattr(row, column)) for name, row in TUNABLES.items()}
    # A stage that is switched off stays off.
    steps = {n: row.step * (start[n] != 0 or row.least != 0) for n, row in TUNABLES.items()}
    values, history, spread = dict(start), list[dict[str, float]](), 0.02
    for searcher, count in itertools.cycle(searchers):
        if history and time.thread_time() > budget:
            break
        seeds, first = range(first, first + count), first + count
        shift = {name: random.choice((-step, step)) for name, step in steps.items()}
        up, down = (
            seconds(searcher, {n: values[n] + sign * shift[n] for n in values}, seeds)
            for sign in (1, -1)
        )
        slower = (up - down) / math.sqrt(up + down)  # So that one hard deal does not decide all.
        spread += (abs(slower) - spread) / 200
        push = RATE * max(-3, min(slower / spread, 3))
        for name, value in values.items():
            moved = value - push * shift[name] + PULL * (start[name] - value)
            values[name] = max(moved, TUNABLES[name].least)
        history.append(dict(values))
    late = history[len(history) // 2 :]
    return {name: round(sum(each[name] for each in late) / len(late)) for name in values}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("column", choices=WORK)
    parser.add_argument("--seconds", type=float, default=300, help="of CPU")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    print(fitted(options.column, options.seconds, options.first_seed))
