"""Finding, naming and building the kernel's file, with a stand-in for the compiler."""

import hashlib
import os
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from llvmlite import binding

import lafayette
from lafayette._engine import loading, workspace
from lafayette._kernel import native
from planting import copy_of_package

resource = pytest.importorskip("resource")

NOTICE = "Building the solver"
on_x86 = pytest.mark.skipif(len(native.cpu_levels()) < 2, reason="there is one level of CPU")


@pytest.fixture
def builds(tmp_path, monkeypatch):
    """The levels that were built, in an empty install. A kernel's code is the name of its level."""
    built = []

    def build(levels, report):
        built.extend(levels)
        time.sleep(0.05)
        for percent in range(101):
            report(percent)
        return [level.encode() + hashlib.sha256(level.encode()).digest() for level in levels]

    monkeypatch.setattr(native, "build", build)
    monkeypatch.setattr(native, "FOLDER", tmp_path / "package")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    return built


def forbid_writing(monkeypatch):
    """Permissions do not bind root."""

    def refuse(*arguments, **options):
        raise PermissionError

    monkeypatch.setattr(Path, "mkdir", refuse)
    monkeypatch.setattr(loading, "write_whole", refuse)


def test_it_is_built_once_in_one_step_that_shows_its_progress(builds, capsys):
    with ThreadPoolExecutor(3) as pool:
        codes = {*pool.map(lambda _: loading.machine_code(), range(3)), loading.machine_code()}
    assert [code.decode() for code in codes] == builds == native.usable_levels()[:1]
    errors = capsys.readouterr().err
    assert (errors.count(NOTICE), errors.count("%")) == (1, 10)


@on_x86
def test_two_cpus_that_share_a_folder_each_run_their_own_code(builds, monkeypatch):
    every = dict.fromkeys(native.cpu_levels()["x86-64-v3"].split(), True)
    for features, code in [(every, b"x86-64-v3"), (every | {"bmi2": False}, b"x86-64")] * 2:
        monkeypatch.setattr(binding, "get_host_cpu_features", features.copy)
        assert loading.machine_code() == code
    assert builds == ["x86-64-v3", "x86-64"]


@pytest.mark.parametrize("damage", [lambda c: c[:-9], lambda c: b"", lambda c: b"?" + c[1:]])
def test_a_damaged_file_is_built_again(builds, tmp_path, damage):
    code = loading.machine_code()
    (file,) = tmp_path.rglob("*.bin")
    file.write_bytes(damage(file.read_bytes()))
    assert loading.machine_code() == loading.machine_code() == code
    assert len(builds) == 2


def test_a_warm_cache_in_a_read_only_install_is_read_without_a_word(builds, monkeypatch, capsys):
    code = loading.machine_code()
    capsys.readouterr()
    forbid_writing(monkeypatch)
    assert (loading.machine_code(), len(builds), capsys.readouterr().err) == (code, 1, "")


def test_a_cold_read_only_install_keeps_it_in_the_users_cache(builds, tmp_path):
    (tmp_path / "package").touch()
    assert loading.machine_code() == loading.machine_code()
    assert (len(builds), len(list(tmp_path.glob("home/lafayette/*.bin")))) == (1, 1)


def test_with_nowhere_to_keep_it_that_is_said_once(builds, monkeypatch, capsys):
    forbid_writing(monkeypatch)
    assert loading.machine_code().decode() == builds[0]
    assert capsys.readouterr().err.count("cannot keep the solver") == 1


def test_the_name_depends_on_every_source(monkeypatch):
    names = {native.file_name("generic")}
    assert {"checker.py", "_kernel/cardsets.py", "_kernel/build/twins.py"} <= native.SOURCES.keys()
    for source, content in native.SOURCES.items():
        monkeypatch.setitem(native.SOURCES, source, content + b"\n")
        names.add(native.file_name("generic"))
    assert len(names) == 1 + len(native.SOURCES)


COMPILER = "import os, sys; os.write(int(sys.argv[1]), b'{}'.hex().encode())"
CHANGED_AFTER_IMPORT = f"""
from pathlib import Path
from lafayette._kernel import native

name = native.file_name("generic")
Path(native.FOLDER, "build/__main__.py").write_text({COMPILER.format("new")!r})
(content,) = native.build(["generic"], print)
print(name, native.file_name("generic"), native.machine_code(content).decode())
"""


def test_sources_that_change_after_import_are_never_built_under_another_name(tmp_path):
    package = copy_of_package(tmp_path)
    (package / "_kernel/build/__main__.py").write_text(COMPILER.format("old"))
    (package / "_kernel/build/__init__.py").write_text("")  # It would wait for Numba.
    command, environment = (
        [sys.executable, "-c", CHANGED_AFTER_IMPORT],
        {"PYTHONPATH": str(tmp_path)},
    )
    first, second = (
        subprocess.check_output(command, env=os.environ | environment, text=True).split()
        for _ in range(2)
    )
    assert (first[2], second[2]) == ("old", "new")
    assert first[0] == first[1] != second[0] == second[1]


def test_a_build_that_fails_says_why(monkeypatch):
    monkeypatch.setitem(native.SOURCES, "_kernel/build/__main__.py", b"raise SystemExit('no way')")
    with pytest.raises(native.BuildError, match="no way"):
        native.build(["generic"], print)


@pytest.mark.parametrize(
    ("numba", "found"), [("raise ImportError", "none"), ("__version__ = '0.6.1'", "0.6.1")]
)
def test_changed_sources_without_the_right_numba_get_advice(tmp_path, cli, numba, found):
    with (copy_of_package(tmp_path) / "_kernel/budget.py").open("a") as source:
        source.write("# Changed.\n")
    (tmp_path / "numba.py").write_text(numba)
    done = cli("solve", 32000)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert f"(found: {found})" in done.stderr
    assert "pip install -e ." in done.stderr


def test_numba_is_required_to_build_but_not_to_run_and_always_in_one_version():
    settings = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
    extras = settings["project"]["optional-dependencies"]
    lists = settings["build-system"]["requires"], extras["dev"], extras["site"]
    (bound,) = {next(name for name in names if name.startswith("numba")) for names in lists}
    series = bound.removeprefix("numba>=").partition(",")[0]
    assert f'NUMBA_SERIES = "{series}"'.encode() in native.SOURCES["_kernel/build/__init__.py"]
    assert not any(name.startswith("numba") for name in settings["project"]["dependencies"])


def test_a_build_has_no_temporary_file_that_could_be_left_behind(tmp_path, monkeypatch):
    monkeypatch.setitem(native.SOURCES, "_kernel/build/__init__.py", b"")
    monkeypatch.setitem(native.SOURCES, "_kernel/build/__main__.py", b"print(50)")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    listings = []
    native.build([], lambda percent: listings.append(list(tmp_path.iterdir())))
    assert listings == [[]]


def test_the_kernel_is_loaded_before_a_table_is_sized(monkeypatch):
    steps = []
    monkeypatch.setattr(workspace, "load", lambda: steps.append("load"))
    monkeypatch.setattr(workspace, "has_room", lambda mebibytes: not steps.append("size"))
    workspace.Workspace(lafayette.Rules(), workspace.DEFAULT_FLAGS)
    assert steps == ["load", "size"]


def test_the_kernel_is_linked_with_its_sections_together(monkeypatch):
    """Otherwise a table of 4 GiB can come to lie between them, and LLVM aborts."""
    loading.load()
    create, options = binding.create_mcjit_compiler, {}
    monkeypatch.setattr(
        binding, "create_mcjit_compiler", lambda *a, **k: options.update(k) or create(*a, **k)
    )
    loading._linker.__wrapped__()
    assert options == {"use_lmm": True}


@pytest.mark.parametrize("command", ["solve 32000", "solve 32014"])
def test_one_deal_waits_for_neither_numba_nor_numpy(cli, command):
    lafayette.solve(lafayette.deal(32000))  # So that the command need not build.
    done = cli(*command.split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "lafayette._engine.searcher" in imported
    assert not imported & {"numba", "numpy", "pandas", "pyarrow", "jinja2"}


def test_the_kernel_gives_the_same_answers_as_plain_python():
    program = "from lafayette import *; print(solve(deal({}), brief=True).to_dict())"
    for seed in (32001, 32014):
        compiled, plain = (
            subprocess.check_output(
                [sys.executable, "-c", program.format(seed)],
                env=os.environ | {"NUMBA_DISABLE_JIT": off},
            )
            for off in "01"
        )
        assert b"'checked': True" in plain
        assert compiled == plain


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize("kilobytes", [*range(100_000, 900_000, 100_000), 1_200_000])
def test_every_cap_on_address_space_gives_a_verdict_or_a_refusal(cli, kilobytes):
    lafayette.solve(lafayette.deal(32000))
    cap = (kilobytes * 1024,) * 2
    done = cli("solve", 32000, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, cap))
    if done.returncode == 0 or kilobytes > 1_000_000:
        assert done.stdout.startswith("winnable"), done.stderr
    else:
        assert done.returncode == 2
        assert done.stderr.startswith("Error: memory:")


def test_short_memory_decides_easy_deals_and_refuses_to_change_a_result(monkeypatch):
    monkeypatch.setattr(workspace, "has_room", lambda mebibytes: False)
    assert lafayette.solve(lafayette.deal(32000), brief=True).verdict == "winnable"
    with pytest.raises(lafayette.InputError, match=r"more than the 6 MiB .* of the 768"):
        lafayette.solve(lafayette.deal(80), plain=True)
