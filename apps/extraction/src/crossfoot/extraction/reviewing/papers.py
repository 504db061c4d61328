"""A document under review, and the place of its fixture."""

from collections.abc import Sequence
from pathlib import Path, PurePath

from attrs import frozen

from crossfoot.core import Cause, DocumentError
from crossfoot.documents import (
    DOCUMENT_SUFFIXES,
    PAGED_SUFFIXES,
    DocumentFile,
    documents_in,
    sha256_of,
)
from crossfoot.invoices import Reason, fields_named

from ..invoices_suite.decisions import InvoiceDecision

_LONGEST_STEM = 40


@frozen(kw_only=True)
class Paper:
    path: Path
    """The document, or the mail that holds it."""
    sha256: str | None
    decisions: Sequence[InvoiceDecision]
    """Every arm's, or the only one."""
    json: Path
    copy: Path | None = None
    """The document's copy beside `json`, if that cannot be beside the original."""

    @property
    def reasons(self) -> list[Reason]:
        """Why it goes to review, apart from what would show that an arm is a model."""
        given = {reason for decision in self.decisions for reason in decision.reasons}
        return [reason for reason in Reason if reason in given and "model" not in reason]

    @property
    def doubtful_fields(self) -> set[str]:
        named = (reason.partition("_") for reason in self.reasons)
        return {*fields_named(name for kind, _, name in named if kind in ("missing", "uncertain"))}

    def file(self) -> DocumentFile:
        """From the disk again. Raises `DocumentError` if it has changed."""
        for file in documents_in(self.path):
            if self.sha256 in (None, sha256_of(file.data)):
                return file
        raise DocumentError(f"{self.path} has changed since it was read.", Cause.SOURCE_CHANGED)

    def content(self) -> bytes | str:
        """What its copy holds. A mail's body is copied as its text."""
        file = self.file()
        return file.data if file.has_pages or _suffix(file) else file.read().text.text


def copy_name(file: DocumentFile) -> str:
    """A name that no other document gets. An attachment's own may hold anything."""
    stem = "".join(c if c.isalnum() else "-" for c in PurePath(file.name).stem[:_LONGEST_STEM])
    suffix = _suffix(file) or (".pdf" if file.has_pages else ".txt")
    return f"{stem}-{sha256_of(file.data)[:8]}{suffix}"


def _suffix(file: DocumentFile) -> str | None:
    """Its own, if that says how to read its bytes."""
    suffix = PurePath(file.name).suffix.lower()
    usable = PAGED_SUFFIXES if file.has_pages else DOCUMENT_SUFFIXES - {".eml", ".mht", ".mhtml"}
    return suffix if suffix in usable else None
