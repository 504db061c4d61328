from decimal import Decimal

import pytest
from babel.numbers import format_currency
from hypothesis import given
from hypothesis import strategies as st

from crossfoot.invoices import decimals_of, find_amounts

LOCALES = ["en_US", "en_GB", "en_IN", "de_DE", "de_CH", "fr_FR", "fi_FI", "sv_SE", "nl_NL", "it_IT"]


def values(text, **options):
    return [str(amount.value) for amount in find_amounts(text, **options)]


@given(
    minor=st.integers(-(10**11), 10**11),
    locale=st.sampled_from(LOCALES),
    currency=st.sampled_from(["EUR", "GBP", "CHF", "SEK", "JPY", "KWD"]),
    style=st.sampled_from(["standard", "accounting"]),
)
def test_what_any_locale_prints_is_read_back(minor, locale, currency, style):
    decimals = decimals_of(currency)
    value = Decimal(minor).scaleb(-decimals)
    printed = format_currency(value, currency, locale=locale, format_type=style)
    point = "," if "," in format_currency(1, "EUR", locale=locale) else "."

    found = find_amounts(f"Total  {printed}", decimals=decimals, point=point, whole=True)

    assert [amount.value for amount in found] == [value]


@given(st.dates(), st.sampled_from(["%d.%m.%Y", "%d.%m.%y", "%Y-%m-%d", "%d/%m/%Y"]), st.booleans())
def test_a_date_is_never_money(day, spelling, whole):
    assert values(f"Total {day.replace(day=1, year=2026):{spelling}}", whole=whole) == []


@given(st.decimals(0, 99, places=2), st.sampled_from(["%", " %"]))
def test_a_percentage_is_never_money(rate, sign):
    assert values(f"VAT {rate}{sign}  4.20") == ["4.20"]


@given(st.text("0123456789.,' -−()€$%/:RMkr\u00a0٣²", max_size=40), st.sampled_from([0, 2, 3]))
def test_any_text_gives_finite_amounts_in_order(text, decimals):
    found = find_amounts(text, decimals=decimals, whole=True)

    assert all(amount.value.is_finite() for amount in found)
    edges = [edge for amount in found for edge in (amount.start, amount.end)]
    assert edges == sorted(edges)


@pytest.mark.parametrize(
    "printed",
    ["-€12.00", "€-12.00", "− 12,00 €", "12.00-", "(12.00)", "($12.00)", "12.00 CR", "EUR -12.00"],
)
def test_every_spelling_of_a_minus(printed):
    assert values(f"Total  {printed}") == ["-12.00"]


@pytest.mark.parametrize("printed", ["Total------12.00", "Total:- 12.00", "Total.....12.00"])
def test_a_leader_is_no_minus(printed):
    assert values(printed) == ["12.00"]


def test_three_digits_after_one_mark_depend_on_the_currency_and_the_page():
    assert values("EUR 1.250") == ["1250"]
    assert values("KWD 1.250", decimals=3) == ["1.250"]
    assert values("EUR 1.250", point=".") == ["1.250"]


def test_a_sign_goes_with_its_own_amount():
    assert [(a.mark, str(a.value)) for a in find_amounts("2 RM 5.00  3.00 €4.00")] == [
        ("RM", "5.00"),
        (None, "3.00"),
        ("€", "4.00"),
    ]


def test_minor_units_are_those_of_iso_4217():
    assert [decimals_of(code) for code in ("JPY", "HUF", "RSD", "IQD")] == [0, 2, 2, 3]
