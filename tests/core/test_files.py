import errno
import os
import stat
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import (
    Cause,
    InputError,
    Journal,
    decode_text,
    printable,
    read_table,
    read_text,
    replace_file,
    write_private,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["£", "£5", "é", "Crème\nbrûlée\n", "€€ ½ ¼ § ™", "x" * 9000 + "é"]
)
def test_text_is_the_same_however_windows_saved_it(tmp_path, encoding, text):
    (tmp_path / "a").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(tmp_path / "a") == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_no_utf_8_is_taken_for_windows_1252(text):
    assert decode_text(f"a{text}".encode()) == f"a{text}"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n\0", "a PNG image"),
        (b"%PDF-1.7\n", "a PDF"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"RIFF\0\x01\x02", "not text"),
    ],
)
def test_what_is_not_text_is_named(tmp_path, data, cause):
    (tmp_path / "a.csv").write_bytes(data)
    for read in (read_text, lambda path: read_table(path, required=["title"])):
        with pytest.raises(InputError, match=f"a.csv: it is {cause}"):
            read(tmp_path / "a.csv")


def test_a_file_in_two_encodings_is_not_garbled():
    with pytest.raises(InputError, match="line 2 is UTF-8, but the rest is not"):
        decode_text("title\nCrème\n".encode() + "Café".encode("cp1252"))


def test_an_endless_file_is_refused(tmp_path):
    (tmp_path / "a").symlink_to("/dev/zero")
    with pytest.raises(InputError, match="larger than the limit"):
        read_text(tmp_path / "a", limit=1000)


def test_files_and_new_folders_are_private_whatever_the_umask(tmp_path):
    before = os.umask(0)
    try:
        write_private(tmp_path / "a/b/report", "text")
        Journal(tmp_path / "c/calls").put("key", 1)
    finally:
        os.umask(before)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes == dict.fromkeys("abc", 0o700) | dict.fromkeys(
        ("report", "calls", ".gitignore"), 0o600
    )


def test_git_ignores_the_private_folders_that_we_make_and_no_others(tmp_path):
    (tmp_path / "theirs").mkdir()
    write_private(tmp_path / "theirs/cases.json", "{}")
    write_private(tmp_path / "theirs/runs/1/report.json", "{}")
    write_private(tmp_path / "fixtures/a.json", "{}", for_git=True)
    subprocess.run(["git", "init", "-q"], check=True)
    seen = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"], text=True)
    assert seen.split() == ["fixtures/a.json", "theirs/cases.json"]


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o664)
    (tmp_path / "link").symlink_to("real")
    replace_file(tmp_path / "link", "new")
    assert (tmp_path / "real").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "real").stat().st_mode) == 0o664


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path):
    def pieces():
        yield "half"
        raise OSError(errno.ENOSPC, "No space left on device")

    write_private(tmp_path / "report", "whole")
    with pytest.raises(InputError, match="No space") as raised:
        write_private(tmp_path / "report", pieces())
    assert raised.value.cause is Cause.UNWRITABLE
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"report": "whole"}


def test_a_journal_survives_a_torn_entry(tmp_path):
    path = tmp_path / "calls"
    Journal(path).put("kept", "é\u2028")
    Journal(path).put("torn", "b")
    path.write_bytes(path.read_bytes()[:-4])
    Journal(path).put("later", "c")
    assert [Journal(path).get(key) for key in ("kept", "torn", "later")] == ["é\u2028", None, "c"]


def test_a_journal_of_another_format_is_refused(tmp_path):
    (tmp_path / "calls").write_text('{"format": 2, "key": "a", "value": 1}')
    with pytest.raises(InputError, match="format 1"):
        Journal(tmp_path / "calls")


def test_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\nb\u202e é") == "a\ufffd[2J b\ufffd é"
