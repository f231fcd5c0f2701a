"""What a sketch says of the talon, by trying every sketch of every state of a short talon."""

from functools import cache
from itertools import product

import pytest

from checker.meaning import UNLIMITED, opening, stands_for_talon
from checker.samples import slow
from lafayette import Rules, checker, deal

# The Aces and the Kings, which can always go home, in no order of their bits.
CARDS = [1 << bit for bit in (28, 0, 54, 14, 12, 42, 40, 26)]
REDEALS = (0, 1, 2, UNLIMITED)
SIZES = [(4, 1), (4, 2), (4, 3), slow(5, 1), slow(5, 2), slow(6, 2), slow(7, 3)]


@cache
def deal_of(size, draw):
    rules = opening(deal(1, Rules(draw=draw, worry_back=False)))[0].rules
    return checker.Deal(rules, [], CARDS[:size])


def subsets(cards):
    return [sum(some) for some in product(*((0, card) for card in cards))]


@cache
def sketches(size):
    """Of a longer talon, only those of the last pass, in which the most is set aside."""
    return [
        checker.Sketch(0, front, later, waste, redeals, 0, 0, 0, 0, 0, (0, 0, 0, 0))
        for front in subsets(CARDS[:size])
        for later in (0, *(card for card in CARDS[1:size:2] if not card & front))
        for waste in range(front.bit_count() + 2)
        for redeals in (REDEALS if size <= 5 else REDEALS[:1])
    ]


@cache
def states_of(size, draw):
    """For each sketch, the sizes of the waste and the redeals left that it stands for."""
    every = list(product(range(size + 1), REDEALS))
    return {
        sketch: {state for state in every if stands_for_talon(sketch, CARDS[:size], *state, draw)}
        for sketch in sketches(size)
    }


def following(cards, waste, redeals, draw):
    if waste < len(cards):
        yield cards, min(waste + draw, len(cards)), redeals
    elif redeals:
        yield cards, 0, redeals if redeals == UNLIMITED else redeals - 1
    if waste:
        yield cards[: waste - 1] + cards[waste:], waste - 1, redeals


@pytest.mark.parametrize(("size", "draw"), SIZES)
def test_every_turn_and_play_is_followed(size, draw):
    for sketch, states in states_of(size, draw).items():
        answers = [sketch, *checker.successors(deal_of(size, draw), sketch)]
        for state in states:
            for after in following(CARDS[:size], *state, draw):
                assert any(stands_for_talon(one, *after, draw) for one in answers), (sketch, state)


@pytest.mark.parametrize(("size", "draw"), [(3, 1), (3, 2), *(slow(5, n) for n in (1, 2, 3))])
def test_a_cover_stands_for_all_that_the_covered_sketch_does(size, draw):
    table, set_aside = deal_of(size, draw), 0
    real = {sketch: states for sketch, states in states_of(size, draw).items() if states}
    for narrow, wide in product(real, sketches(size)):
        if not wide.front & ~narrow.front and checker.covers(table, wide, narrow):
            assert real[narrow] <= real.get(wide, set()), (narrow, wide)
            first = checker.first_cards(table, narrow.front, wide.front.bit_count())
            set_aside += wide.front != first
    assert set_aside > 10


def test_first_cards_are_the_first():
    table = deal_of(8, 3)
    for cards, size in product(subsets(CARDS), range(10)):
        in_order = [card for card in CARDS if card & cards]
        assert checker.first_cards(table, cards, size) == sum(in_order[:size])
