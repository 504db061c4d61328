"""A document's rows, each parsed once, and the way from a cell to its neighbours."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from attrs import define, frozen

from crossfoot.core import Box, DocumentText, Row, TextOrigin

from .._text.amounts import Amount, find_rates
from .._text.labels import Label, Languages, languages_shown, read_label
from .._text.memo import remembered
from .._text.notation import Notation, amounts_in, marks_in, notation_of
from .._text.spelling import is_quoted, respelled

_DIGIT = re.compile(r"\d")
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
    """OCR could not read much of it."""
    disguised: frozenset[int] = frozenset()
    """The lines that had Greek or Cyrillic letters in the place of Latin ones."""
    quoted: frozenset[int] = frozenset()
    """The lines that had the ">" of a quoted mail before them."""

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
    as_read = [row for row in document.rows if row.cells]
    rows, disguised = respelled(as_read)
    texts = [row.text for row in rows]
    text = "\n".join(texts)
    shown = languages_shown(texts)
    marks = [mark for printed in texts for mark in marks_in(printed, shown)]
    notation = notation_of(text, marks)
    lines = [
        Line(index, row, printed, *_parse(printed, shown, notation))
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
        quoted=frozenset(n for n, row in enumerate(as_read) if is_quoted(row)),
    )


@remembered
def _parse(
    text: str, shown: Languages, notation: Notation
) -> tuple[Label, bool, Sequence[Amount], Sequence[int]]:
    label = read_label(text, shown)
    if not _DIGIT.search(text):
        return label, False, (), ()
    return label, True, amounts_in(text, shown, notation), tuple(find_rates(text))


def _overlap(box: Box, other: Box | None) -> float:
    if other is None:
        return -1
    return min(box.x + box.width, other.x + other.width) - max(box.x, other.x)
