"""Seeded positions under every mix of the rules."""

import random
from dataclasses import replace
from functools import cache
from itertools import islice

from lafayette import Rules, deal
from lafayette.testing._positions import arranged, playout

BUILDS = ("alternate", "any-suit", "same-suit")
SWITCHES = ("worry_back", "transfer", "space_runs", "whole_columns", "any_space", "up_only")


def any_rules(rng):
    rules = Rules(
        draw=rng.choice([3, 3, 2, rng.randint(1, 7)]),
        passes=rng.choice([None, None, 1, 2, 3]),
        reserve=rng.choice([13, 13, rng.randint(0, 20)]),
        columns=rng.choice([4, 2, 3, rng.randint(1, 7)]),
        build=rng.choice(["alternate", *BUILDS]),
        **{name: getattr(Rules(), name) != (rng.random() < 0.3) for name in SWITCHES},
    )
    if rng.random() < 0.1:
        return replace(rules, game="canfield", worry_back=False, any_space=True, up_only=True)
    return rules


def any_position(rng):
    rules = any_rules(rng)
    if rng.random() < 0.05:
        start = deal(rng.randint(1, 10**9), rules)
    else:
        cards = rng.randint(1, min(45, 52 - rules.columns))
        start = arranged(rng.randrange, rules, cards, tight=rng.random() < 0.3)
    return list(islice(playout(rng.randrange, start), rng.choice([1, 1, 2, 6])))[-1]


def tight_endgame(rng):
    return arranged(rng.randrange, any_rules(rng), rng.randint(6, 16), tight=True)


@cache
def positions(count, seed=0):
    rng = random.Random(seed)
    return [any_position(rng) for _ in range(count)]
