"""The one writer of files."""

import errno
import gzip
import os
import stat

import pytest

import lafayette
from lafayette import InputError
from lafayette._files import Kind, users_file, whole_file, write_whole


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
    [("fsync", errno.ENOSPC), ("replace", errno.EACCES)],  # Windows, while a reader has it open.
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


@pytest.mark.parametrize(("name", "cause"), [("", "it is a folder"), ("a/b", "there is no folder")])
def test_a_wrong_path_is_refused_by_name(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        users_file(tmp_path / name, Kind.PAGE)


FILES = {
    "a saved game": b'{"kind": "saved game"}',
    "a position": lafayette.deal(1).to_text().encode(),
    "a certificate": gzip.compress(b'{"format":1,"verdict":"winnable","position":{"reserve":[]}}'),
    "a page": b"<!doctype html>",
    "a list of seeds": b"\xef\xbb\xbfseed\r\n32000\r\n32001\r\n",
    "other JSON": b'{"name": "mine"}',
    "other text": b"def play(view): ...",
}


@pytest.mark.parametrize("content", FILES)
@pytest.mark.parametrize("through", ["itself", "symlink_to", "hardlink_to"])
def test_a_file_of_another_kind_is_never_replaced(tmp_path, content, through):
    path = name = tmp_path / "file"
    path.write_bytes(FILES[content])
    if through != "itself":
        getattr(name := tmp_path / "link", through)(path)
    with pytest.raises(InputError, match=f"it holds {content}, not a table of rows"):
        users_file(name, Kind.ROWS)


@pytest.mark.parametrize(
    ("name", "old"),
    [("a", b""), ("a", b"seed,verdict\n"), ("a", b'{"seed": "1", "won": true}'), ("a.csv", b"a,b")],
)
def test_a_file_of_the_same_kind_is_replaced_unless_it_is_an_input(tmp_path, name, old):
    (path := tmp_path / name).write_bytes(old)
    (link := tmp_path / "link").symlink_to(path)
    with pytest.raises(InputError, match="overwrite an input"):
        users_file(path, Kind.ROWS, [link])
    with users_file(path, Kind.ROWS) as file:
        file.write(b"new")
    assert path.read_bytes() == b"new"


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
