import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crossfoot.core import Cell, DocumentText, Row, TextOrigin
from crossfoot.invoices import Reason, Source, read_invoice
from support.cli import ROOT

HEAD = "Elm Tools Ltd\nInvoice number E-41\nInvoice date 14 May 2026\n"
TEXTS = [path.read_text() for path in sorted((ROOT / "fixtures/invoices").glob("*.txt"))]
LINES = sorted({line for text in TEXTS for line in text.splitlines()})


def pounds(minor):
    return f"£{minor // 100:,}.{minor % 100:02}"


def scan(text, faint=""):
    rows = [
        Row(cells=tuple(Cell(text=c, confidence=0.7 if line == faint else 0.99) for c in cells))
        for line in text.splitlines()
        for cells in [line.split("  ")]
    ]
    return DocumentText(rows=tuple(rows), origin=TextOrigin.OCR)


class FakeReread:
    def __init__(self, readings):
        self.readings, self.asked = readings, []

    def __call__(self, row):
        self.asked.append(row.text)
        return scan(self.readings.get(row.text, row.text)).rows


@given(
    goods=st.integers(1000, 10**8),
    discount=st.integers(0, 900),
    shipping=st.integers(0, 900),
    tip=st.integers(0, 900),
    rate=st.sampled_from([500, 810, 2000, 2550]),
)
def test_an_invoice_that_adds_up_is_approved(goods, discount, shipping, tip, rate):
    net = goods - discount + shipping
    vat = round(net * rate / 10_000)
    lines = [
        f"Subtotal  {pounds(goods)}",
        f"Discount  -{pounds(discount)}",
        f"Shipping  {pounds(shipping)}",
        f"VAT {rate / 100:g}%  {pounds(vat)}",
        f"Tip  {pounds(tip)}",
        f"Total  {pounds(net + vat + tip)}",
    ]

    invoice = read_invoice(HEAD + "\n".join(lines))

    assert invoice.reasons == ()
    assert list(invoice.values().values())[4:] == [net + vat + tip, net, vat, rate]


@given(
    net=st.integers(1000, 10**7),
    miss=st.integers(3, 150) | st.integers(-150, -3),
    label=st.sampled_from(["Subtotal", "Net amount", "Net total", "Total excl. VAT", "Amount"]),
)
def test_a_total_that_misses_its_parts_is_never_approved(net, miss, label):
    vat = net // 5
    sums = f"{label} {pounds(net)}\nVAT 20% {pounds(vat)}\nTotal {pounds(net + vat + miss)}"

    assert Reason.VAT_MISMATCH in read_invoice(HEAD + sums).reasons


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES) | st.text(max_size=12), max_size=16), st.booleans())
def test_any_jumble_is_read_and_approved_only_when_complete(lines, is_scan):
    text = "\n".join(lines)
    invoice = read_invoice(scan(text) if is_scan else text)

    assert invoice.review or None not in list(invoice.values().values())[:-1]


def test_each_value_says_where_it_came_from():
    invoice = read_invoice(HEAD + "Total  £12.00\nIncludes VAT 20%  £2.00")

    assert (invoice.total_minor.source, invoice.total_minor.line) == (Source.DOCUMENT, 3)
    assert (invoice.net_minor.source, invoice.net_minor.value) == (Source.ARITHMETIC, 1000)


@pytest.mark.parametrize(
    "respell",
    [str.upper, lambda t: t.replace("  ", "\t"), lambda t: t.replace("\n", "\r\n\r\n")],
    ids=["capitals", "tabs", "empty rows"],
)
def test_another_way_of_saving_reads_the_same(respell):
    text = HEAD + "Subtotal  EUR 10.00\nVAT 20%  EUR 2.00\nTotal  EUR 12.00"
    plain, other = read_invoice(text), read_invoice(respell(text))

    assert other.reasons == ()
    assert str(other.values()).lower() == str(plain.values()).lower()


@pytest.mark.parametrize(
    ("head", "name"),
    [
        ("ELM HARDWARE &\nELECTRICAL", "ELM HARDWARE & ELECTRICAL"),
        ("ELM MOTORS (WEST\nRIDGE) PTY\nLTD", "ELM MOTORS (WEST RIDGE) PTY LTD"),
        ("RESTAURANT\nLUNE BLEUE", "RESTAURANT LUNE BLEUE"),
        ("Elm Trading (Co. No. 123456)", "Elm Trading"),
        ("Elm Cakes A/S 123456", "Elm Cakes A/S"),
        ("Welcome to Elm Cafe", "Elm Cafe"),
        ("Rapid Copy Centre", "Rapid Copy Centre"),
        ("Tea and coffee 28 Ltd", "Tea and coffee 28 Ltd"),
        ("Lantern\nLantern Foods Ltd", "Lantern Foods Ltd"),
    ],
)
def test_a_name_as_tills_print_it(head, name):
    assert read_invoice(f"{head}\n3 Example Street\nTotal  £5.00").vendor.value == name


def test_a_department_or_an_item_is_no_part_of_the_name():
    text = "Larkins\nServed by: Sam\nGROCERY\nOat Milk  $4.99\nTotal  $4.99"

    assert read_invoice(text).vendor.value == "Larkins"


def test_amounts_that_a_tilt_puts_before_their_labels():
    invoice = read_invoice(HEAD + "£12.00\nTotal\n£20.00\nCash\n£8.00\nChange")

    assert invoice.total_minor.value == 1200


def test_a_province_is_no_legal_form():
    text = "Birch Hardware\n90 Example Way, Calgary AB\nTotal  $5.00"

    assert read_invoice(text).vendor.value == "Birch Hardware"


def test_text_past_the_limit_goes_to_review():
    text = HEAD + "Subtotal £10.00\nVAT 20% £2.00\nTotal £12.00\n" + "x\n" * 20_000

    assert read_invoice(text).reasons == (Reason.INPUT_TRUNCATED,)


def test_many_threads_read_as_one_does():
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read_invoice, TEXTS * 3)) == list(map(read_invoice, TEXTS)) * 3


def test_a_second_look_settles_a_misread_total():
    text = HEAD + "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £72.00"
    reread = FakeReread({"Total  £72.00": "Total  £12.00"})
    document = scan(text, faint="Total  £72.00")

    invoice = read_invoice(document, reread=reread)

    assert Reason.VAT_MISMATCH in read_invoice(document).reasons
    assert (invoice.total_minor.value, invoice.reasons) == (1200, ())
    assert reread.asked == ["Total  £72.00"]


def test_a_second_look_that_does_not_add_up_is_dropped():
    text = HEAD + "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £72.00"

    invoice = read_invoice(scan(text), reread=FakeReread({"Total  £72.00": "Total  £42.00"}))

    assert (invoice.total_minor.value, invoice.review) == (7200, True)


@pytest.mark.parametrize(
    "sums",
    [
        "Subtotal  £10.00\nVAT 20%  £2.01\nTotal  £12.00",
        "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £12.01",
        "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £12.00\nTip  £3.00",
    ],
)
def test_a_scan_must_add_up_to_the_cent_and_to_its_end(sums):
    assert not read_invoice(HEAD + sums).review
    assert read_invoice(scan(HEAD + sums)).review


def test_a_clear_scan_gets_no_second_look():
    reread = FakeReread({})

    read_invoice(scan(HEAD + "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £12.00"), reread=reread)

    assert reread.asked == []


@pytest.mark.parametrize(("again", "is_ready"), [("14 May 2026", True), ("14 May 2025", False)])
def test_a_faint_date_must_read_the_same_twice(again, is_ready):
    row = "Invoice date 14 May 2026"
    document = scan(HEAD + "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £12.00", faint=row)

    invoice = read_invoice(document, reread=FakeReread({row: again}))

    assert invoice.reasons == (() if is_ready else (Reason.UNCERTAIN_ISSUE_DATE,))


def test_accents_stored_apart_from_their_letters():
    text = "Café Lune SARL\nNuméro de facture 41\nDate 3 février 2026"

    assert read_invoice(unicodedata.normalize("NFD", text)) == read_invoice(text)


def test_the_tills_arithmetic_outvotes_a_misread_total():
    sums = "Subtotal  £10.00\nVAT 20%  £2.00\nTotal  £12.06\nCash  £20.00\nChange  £8.00"

    invoice = read_invoice(scan(HEAD + sums))

    assert (invoice.total_minor.value, invoice.review) == (1200, True)


def test_a_rounding_that_ocr_lost_still_picks_the_later_total():
    sums = "Grand total  £12.02\nRounding  002\nNet total  £12.00"

    assert read_invoice(scan(HEAD + sums)).total_minor.value == 1200
