"""The command `solve`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lafayette._cli.deal_argument import deal_argument
from lafayette._cli.options import json_option, search_options
from lafayette._engine.flags import WINNABLE, SearchFlags
from lafayette._errors import InputError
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
@click.option(
    "--html",
    "page",
    type=click.Path(dir_okay=False, writable=True, readable=False, path_type=Path),
    help="Also write a page that steps through the win.",
)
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
    if page:
        _check_page_path(page)
    from lafayette._solve.solve import make_shortest, solve_with

    result = solve_with(position, flags)
    if not as_json:
        click.echo(verdict_line(result))
    if shortest:
        result = make_shortest(position, result, flags)
    if page:
        page.write_text(replay_page(position, result, seed), encoding="utf-8")
    if as_json:
        click.echo(json.dumps({**result.to_dict(), "seed": seed and str(seed)}))
    else:
        click.echo("\n".join(_solution_lines(position, result, boards)).rstrip())


def _check_page_path(page: Path) -> None:
    """Refuse before the search, which may be long."""
    if not page.parent.is_dir():
        raise InputError(f"--html {page}: there is no folder {page.parent}")
    source = click.get_current_context().params["position_file"]
    if source and Path(source).resolve() == page.resolve():
        raise InputError(f"--html {page}: that would overwrite the position")


def _solution_lines(position: Position, result: "Result", boards: bool) -> Iterator[str]:
    yield win_length(result) if result.verdict == WINNABLE else result.reason
    yield ""
    if boards:
        yield from board_lines(position)
    yield from numbered(narrate(position, result.moves), boards=boards)


COMMANDS: list[click.Command] = [solve_command]
