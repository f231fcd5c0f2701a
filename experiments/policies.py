"""Up or down: what each policy costs, how often the choice matters, and where suits meet."""

import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, pairwise

import lafayette
from common import (
    QUICK_NODES,
    Experiment,
    Options,
    Record,
    publish,
    remembered,
    say,
    seeds_from,
    span,
)
from lafayette import Position

SUITS = "CDHS"
SIDES = ("up", "down")
OUTCOMES = ("both", "only_up", "only_down", "neither", "undecided")
STAGE_CARDS = 13
CHUNK = 1000

Measure = Callable[[str, range, int], Record]


def effort(policy: str, seeds: range, max_nodes: int) -> Record:
    """A new folder each time, since the CPU of a resumed run is that of its remainder."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        run = lafayette.batch(seeds, out=folder, policy=policy, max_nodes=max_nodes, workers=1)
        seconds = time.process_time() - start
        stats, wins = run.stats(), run.to_pandas().query("verdict == 'winnable'")
    return {
        **{verdict: stats[verdict] for verdict in ("winnable", "unwinnable", "unknown")},
        "first_try": int((wins.method == "first-try").sum()),
        "median_nodes": float(wins.nodes.median()),
        "p90_nodes": float(wins.nodes.quantile(0.9)),
        "mean_nodes": float(wins.nodes.mean()),
        "cpu_seconds": seconds,
    }


def meetings(policy: str, seeds: range, max_nodes: int) -> Record:
    """For each suit, how often each rank, Ace to King, is its last card home."""
    counts = {suit: [0] * 13 for suit in SUITS}
    for _, line in _wins(seeds, policy, max_nodes):
        for suit, rank in _last_home(line).items():
            counts[suit][rank] += 1
    return counts


def choices(policy: str, seeds: range, max_nodes: int) -> Record:
    """One random position of each win that offers both ways, counted by outcome and stage."""
    counts: dict[str, Counter[str]] = {outcome: Counter() for outcome in OUTCOMES}
    for seed, line in _wins(seeds, policy, max_nodes):
        random.Random(seed).shuffle(line)
        for position in line:
            offers = _offers(position)
            if all(offers):
                stage = sum(position.up + position.down) // STAGE_CARDS
                counts[_outcome(*(_any_wins(side, max_nodes) for side in offers))][str(stage)] += 1
                break
    return counts


def _wins(seeds: range, policy: str, max_nodes: int) -> Iterator[tuple[int, list[Position]]]:
    """Each won seed, with the positions along the policy's own, unshortened win."""
    for seed in seeds:
        start = lafayette.deal(seed)
        result = lafayette.solve(start, policy=policy, max_nodes=max_nodes, brief=True)
        if result.verdict == "winnable":
            yield seed, list(accumulate(result.moves, Position.play, initial=start))


def _last_home(line: list[Position]) -> dict[str, int]:
    """For each suit that the line finishes, the height of the card that does.

    >>> start = Position((), (("5H",), ("6H",), ("9S",), ()), (), (), (13, 13, 4, 8), (0, 0, 7, 4))
    >>> moves = ["t2-down", "t1-down", "t3-up", "upS-down"]
    >>> _last_home(list(accumulate(moves, Position.play, initial=start)))
    {'H': 4, 'S': 8}
    """
    ranks = {}
    for before, after in pairwise(line):
        for index, suit in enumerate(SUITS):
            if _home(before, index) < _home(after, index) == 13:
                ranks[suit] = before.up[index]
    return ranks


def _home(position: Position, suit: int) -> int:
    return position.up[suit] + position.down[suit]


def _offers(position: Position) -> list[list[Position]]:
    """Where the up moves lead, and the down moves. A suit's last card is no choice.

    >>> start = Position((), (("5H",), ("6H",), ("9S",), ()), (), (), (13, 13, 4, 8), (0, 0, 7, 4))
    >>> _offers(start) == [[start.play("t1-up")], [start.play("t2-down")]]
    True
    """
    offers: dict[str, list[Position]] = {side: [] for side in SIDES}
    for move in position.legal_moves():
        source, _, target = move.partition("-")
        if target in SIDES and not source.startswith(SIDES):
            after = position.play(move)
            if all(_home(after, suit) < 13 or _home(position, suit) == 13 for suit in range(4)):
                offers[target].append(after)
    return list(offers.values())


def _any_wins(positions: list[Position], max_nodes: int) -> bool | None:
    verdicts = {lafayette.solve(p, max_nodes=max_nodes, brief=True).verdict for p in positions}
    return True if "winnable" in verdicts else None if "unknown" in verdicts else False


def _outcome(up: bool | None, down: bool | None) -> str:
    if up is None or down is None:
        return "undecided"
    return "both" if up and down else "only_up" if up else "only_down" if down else "neither"


def _default_policy() -> str:
    """One node wins no deal, so this also loads every stage, and no policy's CPU includes that."""
    with tempfile.TemporaryDirectory() as folder:
        return str(lafayette.batch([1], out=folder, max_nodes=1).stats().search["policy"])


def _by_stage(chunks: list[Record]) -> list[Record]:
    return [
        {
            "cards_home": f"{stage * STAGE_CARDS} to {(stage + 1) * STAGE_CARDS - 1}",
            **{name: sum(chunk[name].get(str(stage), 0) for chunk in chunks) for name in OUTCOMES},
        }
        for stage in range(52 // STAGE_CARDS)
    ]


def main(options: Options) -> None:
    def measured(measure: Measure, policy: str, seeds: range) -> Record:
        name = f"{measure.__name__}-{policy}-{span(seeds)}-{options.max_nodes}"
        say(f"Measuring {name}")
        work = partial(measure, policy, seeds, options.max_nodes)
        return remembered(options.runs / "policies" / f"{name}.json", work)

    default = _default_policy()
    timed, met, chosen = (
        seeds_from(options.first_seed, deals)
        for deals in (options.deals, options.meeting_deals, options.choice_deals)
    )
    chunks = [chosen[start : start + CHUNK] for start in range(0, len(chosen), CHUNK)]
    record = {
        "default": default,
        "max_nodes": options.max_nodes,
        "effort_seeds": span(timed),
        "effort": {policy: measured(effort, policy, timed) for policy in lafayette.POLICIES},
        "meeting_seeds": span(met),
        "meetings": {policy: measured(meetings, policy, met) for policy in lafayette.POLICIES},
        "choice_seeds": span(chosen),
        "choices": _by_stage([measured(choices, default, chunk) for chunk in chunks]),
    }
    publish(options, "policies.json", record)


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.size("--first-seed", 50_000_000, 50_000_000, "far from the seeds used for tuning")
    script.size("--deals", 100_000, 100, "deals on which each policy is timed")
    script.size("--meeting-deals", 2000, 20, "deals whose wins give the meeting points")
    script.size("--choice-deals", 10_000, 40, "deals that give one up-or-down choice each")
    script.size("--max-nodes", 1_000_000, QUICK_NODES // 4, "nodes for each search")
    script.run(main)
