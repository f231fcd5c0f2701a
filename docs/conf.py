"""Sphinx's settings. From the repository's root, run: sphinx-build -W -c docs . build/manual"""

import re
import shutil
from pathlib import Path

from sphinx.application import Sphinx

project = "lafayette"
extensions = ["myst_parser"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "data/README.md"]
myst_heading_anchors = 3
highlight_language = "text"
smartquotes = False  # It would turn the two hyphens of a flag into a dash.
html_theme = "furo"
html_title = "lafayette"
html_show_copyright = False


def add_navigation(app: Sphinx, name: str, source: list[str]) -> None:
    """Make the site's navigation from the README's index, so that the README stays plain."""
    if name != root_doc:
        return
    index = source[0].partition("\n## The manual\n")[2]
    for part, links in re.findall(r"^\| (\w[^|]*) \|(.*\]\(.*)", index, re.MULTILINE):
        pages = "\n".join(re.findall(r"\]\(([^)#]+)\.md\)", links))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {part}\n\n{pages}\n```\n"


def add_index(app: Sphinx, error: Exception | None) -> None:
    """Make the README the page that a web server shows for the folder."""
    if not error:
        shutil.copy(Path(app.outdir, f"{root_doc}.html"), Path(app.outdir, "index.html"))


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
    app.connect("build-finished", add_index)
