"""One way in for every kind of document."""

from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import field, frozen

from crossfoot.core import (
    Box,
    DocumentError,
    DocumentText,
    Reread,
    Row,
    TextOrigin,
    require_extra,
)

from ._markup import html_text, plain_text
from ._page import PageReading
from ._pages import open_pages
from ._source import MAX_CHARACTERS, Kind, kind_of, named, read_source, sha256_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from ._networks import Pixels
    from ._ocr import Scan
    from ._pdf import Pdf
    from ._photo import Photo

_OCR_AREA = 9_000_000
# OpenCV's warps take no side of 32,767 pixels or more.
_OCR_SIDE = 30_000


@frozen(kw_only=True)
class Document:
    text: DocumentText
    sha256: str
    readings: tuple[PageReading, ...] = ()
    """`text` page by page, for a PDF or an image."""
    _data: bytes = field(default=b"", repr=False)
    _kind: Kind = Kind.PLAIN
    _scans: dict[int, "Scan"] = field(factory=dict, repr=False, eq=False)

    @property
    def reread(self) -> Reread | None:
        """A second look at a doubtful row, if any of the text came from OCR."""
        if not self._scans:
            return None

        # The picture lives as long as the function, so documents that are kept hold none.
        @lru_cache(maxsize=1)
        def upright(page: int) -> "Pixels":
            return self._scans[page].upright(self._picture(page))

        @cache
        def reread(row: Row) -> Sequence[Row]:
            scan = self._scans.get(row.page)
            if scan is None or row not in scan.reading.rows:
                return ()
            readings = scan.look_again(upright(row.page), [scan.reading.rows.index(row)])
            return tuple(again for reading in readings for again in reading.rows)

        return reread

    def other_readings(self, rows: Collection[Row]) -> list[PageReading]:
        """Further OCR passes over some rows of `text`. A text layer's page is first read whole."""
        wanted, others = set(rows), []
        for reading in self.readings:
            positions = [at for at, row in enumerate(reading.rows) if row in wanted]
            if not positions:
                continue
            picture = self._picture(reading.page)
            scan = self._scans.get(reading.page)
            if scan is None:
                scan = _scan(picture, reading.page)
                others.append(scan.reading)
                positions = [
                    at
                    for at, place in enumerate(scan.reading.places)
                    if any(_holds_centre(place, reading.places[known]) for known in positions)
                ]
            others += scan.look_again(scan.upright(picture), positions)
        return others

    def _picture(self, page: int) -> "Image":
        with open_pages(self._data, self._kind) as pages:
            return _picture(pages, page)


def read_document(source: Path | bytes, name: str = "") -> Document:
    """The printed rows of plain text, HTML, a PDF or an image, by OCR where there is no text.

    With bytes, `name` tells HTML from plain text, and starts any error's message.
    Raises `DocumentError` for a bad document, and `InputError` if an extra is missing.
    """
    name = name or ("" if isinstance(source, bytes) else str(source))
    try:
        data = source if isinstance(source, bytes) else read_source(source)
        kind = kind_of(data, name)
        if kind in (Kind.PLAIN, Kind.HTML):
            text = plain_text(data) if kind is Kind.PLAIN else html_text(data)
            return Document(text=text, sha256=sha256_of(data))
        return _read_pages(data, kind)
    except DocumentError as error:
        raise named(error, name) from None


def _read_pages(data: bytes, kind: Kind) -> Document:
    readings: list[PageReading] = []
    scans: dict[int, Scan] = {}
    characters = 0
    with open_pages(data, kind) as pages:
        while len(readings) < pages.count and characters <= MAX_CHARACTERS:
            number = len(readings) + 1
            reading = pages.text_layer(number)
            if reading is None:
                scans[number] = _scan(_picture(pages, number), number)
                reading = scans[number].reading
            readings.append(reading)
            characters += sum(len(row.text) for row in reading.rows)
    text = DocumentText(
        rows=tuple(row for reading in readings for row in reading.rows),
        origin=TextOrigin.OCR if scans else TextOrigin.PDF,
        truncated=len(readings) < pages.count or any(page.truncated for page in readings),
    )
    return Document(
        text=text,
        sha256=sha256_of(data),
        readings=tuple(readings),
        data=data,
        kind=kind,
        scans=scans,
    )


def _picture(pages: "Pdf | Photo", number: int) -> "Image":
    return pages.picture(number, longest=_OCR_SIDE, area=_OCR_AREA, region=None)


def _scan(picture: "Image", number: int) -> "Scan":
    # Not cv2, which rapidocr brings: looking for it fails while another thread imports it.
    for module in ("rapidocr", "onnxruntime"):
        require_extra(module, package="documents", extra="ocr")
    from ._ocr import scan_page

    return scan_page(picture, number)


def _holds_centre(outer: Box, inner: Box) -> bool:
    x, y = inner.x + inner.width / 2 - outer.x, inner.y + inner.height / 2 - outer.y
    return 0 <= x <= outer.width and 0 <= y <= outer.height
