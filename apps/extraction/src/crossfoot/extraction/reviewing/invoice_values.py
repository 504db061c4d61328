"""An invoice's values as a person reads and types them: in major units, and a rate in percent."""

import re
from collections.abc import Iterator
from decimal import Decimal

from crossfoot.core import InputError, read_number
from crossfoot.invoices import decimals_of, find_dates
from crossfoot.review import Mistake
from crossfoot.scoring import InvoiceValue, score_invoice_field

from ..invoices_suite.decisions import InvoiceDecision
from ..invoicing.fixtures import Fixture

CAPTIONS = {
    "vendor": "Seller",
    "invoice_number": "Number",
    "issue_date": "Date",
    "currency": "Currency",
    "total_minor": "Total",
    "net_minor": "Before tax",
    "vat_minor": "Tax",
    "vat_rate_bps": "Tax rate, %",
}
_WHOLE_IN_BASIS_POINTS = 10_000


def first_accepted(want: InvoiceValue | list[InvoiceValue]) -> InvoiceValue:
    return want[0] if isinstance(want, list) else want


def shown_value(name: str, value: InvoiceValue, currency: InvoiceValue) -> str:
    if not isinstance(value, int):
        return value or ""
    if name.endswith("_bps"):
        return f"{value / 100:g}"
    return f"{Decimal(value).scaleb(-decimals_of(str(currency))):f}"


def typed_value(name: str, text: str, currency: InvoiceValue) -> InvoiceValue:
    """Raises `InputError` unless the text has exactly one reading."""
    if not text:
        return None
    readings: set[InvoiceValue]
    if name == "issue_date":
        readings = {day.isoformat() for found in find_dates(text) for day in found.readings}
        advice = "as YYYY-MM-DD"
    elif name == "currency":
        readings, advice = set(re.findall("^[A-Z]{3}$", text.upper())), "as a code, such as EUR"
    elif name.endswith("_bps"):
        rates = _scaled(text, 2)
        readings = {rate for rate in rates if 0 <= rate <= _WHOLE_IN_BASIS_POINTS}
        advice = "as a percentage with at most two decimals, such as 8.25"
    elif name.endswith("_minor"):
        readings = {*_scaled(text, decimals_of(str(currency)))}
        advice = f"as a plain number, such as {shown_value(name, 123450, currency)}"
    else:
        return text
    if len(readings) != 1:
        raise InputError(f"{CAPTIONS[name]}: write it {advice}.")
    return readings.pop()


def invoice_mistakes(fixture: Fixture, decision: InvoiceDecision) -> Iterator[Mistake]:
    currency = first_accepted(fixture.expected.get("currency", decision.values.get("currency")))
    for name, want in fixture.expected.items():
        if not score_invoice_field(name, got := decision.values.get(name), want).ok:
            yield Mistake(
                what=CAPTIONS[name],
                expected=shown_value(name, first_accepted(want), currency),
                got=shown_value(name, got, decision.values.get("currency")),
            )
    expected = _decision(fixture.expect_reasons or (), bool(fixture.expect_review))
    got_reasons = decision.reasons if fixture.expect_reasons or not fixture.expect_review else ()
    if expected != _decision(got_reasons, bool(decision.reasons)):
        got = _decision(decision.reasons, bool(decision.reasons))
        yield Mistake(what="Decision", expected=expected, got=got)


def _decision(reasons: tuple[str, ...], is_review: bool) -> str:
    why = f" ({', '.join(sorted(reasons)).replace('_', ' ')})" if reasons else ""
    return f"a review{why}" if is_review else "approval"


def _scaled(text: str, decimals: int) -> list[int]:
    """In whole minor units. A point is a decimal one if the unit has that many decimals."""
    numeral = text.replace("−", "-").strip("% ")
    readings = [Decimal(str(reading)).scaleb(decimals) for reading in read_number(numeral)]
    whole = [int(reading) for reading in readings if reading == int(reading)]
    return whole[:1] if len(numeral.rpartition(".")[2]) <= decimals else whole
