"""The flags of the commands that estimate a rate."""

import click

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
