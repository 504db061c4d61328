"""What kind of document a page is: by what it calls itself, and by how it was paid."""

import re
from enum import StrEnum, auto
from itertools import takewhile
from typing import NamedTuple

from .._text.labels import Label, Tag
from .._text.phrases import phrase
from .page import Line, Page, Spot
from .parties import Parties

_TITLE_LINES = 25
_LONGEST_HEAD = 100
_TITLES = frozenset({Tag.CREDIT, Tag.NOT_A_BILL, Tag.RECEIPT, Tag.INVOICE})
_BEFORE_A_TITLE = _TITLES | {Tag.PAID, Tag.CASH, Tag.FILLER, Tag.GREETING, Tag.VOID}
_BILLS = (Tag.INVOICE, Tag.RECEIPT)
_PAYMENTS = (Tag.DUE, Tag.PAID, Tag.CASH, Tag.CARD)
_CITES = re.compile(r"[\d#№]|:$")
_TIME = re.compile(r"(?<![\d:.-])[012]?\d ?: ?[0-5]\d(?![\d.,-])")
_TWO_CAPITALISED_WORDS = re.compile(r"\W*[A-Z]\w+ [A-Z]")
_MOST_STRANGE_WORDS = 2
_SHORTEST_ADDRESS = 3
"""In cells, with its heading."""


class Kind(StrEnum):
    INVOICE = auto()
    RECEIPT = auto()
    CREDIT_NOTE = auto()
    NOT_A_BILL = auto()
    """A quotation or a delivery note, a void or draft invoice, or a page that says nothing."""


class _Title(NamedTuple):
    tags: frozenset[Tag]
    spot: Spot
    is_heading: bool
    """It stands alone. "Quote no. 5" and "Invoice date" may only cite another document."""


def find_kind(page: Page, *, is_till: bool) -> Kind:
    titles = _titles(page)
    # One form may serve for both, as "Invoice / credit note". Then only the sign can tell.
    if any(Tag.CREDIT in title.tags and not _names_both(page, title.spot) for title in titles):
        return Kind.CREDIT_NOTE
    is_stamped = any(
        not page.read_label(s).tags.isdisjoint((Tag.VOID, Tag.NOT_A_BILL)) for s in page.stamps
    )
    if is_stamped or _is_void(page, is_till) or _is_something_else(page, titles, is_till):
        return Kind.NOT_A_BILL
    if _is_a_specimen(page) or not (is_till or any(map(_speaks_of_a_bill, page.lines))):
        return Kind.NOT_A_BILL
    is_invoice = any(Tag.INVOICE in title.tags for title in titles if title.is_heading)
    is_receipt = any(Tag.RECEIPT in title.tags for title in titles)
    return Kind.RECEIPT if is_receipt and not is_invoice else Kind.INVOICE


def is_till_receipt(page: Page, parties: Parties) -> bool:
    """Whether it was printed at a counter or a table, rather than sent to somebody."""
    priced = (line.label for line in page.lines if line.amounts and not line.label.unknown)
    paid = frozenset[Tag]().union(*(label.tags for label in priced))
    is_cash, is_card = Tag.CASH in paid or Tag.CHANGE in paid, Tag.CARD in paid
    has_time = bool(_TIME.search(page.text))
    till_words = sum(Tag.TILL in line.label.tags and not line.amounts for line in page.lines)
    if not (is_cash or is_card or has_time or till_words):
        return False
    is_invoice = any(Tag.INVOICE in title.tags for title in _titles(page))
    if len(parties.buyer) >= _SHORTEST_ADDRESS:
        if is_cash:
            return has_time or till_words > 0 or not is_invoice
        return till_words > 0 and is_card + has_time + (not is_invoice) > 1
    if is_invoice:
        return is_cash or (has_time and (is_card or till_words > 0))
    return is_cash or has_time or (not parties.buyer and (is_card or till_words > 1))


def _titles(page: Page) -> list[_Title]:
    lines = (line for line in page.lines[:_TITLE_LINES] if not line.amounts)
    spots = (s for n in lines if not n.label.tags.isdisjoint(_TITLES) for s in page.spots(n))
    labelled = ((spot, _title_tags(page.label(spot))) for spot in spots)
    return [
        _Title(tags, spot, _is_heading(page, spot))
        for spot, tags in labelled
        if not tags.isdisjoint(_TITLES)
    ]


def _title_tags(label: Label) -> frozenset[Tag]:
    if not label.phrases or label.unknown > (Tag.NUMBER in label.tags):
        return frozenset()
    first = label.phrases[0]
    return first if label.unknown or first.isdisjoint(_BEFORE_A_TITLE) else label.tags


def _is_heading(page: Page, spot: Spot) -> bool:
    return not _CITES.search(page.cell(spot)) and page.label(spot).tags.isdisjoint(
        (Tag.NUMBER, Tag.DATE)
    )


def _names_both(page: Page, spot: Spot) -> bool:
    return "/" in page.cell(spot) and Tag.INVOICE in page.label(spot).phrases[0]


def _is_something_else(page: Page, titles: list[_Title], is_till: bool) -> bool:
    """Whether it calls itself a quotation or the like, rather than citing one."""
    bills = [title for title in titles if not title.tags.isdisjoint(_BILLS)]
    is_titled = is_till or any(title.is_heading for title in bills)
    for line in _head(page):
        if Tag.NOT_A_BILL not in line.label.tags or Tag.INVOICE in line.label.phrases[0]:
            continue
        first = Spot(line.index, 0)
        is_alone = len(line.row.cells) == 1 or len(line.label.phrases) == 1
        is_plain = not line.label.off_topic and not line.has_digits and _is_heading(page, first)
        if is_alone and is_plain and not _has_value_below(page, first):
            return True
        for spot in () if is_titled else page.spots(line):
            label = page.label(spot)
            if Tag.NOT_A_BILL in label.tags and label.unknown <= _MOST_STRANGE_WORDS:
                is_first = not bills or spot < bills[0].spot
                if is_first or (_is_heading(page, spot) and not _has_value_beside(page, spot)):
                    return True
    return False


def _has_value_beside(page: Page, spot: Spot) -> bool:
    return bool((right := page.right(spot)) and _is_a_code(page, right))


def _has_value_below(page: Page, spot: Spot) -> bool:
    return bool((lower := page.below(spot)) and _is_a_code(page, lower))


def _is_a_code(page: Page, spot: Spot) -> bool:
    text = page.cell(spot)
    return " " not in text and any(map(str.isdigit, text))


def _is_void(page: Page, is_till: bool) -> bool:
    lines = [line for line in page.lines if Tag.VOID in line.label.tags and not line.amounts]
    head = len(_head(page)) if lines else 0
    return any(
        _voids(page.cell(spot), page.label(spot), is_in_head=line.index < head, is_till=is_till)
        for line in lines
        for spot in page.spots(line)
    )


def _is_a_specimen(page: Page) -> bool:
    """Whether "SAMPLE" or the like is stamped on it, or stands by itself at or under its title."""
    alone = phrase("specimen", before=r"\W*", after=r"\W*")
    beside = {title.spot.line + step for title in _titles(page) for step in (-1, 0, 1)}
    near = (line for line in page.lines[: _TITLE_LINES + 1] if line.index in beside)
    cells = (page.cell(spot) for line in near for spot in page.spots(line))
    return any(map(alone.fullmatch, (*page.stamps, *filter(str.isupper, cells))))


def _voids(text: str, label: Label, *, is_in_head: bool, is_till: bool) -> bool:
    at = label.position(Tag.VOID)
    if Tag.VOID not in label.tags or any(Tag.CONDITION in p for p in label.phrases[: at + 2]):
        return False
    name, colon, state = text.rpartition(":")
    is_status = colon and len(name.split()) <= _MOST_STRANGE_WORDS and len(state.split()) == 1
    if is_status and at == len(label.phrases) - 1 and (is_in_head or not is_till):
        return True  # "Estado: Anulada"
    names_this = not label.tags.isdisjoint((*_BILLS, Tag.DOCUMENT))
    if is_till:  # Among its items, "VOID" takes back only one of them.
        return not label.off_topic and (is_in_head or names_this)
    opens = all(Tag.FILLER in phrase for phrase in label.phrases[:at])
    is_a_name = at == 0 and _opens_like_a_name(text, label)
    return not label.off_topic or names_this or (opens and not is_a_name and (is_in_head or at > 1))


def _opens_like_a_name(text: str, label: Label) -> bool:
    """As "Draft House Ltd" does, and "Draft For Approval" does not."""
    is_sentence = any(Tag.FILLER in phrase for phrase in label.phrases[1:2])
    return bool(_TWO_CAPITALISED_WORDS.match(text)) and not is_sentence


def _head(page: Page) -> list[Line]:
    """The lines above the first price."""

    def has_no_price(line: Line) -> bool:
        return Tag.DATE in line.label.tags or not any(a.point or a.mark for a in line.amounts)

    return list(takewhile(has_no_price, page.lines[:_LONGEST_HEAD]))


def _speaks_of_a_bill(line: Line) -> bool:
    tags = line.label.tags
    return not tags.isdisjoint(_BILLS) or bool(line.amounts and not tags.isdisjoint(_PAYMENTS))
