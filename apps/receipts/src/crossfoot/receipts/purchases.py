"""What was bought: each printed purchase, with its share of what the receipt charged."""

import re
from collections.abc import Hashable, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate, pairwise

from attrs import evolve, frozen

from crossfoot.collaboration import Identification, ProductIdentifier
from crossfoot.core import DocumentError, ItemEvidence, Search, column_key
from crossfoot.invoices import decimals_of, names_a_product
from crossfoot.snapshots import StoredReceipt, item_evidence

from .archive import Archive, ArchivedReceipt, Progress, no_progress
from .scans import ScanFolder, line_images

_CODE = re.compile(r"\d{4,}")
_PRICE = re.compile(r"\d+[.,]\d\d\b")


@frozen(kw_only=True)
class Purchase:
    file: str
    date: date | None
    shop: str | None
    line: str
    quantity: Decimal | None
    total: Decimal | None
    """The printed price, less `discount`."""
    discount: Decimal
    """What the coupons and voids printed for this line took off."""
    paid: Decimal | None
    """`total`, with its share of the receipt's tax, fees and other discounts."""
    currency: str | None
    doubts: tuple[str, ...]
    """What a person should check besides the product: `missing_date` or `ambiguous_date`."""
    evidence: ItemEvidence
    """Its readings hold the line's page and box, and `source_reference` names its file."""


def list_purchases(archive: Archive) -> list[Purchase]:
    """The purchases by date, and in printed order on each receipt."""
    receipts = sorted(archive.receipts, key=lambda r: r.stored.purchase_date or date.max)
    return [purchase for receipt in receipts for purchase in purchases_on(receipt)]


def purchases_on(receipt: ArchivedReceipt) -> list[Purchase]:
    stored = receipt.stored
    cent = Decimal(1).scaleb(-decimals_of(stored.currency))
    discounts, shared = _discounts(receipt)
    totals = [
        None if (price := stored.items[at].line_total) is None else (price - off).quantize(cent)
        for at, off in discounts.items()
    ]
    shares = _shares(shared + (stored.taxes or 0), [total or Decimal(0) for total in totals], cent)
    doubts = {"missing_date": not stored.purchase_date, "ambiguous_date": receipt.date_is_ambiguous}
    return [
        Purchase(
            file=stored.filename,
            date=stored.purchase_date,
            shop=stored.merchant,
            line=receipt.lines[at],
            quantity=stored.items[at].quantity,
            total=total,
            discount=discounts[at].quantize(cent),
            paid=None if total is None else total + share,
            currency=stored.currency,
            doubts=tuple(doubt for doubt, holds in doubts.items() if holds),
            evidence=evolve(item_evidence(stored, at), name=receipt.lines[at]),
        )
        for at, total, share in zip(discounts, totals, shares, strict=True)
    ]


def identify_purchases(
    purchases: Sequence[Purchase],
    identifier: ProductIdentifier,
    search: Search,
    *,
    scans: ScanFolder | None = None,
    progress: Progress = no_progress,
) -> list[Identification]:
    """Each purchase's product. A line that a shop prints again is looked up only once.

    With `scans`, the model is shown the line's page.
    """
    keys = [_question(purchase.evidence) for purchase in purchases]
    distinct = dict(zip(reversed(keys), reversed(purchases), strict=True))
    found = {}
    with progress("Identifying", len(distinct)) as advance:
        for key, purchase in reversed(distinct.items()):
            found[key] = _identify(purchase.evidence, identifier, search, scans)
            advance()
    return [found[key] for key in keys]


def _identify(
    evidence: ItemEvidence, identifier: ProductIdentifier, search: Search, scans: ScanFolder | None
) -> Identification:
    # The hash vouches for images. Without any, the stored text is all that is used.
    verified = evolve(evidence, source_verified=True)
    if scans is None:
        return identifier(verified, search=search)
    try:
        data = scans.read(evidence.source_reference, evidence.source_sha256)
        images = line_images(data, evidence, crop=identifier.options.crop)
    except DocumentError as error:
        found = identifier(evidence, search=search)
        return evolve(found, failures=(*found.failures, error.failure))
    return identifier(verified, search=search, images=images)


def _question(evidence: ItemEvidence) -> Hashable:
    """All that an identification depends on: not prices or flags, but barcodes and misreadings."""
    name = column_key(evidence.name)
    readings = frozenset(
        tuple(_CODE.findall(text)) if name in column_key(text) else _PRICE.sub("", text)
        for text in (reading.text for reading in evidence.readings)
    )
    checks = evidence.line_check, evidence.receipt_check, evidence.artifact_error
    return evidence.merchant, evidence.name, readings, checks


def _discounts(receipt: ArchivedReceipt) -> tuple[dict[int, Decimal], Decimal]:
    """What is taken off each purchase, by its position, and the sum of what belongs to none."""
    items = receipt.stored.items
    end = _items_before_subtotal(receipt.stored)
    off: dict[int, Decimal] = {}
    shared = Decimal(0)
    latest: dict[str, int] = {}
    above = None
    for at, (item, line) in enumerate(zip(items, receipt.lines, strict=True)):
        amount = item.line_total or Decimal(0)
        # A coupon or a void names its purchase after a word or two of its own.
        names = (column_key(" ".join(line.split()[skipped:])) for skipped in range(3))
        owner = next((latest[n] for n in names if n and n in latest), above if at < end else None)
        if (
            amount < 0
            and owner is not None
            and off[owner] - amount <= (items[owner].line_total or 0)
        ):
            off[owner] -= amount
        elif names_a_product(line) and (amount >= 0 or at < end):
            off[at] = Decimal(0)  # With a minus sign, it is a return.
            latest[column_key(line)] = above = at
        else:
            shared += amount
    return off, shared


def _items_before_subtotal(receipt: StoredReceipt) -> int:
    sums = accumulate(item.line_total or Decimal(0) for item in receipt.items)
    reaching = (count for count, made in enumerate(sums, 1) if made == receipt.subtotal)
    return max(reaching, default=len(receipt.items))


def _shares(amount: Decimal, totals: Sequence[Decimal], cent: Decimal) -> list[Decimal]:
    """An amount split in proportion. Running sums are rounded, so that no cent is lost."""
    weights = [abs(total) for total in totals] if any(totals) else [Decimal(1)] * len(totals)
    whole = sum(weights)
    marks = [(amount * part / whole).quantize(cent) for part in accumulate(weights)]
    return [later - earlier for earlier, later in pairwise([Decimal(0), *marks])]
