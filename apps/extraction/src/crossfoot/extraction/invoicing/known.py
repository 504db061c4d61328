"""The known sellers that a folder of confirmed fixtures makes."""

from contextlib import suppress
from json import dumps
from pathlib import Path

from crossfoot.core import (
    MIB,
    DocumentError,
    DocumentText,
    InputError,
    TextOrigin,
    read_bytes,
    read_json,
    structure,
    unstructure,
    write_private,
)
from crossfoot.documents import read_document, sha256_of
from crossfoot.invoices import ConfirmedDocument, KnownSellers, confirm

from .files import files_in
from .fixtures import Fixture, load_fixtures

_CACHE = ".crossfoot-ocr"
"""The subfolder that keeps the text of the scans. It goes wherever they go, and no further."""
_MAX_BYTES = 128 * MIB


def load_known(folder: Path, buyer: str | None = None) -> KnownSellers:
    """A document that expects no value is not confirmed. A broken fixture is an `InputError`."""
    is_empty = not files_in(folder, (".json",))
    fixtures, broken = ([], []) if is_empty else load_fixtures(folder, unlabelled=True)
    for fixture in broken:
        if (folder / f"{fixture.name}.json").exists():
            raise InputError(fixture.problem)
    fixtures = [fixture for fixture in fixtures if fixture.expected]
    cache = folder / _CACHE
    known = KnownSellers(_confirm(fixture, buyer, cache) for fixture in fixtures)
    in_use = {digest for document in known.documents for digest in document.digests}
    for path in cache.glob("*.json"):
        if path.stem not in in_use:
            with suppress(OSError):
                path.unlink()
    return known


def _confirm(fixture: Fixture, buyer: str | None, cache: Path) -> ConfirmedDocument:
    data = read_bytes(fixture.document, limit=_MAX_BYTES)
    sha256 = sha256_of(data)
    text = _text_of(data, fixture.document, cache / f"{sha256}.json")
    # Of several accepted spellings, the first is the one to use.
    values = {
        k: want[0] if isinstance(want, list) else want for k, want in fixture.expected.items()
    }
    return confirm(text, values, buyer=buyer, file_sha256=sha256)


def _text_of(data: bytes, document: Path, cached: Path) -> DocumentText:
    with suppress(InputError):
        return structure(read_json(cached, limit=_MAX_BYTES), DocumentText, str(cached))
    try:
        text = read_document(data, str(document)).text
    except DocumentError:  # A person can read what we cannot, and its file keeps those values.
        return DocumentText(rows=())
    if text.origin is TextOrigin.OCR:
        with suppress(InputError):  # The folder may be read-only.
            write_private(cached, dumps(unstructure(text)))
    return text
