"""Formats rates and intervals, to the digits that each interval supports."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lafayette._statistics import lead_of

_MOST_DECIMALS = 8


def observed(share: float, low: float, high: float, unit: str = "%", sign: str = "") -> str:
    """Format a share as ``71.24 %``, to the digits its interval supports. `sign` may be ``+``."""
    decimals = _decimals(low, high)
    return f"{share * 100:{sign}z.{decimals}f} {unit}".rstrip()


def from_to(low: float, high: float, unit: str = "%", sign: str = "") -> str:
    """Format an interval as ``70.95 to 71.53 %``, with each end rounded outward.

    An end of a signed interval gets more digits if it would otherwise look like zero.
    """

    def end_text(end: float, outward: Callable[[Fraction], int]) -> str:
        decimals, percent = _decimals(low, high), Fraction(end) * 100
        while sign and end and not outward(percent * 10**decimals):
            decimals += 1
        return f"{outward(percent * 10**decimals) / 10**decimals:{sign}z.{decimals}f}"

    return f"{end_text(low, math.floor)} to {end_text(high, math.ceil)} {unit}".rstrip()


def _decimals(low: float, high: float) -> int:
    """Return as many decimals of a percentage as give the interval's width two digits."""
    width = 100 * (high - low)
    return next((n for n in range(_MOST_DECIMALS) if width * 10**n >= 10), _MOST_DECIMALS)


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
        """Return the win rate of a `Stats`, or of a row of a sweep."""
        deals, undecided, *ends = (stats[name] for name in ("deals", "unknown", "low", "high"))
        wins = stats["winnable"] if "winnable" in stats else stats["wins"]
        wide = lead_of(undecided, deals, *ends) == "range"
        return Estimate(wins / deals, ends[0], ends[1], undecided if wide else 0)

    @staticmethod
    def of_difference(fields: Mapping[str, Any]) -> "Estimate":
        """Return the paired difference of a `Comparison`, or of a row of a sweep."""
        of = "difference_" if "difference_low" in fields else ""
        undecided = fields[f"{of}unknown"] if fields.get(f"{of}lead") == "range" else 0
        ends = fields[f"{of}low"], fields[f"{of}high"]
        return Estimate(fields["difference"], *ends, undecided, signed=True)

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return self.low > 0 or self.high < 0

    @property
    def _sign(self) -> str:
        return "+" if self.signed else ""

    def lead(self, unit: str = "") -> str:
        """Format the value, or the interval if undecided deals set its width."""
        if self.undecided:
            return from_to(self.low, self.high, unit, self._sign)
        return observed(self.value, self.low, self.high, unit, self._sign)

    def detail(self, unit: str = "") -> str:
        """Format what follows `lead`: the interval, or else the count of undecided deals."""
        if self.undecided:
            return f"{self.undecided:,} undecided"
        return from_to(self.low, self.high, unit, self._sign)

    def __str__(self) -> str:
        return f"{self.lead()} ({self.detail()})"


def typeset(text: str) -> str:
    """Give the figures in a text a true minus sign, for pages and plots."""
    return re.sub(r"(?<![^\s(])-(?=\d)", "−", text)
