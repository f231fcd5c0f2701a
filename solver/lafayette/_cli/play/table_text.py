"""A view on a terminal: the text layout with suit symbols and colour, so that it reads back."""

import re
import shutil
import textwrap

import click

from lafayette._game.cards import Card, is_red, parse_card, pretty
from lafayette._game.position import Position

_CARD = re.compile(r"\b[2-9ATJQK][CDHS]\b")
_PRETTY_CARD = re.compile(r"\w+[♣♦♥♠]")
_UNSEEN_RUN = re.compile(r"\?\?(?: \?\?)+")
_INDENT = " " * len("column 1 (top last): ")


def table_text(view: Position) -> str:
    """The cards that lie face down or covered, and are only remembered, are dim."""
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
