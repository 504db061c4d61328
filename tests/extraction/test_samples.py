import csv
import json
import sys
from decimal import Decimal
from pathlib import Path

import pytest

from crossfoot.core import Cause, DocumentError
from crossfoot.documents import read_document, sha256_of
from crossfoot.invoices import Reason, read_invoice
from support.cli import run_cli


@pytest.fixture
def samples():
    assert run_cli("extraction", "samples").status == 0
    return Path("samples")


SHA256 = {
    "bank.csv": "6e87981b8c0d2fb2ec3fab5932f9f8035121fe9b4bca1b07721cb27df271c423",
    "blank.pdf": "887523579707944e40047ca2b9715580644ab8eda7eb6b2dec88a68a640f6bf7",
    "ground-truth.json": "0ef622cd90b29621721a96854e6c504f65930e429d44ea0e478807943148e00c",
    "sample.html": "ecbd7b56c10cc6397c3b31e84466c015c4f954543f40a1bc886804993a49152c",
    "sample.pdf": "23148f893a74f711b56e1ba03acae7a0111084977deafc8d5595d493d67bf034",
    "sample.png": "d299ed85192c8c4ff4ceb8541ba691a891f765643df4aef55028e94222102d65",
    "too-many-pages.pdf": "a867ae0baefdd0d04b17bb102d0edb0e9dc01993e19c219a72cdcd46ea62cbca",
}


def hashes(folder):
    return {path.name: sha256_of(path.read_bytes()) for path in folder.iterdir()}


def test_the_samples_keep_their_bytes_from_run_to_run_and_release_to_release(samples):
    first = hashes(samples)
    run_cli("extraction", "samples")
    # macOS draws the picture in its own Courier.
    own = {"sample.png": first["sample.png"]} if sys.platform == "darwin" else {}
    assert hashes(samples) == first == SHA256 | own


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
