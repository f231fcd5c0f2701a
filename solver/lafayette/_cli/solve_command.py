"""The command `solve`."""

import json
from pathlib import Path

import click

from lafayette._cli.deal_argument import deal_argument, moves_option, played_from
from lafayette._cli.options import json_option, search_options
from lafayette._cli.page_option import page_option, takes_stdout, write_page
from lafayette._engine.flags import UNWINNABLE, SearchFlags
from lafayette._game.moves import Move
from lafayette._game.position import Position
from lafayette._text.narration import card_moves, counted


@click.command("solve")
@deal_argument
@moves_option
@search_options
@click.option("--shortest", is_flag=True, help="Search for the win with the fewest card moves.")
@click.option("--boards", is_flag=True, help="Print the layout after each move.")
@page_option("the win")
@json_option
def solve_command(
    position: Position,
    seed: int | None,
    moves_file: str | None,
    flags: SearchFlags,
    shortest: bool,
    boards: bool,
    page: Path | None,
    as_json: bool,
) -> None:
    """Say whether a deal can be won, and how or why not.

    With --moves, solve the position that those moves lead to.
    """
    played = played_from(position, moves_file)
    position = played.position
    from lafayette._present.verdicts import account_lines, verdict_line
    from lafayette._solve.solve import improving_results

    in_words = not (as_json or takes_stdout(page))
    results = improving_results(position, flags, shortest=shortest)
    result = next(results)
    try:
        if in_words:
            click.echo(verdict_line(result))
            if played.moves:
                click.echo(_after(played.moves, result.verdict))
        for better in results:
            result = better
    finally:  # Ctrl-C ends the search for a better answer, and keeps the one in hand.
        if as_json:
            click.echo(json.dumps({**result.to_dict(), "seed": seed and str(seed)}))
        if in_words:
            click.echo("\n".join(account_lines(position, result, boards=boards)).rstrip())
        write_page(page, position, result, None if played.moves else seed)


def _after(moves: list[Move], verdict: str) -> str:
    made = counted(card_moves(moves), "move") + " and some turning" * (not moves[-1].target)
    advice = " To see where the game was lost, give `analyze` the same moves."
    return f"This is the position after {made}.{advice * (verdict == UNWINNABLE)}"


COMMANDS: list[click.Command] = [solve_command]
