"""What the tests of runs share."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import lafayette
from lafayette._engine.flags import DEFAULT_FLAGS
from lafayette._store.manifest import Manifest, RunPlan, unrecorded, write_manifest
from lafayette._store.parts import PART_SIZE, RESULT_ROW, name_codes, write_part

STORED = Path(__file__).parent  # Runs, sweeps and bundles, as each release wrote them.
SEEDS = range(99_000, 101_000)  # They span two parts.
BUDGET = {"max_nodes": 300, "memory": 16}
BATCH = ["batch", "--seeds", "99000..100999", "--max-nodes", "300", "--memory", "16"]

_LETTERS = {"W": "winnable", "L": "unwinnable", "?": "unknown"}

# The real command with small, slow tasks and frequent stores, so that a signal lands mid-run.
_SLOWED = """
import time
from lafayette._cli.main import main
from lafayette._jobs import dispatch, pool, work, writer

def slowly(worker, share, do=work.Deciding.__call__):
    time.sleep(0.02)
    return do(worker, share)

work.Deciding.__call__, pool._LARGEST_TASK, writer._STORE_SECONDS = slowly, 8, 0.01
"""


def stalling_after(deals):
    """Setup under which later deals never come back, so a run cannot end before it is disturbed."""
    return f"""
def accept(self, future, accept=dispatch.Dispatcher._accept):
    part, slots = self._in_flight[future]
    if (part, slots[0]) < {divmod(SEEDS[deals], PART_SIZE)}:
        accept(self, future)
    else:
        self._in_flight[None] = self._in_flight.pop(future)

dispatch.Dispatcher._accept = accept
"""


def start_slowed(folder, *arguments, setup="", seeds=BATCH[2]):
    script = f"{_SLOWED}\n{setup}\nmain()"
    batch = ["batch", "--seeds", seeds, *BATCH[3:], "--out", folder, *map(str, arguments)]
    command = [sys.executable, "-c", script, *batch]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def counted(folder):
    return lafayette.open_run(folder).stats().deals if (folder / "manifest.json").exists() else 0


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != ".lock"}


def forge(folder, verdicts, first=32_000, rules=None, method="exact"):
    """A run with these verdicts: W won, L lost, ? undecided, and a dot for a missing deal."""
    plan = RunPlan.of_range(first, first + len(verdicts) - 1)
    search = DEFAULT_FLAGS.to_dict()
    manifest = Manifest(
        rules=rules or lafayette.Rules(),
        search=search,
        deals=plan,
        version="0.1",
        batches=(unrecorded(plan, search, "0.1"),),
    )
    folder.mkdir()
    write_manifest(folder, manifest)
    stored = {first + i: _LETTERS[letter] for i, letter in enumerate(verdicts) if letter != "."}
    rows = np.zeros(len(stored), RESULT_ROW)
    rows["high"], rows["low"] = np.divmod(np.array(list(stored), np.int64), PART_SIZE)
    rows["slot"], rows["nodes"] = rows["low"], np.arange(len(rows)) + 1
    rows["verdict"] = name_codes(list(stored.values()))
    rows["method"], rows["version"] = name_codes([method, "0.1"])
    rows["max_nodes"], rows["memory"] = 1000, 16
    for number in set(rows["high"].tolist()):
        write_part(folder, manifest, number, rows[rows["high"] == number])
    return lafayette.open_run(folder)
