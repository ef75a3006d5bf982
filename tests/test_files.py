"""A file is written completely or not at all, and a bad output is refused before the work."""

import errno
import os
import sys

import pytest

from coat_core import InputError
from coat_core.cli import main
from coat_core.cli.output import check_output
from coat_core.files import check_writable, write_file


@pytest.fixture
def old(tmp_path):
    (path := tmp_path / "old.csv").write_text("old")
    return path


def test_a_failed_write_leaves_the_old_file_and_nothing_else(old, monkeypatch):
    def full_disk(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(InputError, match=r"old\.csv.*No space left"):
        write_file(old, "new")
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links, modes and pipes")
def test_links_modes_and_pipes_stay_what_they_are(old):
    old.chmod(0o600)
    (link := old.with_name("link.csv")).symlink_to(old)
    write_file(link, "é\r\n")
    assert link.is_symlink() and old.read_bytes() == "é\r\n".encode() and old.stat().st_mode & 0o777 == 0o600
    os.mkfifo(pipe := old.with_name("pipe"))
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_file(pipe, "through")
        assert reader.read() == b"through" and pipe.is_fifo()


@pytest.mark.parametrize(("name", "cause"), [("", "a folder"), ("no/x", "no folder"), ("x" * 300, "too long")])
def test_an_impossible_path_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)


def test_no_input_may_be_the_output(old, monkeypatch):
    with old.open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        for given in (str(old), ["gower", f"euclidean,{old}"], "-"):
            with pytest.raises(InputError, match="would be overwritten"):
                check_output(old, None, "x" * 300, given)
    check_output(old, None, "x" * 300, ["gower"])


def test_a_bad_output_is_refused_before_the_table_is_read(tmp_path, capsys):
    assert main(["predict", "absent.csv", "new.csv", "--target", "y", "--output", str(tmp_path / ("x" * 300))]) == 2
    assert "too long" in capsys.readouterr().err
