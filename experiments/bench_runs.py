"""Measure how runs scale: workers, checks, memory, storing, disk, and reading ten million rows.

    python experiments/bench_runs.py [--quick] [--only PART] [--max-nodes N]

Prints a Markdown table. Use an idle machine with two cores or more, running Linux or macOS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import lafayette
from lafayette._engine.flags import DEFAULT_FLAGS, VERDICTS
from lafayette._engine.searcher import Searcher
from lafayette._jobs.proofs import audit_deal
from lafayette._jobs.work import AUDIT_STEP
from lafayette._store.manifest import RunPlan, read_manifest, write_manifest
from lafayette._store.parts import joined, part_numbers, read_part, slots_within, write_part

FIRST_SEED = 20_000_000
MIB = 2**20
START_UP_SECONDS, SAMPLES_A_SECOND = 1, 200

Line = tuple[str, str, str]

# The real command, which leaves the seconds that it spent storing in the file `storing`.
COMMAND = """
import atexit, pathlib, time
from lafayette._cli.main import main
from lafayette._jobs.writer import Writer

def timed(writer, store=Writer.store):
    start = time.perf_counter()
    store(writer)
    spans.append(time.perf_counter() - start)

spans, Writer.store = [], timed
atexit.register(lambda: pathlib.Path("storing").write_text(str(sum(spans))))
main()
"""

# A child's peak memory starts at its parent's, so a small process stands in between.
METER = """
import json, resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
unit = 1 if sys.platform == "darwin" else 1024
print(json.dumps([used.ru_utime + used.ru_stime, used.ru_maxrss * unit]))
"""


class Cost(NamedTuple):
    seconds: float
    cpu: float
    peak_mib: float
    storing: float


def measure(scratch: Path, *arguments: object) -> Cost:
    command = [sys.executable, "-c", METER, sys.executable, "-c", COMMAND, *map(str, arguments)]
    start = time.perf_counter()
    cpu, peak = json.loads(subprocess.check_output(command, cwd=scratch))
    seconds = time.perf_counter() - start
    return Cost(seconds, cpu, peak / MIB, float((scratch / "storing").read_text()))


def batch(scratch: Path, out: str, deals: int, workers: int, flags: list[object]) -> Cost:
    seeds = f"{FIRST_SEED}..{FIRST_SEED + deals - 1}"
    return measure(scratch, "batch", "--seeds", seeds, "--out", out, "--workers", workers, *flags)


def solving(scratch: Path, deals: int, flags: list[object]) -> Iterator[Line]:
    one = batch(scratch, "one", deals, 1, flags)
    whole = batch(scratch, "whole", deals, 2, flags)
    yield f"Two workers against one, {deals:,} deals", gain(one, whole), "1.85 times or more"
    # A small table, which both batches fill: else the peak is that of the hardest deal met.
    memory = 16
    small, large = (
        batch(scratch, f"memory-{size}", size, 2, [*flags, "--memory", memory])
        for size in (deals // 10, deals)
    )
    yield (
        f"Peak memory, {deals // 10:,} and {deals:,} deals, 2 workers, --memory {memory}",
        f"{small.peak_mib:.0f} MiB and {large.peak_mib:.0f} MiB",
        f"the same, and within {2 * memory + 400} MiB",
    )
    bound = f"within {2 * DEFAULT_FLAGS.memory + 400} MiB"
    yield f"Peak memory, {deals:,} deals, default --memory", f"{whole.peak_mib:.0f} MiB", bound
    busy = f"{whole.cpu / whole.seconds / 2:.1%} ({whole.seconds:.1f} s)"
    yield f"Use of two cores, {deals:,} deals", busy, "90% or more"
    yield "Share of that time spent storing", f"{whole.storing / whole.seconds:.1%}", "under 5%"
    yield disk_line("solved", scratch / "whole", deals)


def interpreter(scratch: Path, deals: int, flags: list[object]) -> Iterator[Line]:
    """Measure how long the GIL is held in a running batch, as py-spy samples it from outside."""
    seeds, samples = f"{FIRST_SEED}..{FIRST_SEED + 2 * deals - 1}", scratch / "samples"
    command = ["-m", "lafayette", "batch", "--seeds", seeds, "--out", "gil", "--workers", 2, *flags]
    words = [sys.executable, *map(str, command)]
    with subprocess.Popen(words, cwd=scratch, stdout=subprocess.DEVNULL) as run:
        time.sleep(START_UP_SECONDS)
        spy = f"py-spy record --gil --nonblocking -f raw -r {SAMPLES_A_SECOND} -p {run.pid} -o"
        start = time.perf_counter()
        subprocess.run([*spy.split(), samples], stdout=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - start
    held = sum(int(line.rpartition(" ")[2]) for line in samples.read_text().splitlines())
    share = f"{held / SAMPLES_A_SECOND / seconds:.2%} of {seconds:.0f} s"
    yield f"The GIL is held, {2 * deals:,} deals, 2 workers", share, "under 1%"


def checking(scratch: Path, deals: int, flags: list[object]) -> Iterator[Line]:
    plain = batch(scratch, "unchecked", deals, 1, [*flags, "--no-check"])
    checked = batch(scratch, "checked", deals, 1, flags)
    stats = lafayette.open_run(scratch / "checked").stats()
    done = f"{stats.checked:,} of {stats.winnable:,}, {stats.certified:,} of {stats.unwinnable:,}"
    yield f"Wins replayed and losses certified, {deals:,} deals", done, "all"
    cpu = f"{checked.cpu / plain.cpu:.2f} times ({checked.cpu:.1f} s, {plain.cpu:.1f} s)"
    yield "CPU of `batch` over `batch --no-check`", cpu, "at most 3 times"
    yield "Share of that CPU spent on the plain audit", audit_share(deals, checked), "under 2%"
    idle = batch(scratch, "idle", 1, 1, flags).peak_mib
    small = batch(scratch, "small", deals, 1, [*flags, "--memory", 64])
    for memory, cost in ((DEFAULT_FLAGS.memory, checked), (64, small)):
        yield (
            f"Peak memory of `--memory {memory}`, beyond the {idle:.0f} MiB of one deal",
            f"{cost.peak_mib - idle:.0f} MiB",
            f"within {2 * memory} MiB",
        )


def audit_share(deals: int, whole: Cost) -> str:
    """Time the audit of many deals, and scale that to the few of a batch."""
    seeds, searcher = range(FIRST_SEED, FIRST_SEED + deals // 100), Searcher(lafayette.Rules())
    verdicts = np.concatenate([outcomes["verdict"] for outcomes in searcher.decide(seeds)])
    start = time.process_time()
    for seed, verdict in zip(seeds, verdicts, strict=True):
        audit_deal(searcher, seed, VERDICTS[verdict])
    each = (time.process_time() - start) / len(seeds)
    return f"{each * deals / AUDIT_STEP / whole.cpu:.2%} ({each * 1000:.1f} ms a deal)"


def gain(one: Cost, two: Cost) -> str:
    return f"{one.seconds / two.seconds:.2f} times ({one.seconds:.1f} s, {two.seconds:.1f} s)"


def reading(scratch: Path, model: Path, rows: int) -> Iterator[Line]:
    synthesize(model, scratch / "synthetic", rows)
    yield disk_line("synthetic", scratch / "synthetic", rows)
    not_won = ["--verdict", "unwinnable", "--verdict", "unknown", "--out", "not-won.parquet"]
    commands = [
        ["stats"],
        ["stats", "--versus", "synthetic"],
        ["report", "--out", "report.html"],
        *(["export", "--format", form] for form in ("csv", "jsonl", "parquet")),
        ["export", *not_won],
    ]
    for command in commands:
        cost = measure(scratch, *command, "synthetic")
        figures = f"{cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB"
        yield f"`{' '.join(command)}`, {rows:,} rows", figures, "under 500 MiB"
    size = (scratch / "not-won.parquet").stat().st_size
    yield "Size of not-won.parquet", f"{size / 1e6:.2f} MB", ""


def synthesize(model: Path, folder: Path, rows: int) -> None:
    """Write a run whose results are drawn at random from those of a real one."""
    real = read_manifest(model)
    pool = joined(read_part(model, real, number) for number in part_numbers(real.deals.places))
    plan = RunPlan.of_range(FIRST_SEED, FIRST_SEED + rows - 1)
    manifest = replace(real, deals=plan)
    folder.mkdir()
    write_manifest(folder, manifest)
    random = np.random.default_rng(0)
    for number in part_numbers(plan.places):
        slots = np.array(slots_within(plan.places, number))
        part = pool.take(random.integers(len(pool), size=len(slots)))
        part["slot"], part["high"], part["low"] = slots, number, slots
        write_part(folder, manifest, number, part)


def disk_line(kind: str, folder: Path, rows: int) -> Line:
    size = sum(path.stat().st_size for path in folder.iterdir())
    return f"Disk for a million rows, from {rows:,} {kind}", f"{size / rows:.2f} MB", "3 MB or less"


def lines(scratch: Path, options: argparse.Namespace) -> Iterator[Line]:
    deals, rows, model = (2_000, 150_000, 100) if options.quick else (10**6, 10**7, 50_000)
    max_nodes = options.max_nodes or (2_000 if options.quick else DEFAULT_FLAGS.max_nodes)
    flags: list[object] = ["--max-nodes", max_nodes]
    batch(scratch, "model", model, 2, flags)  # This also builds the kernel.
    parts = {
        "solving": solving(scratch, deals, flags),
        "checking": checking(scratch, deals // 5, flags),
        "reading": reading(scratch, scratch / "model", rows),
    }
    if options.only == "gil":  # It needs py-spy, and the right to trace a process.
        yield from interpreter(scratch, deals, flags)
    for name, part in parts.items():
        if options.only in (None, name):
            yield from part


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure how runs scale.")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to see that it works")
    parser.add_argument("--only", choices=["solving", "checking", "reading", "gil"])
    parser.add_argument("--max-nodes", type=int)
    options = parser.parse_args()
    print("| Measure | Result | Target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for line in lines(Path(scratch), options):
            print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
