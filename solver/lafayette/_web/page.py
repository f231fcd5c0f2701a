"""The files of the table's page, which `serve` and `site` both publish."""

from importlib.resources import files
from pathlib import PurePath

from lafayette._present.pages.style import card_style

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def page_files() -> dict[str, bytes]:
    """Return the content of each file of the page, by its name."""
    static = files("lafayette._web") / "static"
    sources = [file for file in static.iterdir() if PurePath(file.name).suffix in MEDIA_TYPES]
    return {file.name: file.read_bytes() for file in sources} | {"cards.css": card_style().encode()}
