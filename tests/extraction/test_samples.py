import csv
import json
from decimal import Decimal
from pathlib import Path

import pytest

from crossfoot.core import Cause, DocumentError
from crossfoot.documents import read_document
from crossfoot.invoices import Reason, read_invoice
from support.cli import run_cli


@pytest.fixture
def samples():
    assert run_cli("extraction", "samples").status == 0
    return Path("samples")


def test_a_second_run_changes_no_byte(samples):
    first = {path.name: path.read_bytes() for path in samples.iterdir()}
    run_cli("extraction", "samples")
    assert {path.name: path.read_bytes() for path in samples.iterdir()} == first
    assert len(first) == 7


def test_each_sample_is_read_as_its_ground_truth_says(samples):
    documents = json.loads((samples / "ground-truth.json").read_text())["documents"]
    assert set(documents) == {"sample.pdf", "sample.png", "sample.html"}
    for name, expected in documents.items():
        invoice = read_invoice(read_document(samples / name).text)
        assert (invoice.values(), invoice.reasons) == (expected, ())


def test_one_payment_matches_a_sample_and_one_matches_none(samples):
    truth = json.loads((samples / "ground-truth.json").read_text())
    owed = {fields["total_minor"]: name for name, fields in truth["documents"].items()}
    payments = csv.DictReader((samples / "bank.csv").read_text().splitlines())
    matches = [owed.get(-100 * Decimal(payment["amount"])) for payment in payments]
    assert matches == [payment["matches"] for payment in truth["payments"]] == ["sample.pdf", None]


def test_the_two_bad_pdfs_are_bad_in_the_way_that_they_are_named(samples):
    assert read_invoice(read_document(samples / "blank.pdf").text).reasons == (Reason.PDF_NO_TEXT,)
    with pytest.raises(DocumentError) as raised:
        read_document(samples / "too-many-pages.pdf")
    assert raised.value.cause is Cause.TOO_MANY_PAGES
