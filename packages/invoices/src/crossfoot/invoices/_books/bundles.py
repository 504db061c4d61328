"""Telling a file of several invoices from one invoice of several pages."""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import DocumentText

from .._records import Finding, Invoice, Standing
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
        has_another_begun |= first.is_ended_by(page)
        if has_another_begun and page.total:
            return True
        first = first.continued_on(page)
    return False


@frozen(kw_only=True)
class _Bill:
    """What some pages say of the bill that they belong to, guesses aside."""

    vendor: str | None = None
    number: str | None = None
    date: str | None = None
    total: Finding[int] | None = None

    @classmethod
    def on(cls, page: Invoice) -> Self:
        vendor, number, date = (
            name_key(str(found.value))
            if found and found.standing is not Standing.DOUBTFUL
            else None
            for found in (page.vendor, page.invoice_number, page.issue_date)
        )
        return cls(vendor=vendor, number=number, date=date, total=page.total_minor)

    def continued_on(self, page: "_Bill") -> "_Bill":
        return _Bill(
            vendor=self.vendor or page.vendor,
            number=self.number or page.number,
            date=self.date or page.date,
            total=page.total or self.total,
        )

    def is_ended_by(self, page: "_Bill") -> bool:
        if self.total is None:
            return False
        if self.number and page.number:
            return self.number != page.number
        # A till receipt may have no number, and is whole on its page.
        if not (self.date and page.date and page.total):
            return False
        if self.vendor and page.vendor and self.vendor != page.vendor:
            return True
        are_sure = self.total.settled and page.total.settled
        differs = self.date != page.date or (are_sure and self.total.value != page.total.value)
        return differs and not self.number
