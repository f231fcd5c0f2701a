"""A searcher's memory, as it is handed out in a browser."""

import ctypes
import gc

import pytest

from lafayette import Game, Rules, deal
from lafayette._engine import workspace
from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Searcher
from lafayette._players.hint import Adviser


def test_a_block_is_used_again_only_when_its_last_user_is_gone():
    first, second = workspace._recycled_words(1000), workspace._recycled_words(1000)
    address = ctypes.addressof(first)
    assert ctypes.addressof(second) != address
    del first
    gc.collect()
    assert ctypes.addressof(workspace._recycled_words(1000)) == address


def results(rules):
    found = [Adviser(rules).hint(Game(deal(32000, rules)).view).to_dict()]
    for seed in range(32008, 32016):
        position = deal(seed, rules)
        flags = [SearchFlags(max_nodes=20_000, memory=8, plain=plain) for plain in (False, True)]
        found += [Searcher(rules, each).solve(position, check=True) for each in flags]
    return found


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(passes=3), Rules(game="canfield-pysolfc")], ids=str
)
def test_no_result_depends_on_what_the_memory_held_before(monkeypatch, rules):
    def used_words(mebibytes, reserve=workspace._reserve):
        words = reserve(mebibytes)
        ctypes.memset(words, 0x5A, ctypes.sizeof(words))
        return words

    expected = results(rules)
    monkeypatch.setattr(workspace, "_reserve", used_words)
    assert results(rules) == expected
