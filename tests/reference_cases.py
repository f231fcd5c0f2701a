"""Readers for the cases in tests/cases, or for fuller sets in the folder LAFAYETTE_CASES."""

import csv
import json
import os
from dataclasses import replace
from pathlib import Path

from lafayette import Position, Rules

SAMPLES = Path(__file__).parent / "cases"
FOLDER = Path(os.environ.get("LAFAYETTE_CASES", SAMPLES))


def _lines(name):
    """Some sets have no fuller form than the one here."""
    folder = FOLDER if (FOLDER / name).exists() else SAMPLES
    return (folder / name).read_text().splitlines()


def read_cases(name):
    return [json.loads(line) for line in _lines(f"{name}.jsonl")]


def seed_verdicts():
    return {int(row["seed"]): row["verdict"] for row in csv.DictReader(_lines("seeds.csv"))}


def rules_of(flags):
    """The rules that ``--no-transfer --draw 5``, ``draw-1`` or ``standard`` names."""
    rules = {}
    for flag in flags.replace("draw ", "draw-").split():
        name = flag.removeprefix("--").replace("-", "_")
        if name.startswith("draw_"):
            rules["draw"] = int(name[-1])
        elif name != "standard":
            rules[name.removeprefix("no_")] = not name.startswith("no_")
    return Rules(**rules)


def judged_positions():
    """Each tight position under each of its variants, with its verdict."""
    for row in read_cases("positions"):
        for flags, verdict in row["verdicts"].items():
            yield Position.from_dict(row["position"], rules_of(flags)), verdict
    for row in read_cases("variants"):
        yield Position.from_dict(row["position"], rules_of(row["flags"])), row["verdict"]


def bound_positions():
    """Each tight position at its meeting heights, with and without worry-back, and its verdict."""
    for row in read_cases("meet"):
        for flags, verdict in row["verdicts"].items():
            rules = replace(rules_of(flags), meet=row["meet"])
            yield Position.from_dict(row["position"], rules), verdict


def family_cases(name):
    """Each row of ``deals``, ``moves`` or ``positions``, with its position under its game."""
    for row in read_cases(f"family_{name}"):
        yield Position.from_dict(row["position"], Rules(game=row["game"])), row
