"""The date of issue: which of the page's dates it is, and whether its day or month comes first."""

import re
from collections.abc import Callable, Iterator
from datetime import date
from enum import IntEnum

from attrs import frozen

from .._layout.page import Line, Page, Spot
from .._records import Finding, Standing
from .._text.dates import PrintedDate, find_dates
from .._text.labels import Label, Tag, read_label
from .._text.places import DateOrder

_MOST_DATES = 400
_LONGEST_LABEL = 80
_TIME = re.compile(r"\d\d?:\d\d")
_AMERICAN_CLOCK = re.compile(r"\s+\d\d?:\d\d:\d\d\s?[AP]M", re.IGNORECASE)
_DAMAGED = re.compile(r"(\d\d)[-/. ](\d\d)[-/. ]?(20\d\d)|(?<!\d)(\d\d)(\d\d)/?(20\d\d)(?!\d)")
_RANGE = re.compile(r"\s?(?:[-–—]|to|bis|au|t/m|tot|al|till)\s?", re.IGNORECASE)
_ENDS_A_RANGE = re.compile(r"(?:[^\W\d_]{3} \d\d?|\d\.)\s?[-–—]\s?$")
_PLACE = re.compile(r"[^\W\d_][^\d,:]{1,30},\s?(?:den |le |il |a )?")
_TWO_DATES_IN_ONE = re.compile(r"/|-\s?(?:und|en)\s|\s(?:and|&|=)\s")


class Rank(IntEnum):
    OTHER = 0
    """A delivery, a deadline or a period."""
    SALE = 1
    """An order or a payment, which dates a receipt but not an invoice."""
    UNLABELLED = 2
    TIMED = 3
    DATE = 4
    RECEIPT = 5
    ISSUE = 6


@frozen(kw_only=True)
class PageDate:
    printed: PrintedDate
    line: Line
    rank: Rank


def page_dates(page: Page) -> list[PageDate]:
    found: list[PageDate] = []
    for line in page.lines:
        if not line.has_digits:
            continue
        dates = find_dates(line.text, compact=Tag.DATE in line.label.tags)[:8]
        found += [PageDate(printed=d, line=line, rank=_rank(page, line, d, dates)) for d in dates]
        if len(found) > _MOST_DATES:
            break
    return found or _damaged_dates(page)


def _damaged_dates(page: Page) -> list[PageDate]:
    """Dates that lost their slashes or ran into a code. They are only a best reading."""
    lines = (line for line in page.lines[:_MOST_DATES] if line.has_digits and not line.amounts)
    return [
        PageDate(printed=printed, line=line, rank=Rank.OTHER)
        for line in lines
        if line.label.tags.isdisjoint((Tag.CONTACT, Tag.TAX_ID, Tag.REGISTRATION))
        if page.is_ocr or Tag.NUMBER not in line.label.tags
        for match in _DAMAGED.finditer(line.text[:200].replace("O", "0"))
        for printed in find_dates("/".join(filter(None, match.groups())))
    ]


def find_issue_date(
    dates: list[PageDate],
    local_order: Callable[[], DateOrder | None],
    setting: DateOrder | None,
    *,
    is_receipt: bool,
) -> Finding[date] | None:
    """`local_order` is the seller's custom, and `setting` the user's locale."""
    if not dates:
        return None
    top = max(found.rank for found in dates)
    # A bare date is no better than that of the sale, so they must agree.
    lowest = Rank.SALE if top is Rank.UNLABELLED and is_receipt else top
    rivals = sorted((found for found in dates if found.rank >= lowest), key=lambda f: -f.rank)
    best = rivals[0]
    value, is_sure = _read(best, dates, local_order, setting)
    differs = any(value not in found.printed.readings for found in rivals)
    is_doubtful = differs or top is Rank.OTHER or (top is Rank.SALE and not is_receipt)
    standing = Standing.DOUBTFUL if is_doubtful else Standing.GIVEN
    return Finding(
        value=value, line=best.line.index, standing=standing if is_sure else Standing.DISPUTED
    )


def _read(
    found: PageDate,
    dates: list[PageDate],
    local_order: Callable[[], DateOrder | None],
    setting: DateOrder | None,
) -> tuple[date, bool]:
    printed = found.printed
    readings = {
        order: day
        for order, day in (
            (DateOrder.DAY_FIRST, printed.day_first),
            (DateOrder.MONTH_FIRST, printed.month_first),
            (DateOrder.YEAR_FIRST, printed.year_first),
        )
        if day
    }
    usual = next(iter(readings.values()))
    if len(set(readings.values())) == 1:
        return usual, True
    spelled = {other.printed.day_first for other in dates if other.printed.separator is None}
    if len(repeated := spelled.intersection(readings.values())) == 1:
        return repeated.pop() or usual, True
    local = local_order()
    if DateOrder.YEAR_FIRST in readings and (local or setting) is DateOrder.YEAR_FIRST:
        return readings[DateOrder.YEAR_FIRST], printed.separator != "."
    readings.pop(DateOrder.YEAR_FIRST, None)
    if len(set(readings.values())) == 1:
        return usual, True
    shown = set(_orders_shown(dates, printed.separator))
    if shown:
        return (readings[shown.pop()], True) if len(shown) == 1 else (usual, False)
    if printed.separator == ".":
        return usual, local is not DateOrder.MONTH_FIRST
    if local is DateOrder.DAY_FIRST and _looks_american(found):
        return (readings[setting], True) if setting in readings else (usual, False)
    order = local if local in readings else setting
    return (readings[order], True) if order in readings else (usual, False)


def order_that_gives(day: str, dates: list[PageDate]) -> DateOrder | None:
    """The one order in which the page's digits are the date YYYY-MM-DD."""
    orders = {
        order
        for found in dates
        if found.printed.separator is not None
        for order, reading in _readings(found.printed).items()
        if reading.isoformat() == day
    }
    return orders.pop() if len(orders) == 1 else None


def _readings(printed: PrintedDate) -> dict[DateOrder, date]:
    days = (printed.day_first, printed.month_first, printed.year_first)
    return {order: day for order, day in zip(DateOrder, days, strict=True) if day}


def _orders_shown(dates: list[PageDate], separator: str | None) -> Iterator[DateOrder]:
    """The orders of the page's other dates that are written alike and can be read one way only."""
    for other in dates:
        printed = other.printed
        if printed.separator == separator and not (printed.day_first and printed.month_first):
            yield DateOrder.DAY_FIRST if printed.day_first else DateOrder.MONTH_FIRST


def _looks_american(found: PageDate) -> bool:
    """Tills everywhere are left on the default of Windows, "3/4/2026 1:05:09 PM"."""
    text, printed = found.line.text, found.printed
    is_unpadded = printed.separator == "/" and not re.search(
        r"\b0", text[printed.start : printed.end]
    )
    return is_unpadded and bool(_AMERICAN_CLOCK.match(text, printed.end))


def _rank(page: Page, line: Line, printed: PrintedDate, dates: list[PrintedDate]) -> Rank:
    text = line.text
    gaps = [text[min(d.end, printed.end) : max(d.start, printed.start)] for d in dates]
    if any(len(gap) < 8 and _RANGE.fullmatch(gap) for gap in gaps):
        return Rank.OTHER
    column, start = line.cell_at(printed.start)
    start = max([start, *(d.end for d in dates if d.end <= printed.start)])
    words = text[start : printed.start][-_LONGEST_LABEL:]
    if _ENDS_A_RANGE.search(words):
        return Rank.OTHER  # "Oct 16-Nov 16, 2026"
    if _PLACE.fullmatch(words) and not read_label(words.partition(",")[0]).tags - {Tag.FILLER}:
        return Rank.DATE
    label = read_label(re.split(r"\d", words)[-1])
    if label.tags and label.tags <= {Tag.DATE, Tag.FILLER} and ":" not in words[-3:]:
        label = read_label(words)  # "Invoice 123 of", "Order 456 of"
    if not any(map(str.isalnum, words)):
        words, label = _label_elsewhere(page, Spot(line.index, column))
    rank = _rank_of(label, words)
    if rank not in (Rank.UNLABELLED, Rank.SALE):
        return rank
    if _TIME.search(text):
        return Rank.TIMED
    is_in_prose = label.unknown > 3 and rank is Rank.UNLABELLED
    return Rank.OTHER if is_in_prose or (line.amounts and Tag.PAID not in label.tags) else rank


def _label_elsewhere(page: Page, spot: Spot) -> tuple[str, Label]:
    """The label to the left of a date, or else above it."""
    for column in range(spot.column - 1, max(spot.column - 3, -1), -1):
        left = Spot(spot.line, column)
        text, label = page.cell(left), page.label(left)
        if any(map(str.isdigit, text)) and not (label.phrases and Tag.DATE in label.phrases[-1]):
            break
        if not label.tags.isdisjoint((Tag.DATE, Tag.OTHER, Tag.ISSUE, Tag.PAID, Tag.REFERENCE)):
            if text.startswith("/") and (start := page.above(left)):
                text = page.cell(start) + text
            return text, read_label(text)
    upper = page.above(spot)
    if upper is None or any(map(str.isdigit, page.cell(upper))):
        return "", read_label("")
    if Tag.COLUMN in page.lines[upper.line].label.tags and page.lines[spot.line].amounts:
        return "", read_label("")  # The date of an item.
    is_label = not page.label(upper).tags.isdisjoint((Tag.DATE, Tag.OTHER, Tag.ISSUE))
    return (page.cell(upper), page.label(upper)) if is_label else ("", read_label(""))


def _rank_of(label: Label, words: str) -> Rank:
    tags = label.tags
    of_document = not tags.isdisjoint((Tag.INVOICE, Tag.CREDIT, Tag.ISSUE))
    if Tag.OTHER in tags:
        is_shared = Tag.DUE not in tags and _TWO_DATES_IN_ONE.search(words)
        return Rank.ISSUE if of_document and is_shared else Rank.OTHER
    if Tag.DUE in tags:
        return Rank.OTHER
    if not tags.isdisjoint((Tag.REFERENCE, Tag.PAID)) or (
        Tag.PROVISIONAL in tags and not of_document
    ):
        return Rank.SALE
    if label.unknown > 2:
        return Rank.UNLABELLED
    if of_document and not tags.isdisjoint((Tag.DATE, Tag.ISSUE)):
        return Rank.ISSUE
    if Tag.DATE not in tags:
        return Rank.DATE if of_document and not label.unknown else Rank.UNLABELLED
    if not tags.isdisjoint((Tag.RECEIPT, Tag.DOCUMENT)):
        return Rank.RECEIPT
    return Rank.UNLABELLED if label.unknown else Rank.DATE
