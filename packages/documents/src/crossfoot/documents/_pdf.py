"""PDFs, through PDFium. It is not thread-safe, and a worker runs one task at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from PIL.Image import Image

from crossfoot.core import Box, Cause, DocumentError

from ._page import PageReading
from ._source import check_pages, check_pixels, is_e_invoice
from ._text_layer import read_text_layer

_MAX_PAGE_CHARACTERS = 100_000
_MAX_SCALE = 200 / 72
_STAMP_CHARACTERS = 250
_MIN_OUTLINES = 40


class Pdf:
    def __init__(self, data: bytes) -> None:
        with _pdfium():
            self._document = pypdfium2.PdfDocument(data)
            self.count = len(self._document)
        try:
            check_pages(self.count)
        except DocumentError:
            self.close()
            raise

    def close(self) -> None:
        self._document.close()

    def e_invoice(self) -> bytes | None:
        """The attachment that is an invoice in XML, as in Factur-X and ZUGFeRD, by any name."""
        for index in range(self._document.count_attachments()):
            with suppress(pypdfium2.PdfiumError):
                attachment = self._document.get_attachment(index)
                if attachment.get_name().lower().endswith(".xml"):
                    data = bytes(attachment.get_data())
                    if is_e_invoice(data):
                        return data
        return None

    def text_layer(self, number: int) -> PageReading | None:
        """The page's own text, or None if what is printed there can only be read by OCR."""
        with self._page(number) as page:
            reading = read_text_layer(page, number, _MAX_PAGE_CHARACTERS)
            text = "".join(cell.text for row in reading.rows for cell in row.cells)
            undecodable = text.count("\ufffd") > len(text) / 4
            if undecodable or (len(text) < _STAMP_CHARACTERS and _is_picture(page, bool(text))):
                return None
            return reading

    def picture(self, number: int, *, longest: float, area: float, region: Box | None) -> Image:
        region = region or Box(x=0, y=0, width=1, height=1)
        with self._page(number) as page:
            for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
                check_pixels(*image.get_px_size())
            full_width, full_height = page.get_size()
            width, height = full_width * region.width, full_height * region.height
            scale = min(_MAX_SCALE, longest / max(width, height), (area / (width * height)) ** 0.5)
            size = max(int(width * scale), 1), max(int(height * scale), 1)
            bitmap = pypdfium2.PdfBitmap.new_native(*size, pdfium.FPDFBitmap_BGR)
            try:
                bitmap.fill_rect((255, 255, 255, 255), 0, 0, *size)
                place = (-region.x * full_width, -region.y * full_height, full_width, full_height)
                pixels = (round(length * scale) for length in place)
                pdfium.FPDF_RenderPageBitmap(bitmap, page, *pixels, 0, pdfium.FPDF_ANNOT)
                picture: Image = bitmap.to_pil()
                return picture
            finally:
                bitmap.close()

    @contextmanager
    def _page(self, number: int) -> Iterator[Any]:
        with _pdfium():
            page = self._document[number - 1]
            try:
                # What was typed into a form joins the page's text only once it is flattened.
                if self._document.get_formtype() and (
                    pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
                    == pdfium.FLATTEN_SUCCESS
                ):
                    page.close()
                    page = self._document[number - 1]
                left, bottom, right, top = page.get_bbox()
                if right <= left or top <= bottom:
                    raise DocumentError(f"page {number} has no area", Cause.SOURCE_UNREADABLE)
                yield page
            finally:
                page.close()


def _is_picture(page: Any, has_text: bool) -> bool:
    """Whether the page is a scan, perhaps with a stamp, or has its letters drawn as outlines."""
    pictured = outlines = 0
    for part in page.get_objects():
        if part.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            if not has_text:
                return True
            left, bottom, right, top = part.get_bounds()
            pictured += (right - left) * (top - bottom)
        elif part.type == pdfium.FPDF_PAGEOBJ_PATH:
            outlines += pdfium.FPDFPath_CountSegments(part) > 10
    width, height = page.get_size()
    return bool(pictured > 0.15 * width * height or outlines >= (_MIN_OUTLINES if has_text else 1))


@contextmanager
def _pdfium() -> Iterator[None]:
    try:
        yield
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        problem = "the PDF needs a password" if locked else "the PDF is damaged"
        raise DocumentError(problem, Cause.SOURCE_UNREADABLE) from None
