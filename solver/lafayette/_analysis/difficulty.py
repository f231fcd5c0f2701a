"""A position's grade: how its obstacles rank among those of random deals. No search has a part."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache

from lafayette._analysis.features import first_pass, free_cards, traits
from lafayette._game.deals import FIRST_STRONG_SEED, deal
from lafayette._game.position import Position
from lafayette._game.rules import Rules

SAMPLE = range(FIRST_STRONG_SEED, FIRST_STRONG_SEED + 1000)
GRADES = {"easy": 0, "medium": 50, "hard": 80, "very hard": 95}  # From which percentile on.

# Hundredths of the log odds of a loss, as in experiments/grades.py. A change regrades every deal.
_POINTS = {
    "first_turn_blocks": 147,
    "idle_openers": 79,
    "first_pass_wait": 33,
    "idle_in_first_pass": 19,
    "reserve_blocks": 11,
    "tableau_distance": 6,
    "reserve_top_distance": 6,
    "kings_reserve_depth": 2,
    "aces_reserve_depth": 1,
}


@dataclass(frozen=True)
class Difficulty:
    """A grade, which measures the risk that a deal cannot be won, not how hard a win is to find."""

    percentile: float
    """The percentage of the sample that has fewer points."""
    grade: str
    points: int
    sample: int = len(SAMPLE)


def difficulty(position: Position) -> Difficulty:
    """The position's grade among deals under the same rules."""
    points = _points(position)
    percentile = 100 * bisect_left(_sample_points(position.rules), points) / len(SAMPLE)
    grade = [grade for grade, least in GRADES.items() if percentile >= least][-1]
    return Difficulty(percentile, grade, points)


def _points(position: Position) -> int:
    """Cards without a move are counted, not those with one, so that a game eases as it empties."""
    counts = traits(position)
    counts["idle_openers"] = len(free_cards(position)) - counts["opening_plays"]
    counts["idle_in_first_pass"] = len(first_pass(position)) - counts["first_pass_playable"]
    return sum(points * counts[name] for name, points in _POINTS.items())


@lru_cache(maxsize=64)
def _sample_points(rules: Rules) -> list[int]:
    return sorted(_points(deal(seed, rules)) for seed in SAMPLE)
