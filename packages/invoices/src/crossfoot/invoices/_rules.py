"""The first witness: what the document's own labels and amounts say."""

from functools import cache

from attrs import evolve, frozen

from ._fields.currency import Countries, find_currency, has_unknown_currency, is_till_receipt
from ._fields.issue_date import PageDate, find_issue_date, page_dates
from ._fields.known import KnownSellers
from ._fields.number import find_number
from ._fields.vendor import Seller, find_seller
from ._layout.kind import Kind, find_kind
from ._layout.page import Page
from ._layout.parties import Parties, find_parties
from ._records import Finding, Invoice, Reason, Source, Standing
from ._text.labels import Tag
from ._text.money import countries_using, decimals_of
from ._text.places import DateOrder, date_order_in, find_countries
from ._totals.figures import Role
from ._totals.sums import TOTALS, Sums, find_sums
from ._totals.tax import Split
from ._totals.total import find_total

_LETTERHEAD_LINES = 12
_FOREIGN_LABELS = 3
_WORLD_CURRENCIES = ("USD", "EUR")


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
    countries: Countries
    sums: Sums
    seller: Seller | None


def read_by_rules(page: Page, hints: Hints) -> Evidence:
    parties = find_parties(page, hints.buyer)
    seller = find_seller(page, parties)
    known = hints.known.recognise(page, parties, seller) if hints.known else None
    is_till = is_till_receipt(page)
    countries = cache(lambda: _seller_countries(page, parties, seller, is_till))
    currency = find_currency(page, countries)
    is_unsupported = not page.marks and has_unknown_currency(page)
    code = currency.value if currency else None
    sums = find_sums(page, code, decimals_of(code))
    total, split = find_total(page, sums)
    if currency and any(figure.clear and figure.role in TOTALS for figure in sums.foreign):
        currency = evolve(currency, standing=Standing.DISPUTED)
    dates = page_dates(page)
    kind = find_kind(page)
    is_receipt = is_till or kind is Kind.RECEIPT
    reasons = {
        Reason.CREDIT_OR_SIGN: kind is Kind.CREDIT_NOTE or _is_refund(page, sums),
        Reason.UNSUPPORTED_CURRENCY: is_unsupported,
        Reason.UNSUPPORTED_DOCUMENT: kind is Kind.PROVISIONAL,
    }
    invoice = Invoice(
        vendor=known.name if known else seller.name if seller else None,
        invoice_number=find_number(page, is_receipt=is_receipt, is_till=is_till),
        issue_date=find_issue_date(
            dates,
            lambda: _local_order(page, countries, currency),
            hints.order,
            is_receipt=is_receipt,
        ),
        currency=None if is_unsupported else currency,
        total_minor=total,
        net_minor=split.net,
        vat_minor=split.vat,
        vat_rate_bps=split.rate,
        reasons=tuple(reason for reason, applies in reasons.items() if applies),
    )
    return Evidence(
        invoice=invoice,
        split=split,
        page=page,
        parties=parties,
        dates=dates,
        countries=countries,
        sums=sums,
        seller=seller,
    )


def _seller_countries(
    page: Page, parties: Parties, seller: Seller | None, is_till: bool
) -> set[str]:
    details = list(seller.details) if seller else []
    if is_till:  # It has no recipient, so all of its head is the seller's.
        spots = (spot for line in page.lines[:_LETTERHEAD_LINES] for spot in page.spots(line))
        details += [page.cell(spot) for spot in spots if spot not in parties.buyer]
    return find_countries(details) or ({seller.country} if seller and seller.country else set())


def _local_order(
    page: Page, countries: Countries, currency: Finding[str] | None
) -> DateOrder | None:
    """The seller's way with dates, by its country, or else its currency or language."""
    places = countries()
    is_printed = currency and currency.settled and currency.source is Source.DOCUMENT
    if not places and currency and is_printed and currency.value not in _WORLD_CURRENCIES:
        places = countries_using(currency.value)
    orders = {date_order_in(country) for country in places}
    if len(orders) == 1:
        return orders.pop()
    is_foreign = (
        sum(line.label.foreign > line.label.unknown for line in page.lines) >= _FOREIGN_LABELS
    )
    return DateOrder.DAY_FIRST if is_foreign and not orders else None


def _is_refund(page: Page, sums: Sums) -> bool:
    """Whether money goes back to the buyer, even if the total is printed without a sign."""
    owed = (figure.minor for figure in sums.of(Role.GRAND, Role.DUE) if figure.clear)
    refunds = (line for line in page.lines if line.amounts and Tag.CREDIT in line.label.tags)
    return any(minor < 0 for minor in owed) or any(
        line.amounts[-1].value and not line.label.unknown for line in refunds
    )
