"""The `hint` command."""

import json
from typing import Any

import click

from lafayette._cli.deal_argument import game_so_far, moves_option, position_option
from lafayette._cli.options import json_option, rule_options
from lafayette._errors import InputError
from lafayette._game.view import deduced, shows_unseen
from lafayette._players.hint import DEFAULT_SAMPLES, MAX_SAMPLES, hint


@click.command("hint")
@click.argument("seed", required=False)
@position_option
@moves_option
@click.option(
    "--samples",
    type=click.IntRange(1, MAX_SAMPLES),
    default=DEFAULT_SAMPLES,
    metavar="N",
    show_default=True,
    help="Test each alternative on N possible orders of the unseen cards.",
)
@rule_options
@json_option
def hint_command(
    seed: str | None,
    position_file: str | None,
    moves_file: str | None,
    samples: int,
    rule_overrides: dict[str, Any],
    as_json: bool,
) -> None:
    """Suggest the next move, using only the cards that a player has seen.

    With a seed, those are the cards that --moves has turned up. In a position, write ?? for each
    unseen card. A game is called lost only if no order of the unseen cards can be won.
    """
    game = game_so_far(seed, position_file, moves_file, rule_overrides, named_is_seen=True).game
    view = deduced(game.view)
    if game.moves and shows_unseen(view):
        raise InputError(
            "the moves turn up a card that is still ??: name it in the position, "
            "or go on with `lafayette play`, which asks for it"
        )
    advice = hint(view, samples=samples)
    click.echo(json.dumps(advice.to_dict()) if as_json else str(advice))
