"""Text, OCR and page images from receipts and invoices."""

from ._document import Document, DocumentFile, documents_in, read_document
from ._page import PageReading
from ._pages import render_pages
from ._source import DOCUMENT_SUFFIXES, MAX_PAGES, PAGED_SUFFIXES, sha256_of, verified_source
from ._workers import start_worker
from ._writer import text_pdf, text_png

__all__ = [
    "DOCUMENT_SUFFIXES",
    "MAX_PAGES",
    "PAGED_SUFFIXES",
    "Document",
    "DocumentFile",
    "PageReading",
    "documents_in",
    "read_document",
    "render_pages",
    "sha256_of",
    "start_worker",
    "text_pdf",
    "text_png",
    "verified_source",
]
