import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import attrs
import openpyxl
import pytest

from crossfoot.core import InputError
from crossfoot.receipts.comparison.case_file import (
    LineCase,
    LineLabel,
    add_cases,
    read_case_file,
    set_label,
)

URL = "https://grocer.example/p/1"
HEAD = "id,receipt_item,expected_product_url,expected_family,not_in_catalogue,reviewed"
LABELS = [
    LineLabel(
        expected_product_url=(URL,), expected_product_name="=Rye; Bread", corrected_line="RYE"
    ),
    LineLabel(expected_product_url=(URL, f"{URL}?size=1,2")),
    LineLabel(expected_family="Rye Bread", corrected_shop="Épicerie"),
    LineLabel(expect_review=True),
    LineLabel(not_in_catalogue=True),
    LineLabel(cannot_tell=True),
]


def sheet(*rows, head=HEAD):
    Path("cases.csv").write_text("\n".join([head, *rows]))
    return read_case_file(Path("cases.csv")).cases


@pytest.fixture(params=["cases.json", "cases.csv"])
def drafted(request):
    path = Path(request.param)
    suggested = {"expected_product_url": (URL,), "reviewed": False}
    add_cases(path, [LineCase(id=f"c{n}", receipt_item="RYE BRD", **suggested) for n in range(8)])
    return path


def test_a_suggestion_is_no_label_until_a_person_marks_its_row():
    cases = sheet(f"a,RYE,{URL},,,", f"b,RYE,{URL},,,X", f"c,RYE,{URL},,TRUE,yes")
    assert [case.expected_product_url for case in cases] == [(), (URL,), ()]
    assert [case.not_in_catalogue for case in cases] == [False, False, True]


def test_a_sheet_without_the_column_is_all_reviewed_and_stays_so():
    sheet(f"a;RYE;{URL};mine", head="ID;Receipt item;Expected product URL;Note")
    add_cases(Path("cases.csv"), [LineCase(id="b", receipt_item="OAT", reviewed=False)])
    old, new = read_case_file(Path("cases.csv")).cases
    assert (old.expected_product_url, new.reviewed) == ((URL,), False)
    assert Path("cases.csv").read_text().splitlines()[1].startswith(f"a;RYE;{URL};mine;yes")


def test_a_workbook_gives_the_same_cases():
    expected = sheet(f"7,RYE,{URL},,,yes", "8,OAT,,Oat Milk,,yes")
    book = openpyxl.Workbook()
    book.active.append(HEAD.split(","))
    book.active.append([7, "RYE", URL, None, False, True])
    book.active.append([8, "OAT", None, "Oat Milk", None, 1])
    book.save("cases.xlsx")
    assert read_case_file(Path("cases.xlsx")).cases == expected


@pytest.mark.parametrize(
    ("row", "head", "words"),
    [
        ("a,RYE,,,,maybe", HEAD, "line 2: reviewed must be yes or empty"),
        (f"a,RYE,{URL},Rye,,yes", HEAD, "both a product and a family"),
        (",RYE,,,,", HEAD, "line 2: this row has no id"),
        (f"a,RYE,{URL}", "id,receipt_item,expected_url", "the column 'expected_url'"),
        ("a,RYE,", "id,receipt_item,reviewd", "the column 'reviewd'"),
    ],
)
def test_an_unclear_sheet_is_refused(row, head, words):
    with pytest.raises(InputError, match=words):
        sheet(row, head=head)


@pytest.mark.parametrize("label", LABELS)
def test_a_label_is_saved_and_can_be_undone(drafted, label):
    old = set_label(drafted, "c1", label)
    first, second, *_ = read_case_file(drafted).cases
    assert first.expected_product_url == ()
    assert attrs.asdict(label).items() <= attrs.asdict(second).items()
    assert set_label(drafted, "c1", old) == label
    assert not read_case_file(drafted).cases[1].reviewed


def test_two_writers_lose_nothing(drafted):
    with ThreadPoolExecutor(8) as pool:
        old = list(pool.map(lambda n: set_label(drafted, f"c{n}", LABELS[3]), range(8)))
    assert all(case.expect_review for case in read_case_file(drafted).cases)
    with pytest.raises(InputError, match="labelled meanwhile"):
        set_label(drafted, "c0", LABELS[4], replacing=old[0])


def test_the_user_s_own_keys_and_columns_are_kept():
    entry = {"ID": 1, "receipt_item": "RYE", "Expected_Product_URL": URL, "note": "mine"}
    Path("cases.json").write_text(json.dumps({"reference_note": "n", "Cases": [entry]}))
    set_label(Path("cases.json"), "1", LineLabel(expected_family="Rye"))
    changed = entry | {"Expected_Product_URL": None, "expected_family": "Rye"}
    assert json.loads(Path("cases.json").read_text()) == {"reference_note": "n", "Cases": [changed]}
    sheet("a,RYE,mine", head="id,receipt_item,note")
    set_label(Path("cases.csv"), "a", LineLabel(cannot_tell=True))
    [row] = csv.DictReader(Path("cases.csv").read_text().splitlines())
    assert row == {"id": "a", "receipt_item": "RYE", "note": "mine", "cannot_tell": "yes"}
