"""The command `site`."""

import shlex
from pathlib import Path

import click

from lafayette._cli.output import force_option, is_forced
from lafayette._errors import InputError


@click.command("site")
@click.argument("folder")
@force_option
def site_command(folder: str) -> None:
    """Write the browser table to FOLDER, as files that any static host can serve.

    The solver then runs in the player's browser. Building needs the extra "site", and npm to fetch
    Pyodide. Other files in FOLDER are left alone.
    """
    from lafayette._web.site.folder import write_site

    if not folder:
        raise InputError("give the name of a folder for the site")
    size = write_site(Path(folder), force=is_forced())
    click.echo(f"Wrote the table to {folder} ({size / 1e6:.0f} MB). Copy it to any static host.")
    preview = f"python3 -m http.server --bind 127.0.0.1 --directory={shlex.quote(folder)}"
    click.echo(f"To try it here, run this and open http://127.0.0.1:8000/\n  {preview}")
