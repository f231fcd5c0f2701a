"""What `lafayette site` writes and refuses, with stand-ins for the compiler and for Pyodide."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lafayette import InputError, SolverError
from lafayette._analysis.difficulty import GRADES
from lafayette._web.page import page_files
from lafayette._web.site import folder as site
from lafayette._web.site import pyodide


@pytest.fixture
def builds(monkeypatch):
    """The builds so far. Each one gives files with other contents."""
    made = []

    def pyodide_files(kernel_files):
        made.append(f"build {len(made)}".encode())
        return dict.fromkeys(pyodide.FILE_NAMES, made[-1])

    monkeypatch.setattr(site, "_require_tools", lambda: None)
    monkeypatch.setattr(site, "kernel_files", dict)
    monkeypatch.setattr(pyodide, "pyodide_files", pyodide_files)
    return made


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_the_page_is_that_of_serve_but_for_its_transport(builds, command, tmp_path):
    assert command("site", "new/my site").exit_code == 0
    written = contents(tmp_path / "new/my site")
    assert [name for name, file in page_files().items() if written[name] != file] == [
        "transport.js"
    ]


def test_writing_again_replaces_our_files_and_keeps_the_users(builds, tmp_path):
    (tmp_path / "CNAME").write_text("mine")
    site.write_site(tmp_path)
    site.write_site(tmp_path)
    assert (contents(tmp_path)["python.zip"], contents(tmp_path)["CNAME"]) == (b"build 1", b"mine")


@pytest.mark.parametrize("name", ["index.html", "main.js", "python.zip", site.MANIFEST])
@pytest.mark.parametrize("was_written", [False, True])
def test_a_users_own_or_edited_file_is_replaced_only_by_force(builds, tmp_path, name, was_written):
    if was_written:
        site.write_site(tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write("mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=rf"{name}: .* --force"):
        site.write_site(tmp_path)
    assert (contents(tmp_path), len(builds)) == (before, was_written)
    site.write_site(tmp_path, force=True)
    assert not contents(tmp_path)[name].endswith(b"mine")


def test_even_force_never_writes_through_a_link(builds, tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "index.html").symlink_to("mine")
    site.write_site(tmp_path, force=True)
    assert contents(tmp_path)["mine"] == b"mine"


def test_a_call_that_was_stopped_half_way_can_be_repeated(builds, tmp_path, monkeypatch):
    def fail_at_the_archive(path, content):
        if path.name == "python.zip":
            raise KeyboardInterrupt
        path.write_bytes(content)

    site.write_site(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(site, "write_whole", fail_at_the_archive)
        site.write_site(tmp_path)
    site.write_site(tmp_path)
    assert {contents(tmp_path)[name] for name in pyodide.FILE_NAMES} == {b"build 2"}


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_file_in_place_of_the_folder_is_refused(builds, tmp_path, name):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError, match="file is not a folder"):
        site.write_site(tmp_path / name, force=True)


def test_every_missing_tool_is_named_with_the_way_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(site, "find_spec", lambda name: name == "numba")
    with pytest.raises(SolverError, match=r"(?s)ziglang.*\.\[site\].*npm and node.*nodejs\.org"):
        site.write_site(tmp_path / "site")
    assert not any(tmp_path.iterdir())


def test_a_failure_of_npm_is_passed_on(tmp_path, monkeypatch):
    npm = tmp_path / "npm"
    npm.write_text("#!/bin/sh\necho no network >&2; exit 1")
    npm.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SolverError, match=r"could not fetch Pyodide.*\nno network"):
        pyodide.pyodide_files({})


def test_pyodide_is_pinned_by_version_and_checksum_but_not_by_host():
    lock = json.loads(Path(pyodide.__file__).with_name("package-lock.json").read_text())
    project, *packages = lock["packages"].values()
    assert re.fullmatch(r"\d+\.\d+\.\d+", project["dependencies"]["pyodide"])
    assert all("integrity" in package and "resolved" not in package for package in packages)


AS_IN_A_BROWSER = """
import json, sys, threading
from lafayette._engine import loading

loading.load()
before, threading.Thread.start = set(sys.modules), None
from lafayette._web.site.inside import respond

for route, body in json.loads(sys.argv[1]):
    reply = json.loads(respond(route, json.dumps(body)))
    assert reply["ok"], reply
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""


def test_the_table_needs_no_thread_and_no_library_that_a_browser_lacks():
    questions = ("hint", "verdict", "moves", "win", "review", "heights")
    requests = [("ask", {"game": "deal=32000", "question": name}) for name in questions]
    requests += [
        ("ask", {"game": "deal=32014", "question": "loss"}),
        ("pick", {"rules": {}, "winnable": True, "grade": next(iter(GRADES))}),
        ("play", {"game": "deal=32000", "command": "turn"}),
        ("save", {"game": "deal=32000"}),
        ("record", {"game": "deal=32000&moves=draw"}),
    ]
    command = [sys.executable, "-c", AS_IN_A_BROWSER, json.dumps(requests)]
    assert subprocess.check_output(command, text=True).split() == ["lafayette"]
