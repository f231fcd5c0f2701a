"""Once a game has a file, the file follows every change, so that no ending can lose a move."""

import os
import shlex
from pathlib import Path

import click

from lafayette._errors import InputError
from lafayette._files import Kind, users_file
from lafayette._game.files import read_moves
from lafayette._game.game import Game
from lafayette._game.saved_game import is_saved_game, saved_form


class SaveFile:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._is_behind = path is None

    def save_as(self, path: Path, game: Game) -> None:
        _write(path, game)
        self.path, self._is_behind = path, False
        click.echo(f"Saved in {path}, which from now on follows every move.")

    def keep(self, game: Game) -> None:
        if self.path is None:
            return
        self._is_behind = True
        try:
            _write(self.path, game)
            self._is_behind = False
        except InputError as error:
            click.echo(f"Warning: not saved: {error}. Try save with another file.", err=True)

    def say_what_is_kept(self, game: Game) -> None:
        if not self._is_behind:
            resume = shlex.join(["lafayette", "play", "--moves", str(self.path)])
            click.echo(f"The game is saved. To go on with it: {resume}")
        elif game.moves and not game.position.is_won:
            click.echo(f"The game is not saved. Its moves were: {' '.join(game.moves)}")


def typed_path(text: str) -> Path:
    """A name with spaces needs no quotes, but may have them."""
    name = text[1:-1] if text[0] == text[-1] and text[0] in "'\"" else text
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
    if name == "-" or (os.path.exists(path) and not path.is_file()):  # noqa: PTH110
        raise InputError(f"cannot write {name}: a game is saved in a plain file")
    return path


def holds_something_else(path: Path) -> bool:
    try:
        return bool(path.stat().st_size) and not is_saved_game(read_moves(str(path)).fields)
    except OSError:
        return False
    except InputError:
        return True


def _write(path: Path, game: Game) -> None:
    try:
        with users_file(path, Kind.SAVED_GAME) as file:
            file.write(saved_form(game))
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from error
