"""The prover's tests can fail: conditions of its proofs are broken in a copy of the kernel.

The copies run with the JIT off, to spare a compile for each.
"""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from planting import copy_of_package, plant

pytestmark = pytest.mark.slow

EXACT = "test_exact.py::test_the_split_of_a_finished_suit_is_in_the_key_without_transfers"
MOVES = "test_prover.py::test_the_moves_of_a_sketch_are_the_checkers"
PROOFS = "test_prover.py::test_a_tiny_budget_gives_the_right_verdict_or_none"
FAMILY_MOVES = "test_prover.py::test_the_moves_of_the_family_are_the_checkers"
FAMILY = "test_prover.py::test_a_tiny_budget_gives_the_family_the_right_verdict_or_none"
RING = "test_family.py::test_a_column_cannot_move_onto_its_own_top_card"
BURIED = "test_family.py::test_a_tableau_is_not_won_just_because_no_other_card_is_left"
BOUND = "test_meet.py::test_the_reference_verdicts[16]"

# The fault: the test that must catch it, the sound code, and the faulty code.
FAULTS = {
    "the exact key lacks the split": (EXACT, "ctx.transfer or not ctx.worry_back", "True"),
    "the front's last card is not playable": (
        MOVES, "from_here | 1 << count_bits(stock)", "from_here",
    ),
    "a later card cannot be played": (
        MOVES, "lifted = state.front | state.later", "lifted = state.front",
    ),
    "a finished suit gives back only its top cards": (
        MOVES, "~(state.home >> 1) | down >> 1", "~(state.home >> 1)",
    ),
    "spare columns take no Sevens": (MOVES, "SEVENS if left_over else 0", "0"),
    "a free card is no parent": (MOVES, "_counts(tableau | free, size)", "_counts(tableau, size)"),
    "a covered parent goes home": (MOVES, "state.notes[lane] & state.tableau", "0"),
    "a cover ignores the tableau": (PROOFS, "words[_TABLEAU] & ~state.tableau", "0"),
    "a cover ignores the waste": (
        PROOFS, "not shown & ~reachable_places(ctx, dead.front, dead.waste, spare_redeals)", "True",
    ),
    "a move is barred without a reason": (PROOFS, "others & claim.cards", "0"),
    "a child's needs are forgotten": (PROOFS, "needs.cards & ~shown", "0"),
    "a group is dead after a cut-off": (PROOFS, "at == ctx.top", "at == ctx.top or ctx.cut_off"),
    "any tableau can be cleared": (BOUND, "unmet | state.tableau & ctx.goal_tableau", "unmet"),
    "a dead sketch need keep no card": (
        BOUND,
        "state.later & ctx.goal_waiting or state.tableau & ctx.goal_tableau",
        "state.later & ctx.goal_waiting",
    ),
    "a bound suit has transfers": (BOUND, "finished & ~(ctx.only_up | ctx.only_down)", "finished"),
    "the exact key lacks a bound split": (
        BOUND,
        "suits_of(cards_left(ctx, state)) | ctx.only_down",
        "suits_of(cards_left(ctx, state))",
    ),
    "nothing is built on a base card": (
        FAMILY_MOVES, "(matching & ACES) << KING & ctx.wrapping", "0",
    ),
    "the colours do not swap at the wrap": (FAMILY_MOVES, "size != 2", "True"),
    "a column moves onto itself": (RING, "ctx.wrap and count_bits(tableau) > KING", "False"),
    "a tableau that wraps can be cleared": (
        BURIED, "layout.only_down | ctx.wrapping >> KING", "layout.only_down",
    ),
    "any part of a column moves": (
        FAMILY_MOVES, "built if ctx.run_moves == _ANY_RUN else built & tops", "built",
    ),
    "a column moves where only single cards may": (
        FAMILY_MOVES, "bottoms & tops if ctx.run_moves == _NO_RUN else bottoms", "bottoms",
    ),
    "the reserve always refills": (FAMILY, "reserve and ctx.refill", "reserve"),
    "any pile fills a space": (MOVES, "cards & talon if ctx.waste_spaces else cards", "cards"),
    "a base card comes back": (
        MOVES, "ALL_CARDS ^ ACES if ctx.has_base else ALL_CARDS", "ALL_CARDS",
    ),
    "a cover sets any card aside": (
        PROOFS,
        "forgotten & ~loose_cards(ctx, state) or not has_loose_cards(ctx, dead.redeals)",
        "False",
    ),
    "a card set aside leaves the waste as long": (
        FAMILY, "waste - count_bits(forgotten & waste_cards(ctx, state))", "waste",
    ),
    "the table outlives its deal": (
        "test_verdicts.py::test_no_deal_inherits_anything_from_the_one_before",
        "forget_dead(ctx)", "ctx.entries or forget_dead(ctx)",
    ),
}  # fmt: skip


def run_tests(package, *tests):
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(package.parent)}
    environment.pop("LAFAYETTE_CASES", None)
    options = ["-xq", "--tb=short", "-p", "no:cacheprovider", "--hypothesis-profile=no-shrinking"]
    command = [sys.executable, "-m", "pytest", *options, *tests]
    here = Path(__file__).parent
    return subprocess.run(
        command, cwd=here, env=environment, capture_output=True, text=True, timeout=300
    )


def test_the_sound_kernel_passes_with_the_jit_off(tmp_path):
    done = run_tests(copy_of_package(tmp_path), *sorted({test for test, *_ in FAULTS.values()}))
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(tmp_path, fault):
    test, sound, faulty = FAULTS[fault]
    package = copy_of_package(tmp_path)
    plant(package / "_kernel", sound, faulty)
    done = run_tests(package, test)
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout
    signs = ("AssertionError", "assert ", "SolverError")
    assert any(sign in done.stdout for sign in signs), done.stdout


def test_a_fault_in_the_built_kernel_reaches_the_user_as_a_refusal(tmp_path, cli):
    """Each fault shows under one rule alone, so that one build serves for both."""
    package = copy_of_package(tmp_path)
    plant(package / "_kernel", "others & claim.cards", "others & claim.cards & -(ctx.draw != 3)")
    plant(package / "_kernel/first_try", "not left", "not left or length == 40 and ctx.draw == 1")
    variables = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def run(command):
        return cli(*command.split(), env=os.environ | variables)

    seeds = "--seeds 32000..32399"
    trusting = run(f"batch {seeds} --draw 1 --out unchecked --no-check")
    assert (trusting.returncode, trusting.stderr.count("Building the solver")) == (0, 1)
    for command, refusal in {
        f"batch {seeds} --draw 1 --out wins": "does not replay",
        "solve 32000 --draw 1": "does not replay",
        f"batch {seeds} --out losses": "refuses the certificate",
        "solve 32014": "refuses the certificate",
        f"find {seeds} --where verdict=='unwinnable'": "refuses the certificate",
    }.items():
        done = run(command)
        assert done.returncode not in (0, 2), command
        assert refusal in done.stderr and "Traceback" not in done.stderr, done.stderr
        assert "Building" not in done.stderr
