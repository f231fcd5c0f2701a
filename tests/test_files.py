"""The one writer of files."""

import errno
import gzip
import io
import os
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from matplotlib.figure import Figure

import lafayette
from lafayette import InputError, audit, checker
from lafayette._files import FIGURE_MARK, Kind, is_replaceable, users_file, whole_file, write_whole


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    path = tmp_path / "rows.csv"
    with whole_file(path) as slow:
        slow.write(b"slow " * 10_000)
        write_whole(path, b"quick")
        assert path.read_bytes() == b"quick"
        slow.write(b"end")
    assert path.read_bytes() == b"slow " * 10_000 + b"end"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("call", "number"),
    [("fsync", errno.ENOSPC), ("replace", errno.EACCES)],
)
def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path, monkeypatch, call, number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    path = tmp_path / "page.html"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, call, fail)
    with pytest.raises(OSError, match=r"page\.html"):
        write_whole(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_link_a_mode_and_a_long_name_are_kept(tmp_path):
    path, link = tmp_path / ("x" * 255), tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    with users_file(link, Kind.PAGE) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("", "it is a folder"), ("a/b", "there is no folder"), ("/dev/stdin", "standard input")],
)
def test_a_wrong_path_is_refused_by_name(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        users_file(tmp_path / name, Kind.PAGE)


HEADING = b"seed,verdict,nodes,method,max_nodes,memory,version,checked,certified"


def parquet(*names):
    sink = io.BytesIO()
    pq.write_table(
        pa.table({name: [1] for name in names}, metadata={"lafayette.rules": "{}"}), sink
    )
    return sink.getvalue()


def figure(form, **metadata):
    sink = io.BytesIO()
    Figure((1, 1)).savefig(sink, format=form, metadata=metadata)
    return sink.getvalue()


OURS = [
    (Kind.ROWS, b""),
    (Kind.ROWS, HEADING + b",id,game,draw\n"),
    (Kind.ROWS, b'{"seed":"1","won":true,"moves":1,"cards_home":52}\n'),
    (Kind.ROWS, parquet(*HEADING.decode().split(","))),
    (Kind.PAGE, b"<!doctype html>\n<!-- lafayette: replay page -->\n"),
    (Kind.PDF, figure("pdf", Creator=FIGURE_MARK)),
    (Kind.SVG, figure("svg", Creator=FIGURE_MARK)),
    (Kind.PNG, figure("png", Software=FIGURE_MARK)),
    (Kind.CERTIFICATE, gzip.compress(b'{"format":1,"verdict":"winnable","position":{}}')),
]
NOT_OURS = [
    (Kind.ROWS, b"name,amount\nrent,900\n"),
    (Kind.ROWS, b"seed,verdict\n"),
    (Kind.ROWS, HEADING + b",note\n"),
    (Kind.ROWS, parquet(*HEADING.decode().split(","), "note")),
    (Kind.ROWS, b"PAR1 cut short"),
    (Kind.ROWS, b"{broken\xff"),
    (Kind.ROWS, lafayette.deal(1).to_text().encode()),
    (Kind.PAGE, b"<!doctype html>\n<p>Mine"),
    (Kind.PAGE, b"<!doctype html>\n<!-- lafayette: report -->\n"),
    (Kind.PDF, figure("pdf")),
    (Kind.PDF, figure("pdf", Creator=FIGURE_MARK) + figure("pdf")),
    (Kind.SVG, figure("svg")),
    (Kind.PNG, figure("png")),
    (Kind.CERTIFICATE, b'{"format": 1, "verdict": "guilty"}'),
    (Kind.BUNDLE, b"\x1f\x8b damaged"),
]


@pytest.mark.parametrize(("kind", "content"), NOT_OURS, ids=range(len(NOT_OURS)))
@pytest.mark.parametrize("through", ["itself", "symlink_to", "hardlink_to"])
def test_a_file_without_our_mark_is_replaced_only_by_force(tmp_path, kind, content, through):
    path = name = tmp_path / f"file{kind.endings[0]}"
    path.write_bytes(content)
    if through != "itself":
        name = tmp_path / "link"
        getattr(name, through)(path)
    with pytest.raises(InputError, match=f"is not {kind.words} that lafayette wrote.*--force"):
        users_file(name, kind)
    with users_file(name, kind, force=True) as file:
        file.write(b"new")
    assert name.read_bytes() == b"new"


@pytest.mark.parametrize(("kind", "content"), OURS, ids=range(len(OURS)))
def test_a_file_with_our_mark_is_replaced_unless_it_is_an_input(tmp_path, kind, content):
    path, link = tmp_path / "file", tmp_path / "link"
    path.write_bytes(content)
    link.symlink_to(path)
    with pytest.raises(InputError, match="overwrite an input"):
        users_file(path, kind, [link], force=True)
    with users_file(path, kind) as file:
        file.write(b"new")
    assert path.read_bytes() == b"new"


def test_force_never_replaces_imported_code(tmp_path, monkeypatch):
    path = tmp_path / "bot.py"
    path.write_text("def play(view): ...")
    monkeypatch.setitem(sys.modules, "bot", SimpleNamespace(__file__=str(path)))
    with pytest.raises(InputError, match="overwrite an input"):
        users_file(path, Kind.ROWS, force=True)


def test_an_open_descriptor_is_appended_to(tmp_path):
    path = tmp_path / "log.csv"
    path.write_bytes(b"old\n")
    with path.open("ab") as log, users_file(f"/dev/fd/{log.fileno()}", Kind.ROWS) as file:
        file.write(b"new\n")
    assert path.read_bytes() == b"old\nnew\n"


@pytest.mark.parametrize("name", ["a.pdf", "a.PY", "a.csv.gz"])
def test_a_name_that_promises_another_kind_is_refused(tmp_path, name):
    with pytest.raises(InputError, match=r"End its name in \.html"):
        users_file(tmp_path / name, Kind.PAGE)


def test_the_folder_is_synced_once_the_file_has_its_name(tmp_path, monkeypatch):
    def note(handle):
        synced.append((stat.S_ISDIR(os.fstat(handle).st_mode), (tmp_path / "a").exists()))

    synced = []
    monkeypatch.setattr(os, "fsync", note)
    write_whole(tmp_path / "a", b"new")
    assert synced == [(False, False), (True, True)]


@pytest.mark.parametrize("script", [audit, checker])
def test_a_later_release_can_replace_its_copies_of_the_scripts(script):
    assert is_replaceable(Path(script.__file__), Kind.SCRIPT)
