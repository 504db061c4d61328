"""Which of a page's dates is that of its issue."""

import re
from datetime import date
from enum import IntEnum

from attrs import frozen

from .._layout.mail import covering_note
from .._layout.page import Line, Page, Spot
from .._layout.parties import Parties
from .._records import Certainty, Clue, Finding
from .._text.dates import PrintedDate, find_dates
from .._text.labels import Label, Tag
from .._text.phrases import phrase
from .._text.places import DateOrder
from .date_order import Customs, read_date, readings_of

_MOST_DATES = 400
_LONGEST_LABEL = 80
_TIME = re.compile(r"\d\d?:\d\d")
_DAMAGED = re.compile(r"(\d\d)[-/. ](\d\d)[-/. ]?(20\d\d)|(?<!\d)(\d\d)(\d\d)/?(20\d\d)(?!\d)")
_LOOSE = re.compile(r"\d\d? \w{3} \d\d")
"""Among other words, "2 SET 12" is more likely an item than a day in September."""
_ENDS_A_RANGE = re.compile(r"(?:[^\W\d_]{3} \d\d?|\d\.)\s?[-–—]\s?$")


class DateRank(IntEnum):
    """How well a date's label speaks for it. The best-ranked dates must agree."""

    OTHER = 0
    SALE = 1
    """It dates a receipt but not an invoice."""
    UNLABELLED = 2
    TIMED = 3
    DATE = 4
    RECEIPT = 5
    ISSUE = 6


_CLUES = {
    DateRank.OTHER: "labelled as a delivery, a deadline or a period, or damaged",
    DateRank.SALE: "labelled as an order, a payment or a mail",
    DateRank.UNLABELLED: "printed with no label",
    DateRank.TIMED: "printed with a time",
    DateRank.DATE: "labelled as the date",
    DateRank.RECEIPT: "labelled as the receipt's date",
    DateRank.ISSUE: "labelled as the date of issue",
}


@frozen(kw_only=True)
class PageDate:
    printed: PrintedDate
    line: Line
    rank: DateRank
    follows_words: bool = False
    """It comes right after words that no vocabulary has, which may make it any date."""


def page_dates(page: Page, parties: Parties) -> list[PageDate]:
    found: list[PageDate] = []
    in_headers = dict.fromkeys(covering_note(page, parties.mail), DateRank.OTHER) | {
        index: DateRank.OTHER if header.is_forward else DateRank.SALE
        for header in parties.mail
        for index in header.lines
    }
    for line in page.lines:
        if not line.has_digits:
            continue
        dates = find_dates(line.text, compact=Tag.DATE in line.label.tags)[:8]
        if (rank := in_headers.get(line.index)) is not None:
            found += [PageDate(printed=printed, line=line, rank=rank) for printed in dates]
        else:
            found += [_ranked(page, line, printed, dates) for printed in dates]
        if len(found) > _MOST_DATES:
            break
    return found or _damaged_dates(page)


def _damaged_dates(page: Page) -> list[PageDate]:
    """Dates that lost their slashes or ran into a code. They are only a best reading."""
    lines = (line for line in page.lines[:_MOST_DATES] if line.has_digits and not line.amounts)
    return [
        PageDate(printed=printed, line=line, rank=DateRank.OTHER)
        for line in lines
        if line.label.tags.isdisjoint((Tag.CONTACT, Tag.TAX_ID, Tag.REGISTRATION))
        if page.is_ocr or Tag.NUMBER not in line.label.tags
        for match in _DAMAGED.finditer(line.text[:200].replace("O", "0"))
        for printed in find_dates("/".join(filter(None, match.groups())))
    ]


def find_issue_date(
    page: Page, dates: list[PageDate], customs: Customs, *, is_receipt: bool, is_till: bool
) -> Finding[date] | None:
    if not dates:
        return None
    top = lowest = max(found.rank for found in dates)
    if top is DateRank.UNLABELLED and is_receipt:
        lowest = DateRank.SALE
    elif top is DateRank.TIMED and not is_till:  # A browser prints the time above any page.
        lowest = DateRank.UNLABELLED
    rivals = [found for found in dates if found.rank >= lowest]
    best = max(rivals, key=lambda found: (found.rank, not found.follows_words))
    others = [found.printed for found in dates if found is not best]
    reading = read_date(page, best.line.text, best.printed, others, customs)
    is_repeated = any(reading.day in other.readings for other in others)
    doubts = {
        "another date has as good a claim": any(
            found.printed.readings != best.printed.readings
            and reading.day not in found.printed.readings
            for found in rivals
        ),
        "no label makes it the date of issue": top is DateRank.OTHER
        or (top is DateRank.SALE and not is_receipt)
        or (top is DateRank.UNLABELLED and best.follows_words and not (is_repeated or is_till)),
    }
    against = [Clue(doubt, -1) for doubt, applies in doubts.items() if applies]
    found = Finding(
        value=reading.day,
        line=best.line.index,
        certainty=Certainty.DOUBTFUL if against else Certainty.GIVEN,
        clues=(Clue(_CLUES[top], int(top)), *[Clue(reading.why, 0)] * reading.is_sure, *against),
    )
    if not reading.is_sure:
        return found.disputed(reading.why)
    stamps = (found.printed for found in dates if found.rank >= DateRank.TIMED)
    if is_till and not is_repeated and any(_is_a_digit_off(reading.day, s) for s in stamps):
        return found.disputed("the till prints it again with one digit changed")
    is_broken = best.printed.is_broken and not is_repeated
    return found.disputed("a digit may be missing") if is_broken else found


def _is_a_digit_off(day: date, other: PrintedDate) -> bool:
    """A car that was parked overnight has two dates too, but they are a day apart."""
    return day not in other.readings and any(
        sum(a != b for a, b in zip(str(day), str(reading), strict=True)) == 1
        and abs((day - reading).days) > 1
        for reading in other.readings
    )


def order_that_gives(day: str, dates: list[PageDate]) -> DateOrder | None:
    """The one order in which the page's digits are the date YYYY-MM-DD."""
    orders = {
        order
        for found in dates
        if found.printed.separator is not None
        for order, reading in readings_of(found.printed).items()
        if reading.isoformat() == day
    }
    return orders.pop() if len(orders) == 1 else None


def _ranked(page: Page, line: Line, printed: PrintedDate, dates: list[PrintedDate]) -> PageDate:
    column, start = line.cell_at(printed.start)
    start = max([start, *(d.end for d in dates if d.end <= printed.start)])
    words = line.text[start : printed.start][-_LONGEST_LABEL:]
    last_words = re.split(r"\d", words)[-1]
    label = page.read_label(last_words)
    if label.tags <= {Tag.DATE, Tag.FILLER} and not label.unknown and ":" not in words[-3:]:
        whole = page.read_label(words)  # "Invoice 123 of", "Number/date: 123/"
        label = (
            whole if whole.tags > label.tags and (label.tags or Tag.DATE in whole.tags) else label
        )
    if not any(map(str.isalnum, words)):
        words, label = _label_elsewhere(page, Spot(line.index, column))
    if _is_in_a_period(line.text, words, printed, dates):
        rank = DateRank.OTHER
    elif _is_after_a_town(page, words):
        rank = DateRank.DATE
    else:
        rank = _rank_of(label, words)
    if rank in (DateRank.UNLABELLED, DateRank.SALE):
        is_in_prose = label.unknown > 3 and rank is DateRank.UNLABELLED
        is_item = line.label.unknown > 1 and _LOOSE.fullmatch(line.text, printed.start, printed.end)
        if _TIME.search(line.text):
            rank = DateRank.TIMED
        elif is_in_prose or is_item or (line.amounts and Tag.PAID not in label.tags):
            rank = DateRank.OTHER
    return PageDate(printed=printed, line=line, rank=rank, follows_words=label.unknown > 0)


def _is_in_a_period(text: str, words: str, printed: PrintedDate, dates: list[PrintedDate]) -> bool:
    gaps = (text[min(d.end, printed.end) : max(d.start, printed.start)] for d in dates)
    between = phrase("until", r"\s?(?:[-–—]|", r")\s?")
    is_joined = any(len(gap) < 10 and between.fullmatch(gap) for gap in gaps)
    return is_joined or bool(_ENDS_A_RANGE.search(words))  # "Oct 16-Nov 16, 2026"


def _is_after_a_town(page: Page, words: str) -> bool:
    if not phrase("on_the", r"[^\W\d_][^\d,:]{1,30},\s?(?:", " )?").fullmatch(words):
        return False
    return page.read_label(words.partition(",")[0]).tags <= {Tag.FILLER}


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
            return text, page.read_label(text)
    upper = page.above(spot)
    if upper is None or any(map(str.isdigit, page.cell(upper))):
        return "", page.read_label("")
    if Tag.COLUMN in page.lines[upper.line].label.tags and page.lines[spot.line].amounts:
        return "", page.read_label("")  # The date of an item.
    tags = page.label(upper).tags
    is_label = Tag.GREETING not in tags and not tags.isdisjoint((Tag.DATE, Tag.OTHER, Tag.ISSUE))
    return (page.cell(upper), page.label(upper)) if is_label else ("", page.read_label(""))


def _rank_of(label: Label, words: str) -> DateRank:
    # On a Portuguese page, "Original" says which copy it is, and not which date.
    tags = frozenset[Tag]().union(*(tags for tags in label.phrases if Tag.GREETING not in tags))
    of_document = not tags.isdisjoint((Tag.INVOICE, Tag.CREDIT, Tag.ISSUE))
    if Tag.OTHER in tags:
        is_shared = Tag.DUE not in tags and phrase("also", r"/|\s(?:=|", r")\s").search(words)
        return DateRank.ISSUE if of_document and is_shared else DateRank.OTHER
    if Tag.DUE in tags:
        return DateRank.OTHER
    if not tags.isdisjoint((Tag.REFERENCE, Tag.PAID)) or (
        Tag.NOT_A_BILL in tags and not of_document
    ):
        return DateRank.SALE
    if label.unknown > 2:
        return DateRank.UNLABELLED
    if of_document and not tags.isdisjoint((Tag.DATE, Tag.ISSUE)):
        return DateRank.ISSUE
    if Tag.DATE not in tags:
        return DateRank.DATE if of_document and not label.unknown else DateRank.UNLABELLED
    if not tags.isdisjoint((Tag.RECEIPT, Tag.DOCUMENT)):
        return DateRank.RECEIPT
    return DateRank.UNLABELLED if label.unknown else DateRank.DATE
