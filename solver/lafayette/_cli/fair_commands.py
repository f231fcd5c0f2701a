"""The commands that do not see hidden cards: `hint` and `autoplay`."""

import json
from typing import Any

import click

from lafayette._cli.autoplay_command import autoplay_command
from lafayette._cli.options import json_option, rule_options
from lafayette._play.advice import DEFAULT_SAMPLES, MAX_SAMPLES
from lafayette._text.files import read_position


@click.command("hint")
@click.option(
    "--position",
    "position_file",
    metavar="FILE",
    required=True,
    help="A position, with ?? for each unseen card. Use - for standard input.",
)
@click.option(
    "--samples",
    type=click.IntRange(1, MAX_SAMPLES),
    default=DEFAULT_SAMPLES,
    metavar="N",
    show_default=True,
    help="Orders of the unseen cards to try each alternative on.",
)
@rule_options
@json_option
def hint_command(position_file: str, samples: int, asked: dict[str, Any], as_json: bool) -> None:
    """Advise on a position in which some cards are unseen."""
    view = read_position(position_file, asked, allow_unseen=True)
    from lafayette._play.hint import hint

    advice = hint(view, samples=samples)
    click.echo(json.dumps(advice.to_dict()) if as_json else str(advice))


COMMANDS: list[click.Command] = [hint_command, autoplay_command]
