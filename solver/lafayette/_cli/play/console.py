"""Where `play` reads its lines: a terminal with history and completion, or a pipe."""

import sys
from collections.abc import Iterator, Sequence
from typing import Protocol

import click

from lafayette._game.lines import stream_lines

YES = "y"


class Console(Protocol):
    yes_key: str
    """How the player takes up an offer."""

    def read(self, question: str, words: Sequence[str], *, offer: bool = False) -> str:
        """The next line, which `words` may complete. Raises `EOFError` if there is none."""


def open_console() -> Console:
    on_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    return _Terminal() if on_terminal else _Pipe()


class _Pipe:
    yes_key = f"Type {YES}"

    def __init__(self) -> None:
        self._lines: Iterator[tuple[int, str]] = stream_lines("-")

    def read(self, question: str, words: Sequence[str], *, offer: bool = False) -> str:
        if question:
            click.echo(question)
        for _, line in self._lines:
            return line
        raise EOFError


class _Terminal:
    yes_key = f"Press Tab, or type {YES},"

    def __init__(self) -> None:
        from prompt_toolkit import PromptSession

        self._session: PromptSession[str] = PromptSession(
            complete_while_typing=False, reserve_space_for_menu=0
        )

    def read(self, question: str, words: Sequence[str], *, offer: bool = False) -> str:
        from prompt_toolkit.completion import WordCompleter
        from prompt_toolkit.filters import Condition
        from prompt_toolkit.key_binding import KeyBindings
        from prompt_toolkit.shortcuts import CompleteStyle

        # Not a letter: the Enter that people press after one would turn the stock.
        keys = KeyBindings()
        accepting = Condition(lambda: offer and not self._session.default_buffer.text)
        keys.add("tab", filter=accepting)(lambda event: event.app.exit(result=YES))
        try:
            return self._session.prompt(
                f"{question} " if question else "> ",
                completer=WordCompleter(list(words), ignore_case=True, sentence=True),
                complete_style=CompleteStyle.READLINE_LIKE,
                key_bindings=keys,
            )
        except KeyboardInterrupt:  # Here Ctrl-C is a key, and no signal.
            raise click.exceptions.Exit(130) from None
