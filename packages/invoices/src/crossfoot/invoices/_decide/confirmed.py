"""Laying what a person confirmed for a document over the reading of it."""

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from .._records import Finding, Invoice, Reason, Source, fields_named
from .._totals.tax_table import TOLERANCE

_ESSENTIAL = frozenset({"vendor", "issue_date", "currency", "total_minor"})
_SUMS = ("total_minor", "net_minor", "vat_minor")
_OF_A_FIELD = {
    reason: fields_named(reason.partition("_")[2])[0]
    for reason in Reason
    if reason.startswith(("missing_", "uncertain_"))
}
_ANSWERED_BY = {
    Reason.VAT_MISMATCH: frozenset(_SUMS),
    Reason.VAT_RATE_MISMATCH: frozenset(_SUMS),
    Reason.UNSUPPORTED_CURRENCY: frozenset({"currency"}),
    Reason.MODEL_FAILED: _ESSENTIAL,
    Reason.MODEL_TRUNCATED: _ESSENTIAL,
    Reason.INVALID_MODEL_OUTPUT: _ESSENTIAL,
    Reason.INPUT_TRUNCATED: _ESSENTIAL,
    Reason.PDF_NO_TEXT: _ESSENTIAL,
    Reason.UNREADABLE_SCRIPT: _ESSENTIAL,
    Reason.PRINT_DIFFERS_FROM_XML: _ESSENTIAL,
    Reason.E_INVOICE_UNREADABLE: _ESSENTIAL,
} | {reason: frozenset({name}) for reason, name in _OF_A_FIELD.items()}
"""The fields whose confirmation ends a reason. A credit note or a quotation stays what it is."""


def with_confirmed(invoice: Invoice, values: Mapping[str, object]) -> Invoice:
    if not values:
        return invoice
    findings: dict[str, Any] = {
        name: None if value is None else _confirmed(getattr(invoice, name), value)
        for name, value in values.items()
    }
    lacking = {name for name in _ESSENTIAL & values.keys() if values[name] is None}
    answered = values.keys() - lacking
    ended = {reason for reason, names in _ANSWERED_BY.items() if names <= answered}
    reasons = [reason for reason in invoice.reasons if reason not in ended]
    reasons += [Reason(f"missing_{name.removesuffix('_minor')}") for name in lacking]
    result = evolve(invoice, reasons=(), **findings)
    total, net, vat = result.total_minor, result.net_minor, result.vat_minor
    is_corrected = any(result.values()[name] != invoice.values()[name] for name in _SUMS)
    # The sums that nobody confirmed may have been worked out from the one that was wrong.
    if is_corrected and total and net and vat and not answered.issuperset(_SUMS):
        miss = abs(net.value + vat.value - total.value)
        if miss > TOLERANCE:
            reasons.append(Reason.VAT_MISMATCH)
    if total and total.value < 0:
        reasons.append(Reason.CREDIT_OR_SIGN)
    return result.with_reasons(*reasons)


def _confirmed(read: Finding[object] | None, value: object) -> Finding[object]:
    printed = read if read and read.value == value else Finding(value=value)
    return Finding(value=value, source=Source.KNOWN, line=printed.line, text=printed.text)
