import sqlite3
import stat
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import attrs
import psycopg
import pytest

from crossfoot.core import InputError
from crossfoot.snapshots import EvidenceStore, ItemSelector, StoredItem, find_copies, load_evidence
from support.postgres import copy_evidence
from support.receipts import fake_pass, fake_receipt, store

PRICES = {"CHOC MILK": "3.10", "MILK": "2.50", "Rye Brd": "4.00"}
FILE = Path("evidence.sqlite")


def load(url, *names, filename="a.pdf", **options):
    [evidence] = load_evidence(
        url, [ItemSelector(receipt_filename=filename, names=names)], **options
    )
    return evidence


def test_both_engines_give_the_same_evidence_and_are_left_closed(postgres_url):
    url = store(FILE, fake_receipt(PRICES))
    before = FILE.read_bytes()
    copy_evidence(FILE, postgres_url)
    evidence = load(postgres_url, "rye brd.", filename="A.PDF")
    assert evidence == load(url, "Rye Brd")
    assert (evidence.line_total, evidence.line_check, evidence.receipt_check) == (
        "4",
        "pass",
        "pass",
    )
    assert FILE.read_bytes() == before
    with psycopg.connect(postgres_url) as other:
        query = "SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction'"
        assert other.execute(query).fetchone() == (0,)


def test_readings_are_every_pass_s_text_for_that_line_alone():
    passes = [fake_pass("CHOC MILK 3.10", "MILK 2.50")]
    passes += [fake_pass("CHOC MILK 3.10", f"M1LK 2.5{n}") for n in range(9)]
    readings = load(store(FILE, fake_receipt(PRICES, passes=tuple(passes))), "MILK").readings
    assert [reading.text for reading in readings[:2]] == ["MILK 2.50", "M1LK 2.50"]
    assert len({reading.id for reading in readings}) == 10


def test_a_label_is_never_made_into_a_reading():
    url = store(FILE, fake_receipt(PRICES, passes=(fake_pass("CHOC MILK 3.10"),)))
    assert load(url, "MILK", "Whole Milk").readings == ()


def test_only_the_latest_ocr_run_counts():
    url = store(FILE, fake_receipt(PRICES))
    with closing(sqlite3.connect(FILE, isolation_level=None)) as writer:
        writer.execute("INSERT INTO receipt_ocr_runs VALUES (2, 1, 'page 2 failed')")
    evidence = load(url, "MILK")
    assert (evidence.readings, evidence.artifact_error) == ((), "page 2 failed")


@pytest.mark.parametrize(
    ("changes", "result"),
    [
        ({"total": Decimal("9.61")}, "pass"),
        ({"total": Decimal("9.62")}, "fail"),
        ({"taxes": Decimal(1), "total": Decimal("10.60")}, "pass"),
        ({"subtotal": Decimal(8)}, "fail"),
        ({"total": None}, "not_checkable"),
        ({"taxes": None, "total": Decimal(10)}, "not_checkable"),
        ({"items": (StoredItem(name="MILK"),)}, "not_checkable"),
    ],
)
def test_the_receipt_s_parts_are_checked_against_its_total(changes, result):
    assert fake_receipt(PRICES, **changes).check() == result


def test_a_line_is_checked_only_with_all_three_numbers():
    item = StoredItem(name="a", quantity=Decimal(3), unit_cost=Decimal(2), line_total=Decimal(7))
    assert item.check() == "fail"
    assert attrs.evolve(item, quantity=None).check() == "not_checkable"


def test_a_case_must_match_exactly_one_item():
    url = store(FILE, fake_receipt(PRICES))
    with pytest.raises(InputError, match="Its items are: CHOC MILK, MILK, Rye Brd"):
        load(url, "EGGS")
    with pytest.raises(InputError, match="no such receipt"):
        load(url, "MILK", filename="b.pdf")
    with pytest.raises(InputError, match="Several different items"):
        load(url, "MILK", "Rye Brd")


def test_own_queries_replace_the_defaults_by_name():
    url = store(FILE, fake_receipt(PRICES))
    queries = Path("own.sql")
    queries.write_text(
        "-- Name: Items\nSELECT lower(item_name) AS item_name, NULL AS quantity, unit_cost,"
        " line_total, 'Accepted Product' AS product FROM expense_items"
    )
    evidence = load(url, "MILK", queries=queries)
    assert (evidence.name, evidence.line_check) == ("milk", "not_checkable")
    assert "Accepted" not in repr(evidence)
    queries.write_text("-- name: itemz\nSELECT 1")
    with pytest.raises(InputError, match="'itemz' is none of the queries"):
        load(url, "MILK", queries=queries)


def test_the_store_is_private_and_adds_a_file_once():
    receipt = fake_receipt(PRICES, source_sha256="ab")
    with EvidenceStore(FILE) as evidence:
        assert [evidence.add(receipt), evidence.add(receipt)] == [True, False]
    assert stat.S_IMODE(FILE.stat().st_mode) == 0o600


def test_the_store_leaves_another_program_s_database_alone():
    with closing(sqlite3.connect(FILE, isolation_level=None)) as other:
        other.execute("CREATE TABLE theirs (n)")
    before = FILE.read_bytes()
    with pytest.raises(InputError, match="not made by ingest"):
        EvidenceStore(FILE)
    assert FILE.read_bytes() == before


def scanned(name, *lines, prices=PRICES, **changes):
    rows = [*lines, *(f"{item}  {price}" for item, price in prices.items())]
    sources = {"filename": name, "source_reference": name, "source_sha256": name}
    return fake_receipt(prices, passes=(fake_pass(*rows),), **sources | changes)


@pytest.mark.parametrize(
    ("lines", "changes", "is_a_copy"),
    [
        (["Tel 555-0108", "10:42 Trans 17"], {}, True),
        (
            ["10:42 Trans 17"],
            {"prices": {"CH0C MILK": "3.10", "MILK": "2.50", "Rye": "4.00"}},
            True,
        ),
        (["Tel 555-0100", "10:43 Trans 17"], {}, False),
        (["Tel 555-0100", "10:42 Trans 18"], {}, False),
        (["Tel 555-0100", "10:42 Trans 17"], {"prices": {"SOAP": "9.60"}}, False),
        (["Tel 555-0100"], {"merchant": "Another Shop"}, False),
        ([], {"passes": ()}, False),
    ],
)
def test_a_copy_may_be_misread_but_has_no_other_time_or_number(lines, changes, is_a_copy):
    first = scanned("a", "Tel 555-0100", "10:42 Trans 17")
    second = attrs.evolve(scanned("b", *lines, prices=changes.pop("prices", PRICES)), **changes)
    assert find_copies([first, second]) == ({1: 0} if is_a_copy else {})


def test_the_copy_that_adds_up_is_the_one_that_counts():
    misread = scanned("a", "10:42", subtotal=Decimal(1))
    assert find_copies([misread, scanned("b", "10:42"), scanned("c", "10:42")]) == {0: 1, 2: 1}
