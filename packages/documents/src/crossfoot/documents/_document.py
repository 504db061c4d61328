"""One way in for every kind of document."""

from pathlib import Path

from attrs import frozen

from crossfoot.core import DocumentError, DocumentText, Reread, Row, TextOrigin

from ._markup import html_text, plain_text
from ._pages import open_pages
from ._source import Kind, kind_of, named, read_source, sha256_of


@frozen(kw_only=True)
class Document:
    text: DocumentText
    sha256: str
    reread: Reread | None = None


def read_document(source: Path | bytes, name: str = "") -> Document:
    name = name or ("" if isinstance(source, bytes) else str(source))
    try:
        data = source if isinstance(source, bytes) else read_source(source)
        kind = kind_of(data, name)
        if kind in (Kind.PLAIN, Kind.HTML):
            text = plain_text(data) if kind is Kind.PLAIN else html_text(data)
            return Document(text=text, sha256=sha256_of(data))
        rows: list[Row] = []
        with open_pages(data, kind) as pages:
            for number in range(1, pages.count + 1):
                if reading := pages.text_layer(number):
                    rows += reading.rows
        text = DocumentText(rows=tuple(rows), origin=TextOrigin.PDF)
        return Document(text=text, sha256=sha256_of(data))
    except DocumentError as error:
        raise named(error, name) from None
