"""The number that the seller gave the document."""

import re
from collections.abc import Iterator
from enum import IntEnum

from .._layout.page import Line, Page, Spot
from .._records import Finding, Standing
from .._text.dates import find_dates
from .._text.labels import Label, Tag, read_label

_MOST_NUMBERS = 200
_LONGEST_LINE = 300
_SIGN = re.compile(r"(?i)#|№|\bn\s?[°º]|\b(?:no|nr|nro|num)(?:\.|(?=\d))")
_TOKEN = re.compile(r"(?<![\w./-])\w(?:[\w./-]{0,38}\w)?(?![\w])")
_PREFIX = re.compile(r"(?<![\w.-])([A-Z]{1,4}) $")
_GROUPS = re.compile(r"(?:(?: | ?[-/] ?)[A-Z]{0,3}\d\w{0,12}){1,8}(?=$|  | [a-z])")
_ADDRESS_LINE = re.compile(r"(?=.*\b[A-ZÀ-Ü][a-zß-ü]{2})[\w.,'-]{1,30}(?: [\w.,'-]{1,30}){1,6}")
_CLOCK = re.compile(r"\d:\d\d")
_NOT_A_NUMBER = re.compile(r"\d+[.,]\d\d|\d\d?")
_KINDS = frozenset({Tag.INVOICE, Tag.CREDIT, Tag.RECEIPT, Tag.DOCUMENT, Tag.REFERENCE, Tag.NUMBER})
_OF_SOMETHING_ELSE = frozenset(
    {Tag.OTHER, Tag.DATE, Tag.CONTACT, Tag.TAX_ID, Tag.REGISTRATION, Tag.STREET, Tag.BUYER}
    | {Tag.TOTAL, Tag.GRAND, Tag.AMOUNT, Tag.COUNT, Tag.CARD, Tag.GREETING, Tag.SELLER, Tag.TAX}
)


class _Rank(IntEnum):
    REFERENCE = 1
    """An order or a transaction, which names a receipt but not an invoice."""
    BARE = 2
    DOCUMENT = 3
    RECEIPT = 4
    TITLE = 5
    INVOICE = 6
    CREDIT = 7


def find_number(page: Page, *, is_receipt: bool, is_till: bool) -> Finding[str] | None:
    found: list[tuple[_Rank, str, int]] = []
    for line in page.lines:
        if len(found) > _MOST_NUMBERS:
            break
        if "#" in line.text or not line.label.tags.isdisjoint(_KINDS):
            found += [*_beside(page, line), *_under(page, line)]
    if not found:
        return _beside_the_clock(page) if is_till else None
    top = max(rank for rank, _, _ in found)
    rivals = [(number, index) for rank, number, index in found if rank == top]
    number, index = rivals[0]
    differs = top > _Rank.REFERENCE and any(o not in number and number not in o for o, _ in rivals)
    is_doubtful = (differs and top is not _Rank.RECEIPT) or (
        top is _Rank.REFERENCE and not is_receipt
    )
    return Finding(
        value=number, line=index, standing=Standing.DOUBTFUL if is_doubtful else Standing.GIVEN
    )


def numbers_of_other_things(line: Line) -> bool:
    """Whether a line's numbers belong to a customer, an order, an account or the like."""
    tags = line.label.tags
    return Tag.REFERENCE in tags or not tags.isdisjoint(_OF_SOMETHING_ELSE - {Tag.DATE})


def _beside_the_clock(page: Page) -> Finding[str] | None:
    """A till that labels no number prints the sale's code on the line with its date and time."""
    for line in page.lines:
        if _CLOCK.search(line.text) and not line.amounts and (dates := find_dates(line.text)):
            if numbers_of_other_things(line) and "#" not in line.text:
                continue
            tokens = _TOKEN.findall(
                f"{line.text[: dates[0].start]} {line.text[dates[0].end :]}"[:_LONGEST_LINE]
            )
            codes = [t for t in tokens if sum(map(str.isdigit, t)) >= 5 and not find_dates(t)]
            if len(codes) == 1:
                return Finding(value=codes[0], line=line.index)
    return None


def _beside(page: Page, line: Line) -> Iterator[tuple[_Rank, str, int]]:
    if not line.has_digits:
        return
    text = _SIGN.sub(" no ", line.text[:_LONGEST_LINE].replace("  ", "\t"))
    text = re.sub(r" +", " ", re.sub(r"\(\d{3}\)(?= +no )", "", text)).replace("\t", "  ")
    start = 0
    for token in _TOKEN.finditer(text):
        if token.start() < start or not any(map(str.isdigit, token[0])):
            continue
        words, start = text[start : token.start()], token.end()
        number = token[0]
        if (prefix := _PREFIX.search(words)) and not read_label(prefix[1]).tags & (
            _KINDS | {Tag.CASH}
        ):
            words, number = words[: prefix.start()], f"{prefix[1]} {number}"
        cells = [cell for cell in words.split("  ") if any(map(str.isalpha, cell))]
        label = read_label(cells[-1] if cells else "")
        if label.tags == {Tag.NUMBER} and len(cells) > 1 and read_label(cells[-2]).tags <= _KINDS:
            label = read_label(" ".join(cells[-2:]))
        rank = _rank(label)
        if rank is None or re.match(r"[:,]\d|\s?%", text[start : start + 2]) or _is_date(token[0]):
            continue
        if (
            words.endswith("  ")
            and _is_in_an_address(text[token.start() :].partition("  ")[0])
            and any(_under(page, line))
        ):
            continue
        if Tag.NUMBER not in label.tags and _NOT_A_NUMBER.fullmatch(number):
            continue
        groups = _GROUPS.match(text, start)
        if groups and not find_dates(number + groups[0]):
            number, start = number + groups[0], groups.end()
        if rank is _Rank.BARE and not _follows_title(page, line, number):
            continue
        yield rank, number, line.index


def _under(page: Page, line: Line) -> Iterator[tuple[_Rank, str, int]]:
    for spot in page.spots(line):
        text = page.cell(spot)
        if any(map(str.isdigit, text)) or len(text) > 40:
            continue
        label = read_label(_SIGN.sub(" no ", text))
        rank = _rank(label)
        if rank is None or label.unknown or Tag.COLUMN in line.label.tags or _has_value(page, spot):
            continue
        lower = page.below(spot)
        value = page.cell(lower).lstrip("#: ") if lower else ""
        is_code = _TOKEN.fullmatch(value.replace(" ", "")) and any(map(str.isdigit, value))
        is_words = " " in value and any(map(str.islower, value))
        if (
            lower
            and is_code
            and not (is_words or _is_date(value) or _NOT_A_NUMBER.fullmatch(value))
        ):
            is_title = Tag.NUMBER not in label.tags and len(line.row.cells) == 1
            if not (is_title and " " in value):
                yield min(rank, _Rank.BARE) if is_title else rank, value, lower.line


def _has_value(page: Page, spot: Spot) -> bool:
    beside = page.right(spot)
    text = page.cell(beside) if beside else ""
    is_code = any(map(str.isdigit, text)) and not _is_in_an_address(text)
    return is_code and not read_label(text).tags - {Tag.FILLER, Tag.INVOICE}


def _is_in_an_address(cell: str) -> bool:
    """A label's neighbour may be a line of the address in the next column."""
    return bool(_ADDRESS_LINE.fullmatch(cell)) and read_label(cell).tags <= {Tag.STREET}


def _rank(label: Label) -> _Rank | None:
    phrases = [phrase for phrase in label.phrases if Tag.FILLER not in phrase or phrase & _KINDS]
    tags = frozenset[Tag]().union(*phrases)
    if not phrases or phrases[-1].isdisjoint(_KINDS) or not tags.isdisjoint(_OF_SOMETHING_ELSE):
        return None
    is_numbered = Tag.NUMBER in tags
    if not tags & (_KINDS - {Tag.NUMBER}):
        return _Rank.BARE if set(label.phrases) == {phrases[-1]} else None
    # A title may go on, as in "Invoice for repairs no. 12".
    is_title = is_numbered and not phrases[0].isdisjoint((Tag.INVOICE, Tag.CREDIT))
    if label.unknown > (3 if is_title else is_numbered):
        return None
    if Tag.CREDIT in tags:
        return _Rank.CREDIT
    if Tag.INVOICE in tags and not (Tag.REFERENCE in tags and len(phrases) > 3):
        return _Rank.INVOICE if is_numbered else _Rank.TITLE
    return next((rank for tag, rank in _LESSER if tag in tags), _Rank.REFERENCE)


_LESSER = (
    (Tag.RECEIPT, _Rank.RECEIPT),
    (Tag.DOCUMENT, _Rank.DOCUMENT),
    (Tag.REFERENCE, _Rank.REFERENCE),
)


def _follows_title(page: Page, line: Line, number: str) -> bool:
    """Whether a bare "No. 123" is the document's, and not that of a house or an item."""
    near = page.lines[max(line.index - 3, 0) : line.index + 1]
    titles = (Tag.INVOICE, Tag.RECEIPT, Tag.CREDIT)
    is_titled = any(not other.label.tags.isdisjoint(titles) for other in near)
    return is_titled and len(number) > 2 and Tag.STREET not in line.label.tags and not line.amounts


def _is_date(text: str) -> bool:
    return any(found.end - found.start >= len(text) - 1 for found in find_dates(text))
