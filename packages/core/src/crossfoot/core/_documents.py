"""A document's text, as printed rows."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol, Self

from attrs import field, frozen

_WIDE_GAP = re.compile(r"\s{2,}|\t")
_INVISIBLE = re.compile("[\u00ad\u034f\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")


@frozen(kw_only=True)
class Box:
    """A region in fractions of the upright page, from its top left corner."""

    x: float
    y: float
    width: float
    height: float


@frozen(kw_only=True)
class Cell:
    """A run of text with a wide gap on either side."""

    text: str
    box: Box | None = None
    confidence: float | None = None
    """The OCR engine's, from 0 to 1."""


@frozen(kw_only=True)
class Row:
    cells: tuple[Cell, ...]
    page: int = 1
    box: Box | None = None

    @property
    def text(self) -> str:
        return "  ".join(cell.text for cell in self.cells)


class TextOrigin(StrEnum):
    PLAIN = "plain"
    HTML = "html"
    PDF = "pdf"
    OCR = "ocr"
    XML = "xml"


@frozen(kw_only=True)
class DocumentText:
    rows: tuple[Row, ...]
    origin: TextOrigin = TextOrigin.PLAIN
    truncated: bool = False
    illegible: bool = False
    """OCR could not read much of the print, as when it is in a script that OCR does not know."""
    stamps: tuple[str, ...] = ()
    """What a PDF prints at a slant or stamps on the page, such as DRAFT. It is in no row."""
    xml: str | None = field(default=None, repr=False)
    """An e-invoice: the whole of an XML file, or the one inside a PDF."""

    @classmethod
    def from_plain(cls, text: str) -> Self:
        """A row a line, with a new cell after a tab or two spaces, and a page a form feed."""
        rows = [
            Row(cells=tuple(Cell(text=cell) for cell in _WIDE_GAP.split(line)), page=number)
            for number, page in enumerate(_INVISIBLE.sub("", text).split("\f"), 1)
            for line in map(str.strip, page.splitlines())
            if line
        ]
        return cls(rows=tuple(rows))

    @property
    def text(self) -> str:
        return "\n".join(row.text for row in self.rows)


class Reread(Protocol):
    def __call__(self, row: Row) -> Sequence[Row]:
        """Other readings of one row, from OCR of just its region."""
