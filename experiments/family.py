"""The win rate of each game of the Canfield family, and the mean best score of Casino Canfield.

Name the jobs to do, or none for all. A job is a game or `score`, and may have its own number of
deals and its own node budget: `rainbow:300:1000000`, `acme:50000`, `rainfall::2000000`.

Every win is replayed and every loss is certified. family.json is written after each job, and
includes the jobs of earlier commands. A script that was stopped goes on from where it was.

With --seconds, a job takes its seeds in order, in steps, and begins no step after that time. A step
that has begun is always finished, so the limit never drops a deal for being hard.
"""

import time
from collections.abc import Iterator
from math import sqrt
from statistics import NormalDist, fmean, stdev
from typing import NamedTuple

import lafayette
from common import (
    FAMILY,
    FIRST_SEED,
    QUICK_NODES,
    RULE_RUNS,
    Experiment,
    Options,
    Record,
    count,
    publish,
    read_json,
    remembered,
    say,
    seeds_from,
    span,
    write_json,
)
from lafayette import Rules

SCORE, SCORED_GAME = "score", "casino-canfield"
FIGURES = ("seeds", "deals", "winnable", "unwinnable", "unknown", "low", "high")
FIRST_STEP = 50
SCORES_A_FILE = 250


class Job(NamedTuple):
    name: str
    deals: int
    max_nodes: int


def parse_job(text: str, options: Options) -> Job:
    name, _, sizes = text.partition(":")
    if name not in (*FAMILY, SCORE):
        raise lafayette.InputError(f"no job {name!r}; choose from {', '.join(FAMILY)}, {SCORE}")
    deals, _, max_nodes = sizes.partition(":")
    default_deals = options.score_deals if name == SCORE else options.deals
    try:
        return Job(
            name,
            count(deals) if deals else default_deals,
            count(max_nodes) if max_nodes else options.max_nodes,
        )
    except ValueError:
        raise lafayette.InputError(f"give a job as NAME:DEALS:NODES, not {text!r}") from None


def sizes_within(seconds: int | None, done: int, most: int) -> Iterator[int]:
    """Yield growing numbers of deals, each of which the caller reaches before it asks again.

    A step is sized to use half of the time that is left, at the speed so far.

    >>> list(sizes_within(None, 0, 700)), list(sizes_within(1000, 0, 700))
    ([700], [50, 200, 700])
    """
    if seconds is None:
        yield most
        return
    began, size = time.monotonic(), min(done + FIRST_STEP, most)
    yield size
    while size < most and time.monotonic() - began < seconds:
        spent = time.monotonic() - began
        affordable = int((size - done) * (seconds - spent) / (2 * spent))
        size = min(size + max(affordable, FIRST_STEP), 4 * size, most)
        yield size


def win_rate(job: Job, options: Options) -> Record:
    folder = options.runs / RULE_RUNS / job.name
    done = lafayette.open_run(folder).stats().deals if (folder / "manifest.json").exists() else 0
    for deals in sizes_within(options.seconds, done, job.deals):
        run = lafayette.batch(
            seeds_from(FIRST_SEED, deals),
            out=folder,
            rules=Rules(game=job.name),
            max_nodes=job.max_nodes,
            workers=options.workers,
        )
    stats, rows = run.stats(), run.to_pandas()
    # Earlier commands may have had other budgets. The one that counts is the undecided deals'.
    undecided = rows.max_nodes[rows.verdict == "unknown"]
    budget = undecided.min() if stats.unknown else rows.max_nodes.max()
    return {name: stats[name] for name in FIGURES} | {"max_nodes": int(budget)}


def best_scores(seeds: range, job: Job, options: Options) -> Record:
    def measure() -> Record:
        rows = lafayette.find(
            seeds,
            show=["most_home", "most_home_proved"],
            rules=Rules(game=SCORED_GAME),
            max_nodes=job.max_nodes,
            workers=options.workers,
        )
        return {"scores": rows.most_home.tolist(), "proved": int(rows.most_home_proved.sum())}

    return remembered(options.runs / "scores" / f"{span(seeds)}-{job.max_nodes}.json", measure)


def mean_score(job: Job, options: Options) -> Record:
    """Return the mean of the best scores found, with its normal 95 % interval."""
    seeds, began = seeds_from(FIRST_SEED, job.deals), time.monotonic()
    scores, proved = list[int](), 0
    for start in range(0, job.deals, SCORES_A_FILE):
        found = best_scores(seeds[start : start + SCORES_A_FILE], job, options)
        scores += found["scores"]
        proved += found["proved"]
        if options.seconds and time.monotonic() - began >= options.seconds:
            break
    if len(scores) < 2:
        raise lafayette.InputError("the interval of a mean needs two deals or more")
    mean, margin = fmean(scores), NormalDist().inv_cdf(0.975) * stdev(scores) / sqrt(len(scores))
    return {
        "game": SCORED_GAME,
        "seeds": span(seeds[: len(scores)]),
        "deals": len(scores),
        "mean": mean,
        "low": mean - margin,
        "high": mean + margin,
        "proved": proved,
        "max_nodes": job.max_nodes,
    }


def main(options: Options) -> None:
    jobs = [parse_job(text, options) for text in options.jobs or (*FAMILY, SCORE)]
    files = {name: options.runs / "family" / f"{name}.json" for name in (*FAMILY, SCORE)}
    for job in jobs:
        record = mean_score(job, options) if job.name == SCORE else win_rate(job, options)
        write_json(files[job.name], record)
        say(f"{job.name}: {record}")
        games = {name: read_json(file) for name, file in files.items() if file.exists()}
        score = {SCORE: games.pop(SCORE)} if SCORE in games else {}
        publish(options, "family.json", {"games": games} | score)


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.add_argument(
        "jobs", nargs="*", metavar="JOB", help="NAME, NAME:DEALS or NAME:DEALS:NODES"
    )
    script.size("--deals", 10_000, 10, f"seeds for each game, from {FIRST_SEED} on")
    script.size("--score-deals", 2000, 4, "seeds for the score")
    script.size("--max-nodes", 20_000_000, QUICK_NODES // 4, "nodes for each deal")
    script.add_argument("--seconds", type=count, metavar="N", help="the time for each job")
    script.run(main)
