"""The reasons that send a document to review."""

from collections.abc import Collection, Iterator

from attrs import evolve

from .._records import FIELD_REASONS, Certainty, Invoice, Reason, Source
from .._totals.split import Split
from .._totals.tax_table import rate_fits
from .merge import merge


def decide(rules: Invoice, split: Split, model: Invoice, require: Collection[str]) -> Invoice:
    """Both witnesses' reading with every reason to review it. No field in `require` is waived."""
    invoice, split = merge(rules, split, model)
    waived = _waived(invoice, split, require)
    invoice = invoice.with_reasons(*_of_fields(invoice, waived), *_of_sums(invoice, split))
    if invoice.review:
        return invoice
    # An approved document holds no guess.
    number, rate = invoice.invoice_number, invoice.vat_rate_bps
    return evolve(
        invoice,
        invoice_number=number if number and number.settled else None,
        vat_rate_bps=rate if rate and rate.settled else None,
    )


def _waived(invoice: Invoice, split: Split, require: Collection[str]) -> set[str]:
    """A till receipt needs no number, and a document that adds up needs no rate."""
    vat, rate = invoice.vat_minor, invoice.vat_rate_bps
    adds_up = split.confirmed and vat and vat.source is not Source.ASSUMED
    optional = {
        "invoice_number": invoice.is_till_receipt,
        "vat_rate_bps": adds_up and not (rate and rate.certainty is Certainty.DISPUTED),
    }
    waived = {name for name, holds in optional.items() if holds and name not in require}
    return waived | {"vat_rate_bps"} if split.several_rates else waived


def _of_fields(invoice: Invoice, waived: set[str]) -> Iterator[Reason]:
    for name, (missing, uncertain) in FIELD_REASONS.items():
        finding = getattr(invoice, name)
        if name in waived or (finding and finding.settled):
            continue
        is_guess = finding and finding.source is Source.ASSUMED and name != "currency"
        yield uncertain if finding and not is_guess else missing


def _of_sums(invoice: Invoice, split: Split) -> Iterator[Reason]:
    net, vat, rate = invoice.net_minor, invoice.vat_minor, invoice.vat_rate_bps
    if split.mismatch:
        yield Reason.VAT_MISMATCH
    if net and vat and not split.rate_holds:
        has_every_rate = split.several_rates and all(p.rate is not None for p in split.parts)
        if has_every_rate or (rate and not rate_fits(net.value, vat.value, rate.value)):
            yield Reason.VAT_RATE_MISMATCH
    if any(finding and finding.value < 0 for finding in (invoice.total_minor, net, vat)):
        yield Reason.CREDIT_OR_SIGN
