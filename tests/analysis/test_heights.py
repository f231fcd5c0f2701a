"""At which heights each suit can be won."""

import json
import random
from collections import Counter
from dataclasses import replace

import lafayette
from lafayette import Rules, deal
from lafayette._analysis.heights import heights
from lafayette._engine.flags import SearchFlags
from lafayette._game.validity import faults
from lafayette._present.heights import heights_lines
from lafayette.testing._strategies import arranged
from naive import naive_verdict

FLAGS = SearchFlags(memory=8)


def test_each_cell_is_the_verdict_of_a_naive_search_at_that_height():
    rng, seen = random.Random(3), Counter()
    for meet in [None, None, 7] * 5:
        rules = Rules(meet=meet, columns=2, worry_back=False)
        position = arranged(rng.randrange, rules, 8, tight=True)
        for suit, row in heights(position, FLAGS).items():
            for height, verdict in enumerate(row):
                one = replace(rules, meet=dict.fromkeys("CDHS", meet) | {suit: height})
                bound = replace(position, rules=one)
                assert verdict == (None if faults(bound) else naive_verdict(bound))
            seen[frozenset(row) - {None}] += 1
    assert seen[frozenset(["winnable", "unwinnable"])] > 2


def test_there_is_no_choice_without_down_foundations():
    assert heights(deal(1, Rules(game="canfield-solvitaire")), FLAGS) is None


def test_what_the_budget_leaves_open_is_unknown():
    found = heights(deal(32009), SearchFlags(max_nodes=5))
    assert {verdict for row in found.values() for verdict in row} == {"unknown"}


def test_analyze_draws_them_and_solve_agrees(command):
    row = json.loads(command("analyze", 32009, "--json").stdout)["heights"]["H"]
    assert row == ["winnable"] * 11 + ["unwinnable"] * 3
    for height in (10, 11):
        bound = deal(32009, Rules(meet=f"C=free,D=free,H={height},S=free"))
        assert lafayette.solve(bound, brief=True).verdict == row[height]
    assert "♥" + "  #" * 11 + "  ." * 3 in command("analyze", 32009).stdout


def test_the_key_names_each_mark_in_the_picture():
    *_, row, key = heights_lines({"S": [None, "unknown", "winnable"]})
    assert row.split() == ["♠", "-", "?", "#"]
    assert key == "  # can be won   ? undecided   - a foundation is past it already"


def test_the_heading_allows_for_a_win_that_needs_a_transfer():
    analysis = lafayette.analyze(deal(106553))
    assert analysis.verdict == "winnable"
    assert set(analysis.heights["D"]) == {"unwinnable"}
    assert "none may be transferred between its foundations" in str(analysis)
    assert "can meet" not in str(analysis)
