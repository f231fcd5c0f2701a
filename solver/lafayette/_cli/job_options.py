"""The options that the commands for many deals share."""

import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import click

from lafayette._cli.options import INPUT_FILE, Command, check_option
from lafayette._plugins import Plugin

seeds_from_option = click.option(
    "--seeds-from",
    "seeds_file",
    metavar="FILE",
    type=INPUT_FILE,
    help="A list of seeds, such as find prints; - is standard input.",
)
workers_option = click.option(
    "--workers", metavar="N", type=int, help="Cores to use.  [default: all]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on a Dask cluster: tcp://HOST:PORT."
)


def work_options(command: Command) -> Command:
    """Add the options that pass `player`, `workers`, `check`, `scheduler` and `resume`."""
    player_option = click.option(
        "--player",
        metavar="NAME",
        help="Have this player play, without seeing hidden cards: fair, tips, greedy, or your "
        "own module:name.  [default: the solver]",
    )
    resume_option = click.option(
        "--resume",
        is_flag=True,
        help="Go on with stored results that your own player or policy made. This is your word "
        "that neither its code nor anything that it uses has changed.",
    )
    return player_option(workers_option(check_option(scheduler_option(resume_option(command)))))


@contextmanager
def resumable(folder: Path, settings: Iterable[object]) -> Iterator[None]:
    """If the work is stopped, print the command that goes on with it.

    It has ``--resume`` if the `settings` hold a user's code, whose prints go to standard error.
    """
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (KeyboardInterrupt, OSError) as cause:
        if isinstance(cause, KeyboardInterrupt) or any(folder.rglob("part-*.parquet")):
            command, advice = ["lafayette", *sys.argv[1:]], "run the same command again"
            if any(isinstance(setting, Plugin) for setting in settings):
                command += [] if "--resume" in command else ["--resume"]
                advice = "leave your code as it is, and run"
            click.echo(f"Stopped. What is stored is kept. To resume, {advice}:", err=True)
            click.echo(f"  {shlex.join(command)}", err=True)
        raise
