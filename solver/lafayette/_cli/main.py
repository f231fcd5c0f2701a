"""The entry point: the list of commands, and how each kind of failure ends the process."""

import atexit
import gc
import os
import re
import sys
from typing import NoReturn

import click
from click.shell_completion import shell_complete

from lafayette._cli import (
    analysis_commands,
    fair_commands,
    run_commands,
    solve_command,
    stats_commands,
    table_commands,
)
from lafayette._cli.options import Commands
from lafayette._cli.signals import exit_after
from lafayette._cli.streams import outlive_readers
from lafayette._errors import InputError, MissingExtraError, SolverError
from lafayette._version import __version__

_COMPLETE = "_LAFAYETTE_COMPLETE"
_NO_ROOM = re.compile("failed to map segment|can't start new thread")


@click.group(
    cls=Commands,
    commands=[
        *table_commands.COMMANDS,
        *solve_command.COMMANDS,
        *analysis_commands.COMMANDS,
        *fair_commands.COMMANDS,
        *run_commands.COMMANDS,
        *stats_commands.COMMANDS,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="lafayette")
def cli() -> None:
    """Solve and analyse Lafayette Solitaire."""


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # We use none, and each takes 90 MiB.
    _collect_garbage_seldom()
    exit_after(_run_command)


def _run_command() -> int:
    outlive_readers()
    if instruction := os.environ.get(_COMPLETE):
        return shell_complete(cli, {}, "lafayette", _COMPLETE, instruction)
    try:
        with cli.make_context("lafayette", sys.argv[1:]) as context:
            cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except InputError as error:
        return _fail(str(error), 2)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except (MissingExtraError, SolverError) as error:
        return _fail(str(error), 1)
    except (MemoryError, ImportError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not _NO_ROOM.search(str(error)):
            raise
        return _fail("memory: this process has too little; raise its limit (ulimit -v)", 2)
    return 0


def _collect_garbage_seldom() -> None:
    """Sweeping Numba's objects, as they load and at exit, would take a quarter of a `solve`."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {message}", err=True)
    return status
