from datetime import date

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.core import InputError
from crossfoot.invoices import Reason, find_dates, read_invoice

DAYS = st.dates(date(1995, 1, 1), date(2026, 12, 31))
LOCALES = ["en_US", "en_GB", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "fi_FI", "sv_SE"]
LOCALES += ["pt_PT", "pl_PL", "cs_CZ", "id_ID", "ms_MY"]


def invoice_dated(printed, *more, locale=None):
    lines = ["Elm Ltd", *more, "Invoice number 41", f"Invoice date {printed}", "Total USD 5.00"]
    return read_invoice("\n".join(lines), locale=locale)


@given(DAYS, st.sampled_from(LOCALES), st.sampled_from(["medium", "long", "full"]))
def test_what_any_locale_prints_is_read_back(day, locale, length):
    [found] = find_dates(f"on {format_date(day, length, locale)} 14:05")

    assert found.day_first == day


@given(DAYS, st.sampled_from(LOCALES))
def test_a_locale_reads_its_own_short_dates(day, locale):
    found = invoice_dated(format_date(day, "short", locale), locale=locale).issue_date

    assert (found.value, found.settled) == (day, True)


@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y"]))
def test_without_a_clue_a_date_is_right_or_goes_to_review(day, spelling):
    invoice = invoice_dated(f"{day:{spelling}}")

    is_ambiguous = day.day <= 12 and day.day != day.month
    assert (Reason.UNCERTAIN_ISSUE_DATE in invoice.reasons) == is_ambiguous
    assert is_ambiguous or invoice.issue_date.value == day


@given(st.text("0123456789./-, :MayOct٣", max_size=30))
def test_any_text_gives_only_real_dates(text):
    assert all(found.readings for found in find_dates(text, compact=True))


@pytest.mark.parametrize(
    ("address", "month"), [("Dayton, OH 45402", 3), ("Cork, Ireland", 4), ("Tel +44 20 0000", 4)]
)
def test_the_sellers_country_outranks_the_setting(address, month):
    for locale in ("en_US", "en_GB"):
        assert invoice_dated("03/04/2026", address, locale=locale).issue_date.value.month == month


def test_the_buyers_country_is_no_clue():
    invoice = invoice_dated("03/04/2026", "Bill to", "Oak LLC", "Dayton, OH 45402")

    assert Reason.UNCERTAIN_ISSUE_DATE in invoice.reasons


@pytest.mark.parametrize("text", ["31/02/2026", "10.1.2.3", "Tel 05.22.95.66.66", "12:30:45"])
def test_what_only_looks_like_a_date(text):
    assert find_dates(text) == []


@pytest.mark.parametrize("printed", ["22032026", "22/03 2026", "22/O3/2026", "T2-22/03/2026"])
def test_a_damaged_date_is_read_but_not_approved(printed):
    found = read_invoice(f"Elm Ltd\n{printed}\nTotal £5.00").issue_date

    assert (found.value, found.settled) == (date(2026, 3, 22), False)


def test_a_time_that_ocr_joined_to_the_year():
    assert find_dates("27/01/202614:02:11")[0].day_first == date(2026, 1, 27)


@pytest.mark.parametrize("locale", ["klingon", "en", "../en_US", "en_US\0"])
def test_a_bad_locale_is_refused(locale):
    with pytest.raises(InputError, match="locale"):
        read_invoice("", locale=locale)


def date_in(lines, place="", **options):
    text = f"Elm Ltd\n{place}\nReceipt no 4118\n{lines}\nTotal  5.00\nCash  5.00"
    found = read_invoice(text, **options).issue_date
    return found and (found.value.isoformat(), found.settled)


CANADA, BRITAIN = "Regina, SK S4P 3Y2", "Derby DE1 2AB"


@pytest.mark.parametrize(
    ("lines", "place", "day"),
    [
        ("25/03/17 14:02\nExchanges until April 16, 2025", CANADA, "2025-03-17"),
        ("17/03/25 14:02\nExchanges until April 16, 2025", CANADA, "2025-03-17"),
        ("25/03/17 14:02\nCard slip 03/17/25", CANADA, "2025-03-17"),
        ("25/03/17 14:02\nReply by 03/28/25", CANADA, "2025-03-17"),
        ("CUSTOMER COPY\n17/03/2025 14:02", "", "2025-03-17"),
        ("Mon 25/03/17 14:02", CANADA, "2025-03-17"),
        ("Wed 03/04/2024", "", "2024-04-03"),
        ("25/03/17 14:02", BRITAIN, "2017-03-25"),
        ("25/03/17 14:02", "Osaka, Japan", "2025-03-17"),
        ("25-03-17 14:02", "Lund, Sweden", "2025-03-17"),
        ("Date: 5 March 2568", "Phuket, Thailand", "2025-03-05"),
        ("Date: 05/03/68", "Phuket, Thailand", "2025-03-05"),
        ("Date: 2568-03-05", "Phuket, Thailand", "2025-03-05"),
        ("Date: 114/03/05", "Taipei, Taiwan", "2025-03-05"),
        ("令和7年3月5日", "Osaka, Japan", "2025-03-05"),
        ("2025년 3월 5일", "", "2025-03-05"),
        ("Date: 15 JU1 2025", "", "2025-07-15"),
        ("Date: N0v 15, 2025", "", "2025-11-15"),
        ("Date: 15-Apri1-2025", "", "2025-04-15"),
        ("Date: JuI/15/2025", "", "2025-07-15"),
        ("Aug08’24 07:33PM", "", "2024-08-08"),
        ("SUN JUN 22 20:49:53 2025", "", "2025-06-22"),
        ("2025/03/26-10:50:06", "", "2025-03-26"),
        ("Date: 2025–03–26", "", "2025-03-26"),
        ("Date: 2025-Mar-26", "", "2025-03-26"),
        ("Data wystawienia: 5 października 2025\nData sprzedaży: 01.10.2025", "", "2025-10-05"),
        ("Datum vystavení: 5. 3. 2025\nDatum splatnosti: 19. 3. 2025", "", "2025-03-05"),
        ("Tanggal: 5 Agustus 2025\nJatuh tempo: 19 Agustus 2025", "", "2025-08-05"),
        ("Data de emissão: 5 de março de 2025\nVencimento: 2025-04-05", "", "2025-03-05"),
    ],
)
def test_a_date_that_the_page_settles(lines, place, day):
    assert date_in(lines, place) == (day, True)


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        ("25/03/17 14:02", CANADA),
        ("25/03/17 14:02", "Dayton, OH 45402"),
        ("25/03/17 14:02", ""),
        ("17/03/25 14:02", "Lund, Sweden"),
        ("25/03/17 14:02\nExchanges until 16 April 2025", BRITAIN),
        ("19-03-22 14:02", "Lisboa, Portugal"),
        ("25.03.17 14:02", CANADA),
        ("2 SET 12 BRASS HOOKS", BRITAIN),
        ("Date: 18/03/69", BRITAIN),
        ("Date: 18 March 2096", BRITAIN),
        ("Date: 18/03/2569", BRITAIN),
        ("Date: Ma1/15/2025", "Dayton, OH 45402"),
        ("Date: l5/07/2025", BRITAIN),
        ("Date: 15/07/20 25", BRITAIN),
        ("Date: 15/07/20l9", BRITAIN),
    ],
)
def test_a_date_that_the_page_leaves_in_doubt(lines, place):
    assert not date_in(lines, place)[1]


@pytest.mark.parametrize("lines", ["Guarantee ends: 14 May 2026", "6/2/26, 9:12 AM\n14 May 2026"])
def test_an_invoices_date_needs_more_than_being_there(lines):
    assert not read_invoice(f"Elm Ltd\nInvoice no 41\n{lines}\nTotal £5.00").issue_date.settled
