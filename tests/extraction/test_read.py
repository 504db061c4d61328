import csv
import json
from pathlib import Path

import pytest

from crossfoot.core import DocumentError, Profile
from crossfoot.documents import text_pdf
from crossfoot.extraction.invoicing.files import find_files
from crossfoot.extraction.invoicing.reading import read_files
from crossfoot.invoices import InvoiceReader
from support.bills import UBL, filled, mail
from support.cli import ROOT, run_cli

FIXTURES = ROOT / "fixtures/invoices"


def read(*arguments, **environment):
    return run_cli("extraction", "read", *arguments, **environment)


def test_a_person_sees_each_value_its_source_and_the_decision():
    result = read(FIXTURES / "three-decimals.txt", FIXTURES / "date-order-unknown.txt")

    lines = [" ".join(line.split()) for line in result.stdout.splitlines()]
    assert result.status == 0
    assert lines[0].endswith("three-decimals.txt ready")
    assert {"total 137.500 document", "issue date 2026-06-05 document, uncertain"} <= set(lines)
    assert any(line.endswith("review: uncertain_issue_date") for line in lines)


def test_the_locale_settles_a_date():
    [found] = read(FIXTURES / "date-order-unknown.txt", "--locale", "en-US", "--json").json

    assert (found["review"], found["fields"]["issue_date"]["value"]) == (False, "2026-05-06")


def test_a_folder_is_read_past_a_bad_file(tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "b.pdf").write_bytes((FIXTURES / "nl-web-shop.pdf").read_bytes())

    result = read(tmp_path, "--json")

    assert [found["reasons"] for found in result.json] == [["unsupported_document"], []]
    assert "a.pdf" in result.stderr
    assert result.status == 0


def test_a_missing_file_is_an_error_after_the_others_are_read():
    result = read("absent.pdf", FIXTURES / "es-invoice.txt", "--json")

    assert [found["review"] for found in result.json] == [True, False]
    assert "absent.pdf" in result.stderr
    assert result.status == 2


def test_a_document_cannot_steer_the_terminal(tmp_path):
    (tmp_path / "a.txt").write_text("Elm\u202e\x9b2J Tools Ltd\nTotal £1.00")

    shown = read("a.txt").stdout

    assert "Tools Ltd" in shown
    assert not {"\u202e", "\x9b"} & set(shown)


def test_a_private_model_is_the_second_witness(fake_ollama):
    fake_ollama.answer = lambda body: json.dumps({"net": 150, "total": 180})
    document = FIXTURES / "model-reads-plain-words.txt"

    [found] = read(document, "--model", "fake:1b", "--json", OLLAMA_HOST=fake_ollama.host).json

    assert (found["review"], found["fields"]["total_minor"]["source"]) == (False, "model")
    assert len(fake_ollama.chats) == 1


def test_a_cluster_reads_as_this_process_does():
    distributed = pytest.importorskip("distributed")
    documents = sorted(FIXTURES.glob("[fn]*.pdf"))
    options = {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}

    with distributed.LocalCluster(processes=False, **options) as cluster:
        spread = read(*documents, "--json", "--scheduler", cluster.scheduler_address)

    assert spread.json == read(*documents, "--json").json
    assert len(spread.json) == len(documents) > 2


@pytest.fixture
def month():
    """Two ready invoices, two copies of one, and two files for review."""
    files = {
        "mugs.txt": filled().encode(),
        "mugs (1).txt": filled().encode(),
        "minutes.docx": b"PK",
        "april/blank.txt": b"",
        "april/inbox/mail.eml": mail(
            "Both are attached.",
            ("again.pdf", text_pdf(filled().splitlines())),
            ("=café.xml", filled(UBL, seller="=Café", currency="EUR").encode()),
        ).as_bytes(),
        ".DS_Store": b"\0",
        "mugs.json": b'{"expected": {}}',
    }
    for name, data in files.items():
        Path("month", name).parent.mkdir(parents=True, exist_ok=True)
        Path("month", name).write_bytes(data)
    Path("month/april/loop").symlink_to("..")
    return Path("month")


LAST_LINE = "2 ready, 2 review, 2 duplicate. Total of the ready: EUR 71.40, GBP 71.40"


def test_every_file_gets_a_row_and_no_invoice_counts_twice(month):
    result = read(month, "--json")

    assert [(row["file"], row["review"], row["duplicate_of"]) for row in result.json] == [
        ("month/minutes.docx", True, None),
        ("month/mugs.txt", False, None),
        ("month/mugs (1).txt", True, "month/mugs.txt"),
        ("month/april/blank.txt", True, None),
        ("month/april/inbox/mail.eml/again.pdf", True, "month/mugs.txt"),
        ("month/april/inbox/mail.eml/=café.xml", False, None),
    ]
    assert result.json[2]["reasons"] == ["duplicate"]
    assert "month/.DS_Store and 1 more" in result.stderr
    assert result.stderr.splitlines()[-1] == read(month).stdout.splitlines()[-1] == LAST_LINE
    assert result.status == 0


def test_the_spreadsheet_has_major_units_and_no_formula(month):
    sheet = read(month, "--csv").stdout

    rows = list(csv.DictReader(sheet.removeprefix("\ufeff").splitlines()))
    assert (sheet[0], len(rows)) == ("\ufeff", 6)
    wanted = {"vendor": "'=Café", "issue_date": "2026-04-23", "total": "71.40", "vat_rate": "20"}
    assert rows[-1].items() >= (wanted | {"review": "false", "currency": "EUR"}).items()
    assert rows[0].items() >= {"total": "", "reasons": "unsupported_document"}.items()


def test_explain_shows_the_clues_and_the_text_as_it_was_read(month):
    [row] = read(month / "mugs.txt", "--explain", "--json").json
    shown = read(month / "mugs.txt", "--explain").stdout

    total = row["fields"]["total_minor"]
    assert total["text"] == row["text"].splitlines()[total["line"]] == "Total  £71.40"
    assert total["clues"]
    assert all(clue["name"] in shown for clue in total["clues"])
    assert "Stoneware mugs  £59.50" in shown


def test_a_confirmed_attachment_keeps_its_values_and_teaches_the_sellers_name(month):
    Path("known").mkdir()
    Path("known/again.pdf").write_bytes(text_pdf(filled().splitlines()))
    Path("known/again.json").write_text('{"expected": {"vendor": "Specimen Potteries"}}')
    Path("later.txt").write_text(filled(number="SP-3200"))

    rows = read(month / "april/inbox", "later.txt", "--known", "known", "--json").json

    vendors = [row["fields"]["vendor"]["value"] for row in rows]
    assert vendors == ["Specimen Potteries", "=Café", "Specimen Potteries"]


def test_flags_and_a_profile_set_the_buyer_and_the_required_fields():
    Path("a.txt").write_text("Sample Stall Ltd\n2026-04-23 10:15\nTotal  £4.25\nCash  £4.25")
    Path("strict.toml").write_text('require = ["invoice_number"]')

    def reasons(*flags):
        return read("a.txt", "--json", *flags).json[0]["reasons"]

    assert "missing_invoice_number" not in reasons()
    assert "missing_invoice_number" in reasons("--require", "number")
    assert reasons("--model", "strict.toml") == reasons("--require", "number")
    assert "missing_vendor" in reasons("--buyer", "Sample Stall Ltd")


def test_a_reading_finds_its_pages_again(month):
    readings = read_files(find_files([month / "april/inbox"])[0], InvoiceReader(Profile()))

    assert [len(reading.pages()) for reading in readings] == [1, 0]
    (month / "april/inbox/mail.eml").write_bytes(mail("Another").as_bytes())
    with pytest.raises(DocumentError, match="not the file that was read"):
        readings[0].pages()
