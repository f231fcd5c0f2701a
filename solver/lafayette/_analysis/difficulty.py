"""A position's grade: how its obstacles rank among those of random deals. No search is involved."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul

from lafayette._engine.features import count_features
from lafayette._engine.searcher import Deals
from lafayette._game.deals import FIRST_STRONG_SEED, deal
from lafayette._game.position import Position
from lafayette._game.rules import Rules

SAMPLE = range(FIRST_STRONG_SEED, FIRST_STRONG_SEED + 1000)
GRADES = {"easy": 0, "medium": 50, "hard": 80, "very hard": 95}  # The percentile where each starts.
_NAMES, _STARTS = list(GRADES), list(GRADES.values())

# Hundredths of the log odds of a loss, as in experiments/grades.py. A change regrades every deal.
# Cards without a move are counted, not those with one, so that a game eases as it empties.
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
    """``easy``, ``medium``, ``hard`` or ``very hard``."""
    points: int
    """A weighted sum of the position's features."""
    sample: int = len(SAMPLE)
    """How many random deals under the same rules it is ranked among."""


def difficulty(position: Position) -> Difficulty:
    """Return the position's grade among deals under the same rules."""
    [points] = _points([position], position.rules)
    percentile = _percentile(_sample_points(position.rules), points)
    return Difficulty(percentile, grade_of(percentile), points)


def percentiles(deals: Deals, rules: Rules) -> list[float]:
    """Return the percentile that `difficulty` gives each of these seeds or positions."""
    if not isinstance(rules.meet, str):
        sample = _sample_points(rules)
        return [_percentile(sample, points) for points in _points(deals, rules)]
    # A policy gives each deal its own heights, and so its own rules and sample.
    positions = [each if isinstance(each, Position) else deal(each, rules) for each in deals]
    return [
        _percentile(_sample_points(position.rules), points)
        for position, points in zip(positions, _points(positions, rules), strict=True)
    ]


def grade_of(percentile: float) -> str:
    """Return the name of the grade that a percentile falls in."""
    return _NAMES[bisect_right(_STARTS, percentile) - 1]


def _percentile(sample: Sequence[int], points: int) -> float:
    return 100 * bisect_left(sample, points) / len(sample)


def _points(deals: Deals, rules: Rules) -> list[int]:
    rows = zip(*count_features(deals, rules, _POINTS).values(), strict=True)
    weights = list(_POINTS.values())
    return [sum(map(mul, weights, row)) for row in rows]


@lru_cache(maxsize=2**12)
def _sample_points(rules: Rules) -> Sequence[int]:
    return array("i", sorted(_points(SAMPLE, rules)))
