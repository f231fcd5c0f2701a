"""The table of games. A game is a set of values for the rules; no other module tests its name."""

from typing import Any, NamedTuple


class NamedGame(NamedTuple):
    """A game's name as people write it, and the rules in which it differs from Lafayette."""

    title: str
    rules: dict[str, Any]
    pysolfc_name: str | None = None  # What PySolFC calls the game, if it plays it.


_CANFIELD = {"start": "first", "up_only": True, "worry_back": False, "any_space": True}
_PYSOLFC = _CANFIELD | {"wrap": True, "run_moves": "whole"}
_RAINBOW = _PYSOLFC | {"draw": 1, "passes": 1, "build": "any-suit"}
_SAME_SUIT = _PYSOLFC | {"draw": 1, "build": "same-suit"}

GAMES = {
    "lafayette": NamedGame("Lafayette", {}, "Lafayette"),
    "canfield-pysolfc": NamedGame("PySolFC's Canfield", _PYSOLFC, "Canfield"),
    "canfield-solvitaire": NamedGame("Solvitaire's Canfield", _CANFIELD),
    "canfield-strict": NamedGame(
        "Strict Canfield", _CANFIELD | {"whole_columns": True, "waste_spaces": True}
    ),
    "superior-canfield": NamedGame(
        "Superior Canfield",
        _PYSOLFC | {"refill": False, "open_reserve": True},
        "Superior Canfield",
    ),
    "casino-canfield": NamedGame(
        "Casino Canfield", _PYSOLFC | {"draw": 1, "passes": 1}, "Casino Canfield"
    ),
    "rainfall": NamedGame("Rainfall", _PYSOLFC | {"draw": 1, "passes": 3}, "Rainfall"),
    "rainbow": NamedGame("Rainbow", _RAINBOW, "Rainbow"),
    "chameleon": NamedGame("Chameleon", _RAINBOW | {"reserve": 12, "columns": 3}, "Chameleon"),
    "storehouse": NamedGame(
        "Storehouse", _SAME_SUIT | {"start": "twos", "passes": 3}, "Storehouse"
    ),
    "acme": NamedGame(
        "Acme",
        _SAME_SUIT | {"start": "aces", "passes": 2, "wrap": False, "run_moves": "none"},
        "Acme",
    ),
}

# The game of a file that says `canfield`, or that has a base rank and names no game.
STORED_CANFIELD = "canfield-solvitaire"

AMBIGUOUS_NAME = "canfield"
WHICH_CANFIELD = """\
canfield names three games, whose verdicts differ; choose one:
  canfield-pysolfc     PySolFC's: builds on a base-rank card; moves a top card or a whole column
  canfield-solvitaire  Solvitaire's, our old canfield: never builds on one; moves any run
  canfield-strict      the same, but only whole columns move, and only the waste fills a space"""
