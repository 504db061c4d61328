import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import Cause, InputError, ServiceError
from crossfoot.snapshots import Database, Snapshot, query_reviews, read_reviews
from support.reviews import execute, review, store_reviews, write_lines

ROWS = [
    review("h1", "holdout", "a; 1\nb", {"brand": "A", "price": None}, {"brand": ["B", "Bee"]}),
    review("t1", "teaching", "hello"),
]
LINES = [json.dumps(row) for row in ROWS]


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/reviews.sqlite"
    return request.getfixturevalue("postgres_url")


def read(tmp_path, text, name="d.jsonl"):
    (tmp_path / name).write_bytes(text.encode())
    return read_reviews(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.jsonl", "\ufeff" + "\r\n\r\n".join(LINES)),
        ("d.jsonl", "\n".join(LINES).replace('"holdout"', '"Holdout "').replace('"id"', '"ID"')),
        ("d.json", json.dumps(ROWS, indent=2)),
        (
            "d.csv",
            "Reviews, March\n\nPartition;ID;Conversation;Excerpt;brand;price\n"
            'holdout;h1;talk-h1;"a; 1\r\nb";A;\n;;;;B | Bee;?\n;;;;;\n'
            "TEACHING;t1;talk-t1;hello;;\n",
        ),
        (
            "d.csv",
            'id,conversation,partition,excerpt,items,note\nh1,talk-h1,holdout,"a; 1\nb","'
            + json.dumps(ROWS[0]["items"]).replace('"', '""')
            + '",x\nt1,talk-t1,teaching,hello,[],\n',
        ),
    ],
)
def test_files_as_people_save_them_hold_the_same_reviews(tmp_path, name, text):
    clean = read(tmp_path, "\n".join(LINES), "clean.jsonl")
    assert clean.holdouts[0].items == ({"brand": ("A",), "price": (None,)}, {"brand": ("B", "Bee")})
    assert read(tmp_path, text, name).fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": "h1"}, "also used at .*line 1"),
        ({"id": ""}, "'id'"),
        ({"partition": "CANARY"}, "teaching or holdout"),
        ({"excerpt": ["CANARY"]}, "'excerpt' must be text"),
        ({"excerpt": "CANARY" * 20_000}, "'excerpt' must have"),
        ({"items": {"a": "CANARY"}}, "list of objects"),
        ({"items": "CANARY"}, "not JSON"),
        ({"items": [{"a": {"b": "CANARY"}}]}, "'a' must be a value"),
        ({"items": [{"a": []}]}, "alternatives"),
        ({"items": [{}] * 301}, "more than 300"),
    ],
)
def test_a_bad_row_is_placed_but_not_quoted(tmp_path, change, message):
    with pytest.raises(InputError, match=f"d.jsonl, line 2.*{message}") as raised:
        read_reviews(write_lines(tmp_path / "d.jsonl", [ROWS[0], ROWS[1] | change]))
    assert "CANARY" not in str(raised.value)


@pytest.mark.parametrize("second", ["h1,k,holdout,other,B", ",k,holdout,other,B"])
def test_a_further_spreadsheet_row_cannot_bring_another_excerpt(tmp_path, second):
    with pytest.raises(InputError, match="line 3: 'excerpt' differs"):
        read(tmp_path, f"id,conversation,partition,excerpt,b\nh1,k,holdout,x,A\n{second}", "d.csv")


def test_a_spreadsheets_exponents_remarks_and_errors_are_not_taken_for_labels(tmp_path):
    sheet = "id,conversation,partition,excerpt,price,Remarks\nh1,k,holdout,x,{},seen"
    reviews = read(tmp_path, sheet.format("1.18E+05"), "d.csv")
    assert reviews.holdouts[0].items == ({"price": ("118000",)},)
    with pytest.raises(InputError, match="line 2: 'price' holds a formula's error"):
        read(tmp_path, sheet.format("#REF!"), "d.csv")


def test_a_pipe_is_refused_since_it_cannot_be_rechecked(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="regular file"):
        read_reviews(tmp_path / "pipe")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=5,
)
MUTATED = st.builds(lambda k, v: json.dumps(ROWS[0] | {k: v}), st.sampled_from([*ROWS[0]]), JSON)
SHEETS = st.text('ab,;"\n?| \0', max_size=30).map("id,conversation,partition,excerpt,a\n".__add__)


@given(MUTATED | SHEETS | JSON.map(json.dumps))
def test_any_file_is_read_or_refused(tmp_path, text):
    try:
        reviews = read(tmp_path, text, "data")
    except InputError as error:
        assert "data" in str(error)
    else:
        assert all(row.id and row.text for row in reviews.holdouts)


def test_a_file_may_be_saved_again_but_not_changed(tmp_path):
    path = write_lines(tmp_path / "d.jsonl", ROWS)
    reviews = read_reviews(path)
    write_lines(tmp_path / "copy", ROWS).replace(path)
    reviews.recheck(False)
    for change in (lambda: write_lines(path, ROWS[:1]), path.unlink):
        change()
        with pytest.raises(ServiceError) as raised:
            reviews.recheck(False)
        assert raised.value.cause is Cause.DATA_CHANGED


def test_only_an_active_administrators_reviews_are_eligible(url):
    others = [
        review(f"{partition}-{who}", partition, "x") | {"reviewed_by": who}
        for partition in ("holdout", "teaching")
        for who in ("gone", None)
    ]
    with Database(store_reviews(url, ROWS + others)) as database:
        reviews = query_reviews(database)
    assert [row.id for row in reviews.holdouts + reviews.teaching] == ["h1", "t1"]
    assert {row.id for row in reviews.ineligible_holdouts} == {"holdout-gone", "holdout-None"}
    assert reviews.holdouts[0].items[1] == {"brand": ("B", "Bee")}


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE administrators SET active = false",
        "UPDATE supplier_reviews SET excerpt = 'edited' WHERE id = 't1'",
        "UPDATE supplier_reviews SET items = '[]' WHERE id = 'h1'",
        "DROP TABLE supplier_reviews",
    ],
)
def test_a_recheck_notices_a_change(url, change):
    with Database(store_reviews(url, ROWS)) as database:
        reviews = query_reviews(database)
        execute(url, change)
        with pytest.raises(ServiceError) as raised:
            reviews.recheck(False)
    assert raised.value.cause is Cause.DATA_CHANGED


def test_rows_are_read_again_only_when_the_token_moves(url, monkeypatch):
    reads, rows = [], Snapshot.rows
    with Database(store_reviews(url, ROWS)) as database:
        reviews = query_reviews(database)
        monkeypatch.setattr(Snapshot, "rows", lambda *given: reads.append(1) or rows(*given))
        for _ in range(5):
            reviews.recheck(False)
        assert not reads
        execute(url, "INSERT INTO administrators VALUES ('new', true)")
        for _ in range(5):
            reviews.recheck(False)
    assert len(reads) == 1


def test_a_full_recheck_does_not_trust_the_users_token(url, tmp_path):
    (tmp_path / "q.sql").write_text("-- name: change_token\nSELECT 1 AS token")
    with Database(store_reviews(url, ROWS)) as database:
        reviews = query_reviews(database, tmp_path / "q.sql")
        execute(url, "UPDATE administrators SET active = false")
        reviews.recheck(False)
        with pytest.raises(ServiceError):
            reviews.recheck(True)


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT * FROM supplier_reviews", "column eligible"),
        ("SELECT nonesuch FROM supplier_reviews", "nonesuch"),
        ("SELECT *, 'no' AS eligible FROM supplier_reviews", "true or false"),
        ("DELETE FROM supplier_reviews RETURNING *", "failed"),
        ("SELECT CAST(excerpt AS json) -> excerpt FROM supplier_reviews", "yourself|must select"),
    ],
)
def test_a_bad_query_is_explained_without_data_and_writes_nothing(url, tmp_path, sql, message):
    (tmp_path / "q.sql").write_text(f"-- name: reviews\n{sql}")
    with Database(store_reviews(url, ROWS)) as database:
        with pytest.raises(InputError, match=message):
            query_reviews(database, tmp_path / "q.sql")
        assert len(query_reviews(database).holdouts) == 1
