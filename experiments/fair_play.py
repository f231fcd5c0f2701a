"""Bound the win rate of the best player who sees no hidden card, and measure each tip's worth.

Writes fair-play.json and tips.json. Every player's games are paired with the solver's verdicts on
the same seeds. It can be stopped and run again. Delete runs/fair-play after changing a player.
"""

import math
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import lafayette
from common import (
    QUICK_NODES,
    Experiment,
    Options,
    Record,
    publish,
    remembered,
    seeds_from,
    span,
)
from lafayette import Position, Rules

FIRST_SEED = 40_000_000  # No player was tuned on these.
THOUGHTFUL, STANDARD, THREE_PASSES = "thoughtful", Rules(), Rules(passes=3)
TIPS = range(1, 8)
TWINS = 36  # How many deals that look alike are compared, the real one included.
MOST_POSITIONS = 3000
TIMED_GAMES = 300


def played(options: Options, player: str, games: int, rules: Rules = STANDARD) -> lafayette.Run:
    """Return the run of a player, or of the solver, on the first `games` seeds."""
    name = f"{player}-{games}-passes-{rules.passes}" if rules.passes else f"{player}-{games}"
    how: Record = {"max_nodes": options.max_nodes} if player == THOUGHTFUL else {"player": player}
    seeds, out = seeds_from(FIRST_SEED, games), options.runs / "fair-play" / name
    return lafayette.batch(seeds, out=out, rules=rules, workers=options.workers, **how)


def rate(run: lafayette.Run) -> Record:
    stats = run.stats()
    return {"wins": stats.wins} | {key: stats[key] for key in ("deals", "unknown", "low", "high")}


def paired(run: lafayette.Run, other: lafayette.Run) -> Record:
    both = run.versus(other)
    return {key: both[key] for key in ("pairs", "only_a", "only_b", "difference", "low", "high")}


def bracket(options: Options, games: int, rules: Rules) -> Record:
    fair, solved = (played(options, player, games, rules) for player in ("fair", THOUGHTFUL))
    record = {"seeds": span(seeds_from(FIRST_SEED, games)), "fair": rate(fair)}
    return record | {THOUGHTFUL: rate(solved), "gap": paired(solved, fair)}


def cpu_a_game(games: int, rules: Rules) -> Record:
    lafayette.autoplay(lafayette.deal(1, rules))  # Loading the solver is no part of a game.
    started = time.process_time()
    lafayette.autoplay_seeds(seeds_from(FIRST_SEED, games), rules=rules, workers=1)
    return {"games": games, "seconds": round((time.process_time() - started) / games, 4)}


# Where the fair player loses, and which of those games any player would


def verdict(position: Position) -> str:
    return lafayette.solve(position, brief=True, max_nodes=200_000).verdict


def reveals(start: Position, moves: Sequence[str]) -> list[int]:
    """Return how many moves have been made when each card of the reserve turns up."""
    sizes = [len(position.reserve) for position in lafayette.Game(start, moves).positions]
    return [count for count in range(1, len(sizes)) if sizes[count] < sizes[count - 1]]


def post_mortem(seed: int) -> Record:
    """Find the reserve's size when a winnable deal was thrown away, and how avoidable that was."""
    start = lafayette.deal(seed)
    moves = lafayette.autoplay(start).moves
    counts, positions = reveals(start, moves), lafayette.Game(start, moves).positions
    kept = next((at for at, count in enumerate(counts) if is_lost(positions[count])), len(counts))
    forced = forced_share(start, moves[: counts[0]], seed) if counts and not kept else None
    return {"reserve": len(start.reserve) - kept, "forced": forced}


def is_lost(position: Position) -> bool:
    return verdict(position) == "unwinnable"


def forced_share(start: Position, plan: Sequence[str], seed: int) -> float | None:
    """Return the wins that the best first plan throws away, over those that this one does.

    Both are counted on *twins*: deals that differ only beneath the reserve's top card, and so get
    the same first plan from any player. Returns None if there are too many plans to try.
    """
    ends = first_ends(start)
    if ends is None:
        return None
    hidden, chance = list(start.reserve[:-1]), random.Random(seed)
    orders = [tuple(hidden)]
    orders += [tuple(sorted(hidden, key=lambda _: chance.random())) for _ in range(TWINS - 1)]
    orders = [
        order
        for order in orders
        if verdict(replace(start, reserve=(*order, start.reserve[-1]))) == "winnable"
    ]
    if tuple(hidden) not in orders:
        return None
    own = reduce(Position.play, plan, start)
    fatal = Counter[tuple[str, ...]]()
    fewest = thrown = sum(is_lost(replace(own, reserve=order)) for order in orders)
    for end in ends:
        lost = 0
        for order in sorted(orders, key=lambda order: -fatal[order]):
            if lost < fewest and is_lost(replace(end, reserve=order)):
                lost, fatal[order] = lost + 1, fatal[order] + 1
        fewest = min(fewest, lost)
    return fewest / thrown


def first_ends(start: Position) -> list[Position] | None:
    """List the positions in which the reserve's second card has just turned up, if they are few."""
    waiting, reached, ends = [start], {alike(start)}, list[Position]()
    for position in waiting:
        for after in card_moves(position):
            if alike(after) not in reached:
                reached.add(alike(after))
                (waiting if after.reserve == start.reserve else ends).append(after)
        if len(waiting) > MOST_POSITIONS:
            return None
    return ends


def alike(position: Position) -> tuple[Any, ...]:
    """Return a key that two positions share if they differ only in the order of the columns."""
    return frozenset(position.tableau), position.stock, position.waste, position.up, position.down


def card_moves(position: Position) -> Iterator[Position]:
    """Yield the position after each card move. Only a move from the waste comes after turns."""
    yield from (position.play(move) for move in position.legal_moves() if move.target)
    sizes = {len(position.waste)}
    while position.stock or position.waste:
        position = position.play("draw" if position.stock else "redeal")
        if len(position.waste) in sizes:
            break
        sizes.add(len(position.waste))
        for target in ("up", "down", *(f"t{n + 1}" for n in range(len(position.tableau)))):
            with suppress(lafayette.IllegalMoveError):
                yield position.play(f"w-{target}")


def losses(options: Options) -> Record:
    fair, solved = (played(options, name, options.games) for name in ("fair", THOUGHTFUL))
    deals = solved.to_pandas().merge(fair.to_pandas(), on="seed")
    given_up = deals.query("verdict == 'winnable' and not won").seed.tolist()
    folder = options.runs / "fair-play" / "losses"
    found = [remembered(folder / f"{seed}.json", partial(post_mortem, seed)) for seed in given_up]
    shares = [each["forced"] for each in found if each["forced"] is not None]
    forced = math.floor(sum(shares))
    low, high = lafayette.interval(forced, options.games - forced)
    by_reserve = Counter(each["reserve"] for each in found)
    return {
        "by_reserve": {str(size): by_reserve[size] for size in sorted(by_reserve, reverse=True)},
        "forced": {"examined": len(shares), "games": forced, "low": low, "high": high},
    }


def tips(options: Options) -> Record:
    def run(player: str) -> lafayette.Run:
        return played(options, player, options.tip_games)

    return {
        "seeds": span(seeds_from(FIRST_SEED, options.tip_games)),
        "players": {name: rate(run(name)) for name in ("greedy", "tips", "tips-with-memory")},
        "worth": {str(tip): paired(run("tips"), run(f"tips-without-{tip}")) for tip in TIPS},
        "memory": paired(run("tips-with-memory"), run("tips")),
    }


def main(options: Options) -> None:
    publish(options, "tips.json", tips(options))
    record = {"standard": bracket(options, options.games, STANDARD)}
    timed = partial(cpu_a_game, min(TIMED_GAMES, options.games), STANDARD)
    record["cpu"] = remembered(options.runs / "fair-play" / "cpu.json", timed)
    record["losses"] = losses(options)
    record["three_passes"] = bracket(options, options.three_pass_games, THREE_PASSES)
    publish(options, "fair-play.json", record)


def sized(experiment: Experiment) -> Experiment:
    """Add the options that set the sizes of the runs which grades.py also reads."""
    experiment.size("--games", 100_000, 20, "seeds for the fair player")
    experiment.size("--tip-games", 2000, 5, "seeds for each of the simple players")
    experiment.size("--max-nodes", 20_000_000, QUICK_NODES, "nodes for each deal")
    return experiment


if __name__ == "__main__":
    script = sized(Experiment(__doc__))
    script.size("--three-pass-games", 300, 1, "seeds for the fair player with three passes")
    script.run(main)
