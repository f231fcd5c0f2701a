"""Narrow wins of tight positions, stored so that a faulty kernel cannot choose its own test."""

import json
from itertools import accumulate
from pathlib import Path

from lafayette import Position


def stored_lines():
    """The states along each win."""
    for text in (Path(__file__).parent / "engine/lines.jsonl").read_text().splitlines():
        line = json.loads(text)
        yield states_along(Position.from_dict(line["position"]), line["moves"].split())


def states_along(position, line):
    """The position, and the one after each card move of a winning line, the last aside."""
    states = list(accumulate(line, Position.play, initial=position))
    assert states[-1].is_won
    return [position, *(s for s, move in zip(states[1:-1], line, strict=False) if "-" in move)]
