"""Where a command's results and warnings go."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from lafayette._errors import InputError
from lafayette._files import require_writable, users_file
from lafayette._runs.names import require_no_run_file

if TYPE_CHECKING:
    from lafayette._runs.summary import Fields

PATH = click.Path(path_type=Path)

_INPUT_OPTIONS = {"position_file": "the position", "moves_file": "the moves"}


def is_stdout(path: Path | None) -> bool:
    return path is None or str(path) == "-"


def check_output(path: Path | None) -> None:
    """Refuse a path that `output` would refuse. Call this before long work."""
    if path is None or is_stdout(path):
        return
    require_writable(path)
    target = Path(os.path.realpath(path))
    require_no_run_file(path)
    given = click.get_current_context().params
    for option, content in _INPUT_OPTIONS.items():
        if given.get(option) and Path(os.path.realpath(given[option])) == target:
            raise InputError(f"cannot write {path}: that would overwrite {content}")


@contextmanager
def output(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that appears whole, or standard output for `-` or None.

    If the reader of standard output leaves, the command ends there with status 0. So a stream
    goes here, and a result that sets the exit status goes to `click.echo`, which carries on.
    """
    check_output(path)
    if path and not is_stdout(path):
        with users_file(path) as file:
            yield file
        return
    try:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise click.exceptions.Exit from None


def write_output(path: Path, content: bytes) -> None:
    """Write a file that a command makes beside its result, and say so."""
    with output(path) as file:
        file.write(content)
    if not is_stdout(path):
        click.echo(f"Wrote {path}.", err=True)


def show(result: "Fields", as_json: bool) -> None:
    warn(result.warnings)
    for command in result.next_commands:
        click.echo(f"  {command}", err=True)
    click.echo(json.dumps(result, indent=2) if as_json else str(result))


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}.", err=True)
