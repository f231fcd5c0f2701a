"""Whole commands beside another release and another solver, by CPU time. See bench.py."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import lafayette
from common import Options, Record, remembered

SOLVITAIRE_FLAGS = "--type canfield --classify --streamliners smart-solvability"
OURS = [sys.executable, "-m", "lafayette"]
_REPEATS = 7
PEER_WORDS = {"solved": "winnable", "unsolvable": "unwinnable"}


class Finished(NamedTuple):
    output: str
    seconds: float
    cpu: float


class Score(NamedTuple):
    verdicts: list[str]
    cpu: float
    nodes: Sequence[int] = ()


def run_command(command: Sequence[object], **options: Any) -> Finished:
    before, start = _cpu_of_children(), time.perf_counter()
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True, **options
    )
    return Finished(done.stdout, time.perf_counter() - start, _cpu_of_children() - before)


def _cpu_of_children() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def release_command(options: Options) -> list[object]:
    """Return the words that run the other release, which is given by its program or its Python."""
    if not options.release:
        raise lafayette.InputError("this section needs --release")
    path = options.release.absolute()
    return [path, "-m", "lafayette"] if path.name.startswith("python") else [path]


def game_flag_of_canfield(program: Sequence[object]) -> str:
    """Return the flag for Solvitaire's Canfield, which releases 1 to 3 call ``canfield``."""
    is_new = "canfield-solvitaire" in "".join(_alone([*program, "deal", "--help"]).output.split())
    return "--game canfield-solvitaire" if is_new else "--game canfield"


def checked_batch(program: Sequence[object], *arguments: object) -> Score:
    return _batch(program, "--check", *arguments)


def start_up(options: Options) -> Iterator[tuple[str, ...]]:
    """Time warm commands, the first command of a wheel, and the build of a checkout."""
    yield "Measure", "Figure", "Against", "Ratio"
    other = release_command(options) if options.release else OURS
    commands = [[*OURS, "solve", 32000], [*OURS, "solve", 32014], [*other, "deal", 32000]]
    times = [[_alone(command).cpu for command in commands] for _ in range(_REPEATS)]
    win, loss, deal = map(median, zip(*times, strict=True))
    yield _ratio_row("CPU of a warm `solve` of a win, against the other's `deal`", win, deal)
    yield _ratio_row("The same of a loss", loss, deal)
    if options.wheel:
        with tempfile.TemporaryDirectory() as site:
            install = ["install", "--no-deps", "--target", site, options.wheel]
            run_command([sys.executable, "-m", "pip", *install])
            place = {"env": os.environ | {"PYTHONPATH": site, "NUMBA_CACHE_DIR": site}, "cwd": site}
            first, *warm = (run_command(commands[0], **place).seconds for _ in range(_REPEATS))
        yield _ratio_row("The first `solve` of a wheel, against a warm one", first, median(warm))
    if options.release and not options.quick:
        ours, theirs = _first_batch(Path(lafayette.__file__).parent), _first_batch(None, other)
        yield _ratio_row(
            "The first checked `batch` of a checkout, against the other's", ours, theirs
        )


def _alone(command: Sequence[object], **options: Any) -> Finished:
    """Run a program on its own copy of the package."""
    variables = os.environ | options.pop("env", {})
    if command[0] != sys.executable:
        variables = {name: value for name, value in variables.items() if name != "PYTHONPATH"}
    return run_command(command, env=variables, **options)


def _first_batch(package: Path | None, program: Sequence[object] = OURS) -> float:
    with tempfile.TemporaryDirectory() as folder:
        if package:
            shutil.copytree(package, f"{folder}/lafayette", ignore=lambda *_: ["__pycache__"])
        empty = dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "PYTHONPATH"), folder)
        command = [*program, "batch", "--seeds", "32000..41999", "--check", "--out", "run"]
        return _alone(command, env=empty, cwd=folder).seconds


def _ratio_row(name: str, figure: float, against: float) -> tuple[str, ...]:
    return name, f"{figure:.3g} s", f"{against:.3g} s", f"{figure / against:.2f}"


def against_solvitaire(options: Options) -> Iterator[tuple[str, ...]]:
    """Compare warm `batch --workers 1` commands with Solvitaire, on its own Canfield deals."""
    if not options.solvitaire:
        raise lafayette.InputError("this section needs --solvitaire")
    yield "Work", "Solvitaire", "lafayette", "Ratio", "Undecided: theirs, ours", "Contradictions"
    cases = [json.loads(line) for line in options.canfield.read_text().splitlines()]
    positions = "\n".join(json.dumps(case["position"]) for case in cases)
    theirs = _solvitaire([case["solvitaire_seed"] for case in cases], options)
    for check in ("--check", "--no-check"):
        runs = [_batch(OURS, "--positions", "-", check, input=positions) for _ in range(3)]
        work = f"{len(cases)} Canfield deals, {options.timeout:,} ms for each, ours `{check}`"
        yield _cpu_row(work, theirs, sorted(runs, key=lambda run: run.cpu)[1])


def _cpu_row(name: str, theirs: Score, ours: Score) -> tuple[str, ...]:
    times = (f"{score.cpu:.3g} s of CPU" for score in (theirs, ours))
    return name, *times, f"{theirs.cpu / ours.cpu:.2f} times", *_agreement(theirs, ours)


def _agreement(theirs: Score, ours: Score) -> tuple[str, str]:
    pairs = zip(theirs.verdicts, ours.verdicts, strict=True)
    contradictions = sum({*pair} == {"winnable", "unwinnable"} for pair in pairs)
    return (
        f"{theirs.verdicts.count('unknown')}, {ours.verdicts.count('unknown')}",
        f"{contradictions}",
    )


def _batch(program: Sequence[object], *arguments: object, **options: Any) -> Score:
    with tempfile.TemporaryDirectory() as folder:
        command = [*program, "batch", "--workers", 1, "--out", folder]
        cpu = _alone([*command, *arguments], **options).cpu
        rows = lafayette.open_run(folder).to_pandas()
    return Score(rows.verdict.tolist(), cpu, rows.nodes.tolist())


def _solvitaire(seeds: list[int], options: Options) -> Score:
    def measure(seed: int) -> Record:
        flags = [*SOLVITAIRE_FLAGS.split(), "--timeout", options.timeout, "--random", seed]
        done = run_command([options.solvitaire, *flags])
        verdict = PEER_WORDS.get(done.output.split(",")[-1].strip(), "unknown")
        return {"verdict": verdict, "cpu": done.cpu}

    folder = options.keep / f"solvitaire-{options.timeout}"
    runs = [remembered(folder / f"{seed}.json", partial(measure, seed)) for seed in seeds]
    return Score([run["verdict"] for run in runs], sum(run["cpu"] for run in runs))
