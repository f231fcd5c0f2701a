"""The win rate of standard Lafayette. Stop it at any time: the same command goes on.

It solves a million deals at a time, replays every win, certifies every loss, and searches any that
is undecided again on a far larger budget. Each million is held against what is published. At the
end it writes summary.json, millions.csv and hardest.csv, and the figure of CITATION.cff.

`plain_audit` in summary.json is the first seeds, as far as audit.py has accepted them all.
--recheck extends it, and so does --audited, for an audit that was run elsewhere.
"""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np
import pandas as pd

import lafayette
from common import (
    FIRST_SEED,
    QUICK_NODES,
    ROOT,
    Experiment,
    Options,
    Record,
    read_json,
    say,
    seeds_from,
    span,
    write_file,
    write_json,
)

NAME = "lafayette-standard"
RETRY: Record = {"workers": 1, "memory": 8192}  # Deals that need a retry are too few to share.
HARDEST = 100
VERDICTS_STORED = range(FIRST_SEED, FIRST_SEED + 10_000_000)  # In not-won.parquet.
SUMMED = ("deals", "winnable", "unwinnable", "unknown", "checked", "certified", "audited", "nodes")


def solve_and_check(seeds: range, folder: Path, options: Options) -> "lafayette.Run":
    """Return the run of these seeds, with every deal decided and checked."""
    run = lafayette.batch(seeds, folder, max_nodes=options.max_nodes, workers=options.workers)
    if undecided := run.stats().unknown:
        say(f"{undecided:,} deals are undecided; trying {options.largest_budget:,} nodes")
        run = lafayette.batch(seeds, folder, max_nodes=options.largest_budget, **RETRY)
    if (stats := run.stats()).checked + stats.certified < len(seeds):
        sys.exit(f"{folder}: {stats.unknown:,} are undecided. Raise --largest-budget.")
    return run


def seeds_digest(seeds: Iterable[int]) -> str:
    """Return what `sha256sum` gives for these seeds, one a line."""
    return hashlib.sha256("".join(f"{seed}\n" for seed in seeds).encode()).hexdigest()


def parsed(text: str) -> range:
    if not (ends := re.fullmatch(r"(\d+)\.\.(\d+)", text)) or int(ends[1]) > int(ends[2]):
        raise lafayette.InputError(f"give seeds as A..B, not {text!r}")
    return range(int(ends[1]), int(ends[2]) + 1)


def hold_against_published(seeds: range, lost: list[int], published: Path) -> None:
    """Exit with status 1 unless these are the lost seeds, as far as the published files tell."""
    if (file := published / "not-won.parquet").exists():
        shared = range(max(seeds.start, FIRST_SEED), min(seeds.stop, VERDICTS_STORED.stop))
        theirs = pd.read_parquet(file).seed.tolist()
        if differing := sorted(seed for seed in {*lost} ^ {*theirs} if seed in shared):
            sys.exit(f"These seeds differ from not-won.parquet: {differing}")
        if shared:
            print(f"All {len(shared):,} verdicts of {span(shared)} are as published.")
    if (file := published / "millions.csv").exists():
        for row in pd.read_csv(file).to_dict("records"):
            if (block := parsed(row["seeds"]))[0] in seeds and block[-1] in seeds:
                if seeds_digest(seed for seed in lost if seed in block) != row["lost_sha256"]:
                    sys.exit(f"The lost seeds of {span(block)} differ from millions.csv.")
                print(f"The lost seeds of {span(block)} have the published digest.")


def blocks(options: Options) -> Iterator[tuple[range, Path]]:
    """Yield each million, with the file that holds its record once it is finished."""
    for start in range(0, options.deals, options.block):
        seeds = range(FIRST_SEED + start, FIRST_SEED + min(start + options.block, options.deals))
        yield seeds, options.runs / NAME / f"{span(seeds)}.json"


def measure(seeds: range, file: Path, options: Options) -> None:
    """Solve one million, and keep its record in place of its rows."""
    run = solve_and_check(seeds, folder := file.with_suffix(""), options)
    rows, stats = run.to_pandas(), run.stats()
    lost = rows.seed[rows.verdict == "unwinnable"].tolist()
    hold_against_published(seeds, lost, options.out / NAME)
    hardest = rows.nlargest(HARDEST, "nodes")[["seed", "verdict", "nodes", "method"]]
    record = {"lost_sha256": seeds_digest(lost), "hardest": hardest.to_dict("records")}
    write_json(file, {"stats": stats, **record, "progress": progress(seeds, lost)})
    shutil.rmtree(folder)
    say(f"Seeds {span(seeds)}: {stats['winnable']:,} won and {len(lost):,} lost")


def progress(seeds: range, lost: list[int]) -> list[list[int]]:
    """Return pairs of deals and wins within a million. The first million has many such pairs."""
    points = 41 if seeds.start == FIRST_SEED else 1
    sizes = sorted({round(size) for size in np.geomspace(len(seeds), len(seeds) / 100, points)})
    return [[size, size - int(np.searchsorted(lost, seeds.start + size))] for size in sizes]


def summary(records: list[Record]) -> Record:
    """Return the fields of `stats` for all the millions together, and the count's `progress`."""
    every, steps = [record["stats"] for record in records], [[0, 0]]
    for record in records:
        deals, wins = steps[-1]
        steps += [[deals + more, wins + won] for more, won in record["progress"]]
    total: Record = {name: sum(stats[name] for stats in every) for name in SUMMED}
    low, high = lafayette.interval(total["winnable"], total["unwinnable"], total["unknown"])
    seeds = span(range(FIRST_SEED, FIRST_SEED + total["deals"]))
    budgets = Counter[tuple[int, int, str]]()
    for budget in (budget for stats in every for budget in stats["budgets"]):
        budgets[budget["max_nodes"], budget["memory"], budget["version"]] += budget["deals"]
    return {
        **every[0],
        **total,
        **{"rate": total["winnable"] / total["deals"], "low": low, "high": high},
        **{"seeds": seeds, "source": f"seeds {seeds}"},
        "search": max((stats["search"] for stats in every), key=lambda used: used["max_nodes"]),
        "versions": _added(stats["versions"] for stats in every),
        "methods": {
            verdict: _added(stats["methods"][verdict] for stats in every)
            for verdict in every[0]["methods"]
        },
        "budgets": [
            {"max_nodes": nodes, "memory": memory, "version": version, "deals": deals}
            for (nodes, memory, version), deals in sorted(budgets.items())
        ],
        "progress": dict(steps[1:]),  # type: ignore[arg-type]
    }


def _added(counts: Iterable[Record]) -> Record:
    return dict(sum(map(Counter, counts), Counter[str]()))


def publish(options: Options) -> None:
    """Write what the finished millions show, up to the first that is not finished."""
    files = takewhile(Path.exists, (file for _, file in blocks(options)))
    if not (records := [read_json(file) for file in files]):
        raise lafayette.InputError(f"no million is finished in {options.runs / NAME}")
    names, out = ("seeds", "winnable", "unwinnable", "version"), options.out / NAME
    millions = pd.DataFrame(
        {name: record["stats"][name] for name in names} | {"lost_sha256": record["lost_sha256"]}
        for record in records
    )
    hardest = pd.DataFrame(row for record in records for row in record["hardest"])
    write_file(out / "millions.csv", millions.to_csv(index=False).encode())
    write_file(out / "hardest.csv", hardest.nlargest(HARDEST, "nodes").to_csv(index=False).encode())
    stats, file = summary(records), out / "summary.json"
    audited = read_json(file).get("plain_audit") if file.exists() else None
    write_json(file, stats)
    if audited:  # An audit proves the verdicts of its seeds, whichever release finds them again.
        record_audit(parsed(audited["seeds"])[: stats["deals"]], options)
    if options.out.resolve() == ROOT / "data":
        write_file(ROOT / "CITATION.cff", citation(stats).encode())
    print(f"Wrote {out}: {finding(stats)}")


def finding(stats: Record) -> str:
    rate = lafayette.Estimate.of_rate(stats)
    return (
        f"Of {stats['deals']:,} deals of standard Lafayette, {rate.lead('%')} can be won by a "
        f"player who knows where every card is (95 % interval {rate.detail('%')})."
    )


def citation(stats: Record) -> str:
    """Return CITATION.cff, with the figure as the last sentence of its abstract."""
    text = (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    figure = textwrap.fill(finding(stats), 100, initial_indent="  ", subsequent_indent="  ")
    return re.sub(r"(?ms)(^  Of \d.*?)?^keywords:", f"{figure}\nkeywords:", text, count=1)


def require_published(seeds: range, options: Options) -> None:
    published = parsed(read_json(options.out / NAME / "summary.json")["seeds"])
    if seeds[0] not in published or seeds[-1] not in published:
        raise lafayette.InputError(f"the published seeds are {span(published)}")


def record_audit(seeds: range, options: Options) -> None:
    """Add audited seeds to the summary's `plain_audit`, if they extend it without a gap."""
    require_published(seeds, options)
    file = options.out / NAME / "summary.json"
    stats = read_json(file)
    audited = seeds_from(FIRST_SEED, stats.get("plain_audit", {}).get("deals", 0))
    if audited.stop in seeds:
        audited = range(FIRST_SEED, seeds.stop)
        write_json(file, stats | {"plain_audit": {"seeds": span(audited), "deals": len(audited)}})
    print(f"The summary says that the first {len(audited):,} deals had the plain audit.")


def recheck(seeds: range, options: Options) -> None:
    """Solve a slice, write its proofs, audit them, and hold them against what is published."""
    require_published(seeds, options)
    folder = options.runs / f"{NAME}-{lafayette.__version__}-{span(seeds)}"
    rows = solve_and_check(seeds, folder, options).to_pandas()
    bundle = f"{folder}.jsonl.gz"
    workers = [f"--workers={options.workers}"] if options.workers else []
    _python("-m", "lafayette", "export", str(folder), "--certificates", bundle, *workers)
    found = json.loads(
        _python(str(Path(lafayette.__file__).with_name("audit.py")), bundle, "--json")
    )
    lost = rows.seed[rows.verdict == "unwinnable"].tolist()
    if (found["winnable"], found["unwinnable"]) != (len(seeds) - len(lost), len(lost)):
        sys.exit(f"The bundle does not prove the counts of the run: {found}")
    print(f"audit.py accepts {bundle}: {found['winnable']:,} won and {len(lost):,} lost.")
    hold_against_published(seeds, lost, options.out / NAME)
    record_audit(seeds, options)


def _python(*arguments: str) -> bytes:
    done = subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def main(options: Options) -> None:
    if options.recheck:
        recheck(parsed(options.recheck), options)
        return
    if options.audited:
        record_audit(parsed(options.audited), options)
        return
    for seeds, file in [] if options.publish else blocks(options):
        if not file.exists():
            measure(seeds, file, options)
    publish(options)


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.add_argument("--recheck", metavar="A..B", help="prove and audit these published seeds")
    script.add_argument("--audited", metavar="A..B", help="record that audit.py accepted these")
    script.add_argument("--publish", action="store_true", help="solve nothing; write what is done")
    script.size("--deals", 100_000_000, 600, f"seeds, from {FIRST_SEED} on")
    script.size("--block", 1_000_000, 200, "seeds to solve at a time")
    script.size("--max-nodes", 1_000_000, QUICK_NODES, "nodes for each deal at first")
    script.size("--largest-budget", 1_000_000_000, 10**8, "nodes for each that is undecided then")
    script.run(main)
