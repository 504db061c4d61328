"""A document's bytes: their limits, their kind, and the checks on where they come from."""

import hashlib
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path, PurePath

from crossfoot.core import MIB, Cause, DocumentError

MAX_BYTES = 128 * MIB
MAX_PAGES = 100
MAX_PIXELS = 110_000_000
MAX_CHARACTERS = 1_000_000


class FileKind(StrEnum):
    PLAIN = "text"
    HTML = "HTML"
    XML = "XML"
    MAIL = "mail"
    PDF = "PDF"
    JPEG = "JPEG"
    PNG = "PNG"
    WEBP = "WebP"
    HEIC = "HEIC"
    TIFF = "TIFF"


PAGED_KINDS = frozenset(
    {FileKind.PDF, FileKind.JPEG, FileKind.PNG, FileKind.WEBP, FileKind.HEIC, FileKind.TIFF}
)
_SIGNATURES = {
    FileKind.JPEG: rb"\xff\xd8\xff",
    FileKind.PNG: rb"\x89PNG\r\n",
    FileKind.WEBP: rb"RIFF....WEBP",
    FileKind.HEIC: rb"....ftyp(?:he[iv][cxms]|m[is]f1)",
    FileKind.TIFF: rb"II\*\x00|MM\x00\*",
    FileKind.PDF: rb".{0,1024}?%PDF-\d",
}
_XML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*<")
_E_INVOICE = re.compile(
    rb"ubl:schema:xsd:(?:Invoice|CreditNote)-2|CrossIndustry(?:Invoice|Document)"
)
_TEXT_SUFFIXES = {
    **dict.fromkeys(("", ".txt"), FileKind.PLAIN),
    **dict.fromkeys((".htm", ".html"), FileKind.HTML),
    ".xml": FileKind.XML,
    **dict.fromkeys((".eml", ".mht", ".mhtml"), FileKind.MAIL),
}
PAGED_SUFFIXES = frozenset(
    {".pdf", ".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".tif", ".tiff"}
)
DOCUMENT_SUFFIXES = PAGED_SUFFIXES | _TEXT_SUFFIXES.keys() - {""}


def known_kind(data: bytes, name: str) -> FileKind | None:
    """By content where there is a signature, because phones and mail programs misname files."""
    by_name = _TEXT_SUFFIXES.get(PurePath(name).suffix.lower())
    for kind, signature in _SIGNATURES.items():
        # A PDF may start late, but not so late that it is a mail's first attachment.
        is_enclosed = (
            by_name is FileKind.MAIL and kind is FileKind.PDF and not data.startswith(b"%PDF")
        )
        if re.match(signature, data, re.DOTALL) and not is_enclosed:
            return kind
    if by_name in (None, FileKind.PLAIN) and _XML_START.match(data) and is_e_invoice(data):
        return FileKind.XML
    return by_name


def kind_of(data: bytes, name: str) -> FileKind:
    if len(data) > MAX_BYTES:
        raise _too_large()
    if kind := known_kind(data, name):
        return kind
    if PurePath(name).suffix.lower() in PAGED_SUFFIXES:
        raise DocumentError("empty or damaged: not a PDF or an image", Cause.SOURCE_UNREADABLE)
    raise DocumentError(f"not a supported kind ({', '.join(FileKind)})", Cause.SOURCE_UNSUPPORTED)


def is_e_invoice(xml: bytes) -> bool:
    """Whether XML names the vocabulary of UBL or CII, in UTF-8 or UTF-16."""
    return bool(_E_INVOICE.search(xml[:MIB].replace(b"\0", b"")))


def read_source(path: Path) -> bytes:
    try:
        status = path.stat()
        # A pipe or a device could block for ever.
        if not stat.S_ISREG(status.st_mode):
            raise DocumentError("not a regular file", Cause.SOURCE_UNREADABLE)
        if status.st_size > MAX_BYTES:
            raise _too_large()
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise DocumentError("no such file", Cause.SOURCE_MISSING) from None
    except OSError as error:
        raise DocumentError(str(error.strerror), Cause.SOURCE_UNREADABLE) from None


def verified_source(root: Path, reference: str, sha256: str | None) -> bytes:
    """The bytes of a file that lies inside `root`, links followed, and has the hash if given."""
    with named(reference):
        data = read_source(_inside(root, reference))
        if sha256 is not None and sha256_of(data) != sha256.strip().lower():
            raise DocumentError("not the file that was read by OCR", Cause.SOURCE_CHANGED)
    return data


def sha256_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def named(name: str) -> Iterator[None]:
    """Start the message of any `DocumentError` with the document's name, if it has one."""
    try:
        yield
    except DocumentError as error:
        raise DocumentError(f"{name}: {error}" if name else str(error), error.cause) from None


def check_pages(count: int) -> None:
    if count > MAX_PAGES:
        raise DocumentError(f"more than the limit of {MAX_PAGES} pages", Cause.TOO_MANY_PAGES)


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise DocumentError(
            f"an image of {width} × {height} pixels is over the limit of {MAX_PIXELS:,}",
            Cause.SOURCE_TOO_LARGE,
        )


def _inside(root: Path, reference: str) -> Path:
    try:
        root = root.resolve()
        path = (root / reference).resolve()
    except (OSError, RuntimeError, ValueError):
        raise DocumentError("not a usable path", Cause.SOURCE_UNREADABLE) from None
    if not path.is_relative_to(root):
        raise DocumentError(f"lies outside {root}", Cause.SOURCE_OUTSIDE_ROOT)
    return path


def _too_large() -> DocumentError:
    return DocumentError(f"larger than the limit of {MAX_BYTES // MIB} MiB", Cause.SOURCE_TOO_LARGE)
