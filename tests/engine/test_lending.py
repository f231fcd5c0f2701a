"""Searchers that are kept between calls."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import lafayette
from lafayette import Rules
from lafayette._engine.flags import SearchFlags
from lafayette._engine.lending import lent_searcher

FLAGS = SearchFlags(memory=8)


def borrowed(rules=None, flags=FLAGS):
    with lent_searcher(rules or Rules(), flags) as searcher:
        return searcher


def test_a_searcher_is_lent_again_only_for_the_same_rules_and_flags():
    first = borrowed()
    assert borrowed() is first
    assert borrowed(Rules(draw=1)).rules == Rules(draw=1)
    assert borrowed(Rules(draw=1), SearchFlags(memory=4)).flags.memory == 4


def test_a_searcher_on_loan_or_after_an_exception_is_not_lent():
    with pytest.raises(KeyboardInterrupt), lent_searcher(Rules(), FLAGS) as first:
        assert borrowed() is not first
        raise KeyboardInterrupt
    assert borrowed() is not first


def test_two_policies_of_one_name_are_each_asked():
    asked = []
    for height in (3, 9):
        heights = dict.fromkeys("CDHS", height)
        lafayette.solve(lafayette.deal(1), policy=lambda _, h=heights: asked.append(h["C"]) or h)
    assert asked == [3, 9]


def test_results_depend_neither_on_earlier_calls_nor_on_other_threads():
    def solve(seed):
        return lafayette.solve(lafayette.deal(seed), memory=8).to_dict()

    seeds = range(32000, 32030)
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(solve, seeds[::-1]))[::-1] == list(map(solve, seeds))
