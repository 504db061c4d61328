import pickle

import pytest

from crossfoot.core import DocumentText, InputError, Profile, TextOrigin
from crossfoot.invoices import InvoiceReader, KnownSellers, Reason, Source, confirm, read_invoice

NAME = "Bright & Daughters Trading Ltd"


def invoice(head, foot="", *, day="14 May 2026", sign="£", net=10):
    return f"""{head}
INVOICE
Invoice number: E-{net}
Invoice date: {day}
Subtotal  {sign}{net}.00
VAT 20%  {sign}{net * 0.2:.2f}
Total  {sign}{net * 1.2:.2f}
{foot}"""


def knowing(text, **values):
    return KnownSellers([confirm(text, {"vendor": NAME} | values)])


def vendor_in(text, known, **options):
    return read_invoice(text, known=known, **options).values()["vendor"]


def test_a_confirmed_document_keeps_its_values():
    text = invoice("Elmway", day="03/04/2026", sign="$")
    known = knowing(text, issue_date="2026-03-04", currency="AUD", invoice_number=None)

    read = read_invoice(text.replace("\n", "\r\n"), known=known)

    assert list(read.values().values())[:5] == [NAME, None, "2026-03-04", "AUD", 1200]
    assert (read.reasons, read.vendor.source) == ((), Source.KNOWN)


def test_a_corrected_total_must_still_fit_the_sums_that_nobody_confirmed():
    text = invoice("Elmway")

    assert read_invoice(text, known=knowing(text, total_minor=1500)).reasons == (
        Reason.VAT_MISMATCH,
    )


def test_a_scan_without_text_is_known_by_its_file_alone():
    blank = DocumentText(rows=(), origin=TextOrigin.OCR)
    values = {"vendor": NAME, "issue_date": "2026-05-14", "currency": "GBP", "total_minor": 500}
    known = KnownSellers([confirm(blank, values, file_sha256="a" * 64)])

    assert read_invoice(blank, known=known, file_sha256="a" * 64).reasons == ()
    assert read_invoice(blank, known=known, file_sha256="b" * 64).total_minor is None


@pytest.mark.parametrize(
    ("head", "foot"),
    [
        ("VAT No: GB 314 1592 65", ""),
        ("", "VAT reg. GB314159265"),
        ("", "Company no. 02718281"),
        ("", "IBAN GB29 ELMS 6016 1331 9268 19"),
        ("", "Sort code 20-00-00  Account number 31926819"),
        ("www.elmway.example", ""),
        ("sales@elmway.example", ""),
        ("", "Questions? help@elmway.example"),
        ("", "www.brightanddaughters.example"),
        ("jo.bright@gmail.com", ""),
    ],
)
@pytest.mark.parametrize("heading", ["Riverside Branch", ""])
def test_a_seller_is_recognised_under_another_heading(head, foot, heading):
    known = knowing(invoice(f"Elmway\n{head}", foot))

    assert vendor_in(invoice(f"{heading}\n{head}", foot, net=20), known) == NAME


def test_a_seller_is_recognised_by_its_heading_and_gives_no_amount():
    known = knowing(invoice("Elmway"), total_minor=1200, net_minor=1000, vat_minor=200)

    read = read_invoice("ELMWAY\nInvoice number: E-2\nInvoice date: 15 May 2026", known=known)

    assert (read.vendor.value, read.vendor.settled) == (NAME, True)
    assert (read.total_minor, read.net_minor, read.vat_minor) == (None, None, None)


@pytest.mark.parametrize(
    ("head", "foot"),
    [
        ("Bill to:\nOak Homes Ltd\nVAT No: GB 314 1592 65", ""),
        ("Oak Homes Ltd\n8 Weir Street, Leeds LS2 7QT\nVAT No: GB 314 1592 65", ""),
        ("Customer VAT no: GB 314 1592 65", ""),
        ("", "Your VAT number: GB 314 1592 65"),
        ("", "We will collect this by direct debit from\nIBAN GB29 OAKS 6016 1331 9268 19"),
        ("", "Sort code 20-00-00  Routing number 021000021"),
        ("", "Capital social: 5 000 000"),
        ("", "Sitz: 34117 Kassel"),
        ("", "A copy was sent to books@oakhomes.example"),
        ("{mailbox}@gmail.com", ""),
        ("{mailbox}@smalltownisp.example", ""),
        ("receipts@stripe.com\nwww.facebook.com/{mailbox}", "Pay at https://pay.stripe.com/1"),
        ("", "Powered by www.tillsoft.example"),
        ("", "Payments by Ash Pay Ltd, VAT no GB 314 1592 65"),
    ],
)
@pytest.mark.parametrize("other", ["Birch Stores", "Birch Stores Ltd"])
def test_what_two_sellers_share_identifies_neither(head, foot, other):
    first = f"Elmway\n3 Kiln Road, Derby DE1 2AB\n{head.format(mailbox='jo')}"
    second = f"{other}\n9 Fell Road, Kendal LA9 4QQ\n{head.format(mailbox='al')}"

    assert vendor_in(invoice(second, foot, net=20), knowing(invoice(first, foot))) == other


def test_a_second_tax_number_on_a_till_receipt_is_the_buyers():
    def receipt(name, number):
        return f"{name}\nNIF: {number}\nFatura 12\nNIF: 510000112\nTotal  5,00 €"

    assert vendor_in(receipt("Faia", "507654321"), knowing(receipt("Olmo", "501234567"))) == "Faia"


def test_a_namesake_with_another_tax_number_is_another_seller():
    known = knowing(invoice("Corner Cafe\nVAT No: GB 314 1592 65"))

    assert vendor_in(invoice("Corner Cafe\nVAT No: GB 271 8281 82"), known) == "Corner Cafe"


def test_a_company_that_the_page_names_is_not_renamed():
    foot = "IBAN GB29 ELMS 6016 1331 9268 19  www.elm.example"
    known = knowing(invoice("Elm North Ltd", foot), vendor="Elm North Ltd")

    assert vendor_in(invoice("Elm South Ltd", foot), known) == "Elm South Ltd"


def test_an_addressee_that_was_taken_for_the_vendor_is_not_remembered_as_it():
    head = "Oak Homes Ltd\n8 Weir Street, Leeds LS2 7QT\nVAT No: GB 314 1592 65"
    known = knowing(invoice(head, f"This invoice comes from the desk of {NAME}, with thanks"))

    assert vendor_in(invoice(head, net=20), known) != NAME


def test_memory_never_makes_the_buyer_the_vendor():
    assert vendor_in(invoice("Elmway", net=20), knowing(invoice("Elmway")), buyer=NAME) == "Elmway"


@pytest.mark.parametrize(
    ("day", "sign", "expected"),
    [
        ("05/06/2026", "$", ["2026-05-06", "AUD"]),
        ("25/06/2026", "€", ["2026-06-25", "EUR"]),
        ("05/06/2026\nDue date: 25/06/2026", "USD ", ["2026-06-05", "USD"]),
    ],
)
def test_a_sellers_habits_settle_only_what_the_page_leaves_open(day, sign, expected):
    first = invoice("Elmway", day="03/04/2026", sign="$")
    known = knowing(first, issue_date="2026-03-04", currency="AUD")

    read = read_invoice(invoice("Elmway", day=day, sign=sign, net=20), known=known)

    assert (list(read.values().values())[2:4], read.reasons) == (expected, ())


def test_a_seller_who_charges_no_tax():
    def untaxed(total):
        return f"Elmway\nInvoice number: E-{total}\nInvoice date: 14 May 2026\nTotal  £{total}.00"

    assert read_invoice(untaxed(20)).review
    assert not read_invoice(untaxed(20), known=knowing(untaxed(10), vat_minor=0)).review


def test_a_document_can_be_left_out():
    first, second = invoice("Elmway"), invoice("Birchway")
    known = KnownSellers(confirm(text, {"vendor": text[:3]}) for text in (first, second, first))

    rest = known.without(first)

    assert (vendor_in(first, rest), vendor_in(second, rest)) == ("Elmway", "Bir")


def test_a_saved_profile_carries_its_sellers(tmp_path):
    known = knowing(invoice("Elmway", day="13/04/2026"), issue_date="2026-04-13")

    reader = InvoiceReader.load(InvoiceReader(Profile(), known=known).save(tmp_path))

    assert reader(invoice("Elmway", net=20)).vendor.value == NAME
    assert KnownSellers.load(tmp_path / "sellers.json").documents == known.documents
    assert pickle.loads(pickle.dumps(known)).documents == known.documents


@pytest.mark.parametrize("values", [{"total": 5}, {"total_minor": "5"}, {"issue_date": "3/4/26"}])
def test_values_of_the_wrong_kind_are_refused(values):
    with pytest.raises(InputError, match="confirmed"):
        confirm("Elmway", values)


def test_a_domain_that_spells_neither_name_links_no_sellers():
    made = "\n4 Example Lane, Leeds\nwww.billmaker.example.com"
    known = KnownSellers([confirm(invoice(f"Birch Plumbing{made}"), {"vendor": "Birch Plumbing"})])
    other = invoice(f"Sparks Electrical{made.replace('4 Example Lane, Leeds', '9 High St, Bath')}")

    assert vendor_in(other, known) == "Sparks Electrical"
