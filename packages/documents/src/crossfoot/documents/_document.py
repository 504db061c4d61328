"""One way in for every kind of document."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from attrs import field, frozen

from crossfoot.core import DocumentError, DocumentText, Reread, Row, TextOrigin

from ._page import PageReading
from ._pages import scan, scan_again, text_layers
from ._plain import plain_text
from ._source import Kind, kind_of, named, read_source, sha256_of


@frozen(kw_only=True)
class Document:
    text: DocumentText
    sha256: str
    readings: tuple[PageReading, ...] = ()
    """`text` page by page, for a PDF or an image."""
    _data: bytes = field(default=b"", repr=False)
    _kind: Kind = Kind.PLAIN
    _scans: dict[int, bytes] = field(factory=dict, repr=False, eq=False)
    """For each page that OCR read, its notes on where the rows lie."""

    @property
    def reread(self) -> Reread | None:
        """A second look at a doubtful row, if any of the text came from OCR."""
        if not self._scans:
            return None

        @cache
        def reread(row: Row) -> Sequence[Row]:
            try:
                readings = self.other_readings([row])
            except DocumentError:  # The first reading stands, with its doubts.
                return ()
            return tuple(again for reading in readings for again in reading.rows)

        return reread

    def other_readings(self, rows: Collection[Row]) -> list[PageReading]:
        """Further OCR passes over those of `rows` that came from OCR."""
        wanted, others = set(rows), []
        for page, notes in self._scans.items():
            printed = self.readings[page - 1].rows
            if positions := [at for at, row in enumerate(printed) if row in wanted]:
                others += scan_again(self._data, self._kind, notes, positions)
        return others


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
            from ._html import html_text

            text = plain_text(data) if kind is Kind.PLAIN else html_text(data)
            return Document(text=text, sha256=sha256_of(data))
        return _read_pages(data, kind)
    except DocumentError as error:
        raise named(error, name) from None


def _read_pages(data: bytes, kind: Kind) -> Document:
    layers, xml = text_layers(data, kind)
    readings, scans = [], {}
    for number, reading in enumerate(layers, 1):
        if reading is None:
            reading, scans[number] = scan(data, kind, number)
        readings.append(reading)
    text = DocumentText(
        rows=tuple(row for reading in readings for row in reading.rows),
        origin=TextOrigin.OCR if scans else TextOrigin.PDF,
        truncated=any(reading.truncated for reading in readings),
        illegible=any(reading.illegible for reading in readings),
        stamps=tuple(dict.fromkeys(stamp for reading in readings for stamp in reading.stamps)),
        xml=xml,
    )
    return Document(
        text=text,
        sha256=sha256_of(data),
        readings=tuple(readings),
        data=data if scans else b"",
        kind=kind,
        scans=scans,
    )
