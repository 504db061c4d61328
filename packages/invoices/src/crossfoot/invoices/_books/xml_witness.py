"""An e-invoice's XML as the only witness, or as a second one beside the print."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from attrs import define, evolve

from crossfoot.core import DocumentText

from .._records import FIELDS, Certainty, Clue, Finding, Invoice, Reason, Source
from .._text.amounts import find_amounts
from .._text.companies import name_key, same_name
from .._text.dates import find_dates
from .._text.money import decimals_of, to_minor
from .e_invoice import EInvoice, parse_e_invoice

# A page may leave the others to a logo or to arithmetic.
_ALWAYS_PRINTED = ("invoice_number", "issue_date", "total_minor")
# The XML answers these itself.
_SUPERSEDED = {
    *(reason for reason in Reason if reason.startswith(("missing_", "uncertain_"))),
    Reason.VAT_MISMATCH,
    Reason.VAT_RATE_MISMATCH,
}


def read_xml(xml: str, *, require: Collection[str], buyer: str | None) -> Invoice:
    """The fields of an e-invoice that has no print."""
    stated = parse_e_invoice(xml)
    if stated is None:
        return Invoice(reasons=(Reason.E_INVOICE_UNREADABLE,))
    return _decided(stated.invoice, stated, require, buyer)


def with_xml(
    printed: Invoice, text: DocumentText, *, require: Collection[str], buyer: str | None
) -> Invoice:
    """The reading of a page, checked against the XML that its file holds."""
    stated = parse_e_invoice(text.xml or "")
    if stated is None:
        return printed.with_reasons(Reason.E_INVOICE_UNREADABLE)
    page = _CrossCheck(text, stated)
    findings = {name: page.weigh(name, getattr(printed, name)) for name in FIELDS}
    reasons = {*printed.reasons} - _SUPERSEDED | {*stated.invoice.reasons}
    if any(found and found.certainty is Certainty.DISPUTED for found in findings.values()):
        reasons.add(Reason.PRINT_DIFFERS_FROM_XML)
    weighed = evolve(printed, **findings, reasons=())  # type: ignore[arg-type]
    return _decided(weighed.with_reasons(*reasons), stated, require, buyer)


def _decided(
    invoice: Invoice, stated: EInvoice, require: Collection[str], buyer: str | None
) -> Invoice:
    if buyer and any(same_name(buyer, name) for name in stated.seller_names):
        invoice = evolve(invoice, vendor=None)
    needs_rate = "vat_rate_bps" in require and not stated.several_rates
    for name in FIELDS:
        if getattr(invoice, name) is None and (name != "vat_rate_bps" or needs_rate):
            stem = name.removesuffix("_minor").removesuffix("_bps")
            invoice = invoice.with_reasons(Reason(f"missing_{stem}"))
    return invoice


@define
class _CrossCheck:
    """What a page prints anywhere, to hold against what its XML states."""

    text: DocumentText
    stated: EInvoice

    def weigh(self, name: str, read: Finding[Any] | None) -> Finding[Any] | None:
        claim: Finding[Any] | None = getattr(self.stated.invoice, name)
        if claim is None:
            is_kept = read and read.settled and name != "vat_rate_bps"
            return read if is_kept else None
        if read and read.source is Source.ASSUMED:
            read = None
        if read and self._agrees(name, read.value, claim.value):
            clues = (*read.clues, Clue("the same in the XML", 1))
            value = read.value if read.source is Source.KNOWN else claim.value
            return evolve(claim, value=value, line=read.line, text=read.text, clues=clues)
        is_printed = self._prints(name, claim.value)
        if read and read.source is Source.KNOWN and is_printed and name == "vendor":
            return read
        if read and not is_printed and (read.settled or name != "vat_rate_bps"):
            clues = (*read.clues, Clue(f"the XML says {claim.value}", -1))
            return evolve(read, certainty=Certainty.DISPUTED, clues=clues)
        if read and read.settled:
            clues = (Clue(f"the print reads as {read.value}", -1),)
            return evolve(claim, certainty=Certainty.DISPUTED, clues=clues)
        if not is_printed and name in _ALWAYS_PRINTED:
            return evolve(claim, certainty=Certainty.DISPUTED, clues=(Clue("not printed", -1),))
        return claim

    def _agrees(self, name: str, read: Any, claim: Any) -> bool:
        if name == "vendor":
            return any(same_name(read, one) for one in self.stated.seller_names)
        if name == "invoice_number":
            return name_key(read) == name_key(claim)
        if name == "total_minor" and read == self.stated.amount_due:
            return self._prints(name, claim)
        # One may write a credit as negative and the other not. It goes to review either way.
        is_credit = Reason.CREDIT_OR_SIGN in self.stated.invoice.reasons
        return bool(read == claim or (is_credit and name.endswith("_minor") and read == -claim))

    def _prints(self, name: str, value: Any) -> bool:
        if name.endswith("_minor"):
            return abs(value) in self._amounts
        if name == "issue_date":
            return any(value in found.readings for row in self._rows for found in find_dates(row))
        if name == "vat_rate_bps":
            return False
        spellings = self.stated.seller_names if name == "vendor" else [value]
        return any(name_key(one) in name_key(self.text.text) for one in spellings)

    @cached_property
    def _rows(self) -> list[str]:
        return [row.text for row in self.text.rows]

    @cached_property
    def _amounts(self) -> set[int | None]:
        currency = self.stated.invoice.currency
        decimals = decimals_of(currency.value if currency else None)
        found = (amount for row in self._rows for amount in find_amounts(row))
        return {to_minor(abs(amount.value), decimals) for amount in found}
