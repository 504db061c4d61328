"""What `purchases` prints: its rows, and a table with totals by month and category."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from typing import Any

from crossfoot.collaboration import Identification, LineStatus
from crossfoot.core import CheckResult, printable
from crossfoot.invoices import decimals_of

from .archive import Archive
from .purchases import Purchase

COLUMNS = (
    *("file", "date", "shop", "line", "quantity", "total", "status", "name", "url", "category"),
    *("reasons", "subcategory", "currency", "discount", "paid"),
)
_WIDEST = 44
_SHARED = "Tax, fees and other discounts"
_NOT_ITEMISED = "Not itemised"

Rows = Sequence[tuple[Purchase, Identification]]


def as_data(purchase: Purchase, found: Identification) -> dict[str, Any]:
    return {
        "file": purchase.file,
        "date": purchase.date and purchase.date.isoformat(),
        "shop": purchase.shop,
        "line": purchase.line,
        "quantity": None if purchase.quantity is None else f"{purchase.quantity.normalize():f}",
        "total": _text(purchase.total),
        "status": found.status,
        "name": found.name,
        "url": (found.product and found.product.url) or None,
        "category": found.category,
        "reasons": [*found.reasons, *purchase.doubts],
        "subcategory": found.subcategory,
        "currency": purchase.currency,
        "discount": _text(purchase.discount),
        "paid": _text(purchase.paid),
    }


def as_cells(purchase: Purchase, found: Identification) -> list[object]:
    data = as_data(purchase, found)
    return [" ".join(data[name]) if name == "reasons" else data[name] for name in COLUMNS]


def as_table(rows: Rows, archive: Archive) -> Iterator[str]:
    yield from _aligned(
        [
            ("Date", "Shop", "Line", "Total", "Category", "What it is"),
            *(_cells(purchase, found) for purchase, found in rows),
        ],
        amount=3,
    )
    for (currency, month), sums in sorted(_monthly_totals(rows, archive).items()):
        yield ""
        places = decimals_of(currency or None)
        parts = sorted(sums, key=lambda name: (name in (_SHARED, _NOT_ITEMISED), name))
        whole = sum(amount for name, amount in sums.items() if ": " not in name)
        title = f"{month or 'No date'}, {currency or 'currency not printed'}"
        yield from _aligned(
            [
                (title, f"{whole:,.{places}f}"),
                *((_indented(name), f"{sums[name]:,.{places}f}") for name in parts),
            ],
            amount=1,
        )
    statuses = Counter(found.status for _, found in rows)
    yield ""
    yield (
        f"Purchases: {len(rows)}. Products: {statuses[LineStatus.PRODUCT]}, "
        f"families: {statuses[LineStatus.FAMILY]}, for review: {statuses[LineStatus.REVIEW]}."
    )


def notices(archive: Archive, rows: Rows) -> Iterator[str]:
    """What a person should know about each file that is not simply in the rows."""
    yield from archive.notices()
    listed = {purchase.file for purchase, _ in rows}
    for receipt in archive.receipts:
        stored = receipt.stored
        if stored.filename not in listed:
            yield f"{stored.filename}: no purchases were found on it"
        elif stored.total is not None and stored.check() is not CheckResult.PASS:
            yield f"{stored.filename}: its items do not add up to its total, {stored.total}"
        if receipt.date_is_ambiguous:
            yield (
                f"{stored.filename}: its date is taken as {stored.purchase_date}, but day and "
                "month may be swapped; pass --locale, such as en-US"
            )
    causes = Counter(cause for _, found in rows for cause in {f.cause for f in found.failures})
    for cause, count in causes.items():
        yield f"{count}/{len(rows)} purchases are incomplete ({cause}). {cause.remedy}"


def _monthly_totals(rows: Rows, archive: Archive) -> dict[tuple[str, str], dict[str, Decimal]]:
    """By currency and month. A month adds up to the printed totals of its receipts."""
    sums: dict[tuple[str, str], dict[str, Decimal]] = defaultdict(lambda: defaultdict(Decimal))
    paid: dict[tuple[str, str], Decimal] = defaultdict(Decimal)
    for purchase, found in rows:
        month, total = _month(purchase.currency, purchase.date), purchase.total or Decimal(0)
        category = _category(found)
        sums[month][category] += total
        if found.subcategory:
            sums[month][f"{category}: {found.subcategory}"] += total
        sums[month][_SHARED] += (purchase.paid or 0) - total
        paid[month] += purchase.paid or 0
    for receipt in archive.receipts:
        stored = receipt.stored
        made = sum((i.line_total or Decimal(0) for i in stored.items), stored.taxes or Decimal(0))
        charged = made if stored.total is None else stored.total
        sums[_month(stored.currency, stored.purchase_date)][_NOT_ITEMISED] += charged
    for month, amount in paid.items():
        sums[month][_NOT_ITEMISED] -= amount
    kept = {month: {k: v for k, v in parts.items() if v} for month, parts in sums.items()}
    return {month: parts for month, parts in kept.items() if parts}


def _month(currency: str | None, day: date | None) -> tuple[str, str]:
    return currency or "", f"{day:%Y-%m}" if day else ""


def _category(found: Identification) -> str:
    unknown = "For review" if found.status is LineStatus.REVIEW else "No category"
    return (found.category or unknown).replace(": ", " - ")


def _indented(name: str) -> str:
    category, _, finer = name.partition(": ")
    return f"    {finer}" if finer else f"  {category}"


def _cells(purchase: Purchase, found: Identification) -> tuple[str, ...]:
    meaning = {
        LineStatus.PRODUCT: found.name,
        LineStatus.FAMILY: f"{found.name} (family)",
        LineStatus.REVIEW: f"review: {', '.join(found.reasons).replace('_', ' ')}",
    }[found.status]
    category = found.subcategory or found.category
    cells = purchase.date, purchase.shop, purchase.line, purchase.total, category, meaning
    return tuple("-" if cell is None else str(cell) for cell in cells)


def _aligned(rows: Sequence[Sequence[str]], *, amount: int) -> Iterator[str]:
    """Rows in columns, of which the one at `amount` is set to the right."""
    widths = [min(max(map(len, column)), _WIDEST) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.rjust(width) if at == amount else cell.ljust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield printable("  ".join(cells).rstrip())


def _text(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:f}"
