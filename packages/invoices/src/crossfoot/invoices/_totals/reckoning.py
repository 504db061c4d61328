"""A page's money: its currency, its total and its tax, and which way it goes."""

from attrs import frozen

from .._fields.currency import (
    as_confirmed_before,
    find_currency,
    has_unknown_currency,
    tied_to_total,
)
from .._fields.known import KnownSeller
from .._layout.page import Line, Page
from .._layout.whereabouts import Whereabouts
from .._records import Finding
from .._text.labels import Tag
from .._text.money import decimals_of
from .figures import Role
from .no_tax import by_habit
from .split import Split
from .sums import TOTALS, Sums, find_sums
from .three_places import point_before_three_digits, with_three_places
from .total import find_total

_CREDITS = (Tag.CREDIT, Tag.CREDIT_MARK, Tag.OWED_BACK)


@frozen(kw_only=True)
class Reckoning:
    page: Page
    """With its amounts as the currency and the country have them read."""
    currency: Finding[str] | None
    total: Finding[int] | None
    split: Split
    sums: Sums
    is_unsupported: bool
    """The sums are in something that is no ISO currency."""
    is_refund: bool


def read_money(page: Page, where: Whereabouts, known: KnownSeller | None) -> Reckoning:
    is_unsupported = not page.marks and has_unknown_currency(page)
    currency = None if is_unsupported else find_currency(page, where)
    if known and known.currency and not is_unsupported:
        currency = as_confirmed_before(currency, known.currency, page, where)
    code = currency.value if currency else None
    point = point_before_three_digits(page, code, where)
    if point:
        page = with_three_places(page, point)
    sums = find_sums(page, code, decimals_of(code), where)
    total, split = find_total(page, sums)
    if total and known and known.charges_tax is not None:
        split = by_habit(split, page, total.value, charges_tax=known.charges_tax)
    if total and point:
        total = total.disputed("its three last digits may be decimals or thousands")
    if currency and any(figure.clear and figure.role in TOTALS for figure in sums.foreign):
        currency = currency.disputed("another total is in another currency")
    return Reckoning(
        page=page,
        currency=currency and tied_to_total(currency, total, page, where),
        total=total,
        split=split,
        sums=sums,
        is_unsupported=is_unsupported,
        is_refund=_is_refund(page, sums),
    )


def _is_refund(page: Page, sums: Sums) -> bool:
    """Whether money goes back to the buyer, even if the total is printed without a sign."""
    if any(figure.minor < 0 for figure in sums.of(Role.GRAND, Role.DUE) if figure.clear):
        return True
    totals = {figure.line for figure in sums.of(*TOTALS) if figure.minor}
    for line in page.lines:
        tags = line.label.tags
        if tags.isdisjoint(_CREDITS):
            continue
        if (line.index in totals and line.label.has_sum_word) or _says_refund(line):
            return True
    return False


def _says_refund(line: Line) -> bool:
    label = line.label
    if line.amounts and not line.amounts[-1].value:
        return False
    if Tag.CREDIT in label.tags:
        return bool(line.amounts) and not label.unknown
    return Tag.CONDITION not in label.tags and Tag.OWED_BACK in label.tags
