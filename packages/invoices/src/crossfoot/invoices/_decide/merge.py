"""One reading from two witnesses: the rules' and a model's."""

from collections.abc import Callable
from itertools import product
from operator import eq
from typing import TypeVar

from attrs import evolve

from .._records import Certainty, Finding, Invoice, Source
from .._text.companies import same_name
from .._totals.split import Split
from .._totals.tax_table import TOLERANCE, is_likely_tax, rate_fits

T = TypeVar("T")


def merge(rules: Invoice, split: Split, model: Invoice) -> tuple[Invoice, Split]:
    """`split` is the rules' arithmetic. It is done again if the model changes an amount."""
    total, net, vat = _amounts(rules, split, model)
    is_ruled = all(
        (found and found.value) == (ruled and ruled.value)
        for found, ruled in zip((total, net, vat), _sums(rules), strict=True)
    )
    if not is_ruled:
        split = Split(mismatch=bool(total and net and vat and not _adds_up(total, net, vat)))
    if net and vat and net.certainty is Certainty.CONFIRMED and is_likely_tax(net.value, vat.value):
        split = evolve(split, adds_up=True)
    vendor, number = rules.vendor, rules.invoice_number
    if not (vendor and vendor.source is Source.KNOWN):
        vendor = _weigh(vendor, model.vendor, same_name)
    # A receipt has several numbers, so a model that picks another does not contradict it.
    if not (number and number.settled):
        number = _weigh(number, model.invoice_number)
    merged = Invoice(
        vendor=vendor,
        invoice_number=number,
        issue_date=_weigh(rules.issue_date, model.issue_date),
        currency=_weigh(rules.currency, model.currency),
        total_minor=total,
        net_minor=net,
        vat_minor=vat,
        vat_rate_bps=None if split.several_rates else _rate(rules, split, model, net, vat),
        reasons=(*rules.reasons, *model.reasons),
        is_till_receipt=rules.is_till_receipt,
    )
    return merged, split


def _weigh(
    ruled: Finding[T] | None, claimed: Finding[T] | None, same: Callable[[T, T], bool] = eq
) -> Finding[T] | None:
    if ruled is None or claimed is None:
        return claimed or ruled
    if ruled.source is Source.ASSUMED and ruled.certainty is Certainty.DOUBTFUL:
        return claimed
    if same(ruled.value, claimed.value):
        is_lifted = ruled.certainty is Certainty.DOUBTFUL and claimed.settled
        return evolve(
            ruled, source=Source.BOTH, certainty=Certainty.GIVEN if is_lifted else ruled.certainty
        )
    if not claimed.settled or ruled.certainty is Certainty.CONFIRMED:
        return ruled
    return evolve(
        claimed if ruled.certainty is Certainty.DOUBTFUL else ruled, certainty=Certainty.DISPUTED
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
        [ruled]
        if ruled and ruled.certainty is not Certainty.DOUBTFUL
        else [_printed(ruled), claimed]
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
    is_disputed = finding.certainty is Certainty.DISPUTED
    return finding if is_disputed else evolve(finding, certainty=Certainty.CONFIRMED)


def _adds_up(total: Finding[int], net: Finding[int], vat: Finding[int]) -> bool:
    return abs(net.value + vat.value - total.value) <= TOLERANCE


def _rate(
    rules: Invoice, split: Split, model: Invoice, net: Finding[int] | None, vat: Finding[int] | None
) -> Finding[int] | None:
    ruled, claimed = rules.vat_rate_bps, model.vat_rate_bps
    if ruled and ruled.source is Source.ASSUMED and vat and vat.source is not Source.ASSUMED:
        ruled = None
    if ruled and split.rate_holds:
        return _weigh(evolve(ruled, certainty=Certainty.CONFIRMED), claimed)
    if vat and not vat.value and not ruled:
        return Finding(value=0, source=Source.ARITHMETIC)
    rate = _weigh(ruled, claimed)
    if not (rate and net and vat) or rate.source is Source.ASSUMED:
        return rate
    fits = rate_fits(net.value, vat.value, rate.value)
    return evolve(rate, certainty=Certainty.CONFIRMED) if fits else rate
