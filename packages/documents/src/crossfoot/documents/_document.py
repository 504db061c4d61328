"""One way in for every kind of document."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import field, frozen

from crossfoot.core import Cause, DocumentError, DocumentText, Reread, Row, TextOrigin

from ._charsets import decoded_markup
from ._page import PageReading
from ._pages import scan, scan_again, text_layers
from ._plain import plain_text
from ._source import PAGED_KINDS, FileKind, kind_of, known_kind, named, read_source, sha256_of
from ._xml import xml_text

if TYPE_CHECKING:
    from ._mail import MailPart


@frozen(kw_only=True)
class Document:
    text: DocumentText
    sha256: str
    readings: tuple[PageReading, ...] = ()
    """`text` page by page, for a PDF or an image."""
    _data: bytes = field(default=b"", repr=False)
    _kind: FileKind = FileKind.PLAIN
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


@frozen(kw_only=True)
class DocumentFile:
    """One document before it is read: a file, or a mail's attachment or body."""

    name: str
    """An attachment's begins with its mail's."""
    data: bytes = field(repr=False)
    _part: "MailPart | None" = field(default=None, repr=False)

    @property
    def has_pages(self) -> bool:
        """Whether `render_pages` can show it."""
        return known_kind(self.data, self.name) in PAGED_KINDS

    def read(self) -> Document:
        with named(self.name):
            if self._part and self._part.subject is not None:
                return Document(text=self._part.body_text(), sha256=sha256_of(self.data))
            kind = (self._part and self._part.kind) or kind_of(self.data, self.name)
            if kind in PAGED_KINDS:
                return _read_pages(self.data, kind)
            return Document(text=_text_of(self.data, kind), sha256=sha256_of(self.data))


def documents_in(source: Path | bytes, name: str = "") -> list[DocumentFile]:
    """A file as one document, or a mail as each attachment that is one, or else its body.

    An attachment of an unknown kind is given too, and raises `DocumentError` when it is read.
    """
    name = name or ("" if isinstance(source, bytes) else str(source))
    with named(name):
        data = source if isinstance(source, bytes) else read_source(source)
        if kind_of(data, name) is not FileKind.MAIL:
            return [DocumentFile(name=name, data=data)]
        from ._mail import documents_of

        parts = documents_of(data)
    files, uses = [], Counter[str]()
    for part in parts:
        uses[part.name] += 1
        own = part.name if uses[part.name] == 1 else f"{uses[part.name]}/{part.name}"
        files.append(DocumentFile(name=f"{name}/{own}" if own else name, data=part.data, part=part))
    return files


def read_document(source: Path | bytes, name: str = "") -> Document:
    """The printed rows of text, HTML, a PDF, an image, an e-invoice, or a mail that holds one.

    With bytes, `name` tells the kinds of text apart, and starts any error's message.
    Raises `DocumentError` for a bad document, and `InputError` if an extra is missing.
    """
    first, *others = documents_in(source, name)
    if others:
        with named(name or str(source)):
            problem = f"the mail holds {len(others) + 1} documents, which `documents_in` gives"
            raise DocumentError(problem, Cause.SOURCE_UNSUPPORTED)
    return first.read()


def _text_of(data: bytes, kind: FileKind) -> DocumentText:
    if kind is FileKind.HTML:
        from ._html import html_text

        return html_text(data)
    return xml_text(data) if kind is FileKind.XML else plain_text(data)


def _read_pages(data: bytes, kind: FileKind) -> Document:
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
        xml=decoded_markup(xml) if xml else None,
    )
    return Document(
        text=text,
        sha256=sha256_of(data),
        readings=tuple(readings),
        data=data if scans else b"",
        kind=kind,
        scans=scans,
    )
