"""A user's own up-or-down policy."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import lafayette
from lafayette import InputError, Rules, checker
from lafayette._engine.flags import SearchFlags
from lafayette._engine.searcher import Searcher

SEEDS = range(32000, 32100)


def all_down(position):
    return dict.fromkeys("CDHS", 0)


def outcomes(policy, seeds=SEEDS):
    return np.concatenate(list(Searcher(Rules(), SearchFlags(policy=policy)).decide(seeds)))


def test_it_changes_the_effort_and_no_verdict():
    own, default = outcomes(all_down), outcomes("meeting-point")
    assert own.tolist() == outcomes("down-first").tolist() != default.tolist()
    assert own["verdict"].tolist() == default["verdict"].tolist()


def test_each_suit_follows_its_own_count():
    data = {"stock": ["7C", "7D", "7H", "7S"], "up": dict.fromkeys("CDHS", 6)}
    position = lafayette.Position.from_dict({**data, "down": data["up"]}, Rules(draw=1))
    counts = {"C": 7, "D": 6, "H": 13, "S": 0}
    for move in lafayette.solve(position, policy=lambda _: counts, brief=True).moves:
        position = position.play(move)
    assert position.up == (7, 6, 7, 6)


def test_it_is_called_once_a_deal():
    seen = []

    def policy(position):
        seen.append(position)
        return all_down(position)

    outcomes(policy, SEEDS[:3])
    lafayette.solve(lafayette.deal(1), policy=policy, shortest=True, max_nodes=1000)
    assert seen == [lafayette.deal(seed) for seed in (*SEEDS[:3], 1)]

    seen.clear()
    lost = lafayette.deal(20000160)
    assert checker.check(lafayette.certify(lost, policy=policy)) == "unwinnable"
    assert seen == [lost]


def test_it_goes_by_its_name_and_is_imported_only_for_a_search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    flags = SearchFlags(policy="my_policy:low")
    assert flags.to_dict()["policy"] == "my_policy:low"
    with pytest.raises(InputError, match="cannot import my_policy"):
        flags.loaded()
    (tmp_path / "my_policy.py").write_text("def low(p): return dict.fromkeys('CDHS', 0)")
    assert outcomes("my_policy:low").tolist() == outcomes("down-first").tolist()

    by_function = replace(SearchFlags(policy=flags.policy.function), plain=False)
    assert pickle.loads(pickle.dumps(by_function)) == flags
    assert type(by_function.to_dict()["policy"]) is str


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (lambda _: 1 / 0, r"ZeroDivisionError: .*test_own_policies.py, line \d+"),
        (lambda _: None, "a count for each suit"),
        (lambda _: {"C": 7}, "a count for each suit"),
        (lambda _: dict.fromkeys("CDHS", 14), "from 0 to 13, not 14"),
        (lambda _: dict.fromkeys("CDHS", 6.5), "from 0 to 13, not 6.5"),
    ],
)
def test_a_bad_answer_names_the_deal(policy, cause):
    with pytest.raises(InputError, match=f"<lambda>: .*{cause}.* seed 32000"):
        outcomes(policy)
