"""Where `play` reads and draws: a terminal with history, completion and colour, or a pipe."""

import os
import re
import shutil
import sys
import textwrap
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import click

from lafayette._formats.files import stream_lines
from lafayette._game.cards import Card, is_red, parse_card, pretty
from lafayette._game.position import Position

YES = "y"

_CARD = re.compile(r"\b[2-9ATJQK][CDHS]\b")
_PRETTY_CARD = re.compile(r"\w+[♣♦♥♠]")
_UNSEEN_RUN = re.compile(r"\?\?(?: \?\?)+")
_INDENT = " " * len("column 1 (top last): ")


class Console(Protocol):
    """Where the lines that the player types come from."""

    has_person: bool
    """Whether someone reads each answer before typing the next line."""

    def read(self, question: str, words: Sequence[str], *, offer: bool = False) -> str:
        """Return the next line, which `words` may complete. Raises `EOFError` if there is none."""


def open_console(*, after_a_pipe: bool = False) -> Console:
    """Return the terminal if there is one, or else standard input.

    With `after_a_pipe`, standard input gave the game, and the player goes on at the terminal.
    """
    if after_a_pipe and sys.stdout.isatty():
        with suppress(OSError), Path("/dev/tty").open("rb") as terminal:
            os.dup2(terminal.fileno(), sys.stdin.fileno())
    on_terminal = sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()
    return _Terminal() if on_terminal else _Pipe()


class _Pipe:
    has_person = False

    def __init__(self) -> None:
        self._lines: Iterator[tuple[int, str]] = stream_lines("-")

    def read(self, question: str, words: Sequence[str], *, offer: bool = False) -> str:
        if question:
            click.echo(question)
        for _, line in self._lines:
            return line
        raise EOFError


class _Terminal:
    has_person = True

    def __init__(self) -> None:
        from prompt_toolkit import PromptSession

        self._session: PromptSession[str] = PromptSession(
            complete_while_typing=False, reserve_space_for_menu=0
        )
        self._pasted: deque[str] = deque()

    def read(self, question: str, words: Sequence[str], *, offer: bool = False) -> str:
        if not self._pasted:
            self._pasted += self._prompt(question, words, offer).strip().split("\n")
        return self._pasted.popleft()

    def _prompt(self, question: str, words: Sequence[str], offer: bool) -> str:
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


def table_text(view: Position) -> str:
    """Return the layout with suit symbols and colour. Covered cards are dim."""
    text = _CARD.sub(lambda card: pretty(card[0]), str(view))
    text = _UNSEEN_RUN.sub(lambda run: f"??*{run[0].count('??')}", text)
    width = max(shutil.get_terminal_size().columns - 1, 2 * len(_INDENT))
    lines = (textwrap.fill(line, width, subsequent_indent=_INDENT) for line in text.split("\n"))
    remembered = {*view.reserve[:-1], *view.stock, *view.waste[:-1]}

    def painted(name: re.Match[str]) -> str:
        card: Card = parse_card(name[0]) or ""
        dim = card in remembered
        return click.style(
            name[0], fg="red" if is_red(card) else None, dim=dim or None, bold=not dim or None
        )

    return _PRETTY_CARD.sub(painted, "\n".join(lines))
