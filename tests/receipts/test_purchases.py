import csv
import json
import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.documents import text_png
from crossfoot.receipts.archive import Archive, ArchivedReceipt, open_archive
from crossfoot.receipts.comparison.case_file import read_case_file
from crossfoot.receipts.purchases import list_purchases
from crossfoot.receipts.scans import ScanFolder
from crossfoot.snapshots import ItemSelector, StoredItem, load_evidence
from support.cli import ROOT, run_cli
from support.receipts import fake_receipt, save_pdf, till_slip
from support.shop import fake_answer

FORMAT_1 = ROOT / "tests/stored/evidence-format-1.sqlite"
RYE = "https://acme.example/p/1"
CATALOG = f"title,url\nRye Bread,{RYE}\nOat Milk,https://acme.example/p/2\n"
BASKET = ("RYE BREAD  4.00", "OAT MILK  2.50")


@pytest.fixture(autouse=True)
def catalog():
    Path(".receipt-test").mkdir()
    Path(".receipt-test/catalog.csv").write_text(CATALOG)


def purchases(source, *options, **settings):
    return run_cli("receipts", "purchases", source, *options, **settings)


def column(source, *names):
    rows = purchases(source, "--json").json
    return [row[names[0]] if len(names) == 1 else tuple(row[n] for n in names) for row in rows]


def ingest(*folders):
    for folder in folders:
        assert run_cli("receipts", "ingest", folder).status == 0


def test_a_folder_and_its_evidence_file_give_the_same_rows():
    save_pdf("in/a.pdf", till_slip(*BASKET, "XYZZY  1.00"))
    rows = purchases("in", "--json").json
    assert rows[0].items() >= {
        *[("file", "a.pdf"), ("date", "2026-03-14"), ("shop", "ACME"), ("line", "RYE BREAD")],
        *[("quantity", "1"), ("total", "4.00"), ("currency", "USD"), ("status", "product")],
        *[("name", "Rye Bread"), ("url", RYE)],
    }
    assert (rows[2]["status"], rows[2]["name"], rows[2]["url"]) == ("review", None, None)
    assert sorted(path.name for path in Path().iterdir()) == [".receipt-test", "in"]
    ingest("in")
    assert purchases("evidence.sqlite", "--json").json == rows
    assert purchases("sqlite:///evidence.sqlite", "--json").json == rows


def test_a_confirmed_line_needs_no_review():
    save_pdf("in/a.pdf", till_slip("XYZZY  1.00"))
    Path("known.csv").write_text(f"line,title,url\nXYZZY,Rye Bread,{RYE}\n")
    [row] = purchases("in", "--known", "known.csv", "--json").json
    assert row["name"] == "Rye Bread"


def test_discounts_fees_and_tax_leave_the_totals_true():
    rows = ("RYE BREAD  4.00", "COUPON  -1.00", "OAT MILK  2.50", "DEPOSIT  0.10")
    rows += ("PLUMS  9.00", "PLUMS  -9.00")
    save_pdf("in/a.pdf", till_slip(*rows, tax="0.45"))
    assert column("in", "line", "total", "discount", "paid") == [
        ("RYE BREAD", "3.00", "1.00", "3.30"),
        ("OAT MILK", "2.50", "0.00", "2.75"),
        ("PLUMS", "0.00", "9.00", "0.00"),
    ]


NAMES = st.sampled_from(["RYE", "PLUMS", "COUPON", "DEPOSIT"])
AMOUNTS = st.integers(-999, 999).map(lambda cents: Decimal(cents).scaleb(-2))


@settings(max_examples=100)
@given(st.lists(st.tuples(NAMES, AMOUNTS), max_size=8), AMOUNTS)
def test_what_is_paid_adds_up_to_the_receipt(lines, tax):
    items = [StoredItem(name=name, line_total=price) for name, price in lines]
    items.insert(0, StoredItem(name="OATS", line_total=Decimal(1)))
    stored = fake_receipt({}, items=tuple(items), taxes=tax, subtotal=None)
    receipt = ArchivedReceipt(stored=stored, lines=tuple(item.name for item in items))
    paid = [purchase.paid for purchase in list_purchases(Archive(receipts=(receipt,)))]
    assert sum(paid) == sum(item.line_total for item in items) + tax


def test_the_table_totals_each_month_and_currency_as_the_receipts_do():
    save_pdf("in/a.pdf", till_slip(*BASKET, tax="0.50"))
    save_pdf("in/b.pdf", till_slip("RYE BREAD  4.00", when="03/20/26 09:00am", total="3.00"))
    save_pdf("in/c.pdf", ["Acme Markt", "2026-03-15", "ROGGENBROT  3,20", "Total EUR  3,20"])
    result = purchases("in")
    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert {"2026-03, USD 10.00", "2026-03, EUR 3.20", "Not itemised -1.00"} <= set(lines)
    assert "Tax, fees and other discounts 0.50" in lines
    assert "b.pdf: its items do not add up" in result.stderr


def test_a_receipt_s_text_is_no_formula_in_the_csv():
    save_pdf("in/=a.pdf", till_slip(*BASKET))
    result = purchases("in", "--csv")
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [(row["file"], row["total"]) for row in rows] == [
        ("'=a.pdf", "4.00"),
        ("'=a.pdf", "2.50"),
    ]
    assert "catalogue .receipt-test/catalog.csv" in result.stderr


def test_a_renamed_or_rescanned_receipt_counts_once():
    save_pdf("in/a.pdf", till_slip(*BASKET))
    shutil.copy("in/a.pdf", "in/a copy.pdf")
    Path("in/photo.png").write_bytes(text_png(till_slip(*BASKET)))
    result = purchases("in", "--json")
    assert [row["file"] for row in result.json] == ["a.pdf", "a.pdf"]
    assert "a copy.pdf: counted once, as a.pdf" in result.stderr
    assert "photo.png: counted once, as a.pdf" in result.stderr


@pytest.mark.parametrize(
    "other", [{"when": "03/14/26 07:13pm"}, {"when": "03/15/26 07:12pm"}, {"number": "18"}]
)
def test_two_purchases_that_look_alike_count_twice(other):
    save_pdf("in/a.pdf", till_slip(*BASKET))
    save_pdf("in/b.pdf", till_slip(*BASKET, **other))
    assert column("in", "file") == ["a.pdf", "a.pdf", "b.pdf", "b.pdf"]


def test_two_folders_with_one_filename_lose_neither():
    save_pdf("in/march/scan001.pdf", till_slip("RYE BREAD  4.00"))
    save_pdf("in/april/scan001.pdf", till_slip("OAT MILK  2.50", when="04/20/26 10:00am"))
    ingest("in/march", "in/april", "in/march", "in")
    assert column("evidence.sqlite", "file") == ["scan001.pdf", "april/scan001.pdf"]
    run_cli("receipts", "cases")
    cases = read_case_file(Path(".receipt-test/cases.json")).cases
    wanted = [ItemSelector(receipt_filename=c.receipt_filename, names=c.spellings) for c in cases]
    scans = ScanFolder(Path("in"))
    assert [
        scans.read(item.source_reference, item.source_sha256)
        for item in load_evidence("sqlite:///evidence.sqlite", wanted)
    ] == [Path(f"in/{month}/scan001.pdf").read_bytes() for month in ("march", "april")]


def test_a_file_that_was_saved_again_keeps_its_name():
    save_pdf("in/a.pdf", till_slip(*BASKET))
    ingest("in")
    Path("in/a.pdf").write_bytes(Path("in/a.pdf").read_bytes() + b"\n% saved again\n")
    ingest("in")
    [first, _] = list_purchases(open_archive("evidence.sqlite"))
    assert first.file == "a.pdf"
    assert ScanFolder(Path("in")).read("a.pdf", first.evidence.source_sha256)


def test_no_file_vanishes_silently():
    save_pdf("in/a.pdf", till_slip(*BASKET))
    save_pdf("in/letter.pdf", ["Dear customer"])
    Path("in/mail.txt").write_text("\n".join(till_slip("PLUMS  1.00", when="03/15/26")))
    for name in ("broken.jpg", "notes.txt", "list.docx"):
        Path("in", name).write_text("milk")
    result = purchases("in", "--json")
    assert {row["file"] for row in result.json} == {"a.pdf", "mail.txt"}
    assert all(n in result.stderr for n in ("letter.pdf", "broken.jpg", "notes.txt", "list.docx"))


def test_a_shop_s_other_receipts_or_the_locale_settle_a_date():
    save_pdf("in/a.pdf", ["Acme", "03/04/2026", "PLUMS  1.00", "TOTAL  1.00"])
    assert "ambiguous_date" in column("in", "reasons")[0]
    assert purchases("in", "--json", "--locale", "en-US").json[0]["date"] == "2026-03-04"
    save_pdf("in/b.pdf", ["Acme", "03/25/2026", "PLUMS  2.00", "TOTAL  2.00"])
    ingest("in")
    assert column("evidence.sqlite", "date") == ["2026-03-04", "2026-03-25"]


def test_the_catalogue_wins_over_a_web_provider_unless_asked():
    save_pdf("in/a.pdf", till_slip(*BASKET))
    web = {"SEARXNG_URL": "http://me:canary@search.invalid"}
    assert "Search: the catalogue" in purchases("in", **web).stdout
    Path("empty").mkdir()
    result = purchases("empty", "--search", "web", "--csv", **web)
    assert "Search: SearXNG at search.invalid. Receipt lines are sent to the web." in result.stderr
    assert "canary" not in result.stderr


def test_a_model_is_asked_once_about_a_line_that_recurs(fake_ollama):
    save_pdf("in/a.pdf", till_slip("XYZZY  1.00"))
    options = ("--model", next(iter(fake_ollama.models)), "--json")
    purchases("in", *options, OLLAMA_HOST=fake_ollama.host)
    calls = len(fake_ollama.chats)
    save_pdf("in/b.pdf", till_slip("XYZZY  2.00", when="03/15/26"))
    assert len(purchases("in", *options, OLLAMA_HOST=fake_ollama.host).json) == 2
    assert len(fake_ollama.chats) == 2 * calls > 0


STORED_ROWS = [
    ("2026-03-14", "ACME", "PLUMS", "3.00"),
    ("2026-03-14", "ACME", "RYE BRD", "4.00"),
    ("2026-04-02", "ACME", "OAT MILK", "2.50"),
    ("2026-04-02", "ACME", "RYE BRD", "4.00"),
]


def test_a_format_1_file_is_read_whole_and_unchanged():
    shutil.copy(FORMAT_1, "evidence.sqlite")
    assert column("evidence.sqlite", "date", "shop", "line", "total") == STORED_ROWS
    run_cli("receipts", "cases")
    cases = read_case_file(Path(".receipt-test/cases.json")).cases
    wanted = [ItemSelector(receipt_filename=c.receipt_filename, names=c.spellings) for c in cases]
    found = load_evidence("sqlite:///evidence.sqlite", wanted)
    assert [item.name for item in found] == ["WT PLUMS", "RYE BRD", "OAT MILK"]
    assert found[0].source_sha256 == found[1].source_sha256 != found[2].source_sha256
    assert Path("evidence.sqlite").read_bytes() == FORMAT_1.read_bytes()


def test_ingest_migrates_a_format_1_file():
    shutil.copy(FORMAT_1, "evidence.sqlite")
    save_pdf("in/a.pdf", till_slip("KALE  1.00", when="05/30/26 10:00am"))
    ingest("in")
    rows = column("evidence.sqlite", "date", "shop", "line", "total")
    assert rows == [*STORED_ROWS, ("2026-05-30", "ACME", "KALE", "1.00")]
    with closing(sqlite3.connect("evidence.sqlite")) as database:
        stored = database.execute("SELECT purchase_date, currency FROM expenses").fetchall()
    assert stored == [(None, None), (None, None), ("2026-05-30", "USD")]


def test_a_drafted_sheet_comes_back_as_labels():
    save_pdf("in/a.pdf", till_slip(*BASKET))
    assert run_cli("receipts", "cases", "in", "--output", "cases.csv").status == 0
    assert run_cli("receipts", "cases", "in", "--csv").stdout == Path("cases.csv").read_text()
    assert not any(case.expected_product_url for case in read_case_file(Path("cases.csv")).cases)
    Path("cases.csv").write_text(Path("cases.csv").read_text().replace("BREAD,,", "BREAD,x,"))
    rye, oat = read_case_file(Path("cases.csv")).cases
    assert (rye.expected_product_url, oat.expected_product_url) == ((RYE,), ())


@pytest.mark.parametrize("name", ["cases.json", "cases.csv"])
def test_new_receipts_merge_into_a_labelled_file(name):
    entry = {"id": "mine", "receipt_filename": "a.pdf", "receipt_item": "rye bread", "note": "ok"}
    entry["expected_product_url"] = RYE
    Path("cases.json").write_text(json.dumps({"cases": [entry]}))
    Path("cases.csv").write_text(f"{';'.join(entry)}\r\n{';'.join(entry.values())}\r\n")
    save_pdf("in/a.pdf", till_slip(*BASKET))
    save_pdf("in/b.pdf", till_slip("RYE BREAD  4.00", "KALE  1.00", when="03/15/26"))
    for _ in range(2):
        assert run_cli("receipts", "cases", "in", "--output", name).status == 0
    mine, new = read_case_file(Path(name)).cases
    assert (mine.expected_product_url, new.id) == ((RYE,), "b-kale")
    assert "ok" in Path(name).read_text()


def test_a_sheet_is_evaluated_on_receipts_from_two_folders(fake_ollama):
    save_pdf("in/march/scan001.pdf", till_slip("RYE BREAD  4.00"))
    save_pdf("in/april/scan001.pdf", till_slip("OAT MILK  2.50", when="04/20/26 10:00am"))
    ingest("in/march", "in/april")
    sheet = Path(".receipt-test/cases.csv")
    run_cli("receipts", "cases", "--output", sheet)
    sheet.write_text(sheet.read_text().replace("BREAD,,", "BREAD,x,").replace("MILK,,", "MILK,x,"))
    fake_ollama.answer = fake_answer
    first, second = list(fake_ollama.models)[:2]
    result = run_cli(
        *("receipts", "eval", "--baseline", first, "--candidate", second, "--text-only"),
        *("--receipt-root", "in", "--json"),
        DATABASE_URL="sqlite:///evidence.sqlite",
        OLLAMA_HOST=fake_ollama.host,
    )
    assert (result.json["verdict"]["cases"], result.json["verdict"]["incomplete"]) == (2, 0)


def test_a_model_with_vision_sees_the_page_of_a_file_that_is_found(fake_ollama):
    save_pdf("in/a.pdf", till_slip("RYE BREAD  4.00"))
    ingest("in")
    fake_ollama.answer = fake_answer
    options = ("evidence.sqlite", "--model", next(iter(fake_ollama.models)), "--json")
    result = purchases(*options, OLLAMA_HOST=fake_ollama.host)
    assert "source_unverified" in result.json[0]["reasons"]
    assert "source_missing" in result.stderr
    result = purchases(*options, "--receipt-root", "in", OLLAMA_HOST=fake_ollama.host)
    assert result.json[0]["status"] == "product"
    assert any(message.get("images") for message in fake_ollama.chats[-1]["messages"])


def test_a_coupon_or_void_goes_to_the_purchase_that_it_names():
    basket = (*BASKET, "SOAP  3.00", "ECPN RYE BREAD  -0.50", "VOID OAT MILK  -2.50")
    save_pdf("in/a.pdf", till_slip(*basket))
    rows = [("RYE BREAD", "3.50"), ("OAT MILK", "0.00"), ("SOAP", "3.00")]
    assert column("in", "line", "total") == rows
