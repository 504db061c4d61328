"""A document's rows, each parsed once, and the way from a cell to its neighbours."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import define, evolve, frozen

from crossfoot.core import Box, DocumentText, Row, TextOrigin

from .._text.amounts import Amount, find_amounts, find_rates
from .._text.labels import Label, Languages, Tag, languages_shown, read_label
from .._text.memo import remembered
from .._text.money import currencies_of, decimals_of, find_marks, is_wordlike
from .._text.spelling import as_latin, has_look_alikes, plain

_DIGIT = re.compile(r"\d")
_MAY_BE_MONEY = re.compile(r"[.,'’:．，٫] ?[\d–-]|\d[⁰¹²³⁴-⁹]")
_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[.,]\d{3})+(?![\d%]|[.,]\d| %)")
_RAISED_CENTS = re.compile(r"\d[.,]?[⁰¹²³⁴-⁹]{2}")
_DECIMALS = re.compile(r"\d([.,])\d\d(\d?)(?![\d%]|[.,]\d| %)")
_LAST_DECIMALS = re.compile(r"\d[.,]\d\d(\d?)[^\d%\n]{0,5}$", re.MULTILINE)
_SIGN = re.compile(r"[$£¥￥円元฿₠-₿]|zł")
_HEADINGS = (Tag.CURRENCY, Tag.COLUMN)
_CODES = (Tag.NUMBER, Tag.INVOICE, Tag.RECEIPT, Tag.REFERENCE)
_ALIGNED = 0.01
_WIDE_GAP = 5
"""In characters."""
_ROWS_APART = 3
_MOST_COLUMNS = 24


@define
class Line:
    index: int
    row: Row
    text: str
    label: Label
    """Of all its words together."""
    has_digits: bool
    amounts: Sequence[Amount]
    rates: Sequence[int]

    def cell_at(self, offset: int) -> tuple[int, int]:
        """The column of a character of `text`, and where that cell starts."""
        start = 0
        for column, cell in enumerate(self.row.cells[:_MOST_COLUMNS]):
            if offset < start + len(cell.text) + 2:
                return column, start
            start += len(cell.text) + 2
        return len(self.row.cells) - 1, offset

    def is_far_from_next(self, column: int) -> bool:
        """Whether a cell and the next one are too far apart to be one label."""
        left, right = self.row.cells[column : column + 2]
        if left.box is None or right.box is None or not left.text:
            return False
        return right.box.x - left.box.x - left.box.width > _WIDE_GAP * left.box.width / len(
            left.text
        )


class Spot(NamedTuple):
    line: int
    column: int


@frozen(kw_only=True)
class Page:
    lines: list[Line]
    text: str
    marks: list[str]
    """The currency signs and codes, beside an amount or not."""
    origin: TextOrigin
    languages: frozenset[str]
    """The codes of those that it shows. The words of no other mean anything on it."""
    stamps: tuple[str, ...] = ()
    """The words across it, such as "DRAFT", which stand in no row."""
    illegible: bool = False
    disguised: frozenset[int] = frozenset()
    """The lines that had Greek or Cyrillic letters in the place of Latin ones."""

    @property
    def is_ocr(self) -> bool:
        return self.origin is TextOrigin.OCR

    def read_label(self, text: str) -> Label:
        return read_label(text, self.languages)

    def cell(self, spot: Spot) -> str:
        return self.lines[spot.line].row.cells[spot.column].text

    def label(self, spot: Spot) -> Label:
        line = self.lines[spot.line]
        return line.label if len(line.row.cells) == 1 else self.read_label(self.cell(spot))

    def spots(self, line: Line) -> list[Spot]:
        if len(line.row.cells) == 1:
            return [Spot(line.index, 0)]
        return [Spot(line.index, n) for n in range(min(len(line.row.cells), _MOST_COLUMNS))]

    def right(self, spot: Spot) -> Spot | None:
        has_next = spot.column + 1 < len(self.lines[spot.line].row.cells)
        return Spot(spot.line, spot.column + 1) if has_next else None

    def below(self, spot: Spot) -> Spot | None:
        return self._neighbour(spot, 1)

    def above(self, spot: Spot) -> Spot | None:
        return self._neighbour(spot, -1)

    def column_under(self, spot: Spot, limit: int) -> Iterator[Spot]:
        for _ in range(limit):
            if (lower := self.below(spot)) is None:
                return
            yield (spot := lower)

    def _neighbour(self, spot: Spot, step: int) -> Spot | None:
        row = self.lines[spot.line].row
        box = row.cells[spot.column].box
        # Text in another column can stand between two rows of this one.
        for index in range(spot.line + step, spot.line + step * (_ROWS_APART + 1), step):
            if not 0 <= index < len(self.lines) or self.lines[index].row.page != row.page:
                return None
            cells = self.lines[index].row.cells
            if box is None:
                is_aligned = len(cells) == len(row.cells) or spot.column == 0
                return Spot(index, spot.column) if is_aligned else None
            overlaps = [_overlap(box, cell.box) for cell in cells[:_MOST_COLUMNS]]
            if (most := max(overlaps)) > -_ALIGNED:
                return Spot(index, overlaps.index(most))
        return None


def read_page(document: DocumentText) -> Page:
    rows, disguised = _respelled([row for row in document.rows if row.cells])
    texts = [row.text for row in rows]
    text = "\n".join(texts)
    shown = languages_shown(texts)
    marks = [mark for printed in texts for mark in _marks(printed, shown)]
    usual = Counter(marks).most_common(1)
    decimals = decimals_of(currencies_of(usual[0][0])[0] if usual else None)
    # Where sums have no decimals, as in yen or rupiah, a bare whole number may be money too.
    places = [bool(third) for third in _LAST_DECIMALS.findall(text)]
    is_rounded = decimals == 2 and 2 * sum(places) > len(places)
    point = _decimal_mark(text) if decimals == 2 and not is_rounded else None
    whole = not decimals or (
        (is_rounded or not _DECIMALS.search(text)) and not _RAISED_CENTS.search(text)
    )
    lines = [
        Line(index, row, printed, *_parse(printed, shown, decimals, point, whole))
        for index, (row, printed) in enumerate(zip(rows, texts, strict=True))
    ]
    return Page(
        lines=lines,
        text=text,
        marks=marks,
        origin=document.origin,
        languages=shown,
        stamps=document.stamps,
        illegible=document.illegible,
        disguised=disguised,
    )


@remembered
def _parse(
    text: str, shown: Languages, decimals: int, point: str | None, whole: bool
) -> tuple[Label, bool, Sequence[Amount], Sequence[int]]:
    label = read_label(text, shown)
    if not _DIGIT.search(text):
        return label, False, (), ()
    whole = whole and bool(label.names_a_sum or _THOUSANDS.search(text))
    may_hold_money = whole or _MAY_BE_MONEY.search(text) or _marks(text, shown)
    amounts = (
        find_amounts(text, decimals=decimals, point=point, whole=whole) if may_hold_money else ()
    )
    return label, True, tuple(amounts), tuple(find_rates(text))


@remembered
def _marks(text: str, shown: Languages) -> tuple[str, ...]:
    """A line's currencies. In a name or an address, "BHD" and "SEK" are something else."""
    label = read_label(text, shown)
    if not (label.names_a_currency or _SIGN.search(text)):
        return ()
    is_a_sum = label.names_a_sum and label.off_topic <= 1 and _DIGIT.search(text)
    is_about_money = not label.off_topic or is_a_sum or not label.tags.isdisjoint(_HEADINGS)
    is_priced = _DECIMALS.search(text)
    if not is_priced and not label.tags.isdisjoint(_CODES):
        is_about_money = Tag.CURRENCY in label.tags or label.names_a_sum  # "Invoice no RM2041"
    return tuple(
        mark
        for mark in find_marks(text)
        if not mark.isalpha()
        or (is_about_money and not (is_wordlike(mark) and not _stands_by_a_sum(mark, text, label)))
        or (is_priced and mark.lower() != "fr" and not is_wordlike(mark))
    )


def _stands_by_a_sum(mark: str, text: str, label: Label) -> bool:
    """Whether a code that is also a word is beside a number, or in a heading."""
    is_heading = Tag.AMOUNT in label.tags or not label.tags.isdisjoint(_HEADINGS)
    return is_heading or bool(re.search(rf"{mark}\W{{0,4}}\d[\d.,]*(?:\s|$)|\d\s*{mark}", text))


def lone_mark(page: Page) -> str | None:
    """The mark of "135.000", if no sum shows whether it parts thousands or decimals."""
    sums = (
        line for line in page.lines if line.label.names_a_sum and Tag.COUNT not in line.label.tags
    )
    printed = [(line.text[a.start : a.end], a) for line in sums for a in line.amounts[-1:]]
    if any(amount.point for _, amount in printed):
        return None
    marks = {"".join(c for c in text if not c.isdigit()) for text, _ in printed} - {""}
    return marks.pop() if len(marks) == 1 and marks <= {".", ","} else None


def with_three_places(page: Page, point: str) -> Page:
    """The page with each "135.000" read as 135."""

    def reread(amount: Amount, text: str) -> Amount:
        if amount.point or text.count(point, amount.start, amount.end) != 1:
            return amount
        return evolve(amount, value=amount.value / 1000, point=point)

    lines = [evolve(n, amounts=[reread(a, n.text) for a in n.amounts]) for n in page.lines]
    return evolve(page, lines=lines)


def _respelled(rows: list[Row]) -> tuple[list[Row], frozenset[int]]:
    """The rows in their plain spelling, and which of them had letters that only look Latin."""
    texts = [row.text for row in rows]
    if all(map(str.isascii, texts)):
        return rows, frozenset()
    is_disguised = has_look_alikes("".join(texts))
    disguised = frozenset(
        n for n, text in enumerate(texts) if is_disguised and has_look_alikes(text)
    )

    def respelled(row: Row) -> Row:
        texts = (as_latin(cell.text) if is_disguised else cell.text for cell in row.cells)
        cells = (evolve(c, text=plain(text)) for c, text in zip(row.cells, texts, strict=True))
        return evolve(row, cells=tuple(cells))

    return [
        respelled(row) if n in disguised or plain(text) != text else row
        for n, (row, text) in enumerate(zip(rows, texts, strict=True))
    ], disguised


def _decimal_mark(text: str) -> str | None:
    """The mark that stands before two digits more often than before three."""
    counts = Counter((mark, bool(third)) for mark, third in _DECIMALS.findall(text))
    point = max(".,", key=lambda mark: counts[mark, False])
    return point if counts[point, False] > counts[point, True] else None


def _overlap(box: Box, other: Box | None) -> float:
    if other is None:
        return -1
    return min(box.x + box.width, other.x + other.width) - max(box.x, other.x)
