"""The phrases that all output shares: verdicts, players, lists and sentences.

A deal is winnable, unwinnable or undecided, and a game that was played is won or lost. The word
``unknown`` is only the value of a `verdict` field.
"""

import textwrap
from collections.abc import Iterable

THOUGHTFUL = "thoughtful"
ALL_SEEING = "a player who knows where every card is"
GRADE_MEANING = "The grade is the risk that a deal cannot be won, not how hard a win is to find."
HEIGHTS_MEANING = (
    "Each cell says whether the game can be won if, from here on, that many of the suit's lowest "
    "cards may only go up and the rest only down. That forbids transfers in the suit, so a win "
    "that needs one counts at no height."
)

_OF_DEALS = {"winnable": "winnable", "unwinnable": "unwinnable", "unknown": "undecided"}
_OF_GAMES = {"winnable": "won", "unwinnable": "lost", "unknown": "undecided"}


def verdict_word(verdict: str, player: str = THOUGHTFUL) -> str:
    """Return the word for a deal with this verdict, or for such a game of this player."""
    return (_OF_DEALS if player == THOUGHTFUL else _OF_GAMES)[verdict]


def who(player: str = THOUGHTFUL) -> str:
    """Name the player whose result it is, in words that can follow "for"."""
    if player == THOUGHTFUL:
        return ALL_SEEING
    name = f"the {player} player" if player.isalpha() else f"the player {player}"
    return f"{name}, who sees no hidden card"


def listed(items: Iterable[object], last: str = "and") -> str:
    """Join items as ``a, b and c``."""
    *others, final = [str(item) for item in items] or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def sentence(text: str) -> str:
    """Give a phrase a capital and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."


def wrapped(text: str, width: int) -> str:
    """Wrap text to this width, breaking neither a flag nor ``95 %``."""
    lines = textwrap.fill(text.replace(" %", "\N{NO-BREAK SPACE}%"), width, break_on_hyphens=False)
    return lines.replace("\N{NO-BREAK SPACE}%", " %")
