"""The arithmetic of the experiments, against known answers."""

from itertools import accumulate

import numpy as np
import pandas as pd
import pytest

from lafayette import Position


def test_the_auc_counts_ordered_pairs_and_half_of_the_ties(module):
    scores, lost = pd.Series([1, 2, 2, 3]), pd.Series([False, False, True, True])
    assert module("loss_features").auc(scores, lost) == 3.5 / 4


def test_the_logistic_model_recovers_planted_weights(module):
    random, planted = np.random.default_rng(0), np.array([-3, 1, -0.5, 0])
    inputs = np.column_stack([np.ones(40_000), random.normal(size=(40_000, 3))])
    lost = random.random(40_000) < 1 / (1 + np.exp(-inputs @ planted))
    assert module("loss_features").logistic_weights(inputs, lost) == pytest.approx(planted, abs=0.1)


def test_the_last_card_of_a_suit_is_its_meeting_point_and_no_choice(module):
    policies = module("policies")
    start = Position((), (("5H",), ("6H",), ("9S",), ()), (), (), (13, 13, 4, 8), (0, 0, 7, 4))
    assert policies._offers(start) == [[start.play("t1-up")], [start.play("t2-down")]]
    moves = ["t2-down", "t1-down", "t3-up", "upS-down"]
    line = list(accumulate(moves, Position.play, initial=start))
    assert policies._last_home(line) == {"H": 4, "S": 8}
