"""Rates and intervals as text, to the digits that each interval supports."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lafayette._statistics import lead_of, level

_MOST_DECIMALS = 8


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


def rate_in_words(rate: float, low: float, high: float, confidence: float) -> str:
    """A share with its interval, as ``71.24 % (95 % interval: 70.95 to 71.53 %)``."""
    return f"{observed(rate, low, high)} ({level(confidence)} interval: {from_to(low, high)})"


@dataclass(frozen=True)
class Estimate:
    """A rate, or a difference of rates, with its interval, all as fractions of 1.

    It prints in percent: ``71.24 (70.95 to 71.53)``. If undecided deals set the interval's width,
    `undecided` is their count, and it prints as ``0 to 100 (1,000 undecided)``.
    """

    value: float
    low: float
    high: float
    undecided: int = 0
    signed: bool = False

    @staticmethod
    def of_rate(stats: Mapping[str, Any]) -> "Estimate":
        """The win rate in the fields of `stats`, or in a row of a sweep."""
        deals, undecided, *ends = (stats[name] for name in ("deals", "unknown", "low", "high"))
        wins = stats["winnable"] if "winnable" in stats else stats["wins"]
        wide = lead_of(undecided, deals, *ends) == "range"
        return Estimate(wins / deals, ends[0], ends[1], undecided * wide)

    @staticmethod
    def of_difference(fields: Mapping[str, Any]) -> "Estimate":
        """The paired difference in the fields of a comparison, or in a row of a sweep."""
        of = "difference_" * ("difference_low" in fields)
        undecided = fields[f"{of}unknown"] if fields.get(f"{of}lead") == "range" else 0
        ends = fields[f"{of}low"], fields[f"{of}high"]
        return Estimate(fields["difference"], *ends, undecided, signed=True)

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low > 0 or self.high < 0

    def lead(self, unit: str = "") -> str:
        """The figure to give first."""
        if self.undecided:
            return from_to(self.low, self.high, unit, "+" * self.signed)
        return observed(self.value, self.low, self.high, unit, "+" * self.signed)

    def detail(self, unit: str = "") -> str:
        """What qualifies the lead."""
        if self.undecided:
            return f"{self.undecided:,} undecided"
        return from_to(self.low, self.high, unit, "+" * self.signed)

    def __str__(self) -> str:
        return f"{self.lead()} ({self.detail()})"


def typeset(text: str) -> str:
    """Figures with a true minus sign, for pages and plots."""
    return re.sub(r"(?<![^\s(])-(?=\d)", "−", text)
