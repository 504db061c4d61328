"""Telling a file of several invoices from one invoice of several pages."""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import DocumentText

from .._records import Invoice
from .._text.companies import name_key


def holds_several(text: DocumentText, read: Callable[[DocumentText], Invoice]) -> bool:
    """Whether, after a page with a total, another bill begins and reaches a total of its own."""
    pages = [tuple(rows) for _, rows in groupby(text.rows, attrgetter("page"))]
    if len(pages) < 2:
        return False
    first = _Bill()
    has_another_begun = False
    for rows in pages:
        page = _Bill.on(read(evolve(text, rows=rows)))
        has_another_begun |= first.total is not None and first.is_other_than(page)
        if has_another_begun and page.total is not None:
            return True
        first = first.continued_on(page)
    return False


@frozen(kw_only=True)
class _Bill:
    """What some pages settle about the bill that they belong to."""

    vendor: str | None = None
    number: str | None = None
    date: str | None = None
    total: int | None = None

    @classmethod
    def on(cls, page: Invoice) -> Self:
        vendor, number, date = (
            name_key(str(found.value)) if found else None
            for found in (page.vendor, page.invoice_number, page.issue_date)
        )
        is_numbered = page.invoice_number and page.invoice_number.settled
        return cls(
            vendor=vendor,
            number=number if is_numbered else None,
            date=date,
            total=page.total_minor.value if page.total_minor else None,
        )

    def continued_on(self, page: "_Bill") -> "_Bill":
        return _Bill(
            vendor=self.vendor or page.vendor,
            number=self.number or page.number,
            date=self.date or page.date,
            total=self.total if page.total is None else page.total,
        )

    def is_other_than(self, page: "_Bill") -> bool:
        if self.number and page.number:
            return self.number != page.number
        # A till receipt has no number, and is whole on its page.
        is_whole = page.vendor and page.date and page.total is not None
        return bool(is_whole and self.date) and (page.date, page.total) != (self.date, self.total)
