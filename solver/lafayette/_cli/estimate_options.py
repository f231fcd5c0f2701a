"""The flags of the commands that estimate a rate."""

import click

from lafayette._errors import InputError
from lafayette._statistics import CONFIDENCE, valid_confidence

confidence_option = click.option(
    "--confidence",
    type=float,
    default=CONFIDENCE,
    metavar="C",
    show_default=True,
    callback=lambda _context, _option, confidence: valid_confidence(confidence),
    help="The confidence of each interval, between 0 and 1.",
)


def _valid_precision(points: float | None) -> float | None:
    if points is not None and not 0.0001 <= points <= 50:
        raise InputError(f"--precision is from 0.0001 to 50 percentage points, not {points:g}")
    return points


precision_option = click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    callback=lambda _context, _option, points: _valid_precision(points),
    help="With --seeds A..: solve as many deals as give an interval of ± this many points.",
)
