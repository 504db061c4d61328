import csv
import datetime
import io
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from crossfoot.core import InputError, csv_text, edit_table, parse_table, read_table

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


def test_a_workbook_reads_as_its_csv_would(tmp_path):
    book = Workbook()
    book.active.append(["Notes on the next sheet"])
    sheet = book.create_sheet()
    for row in (
        ["Export"],
        [None, "Title", "EAN", "Seen", "Price"],
        [],
        [None, " Crème ", 3017620422003.0, datetime.datetime(2024, 5, 2), 0.1 + 0.2],
        [None, "#NAME?", True, None, -2],
    ):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", required=["title"])
    assert table.position("ean") == 2
    assert list(table.rows) == [
        (4, ["", "Crème", "3017620422003", "2024-05-02", "0.3"]),
        (5, ["", "#NAME?", "TRUE", "", "-2"]),
    ]


def test_a_workbook_that_cannot_be_used_names_its_cause(tmp_path):
    path, book = tmp_path / "a.xlsx", Workbook()
    book.active["A1"] = "title"
    book.save(path)
    with pytest.raises(InputError, match="save it as CSV"):
        edit_table(path, required=["title"], append=[{"title": "a"}])
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        read_table(path, required=["title"])
    book.active["XFD1048576"] = "stray"
    book.save(path)
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        read_table(path, required=["title"])


def test_csv_keeps_numbers_as_numbers_and_formulas_as_text():
    row = [-3, Decimal("-1.50"), "-2.5", None, "=1+1", " @x", "-2+3", "+4470"]
    [_, cells] = csv.reader(io.StringIO(csv_text(list("abcdefgh"), [row])))
    assert cells == ["-3", "-1.50", "-2.5", "", "'=1+1", "' @x", "'-2+3", "'+4470"]


def test_csv_is_marked_as_utf_8_only_where_excel_needs_it():
    assert csv_text(["a"], [["e"]]) == "a\ne\n"
    assert csv_text(["a"], [["é"]]).encode() == "a\né\n".encode("utf-8-sig")


@given(st.lists(st.text("'=+-@1a é,;\"\n", min_size=1).map(str.strip).filter(bool)))
def test_a_drafted_sheet_comes_back_unchanged(texts):
    data = csv_text(["id", "text"], enumerate(texts)).encode()
    assert [text for _, (_, text) in parse_table(data, "", required=["id"]).rows] == texts


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_leaves_all_else_as_it_was_saved(tmp_path, encoding):
    path = tmp_path / "known.csv"
    saved = 'Café list\r\nLine;Note\r\n"a";kept\r\nb;"two\nlines"\r\nc;gone\r\n\r\n"d";x'
    path.write_bytes(saved.encode(encoding))
    edit_table(
        path,
        required=["line"],
        change={4: {"title": "=é;"}, 6: None},
        append=[{"line": "e", "Title": "f"}],
    )
    assert path.read_bytes() == (
        'Café list\r\nLine;Note;title\r\n"a";kept\r\n'
        'b;"two\nlines";"\'=é;"\r\n\r\n"d";x\r\ne;;f\r\n'
    ).encode(encoding)


def test_an_edit_makes_the_file_and_loses_no_letter_to_its_encoding(tmp_path):
    path = tmp_path / "known.csv"
    for line in ("a", "Łódź"):
        edit_table(path, required=["line"], append=[{"line": line}])
    assert path.read_bytes() == "line\na\nŁódź\n".encode("utf-8-sig")
    with pytest.raises(InputError, match="line 9: no row"):
        edit_table(path, required=["line"], change={9: None})
