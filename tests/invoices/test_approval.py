"""What approval needs: a bill, a currency, a total and a tax, each with evidence."""

import pytest
from attrs import evolve

from crossfoot.core import DocumentText, InputError
from crossfoot.invoices import KnownSellers, Reason, Source, confirm, read_invoice

SUMS = "Subtotal  £100.00\nVAT 20%  £20.00\n"
TILL = "Elm Diner\nDayton, OH 45402\n5/14/2026 8:15 AM\nSubtotal  10.00\nTax  0.75\nTotal  10.75"
TORONTO, ALBANY = "3 Example St, Toronto, ON M5H 2Y2", "9 Example Ave, Albany, NY 12205"
SYDNEY, LEIPZIG = "5 Example Rd, Sydney NSW 2000", "Beispielweg 1, 04109 Leipzig, Germany"


def british(title="INVOICE", total="Total  £120.00", foot=""):
    return (
        f"Elm Tools Ltd\n3 Example Street, Leeds LS1 4AB\n{title}\nInvoice number: E-41\n"
        f"Date: 14 May 2026\nBill to\nOak Studio Ltd\nYork YO1 6JB\n{SUMS}{total}\n{foot}"
    )


def in_dollars(seller, buyer, foot="", sums="Subtotal  $500.00\nTotal  $500.00"):
    return (
        f"Pine Software Inc.\n{seller}\nINVOICE\nInvoice number: P-90\nInvoice date: May 14, 2026\n"
        f"Bill to\nLark Dental LLC\n{buyer}\n{sums}\n{foot}"
    )


@pytest.mark.parametrize(
    "title",
    [
        "GOODS RECEIVED NOTE",
        "Supplier remittance",
        "Elm Tools - Delivery Note",
        "D E L I V E R Y  N O T E",
        "Quotation no. Q-4",
        "Lieferschein",
        "Avis de virement\nMontant de la facture",
        "We have today paid your invoice.",
        "INVOICE (DRAFT)",
        "INVOICE\nSAMPLE",
        "*** TEST ***\nINVOICE",
        "INVOICE\n*** VOID ***",
        "INVOICE\nStatus  Cancelled",
        "INVOICE\nDRAFT - NOT YET APPROVED",
        "Proforma invoice",
        "INVOICE\nANULADA",
        "INVOICE\nEstado: Anulada",
        "INVOICE\nWorkflow state: Cancelled",
    ],
)
def test_what_is_no_bill_goes_to_review(title):
    assert read_invoice(british(title)).reasons == (Reason.UNSUPPORTED_DOCUMENT,)


@pytest.mark.parametrize(
    "words",
    [
        {"title": "INVOICE\nEstimate  3306"},
        {"title": "INVOICE\nPurchase order\n4411"},
        {"title": "Invoice / Delivery note"},
        {"title": "INVOICE\nDraft House Project"},
        {"title": "INVOICE\nSAMPLE ANALYSIS, MAY"},
        {"foot": "REMITTANCE ADVICE\nAmount due  £120.00"},
        {"foot": "Warranty void if the seal is broken."},
        {"foot": "Credit terms: 30 days\nPaid by credit card  £120.00"},
    ],
    ids=str,
)
def test_a_bill_may_speak_of_other_documents(words):
    assert read_invoice(british(**words)).reasons == ()


@pytest.mark.parametrize(
    "total",
    [
        "£120.00cr",
        "£120.00 (credit)",
        "CR £120.00",
        "credit  £120.00",
        "<£120.00>",
        "—£120.00",
        "£120.00 in your favour",
    ],
)
def test_a_total_in_the_buyers_favour_goes_to_review(total):
    assert Reason.CREDIT_OR_SIGN in read_invoice(british(total=f"Total  {total}")).reasons


@pytest.mark.parametrize(
    ("change", "reasons"),
    [
        ({"stamps": ("VOID",)}, (Reason.UNSUPPORTED_DOCUMENT,)),
        ({"stamps": ("PAID",)}, ()),
        ({"illegible": True}, (Reason.UNREADABLE_SCRIPT,)),
    ],
)
def test_what_stands_in_no_row_counts_too(change, reasons):
    assert read_invoice(evolve(DocumentText.from_plain(british()), **change)).reasons == reasons


@pytest.mark.parametrize(
    ("seller", "buyer", "currency", "is_settled"),
    [
        (ALBANY, LEIPZIG, "USD", True),
        (ALBANY, TORONTO, "USD", False),
        (TORONTO, ALBANY, "CAD", False),
        (SYDNEY, LEIPZIG, "AUD", False),
        (SYDNEY, "", "AUD", False),
        (SYDNEY, "8 Example St, Hobart TAS 7000", "AUD", True),
    ],
)
def test_a_bare_dollar_is_the_sellers_unless_it_crosses_a_border(
    seller, buyer, currency, is_settled
):
    found = read_invoice(in_dollars(seller, buyer)).currency

    assert (found.value, found.settled) == (currency, is_settled)
    assert found.source is Source.SELLER_COUNTRY


@pytest.mark.parametrize(
    "words",
    [
        "Payable in US funds",
        "Prices are payable in United States currency.",
        "Currency: United States Dollar",
        "This invoice is denominated in USD.",
    ],
)
def test_the_pages_own_words_outrank_the_sellers_country(words):
    invoice = read_invoice(in_dollars(SYDNEY, "", words))

    assert (invoice.currency.value, invoice.reasons) == ("USD", ())


@pytest.mark.parametrize("name", ["CAD SERVICE CENTRE", "NOK NOK CAFE", "TOTAL CARE SDN BHD"])
def test_letters_in_a_name_are_no_currency(name):
    assert read_invoice(TILL.replace("Elm Diner", name)).currency.value == "USD"


def test_a_code_that_is_a_word_needs_the_sellers_country():
    text = TILL.replace("Total  10.75", "TOTAL ALL  10.75\nCash  10.75")

    assert read_invoice(text).currency.value == "USD"
    assert not read_invoice(text.replace("Dayton, OH 45402", "Main Street")).currency.settled


@pytest.mark.parametrize(("sign", "is_settled"), [("R ", True), ("", False)])
def test_an_invoice_needs_a_sign_even_if_only_a_local_one(sign, is_settled):
    sums = f"Subtotal  {sign}100.00\nVAT 15%  {sign}15.00\nTotal  {sign}115.00"

    found = read_invoice(in_dollars("5 Example St, Cape Town", "", sums=sums)).currency

    assert (found.value, found.settled) == ("ZAR", is_settled)


@pytest.mark.parametrize("number", ["C1042", "NO2026-4", "NR7710", "12/03/2026"])
def test_a_labelled_number_is_kept_whole(number):
    invoice = read_invoice(british().replace("E-41", number))

    assert (invoice.invoice_number.value, invoice.reasons) == (number, ())


@pytest.mark.parametrize(
    "line",
    ["Am 15.05.2026 schrieb Elm <a@elm.example>:", "Il 15/05/26 Elm ha scritto:", "See below"],
)
def test_whoever_quotes_an_invoice_is_not_its_seller(line):
    quoted = "\n".join(f"> {row}" for row in british().splitlines())

    invoice = read_invoice(f"Ash Accounts Ltd\n1 Example Row, Bath BA1 2AB\n{line}\n{quoted}")

    assert (invoice.vendor.value, invoice.values()["issue_date"]) == ("Elm Tools Ltd", "2026-05-14")


def test_a_code_in_the_sellers_name_does_not_rival_its_dollar():
    text = in_dollars(ALBANY, "").replace("Pine Software", "Pine CAD Services")

    assert read_invoice(text).reasons == ()


@pytest.mark.parametrize(("flag", "reasons"), [(" T", ()), ("", (Reason.VAT_RATE_MISMATCH,))])
def test_an_invoice_must_flag_the_items_that_it_taxes(flag, reasons):
    sums = (
        f"Design  $300.00\nPrints  $100.00{flag}\nSubtotal  $400.00\nTax 8%  $8.00\nTotal  $408.00"
    )

    assert read_invoice(in_dollars(ALBANY, "", sums=sums)).reasons == reasons


@pytest.mark.parametrize("line", ["Date: 23 jui11et 2026", "Number/date: 660412/23-07-2026"])
def test_a_date_that_is_misread_or_joined_to_the_number(line):
    assert read_invoice(f"Elm Tools Ltd\nINVOICE\n{line}").values()["issue_date"] == "2026-07-23"


def test_require_restores_the_number_and_the_rate():
    assert read_invoice(TILL).reasons == ()
    assert read_invoice(TILL, require="vat_rate").reasons == (Reason.MISSING_VAT_RATE,)
    assert read_invoice(TILL, require=["Invoice number", "vat_rate_bps"]).reasons == (
        Reason.MISSING_INVOICE_NUMBER,
        Reason.MISSING_VAT_RATE,
    )
    with pytest.raises(InputError, match="'rates' is not a field"):
        read_invoice(TILL, require="number,rates")


def test_an_invoice_that_was_paid_by_card_still_needs_its_number():
    text = british(foot="Visa  £120.00\nPaid at 14:02").replace("Invoice number: E-41\n", "")

    assert read_invoice(text).reasons == (Reason.MISSING_INVOICE_NUMBER,)


def test_a_tax_with_no_rate_must_be_a_likely_share():
    text = british().replace(SUMS, "Subtotal  £60.00\nVAT  £60.00\n")

    assert Reason.UNCERTAIN_VAT_AMOUNT in read_invoice(text).reasons


def test_a_known_sellers_habits_settle_a_bare_sign_and_a_silent_tax():
    earlier = in_dollars(TORONTO, ALBANY).replace("P-90", "P-89")
    known = KnownSellers(
        [confirm(earlier, {"vendor": "Pine Software Inc.", "currency": "USD", "vat_minor": 0})]
    )
    text = in_dollars(TORONTO, ALBANY, sums="Total  $70.00")

    invoice = read_invoice(text, known=known)

    assert {Reason.UNCERTAIN_CURRENCY, Reason.MISSING_VAT} <= set(read_invoice(text).reasons)
    assert (invoice.reasons, invoice.currency.value, invoice.net_minor.value) == ((), "USD", 7000)
    assert read_invoice(text.replace("$", "CAD "), known=known).currency.value == "CAD"


def test_a_total_shows_its_line_and_why_it_won():
    total = read_invoice(british(foot="Visa  £120.00")).total_minor

    assert total.text == "Total  £120.00"
    assert [clue.name for clue in total.clues] == [
        "labelled as a total",
        "the payment comes to it",
        "the subtotal and the lines under it come to it",
        "the net sum and the tax agree with it",
    ]


@pytest.mark.parametrize(
    "prices", ["Adult single  £4.20", "Kokku  4,20\nSularaha  5,00\nPilet  4,20"]
)
def test_a_lone_or_repeated_price_is_only_a_guess_at_the_total(prices):
    invoice = read_invoice(f"Elm Ferries Ltd\n14 May 2026 09:10\n{prices}")

    assert (invoice.total_minor.value, invoice.total_minor.source) == (420, Source.ASSUMED)
    assert Reason.MISSING_TOTAL in invoice.reasons


def test_every_reason_has_a_sentence_of_its_own():
    assert len({reason.explanation for reason in Reason}) == len(Reason)
