"""The README's examples run, and the docs point at things that exist."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")
PROOFS = (ROOT / "docs/proofs.md").read_text(encoding="utf-8")
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("data/*.md")])


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", README, re.DOTALL))


def text_of(pattern):
    return "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob(pattern))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readmes_commands(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    examples = re.findall(r"^\$ (.*)\n([^$]*)", blocks("console"), re.MULTILINE)
    assert len(examples) > 5
    for command, expected in examples:
        output = subprocess.check_output(
            command, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, encoding="utf-8"
        )
        assert doctest.OutputChecker().check_output(
            expected.strip(), output.strip(), doctest.ELLIPSIS
        ), output


def test_the_readmes_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(blocks("pycon"), {}, "README", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (failed, attempted > 5) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_every_proof_is_named_in_the_code_and_guarded_by_a_test():
    source = " ".join(text_of("solver/**/*.py").split())
    named = re.findall(r"Proofs?: (?!\")([^.]+)\.", source)
    proofs = set(re.findall(r"^## (.*)\n\n", PROOFS, re.MULTILINE)) - {"That the tests can fail"}
    assert {name for names in named for name in names.split(", and ")} == proofs
    tests = set(re.findall(r"def (test_\w+)", text_of("tests/**/*.py")))
    assert set(re.findall(r"`(test_\w+)`", PROOFS)) <= tests
