"""Canfield as a control: our estimate beside a reported one, and our verdicts beside Solvitaire's.

The exit status is 1 if a verdict differs or the two intervals do not meet.
"""

import json
import sys
from pathlib import Path

import lafayette
from common import (
    FIRST_SEED,
    QUICK_NODES,
    ROOT,
    RULE_RUNS,
    Experiment,
    Options,
    Record,
    digest,
    publish,
    seeds_from,
)

GAME = "canfield-solvitaire"
VERDICTS = ("winnable", "unwinnable", "unknown")
# Attributed to Blake and Gent, arXiv 1906.12314, but not confirmed against the paper.
REPORTED = {"winnable": 7_124_239, "unwinnable": 2_875_241, "unknown": 520}


def estimate(options: Options) -> Record:
    return lafayette.batch(
        seeds_from(FIRST_SEED, options.deals),
        out=options.runs / RULE_RUNS / GAME,
        check=True,
        rules=lafayette.Rules(game=GAME),
        max_nodes=options.max_nodes,
        workers=options.workers,
    ).stats()


def deal_by_deal(options: Options) -> Record:
    positions, theirs = zip(*_cases(options.verdicts), strict=True)
    run = lafayette.batch(
        positions,
        out=options.runs / f"solvitaire-{digest(positions)}",
        check=True,
        max_nodes=options.case_nodes,
        workers=options.workers,
    )
    pairs = list(zip(theirs, run.to_pandas().verdict, strict=True))
    return {
        "deals": len(pairs),
        "search": run.stats().search,
        "theirs_by_ours": {a: {b: pairs.count((a, b)) for b in VERDICTS} for a in VERDICTS},
        "differing": [n for n, pair in enumerate(pairs, 1) if {*pair} == {*VERDICTS[:2]}],
    }


def _cases(path: Path) -> list[tuple[lafayette.Position, str]]:
    lines = enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1)
    cases = [_case(line, f"{path}, line {number}") for number, line in lines if line.strip()]
    if not cases:
        raise lafayette.InputError(f"{path} holds no deals")
    return cases


def _case(line: str, place: str) -> tuple[lafayette.Position, str]:
    try:
        row = json.loads(line)
        position, verdict = lafayette.Position.from_dict(row["position"]), row["verdict"]
    except (KeyError, TypeError):
        raise lafayette.InputError(f"{place}: give an object with position and verdict") from None
    except ValueError as error:
        raise lafayette.InputError(f"{place}: {error}") from None
    if verdict not in VERDICTS:
        raise lafayette.InputError(f"{place}: a verdict is one of {', '.join(VERDICTS)}")
    return position, verdict


def main(options: Options) -> None:
    compared, ours = deal_by_deal(options), estimate(options)
    low, high = lafayette.interval(**REPORTED)
    overlap = ours["low"] <= high and low <= ours["high"]
    reported = {"deals": sum(REPORTED.values()), **REPORTED, "low": low, "high": high}
    record = {"estimate": ours, "reported": reported, "overlap": overlap, "solvitaire": compared}
    publish(options, "calibration.json", record)
    print(ours)
    if compared["differing"]:
        sys.exit(f"Solvitaire's verdict differs from ours on the deals {compared['differing']}")
    if not overlap:
        sys.exit("Our interval does not meet the reported one")


if __name__ == "__main__":
    script = Experiment(__doc__)
    script.size("--deals", 100_000, 100, f"seeds, from {FIRST_SEED} on")
    script.size("--max-nodes", 20_000_000, QUICK_NODES, "nodes for each seed")
    script.size("--case-nodes", 20_000_000, QUICK_NODES, "nodes for each of Solvitaire's deals")
    script.add_argument(
        "--verdicts",
        type=Path,
        default=ROOT / "tests/cases/canfield.jsonl",
        metavar="FILE",
        help="JSON Lines of `position` and Solvitaire's `verdict`",
    )
    script.run(main)
