"""A document's text, as printed rows."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol

from attrs import frozen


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


@frozen(kw_only=True)
class DocumentText:
    rows: tuple[Row, ...]
    origin: TextOrigin = TextOrigin.PLAIN
    truncated: bool = False

    @property
    def text(self) -> str:
        return "\n".join(row.text for row in self.rows)


class Reread(Protocol):
    def __call__(self, row: Row) -> Sequence[Row]:
        """Other readings of one row, from OCR of just its region."""
