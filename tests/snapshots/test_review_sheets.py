import json
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from crossfoot.core import InputError
from crossfoot.snapshots import DraftedExcerpt, draft_sheet, read_reviews, set_item_labels
from support.reviews import review, write_lines

HEADER = "id,conversation,partition,excerpt,colour"


def saved(tmp_path, *lines, name="d.csv"):
    (tmp_path / name).write_text("\n".join(lines) + "\n")
    return tmp_path / name


def ids(rows):
    return [row.id for row in rows]


def test_cells_as_people_type_them_are_labels(tmp_path):
    path = saved(
        tmp_path, f"{HEADER},Reviewed by,Checked on", "h,17.0,holdout,x,navy|blue| n/a,Al,1"
    )
    [row] = read_reviews(path).holdouts
    assert (row.conversation, row.items) == ("17", ({"colour": ("navy", "blue", None)},))


def test_an_excerpt_that_a_spreadsheet_took_for_a_formula_is_refused(tmp_path):
    with pytest.raises(InputError, match="line 2: 'excerpt' holds a formula's error"):
        read_reviews(saved(tmp_path, HEADER, "h,k,holdout,#NAME?,red"))


def test_a_workbook_holds_the_same_reviews(tmp_path):
    book = openpyxl.Workbook()
    for line in ([*HEADER.split(","), "price"], [1, 17.0, "holdout", "a\nb", "red", 118000.0]):
        book.active.append(line)
    book.save(tmp_path / "d.xlsx")
    clean = saved(tmp_path, f"{HEADER},price", '1,17,holdout,"a\nb",red,118000')
    assert read_reviews(tmp_path / "d.xlsx").fingerprint == read_reviews(clean).fingerprint


def test_a_row_is_pending_until_each_of_its_items_is_marked(tmp_path):
    lines = [
        "a,k,teaching,one,red,",
        "b,k,holdout,two,red,x",
        "b,,,,blue,",
        "c,k,holdout,3,red,Yes",
    ]
    reviews = read_reviews(saved(tmp_path, f"{HEADER},Reviewed", *lines, ",,,,blue,"))
    assert (ids(reviews.teaching), ids(reviews.unlabelled_holdouts)) == ([], ["a", "b"])
    assert [len(row.items) for row in reviews.every_holdout] == [2, 0, 0]
    with pytest.raises(InputError, match="line 2: 'reviewed' must be"):
        read_reviews(saved(tmp_path, f"{HEADER},reviewed", "a,k,,one,red,not yet"))


def test_null_items_make_a_holdout_unlabelled_and_a_teaching_row_an_error(tmp_path):
    row = review("h", "holdout", "x") | {"items": None}
    assert ids(read_reviews(write_lines(tmp_path / "d.jsonl", [row])).unlabelled_holdouts) == ["h"]
    with pytest.raises(InputError, match="'items' must be a list"):
        read_reviews(write_lines(tmp_path / "d.jsonl", [row | {"partition": "teaching"}]))


def test_a_blank_partition_keeps_each_conversation_on_one_side_however_rows_are_added(tmp_path):
    lines = [f"r{n},k{n % 40},,text {n},red" for n in range(120)]
    sides = []
    for some in (lines, lines[:40][::-1]):
        reviews = read_reviews(saved(tmp_path, HEADER, *some))
        sides.append(
            [{r.conversation for r in part} for part in (reviews.teaching, reviews.holdouts)]
        )
    teaching, holdouts = sides[0]
    assert sides[0] == sides[1]
    assert teaching.isdisjoint(holdouts) and 10 < len(teaching) < 30


def test_a_suggestion_comes_back_as_the_text_that_it_was(tmp_path):
    values = {"a": "x|y", "b": "=1+1", "c": -5, "d": False}
    draft = DraftedExcerpt(id="m", conversation="+92", text="- hi", suggestions=[(values, "")])
    path = saved(tmp_path, draft_sheet([draft], "abcde").replace(",,,", ",holdout,yes,", 1))
    [row] = read_reviews(path).holdouts
    assert (row.conversation, row.text) == ("+92", "- hi")
    assert row.items == ({name: (str(value),) for name, value in values.items()} | {"e": (None,)},)


FILES = {
    "lines.jsonl": [
        '{"id":"a", "conversation":"k", "partition":"holdout", "excerpt":"é","items":null,"by":1}',
        '{"id":"b",   "conversation":"j", "partition":"teaching", "excerpt":"y", "items":[]}',
    ],
    "array.json": [
        json.dumps([review("a", "", "é") | {"items": None}, review("b", "teaching", "y")])
    ],
    "items.csv": [
        "id,conversation,partition,excerpt,items,by",
        "a,k,holdout,é,,1",
        "b,j,teaching,y,[],",
    ],
    "drafted.csv": [
        "id;conversation;partition;reviewed;excerpt;Colour;notes",
        "a;k;;;é;red;mine",
        "b;j;teaching;x;y;;",
    ],
}


@pytest.mark.parametrize("name", FILES)
def test_labels_are_set_changed_and_undone_and_no_other_row_moves(tmp_path, name):
    path = saved(tmp_path, *FILES[name], name=name)
    other = read_reviews(path).teaching
    two = [{"Colour": ["navy", "blue"], "size": "L"}, {"Colour": None, "size": "M"}]
    labels = ({"Colour": ("navy", "blue"), "size": ("L",)}, {"Colour": (None,), "size": ("M",)})
    assert set_item_labels(path, "a", two) is None
    assert read_reviews(path).holdouts[0].items == labels
    assert set_item_labels(path, "a", []) == labels
    assert read_reviews(path).holdouts[0].items == ()
    assert set_item_labels(path, "a", None) == ()
    assert ids(read_reviews(path).unlabelled_holdouts) == ["a"]
    assert read_reviews(path).teaching == other
    assert ("mine" in path.read_text()) == (name == "drafted.csv")


def test_a_new_column_leaves_the_other_rows_labelled_as_they_were(tmp_path):
    path = saved(tmp_path, HEADER, "a,k,holdout,x,red", "b,j,holdout,y,blue")
    before = read_reviews(path).holdouts[1]
    set_item_labels(path, "a", [{"colour": "red", "size": "L"}])
    set_item_labels(path, "a", None)
    assert read_reviews(path).holdouts == (before,)


def test_answers_given_at_once_are_all_kept_and_a_bad_one_changes_nothing(tmp_path):
    rows = [review(f"h{n}", "holdout", "x") | {"items": None} for n in range(12)]
    path = write_lines(tmp_path / "d.jsonl", rows)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda row: set_item_labels(path, row["id"], [{"a": 1}]), rows))
    for name, items in (("h0", [{"a": {}}]), ("nobody", [])):
        with pytest.raises(InputError):
            set_item_labels(path, name, items)
    assert [row.items for row in read_reviews(path).holdouts] == [({"a": (1,)},)] * 12
