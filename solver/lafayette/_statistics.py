"""Confidence intervals: for a win rate, and for paired differences in rate and in effort."""

import math
from numbers import Integral, Real
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from lafayette._errors import InputError, quoted

if TYPE_CHECKING:
    from numpy.typing import NDArray

CONFIDENCE = 0.95


def valid_confidence(confidence: object) -> float:
    if not isinstance(confidence, Real) or not 0 < float(confidence) < 1:
        raise InputError(
            f"confidence is a number between 0 and 1, such as 0.99 for 99 %, "
            f"not {quoted(confidence)}"
        )
    return float(confidence)


def interval(
    winnable: int, unwinnable: int, unknown: int = 0, confidence: float = CONFIDENCE
) -> tuple[float, float]:
    """Return the Wilson interval for the share of winnable deals, as fractions of 1.

    The low end counts every undecided deal as lost, and the high end counts it as won.
    """
    for count in (winnable, unwinnable, unknown):
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"a count of deals is a whole number from 0 up, not {quoted(count)}")
    deals = int(winnable) + int(unwinnable) + int(unknown)
    low = wilson_low(int(winnable), deals, confidence)
    return low, 1 - wilson_low(int(unwinnable), deals, confidence)


def wilson_low(hits: float, trials: int, confidence: float) -> float:
    """Return the low end of Wilson's score interval for hits / trials."""
    z = _z_score(confidence)
    if hits == 0:
        return 0.0
    spread = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2)


def tango_low(ahead: int, behind: int, pairs: int, confidence: float = CONFIDENCE) -> float:
    """Return the low end of Tango's score interval for (ahead - behind) / pairs."""
    z = _z_score(confidence)

    def rejected(difference: float) -> bool:
        # The likeliest share of pairs that are behind, given this difference, solves a quadratic.
        linear = (2 * pairs - ahead + behind) * difference - ahead - behind
        spread = difference * (1 - difference)
        root = math.sqrt(max(linear**2 + 8 * pairs * behind * spread, 0))
        variance = pairs * (2 * (root - linear) / (4 * pairs) + spread)
        return ahead - behind - pairs * difference > z * math.sqrt(max(variance, 0))

    outside, inside = -1.0, (ahead - behind) / pairs
    for _ in range(100):
        middle = (outside + inside) / 2
        outside, inside = (middle, inside) if rejected(middle) else (outside, middle)
    return outside


def lead_of(undecided: int, deals: int, low: float, high: float) -> str:
    """Return which figure to report first: the ``"rate"``, or else its interval, ``"range"``.

    The rate says little if undecided deals make up over half of the interval's width.
    """
    return "range" if undecided > deals * (high - low) / 2 else "rate"


class PairedEffort:
    """Compares the node counts of two searches on the same deals, a block of deals at a time.

    A few hard deals take most of the nodes, so the mean difference has a wide and rough interval.
    The geometric mean of the ratio, which tells of the typical deal, is given beside it.
    """

    def __init__(self) -> None:
        self._pairs = 0
        self._nodes = [0, 0]
        self._squares = self._logs = self._log_squares = 0.0

    def add(self, a: "NDArray[Any]", b: "NDArray[Any]") -> None:
        import numpy as np

        logs = np.log(np.maximum(a, 1) / np.maximum(b, 1))
        self._pairs += len(a)
        self._nodes = [self._nodes[0] + int(a.sum()), self._nodes[1] + int(b.sum())]
        self._squares += float(((a.astype(float) - b) ** 2).sum())
        self._logs += float(logs.sum())
        self._log_squares += float((logs**2).sum())

    def fields(self, confidence: float = CONFIDENCE) -> dict[str, float | None]:
        """Return the mean nodes `a` and `b`, and their `difference` and `ratio` with intervals."""
        pairs, (a, b) = self._pairs, self._nodes
        low, high = _mean_interval(pairs, a - b, self._squares, confidence)
        logs = self._logs / pairs, *_mean_interval(pairs, self._logs, self._log_squares, confidence)
        ratios = (None if log is None else math.exp(min(log, 700)) for log in logs)
        return {
            **{"a": a / pairs, "b": b / pairs},
            **{"difference": (a - b) / pairs, "low": low, "high": high},
            **dict(zip(("ratio", "ratio_low", "ratio_high"), ratios, strict=True)),
        }


def _mean_interval(
    count: int, total: float, squares: float, confidence: float
) -> tuple[float, float] | tuple[None, None]:
    """Return the normal interval of a mean, from the sum and the sum of squares."""
    if count < 2:
        return None, None
    variance = max(squares - total**2 / count, 0) / (count - 1)
    margin = _z_score(confidence) * math.sqrt(variance / count)
    return total / count - margin, total / count + margin


def _z_score(confidence: float) -> float:
    return -NormalDist().inv_cdf((1 - valid_confidence(confidence)) / 2)


def level(confidence: float) -> str:
    """Format a confidence as ``95 %``."""
    return f"{confidence * 100:.12g} %"
