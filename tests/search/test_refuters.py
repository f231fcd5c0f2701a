"""Each refuter, called directly, spares every state along a winning line."""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from lafayette import Rules, deal
from lafayette._engine.flags import LOST, WON, SearchFlags
from lafayette._engine.searcher import Searcher
from soundness_checks import REFUTERS, random_rules, refuter_verdicts, states_along
from stored_lines import stored_lines

FLAGS = SearchFlags(max_nodes=20_000, memory=16)


def assert_spared(searcher, states):
    verdicts = refuter_verdicts(searcher, states, 1024)
    assert [(REFUTERS[r], str(states[s])) for s, r in np.argwhere(verdicts == LOST)] == []
    assert (verdicts == WON).any()


def test_stored_lines_are_spared():
    for states in stored_lines():
        assert_spared(Searcher(states[0].rules, FLAGS), states)


@pytest.mark.parametrize("block", range(12))
def test_the_lines_of_the_hardest_deals_are_spared(block):
    searcher = Searcher(random_rules(random.Random(block)), FLAGS)
    seeds = range(50_000 + 300 * block, 50_300 + 300 * block)
    outcomes = np.concatenate(list(searcher.decide(seeds)))
    wins = [(nodes, seed) for seed, (v, _, nodes) in zip(seeds, outcomes, strict=True) if v == WON]
    for _, seed in sorted(wins)[-8:]:
        start = deal(seed, searcher.rules)
        assert_spared(searcher, states_along(start, searcher.solve(start).moves))


def test_the_refuters_do_refute():
    searcher = Searcher(Rules(), FLAGS)
    seeds = range(32000, 33000)
    outcomes = np.concatenate(list(searcher.decide(seeds)))
    lost = [deal(seeds[index]) for index in np.flatnonzero(outcomes["verdict"] == LOST)]
    verdicts = np.concatenate([refuter_verdicts(searcher, [start], 1024) for start in lost])
    assert (verdicts == LOST).any(axis=0).all()


@pytest.mark.slow
def test_the_soundness_run():
    command = [sys.executable, Path(__file__).parents[1] / "soundness.py", "--states", "5000"]
    assert subprocess.check_output(command, text=True).split()[-2:] == ["0", "refuted"]
