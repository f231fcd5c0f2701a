"""Installed copies: from a wheel and from a git URL, outside the checkout, with their cache."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from processes import last_output

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
PIP = [sys.executable, "-m", "pip", "--quiet"]
NOTICE = "Compiling the solver"


def start(site, *arguments, **variables):
    environment = os.environ | {
        "PYTHONPATH": str(site),
        "XDG_CACHE_HOME": str(site.parent / "cache"),
    }
    environment.pop("NUMBA_CACHE_DIR", None)
    return subprocess.Popen(
        [sys.executable, site / "bin/lafayette", *arguments],
        cwd=site.parent,
        env=environment | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def run(site, *arguments, **variables):
    process = start(site, *arguments, **variables)
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return output, errors


def install(source, site):
    subprocess.run(
        [*PIP, "install", "--no-deps", "--no-compile", "--target", site, source], check=True
    )
    return site


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("lafayette_solver-*.whl"))


def test_the_wheel_holds_the_whole_package_and_no_data(wheel):
    source = ROOT / "solver"
    files = {p for p in source.rglob("*") if p.is_file() and "__pycache__" not in p.parts}
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {file.relative_to(source).as_posix() for file in files}


def test_a_read_only_install_compiles_once_and_never_runs_stale_code(wheel, tmp_path):
    site = install(wheel, tmp_path / "site")
    # Permissions do not bind root, but nobody can make a folder where a file is.
    for package in list((site / "lafayette").rglob("__init__.py")):
        (package.parent / "__pycache__").touch()

    for folder, notices in (("first", 1), ("second", 0)):
        output, errors = run(site, "batch", "--seeds", "32000..32000", "--out", folder, "--json")
        assert (json.loads(output)["winnable"], errors.count(NOTICE)) == (1, notices)
    compiled = {file.name.partition(".")[0] for file in tmp_path.rglob("*.nbi")}
    assert compiled == {"dealing", "dives"}, "an easy deal needs no other search"

    with (site / "lafayette/_kernel/first_try/weights.py").open("a") as helper:
        helper.write("_FREE_TURNS = _LIMITED_PASSES\n")
    process = start(site, "batch", "--seeds", "32000..32000", "--out", "third")
    assert NOTICE in process.stderr.readline()
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in "".join(last_output(process))
    assert process.returncode == 130


def test_an_install_from_a_git_url_runs_the_main_job(tmp_path):
    clone = tmp_path / "clone"
    shutil.copytree(ROOT / "solver", clone / "solver", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, clone)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=clone, check=True)
    site = install(f"git+{clone.as_uri()}", tmp_path / "site")
    flags = ["--seeds", "32000..32004", "--out", "run", "--check", "--json"]
    summary = json.loads(run(site, "batch", *flags, NUMBA_DISABLE_JIT="1")[0])
    assert summary["checked"] == summary["winnable"] > 0
