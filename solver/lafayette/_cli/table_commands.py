"""The commands for one deal: `deal` and `verify`."""

import json
from collections.abc import Iterator

import click

from lafayette._cli.deal_argument import deal_argument
from lafayette._cli.options import json_option
from lafayette._game.position import Position, cards_left
from lafayette._text.files import read_moves
from lafayette._text.narration import counted
from lafayette._text.replay import Replay, replay


@click.command("deal")
@deal_argument
@json_option
def deal_command(position: Position, seed: int | None, as_json: bool) -> None:
    """Print the deal of SEED, which is PySolFC's game number."""
    click.echo(json.dumps(position.to_dict()) if as_json else str(position))


@click.command("verify")
@deal_argument
@click.option(
    "--moves",
    "moves_file",
    metavar="FILE",
    required=True,
    help="Moves in the notation, as JSON or as `solve` prints them. Use - for standard input.",
)
@json_option
def verify_command(position: Position, seed: int | None, moves_file: str, as_json: bool) -> None:
    """Replay moves. The exit status is 0 if they win, and 1 if not."""
    played = replay(position, read_moves(moves_file))
    click.echo(json.dumps(played.to_dict()) if as_json else "\n".join(_replay_lines(played)))
    if played.status != "won":
        raise click.exceptions.Exit(1)


def _replay_lines(played: Replay) -> Iterator[str]:
    position, moves = played.position, counted(len(played.moves), "move")
    if played.status == "won":
        yield f"won: all 52 cards are home after {moves} ({position.rules})"
        return
    if played.fault:
        yield f"illegal: move {len(played.moves) + 1}, at {played.fault}"
    else:
        yield f"unfinished: {counted(cards_left(position), 'card')} left after {moves}"
    yield f"\n{position}\n"
    yield f"Legal moves here: {' '.join(position.legal_moves()) or 'none'}"


COMMANDS: list[click.Command] = [deal_command, verify_command]
