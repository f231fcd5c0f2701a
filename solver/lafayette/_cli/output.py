"""Where a command's results and warnings go."""

import json
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from lafayette._errors import InputError

if TYPE_CHECKING:
    from lafayette._runs.summary import Fields

PATH = click.Path(path_type=Path)


def output(path: Path | None) -> AbstractContextManager[IO[bytes]]:
    from lafayette._files import whole_file
    from lafayette._runs.manifest import MANIFEST, SUMMARY
    from lafayette._runs.parts import PART_NAME

    if path is None or str(path) == "-":
        return nullcontext(sys.stdout.buffer)
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.exists() and not path.is_file():
        return path.open("wb")  # A pipe or a device must not be replaced.
    target = path.resolve()
    if not target.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    reserved = target.name in (MANIFEST, SUMMARY) or PART_NAME.fullmatch(target.name)
    if reserved and target.with_name(MANIFEST).exists():
        raise InputError(f"cannot write {path}: that name belongs to the run")
    return whole_file(target)


def show(result: "Fields", as_json: bool) -> None:
    warn(result.warnings)
    click.echo(json.dumps(result, indent=2) if as_json else str(result))


def warn(warnings: Sequence[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}.", err=True)
