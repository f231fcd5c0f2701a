"""The command `analyze`."""

import json
from pathlib import Path

import click

from lafayette._cli.deal_argument import deal_argument
from lafayette._cli.options import json_option, search_options
from lafayette._cli.page_option import page_option, takes_stdout, write_page
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._text.files import read_moves
from lafayette._text.lines import file_name
from lafayette._text.replay import replay


@click.command("analyze")
@deal_argument
@search_options
@click.option(
    "--moves",
    "moves_file",
    metavar="FILE",
    help="A game played from here, as `verify` takes it: find the move that threw it away.",
)
@page_option("the win, or the game with its losing move marked")
@json_option
def analyze_command(
    position: Position,
    seed: int | None,
    flags: SearchFlags,
    moves_file: str | None,
    page: Path | None,
    as_json: bool,
) -> None:
    """Say where each move leads, and what a deal is like."""
    moves, places = (None, []) if moves_file is None else _read_game(position, moves_file)
    from lafayette._analysis.analysis import analysis_lines
    from lafayette._analysis.analyze import analyze

    analysis = analyze(position, moves, **flags.to_dict())
    if as_json:
        click.echo(json.dumps({**analysis.to_dict(), "seed": seed and str(seed)}))
    elif not takes_stdout(page):
        fatal = analysis.game and analysis.game.first_lost
        click.echo("\n".join(analysis_lines(analysis, places[fatal - 1] if fatal else None)))
    write_page(page, position, analysis, seed)


def _read_game(position: Position, path: str) -> tuple[list[Move], list[str]]:
    """The moves, with the turns of the stock spelled out, and each one's place in the file."""
    moves: list[Move] = []
    places: list[str] = []
    for entry in read_moves(path):
        played = replay(position, [entry])
        if played.fault:
            raise InputError(f"{file_name(path)}: illegal move at {played.fault}")
        position = played.position
        moves += played.moves
        places += [entry.place] * len(played.moves)
    return moves, places


COMMANDS: list[click.Command] = [analyze_command]
