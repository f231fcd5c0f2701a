"""The entry point: the list of commands, and how each kind of failure ends the process."""

import atexit
import gc
import os
import re
import sys
from importlib import import_module
from typing import NoReturn, cast

import click

from lafayette._cli.signals import exit_after
from lafayette._cli.streams import outlive_readers
from lafayette._errors import InputError, MissingExtraError, SolverError, quoted
from lafayette._version import __version__

_COMMANDS = {
    "analyze": "solve_command:analyze_command",
    "autoplay": "autoplay_command:autoplay_command",
    "batch": "run_commands:batch",
    "check-engine": "engine_command:check_engine_command",
    "deal": "table_commands:deal_command",
    "export": "run_commands:export",
    "find": "find_command:find_command",
    "hint": "fair_commands:hint_command",
    "play": "play.command:play_command",
    "report": "stats_commands:report",
    "solve": "solve_command:solve_command",
    "stats": "stats_commands:stats",
    "sweep": "sweep_command:sweep",
    "verify": "table_commands:verify_command",
}
_COMPLETE = "_LAFAYETTE_COMPLETE"
_NO_ROOM = re.compile("failed to map segment|can't start new thread")


class _Commands(click.Group):
    """Loads only the command that is asked for, and refuses options that contradict each other."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module, name = _COMMANDS[cmd_name].split(":")
        return cast(click.Command, getattr(import_module(f"lafayette._cli.{module}"), name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS:  # Click looks here for a name to suggest.
            self.commands = {name: click.Command(name) for name in _COMMANDS}
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name), rest)
        return name, command, rest


def _refuse_repeats(context: click.Context, arguments: list[str]) -> None:
    """Refuse an option that is given two values, of which click would silently keep the last.

    A twin of the command, whose options collect all their values, reads the arguments first.
    """
    options = [each for each in context.command.params if isinstance(each, click.Option)]
    twins: list[click.Parameter] = [
        click.Option([f"{side}{number}", *flags], multiple=not each.is_flag, count=each.is_flag)
        for number, each in enumerate(options)
        for side, flags in (("on", each.opts), ("off", each.secondary_opts))
        if flags
    ]
    twin = click.Command(None, context.command.context_settings, params=twins)
    values = twin.make_context(None, list(arguments), resilient_parsing=True).params
    for number, option in enumerate(options):
        given, flag = values[f"on{number}"], option.opts[0]
        if given and values.get(f"off{number}"):
            raise click.UsageError(f"give {flag} or {option.secondary_opts[0]}, not both")
        if given and not option.is_flag and not option.multiple:
            first, *later = (option.type.convert(text, option, context) for text in given)
            for text, value in zip(given[1:], later, strict=True):
                if value != first:
                    both = f"{quoted(given[0])} and as {quoted(text)}"
                    raise click.UsageError(f"{flag} is given twice, as {both}: give one")


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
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
        from click.shell_completion import shell_complete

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
