import csv
import errno
import io
import os
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import (
    Cause,
    InputError,
    Journal,
    parse_table,
    printable,
    read_text,
    write_private,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_is_the_same_however_windows_saved_it(tmp_path, encoding):
    (tmp_path / "a").write_bytes("Crème\r\nbrûlée\r\n".encode(encoding))
    assert read_text(tmp_path / "a") == "Crème\nbrûlée\n"


def test_an_unmarked_legacy_encoding_is_not_guessed(tmp_path):
    (tmp_path / "a").write_bytes("fine\nCrème".encode("cp1252"))
    with pytest.raises(InputError, match="line 2: the encoding is not UTF-8"):
        read_text(tmp_path / "a")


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
    assert modes == {"a": 0o700, "b": 0o700, "c": 0o700, "report": 0o600, "calls": 0o600}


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


cells = st.text('ab,;\t|"\n é', min_size=1, max_size=6).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(cells, cells)), st.sampled_from(",;\t|"), st.booleans())
def test_a_table_reads_back_as_written(rows, separator, titled):
    file = io.StringIO()
    file.write("Export, 2 May\n\n" * titled)
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows(
        [("Title", " URL "), ("", ""), *rows]
    )
    table = parse_table(file.getvalue(), "a file", required=["url", "title"])
    assert table.position("url") == 1
    assert [tuple(row) for _, row in table.rows] == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,link\na,b", "no header row"),
        ("title,url,URL\n", "two columns are 'url'"),
        ("title,url\na,b\nSalt, fine,c", "line 3: more cells"),
        ('title,url\n"a,b\nc,d', "line 2: broken quotes"),
    ],
)
def test_an_ambiguous_table_names_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        list(parse_table(text, "a file", required=["title", "url"]).rows)


def test_text_cannot_steer_a_terminal():
    assert printable("a\x1b[2J\nb\u202e é") == "a\ufffd[2J b\ufffd é"
