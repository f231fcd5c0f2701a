"""A set of rules in a player's words: as a short name, or in full."""

from collections.abc import Iterator
from typing import Any

from lafayette._game.cards import BUILDS, RANK_NAMES, SUITS
from lafayette._game.games import GAMES
from lafayette._game.rules import RULES, STANDARD, STARTS, Rules, differences
from lafayette._present.phrases import listed

# The rules that `rules_in_full` has sentences for. Any other is told by its own phrase.
_EXPLAINED = {
    *("game", "start", "up_only", "meet", "columns", "build", "wrap", "whole_columns"),
    *("run_moves", "reserve", "open_reserve", "refill", "any_space", "space_runs"),
    *("waste_spaces", "draw", "passes", "worry_back", "transfer"),
}


def game_in_words(game: str) -> str:
    """Return a game's title, followed by its name for ``--game`` if that is spelled otherwise."""
    title = GAMES[game].title
    return title if title.lower() == game else f"{title} ({game})"


def rules_in_words(rules: Rules) -> str:
    """Return the game and the changes to it, as a player would say them.

    ``str(rules)`` gives the same as flags, which `verify` reads back.
    """
    game, changes = game_in_words(rules.game), rule_changes(rules)
    if changes:
        return f"{game} with {listed(changes)}"
    return f"standard {game}" if rules.game == STANDARD.game else game


def rule_changes(rules: Rules) -> list[str]:
    """Return a phrase for each rule that is not the game's own, such as ``1 card a turn``."""
    return [rule_phrase(name, value) for name, value in differences(rules).items()]


def rule_phrase(name: str, value: Any) -> str:
    """Return the words for one rule at one value, to follow "with"."""
    return RULES[name].phrase(value)


def rules_in_full(rules: Rules) -> list[str]:
    """Return all the rules in force, in sentences for someone who has not played."""
    sentences = [
        f"Send all 52 cards to the foundations. {_foundations(rules)}",
        f"{_building(rules)} {_runs(rules)}",
        " ".join(_reserve_and_spaces(rules)),
        f"The stock is turned {rule_phrase('draw', rules.draw).replace('a turn', 'at a time')}, "
        f"with {rule_phrase('passes', rules.passes)}. The top card of the waste can be played.",
        _worrying_back(rules),
    ]
    others = [
        rule_phrase(name, value)
        for name, value in rules.to_dict().items()
        if name not in _EXPLAINED and value != RULES[name].standard
    ]
    return [*sentences, f"The game is played with {listed(others)}."] if others else sentences


def _foundations(rules: Rules) -> str:
    if rules.has_base:
        rank = STARTS[rules.start].rank
        if rank is None:
            return (
                "The first card dealt starts there and sets the base rank. "
                "Each suit builds up from that rank, and wraps from King to Ace."
            )
        wraps = "" if rank == "A" else ", wrapping from King to Ace"
        return f"The four {RANK_NAMES[rank]}s start there, and each suit builds up{wraps}."
    if rules.up_only:
        return "Each suit builds up from the Ace."
    both = "Each suit builds up from the Ace and down from the King"
    if rules.meet is None:
        return f"{both}, and the two may meet anywhere."
    return f"{both}, with {rule_phrase('meet', rules.meet)}."


def _building(rules: Rules) -> str:
    columns = "The column builds" if rules.columns == 1 else f"The {rules.columns} columns build"
    building = f"{columns} down in {BUILDS[rules.build].words}"
    if rules.wrap:
        return f"{building}, and a King may lie on an Ace."
    if STARTS[rules.start].rank == "A":
        return f"{building}."
    return f"{building}, wrapping from Ace to King, but not on a card of the base rank."


def _runs(rules: Rules) -> str:
    if rules.run_moves == "none":
        alone = ", and only if it is alone in its column" if rules.whole_columns else ""
        return f"One card moves at a time{alone}."
    if rules.whole_columns:
        return "A column moves only as a whole."
    if rules.run_moves == "whole":
        return "A column's top card may move, or the whole column, but no other part of it."
    return "Any run may move."


def _reserve_and_spaces(rules: Rules) -> Iterator[str]:
    takes = _what_a_space_takes(rules)
    if not rules.reserve:
        yield f"There is no reserve. A space takes {takes}."
        return
    if rules.open_reserve:
        yield "The reserve lies face up."
    top = f"The top card of the reserve of {rules.reserve} can be played"
    if rules.refill:
        yield f"{top}, and fills a space at once. When the reserve is gone, a space takes {takes}."
    else:
        yield f"{top}. A space stays empty until you fill it, and takes {takes}."


def _what_a_space_takes(rules: Rules) -> str:
    if rules.waste_spaces:
        return "only the waste's card" if rules.any_space else "only a Seven from the waste"
    card = "any card" if rules.any_space else "only a Seven"
    if not rules.space_runs or rules.run_moves == "none":
        return f"{card}, and never a run"
    if not rules.any_space:
        return f"{card}, alone or at the head of a run"
    return f"{card} or run" if rules.run_moves == "any" else "anything that may move"


def _worrying_back(rules: Rules) -> str:
    if not rules.worry_back:
        return "A card on a foundation stays there."
    back = "The top card of a foundation may go back to a column"
    if rules.has_base:
        return f"{back}, unless it is of the base rank."
    has_free_suit = None in map(rules.height_of, SUITS) and not isinstance(rules.meet, str)
    if rules.transfer and has_free_suit:
        return f"{back}, or over to the other foundation of its suit."
    return f"{back}."
