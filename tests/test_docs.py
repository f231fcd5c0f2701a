"""The manual is short, its examples run, its reference is current, and its links lead somewhere."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lafayette._game.games import GAMES

ROOT = Path(__file__).parents[1]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", ROOT / "data/README.md"]
MOST_WORDS = 20_000


def read(path):
    return path.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", read(page), re.DOTALL)


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def source():
    return " ".join(word for path in ROOT.glob("solver/**/*.py") for word in read(path).split())


def test_the_manual_is_short():
    assert sum(len(read(page).split()) for page in MANUAL) <= MOST_WORDS


@each_page([page for page in MANUAL if blocks(page, "console")])
def test_the_commands_print_what_the_page_shows(page, tmp_path):
    for name, code in re.findall(r"as `(\S+)`:\n\n```\w+\n(.*?)```", read(page), re.DOTALL):
        (tmp_path / name).write_text(code, encoding="utf-8")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    examples = re.findall(r"^\$ (.*)\n([^$]*)", "".join(blocks(page, "console")), re.MULTILINE)
    assert examples
    for command, expected in examples:
        output = subprocess.check_output(
            command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, encoding="utf-8"
        )
        assert doctest.OutputChecker().check_output(
            expected.strip(), output.strip(), doctest.ELLIPSIS
        ), output


@each_page([page for page in MANUAL if blocks(page, "pycon")])
def test_the_python_gives_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "".join(blocks(page, "pycon"))
    example = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (failed, attempted > 0) == (0, True)


def test_the_reference_is_what_the_help_and_the_docstrings_say():
    command = [sys.executable, ROOT / "docs/reference.py", "--check", "--diff"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, f"Run docs/reference.py\n{done.stdout}{done.stderr}"


def test_every_game_is_on_the_page_of_rules():
    listed = re.findall(r"^- `([\w-]+)`: `--", read(ROOT / "docs/rules.md"), re.MULTILINE)
    assert sorted(["lafayette", *listed]) == sorted(GAMES)


@each_page(PAGES)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_lists_every_page():
    index = read(ROOT / "README.md").partition("\n## The manual\n")[2]
    assert [page for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in index] == []


def test_the_files_that_the_manual_names_exist():
    text = "".join(map(read, MANUAL))
    names = re.findall(r"`((?:_\w+|tests|experiments|docs)/[\w/.]*)`", text)
    folders = ROOT, ROOT / "solver/lafayette"
    assert [name for name in names if not any((each / name).exists() for each in folders)] == []


def test_the_code_points_at_pages_and_proofs_that_exist():
    for file, anchor in re.findall(r"(docs/[\w-]+\.md)#?([\w-]*)", source()):
        assert (ROOT / file).exists()
        assert not anchor or anchor in anchors(ROOT / file)
    named = re.findall(r"Proofs?: (?!\")([^.]+)\.", source())
    proofs = set(re.findall(r"^##+ (.*)", read(ROOT / "docs/proofs.md"), re.MULTILINE))
    assert {name for names in named for name in names.split(", and ")} <= proofs
