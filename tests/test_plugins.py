import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from lafayette import InputError
from lafayette._plugins import load_plugin, own_code, plugin_name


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


def write(**files):
    for name, text in files.items():
        path = Path(f"{name.replace('__', '/')}.py")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


@pytest.mark.parametrize("stem", ["bot", "json", "a,b", "my.bot"])
def test_files_of_one_name_stay_apart_and_so_do_their_helpers(stem):
    for version in (1, 2):
        code = f"import aid\ndef play(): return {version}, aid.K"
        write(**{f"v{version}__{stem}": code, f"v{version}__aid": f"K = {version}"})
    first, second = (load_plugin(f"v{version}/{stem}.py:play", "player") for version in (1, 2))
    assert (first(), second()) == ((1, 1), (2, 2))
    assert hasattr(sys.modules["json"], "loads")


SOURCE = """
import random, re, functools, threading, aid
from dataclasses import dataclass
from random import choice
from numpy import array
WEIGHTS, SUITS, UNUSED = array([1, 2]), {"C", "D", "H", "S"}, 0
LOCK, CARD = threading.Lock(), re.compile("A")

@functools.cache
def helper(): return 3

@dataclass
class Base:
    depth: int = 4
    @property
    def width(self): return 5
    @staticmethod
    def height(): return 6

def f(view, k=7):
    import late
    return [helper() for _ in SUITS], WEIGHTS, Base, aid.K, LOCK, CARD, choice, random.random
"""


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        *((old, old[:-1] + "0", False) for old in ("[1, 2", "return 3", "int = 4", "return 5")),
        *((old, old[:-1] + "0", False) for old in ("return 6", "k=7", "K = 8", "L = 9", '("A')),
        ('"S"}, 0', '"S"}, 1', True),
        ("def f(", "# A remark.\ndef g(): pass\ndef f(", True),
    ],
)
def test_the_digest_follows_what_the_code_uses(old, new, is_same):
    files = {"mine": SOURCE, "aid": "K = 8", "late": "L = 9"}
    write(**files)
    before = own_code("mine:f", "policy").digest
    write(**{name: text.replace(old, new) for name, text in files.items()})
    assert (own_code("mine:f", "policy").digest == before) == is_same


def test_the_digest_is_the_same_in_another_process():
    write(mine=SOURCE, aid="K = 8", late="L = 9")
    script = "from lafayette._plugins import own_code; print(own_code('mine:f', 'policy').digest)"
    there = subprocess.check_output(
        [sys.executable, "-c", script], text=True, env=os.environ | {"PYTHONHASHSEED": "1"}
    )
    assert there.strip() == own_code("mine:f", "policy").digest


def test_closures_partials_and_objects_differ_by_their_values():
    class Bot:
        def __init__(self, k):
            self.k = k

        def __call__(self, k=0):
            return self.k + k

    for make in (
        lambda k: lambda: k,
        lambda k: partial(Bot(0), k=k),
        Bot,
        lambda k: Bot(k).__call__,
    ):
        one, same, other = (own_code(make(k), "policy") for k in (0, 0, 7))
        assert one.digest == same.digest != other.digest
        assert one == same != other
    assert plugin_name(partial(max, 1, key=len)) == "builtins:max(1, key=...)"


def test_what_its_own_calls_change_is_no_edit():
    calls = []

    def counting():
        calls.append(1)

    code = own_code(counting, "policy")
    before = code.digest
    counting()
    code.has_run()
    assert own_code(counting, "policy").digest == before
