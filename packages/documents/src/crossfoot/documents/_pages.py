"""PDFs and photos alike, as numbered pages. Only a worker opens them."""

import io
import math
import pickle
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from typing import TYPE_CHECKING

from crossfoot.core import Box, Cause, DocumentError, Image, require_extra

from ._layout import box_around
from ._limits import OCR, PICTURE, TEXT
from ._page import PageReading
from ._source import PAGED_KINDS, FileKind, kind_of, sha256_of
from ._workers import in_worker

if TYPE_CHECKING:
    from ._networks import Pixels
    from ._pdf import Pdf
    from ._photo import Photo

_OCR_AREA = 9_000_000
# OpenCV's warps take no side of 32,767 pixels or more.
_OCR_SIDE = 30_000


def render_pages(
    data: bytes,
    pages: Sequence[int] | None = None,
    *,
    region: Box | None = None,
    max_pixels: int = 2048,
) -> list[Image]:
    """JPEGs of all or some pages, counted from 1, or of one region of each.

    No side is longer than `max_pixels`.
    """
    shown = "whole"
    if region is not None:
        xs, ys = (region.x, region.x + region.width), (region.y, region.y + region.height)
        region = box_around(xs, ys, (1, 1))
        if not region.width * region.height > 0:
            raise DocumentError("the region is not on the page", Cause.SOURCE_UNREADABLE)
        shown = f"{region.x:.4f},{region.y:.4f},{region.width:.4f},{region.height:.4f}"
    sha256, kind = sha256_of(data), kind_of(data, "source.pdf")
    require_decoder(kind)
    if pages is None:
        pages = range(1, in_worker(TEXT, _count, data, kind) + 1)
    return [
        Image(
            key=f"{sha256}/{number}/{shown}/{max_pixels}",
            data=in_worker(PICTURE, _jpeg, data, kind, number, region, max_pixels),
        )
        for number in pages
    ]


def picture_size(data: bytes, kind: FileKind) -> tuple[int, int]:
    """The width and height of an upright image."""
    require_decoder(kind)
    return in_worker(PICTURE, _picture_size, data, kind)


def text_layers(data: bytes, kind: FileKind) -> tuple[list[PageReading | None], bytes | None]:
    """Each page's own text, or None where only OCR can read it; and any embedded e-invoice."""
    require_decoder(kind)
    return in_worker(TEXT, _text_layers, data, kind)


def scan(data: bytes, kind: FileKind, number: int) -> tuple[PageReading, bytes]:
    """A page by OCR, and the notes that `scan_again` needs to find its rows."""
    for module in ("rapidocr", "onnxruntime"):
        require_extra(module, package="documents", extra="ocr")
    return in_worker(OCR, _scan, data, kind, number)


def scan_again(data: bytes, kind: FileKind, notes: bytes, rows: Sequence[int]) -> list[PageReading]:
    """Some rows of a scanned page, read once more in each of the other ways."""
    return in_worker(OCR, _scan_again, data, kind, notes, rows)


def open_pages(data: bytes, kind: FileKind) -> "closing[Pdf | Photo]":
    if kind is FileKind.PDF:
        from ._pdf import Pdf

        return closing(Pdf(data))
    from ._photo import Photo

    return closing(Photo(data, kind))


def require_decoder(kind: FileKind) -> None:
    if kind not in PAGED_KINDS:
        raise DocumentError("not a PDF or an image", Cause.SOURCE_UNSUPPORTED)
    if kind is FileKind.PDF:
        require_extra("pypdfium2", package="documents", extra="pdf")
    require_extra("PIL", package="documents", extra="pdf" if kind is FileKind.PDF else "ocr")
    if kind is FileKind.HEIC:
        require_extra("pillow_heif", package="documents", extra="ocr")


def _count(data: bytes, kind: FileKind) -> int:
    with open_pages(data, kind) as pages:
        return pages.count


def _picture_size(data: bytes, kind: FileKind) -> tuple[int, int]:
    from ._photo import Photo

    return Photo(data, kind).picture(1, longest=math.inf, area=math.inf, region=None).size


def _jpeg(data: bytes, kind: FileKind, number: int, region: Box | None, longest: int) -> bytes:
    with open_pages(data, kind) as pages:
        if not 1 <= number <= pages.count:
            raise DocumentError(f"there is no page {number}", Cause.SOURCE_UNREADABLE)
        picture = pages.picture(number, longest=longest, area=math.inf, region=region)
    # A photo's metadata can say where it was taken.
    picture.info.clear()
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=85)
    return encoded.getvalue()


def _text_layers(data: bytes, kind: FileKind) -> tuple[list[PageReading | None], bytes | None]:
    with open_pages(data, kind) as pages:
        return pages.text_layers(), pages.e_invoice()


def _scan(data: bytes, kind: FileKind, number: int) -> tuple[PageReading, bytes]:
    from ._ocr import scan_page

    scanned = scan_page(_grey(data, kind, number), number)
    # Pickled, so that the caller's process never imports the OCR libraries.
    return scanned.reading, pickle.dumps(scanned)


def _scan_again(
    data: bytes, kind: FileKind, notes: bytes, rows: Sequence[int]
) -> list[PageReading]:
    readings: list[PageReading] = pickle.loads(notes).look_again(_upright(data, kind, notes), rows)
    return readings


@lru_cache(maxsize=1)
def _upright(data: bytes, kind: FileKind, notes: bytes) -> "Pixels":
    scanned = pickle.loads(notes)
    upright: Pixels = scanned.upright(_grey(data, kind, scanned.reading.page))
    return upright


@lru_cache(maxsize=1)
def _grey(data: bytes, kind: FileKind, number: int) -> "Pixels":
    import numpy as np

    with open_pages(data, kind) as pages:
        picture = pages.picture(number, longest=_OCR_SIDE, area=_OCR_AREA, region=None)
    return np.asarray(picture.convert("L"))
