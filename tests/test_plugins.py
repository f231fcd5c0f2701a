import sys
from functools import partial
from pathlib import Path

import pytest

from lafayette import InputError
from lafayette._plugins import distinct_name, own_code, plugin_name


def load_plugin(name, role):
    return own_code(name, role).function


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


def test_each_plugin_imports_its_code_and_data_afresh():
    write(mine="import aid\nK = open('k').read()\ndef f(): return K, aid.K")
    for value in (1, 2):
        write(aid=f"K = {value}")
        Path("k").write_text(str(value))
        assert load_plugin("mine:f", "policy")() == (str(value), value)


def test_two_functions_of_one_name_are_not_equal():
    one, other = (own_code(lambda k=k: k, "policy") for k in (0, 7))
    assert one == own_code(one.function, "policy") != other
    assert one == str(one) == other


def test_a_name_keeps_no_private_folder(tmp_path):
    names = [f"{tmp_path}/v1/p.py:f", "../v2/p.py:f", "v3/p.py:f"]
    plugins = [own_code(name, "policy") for name in names]
    assert list(map(str, plugins)) == ["p.py:f", "p.py:f", "v3/p.py:f"]
    assert [plugin.source for plugin in plugins] == names
    namesakes = [own_code(f"{tmp_path}/{folder}/p.py:f", "policy") for folder in ("a", "b")]
    assert [distinct_name(plugin, namesakes) for plugin in namesakes] == ["a/p.py:f", "b/p.py:f"]
    assert plugin_name(partial(max, 1, "/home/x", key=len)) == "builtins:max(1, ..., key=...)"


def test_a_package_that_is_imported_late_is_also_imported_afresh():
    write(mine="def f():\n from bots import heights\n return heights.H")
    for height in (13, 9):
        write(bots__heights=f"H = {height}")
        assert load_plugin("mine:f", "policy")() == height


def test_a_player_and_a_policy_each_import_their_own_helper_late(cli):
    policy = "def meet(view):\n    import aid\n    return dict.fromkeys('CDHS', aid.K)"
    player = "def play(view):\n    import aid\n    assert (aid.K, view.rules.meet) == (1, 9)"
    write(a__bot=player, a__aid="K = 1", b__policy=policy, b__aid="K = 9")
    code = ("--player", "a/bot.py:play", "--meet", "b/policy.py:meet")
    done = cli("batch", "--seeds", "1..3", *code, "--workers", "1", "--out", "run")
    assert done.returncode == 0, done.stderr
