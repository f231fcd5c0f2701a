"""The soundness tests can fail: each condition of the proofs is broken in a copy of the kernel.

The copies run with the JIT off, to spare a compile for each.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lafayette

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
EXACT = "test_exact.py::test_the_split_of_a_finished_suit_is_in_the_key_without_transfers"
SUCCESSORS = "test_merged.py::test_merged_successors_are_the_exact_kernels"
KEY = "test_merged.py::test_the_key_holds_the_whole_state_and_its_game"
PROJECTION = "test_merged.py::test_every_real_move_projects_into_each_relaxed_game"
LINES = "test_refuters.py::test_stored_lines_are_spared"
FRESH_TABLE = "test_verdicts.py::test_no_deal_inherits_anything_from_the_one_before"
VALIDATION = "test_verdicts.py::test_a_position_is_validated_before_it_is_searched"

MOVES, POOL, GHOST = "_kernel/merged/moves.py", "_kernel/merged/pool.py", "_kernel/merged/ghost.py"
STATE, SEARCH = "_kernel/merged/state.py", "_kernel/merged/search.py"

# The fault: the test that must catch it, the file, the sound code, and the faulty code.
FAULTS = {
    "no validation": (VALIDATION, "_solve/solve.py", "    require_valid(position)\n", ""),
    "exact key without the split": (
        EXACT, "_kernel/exact/state.py", "(ctx.transfer or not ctx.worry_back)", "True",
    ),
    "a bottom stands for its twin": (
        SUCCESSORS, STATE, "1 << row.columns[index, 0]", "1 << row.columns[index, 0] % 28",
    ),
    "a bottom goes home by itself": (
        LINES, SEARCH, "        rank_frames(ctx, children, DEAD)\n",
        "        rank_frames(ctx, children, 0)\n"
        "        if state.bottoms & (offer.up | offer.down) & offer.open:\n"
        "            for at in range(children, ctx.top, FRAME):\n"
        "                if not state.bottoms >> frame_step(ctx, at) % 64 & 1:\n"
        "                    set_label(ctx, frame_key(ctx, at), DEAD)\n",
    ),
    "automatic moves without worry-back": (
        LINES, SEARCH, "if ready and ctx.worry_back and", "if ready and",
    ),
    "a finished suit gives back only its King": (
        SUCCESSORS, MOVES, "(KINGS if ctx.up_only else ALL_CARDS)", "KINGS",
    ),
    "a finished suit gives back any card under up-only": (
        SUCCESSORS, MOVES, "(KINGS if ctx.up_only else ALL_CARDS)", "ALL_CARDS",
    ),
    "the front of the stock is cut": (
        PROJECTION, GHOST, "stock = state.stock & ctx.stock_front[",
        "stock = state.stock & ~ctx.stock_front[1] & ctx.stock_front[",
    ),
    "the last card kept is not playable": (
        PROJECTION, "_kernel/stock.py", "last = 1 << count_bits(stock)", "last = 0",
    ),
    "the ghost game forgets the waste": (
        PROJECTION, GHOST, "waste = plain_waste(ctx, stock, state.waste)", "waste = 0",
    ),
    "a rung forgets the waste": (
        PROJECTION, POOL, "waste = plain_waste(ctx, state.stock & ~soft, state.waste)", "waste = 0",
    ),
    "soft cards stay buried after a worry-back": (
        PROJECTION, MOVES, "pool = joined_to(1 << card, offer.soft & ~left)", "pool = 0",
    ),
    "soft cards at home block the nearest hard card": (
        PROJECTION, POOL, "state.stock | pool, waste", "state.stock, waste",
    ),
    "a rung has no transfers": (PROJECTION, MOVES, "if offer.soft and not ctx.up_only", "if False"),
    "only one twin can be committed": (
        PROJECTION, POOL, "return cards_in(short & -short) & trapped",
        "return (twins := cards_in(short & -short) & trapped) & -twins",
    ),
    "home cards are free only with worry-back": (
        PROJECTION, GHOST, "ALL_CARDS & ~left)", "ALL_CARDS & ~left if ctx.worry_back else 0)",
    ),
    "a group is dead after a cut-off": (
        LINES, SEARCH, "UNLABELLED if ctx.cut_off else DEAD", "DEAD",
    ),
    "a cut-off test kills a state": (LINES, SEARCH, "    if not ctx.cut_off:", "    if True:"),
    "a ghost is dead after a cut-off": (LINES, GHOST, "    if not ctx.cut_off:", "    if True:"),
    "key without the waste": (KEY, STATE, "state.waste << CARD_BITS | ", ""),
    "key without the bottoms": (KEY, STATE, "state.stock | state.bottoms", "state.stock"),
    "key without the reserve": (KEY, STATE, "<< 4 | state.reserve)", "<< 4)"),
    "key without the game": (KEY, STATE, "(game + 1 << 4", "(1 << 4"),
    "the table outlives its deal": (
        FRESH_TABLE, "_kernel/schedule.py", "    clear_table(ctx)",
        "    ctx.table or clear_table(ctx)",
    ),
}  # fmt: skip


@pytest.fixture
def package(tmp_path):
    source, caches = Path(lafayette.__file__).parent, shutil.ignore_patterns("__pycache__")
    return shutil.copytree(source, tmp_path / "lafayette", ignore=caches)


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
    test, file, sound, faulty = FAULTS[fault]
    source = (package / file).read_text(encoding="utf-8")
    assert source.count(sound) == 1
    (package / file).write_text(source.replace(sound, faulty), encoding="utf-8")
    done = run_tests(package, test)
    assert done.returncode == pytest.ExitCode.TESTS_FAILED, done.stdout
    assert re.search(
        r"^E +(assert |AssertionError|Failed: DID NOT RAISE)", done.stdout, re.MULTILINE
    )
