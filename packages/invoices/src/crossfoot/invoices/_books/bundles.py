"""Telling a file of several invoices from one invoice of several pages."""

from collections.abc import Callable
from itertools import groupby
from operator import attrgetter
from typing import Self

from attrs import evolve, frozen

from crossfoot.core import DocumentText

from .._records import Certainty, Finding, Invoice
from .._text.companies import name_key, resembles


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
            str(found.value) if found and found.certainty is not Certainty.DOUBTFUL else None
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
            return name_key(self.number) != name_key(page.number)
        # A till receipt may have no number, and is whole on its page.
        if page.total is None or not (self.total.settled or page.total.settled):
            return False
        if self.vendor and page.vendor and not resembles(self.vendor, page.vendor):
            return bool(page.date)
        is_redated = self.date and page.date and self.date != page.date
        are_sure = self.total.settled and page.total.settled
        sums_differ = are_sure and self.total.value != page.total.value
        return bool(is_redated and sums_differ if self.number else is_redated or sums_differ)
