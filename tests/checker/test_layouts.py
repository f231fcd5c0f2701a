"""`has_layout` and `can_show` are exact, by trying every layout of a few cards."""

import random
from functools import cache

import pytest

from checker.meaning import bits, opening
from checker.samples import BUILDS, slow
from lafayette import Rules, checker, deal
from lafayette._game.cards import DECK, builds_on, height


def layouts(cards, optional, columns, rules, may_head):
    """Every way to lay the cards, which come parents first, on these columns or in new ones."""
    if not cards:
        yield columns
        return
    card, rest = cards[0], cards[1:]
    ways = [columns] if card in optional else []
    for index, column in enumerate(columns):
        if builds_on(card, column[-1], "A", rules.build, rules.wrap):
            ways.append([*columns[:index], (*column, card), *columns[index + 1 :]])
    if len(columns) < rules.columns and may_head(card):
        ways.append([*columns, (card,)])
    for way in ways:
        yield from layouts(rest, optional, way, rules, may_head)


@cache
def rules_of_play(rules):
    return opening(deal(1, rules))[0].rules


def any_case(rng):
    rules = Rules(
        columns=rng.randint(1, 7),
        build=rng.choice(BUILDS),
        any_space=rng.random() < 0.5,
        space_runs=rng.random() < 0.85,
        wrap=rng.random() < 0.3,
        refill=rng.random() < 0.7,
    )
    lowest, reserve = rng.choice([4, 5, 5, 5, 6, 0, 10, rng.randrange(11)]), rng.random() < 0.15
    lowest = rng.choice([10, 11, 12, lowest]) if rules.wrap else lowest

    def above_lowest(card):
        return (height(card) - lowest) % 13

    near = [card for card in DECK if above_lowest(card) < rng.choice([3, 4])]
    cards = sorted(rng.sample(near, rng.randint(1, 8)), key=above_lowest, reverse=True)
    free = [card for card in cards if rng.random() < 0.4]

    def is_unlisted(card):
        takes_space = rules.any_space or (card[0] == "7" and not rules.wrap)
        return not (reserve and rules.refill) and rules.space_runs and takes_space

    bottoms = [card for card in cards if card not in free]
    bottoms = {card for card in bottoms if rng.random() < (0.2 if is_unlisted(card) else 0.6)}
    every = layouts(cards, free, [], rules, lambda card: card in bottoms or is_unlisted(card))
    real = [one for one in every if bottoms <= {column[0] for column in one}]
    tableau = bits(cards) - bits(free)
    sketch = checker.Sketch(int(reserve), 0, 0, 0, 0, bits(bottoms), tableau, 0, 0, 0, (0,) * 4)
    spaces = max((rules.columns - len(one) for one in real), default=-1)
    tops = {column[-1] for one in real for column in one}
    return rules_of_play(rules), sketch, bits(free), spaces, {bits([c]): c in tops for c in near}


@cache
def cases(count):
    rng = random.Random(7)
    return [any_case(rng) for _ in range(count)]


@pytest.mark.parametrize("count", [1000, slow(10_000)])
def test_a_layout_exists_just_when_the_checker_says_so(count):
    for rules, sketch, free, spaces, shows in cases(count):
        assert checker.has_layout(rules, sketch, free, 0, 0) == (spaces >= 0)
        assert checker.has_layout(rules, sketch, free, 0, 1) == (spaces >= 1)
        assert {card: checker.can_show(rules, sketch, free, card) for card in shows} == shows
    assert 0.3 < sum(case[3] >= 0 for case in cases(count)) / count < 0.8


@pytest.mark.parametrize("build", BUILDS)
def test_each_card_is_in_just_one_chain(build):
    cards = [card for chain in checker.CHAINS[build] for card in checker.cards_of(chain)]
    assert sorted(cards) == checker.cards_of(checker.DECK)


@pytest.mark.parametrize("build", BUILDS)
def test_cards_that_are_carried_round_the_ranks_are_counted_once(build):
    """Columns long enough to pass the base rank, each with its bottom listed or not."""
    rng = random.Random(8)
    for _ in range(100):
        rules = Rules(wrap=True, any_space=True, build=build, reserve=0, columns=rng.randint(1, 4))
        unused, columns = list(DECK), []
        for _ in range(rules.columns):
            column, fitting = [], unused
            while fitting and len(column) < rng.choice([20, 30, 30, 30]):
                column.append(unused.pop(unused.index(rng.choice(fitting))))
                fitting = [one for one in unused if builds_on(one, column[-1], "A", build, True)]
            columns += [column] if column else []
        cards = [card for column in columns for card in column]
        bottoms = bits(column[0] for column in columns if rng.random() < 0.5)
        free = bits(card for card in cards if rng.random() < 0.3) & ~bottoms
        sketch = checker.Sketch(0, 0, 0, 0, 0, bottoms, bits(cards) - free, 0, 0, 0, (0,) * 4)
        for column in columns:
            assert checker.can_show(rules_of_play(rules), sketch, free, bits(column[-1:]))
