"""A set of rules in a player's words: as a short name, or in full."""

from collections.abc import Callable
from typing import Any

from lafayette._formats.narration import counted
from lafayette._game.rules import Rules, differences
from lafayette._present.phrases import listed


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
