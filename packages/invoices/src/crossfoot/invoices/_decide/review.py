"""Weighing the two witnesses, and the reasons that send a document to review."""

from collections.abc import Callable, Collection
from itertools import product
from operator import eq
from typing import TypeVar

from attrs import evolve

from .._records import Finding, Invoice, Reason, Source, Standing
from .._text.companies import same_name
from .._totals.split import Split
from .._totals.tax_table import TOLERANCE, is_likely_tax, rate_fits

T = TypeVar("T")

_REASONS = {
    "vendor": (Reason.MISSING_VENDOR, Reason.UNCERTAIN_VENDOR),
    "invoice_number": (Reason.MISSING_INVOICE_NUMBER, Reason.MISSING_INVOICE_NUMBER),
    "issue_date": (Reason.MISSING_ISSUE_DATE, Reason.UNCERTAIN_ISSUE_DATE),
    "currency": (Reason.MISSING_CURRENCY, Reason.UNCERTAIN_CURRENCY),
    "total_minor": (Reason.MISSING_TOTAL, Reason.UNCERTAIN_TOTAL),
    "net_minor": (Reason.MISSING_NET, Reason.UNCERTAIN_NET),
    "vat_minor": (Reason.MISSING_VAT, Reason.UNCERTAIN_VAT_AMOUNT),
    "vat_rate_bps": (Reason.MISSING_VAT_RATE, Reason.UNCERTAIN_VAT_RATE),
}


def decide(rules: Invoice, split: Split, model: Invoice, require: Collection[str]) -> Invoice:
    """`split` is the rules' arithmetic, which allows for tips, rounding and several rates."""
    total, net, vat = _amounts(rules, split, model)
    is_ruled = all(
        (found and found.value) == (ruled and ruled.value)
        for found, ruled in zip((total, net, vat), _sums(rules), strict=True)
    )
    several_rates = is_ruled and split.several_rates
    rate = None if several_rates else _rate(rules, split if is_ruled else Split(), model, net, vat)
    merged = Invoice(
        vendor=rules.vendor
        if rules.vendor and rules.vendor.source is Source.KNOWN
        else _weigh(rules.vendor, model.vendor, same_name),
        # A receipt has several numbers, so a model that picks another does not contradict it.
        invoice_number=rules.invoice_number
        if rules.invoice_number and rules.invoice_number.settled
        else _weigh(rules.invoice_number, model.invoice_number),
        issue_date=_weigh(rules.issue_date, model.issue_date),
        currency=_weigh(rules.currency, model.currency),
        total_minor=total,
        net_minor=net,
        vat_minor=vat,
        vat_rate_bps=rate,
        is_till_receipt=rules.is_till_receipt,
    )
    reasons = {*rules.reasons, *model.reasons}
    adds_up = split.confirmed if is_ruled else False
    adds_up = adds_up or bool(
        total
        and net
        and vat
        and net.standing is Standing.CONFIRMED
        and is_likely_tax(net.value, vat.value)
    )
    optional = {"invoice_number": rules.is_till_receipt, "vat_rate_bps": adds_up}
    waived = {name for name, holds in optional.items() if holds and name not in require}
    waived |= {"vat_rate_bps"} if several_rates else set()
    for name, (missing, uncertain) in _REASONS.items():
        finding = getattr(merged, name)
        if name in waived and not (finding and finding.settled):
            merged = evolve(merged, **{name: None})
        elif finding is None or (finding.source is Source.ASSUMED and name != "currency"):
            reasons.add(missing)
        elif not finding.settled:
            reasons.add(uncertain)
    if split.mismatch if is_ruled else (total and net and vat and not _adds_up(total, net, vat)):
        reasons.add(Reason.VAT_MISMATCH)
    is_checked = is_ruled and split.rate_holds
    if net and vat and not is_checked:
        is_off = not rate_fits(net.value, vat.value, rate.value) if rate else False
        if is_off or (several_rates and all(part.rate is not None for part in split.parts)):
            reasons.add(Reason.VAT_RATE_MISMATCH)
    if any(finding and finding.value < 0 for finding in (total, net, vat)):
        reasons.add(Reason.CREDIT_OR_SIGN)
    return evolve(merged, reasons=tuple(reason for reason in Reason if reason in reasons))


def _weigh(
    ruled: Finding[T] | None, claimed: Finding[T] | None, same: Callable[[T, T], bool] = eq
) -> Finding[T] | None:
    if (
        ruled is None
        or claimed is None
        or (ruled.source is Source.ASSUMED and ruled.standing is Standing.DOUBTFUL)
    ):
        return claimed or ruled
    if same(ruled.value, claimed.value):
        is_lifted = ruled.standing is Standing.DOUBTFUL and claimed.settled
        return evolve(
            ruled, source=Source.BOTH, standing=Standing.GIVEN if is_lifted else ruled.standing
        )
    if not claimed.settled or ruled.standing is Standing.CONFIRMED:
        return ruled
    return evolve(
        claimed if ruled.standing is Standing.DOUBTFUL else ruled, standing=Standing.DISPUTED
    )


def _sums(invoice: Invoice) -> tuple[Finding[int] | None, ...]:
    return invoice.total_minor, invoice.net_minor, invoice.vat_minor


def _amounts(rules: Invoice, split: Split, model: Invoice) -> list[Finding[int] | None]:
    pairs = list(zip(_sums(rules), _sums(model), strict=True))
    weighed = [_weigh(ruled, claimed) for ruled, claimed in pairs]
    if split.mismatch or (split.confirmed and rules.total_minor and rules.total_minor.settled):
        return weighed
    # The model may fill gaps and replace guesses, but not what the page clearly labels.
    options = [
        [ruled] if ruled and ruled.standing is not Standing.DOUBTFUL else [_printed(ruled), claimed]
        for ruled, claimed in pairs
    ]
    for total, net, vat in product(*options):
        if total and net and vat and _adds_up(total, net, vat) and abs(vat.value) < abs(net.value):
            is_claimed = Source.MODEL in (total.source, net.source, vat.source)
            if is_claimed or model.total_minor:
                return [_confirmed(finding) for finding in (total, net, vat)]
    return weighed


def _printed(finding: Finding[int] | None) -> Finding[int] | None:
    """A value that was worked out from the others adds up with them by itself."""
    return finding if finding and finding.source is Source.DOCUMENT else None


def _confirmed(finding: Finding[int]) -> Finding[int]:
    is_disputed = finding.standing is Standing.DISPUTED
    return finding if is_disputed else evolve(finding, standing=Standing.CONFIRMED)


def _adds_up(total: Finding[int], net: Finding[int], vat: Finding[int]) -> bool:
    return abs(net.value + vat.value - total.value) <= TOLERANCE


def _rate(
    rules: Invoice, split: Split, model: Invoice, net: Finding[int] | None, vat: Finding[int] | None
) -> Finding[int] | None:
    ruled, claimed = rules.vat_rate_bps, model.vat_rate_bps
    if ruled and ruled.source is Source.ASSUMED and vat and vat.source is not Source.ASSUMED:
        ruled = None
    if ruled and split.rate_holds:
        return _weigh(evolve(ruled, standing=Standing.CONFIRMED), claimed)
    if vat and not vat.value and not ruled:
        return Finding(value=0, source=Source.ARITHMETIC)
    rate = _weigh(ruled, claimed)
    if rate and net and vat and rate_fits(net.value, vat.value, rate.value):
        return evolve(rate, standing=Standing.CONFIRMED)
    return rate
