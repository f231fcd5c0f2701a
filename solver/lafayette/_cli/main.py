"""The entry point. It lists the commands, and ends one on a signal, an error or a closed pipe."""

import atexit
import gc
import io
import os
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from threading import Timer
from types import FrameType
from typing import NoReturn, cast

import click

from lafayette._engine.threads import STOP_SIGNALS
from lafayette._errors import InputError, MissingExtraError, SolverError, quoted
from lafayette._version import __version__

_COMMANDS = {
    "analyze": "solve_command:analyze_command",
    "autoplay": "autoplay_command:autoplay_command",
    "batch": "batch_command:batch",
    "check-engine": "rules_commands:check_engine_command",
    "deal": "rules_commands:deal_command",
    "export": "export_command:export",
    "find": "find_command:find",
    "hint": "hint_command:hint_command",
    "play": "play:play_command",
    "report": "stats_commands:report",
    "serve": "serve_command:serve_command",
    "site": "site_command:site_command",
    "solve": "solve_command:solve_command",
    "stats": "stats_commands:stats",
    "sweep": "batch_command:sweep",
    "verify": "rules_commands:verify_command",
}
_COMPLETE = "_LAFAYETTE_COMPLETE"
_NO_ROOM = re.compile("failed to map segment|can't start new thread")
_GRACE_SECONDS = 2.5  # To store and tidy up. Files appear whole, so the end may come at any time.
_REPEAT_SECONDS = 0.05


class _Commands(click.Group):
    """Loads only the command that is asked for, and refuses options that contradict each other."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return super().get_command(ctx, cmd_name)
        module, name = _COMMANDS[cmd_name].split(":")
        return cast(click.Command, getattr(import_module(f"lafayette._cli.{module}"), name))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS:  # Click looks here for a name to suggest.
            self.commands.update({name: click.Command(name) for name in _COMMANDS})
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name), rest)
        return name, command, rest


def _refuse_repeats(context: click.Context, arguments: list[str]) -> None:
    """Refuse an option that is given two values, of which click would silently keep the last.

    The arguments are first parsed by a copy of the command whose options collect all their values.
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
    """Solve, play and analyse Lafayette Solitaire and the Canfield family."""


def main() -> NoReturn:
    """Run the command that the process was started with, and exit."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Each unused thread would take 90 MiB.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own reserves 1 GiB.
    # After a signal we exit at once, and loky's tracker process, which inherits this option, frees
    # the semaphores of the workers. That needs no warning.
    sys.warnoptions.append("ignore:resource_tracker")
    _collect_garbage_seldom()
    _exit_after(_run_command)


def _run_command() -> int:
    _outlive_readers()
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
    """Keep the garbage collector off the imported modules, which would slow a short command."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _fail(message: str, status: int) -> int:
    click.echo(f"Error: {message}", err=True)
    return status


class _Interrupt(KeyboardInterrupt):
    """Raised for a stop signal. If a finalizer or a library drops it, it is raised again."""

    def __del__(self) -> None:
        Timer(_REPEAT_SECONDS, signal.raise_signal, self.args).start()


def _exit_after(command: Callable[[], int]) -> NoReturn:
    """Exit with the command's status, or with that of the first signal that it received."""
    received: list[int] = []

    def interrupt(number: int, frame: FrameType | None) -> NoReturn:
        received.append(number)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # A closing terminal may send it twice.
        sys.unraisablehook = lambda dropped: None
        Timer(_GRACE_SECONDS, os._exit, [128 + received[0]]).start()
        raise _Interrupt(signal.SIGTERM if number == signal.SIGHUP else number)

    try:
        _handle_signals(interrupt)
        status = command()
        _handle_signals(signal.SIG_DFL)  # An interrupt in Python's exit would print a traceback.
    finally:
        if received:  # Whatever the exception has become on its way here.
            with suppress(BaseException):  # Even a second signal.
                sys.stdout.flush()
            os._exit(128 + received[0])  # A thread inside LLVM would not survive an orderly exit.
    sys.exit(status)


def _handle_signals(handler: Callable[[int, FrameType | None], None] | signal.Handlers) -> None:
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup, or in a background job.
            signal.signal(number, handler)


class _Stream(io.TextIOWrapper):
    """A standard stream that drops its text once its pipe or its terminal has closed."""

    was_terminal = False

    def write(self, text: str) -> int:
        if text != "":  # Click probes with this, and would swallow the error.
            with self._dropping():
                super().write(text)
        return len(text)

    def flush(self) -> None:
        with self._dropping():
            super().flush()

    @contextmanager
    def _dropping(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # Or else what is buffered would fail once more, in Python's own exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if not isinstance(error, BrokenPipeError) and not self.was_terminal:
                raise


def _outlive_readers() -> None:
    """Let a command go on when the reader of its output, such as `head`, leaves. Use UTF-8."""
    for name, encoding in (("stdout", "utf-8"), ("stderr", None)):
        old = getattr(sys, name)
        if isinstance(old, io.TextIOWrapper):
            new = _Stream(old.buffer, encoding, old.errors)
            new.reconfigure(line_buffering=old.line_buffering, write_through=old.write_through)
            new.was_terminal = old.isatty()
            setattr(sys, name, new)
