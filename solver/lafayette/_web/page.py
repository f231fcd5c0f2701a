"""The files of the table's page, which `serve` and `site` both publish."""

from importlib.resources import files
from pathlib import PurePath

MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def page_files() -> dict[str, bytes]:
    """Return the content of each file of the page, by its name."""
    sources = [*(files("lafayette._web") / "static").iterdir()]
    sources.append(files("lafayette._present.pages") / "cards.css")
    return {
        file.name: file.read_bytes()
        for file in sources
        if PurePath(file.name).suffix in MEDIA_TYPES
    }
