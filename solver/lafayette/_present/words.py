"""The phrases that all output shares: verdicts, players, rates, intervals and rules.

A deal is winnable, unwinnable or undecided, and a game that was played is won or lost. The word
``unknown`` is only the value of a `verdict` field. This file is cheap to import.
"""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lafayette._formats.narration import counted as counted
from lafayette._game.rules import Rules, differences
from lafayette._statistics import lead_of
from lafayette._statistics import level as level

THOUGHTFUL = "thoughtful"
ALL_SEEING = "a player who knows where every card is"
GRADE_MEANING = "The grade is the risk that a deal cannot be won, not how hard a win is to find."
HEIGHTS_MEANING = (
    "A tick says that the game can be won with just so many cards of that suit going up, and the "
    "rest of it going down."
)

_MOST_DECIMALS = 8
_OF_DEALS = {"winnable": "winnable", "unwinnable": "unwinnable", "unknown": "undecided"}
_OF_GAMES = {"winnable": "won", "unwinnable": "lost", "unknown": "undecided"}


def verdict_word(verdict: str, player: str = THOUGHTFUL) -> str:
    """What a deal with this verdict is called, or a game of this player."""
    return (_OF_DEALS if player == THOUGHTFUL else _OF_GAMES)[verdict]


def who(player: str = THOUGHTFUL) -> str:
    """Whose result it is, to follow "for". Every rate says so."""
    if player == THOUGHTFUL:
        return ALL_SEEING
    name = f"the {player} player" if player.isalpha() else f"the player {player}"
    return f"{name}, who sees no hidden card"


def listed(items: Iterable[object], last: str = "and") -> str:
    """Items as ``a, b and c``."""
    *others, final = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def sentence(text: str) -> str:
    """A phrase with a capital and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."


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


def wrapped(text: str, width: int) -> str:
    """Lines of at most this width, which break neither a flag nor ``95 %``."""
    lines = textwrap.fill(text.replace(" %", "\N{NO-BREAK SPACE}%"), width, break_on_hyphens=False)
    return lines.replace("\N{NO-BREAK SPACE}%", " %")


def typeset(text: str) -> str:
    """Figures with a true minus sign, for pages and plots."""
    return re.sub(r"(?<![^\s(])-(?=\d)", "−", text)


def rules_in_words(rules: Rules) -> str:
    """The game, and how it differs from the standard one, as a player would say it.

    ``str(rules)`` gives the same as flags, which `verify` reads back.
    """
    game, changes = rules.game.capitalize(), rule_changes(rules)
    return f"{game} with {listed(changes)}" if changes else f"standard {game}"


def rule_changes(rules: Rules) -> list[str]:
    """A phrase for each rule that is not standard, such as ``one card a turn``."""
    return [rule_phrase(name, value) for name, value in differences(rules).items()]


def rule_phrase(name: str, value: Any) -> str:
    """One rule at one value, standard or not, to follow "with"."""
    phrase = _PHRASES[name]
    return phrase(value) if callable(phrase) else phrase[bool(value)]


def _meeting(heights: Any) -> str:
    if heights is None:
        return "foundations that meet anywhere"
    if isinstance(heights, int):
        return f"{counted(heights, 'card')} of each suit going up"
    if isinstance(heights, str):
        return f"foundations that meet where {heights} says"
    suits = {"C": "club", "D": "diamond", "H": "heart", "S": "spade"}
    bound = (counted(count, suits[suit]) for suit, count in heights.items() if count is not None)
    return f"{listed(bound)} going up"


_BUILDS = {"alternate": "alternating colours", "any-suit": "any suit", "same-suit": "one suit"}

# A switch has a phrase for off and one for on.
_PHRASES: dict[str, Callable[[Any], str] | tuple[str, str]] = {
    "game": str.capitalize,
    "draw": lambda cards: f"{counted(cards, 'card')} a turn",
    "passes": lambda n: "unlimited passes" if n is None else f"{n:,} pass{'es' * (n > 1)}",
    "reserve": lambda cards: f"a reserve of {cards}" if cards else "no reserve",
    "columns": lambda columns: counted(columns, "column"),
    "build": lambda build: f"columns built in {_BUILDS[build]}",
    "meet": _meeting,
    "worry_back": ("no worrying back", "worrying back"),
    "transfer": ("no transfers", "transfers"),
    "whole_columns": ("any run moving", "only whole columns moving"),
    "any_space": ("only Sevens into spaces", "any card into a space"),
    "space_runs": ("no runs into spaces", "runs into spaces"),
    "up_only": ("foundations up and down", "no down foundations"),
}


def rules_in_full(rules: Rules) -> list[str]:
    """All the rules in force, in sentences for someone who has not played."""
    canfield = rules.has_base
    return [
        f"Send all 52 cards to the foundations. {_foundations(rules)}",
        f"{'The column builds' if rules.columns == 1 else f'The {rules.columns} columns build'} "
        f"down in {_BUILDS[rules.build]}"
        + (", wrapping from Ace to King, but not on a card of the base rank" if canfield else "")
        + (". A column moves only as a whole." if rules.whole_columns else ". Any run may move."),
        _spaces(rules),
        f"The stock is turned {counted(rules.draw, 'card')} at a time, with "
        f"{rule_phrase('passes', rules.passes)}. The top card of the waste can be played.",
        _worrying_back(rules),
    ]


def _foundations(rules: Rules) -> str:
    if rules.has_base:
        return "Each suit builds up from the rank of the first card, and wraps from King to Ace."
    if rules.up_only:
        return "Each suit builds up from the Ace."
    both = "Each suit builds up from the Ace and down from the King"
    if (heights := rules.meet) is None:
        return f"{both}, and the two may meet anywhere."
    return f"{both}, with {_meeting(heights)}."


def _spaces(rules: Rules) -> str:
    takes = "any card" if rules.any_space else "only a Seven"
    if not rules.space_runs:
        takes += ", and never a run"
    else:
        takes += " or run" if rules.any_space else ", alone or at the head of a run"
    if not rules.reserve:
        return f"There is no reserve. A space takes {takes}."
    return (
        f"The top card of the reserve of {rules.reserve} can be played, and fills a space at once. "
        f"When the reserve is gone, a space takes {takes}."
    )


def _worrying_back(rules: Rules) -> str:
    if not rules.worry_back:
        return "A card on a foundation stays there."
    has_free_suit = None in map(rules.height_of, "CDHS") and not isinstance(rules.meet, str)
    transfers = rules.transfer and has_free_suit
    other = ", or over to the other foundation of its suit" * transfers
    return f"The top card of a foundation may go back to a column{other}."
