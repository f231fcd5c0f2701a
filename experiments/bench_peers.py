"""Whole warm `batch --workers 1` commands beside other solvers, by CPU time. See bench.py."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import lafayette
from common import Options, seeds_from, span

SOLVITAIRE_FLAGS = "--type canfield --classify --streamliners smart-solvability --timeout 10000"
_REPEATS = 5
PEER_WORDS = {"solved": "winnable", "unsolvable": "unwinnable"}


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu: float


class Score(NamedTuple):
    verdicts: list[str]
    cpu: float


def run_command(command: Sequence[object], **options: Any) -> Finished:
    before, start = _cpu_of_children(), time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True, **options
    )
    return Finished(done.stdout, time.perf_counter() - start, _cpu_of_children() - before)


def _cpu_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def compare_with_peers(options: Options, first_seed: int) -> Iterator[tuple[str, ...]]:
    yield "Work", "Peer", "lafayette", "Ratio", "Undecided: peer, ours", "Contradictions"
    if options.release:
        seeds = seeds_from(first_seed, 10 * options.deals)
        older = {"env": os.environ | {"PYTHONPATH": str(options.release)}}
        _batch("--seeds", span(seeds[:200]), **older)  # Compiling is not to be timed.
        theirs, ours = _batch("--seeds", span(seeds), **older), _batch("--seeds", span(seeds))
        yield _cpu_row(f"{len(seeds):,} Lafayette deals, release 1.0.0", theirs, ours)
    if options.solvitaire:
        cases = [json.loads(line) for line in options.canfield.read_text().splitlines()]
        ours = _batch_positions([case["position"] for case in cases])
        theirs = _solvitaire(options.solvitaire, [case["solvitaire_seed"] for case in cases])
        yield _cpu_row(f"{len(cases)} Canfield deals, Solvitaire", theirs, ours)
        # So few deals take us less than starting does. Repeats show their own cost.
        repeated = _batch_positions([case["position"] for case in cases] * (1 + _REPEATS))
        own = ours._replace(cpu=(repeated.cpu - ours.cpu) / _REPEATS)
        yield _cpu_row("The same, without our start-up", theirs, own)


def _cpu_row(name: str, theirs: Score, ours: Score) -> tuple[str, ...]:
    times = (f"{score.cpu:.3g} s of CPU" for score in (theirs, ours))
    return name, *times, f"{theirs.cpu / ours.cpu:.1f} times", *_agreement(theirs, ours)


def _agreement(theirs: Score, ours: Score) -> tuple[str, str]:
    pairs = zip(theirs.verdicts, ours.verdicts, strict=True)
    contradictions = sum({*pair} == {"winnable", "unwinnable"} for pair in pairs)
    return (
        f"{theirs.verdicts.count('unknown')}, {ours.verdicts.count('unknown')}",
        f"{contradictions}",
    )


def _batch_positions(positions: list[dict[str, Any]]) -> Score:
    return _batch("--positions", "-", input="\n".join(map(json.dumps, positions)))


def _batch(*arguments: object, **options: Any) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "lafayette", "batch", "--workers", 1, "--out", folder]
        cpu = run_command([*command, *arguments], **options).cpu
        rows = lafayette.open_run(folder).to_pandas()
    return Score(rows.verdict.tolist(), cpu)


def _solvitaire(binary: Path, seeds: list[int]) -> Score:
    runs = [run_command([binary, *SOLVITAIRE_FLAGS.split(), "--random", seed]) for seed in seeds]
    verdicts = [PEER_WORDS.get(run.output.split(",")[-1].strip(), "unknown") for run in runs]
    return Score(verdicts, sum(run.cpu for run in runs))
