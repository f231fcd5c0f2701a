"""Fit the policies `best` and `visible`, which choose where each suit's foundations meet."""

import random
import tempfile
from collections.abc import Sequence
from functools import partial

import lafayette
from common import Experiment, Options, Record, remembered, say, seeds_from, span
from lafayette import Rules

SUITS = "CDHS"
HEIGHTS = (7, 8, 8, 9, 9, 9, 10, 10, 10, 11, 11, 12)
SCREENS = 3


def binding(trial: int) -> dict[str, int]:
    """The heights of one trial: random, and mostly near the top of the curve."""
    chance = random.Random(trial)
    return {suit: HEIGHTS[int(chance.random() * len(HEIGHTS))] for suit in SUITS}


def verdicts(seeds: Sequence[int], meet: dict[str, int] | None, options: Options) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        search = {"max_nodes": options.max_nodes, "workers": options.workers, "check": False}
        run = lafayette.batch(seeds, out=folder, rules=Rules(meet=meet), **search)
        return list(run.to_pandas().verdict)


def trials(seeds: range, options: Options) -> Record:
    """The winnable deals that some binding loses, each with its verdicts under other bindings."""
    first = seeds[0]
    screens = [verdicts(seeds, binding(first + trial), options) for trial in range(SCREENS)]
    rows = zip(seeds, verdicts(seeds, None, options), *screens, strict=True)
    touchy = [seed for seed, free, *bound in rows if free == "winnable" and "unwinnable" in bound]
    numbers = range(first + SCREENS, first + SCREENS + options.trials) if touchy else ()
    found = {number: verdicts(touchy, binding(number), options) for number in numbers}
    return {"seeds": touchy, "trials": [[binding(n), row] for n, row in found.items()]}


def main(options: Options) -> None:
    seeds = seeds_from(options.first_seed, options.deals)
    for start in range(0, len(seeds), 5000):
        chunk = seeds[start : start + 5000]
        name = f"{span(chunk)}-{options.trials}-{options.max_nodes}.json"
        say(f"Trying {span(chunk)}")
        remembered(options.runs / "fit-heights" / name, partial(trials, chunk, options))


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.size("--first-seed", 71_000_000, 71_000_000, "far from the seeds that are published")
    script.size("--deals", 50_000, 300, "deals to fit on")
    script.size("--trials", 16, 6, "bindings to try on each deal that one has lost")
    script.size("--max-nodes", 4000, 2000, "nodes for each search")
    script.run(main)
