"""Where a command's results, pages and warnings go."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

from lafayette._cli.options import Command
from lafayette._engine.flags import SearchFlags
from lafayette._errors import InputError
from lafayette._files import AnyPath, Kind, descriptor_of, require_output, same_file, users_file
from lafayette._game.game import Game

if TYPE_CHECKING:
    from lafayette._analysis.analyze import Analysis
    from lafayette._analysis.review import Review
    from lafayette._analysis.solve import Result

PATH = click.Path(path_type=Path)

_FORCE = "lafayette.force"

force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, given: context.meta.update({_FORCE: given}),
    help="Replace an output file even if lafayette did not write it. Inputs are never replaced.",
)


def is_forced() -> bool:
    """Return whether the running command was given ``--force``."""
    return bool(click.get_current_context().meta.get(_FORCE))


def is_stdout(path: Path | None) -> bool:
    """Return whether a path means standard output, as ``-``, ``/dev/stdout`` and None do."""
    return path is None or str(path) == "-" or descriptor_of(path) == 1


def check_output(path: Path | None, kind: Kind, inputs: Iterable[AnyPath | None] = ()) -> None:
    """Refuse a path that `output` would refuse. Call this before long work.

    Every other `click.Path` of the command counts as an input.
    """
    if path is None or is_stdout(path):
        return
    context = click.get_current_context()
    for option in context.command.params:
        given = context.params.get(str(option.name))
        if not isinstance(option.type, click.Path) or given in (None, "-", Path("-")):
            continue
        for other in given if isinstance(given, tuple) else [given]:
            if other is not path and same_file(path, other):
                name = option.opts[0] if isinstance(option, click.Option) else "the command"
                raise InputError(f"cannot write {path}: it is also the file given to {name}")
    require_output(path, kind, [*inputs, "/dev/stdin"], force=is_forced())


@contextmanager
def output(
    path: Path | None, kind: Kind = Kind.ROWS, inputs: Iterable[AnyPath | None] = ()
) -> Iterator[IO[bytes]]:
    """Open a command's output: a file that appears whole, or standard output for `-` or None.

    If the reader of standard output leaves, the command ends there with status 0. A result
    that sets the exit status should therefore go to `click.echo`, which carries on.
    """
    check_output(path, kind, inputs)
    if path and not is_stdout(path):
        with users_file(path, kind, force=is_forced()) as file:
            yield file
        return
    try:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise click.exceptions.Exit from None


def write_output(path: Path, kind: Kind, content: bytes) -> None:
    """Write a file that a command makes beside its result, and say so."""
    with output(path, kind) as file:
        file.write(content)
    if not is_stdout(path):
        click.echo(f"Wrote {path}.", err=True)


def warn(warnings: Sequence[str]) -> None:
    """Print warnings on standard error."""
    for warning in warnings:
        click.echo(f"Warning: {warning}.", err=True)


def page_option(shows: str) -> Callable[[Command], Command]:
    """Add ``--html FILE`` and ``--force``. The command gets `page`: a writable path, or None."""

    def add_option(command: Command) -> Command:
        @functools.wraps(command)
        def with_page(page: Path | None, **options: Any) -> None:
            check_output(page, Kind.PAGE)
            if takes_stdout(page) and options.get("as_json"):
                raise InputError("--html - and --json cannot both write to standard output")
            command(page=page, **options)

        text = f"Also write a page that steps through {shows}. With -, print the page alone."
        html_option = click.option("--html", "page", type=PATH, metavar="FILE", help=text)
        return html_option(force_option(with_page))

    return add_option


def takes_stdout(path: Path | None) -> bool:
    """Return whether an optional file was sent to standard output, which it then has to itself."""
    return path is not None and is_stdout(path)


def write_page(
    page: Path | None, game: Game, found: "Result | Analysis | Review", flags: SearchFlags
) -> None:
    """Write the replay page of a game and of what a search found, unless `page` is None."""
    if page:
        from lafayette._present.pages.replay_page import page_of

        write_output(page, Kind.PAGE, page_of(game, found, flags).encode())
