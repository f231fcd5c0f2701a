"""Hypothesis strategies. Each takes fixed rules or a strategy of them; None is the standard."""

from collections import deque
from itertools import islice

from hypothesis import strategies as st

from lafayette._errors import InputError, quoted
from lafayette._game.cards import SUITS
from lafayette._game.deals import FIRST_STRONG_SEED, MAX_SEED, deal
from lafayette._game.position import Position
from lafayette._game.rules import RULES, STANDARD, Rule, Rules, rules_from
from lafayette.testing._positions import Pick, arranged, playout

RulesChoice = Rules | st.SearchStrategy[Rules] | None


def rules() -> st.SearchStrategy[Rules]:
    """Every mix of the variants, Canfield included. It shrinks to the standard rules."""
    values = {name: _values(rule) for name, rule in RULES.items()}
    height = st.integers(0, 13)
    by_suit = st.fixed_dictionaries(dict.fromkeys(SUITS, height))
    meets = st.sampled_from([st.none()] * 4 + [height, by_suit]).flatmap(lambda meet: meet)
    return st.builds(_mix, **values | {"meet": meets})


def _values(rule: Rule) -> st.SearchStrategy[object]:
    """The standard value, more often than not. Of a wide range, only the start."""
    others = [
        value
        for value in rule.values[: 4 if rule.standard is None else None]
        if value != rule.standard
    ]
    return st.sampled_from(
        [rule.standard] * (5 if rule.name == "game" else 2) * len(others) + others
    )


def _mix(**chosen: object) -> Rules:
    if chosen["up_only"] or chosen["game"] == "canfield":
        chosen["meet"] = None
    return rules_from({name: to for name, to in chosen.items() if to != RULES[name].standard})


def deals(rules: RulesChoice = None) -> st.SearchStrategy[Position]:
    """Opening positions, from the seeds of both of PySolFC's generators."""
    seeds = st.integers(1, FIRST_STRONG_SEED - 1) | st.integers(FIRST_STRONG_SEED, MAX_SEED)
    return st.builds(deal, seeds, rules_strategy(rules))


def reachable_positions(
    rules: RulesChoice = None, *, max_moves: int = 150
) -> st.SearchStrategy[Position]:
    """Positions that up to `max_moves` legal moves reach from a deal."""
    require_count("max_moves", max_moves, least=0)
    return _reachable(deals(rules), max_moves)


def end_games(rules: RulesChoice = None, *, max_cards: int = 16) -> st.SearchStrategy[Position]:
    """Valid positions with 1 to `max_cards` cards left, most of them laid out to be tight.

    They need not be reachable from a deal.
    """
    require_count("max_cards", max_cards, least=1)
    return _end_game(rules_strategy(rules), min(max_cards, 52))


def rules_strategy(choice: RulesChoice) -> st.SearchStrategy[Rules]:
    if isinstance(choice, st.SearchStrategy):
        return choice
    if choice is None or isinstance(choice, Rules):
        return st.just(choice or STANDARD)
    raise InputError(f"rules must be a Rules, a strategy of them or None, not {quoted(choice)}")


def require_count(name: str, value: object, *, least: int) -> None:
    if not isinstance(value, int) or value < least:
        raise InputError(f"{name} must be a whole number from {least} up, not {quoted(value)}")


def _picker(draw: st.DrawFn) -> Pick:
    return lambda choices: draw(st.integers(0, choices - 1))


@st.composite
def _reachable(draw: st.DrawFn, starts: st.SearchStrategy[Position], max_moves: int) -> Position:
    start, pick = draw(starts), _picker(draw)
    return deque(islice(playout(pick, start), pick(max_moves + 1) + 1), maxlen=1).pop()


@st.composite
def _end_game(draw: st.DrawFn, variants: st.SearchStrategy[Rules], max_cards: int) -> Position:
    variant, pick = draw(variants), _picker(draw)
    cards = 1 + max(pick(max_cards) for _ in range(3))  # The smallest are nearly all won.
    return arranged(pick, variant, cards, tight=pick(4) < 3)
