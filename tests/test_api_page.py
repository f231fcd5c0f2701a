"""The page docs/api.md has every public name, and programs for the API keep working."""

import doctest
import re
from pathlib import Path

import lafayette

PAGE = Path(__file__).parents[1] / "docs/api.md"
EXAMPLES = Path(__file__).with_name("api_examples.txt")


def test_every_public_name_is_on_the_page():
    modules = {"": lafayette, "checker.": lafayette.checker, "testing.": lafayette.testing}
    public = {prefix + name for prefix, module in modules.items() for name in module.__all__}
    described = re.findall(r"^### ([\w.]+)", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert public - set(described) == {"POLICIES", "__version__"}  # Values have no docstrings.


def test_the_examples_give_what_they_show(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"module_relative": False, "optionflags": doctest.ELLIPSIS, "encoding": "utf-8"}
    failed, attempted = doctest.testfile(str(EXAMPLES), **options)
    assert (failed, attempted > 30) == (0, True)
