"""The header of an electronic invoice in UBL or CII, as XRechnung, Peppol and Factur-X use."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from attrs import frozen

from .._data import data_table
from .._records import Finding, Invoice, Reason, Source
from .._text.money import currencies_of, decimals_of, to_minor
from .._totals.tax_table import TOLERANCE, rate_fits

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_MAX_TAGS = 1_000_000
_DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})")
_DATE = re.compile(r"([0-9]{4})-?([0-9]{2})-?([0-9]{2})")


@frozen(kw_only=True)
class EInvoice:
    invoice: Invoice
    """Its reasons are only those that no missing field explains."""
    seller_names: tuple[str, ...] = ()
    """The legal name and the trading name, either of which a page may print."""
    amount_due: int | None = None
    """The total, less what was paid before and with any rounding."""
    several_rates: bool = False


def parse_e_invoice(xml: str) -> EInvoice | None:
    """None if it is not well formed, is neither UBL nor CII, or has a DTD, as entities need."""
    from defusedxml.ElementTree import fromstring

    if xml.count("<") > _MAX_TAGS:
        return None
    try:
        root = fromstring(xml.lstrip(), forbid_dtd=True)
    except (SyntaxError, ValueError, LookupError):
        return None
    table = data_table("e_invoices")
    # Peppol's envelope holds the invoice one level down.
    for element in (root, *root):
        for syntax in table["syntax"]:
            if element.tag.rpartition("}")[2] in syntax["roots"]:
                return _read(_Terms(element, syntax), table["kinds"])
    return None


@frozen
class _Terms:
    root: "Element"
    paths: dict[str, list[str]]

    def elements(self, term: str) -> Iterator["Element"]:
        for path in self.paths[term]:
            yield from self.root.iterfind("/".join(f"{{*}}{step}" for step in path.split("/")))

    def texts(self, term: str, currency: str | None = None) -> list[str]:
        """Tax may also be stated in a second currency, the one that the seller accounts in."""
        elements = (e for e in self.elements(term) if currency in (None, _currency_of(e, currency)))
        return [text for e in elements if (text := " ".join((e.text or "").split()))]

    def text(self, term: str) -> str | None:
        return next(iter(self.texts(term)), None)

    def amount(self, term: str, currency: str | None) -> int | None:
        return _scaled(next(iter(self.texts(term, currency)), ""), decimals_of(currency))


def _read(terms: _Terms, kinds: dict[str, list[str]]) -> EInvoice:
    currency = (terms.text("currency") or "").upper() or None
    total, net, vat, due = (terms.amount(t, currency) for t in ("total", "net", "vat", "due"))
    if vat is None and not terms.texts("vat") and total is not None and total == net:
        vat = 0
    rates = {_scaled(rate, 2) for rate in terms.texts("rate")}
    rate = next(iter(rates)) if len(rates) == 1 else 0 if vat == 0 else None
    kind = terms.text("kind")
    is_credit = kind in kinds["credit"] or terms.root.tag.endswith("CreditNote")
    reasons = {
        Reason.CREDIT_OR_SIGN: is_credit or any((amount or 0) < 0 for amount in (total, net, vat)),
        Reason.UNSUPPORTED_DOCUMENT: not (is_credit or kind in kinds["bill"])
        or terms.text("is_test") == "true",
        Reason.UNSUPPORTED_CURRENCY: currency and currency not in currencies_of(currency),
    }
    if total is not None and net is not None and vat is not None:
        reasons[Reason.VAT_MISMATCH] = abs(net + vat - total) > TOLERANCE
        reasons[Reason.VAT_RATE_MISMATCH] = rate is not None and not rate_fits(net, vat, rate)
    values = {
        "vendor": terms.text("seller"),
        "invoice_number": terms.text("number"),
        "issue_date": _date(terms.text("date") or ""),
        "currency": currency,
        "total_minor": total,
        "net_minor": net,
        "vat_minor": vat,
        "vat_rate_bps": rate,
    }
    findings: dict[str, Any] = {
        name: Finding(value=value, source=Source.E_INVOICE)
        for name, value in values.items()
        if value is not None
    }
    return EInvoice(
        invoice=Invoice(**findings).with_reasons(*(why for why, holds in reasons.items() if holds)),
        seller_names=tuple(terms.texts("seller")),
        amount_due=due,
        several_rates=len(rates) > 1,
    )


def _currency_of(element: "Element", default: str | None) -> str:
    return (element.get("currencyID") or default or "").strip().upper()


def _scaled(number: str, decimals: int) -> int | None:
    return to_minor(Decimal(number), decimals) if _DECIMAL.fullmatch(number) else None


def _date(text: str) -> date | None:
    with suppress(ValueError):
        if parts := _DATE.match(text):
            return date(*map(int, parts.groups()))
    return None
