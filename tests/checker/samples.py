"""Seeded positions under every mix of the rules."""

import random
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

import pytest

from lafayette import InputError, Rules, deal
from lafayette._engine.flags import VERDICTS, SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._game.games import GAMES
from lafayette.testing._strategies import arranged, playout

BUILDS = ("alternate", "any-suit", "same-suit")
SWITCHES = ("worry_back", "transfer", "space_runs", "whole_columns", "any_space", "up_only")
RARE_SWITCHES = ("wrap", "refill", "waste_spaces")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


def any_rules(rng):
    """Lafayette, with any mix of changes."""
    rules = Rules(
        draw=rng.choice([3, 3, 2, 1, rng.randint(1, 7)]),
        passes=rng.choice([None, None, 1, 2, 3]),
        reserve=rng.choice([13, 13, rng.randint(0, 20)]),
        columns=rng.choice([4, 2, 3, rng.randint(1, 7)]),
        build=rng.choice(["alternate", *BUILDS]),
        run_moves=rng.choice(["any", "any", "any", "any", "whole", "none"]),
        **{name: getattr(Rules(), name) != (rng.random() < 0.3) for name in SWITCHES},
        **{name: getattr(Rules(), name) != (rng.random() < 0.2) for name in RARE_SWITCHES},
    )
    is_bound = not rules.up_only and rng.random() < 0.4
    return replace(rules, meet=any_heights(rng)) if is_bound else rules


def any_game(rng):
    """Mostly Lafayette with changes, and otherwise a named game with a few."""
    changed, rules = any_rules(rng), Rules(game=rng.choice(list(GAMES)))
    if rng.random() < 0.65:
        return changed
    for name, value in changed.to_dict().items():
        with suppress(InputError):
            rules = replace(rules, **{name: value}) if rng.random() < 0.15 else rules
    return rules


def any_heights(rng):
    by_suit = {suit: rng.choice([None, 0, 13, *range(14)]) for suit in "CDHS"}
    return rng.choice([rng.randrange(14), by_suit, by_suit])


def any_position(rng):
    rules = any_game(rng)
    if rng.random() < 0.05:
        start = deal(rng.randint(1, 10**9), rules)
    else:
        cards = rng.randint(1, min(45, 52 - rules.columns))
        start = arranged(rng.randrange, rules, cards, tight=rng.random() < 0.3)
    return list(islice(playout(rng.randrange, start), rng.choice([1, 1, 2, 6])))[-1]


def searcher(rules):
    return Searcher(rules, SearchFlags(max_nodes=20_000, memory=16))


def with_verdict(verdict, candidates):
    """Those of some positions, all under the same rules, that the solver finds to have it."""
    slices = searcher(candidates[0].rules).decide(candidates) if candidates else []
    found = [VERDICTS[number] for outcomes in slices for number in outcomes["verdict"]]
    return [one for one, its in zip(candidates, found, strict=True) if its == verdict]


def lost_endgames(seed):
    """Without end, and at most three under one set of rules."""
    rng = random.Random(seed)
    while True:
        rules = any_game(rng)
        tight = [arranged(rng.randrange, rules, rng.randint(6, 24), tight=True) for _ in range(12)]
        yield from with_verdict("unwinnable", tight)[:3]


@cache
def positions(count, seed=0):
    rng = random.Random(seed)
    return [any_position(rng) for _ in range(count)]
