"""PDFs and photos alike, as numbered pages."""

import io
import math
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from crossfoot.core import Box, Cause, DocumentError, Image, require_extra

from ._layout import box_around
from ._source import Kind, kind_of, sha256_of

if TYPE_CHECKING:
    from ._pdf import Pdf
    from ._photo import Photo


def open_pages(data: bytes, kind: Kind) -> "closing[Pdf | Photo]":
    if kind in (Kind.PLAIN, Kind.HTML):
        raise DocumentError("not a PDF or an image", Cause.SOURCE_UNSUPPORTED)
    if kind is Kind.PDF:
        for module in ("pypdfium2", "PIL"):
            require_extra(module, package="documents", extra="pdf")
        from ._pdf import Pdf

        return closing(Pdf(data))
    require_extra("PIL", package="documents", extra="ocr")
    from ._photo import Photo

    return closing(Photo(data, kind))


def render_pages(
    data: bytes, pages: Sequence[int], *, region: Box | None = None, max_pixels: int = 2048
) -> list[Image]:
    """JPEGs of some pages, counted from 1, or of one region of each, within `max_pixels` a side."""
    shown = "whole"
    if region is not None:
        xs, ys = (region.x, region.x + region.width), (region.y, region.y + region.height)
        region = box_around(xs, ys, (1, 1))
        if not region.width * region.height > 0:
            raise DocumentError("the region is not on the page", Cause.SOURCE_UNREADABLE)
        shown = f"{region.x:.4f},{region.y:.4f},{region.width:.4f},{region.height:.4f}"
    sha256 = sha256_of(data)
    images = []
    with open_pages(data, kind_of(data, "source.pdf")) as source:
        for number in pages:
            if not 1 <= number <= source.count:
                raise DocumentError(f"there is no page {number}", Cause.SOURCE_UNREADABLE)
            picture = source.picture(number, longest=max_pixels, area=math.inf, region=region)
            # A photo's metadata can say where it was taken.
            picture.info.clear()
            encoded = io.BytesIO()
            picture.save(encoded, "JPEG", quality=85)
            key = f"{sha256}/{number}/{shown}/{max_pixels}"
            images.append(Image(key=key, data=encoded.getvalue()))
    return images
