"""Budgets, memory, repeatability and stopping."""

import random
import threading

import numpy as np
import pytest

import lafayette
from lafayette import Rules
from lafayette._engine.flags import MAX_NODES, METHOD_MEANINGS, METHODS, SearchFlags
from lafayette._engine.packing import pack_positions
from lafayette._engine.searcher import Searcher
from lafayette._engine.threads import SearchStoppedError, Stop
from lafayette._engine.tuning import TUNABLES, set_values
from lafayette._game.games import GAMES
from lafayette._kernel.context import TUNING

SEEDS = range(32000, 32400)
HARD_FOR_PLAIN = 80


def outcomes(deals, rules=None, **flags):
    return np.concatenate(list(Searcher(rules or Rules(), SearchFlags(**flags)).decide(deals)))


@pytest.mark.parametrize(
    "rules", [Rules(), Rules(whole_columns=True), Rules(game="canfield-solvitaire")]
)
@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("budget", [1, 7, 60, 700])
def test_a_spent_budget_gives_unknown_and_never_another_verdict(rules, plain, budget):
    short = outcomes(SEEDS, rules, max_nodes=budget, plain=plain)
    full = outcomes(SEEDS, rules, max_nodes=20_000)
    both = (short["verdict"] != 2) & (full["verdict"] != 2)
    assert (short["verdict"][both] == full["verdict"][both]).all()
    assert short["nodes"].max() == budget
    assert (short["nodes"][short["verdict"] == 2] == budget).all()


def test_full_memory_ends_the_plain_search():
    result = lafayette.solve(lafayette.deal(HARD_FOR_PLAIN), memory=1, plain=True)
    assert (result.verdict, result.method) == ("unknown", "memory-limit")
    assert "--memory" in result.reason


def test_results_depend_on_neither_order_nor_memory():
    forwards = outcomes(SEEDS, max_nodes=50_000)
    assert forwards.tolist() == outcomes(SEEDS[::-1], max_nodes=50_000, memory=7)[::-1].tolist()


def test_the_policies_really_differ():
    efforts = {outcomes(SEEDS, policy=policy)["nodes"].tobytes() for policy in lafayette.POLICIES}
    assert len(efforts) == len(lafayette.POLICIES) >= 4


@pytest.mark.parametrize("plain", [True, False])
def test_another_thread_can_stop_a_search_and_the_searcher_goes_on(plain):
    outcomes(SEEDS[:100], plain=plain, max_nodes=5000)
    searcher = Searcher(Rules(), SearchFlags(max_nodes=MAX_NODES, plain=plain))
    stop = Stop()
    threading.Timer(0.05, stop.set).start()
    with pytest.raises(SearchStoppedError):
        stop.guard(lambda: list(searcher.decide(range(1, 10**9))))
    assert searcher.solve(lafayette.deal(32000)).verdict == "winnable"


@pytest.mark.parametrize(
    "rules",
    [
        *(Rules(game=game) for game in GAMES),
        Rules(game="storehouse", reserve=20, columns=7),
        Rules(reserve=0, columns=1, passes=1),
        Rules(game="canfield-solvitaire", reserve=20, columns=7, passes=10**6),
    ],
    ids=str,
)
def test_seeds_reach_the_kernel_as_their_positions_do(rules):
    edges = [range(edge - 20, edge + 20) for edge in (32000, 2**32, 2**63, 2**64, 10**20 - 20)]
    scattered = [random.Random(digits).randrange(1, 10**digits) for digits in range(1, 21)]
    for seeds in (*edges, scattered, range(5, 0, -2)):
        positions = [lafayette.deal(seed, rules) for seed in seeds]
        packed = bytes(pack_positions(positions))
        assert bytes(Searcher(rules).packed(seeds))[: len(packed)] == packed


@pytest.mark.parametrize(
    "flags", [{"max_nodes": 0}, {"memory": -1}, {"memory": 1.5}, {"policy": "up"}, {"plain": 1}]
)
def test_bad_flags_are_named(flags):
    with pytest.raises(lafayette.InputError, match=next(iter(flags))):
        lafayette.solve(lafayette.deal(1), **flags)


def test_every_method_has_a_meaning():
    assert tuple(METHOD_MEANINGS) == METHODS


def test_a_whole_number_may_be_written_as_a_float():
    assert SearchFlags(max_nodes=1e6) == SearchFlags(max_nodes=1_000_000)


def test_the_stages_account_for_every_node_and_every_deal():
    searcher = Searcher(Rules())
    searcher.time_stages()
    found = np.concatenate(list(searcher.decide(SEEDS, check=True)))
    counts = searcher.stage_counts()
    dealt, replayed, certified = map(counts.pop, ("dealing", "replay", "certify"))
    assert sum(count.nodes for count in counts.values()) == found["nodes"].sum()
    assert sum(count.deals for count in counts.values()) == dealt.deals == len(SEEDS)
    assert [replayed.deals, certified.deals] == np.bincount(found["verdict"]).tolist()
    assert all(count.seconds > 0 for count in counts.values() if count.nodes)


def test_the_table_of_tunables_fills_the_kernels_record():
    fields = {*TUNING.shapes, *(f"ghost {name}" for name, pair in TUNING.shapes.items() if pair)}
    assert TUNABLES.keys() == fields
    assert all(row.least <= min(row[2:]) for row in TUNABLES.values())


@pytest.mark.parametrize("seed", range(8))
def test_no_tuning_changes_a_verdict(seed):
    canfields = Rules(game="canfield-solvitaire"), Rules(game="canfield-pysolfc")
    rules = [Rules(), Rules(passes=4), *canfields][seed % 4]
    searcher, pick = Searcher(rules, SearchFlags(max_nodes=5000)), random.Random(seed).randint
    usual = np.concatenate(list(searcher.decide(SEEDS[:100])))["verdict"]
    values = {
        n: max(getattr(searcher.workspace.tuning, n) + pick(-3, 3) * row.step, row.least)
        for n, row in TUNABLES.items()
    }
    set_values(searcher.workspace.tuning, values)
    other = np.concatenate(list(searcher.decide(SEEDS[:100], check=True)))["verdict"]
    both = (usual != 2) & (other != 2)
    assert both.sum() > 40 and (usual == other)[both].all()
