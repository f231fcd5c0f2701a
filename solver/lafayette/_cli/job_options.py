"""The options of the commands that work on many deals."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from lafayette._cli.options import (
    Command,
    check_option,
)
from lafayette._store.manifest import part_files

if TYPE_CHECKING:
    pass


FILE = click.Path(allow_dash=True, readable=False)  # The readers say what is wrong with it.

seeds_from_option = click.option(
    "--seeds-from",
    "seeds_file",
    metavar="FILE",
    type=FILE,
    help="A list of seeds, such as find prints; - is standard input.",
)
workers_option = click.option(
    "--workers", metavar="N", type=int, help="Cores to use.  [default: all]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on a Dask cluster: tcp://HOST:PORT."
)


def work_options(command: Command) -> Command:
    """Passes `player`, `workers`, `check` and `scheduler`."""
    player_option = click.option(
        "--player",
        metavar="NAME",
        help="Have this player play, without seeing hidden cards: fair, tips, greedy, or your "
        "own module:name.  [default: the solver]",
    )
    return player_option(workers_option(check_option(scheduler_option(command))))


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """Say how to go on if the work is stopped. What a user's code prints is no part of a result."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (KeyboardInterrupt, OSError) as cause:
        if isinstance(cause, KeyboardInterrupt) or part_files(folder):
            command = shlex.join(["lafayette", *sys.argv[1:]])
            advice = "Stopped. What is stored is kept. To resume, run the same command again:"
            click.echo(f"{advice}\n  {command}", err=True)
        raise
