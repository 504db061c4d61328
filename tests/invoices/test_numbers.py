import pytest
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.invoices import read_invoice

GROUPS = st.from_regex(r"[A-Z]{0,2}[1-9][0-9]{2,5}", fullmatch=True)


def number_in(lines):
    found = read_invoice(f"Elm Ltd\n{lines}\nSubtotal  £10.00\nTotal  £10.00").invoice_number
    return found and (found.value, found.settled)


@pytest.mark.parametrize(
    ("lines", "number"),
    [
        ("Invoice number: 2026—118", "2026-118"),
        ("Invoice number: 2026 – 118", "2026 - 118"),
        ("Invoice number: AB−118⁄7", "AB-118/7"),
        ("Invoice number: 2026\u202f118", "2026 118"),
        ("Invoice number: 2 0 2 6 1 1 8", "2026118"),
        ("Invoice number: INV 118", "INV 118"),
        ("Invoice number: 118 B", "118 B"),
        ("Invoice no. 2026 118 Date 14 May 2026", "2026 118"),
        ("Invoice no. 118 - 14 May 2026", "118"),
        ("**Invoice number:** _E-118_", "E-118"),
        ("| Invoice number | E-118 |", "E-118"),
        ("Invoice number: EL/2026/\n118", "EL/2026/118"),
        ("3 Kiln Road  Invoice number: EL-2026-\nDerby  118", "EL-2026-118"),
        ("Invoice number\nEL‑2026‑\n118", "EL-2026-118"),
        ("Invoice no./date: 5118 / 14.05.2026", "5118"),
        ("Invoice number and date: 5118, 14 May 2026", "5118"),
        ("Datum/Rechnungsnummer: 14.05.2026/5118", "5118"),
        ("Belegnummer / Datum  5118 / 14.05.2026", "5118"),
        ("Invoice no./Date\n5118/14.05.2026", "5118"),
        ("Invoice nr. 5118/14.05.2026", "5118"),
        ("Invoice number: 2026-05-14-001", "2026-05-14-001"),
        ("Estimate # 77\nInvoice # 5118\nQuote no. 78", "5118"),
        ("Faktura VAT nr FV/118/05/2026", "FV/118/05/2026"),
        ("Faktura - daňový doklad č. 2026118", "2026118"),
        ("Nomor Faktur: INV/2026/V/118", "INV/2026/V/118"),
        ("Fatura simplificada n.º FS 01/118", "FS 01/118"),
    ],
)
def test_a_number_is_read_whole(lines, number):
    assert number_in(lines) == (number, True)


@pytest.mark.parametrize(
    "lines",
    [
        "Invoice number: EL-2026-",
        "Invoice number: EL-2026-…",
        "Invoice number: 2026·118",
        "Invoice number: 118\nInvoice number: 1180",
        "Receipt number: 118\nReceipt number: 119",
    ],
)
def test_a_number_that_may_be_cut_or_another_is_not_settled(lines):
    assert not number_in(lines)[1]


@given(GROUPS, st.sampled_from([*"-‐‑‒–—−/⁄._·•~+:\\ \u00a0\u2009", " - ", " – ", " / "]), GROUPS)
def test_no_sign_inside_a_number_leaves_half_of_it_settled(first, sign, second):
    number, is_settled = number_in(f"Invoice number: {first}{sign}{second}") or ("", False)

    assert not is_settled or (number.startswith(first) and number[len(first) :].endswith(second))
