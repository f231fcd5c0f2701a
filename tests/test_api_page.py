"""The examples of docs/api.md run."""

import doctest
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs/api.md"


def test_the_examples_give_what_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"module_relative": False, "optionflags": doctest.ELLIPSIS, "encoding": "utf-8"}
    failed, attempted = doctest.testfile(str(PAGE), **options)
    assert (failed, attempted > 30) == (0, True)
