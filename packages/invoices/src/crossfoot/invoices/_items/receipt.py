"""A receipt's line items, and the printed sums that they should make."""

from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from itertools import accumulate, combinations

from attrs import evolve, frozen

from crossfoot.core import DocumentText, Reread, Row

from .._layout.page import Page, read_page
from .._reader import MAX_ROWS, read_invoice
from .._records import Certainty
from .._text.labels import Tag
from .._text.money import decimals_of
from .._totals.figures import Role, find_figures, roles_of
from .flags import without_flags
from .line import CENT, ItemLine, Rate, read_item_line
from .shop import find_shop
from .table import (
    ItemList,
    LineItem,
    adjustment,
    is_reduction,
    is_remark,
    make_items,
    ways_to_list,
)

_SUMS = frozenset({Role.SUBTOTAL, Role.NET, Role.TOTAL, Role.GRAND, Role.DUE})
_PAYMENTS = frozenset({Role.CASH, Role.PAID, Role.CHANGE})
_CLOSING = _SUMS | _PAYMENTS | {Role.VAT, Role.ROUNDING}
_MOST_ENDS = 8
_MOST_ADJUSTMENTS = 6
_MOST_REREAD = 10
_MOST_ROWS_TO_REREAD = 300


@frozen(kw_only=True)
class Receipt:
    """Amounts are in major units, and each of them is printed."""

    merchant: str | None = None
    purchase_date: date | None = None
    date_is_ambiguous: bool = False
    """Whether its day and month could be the other way round."""
    currency: str | None = None
    items: tuple[LineItem, ...] = ()
    """In printed order, with any discounts, fees, tips and rounding that follow the subtotal."""
    subtotal: Decimal | None = None
    taxes: Decimal | None = None
    """Only tax that is added to the prices."""
    total: Decimal | None = None
    adds_up: bool = False
    """Whether the items make the printed subtotal, or the total where there is none."""


@frozen(kw_only=True)
class _Sum:
    role: Role
    value: Decimal
    line: int
    clear: bool


@frozen(kw_only=True)
class _Header:
    decimals: int
    total: Decimal | None
    vat: Decimal | None


def read_receipt(
    document: DocumentText, *, reread: Reread | None = None, locale: str | None = None
) -> Receipt:
    """The shop, date, items and sums of a receipt.

    `reread` is tried if they do not add up. `locale` settles the order of day and month.
    """
    rows = list(document.rows[:MAX_ROWS])
    invoice = read_invoice(document, reread=reread, locale=locale)
    decimals = decimals_of(invoice.currency.value if invoice.currency else None)
    total, vat = (
        Decimal(found.value).scaleb(-decimals) if found and found.line is not None else None
        for found in (invoice.total_minor, invoice.vat_minor)
    )
    header = _Header(decimals=decimals, total=total, vat=vat)
    page = read_page(evolve(document, rows=tuple(rows)))
    receipt = _read(page, header)
    if reread and len(rows) <= _MOST_ROWS_TO_REREAD:
        for index in _doubtful_rows(page, receipt):
            if not _faults(receipt):
                break
            for other in reread(rows[index]):
                changed: list[Row] = [*rows[:index], other, *rows[index + 1 :]]
                again = _read(read_page(evolve(document, rows=tuple(changed))), header)
                if _faults(again) < _faults(receipt) and _detail(again) >= _detail(receipt):
                    rows, receipt = changed, again
    day = invoice.issue_date
    return evolve(
        receipt,
        merchant=find_shop(page, invoice.vendor, [item.row for item in receipt.items]),
        purchase_date=day.value if day else None,
        date_is_ambiguous=day is not None and day.certainty is Certainty.DISPUTED,
        currency=invoice.currency.value if invoice.currency else None,
    )


def _read(page: Page, header: _Header) -> Receipt:
    is_whole = not any(amount.point for line in page.lines for amount in line.amounts)
    entries = [read_item_line(line, 0 if is_whole else header.decimals) for line in page.lines]
    sums = [
        _Sum(
            role=f.role, value=Decimal(f.minor).scaleb(-header.decimals), line=f.line, clear=f.clear
        )
        for f in find_figures(page, header.decimals)
    ]
    # A gift card above the first sum was bought, not paid with.
    first_sum = min((f.line for f in sums if f.clear and f.role in _SUMS), default=0)
    for at, entry in enumerate(entries[:first_sum]):
        entries[at] = evolve(entry, is_purchase=Tag.CARD in entry.line.label.tags)
    start = _start(entries)
    ends = _ends(entries, start, header.total)
    entries[start : max(ends)] = [
        *without_flags(entries[start : ends[0]]),
        *without_flags(entries[ends[0] : max(ends)]),
    ]
    receipts = (
        _receipt(entries, listing, end, sums, header)
        for end in ends
        for listing in ways_to_list([e for e in entries[start:end] if not _closes(e)])
    )
    first = next(receipts)
    return first if first.adds_up else next((r for r in receipts if r.adds_up), first)


def _closes(entry: ItemLine) -> bool:
    """Whether a line is certainly no item, but one of the sums or payments."""
    label = entry.line.label
    known = sum(not tags <= {Tag.FILLER} for tags in label.phrases)
    if entry.is_purchase or label.unknown > (known > 1 and Tag.TOTAL in label.tags):
        return False
    if entry.total is None:
        is_heading = _is_heading(entry)
        return not is_heading and not label.tags.isdisjoint((Tag.TOTAL, Tag.SUBTOTAL, Tag.GRAND))
    is_a_count = Tag.COUNT in label.tags and known > 1 and not is_reduction(entry)
    return is_a_count or not _CLOSING.isdisjoint(roles_of(label))


def _may_be_an_item(entry: ItemLine) -> bool:
    is_only_a_remark = is_remark(entry) and not entry.line.label.unknown
    return bool(entry.total) and not _closes(entry) and not is_only_a_remark


def _is_heading(entry: ItemLine) -> bool:
    label = entry.line.label
    columns = sum(not tags.isdisjoint((Tag.COLUMN, Tag.AMOUNT)) for tags in label.phrases)
    is_count = Tag.TOTAL in label.tags and label.position(Tag.TOTAL) < label.position(Tag.COLUMN)
    is_plain = not entry.line.amounts and not entry.line.text.rstrip()[-1:].isdigit()
    has_columns = columns >= 2 or (Tag.COLUMN in label.tags and len(label.phrases) > 1)
    return is_plain and has_columns and label.unknown <= columns + 1 and not is_count


def _start(entries: Sequence[ItemLine]) -> int:
    """The line after the headings of the columns, or else just before the first price."""
    first = next((at for at, entry in enumerate(entries) if _may_be_an_item(entry)), len(entries))
    stop = next((at for at in range(first, len(entries)) if _closes(entries[at])), len(entries))
    last = max((at for at in range(stop) if entries[at].total), default=0)
    headings = [
        at for at in range(last) if _is_heading(entries[at]) and entries[at].line.row.page == 1
    ]
    above = [at for at in headings if at < first]
    if not above and not headings:
        return max(first - 2, 0)
    start = (above[-1] if above else headings[0]) + 1
    # Headings may take two lines.
    while start < first and entries[start].name and not entries[start].line.label.unknown:
        start += 1
    return start


def _ends(entries: Sequence[ItemLine], start: int, total: Decimal | None) -> list[int]:
    """The lines at which the items may stop, the likeliest first."""
    certain: list[int] = []
    possible: list[int] = []
    unlabelled: list[int] = []
    prices: list[Decimal] = []
    running = Decimal(0)
    for at in range(start, len(entries)):
        entry = entries[at]
        roles = roles_of(entry.line.label)
        if prices and _closes(entry):
            certain.append(at)
            if not _PAYMENTS.isdisjoint(roles) or len(certain) == _MOST_ENDS:
                break
        elif entry.total is not None:
            # A label with a misread word, or a product such as "Total Care".
            is_like_a_sum = not _CLOSING.isdisjoint(roles) or Tag.TOTAL in entry.line.label.tags
            is_like_a_sum |= Tag.COUNT in entry.line.label.tags or entry.total == total
            if prices and not certain and is_like_a_sum:
                possible.append(at)
            # An amount that is the sum of all those above it, whatever stands beside it.
            is_bare = bool(prices) and not entry.name and not entry.rate
            if not certain and entry.total == running and (len(prices) > 2 or is_bare):
                unlabelled.append(at)
            if _may_be_an_item(entry):
                prices.append(entry.total)
                running += entry.total
    ends = [*unlabelled[-1:], *certain[:1], *possible[-_MOST_ENDS:], *certain[1:]]
    return ends if certain else [*ends, len(entries)]


def _receipt(
    entries: Sequence[ItemLine],
    listing: ItemList,
    end: int,
    sums: Sequence[_Sum],
    header: _Header,
) -> Receipt:
    items = listing.items
    if not items:
        return Receipt(total=header.total)
    made = sum((item.total for item in items), Decimal(0))
    later = [figure for figure in sums if figure.line >= end]
    subtotal = _printed_subtotal(entries[end : end + 1], later, made, header)
    base = subtotal.value if subtotal else made
    ways = list(_ways_to_total(entries, end, subtotal, later, header))
    if listing.set_aside:
        ways += [([*listing.set_aside, *extras], taxes) for extras, taxes in ways]

    def miss(way: tuple[list[LineItem], Decimal | None]) -> Decimal:
        reached = sum((extra.total for extra in way[0]), base + (way[1] or 0))
        return Decimal(1) if header.total is None else abs(reached - header.total)

    closest = min(ways, key=miss)
    extras, taxes = closest if miss(closest) <= CENT else ways[0]
    return Receipt(
        items=(*items, *extras),
        subtotal=subtotal.value if subtotal else None,
        taxes=taxes,
        total=header.total,
        adds_up=(abs(made - base) if subtotal else miss(closest)) <= CENT
        and all(_is_interim(f, items) for f in sums if items[0].row < f.line < end),
    )


def _is_interim(figure: _Sum, items: Sequence[LineItem]) -> bool:
    """Whether a figure may stand among the items. A subtotal must be that of the last few."""
    if figure.role is not Role.SUBTOTAL or not figure.clear:
        return True
    above = (item.total for item in reversed(items) if item.row < figure.line)
    return figure.value in accumulate(above)


def _printed_subtotal(
    closing: Sequence[ItemLine], later: Sequence[_Sum], made: Decimal, header: _Header
) -> _Sum | None:
    """The sum that the items should make. With tax in the prices, it is not the one without."""
    printed = [figure for figure in later if figure.role in _SUMS]
    printed += [
        _Sum(role=Role.TOTAL, value=entry.total, line=entry.line.index, clear=False)
        for entry in closing
        if entry.total and _PAYMENTS.isdisjoint(roles_of(entry.line.label))
    ]
    reached = min((f for f in printed if abs(f.value - made) <= CENT), key=_line, default=None)
    stated = next((f for f in printed if f.role is Role.SUBTOTAL and f.clear), None)
    if reached is None or stated is None:
        return reached or stated
    steps = {abs(f.value) for f in later if f.role not in _SUMS | _PAYMENTS} | {header.vat or 0, 0}
    is_explained = any(abs(abs(stated.value - made) - step) <= CENT for step in steps)
    return reached if is_explained or reached.line < stated.line else stated


def _ways_to_total(
    entries: Sequence[ItemLine],
    end: int,
    subtotal: _Sum | None,
    later: Sequence[_Sum],
    header: _Header,
) -> Iterator[tuple[list[LineItem], Decimal | None]]:
    """What may be added on the way to the total, starting with everything that is printed."""
    paid = min((f.line for f in later if f.role in _PAYMENTS and f.clear), default=len(entries))
    totals = [f.line for f in later if f.role in _SUMS and f.value == header.total]
    last = max((line for line in totals if line < paid), default=min(totals, default=end))
    first = subtotal.line + 1 if subtotal else end
    tax_lines = {f.line: f.value for f in later if f.role is Role.VAT and first <= f.line < last}
    extras = [
        extra
        for entry in entries[first:last]
        if entry.line.index not in tax_lines and (extra := _extra(entry))
    ]
    added = [sum(tax_lines.values(), Decimal(0)) if tax_lines else None, *tax_lines.values()]
    if header.vat is not None or tax_lines:
        added += [header.vat, Decimal(0)]
    # A reduction may only repeat those among the items, and rounding may lack its sign.
    doubtful = [e for e in extras if e.total < 0 or _is_rounding(entries[e.row])]
    for count in range(3):
        for changed in combinations(doubtful[:_MOST_ADJUSTMENTS], count):
            kept = [
                evolve(extra, total=-extra.total) if extra in changed else extra
                for extra in extras
                if extra not in changed or _is_rounding(entries[extra.row])
            ]
            yield from ((kept, taxes) for taxes in added)


def _extra(entry: ItemLine) -> LineItem | None:
    if not entry.total or is_remark(entry):
        return None
    if _is_rounding(entry):
        return adjustment(entry, entry.total) if abs(entry.total) < 1 else None
    if is_reduction(entry):
        return adjustment(entry, -abs(entry.total))
    if _closes(entry) or not entry.name or not _CLOSING.isdisjoint(roles_of(entry.line.label)):
        return None
    is_purchase = entry.total > 0 and not roles_of(entry.line.label)
    return make_items([entry])[0] if is_purchase else adjustment(entry, entry.total)


def _is_rounding(entry: ItemLine) -> bool:
    return Role.ROUNDING in roles_of(entry.line.label)


def _line(figure: _Sum) -> int:
    return figure.line


def _faults(receipt: Receipt) -> int:
    """How much fails to add up. The whole counts for more than any number of lines."""
    wrong = sum(
        not Rate(quantity=item.quantity, unit_cost=item.unit_cost).gives(item.total)
        for item in receipt.items
        if item.quantity is not None and item.unit_cost is not None
    )
    return wrong + (0 if receipt.adds_up else MAX_ROWS)


def _detail(receipt: Receipt) -> int:
    """A reading must not mend a sum by losing an item or a quantity."""
    return sum(1 + (item.unit_cost not in (None, item.total)) for item in receipt.items)


def _doubtful_rows(page: Page, receipt: Receipt) -> list[int]:
    """The rows with figures among the items and their sums, the least certain first."""
    rows = [item.row for item in receipt.items] or [0, len(page.lines)]
    lines = [line for line in page.lines[max(min(rows) - 2, 0) : max(rows) + 5] if line.has_digits]
    lines.sort(key=lambda line: min(cell.confidence or 1 for cell in line.row.cells[-3:]))
    return [line.index for line in lines[:_MOST_REREAD]]
