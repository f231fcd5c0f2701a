"""Confidence intervals for a win rate and for a paired difference, and how they are printed."""

import math
from fractions import Fraction
from numbers import Integral, Real
from statistics import NormalDist

from lafayette._errors import InputError, quoted

CONFIDENCE = 0.95

_MOST_DECIMALS = 8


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
    """The Wilson interval for the share of winnable deals, as fractions of 1.

    The low end counts every undecided deal as lost, and the high end counts it as won.
    """
    for count in (winnable, unwinnable, unknown):
        if not isinstance(count, Integral) or count < 0:
            raise InputError(f"a count of deals is a whole number from 0 up, not {quoted(count)}")
    deals = int(winnable) + int(unwinnable) + int(unknown)
    low = wilson_low(int(winnable), deals, confidence)
    return low, 1 - wilson_low(int(unwinnable), deals, confidence)


def wilson_low(hits: float, trials: int, confidence: float) -> float:
    z = _z_score(confidence)
    if hits == 0:
        return 0.0
    spread = z * math.sqrt(hits * (trials - hits) / trials + z**2 / 4)
    return (hits + z**2 / 2 - spread) / (trials + z**2)


def paired_interval(
    only_a: int, only_b: int, pairs: int, confidence: float = CONFIDENCE
) -> tuple[float, float]:
    """Tango's interval for A's win rate minus B's, from the pairs that just one of them wins."""
    low = tango_low(only_a, only_b, pairs, confidence)
    return low, -tango_low(only_b, only_a, pairs, confidence)


def tango_low(ahead: int, behind: int, pairs: int, confidence: float = CONFIDENCE) -> float:
    """The low end of Tango's score interval for (ahead - behind) / pairs."""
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


def _z_score(confidence: float) -> float:
    return -NormalDist().inv_cdf((1 - valid_confidence(confidence)) / 2)


def level(confidence: float) -> str:
    return f"{confidence * 100:.12g} %"


def observed(share: float, low: float, high: float, unit: str = "%", sign: str = "") -> str:
    """A share as ``71.24 %``, to the digits that its interval supports. `sign` may be ``+``."""
    decimals = _decimals(low, high)
    return f"{share * 100:{sign}z.{decimals}f} {unit}".rstrip()


def from_to(low: float, high: float, unit: str = "%", sign: str = "") -> str:
    """An interval as ``70.95 to 71.53 %``, each end rounded outward."""
    steps = 100 * 10 ** _decimals(low, high)
    ends = math.floor(Fraction(low) * steps), math.ceil(Fraction(high) * steps)
    bottom, top = (observed(end / steps, low, high, "", sign) for end in ends)
    return f"{bottom} to {top} {unit}".rstrip()


def _decimals(low: float, high: float) -> int:
    """Of a percentage: as many as give the interval's width two digits."""
    width = 100 * (high - low)
    return next((n for n in range(_MOST_DECIMALS) if width * 10**n >= 10), _MOST_DECIMALS)
