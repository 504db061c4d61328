"""The first witness: what the document's own labels and amounts say."""

from attrs import frozen

from ._fields.currency import in_use_on
from ._fields.date_order import Customs
from ._fields.issue_date import PageDate, find_issue_date, page_dates
from ._fields.known import KnownSellers
from ._fields.number import find_number
from ._fields.vendor import Seller, find_seller
from ._layout.kind import Kind, find_kind, is_till_receipt
from ._layout.page import Page
from ._layout.parties import Parties, find_parties
from ._layout.whereabouts import Whereabouts
from ._records import Finding, Invoice, Reason
from ._text.places import DateOrder
from ._totals.reckoning import read_money
from ._totals.split import Split
from ._totals.sums import Sums


@frozen(kw_only=True)
class Hints:
    """What the user knows and a page may not show."""

    order: DateOrder | None = None
    buyer: str | None = None
    known: KnownSellers | None = None


@frozen(kw_only=True)
class Evidence:
    """The rules' reading, and what a model's answer is checked against."""

    invoice: Invoice
    """Its reasons are only those that no witness can lift."""
    split: Split
    page: Page
    parties: Parties
    dates: list[PageDate]
    where: Whereabouts
    sums: Sums
    seller: Seller | None


def read_by_rules(page: Page, hints: Hints) -> Evidence:
    parties = find_parties(page, hints.buyer)
    is_till = is_till_receipt(page, parties)
    seller = find_seller(page, parties, is_till=is_till)
    known = hints.known.recognise(page, parties, seller) if hints.known else None
    where = Whereabouts(
        page=page,
        buyer=parties.buyer,
        details=seller.details if seller else (),
        country_of_form=seller.country if seller else None,
        is_till=is_till,
    )
    money = read_money(page, where, known)
    page, currency, split = money.page, money.currency, money.split
    kind = find_kind(page, is_till=is_till)
    is_receipt = is_till or kind is Kind.RECEIPT
    number = find_number(page, is_receipt=is_receipt, is_till=is_till)
    dates = [found for found in page_dates(page, parties) if not _is_the_number(found, number)]
    customs = Customs(
        where=where,
        currency=currency,
        confirmed=known.date_order if known else None,
        setting=hints.order,
    )
    issue_date = find_issue_date(page, dates, customs, is_receipt=is_receipt, is_till=is_till)
    reasons = {
        Reason.CREDIT_OR_SIGN: kind is Kind.CREDIT_NOTE or money.is_refund,
        Reason.UNSUPPORTED_CURRENCY: money.is_unsupported,
        Reason.UNSUPPORTED_DOCUMENT: kind is Kind.NOT_A_BILL,
        Reason.UNREADABLE_SCRIPT: page.illegible,
    }
    vendor = known.name if known else seller.name if seller else None
    if currency and issue_date:
        currency = in_use_on(currency, issue_date.value, where)
    invoice = Invoice(
        vendor=_as_it_looks(vendor, page),
        invoice_number=number if is_till else _as_it_looks(number, page),
        issue_date=issue_date,
        currency=currency,
        total_minor=money.total,
        net_minor=split.net,
        vat_minor=split.vat,
        vat_rate_bps=split.rate,
        reasons=tuple(reason for reason, applies in reasons.items() if applies),
        is_till_receipt=is_till,
    )
    return Evidence(
        invoice=invoice,
        split=split,
        page=page,
        parties=parties,
        dates=dates,
        where=where,
        sums=money.sums,
        seller=seller,
    )


def _is_the_number(found: PageDate, number: Finding[str] | None) -> bool:
    printed = found.line.text[found.printed.start : found.printed.end]
    return number is not None and (number.line, number.value) == (found.line.index, printed)


def _as_it_looks(found: Finding[str] | None, page: Page) -> Finding[str] | None:
    """Text is never changed silently, so one that was respelled goes to a person."""
    if found and found.line in page.disguised:
        return found.disputed("some of its letters only look Latin")
    return found
