"""Once a game has a file, the file follows every change, so that no ending can lose a move."""

import os
import shlex
import tempfile
from contextlib import suppress
from pathlib import Path

import click
from filelock import FileLock

from lafayette._cli.output import is_forced
from lafayette._errors import InputError
from lafayette._files import Kind, require_output, unused_name, write_whole
from lafayette._formats.game_files import read_moves
from lafayette._formats.saved_game import from_saved, saved_text
from lafayette._game.game import Game
from lafayette._game.view import named_cards, view_of

_RESCUE = Path("lafayette-game.json")


class SaveFile:
    """The file that follows a game. It only ever replaces what it has itself read or written."""

    def __init__(self, path: Path | None = None, content: bytes | None = None) -> None:
        self.path, self._content = path, content
        self._has_news = False  # Whether there is more to the game than the files that gave it.
        self._is_behind = path is None

    def would_lose_a_game(self, path: Path, game: Game) -> bool:
        """Whether the file holds moves or cards that this game lacks. Raises if it is no game."""
        content = content_of(path)
        if self.path and path.resolve() == self.path.resolve() and content == self._content:
            return False
        require_output(path, Kind.SAVED_GAME, _inputs(), force=is_forced())
        if is_forced():
            return False
        with suppress(InputError):
            return bool(content) and not _goes_on_from(
                from_saved(read_moves(str(path)).fields), game
            )
        return True

    def save_as(self, path: Path, content: bytes | None, game: Game) -> None:
        """Save the game in `path` from now on. `content` is what that file last held."""
        self._write(path, content, game)
        click.echo(f"Saved in {self.path}, which from now on follows every move.")

    def keep(self, game: Game) -> None:
        """Bring the file up to date, if there is one. A failure does not end the game."""
        self._has_news = True
        if self.path is None:
            return
        self._is_behind = True
        try:
            self._write(self.path, self._content, game)
        except InputError as error:
            click.echo(f"Warning: not saved: {error}. Try save with another file.", err=True)

    def leave(self, game: Game) -> None:
        """Say how to go on with the game. Real cards were typed by hand, so they get a file."""
        try:
            self._leave(game)
        except KeyboardInterrupt:  # A closing terminal ends the input, and only then signals.
            self._leave(game)
            raise

    def _leave(self, game: Game) -> None:
        is_typed = game.known is not None and self._has_news
        if self._is_behind and is_typed and not game.position.is_won:
            try:
                with _turn_to_save():
                    self._replace(unused_name(_RESCUE), game)
            except OSError as error:
                click.echo(f"The game cannot be saved here: {error.strerror}. Put this in a file:")
                click.echo(saved_text(game))
                return
        if not self._is_behind:
            resume = shlex.join(["lafayette", "play", "--moves", str(self.path)])
            click.echo(f"The game is saved. To go on with it: {resume}")
        elif game.moves and not game.position.is_won:
            deal = f" of deal {game.seed}" if game.seed else ""
            click.echo(f"The game{deal} is not saved. Its moves were: {' '.join(game.moves)}")

    def _write(self, path: Path, expected: bytes | None, game: Game) -> None:
        """Write the game to `path`, or beside it if someone else has changed that file."""
        try:
            with _turn_to_save():
                is_ours = content_of(path) in (expected, None)
                if not is_ours or not os.access(path, os.W_OK):
                    require_output(
                        path if is_ours else unused_name(path), Kind.SAVED_GAME, force=True
                    )
                self._replace(path if is_ours else unused_name(path), game)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from error
        if not is_ours:
            click.echo(
                f"{path} was changed from elsewhere, and is left as it is. "
                f"This game is now saved in {self.path}."
            )

    def _replace(self, path: Path, game: Game) -> None:
        content = saved_text(game).encode()
        write_whole(path.resolve(), content)
        self.path, self._content, self._is_behind = path, content, False


def _inputs() -> list[str | None]:
    options = click.get_current_context().params
    return [options["position_file"], options["moves_file"]] if is_forced() else []


def typed_path(text: str) -> Path:
    """Return the file that `save` names. Quotes around the name are optional."""
    name = text[1:-1] if text[0] == text[-1] and text[0] in "'\"" else text
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises for an unknown user)
    if name == "-" or (os.path.exists(path) and not path.is_file()):  # noqa: PTH110
        raise InputError(f"cannot write {name}: a game is saved in a plain file")
    return path


def content_of(path: Path) -> bytes | None:
    """Return what a plain file holds, or None if there is none."""
    return path.read_bytes() if path.is_file() else None


def _goes_on_from(earlier: Game, game: Game) -> bool:
    line, earlier_line = game.moves + game.undone, earlier.moves + earlier.undone
    is_same_deal = view_of(game.start, named_cards(earlier.start)) == earlier.start
    return is_same_deal and line[: len(earlier_line)] == earlier_line


def _turn_to_save() -> FileLock:
    """Return the lock that keeps one user's games from saving at the same moment."""
    return FileLock(Path(tempfile.gettempdir(), f"lafayette-saves-{os.getuid()}.lock"))
