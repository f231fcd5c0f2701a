"""The one writer of files."""

import errno
import os
import stat

import pytest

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
