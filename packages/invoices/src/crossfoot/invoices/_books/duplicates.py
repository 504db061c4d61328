"""Noticing the second copy of an invoice, so that it is not paid or booked twice."""

from collections.abc import Hashable, Iterator

from .._records import Invoice, Reason
from .._text.companies import name_key, stem_key


class Duplicates:
    """The invoices seen so far. Give it each one in turn, from one thread."""

    def __init__(self) -> None:
        self._first: dict[Hashable, str] = {}

    def check(self, invoice: Invoice, name: str, *contents: str) -> tuple[Invoice, str | None]:
        """The invoice, with the reason `duplicate` if it is one, and the name of its first copy.

        `contents` are what identifies the file, such as `Document.sha256`. Invoices are the same
        if one of those is, or if their vendor, number and total are.
        """
        keys = [*contents, *_identity(invoice)]
        first = next((self._first[key] for key in keys if key in self._first), None)
        for key in keys:
            self._first.setdefault(key, name if first is None else first)
        return (invoice if first is None else invoice.with_reasons(Reason.DUPLICATE)), first


def _identity(invoice: Invoice) -> Iterator[Hashable]:
    # A draft or a delivery note may bear the number and the total of the bill that follows it.
    is_a_bill = Reason.UNSUPPORTED_DOCUMENT not in invoice.reasons
    if is_a_bill and invoice.vendor and invoice.invoice_number and invoice.total_minor:
        vendor, number = stem_key(invoice.vendor.value), name_key(invoice.invoice_number.value)
        yield vendor, number, invoice.total_minor.value
