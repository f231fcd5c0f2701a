"""The style sheet of the cards, which the table, the replay page and notebooks share."""

import re
from functools import cache
from importlib.resources import files
from urllib.parse import quote


@cache
def card_style() -> str:
    """Return cards.css with its drawings inlined, so that a page needs no other file."""
    folder = files("lafayette._present.pages")

    def inlined(reference: re.Match[str]) -> str:
        drawing = (folder / "art" / reference[1]).read_text(encoding="utf-8")
        compact = re.sub(r"<!--.*?-->|\n", "", drawing).replace('"', "'")
        escaped = quote(compact, safe=" '=,")
        return f'url("data:image/svg+xml,{escaped}")'

    style = (folder / "cards.css").read_text(encoding="utf-8")
    return re.sub(r"url\(art/(\w+\.svg)\)", inlined, style)
