"""The heights at which each suit can be won, as a small picture in text."""

from collections.abc import Iterator, Mapping, Sequence

from lafayette._game.cards import SUIT_SYMBOLS

_MARKS = {
    "winnable": ("#", "can be won"),
    "unwinnable": (".", "cannot"),
    "unknown": ("?", "undecided"),
    None: ("-", "already passed"),
}


def heights_lines(heights: Mapping[str, Sequence[str | None]]) -> Iterator[str]:
    """A row for each suit and a column for each height, with a key to the marks that occur."""
    yield "Where the foundations can meet, one suit at a time:"
    yield "  Cards up" + "".join(f"{height:>3}" for height in range(14))
    for suit, verdicts in heights.items():
        marks = "".join(f"{_MARKS[verdict][0]:>3}" for verdict in verdicts)
        yield f"{SUIT_SYMBOLS[suit]:>10}{marks}"
    shown = {verdict for verdicts in heights.values() for verdict in verdicts}
    yield "  " + "   ".join(" ".join(key) for verdict, key in _MARKS.items() if verdict in shown)
