"""The files behind stored receipts, and the images of a line that a model is shown."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from crossfoot.core import Box, Cause, DocumentError, Image, ItemEvidence
from crossfoot.documents import PAGED_SUFFIXES, render_pages, sha256_of, verified_source

DEFAULT_ROOT = Path(".receipt-test/inbox")
TEXT_SUFFIXES = frozenset({".txt", ".html", ".htm", ".eml"})
"""Receipts of these kinds have no pages to show."""
RECEIPT_SUFFIXES = PAGED_SUFFIXES | TEXT_SUFFIXES

_MAX_PAGES = 2
_LINES_AROUND_CROP = 1


class ScanFolder:
    """The receipts under one folder. A file that was moved or renamed is found by its hash."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._hashes: dict[str, str | None] = {}

    def read(self, reference: str | None, sha256: str | None) -> bytes:
        """A receipt's bytes. Raises `DocumentError` unless it is inside the folder, unchanged."""
        if reference is None:
            raise DocumentError("The receipt has no file.", Cause.SOURCE_MISSING)
        try:
            return verified_source(self.root, reference, sha256)
        except DocumentError as error:
            if not sha256 or error.cause not in (Cause.SOURCE_MISSING, Cause.SOURCE_CHANGED):
                raise
            wanted = PurePosixPath(reference).name
            for name in sorted(self._names, key=lambda name: not name.endswith(wanted)):
                if self._hash(name) == sha256.strip().lower():
                    return verified_source(self.root, name, sha256)
            raise

    @cached_property
    def _names(self) -> list[str]:
        names = (name for name in names_under(self.root) if isinstance(name, str))
        return [name for name in names if PurePosixPath(name).suffix.lower() in RECEIPT_SUFFIXES]

    def _hash(self, name: str) -> str | None:
        if name not in self._hashes:
            self._hashes[name] = None
            with suppress(DocumentError):
                self._hashes[name] = sha256_of(verified_source(self.root, name, None))
        return self._hashes[name]


def names_under(root: Path) -> Iterator[str | OSError]:
    """Each file and link that is not hidden, by name, and then why any folder stayed closed."""
    closed: list[OSError] = []
    for parent, folders, files in os.walk(root, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(parent, name).is_symlink()]
        # By stem, so that "a.pdf" comes before "a copy.pdf".
        for name in sorted([*files, *links], key=os.path.splitext):
            if not name.startswith("."):
                yield Path(parent, name).relative_to(root).as_posix()
    yield from closed


def line_images(data: bytes, evidence: ItemEvidence, *, crop: bool) -> list[Image]:
    """The pages that hold an item's line or, with `crop`, the line and its neighbours."""
    if PurePosixPath(evidence.source_reference or "").suffix.lower() in TEXT_SUFFIXES:
        return []
    placed = next((reading for reading in evidence.readings if reading.box), None)
    if crop and placed:
        return render_pages(data, [placed.page], region=around(placed.box, _LINES_AROUND_CROP))
    pages = sorted({reading.page for reading in evidence.readings})[:_MAX_PAGES]
    return render_pages(data, pages or [1])


def around(line: Box | None, lines: float) -> Box | None:
    """The strip of the page that holds a line, and so many lines above and below it."""
    if line is None or line.height <= 0:
        return None
    top = max(line.y - lines * line.height, 0)
    bottom = min(line.y + (lines + 1) * line.height, 1)
    return Box(x=0, y=round(top, 4), width=1, height=round(bottom - top, 4))
