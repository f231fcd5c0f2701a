"""The commands that describe deals: `analyze`, and `find` from its own module."""

import json
from pathlib import Path

import click

from lafayette._cli.deal_argument import deal_argument, moves_option, played_from
from lafayette._cli.options import json_option, search_options
from lafayette._cli.page_option import page_option, takes_stdout, write_page
from lafayette._engine.flags import SearchFlags
from lafayette._game.position import Position


@click.command("analyze")
@deal_argument
@search_options
@moves_option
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
    """Say where each move leads, and what a deal is like.

    With --moves, also find the move that threw that game away.
    """
    played = played_from(position, moves_file)
    from lafayette._analysis.analysis import analysis_lines
    from lafayette._analysis.analyze import analyze

    analysis = analyze(position, None if moves_file is None else played.moves, **flags.to_dict())
    if as_json:
        click.echo(json.dumps({**analysis.to_dict(), "seed": seed and str(seed)}))
    elif not takes_stdout(page):
        fatal = analysis.game and analysis.game.first_lost
        place = played.places[fatal - 1] if fatal else None
        click.echo("\n".join(analysis_lines(analysis, place)))
    write_page(page, position, analysis, seed)
