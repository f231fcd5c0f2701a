"""The verdicts with each suit bound to each meeting height, as a small table in text."""

from collections.abc import Iterator, Mapping, Sequence

from lafayette._game.cards import SUIT_SYMBOLS

_MARKS = {
    "winnable": ("#", "can be won"),
    "unwinnable": (".", "cannot"),
    "unknown": ("?", "undecided"),
    None: ("-", "a foundation is past it already"),
}


def heights_lines(heights: Mapping[str, Sequence[str | None]]) -> Iterator[str]:
    """Yield a row for each suit and a column for each height, and a key to the marks used."""
    yield "With one suit under --meet N, so that from here on its lowest N cards may only go up,"
    yield "the rest only down, and none may be transferred between its foundations:"
    yield f"{'N':>10}" + "".join(f"{height:>3}" for height in range(14))
    for suit, verdicts in heights.items():
        marks = "".join(f"{_MARKS[verdict][0]:>3}" for verdict in verdicts)
        yield f"{SUIT_SYMBOLS[suit]:>10}{marks}"
    shown = {verdict for verdicts in heights.values() for verdict in verdicts}
    yield "  " + "   ".join(" ".join(key) for verdict, key in _MARKS.items() if verdict in shown)
