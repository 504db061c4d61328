"""E-invoices, files of several invoices, and duplicates."""

import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import DocumentError
from crossfoot.documents import read_document, text_pdf
from crossfoot.invoices import Duplicates, Reader, Source, read_invoice
from support.bills import CII, SELLER, UBL, VALUES, filled, with_attachment

OTHER_SUMS = {"net": "60.00", "vat": "12.00", "total": "72.00", "due": "72.00"}
EITHER_SYNTAX = pytest.mark.parametrize("syntax", [UBL, CII], ids=["UBL", "CII"])


def from_xml(xml, encoding="utf-8", **options):
    return read_invoice(read_document(xml.encode(encoding), "a.xml").text, **options)


def from_both(printed, xml, **options):
    pdf = with_attachment(text_pdf(printed.splitlines()), xml)
    return read_invoice(read_document(pdf).text, **options)


@EITHER_SYNTAX
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-2"])
def test_an_e_invoice_is_read_from_its_xml(syntax, encoding):
    xml = filled(syntax, seller="Łąka &amp; Syn").replace("UTF-8", encoding.removesuffix("-sig"))
    invoice = from_xml(xml, encoding)
    assert (invoice.values(), invoice.reasons) == (VALUES | {"vendor": "Łąka & Syn"}, ())
    assert invoice.total_minor.source is Source.E_INVOICE


@EITHER_SYNTAX
@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"kind": "381"}, "credit_or_sign"),
        ({"kind": "325"}, "unsupported_document"),
        ({"total": "75.00"}, "vat_mismatch"),
        ({"vat": "1.90", "total": "61.40"}, "vat_rate_mismatch"),
        ({"total": "71.405"}, "missing_total"),
        ({"total": "7e1"}, "missing_total"),
        ({"date": "2026-02-30"}, "missing_issue_date"),
        ({"number": " "}, "missing_invoice_number"),
        ({"currency": "ZZZ"}, "unsupported_currency"),
    ],
)
def test_xml_is_checked_like_any_page(syntax, changes, reason):
    assert from_xml(filled(syntax, **changes)).reasons == (reason,)


def test_the_buyer_is_never_the_vendor_of_an_e_invoice():
    invoice = from_xml(filled(UBL), buyer=SELLER)
    assert (invoice.vendor, invoice.reasons) == (None, ("missing_vendor",))


@pytest.mark.parametrize("entity", ['SYSTEM "secret.txt"', '"Canary"'])
def test_entities_are_never_expanded(entity):
    Path("secret.txt").write_text("Canary")
    xml = filled(UBL, seller="&e;").replace("?>", f"?><!DOCTYPE Invoice [<!ENTITY e {entity}>]>")
    assert "Canary" not in read_document(xml.encode(), "a.xml").text.text
    assert (from_xml(xml).vendor, from_xml(xml).reasons) == (None, ("e_invoice_unreadable",))
    assert from_both(filled(), xml).reasons == ("e_invoice_unreadable",)


@given(st.integers(0, len(UBL)), st.integers(1, 40))
def test_damaged_xml_is_never_approved_with_another_amount(start, length):
    xml = filled(UBL)
    with contextlib.suppress(DocumentError):
        invoice = from_xml(xml[:start] + xml[start + length :])
        assert invoice.review or abs(invoice.total_minor.value - VALUES["total_minor"]) <= 2


@pytest.mark.parametrize(
    "printed",
    [
        filled(),
        filled(seller="The Mug Shop"),
        filled().replace(f"{SELLER}\n", "").replace("Invoice number:", "Our ref."),
        filled(date="23/04/26"),
    ],
    ids=["the same", "a trading name", "a logo and no label", "a short date"],
)
def test_xml_settles_what_the_print_agrees_with(printed):
    invoice = from_both(printed, filled(UBL))
    assert (invoice.values(), invoice.reasons) == (VALUES, ())


@pytest.mark.parametrize(
    "changes",
    [
        OTHER_SUMS,
        {"number": "SP-3108"},
        {"number": "SP-310"},
        {"date": "2026-04-24"},
        {"seller": "Another Kiln Ltd"},
        {"currency": "EUR"},
    ],
)
def test_print_that_differs_from_its_xml_goes_to_review(changes):
    xml = filled(CII, **changes)
    assert from_both(filled(), xml).reasons == ("print_differs_from_xml",)
    alone = from_both(filled(), xml, reader=Reader.RULES)
    assert (alone.values(), alone.reasons) == (VALUES, ())


def test_xml_behind_a_covering_letter_is_not_approved():
    assert "print_differs_from_xml" in from_both("Dear customer,\nThank you.", filled(CII)).reasons


def till(date, price):
    return f"Sample Stall Ltd\n{date} 10:15\nPlums   £{price}\nTotal   £{price}\nCash   £{price}"


HEAD, _, SUMS = filled().partition("Subtotal")
NEXT_HEAD = HEAD.replace("3107", "3108")


@pytest.mark.parametrize(
    ("pages", "is_several"),
    [
        ([filled(), filled(number="SP-3108", **OTHER_SUMS)], True),
        ([filled(), filled(number="SP-3108")], True),
        ([HEAD, f"Subtotal{SUMS}", NEXT_HEAD, f"Subtotal{SUMS}"], True),
        ([till("2026-04-23", "4.25"), till("2026-04-23", "6.10")], True),
        ([filled(), till("2026-04-25", "4.25")], True),
        ([HEAD, f"Subtotal{SUMS}"], False),
        ([HEAD, filled()], False),
        ([filled(), filled()], False),
        ([filled(), "Terms of sale, as of 2025-01-01\nLate payment costs £40.00."], False),
    ],
)
def test_a_pdf_of_several_invoices_says_so(pages, is_several):
    text = read_document(text_pdf(*(page.splitlines() for page in pages))).text
    assert ("several_invoices" in read_invoice(text).reasons) is is_several


@pytest.mark.parametrize(
    ("first", "second", "is_copy"),
    [
        (filled(), filled(seller="Specimen Pottery LIMITED", number="SP3107"), True),
        (filled(), filled(date="2026-05-23"), True),
        (filled(), filled(number="SP-3108"), False),
        (filled(), filled(**OTHER_SUMS), False),
        (filled(), filled(seller="Another Kiln Ltd"), False),
        (filled().replace("INVOICE", "PRO FORMA INVOICE"), filled(), False),
        (till("2026-04-23", "4.25"), till("2026-04-23", "4.25").replace("10:", "16:"), False),
    ],
)
def test_the_same_vendor_number_and_total_is_a_duplicate(first, second, is_copy):
    duplicates = Duplicates()
    assert duplicates.check(read_invoice(first), "a") == (read_invoice(first), None)
    invoice, original = duplicates.check(read_invoice(second), "b")
    assert ("duplicate" in invoice.reasons, original) == (is_copy, "a" if is_copy else None)


def test_every_copy_of_a_file_names_the_first():
    duplicates, blank = Duplicates(), read_invoice("")
    assert [duplicates.check(blank, name, "hash")[1] for name in "abc"] == [None, "a", "a"]
