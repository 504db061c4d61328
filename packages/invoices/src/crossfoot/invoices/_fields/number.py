"""The number that the seller gave the document."""

import re
from collections.abc import Iterator
from enum import IntEnum

from attrs import frozen

from .._layout.page import Line, Page, Spot
from .._records import Certainty, Clue, Finding
from .._text.dates import find_dates
from .._text.labels import Label, Tag, read_label
from .._text.phrases import phrase

_MOST_NUMBERS = 200
_LONGEST_LINE = 300
_PLAIN_SIGNS = str.maketrans("‐‑‒–—−⁄∕／", "------///")
_TYPE_CODE = re.compile(r"\(\d{3}\)(?= +no )")
"""The print of an e-invoice gives its UN/EDIFACT type after its title: "Invoice (380) no. 12"."""
_TOKEN = re.compile(r"(?<![^\W_])(?<!\w[./-])[^\W_](?:[\w./-]{0,38}[^\W_])?(?![^\W_])")
_PREFIX = re.compile(r"(?<![\w.-])([A-Z]{1,5}(?: [-/])?) $")
_GROUPS = re.compile(
    r"(?:(?: | ?[-/] ?)[A-Z]{0,3}\d\w{0,12}){1,8}(?=[*|]*$|  | [^\W\d]{2}| \|)|(?: | ?[-/] ?)[A-Z]$"
)
_CUT_SHORT = re.compile(
    r"[-/]$|[-/]  |[^\w\s,;)]\w| \d+(?![\d:.,/-])| ?[-/] ?\w{1,2}\b|[-/ ]?(?:…|\.\.\.)"
)
_SPACED_OUT = re.compile(r"\w(?: [\w/-]){3,}")
_ADDRESS_LINE = re.compile(r"(?=.*\b[A-ZÀ-Ü][a-zß-ü]{2})[\w.,'-]{1,30}(?: [\w.,'-]{1,30}){1,6}")
_CLOCK = re.compile(r"\d:\d\d")
_NOT_A_NUMBER = re.compile(r"\d+[.,]\d\d|\d\d?")
_KINDS = frozenset({Tag.INVOICE, Tag.CREDIT, Tag.RECEIPT, Tag.DOCUMENT, Tag.REFERENCE, Tag.NUMBER})
_OF_SOMETHING_ELSE = frozenset(
    {Tag.OTHER, Tag.DATE, Tag.CONTACT, Tag.TAX_ID, Tag.REGISTRATION, Tag.STREET, Tag.BUYER}
    | {Tag.TOTAL, Tag.GRAND, Tag.AMOUNT, Tag.COUNT, Tag.CARD, Tag.GREETING, Tag.SELLER, Tag.TAX}
)


class _Rank(IntEnum):
    """How well a number's label speaks for it. The best-ranked numbers must agree."""

    REFERENCE = 1
    """It names a receipt but not an invoice."""
    BARE = 2
    DOCUMENT = 3
    RECEIPT = 4
    TITLE = 5
    INVOICE = 6
    CREDIT = 7


_CLUES = {
    _Rank.REFERENCE: "labelled as an order or a transaction",
    _Rank.BARE: "stands under the title",
    _Rank.DOCUMENT: "labelled as the document's number",
    _Rank.RECEIPT: "labelled as the receipt's number",
    _Rank.TITLE: "follows the title",
    _Rank.INVOICE: "labelled as the invoice's number",
    _Rank.CREDIT: "labelled as the credit note's number",
}


@frozen
class _Number:
    text: str
    rank: _Rank
    line: int
    is_whole: bool = True
    """False if more follows that may belong to it."""


def find_number(page: Page, *, is_receipt: bool, is_till: bool) -> Finding[str] | None:
    found: list[_Number] = []
    for line in page.lines:
        if len(found) > _MOST_NUMBERS:
            break
        if "#" in line.text or not line.label.tags.isdisjoint(_KINDS):
            found += [*_beside(page, line), *_under(page, line)]
    if not found:
        return _beside_the_clock(page) if is_till else None
    top = max(number.rank for number in found)
    rivals = [number for number in found if number.rank == top]
    best = max((one for one in rivals if _is_part(rivals[0].text, one.text)), key=_length)
    # A till prints several numbers, any of which finds the sale again.
    may_differ = top is _Rank.REFERENCE or (top is _Rank.RECEIPT and is_till)
    doubts = {
        "another number has as good a claim": not may_differ
        and not all(_is_part(one.text, best.text) for one in rivals),
        "an order's number is not an invoice's": top is _Rank.REFERENCE and not is_receipt,
    }
    against = [Clue(doubt, -1) for doubt, applies in doubts.items() if applies]
    number = Finding(
        value=best.text,
        line=best.line,
        certainty=Certainty.DOUBTFUL if against else Certainty.GIVEN,
        clues=(Clue(_CLUES[top], int(top)), *against),
    )
    return number if best.is_whole else number.disputed("it may be cut short")


def _length(number: _Number) -> int:
    return len(number.text)


def _is_part(number: str, other: str) -> bool:
    """Whether a number is another, or some of its groups, as "0041" is of "HB-0041"."""
    if number == other or number not in other:  # Compiling a pattern for each number is slow.
        return number == other
    return bool(re.search(rf"(?<!\d){re.escape(number)}(?!\d)", other))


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
                clue = Clue("the only long code beside a till's date and time", 1)
                return Finding(value=codes[0], line=line.index, clues=(clue,))
    return None


def _beside(page: Page, line: Line) -> Iterator[_Number]:
    if not line.has_digits:
        return
    text = _without_shared_date(page, _plain(line.text))
    start = 0
    for token in _TOKEN.finditer(text):
        if token.start() < start or not any(map(str.isdigit, token[0])):
            continue
        words, start = text[start : token.start()], token.end()
        words, number = _with_prefix(page, words, token[0])
        label = _last_label(page, words)
        rank = _rank(label)
        if rank is None or re.match(r"[:,]\d|\s?%", text[start : start + 2]):
            continue
        if _is_date(token[0]) and not (
            rank is _Rank.INVOICE and _is_dated_elsewhere(page, line, words)
        ):
            continue
        cell = text[token.start() :].partition("  ")[0]
        if words.endswith("  ") and _is_in_an_address(page, cell) and any(_under(page, line)):
            continue
        groups = _GROUPS.match(text, start)
        is_dated = any(found.start <= len(" - ") for found in find_dates(text[start:]))
        if groups and not (is_dated or find_dates(number + groups[0])):
            number, start = number + groups[0], groups.end()
        if Tag.NUMBER not in label.tags and _NOT_A_NUMBER.fullmatch(number):
            continue
        if rank is _Rank.BARE and not _follows_title(page, line, number):
            continue
        rest = text[start:]
        if (mark := rest.partition("  ")[0]) in ("-", "/"):
            column = min(text.count("  ", 0, start), len(line.row.cells) - 1)
            if more := _code_under(page, Spot(line.index, column)):
                number, rest = number + mark + more, ""
        is_dated = any(found.start <= len(" - ") for found in find_dates(rest))
        is_whole = is_dated or not _CUT_SHORT.match(rest)
        yield _Number(_closed_up(number), rank, line.index, is_whole)


def _is_dated_elsewhere(page: Page, line: Line, words: str) -> bool:
    """Then "no. 12/03/2026" is the twelfth invoice of March, as Polish sellers count them."""
    labelled = (other for other in page.lines[:_MOST_NUMBERS] if Tag.DATE in other.label.tags)
    is_dated = any(other is not line and find_dates(other.text) for other in labelled)
    return is_dated and not words.endswith("  ")


def _plain(text: str) -> str:
    """A line with one kind of dash, and " no " for any sign that means "number"."""
    text = text[:_LONGEST_LINE].translate(_PLAIN_SIGNS).replace("  ", "\t")
    text = phrase("number", r"#|№|\b[nN]\s?\.?[°º]|\b", r"(?:\.|(?=\d))").sub(_as_no, text)
    text = re.sub(r" +", " ", _TYPE_CODE.sub("", text))
    return re.sub(r" ?\t ?", "  ", text).strip()


def _as_no(sign: re.Match[str]) -> str:
    """Letters that touch a number are its own where a label has ended: "number: NO2026-4"."""
    letters, before = sign[0].rstrip("."), sign.string[: sign.start()]
    if not (letters.isalpha() and sign.string[sign.end() : sign.end() + 1].isdigit()):
        return " no "
    is_labelled = before.rstrip().endswith((":", "#")) or Tag.NUMBER in read_label(before).tags
    is_initial = len(letters) == 1 and letters.isascii()  # Czech "č" folds to it.
    is_its_own = is_initial or before.endswith(("-", "/")) or (letters.isupper() and is_labelled)
    return sign[0] if is_its_own else " no "


def _without_shared_date(page: Page, text: str) -> str:
    """A line such as "Number/date: 41/26.05.2026" without its date and that half of its label."""
    if not (dates := find_dates(text)):
        return text
    before, after = text[: dates[0].start], text[dates[0].end :]
    label, colon, value = before.partition(":") if ":" in before else before.partition("  ")
    halves = phrase("also", r"/|\s", r"\s").split(label)
    kept = [half for half in halves if Tag.DATE not in page.read_label(half).tags]
    if len(halves) == 2 and len(kept) == 1 and colon:
        is_invoice = Tag.INVOICE in page.read_label(label).tags
        number = f"{value.strip(' /,-')} {after.lstrip(' /,-')}".strip()
        return f"{'invoice ' * is_invoice}{kept[0]}: {number}"
    is_joined = re.search(r"\d/$", before) and dates[0].separator == "."
    return before[:-1] + after if is_joined else text


def _with_prefix(page: Page, words: str, number: str) -> tuple[str, str]:
    """Capitals before a number are its own, unless they are the label, as in "INV 41"."""
    if not (prefix := _PREFIX.search(words)):
        return words, number
    rest = words[: prefix.start()]
    tags = page.read_label(prefix[1]).tags
    is_labelled = rest.rstrip().endswith(":") and _rank(_last_label(page, rest))
    is_word = len(prefix[1]) > 4 and tags
    if is_word or Tag.NUMBER in tags or (tags & (_KINDS | {Tag.CASH}) and not is_labelled):
        return words, number
    return rest, f"{prefix[1]} {number}"


def _last_label(page: Page, words: str) -> Label:
    cells = [cell for cell in words.split("  ") if any(map(str.isalpha, cell))]
    label = page.read_label(cells[-1] if cells else "")
    if label.tags == {Tag.NUMBER} and len(cells) > 1 and page.read_label(cells[-2]).tags <= _KINDS:
        return page.read_label(" ".join(cells[-2:]))
    return label


def _closed_up(number: str) -> str:
    """Wide letter spacing prints 2041 as "2 0 4 1"."""
    return number.replace(" ", "") if _SPACED_OUT.fullmatch(number) else number


def _code_under(page: Page, spot: Spot) -> str | None:
    """The rest of a number that breaks at a dash."""
    lower = page.below(spot)
    if lower is None and spot.line + 1 < len(page.lines):
        lower = page.spots(page.lines[spot.line + 1])[-1]
    text = _plain(page.cell(lower)) if lower else ""
    is_code = _TOKEN.fullmatch(text) and any(map(str.isdigit, text)) and not _is_date(text)
    return text if is_code else None


def _under(page: Page, line: Line) -> Iterator[_Number]:
    for spot in page.spots(line):
        text = page.cell(spot)
        if any(map(str.isdigit, text)) or len(text) > 40:
            continue
        if Tag.COLUMN in line.label.tags or not (lower := page.below(spot)):
            continue
        value = page.cell(lower)[:_LONGEST_LINE].translate(_PLAIN_SIGNS)
        both = _without_shared_date(page, f"{_plain(text).replace(':', '')}: {value}")
        heading, _, value = both.partition(":")
        label, value = page.read_label(heading), _closed_up(value.strip("#:* "))
        rank = _rank(label)
        if rank is None or label.unknown or _has_value(page, spot):
            continue
        if value.endswith(("-", "/")):
            value += _code_under(page, lower) or ""
        is_code = _TOKEN.fullmatch(value.replace(" ", "")) and any(map(str.isdigit, value))
        is_words = " " in value and any(map(str.islower, value))
        is_title = Tag.NUMBER not in label.tags and len(line.row.cells) == 1
        is_other = is_words or _is_date(value) or _NOT_A_NUMBER.fullmatch(value)
        if is_code and not is_other and not (is_title and " " in value):
            yield _Number(value, min(rank, _Rank.BARE) if is_title else rank, lower.line)


def _has_value(page: Page, spot: Spot) -> bool:
    beside = page.right(spot)
    text = page.cell(beside) if beside else ""
    is_code = any(map(str.isdigit, text)) and not _is_in_an_address(page, text)
    return is_code and not page.read_label(text).tags - {Tag.FILLER, Tag.INVOICE}


def _is_in_an_address(page: Page, cell: str) -> bool:
    """A label's neighbour may be a line of the address in the next column."""
    return bool(_ADDRESS_LINE.fullmatch(cell)) and page.read_label(cell).tags <= {Tag.STREET}


def _rank(label: Label) -> _Rank | None:
    phrases = [tags for tags in label.phrases if Tag.FILLER not in tags or tags & _KINDS]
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
