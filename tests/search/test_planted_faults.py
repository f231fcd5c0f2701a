"""The soundness tests can fail: each condition of the proofs is broken in a copy of the kernel.

The copies run with the JIT off, to spare a compile for each.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from planting import copy_of_package, plant

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
EXACT = "test_exact.py::test_the_split_of_a_finished_suit_is_in_the_key_without_transfers"
SUCCESSORS = "test_merged.py::test_merged_successors_are_the_exact_kernels"
KEY = "test_merged.py::test_the_key_holds_the_whole_state_and_its_game"
PROJECTION = "test_merged.py::test_every_real_move_projects_into_each_relaxed_game"
LINES = "test_refuters.py::test_stored_lines_are_spared"
FRESH_TABLE = "test_verdicts.py::test_no_deal_inherits_anything_from_the_one_before"
VALIDATION = "test_verdicts.py::test_a_position_is_validated_before_it_is_searched"

# The fault: the test that must catch it, the sound code, and the faulty code. See planting.py.
FAULTS = {
    "no validation": (VALIDATION, "raise InvalidPositionError(found)", "pass"),
    "exact key without the split": (EXACT, "ctx.transfer or not ctx.worry_back", "True"),
    "a bottom stands for its twin": (
        SUCCESSORS, "1 << layout.columns[index, 0]", "1 << layout.columns[index, 0] % 28",
    ),
    "a bottom goes home by itself": (
        LINES, "rank_frames(ctx, children, DEAD)",
        "rank_frames(ctx, children, 0)\n"
        "if state.bottoms & (offer.up | offer.down) & offer.open:\n"
        "    for at in range(children, ctx.top, FRAME):\n"
        "        if not state.bottoms >> frame_step(ctx, at) % 64 & 1:\n"
        "            set_label(ctx, frame_key(ctx, at), DEAD)\n",
    ),
    "automatic moves without worry-back": (
        LINES, "ready and ctx.worry_back and not offer.soft", "ready and not offer.soft",
    ),
    "a finished suit gives back only its King": (
        SUCCESSORS, "KINGS if ctx.up_only else ALL_CARDS", "KINGS",
    ),
    "a finished suit gives back any card under up-only": (
        SUCCESSORS, "KINGS if ctx.up_only else ALL_CARDS", "ALL_CARDS",
    ),
    "the front of the stock is cut": (
        PROJECTION, "ctx.stock_front[front_length(ctx, state.stock, size)]",
        "~ctx.stock_front[1] & ctx.stock_front[front_length(ctx, state.stock, size)]",
    ),
    "the last card kept is not playable": (PROJECTION, "1 << count_bits(stock)", "0"),
    "the ghost game forgets the waste": (PROJECTION, "plain_waste(ctx, stock, state.waste)", "0"),
    "a rung forgets the waste": (
        PROJECTION, "plain_waste(ctx, state.stock & ~soft, state.waste)", "0",
    ),
    "soft cards stay buried after a worry-back": (
        PROJECTION, "joined_to(1 << card, offer.soft & ~left)", "0",
    ),
    "soft cards at home block the nearest hard card": (
        PROJECTION, "joined_to(left | tops_of_finished_suits, soft_at_home)", "0",
    ),
    "a rung has no transfers": (PROJECTION, "offer.soft and not ctx.up_only", "False"),
    "only one twin can be committed": (
        PROJECTION, "cards_in(short & -short) & trapped",
        "(twins := cards_in(short & -short) & trapped) & -twins",
    ),
    "home cards are free only with worry-back": (
        PROJECTION, "find_slots(ctx, state, ALL_CARDS & ~left)",
        "find_slots(ctx, state, ALL_CARDS & ~left if ctx.worry_back else 0)",
    ),
    "a group is dead after a cut-off": (LINES, "UNLABELLED if ctx.cut_off else DEAD", "DEAD"),
    "a cut-off test kills a state": (
        LINES, "if not ctx.cut_off: set_label(ctx, key, DEAD)", "set_label(ctx, key, DEAD)",
    ),
    "a ghost is dead after a cut-off": (
        LINES, "if not ctx.cut_off: set_label(ctx, key, ALIVE if won else DEAD)",
        "set_label(ctx, key, ALIVE if won else DEAD)",
    ),
    "key without the waste": (KEY, "state.waste << CARD_BITS | state.stock", "state.stock"),
    "key without the bottoms": (
        KEY, "state.waste << CARD_BITS | state.stock | state.bottoms",
        "state.waste << CARD_BITS | state.stock",
    ),
    "key without the reserve": (KEY, "game + 1 << 4 | state.reserve", "game + 1 << 4"),
    "key without the game": (KEY, "game + 1 << 4", "1 << 4"),
    "the table outlives its deal": (
        FRESH_TABLE, "clear_table(ctx); set_up_rungs(ctx)",
        "ctx.table or clear_table(ctx); set_up_rungs(ctx)",
    ),
}  # fmt: skip


@pytest.fixture
def package(tmp_path):
    return copy_of_package(tmp_path)


def run_tests(package, *tests):
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "PYTHONPATH": str(package.parent)}
    environment.pop("LAFAYETTE_CASES", None)
    options = ["-xq", "--tb=short", "-p", "no:cacheprovider", "--hypothesis-profile=no-shrinking"]
    command = [sys.executable, "-m", "pytest", *options, *tests]
    return subprocess.run(command, cwd=HERE, env=environment, capture_output=True, text=True)


def test_the_sound_kernel_passes_with_the_jit_off(package):
    done = run_tests(package, *sorted({test for test, *_ in FAULTS.values()}))
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(package, fault):
    test, sound, faulty = FAULTS[fault]
    plant(package, sound, faulty)
    done = run_tests(package, test)
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout
    assert re.search(
        r"^E +(assert |AssertionError|Failed: DID NOT RAISE)", done.stdout, re.MULTILINE
    )
