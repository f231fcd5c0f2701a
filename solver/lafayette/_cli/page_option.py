"""`--html FILE`, for the commands that can show their result as a replay page."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from lafayette._cli.options import Command
from lafayette._cli.output import PATH, check_output, is_stdout, write_output
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError
from lafayette._files import Kind
from lafayette._game.game import Game

if TYPE_CHECKING:
    from lafayette._analysis.analyze import Analysis
    from lafayette._analysis.solve import Result


def page_option(shows: str) -> Callable[[Command], Command]:
    """Passes `page`, a path that can be written, or None."""

    def add_option(command: Command) -> Command:
        @functools.wraps(command)
        def with_page(page: Path | None, **options: Any) -> None:
            check_output(page, Kind.PAGE)
            if takes_stdout(page) and options.get("as_json"):
                raise InputError("--html - and --json cannot both write to standard output")
            command(page=page, **options)

        text = f"Also write a page that steps through {shows}. With -, print the page alone."
        return click.option("--html", "page", type=PATH, metavar="FILE", help=text)(with_page)

    return add_option


def takes_stdout(path: Path | None) -> bool:
    """Whether this file was asked for on standard output, where nothing else may then go."""
    return path is not None and is_stdout(path)


def write_page(
    page: Path | None, game: Game, found: "Result | Analysis", flags: SearchFlags
) -> None:
    """Write what a search found at the end of the game's moves, if a page was asked for."""
    if page:
        from lafayette._present.pages.replay_page import page_of

        write_output(page, Kind.PAGE, page_of(game, found, flags).encode())
