"""Installed copies outside the checkout: from a git URL by way of its wheel, and editable."""

import json
import os
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from lafayette._kernel import native
from planting import copy_of_package
from processes import last_output

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
NOTICE = "Building the solver"
OLD_CPU = """
from llvmlite import binding
binding.get_host_cpu_features = dict
from lafayette.__main__ import main
main()
"""


def start(site, *arguments):
    """Run Python with no home and no programs, on this copy of the package."""
    return subprocess.Popen(
        [sys.executable, *arguments],
        cwd=site.parent,
        env={"PYTHONPATH": str(site), "HOME": os.devnull, "PATH": "", "TMPDIR": str(site)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def copy_of_project(clone):
    for name in ("solver", "tools"):
        shutil.copytree(ROOT / name, clone / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    return clone


def wheel_of_a_git_url(folder):
    """Build the wheel as `pip install` does, with git the only program on the path."""
    clone, programs = copy_of_project(folder / "clone"), folder / "programs"
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=clone, check=True)
    programs.mkdir()
    (programs / "git").symlink_to(shutil.which("git"))
    command = [*PIP, "wheel", "--no-deps", "--wheel-dir", folder, f"git+{clone.as_uri()}"]
    subprocess.run(command, check=True, env=os.environ | {"PATH": str(programs)})
    return next(folder.glob("lafayette_solver-*.whl"))


def test_a_wheel_holds_the_kernel_and_compiles_nothing_where_nothing_can_be_written(tmp_path):
    wheel, site, source = wheel_of_a_git_url(tmp_path), tmp_path / "site", ROOT / "solver"
    files = {p for p in source.rglob("*") if p.is_file() and "__pycache__" not in p.parts}
    kernels = {f"lafayette/_kernel/{native.file_name(level)}" for level in native.cpu_levels()}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {file.relative_to(source).as_posix() for file in files} | kernels
    assert not wheel.name.endswith("any.whl")

    subprocess.run([*PIP, "install", "--no-deps", "--no-compile", "-t", site, wheel], check=True)
    # Permissions do not bind root, but nobody can make a folder where a file is.
    for package in list((site / "lafayette").rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    for out, program in (("new", [site / "bin/lafayette"]), ("old", ["-c", OLD_CPU])):
        process = start(site, *program, "batch", "--seeds", "32000..32999", "--out", out, "--json")
        output, errors = process.communicate()
        assert (process.returncode, errors) == (0, "")
        summary = json.loads(output)
        assert (summary["checked"], summary["certified"]) == (986, 14)


def test_an_editable_install_leaves_a_kernel_that_runs_without_numba(tmp_path):
    clone, hiding = copy_of_project(tmp_path / "clone"), tmp_path / "hiding"
    subprocess.run([*PIP, "install", "--no-deps", "-t", tmp_path / "lib", "-e", clone], check=True)
    hiding.mkdir()
    (hiding / "numba.py").write_text("raise ImportError")
    program = f"import sys; sys.path.insert(0, {str(hiding)!r}); import lafayette.__main__ as m"
    process = start(clone / "solver", "-c", f"{program}; m.main()", "solve", "32000")
    output, errors = process.communicate()
    assert (output.split()[0], errors) == ("winnable", "")


@pytest.mark.parametrize("command", ["solve 32000", "batch --seeds 1..9 --out run"])
def test_ctrl_c_ends_a_build_quietly_and_leaves_nothing(tmp_path, command):
    site = copy_of_package(tmp_path / "site").parent
    process = start(site, "-m", "lafayette", *command.split())
    assert process.stderr.read(len(NOTICE)) == NOTICE
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in "".join(last_output(process))
    assert process.returncode == 130
    assert not list(site.rglob("*.bin"))
    assert [path.name for path in site.iterdir()] == ["lafayette"]  # It is also TMPDIR.
