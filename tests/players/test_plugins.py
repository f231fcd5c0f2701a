import sys

import pytest

from lafayette import InputError
from lafayette._plugins import load_plugin, plugin_name


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if entry])
    (tmp_path / "bots").mkdir()
    (tmp_path / "bots" / "far.py").write_text("class Bot:\n    def __call__(self): return 2\n")
    (tmp_path / "near.py").write_text("limit = 3\ndef choose(): return 1\n")
    (tmp_path / "broken.py").write_text("\n1 / 0\n")
    (tmp_path / "garbled.py").write_text("def (\n")
    (tmp_path / "leaves.py").write_text("raise SystemExit(3)\n")
    yield
    for module in ("near", "far", "bots", "bots.far"):
        sys.modules.pop(module, None)


def test_a_module_or_a_file_is_found_from_the_current_folder():
    assert load_plugin("near:choose", "player")() == 1
    assert load_plugin("near.py:choose", "player")() == 1
    assert load_plugin("bots.far:Bot", "player")()() == 2
    assert load_plugin("bots/far.py:Bot", "player")()() == 2


def test_a_name_loads_again():
    bot = load_plugin("bots.far:Bot", "player")
    assert plugin_name(bot) == plugin_name(bot()) == "bots.far:Bot"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("near", "write it as module:name"),
        ("absent:choose", "No module named 'absent'$"),
        ("near:chose", "has no chose"),
        ("near:limit", "not a function or a class"),
        ("broken:choose", r"ZeroDivisionError: division by zero \(broken.py, line 2\)"),
        ("garbled:choose", r"SyntaxError: .*\(garbled.py, line 1\)$"),
        ("leaves:choose", r"SystemExit: 3 \(leaves.py, line 1\)"),
    ],
)
def test_an_error_names_the_cause(name, cause):
    with pytest.raises(InputError, match=f"^policy '{name}': .*{cause}"):
        load_plugin(name, "policy")
