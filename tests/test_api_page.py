"""The page docs/api.md is whole, and its examples run."""

import doctest
import re
from pathlib import Path

import lafayette

PAGE = Path(__file__).parents[1] / "docs/api.md"


def test_every_public_name_is_on_the_page():
    modules = {"": lafayette, "checker.": lafayette.checker, "testing.": lafayette.testing}
    public = {prefix + name for prefix, module in modules.items() for name in module.__all__}
    shown = re.findall(r"(?:`|lafayette\.)([\w.]+)", PAGE.read_text(encoding="utf-8"))
    assert not public - set(shown)


def test_the_examples_give_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"module_relative": False, "optionflags": doctest.ELLIPSIS, "encoding": "utf-8"}
    failed, attempted = doctest.testfile(str(PAGE), **options)
    assert (failed, attempted > 30) == (0, True)
