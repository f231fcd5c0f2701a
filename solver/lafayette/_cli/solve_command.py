"""The command `solve`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lafayette._cli.deal_argument import deal_argument
from lafayette._cli.options import json_option, search_options
from lafayette._cli.output import PATH, check_output, write_output
from lafayette._engine.flags import WINNABLE, SearchFlags
from lafayette._game.position import Position
from lafayette._present.pages.replay_page import replay_page
from lafayette._present.verdicts import verdict_line, win_length
from lafayette._text.narration import board_lines, narrate, numbered

if TYPE_CHECKING:
    from lafayette._solve.solve import Result


@click.command("solve")
@deal_argument
@search_options
@click.option("--shortest", is_flag=True, help="Search for the win with the fewest card moves.")
@click.option("--boards", is_flag=True, help="Print the layout after each move.")
@click.option("--html", "page", type=PATH, help="Also write a page that steps through the win.")
@json_option
def solve_command(
    position: Position,
    seed: int | None,
    flags: SearchFlags,
    shortest: bool,
    boards: bool,
    page: Path | None,
    as_json: bool,
) -> None:
    """Say whether a deal can be won, and how or why not."""
    check_output(page)
    from lafayette._solve.solve import improving_results

    results = improving_results(position, flags, shortest=shortest)
    result = next(results)
    try:
        if not as_json:
            click.echo(verdict_line(result))
        for better in results:
            result = better
    finally:  # Ctrl-C ends the search for a better answer, and keeps the one in hand.
        if as_json:
            click.echo(json.dumps({**result.to_dict(), "seed": seed and str(seed)}))
        else:
            click.echo("\n".join(_solution_lines(position, result, boards)).rstrip())
        if page:
            write_output(page, replay_page(position, result, seed).encode())


def _solution_lines(position: Position, result: "Result", boards: bool) -> Iterator[str]:
    yield win_length(result) if result.verdict == WINNABLE else result.reason
    yield ""
    if boards:
        yield from board_lines(position)
    yield from numbered(narrate(position, result.moves), boards=boards)


COMMANDS: list[click.Command] = [solve_command]
