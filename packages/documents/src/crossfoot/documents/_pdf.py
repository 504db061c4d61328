"""PDFs, through PDFium. It is not thread-safe, and a worker runs one task at a time."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ctypes import c_ushort, sizeof
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as pdfium
from attrs import evolve

from crossfoot.core import Box, Cause, DocumentError

from ._page import PageReading
from ._source import MAX_CHARACTERS, check_pages, check_pixels, is_e_invoice
from ._text_layer import read_text_layer

if TYPE_CHECKING:
    from PIL.Image import Image

_MAX_PAGE_CHARACTERS = 100_000
_MAX_SCALE = 200 / 72
_STAMP_CHARACTERS = 250
_MIN_OUTLINES = 40


class Pdf:
    """Only one may be open at a time."""

    def __init__(self, data: bytes) -> None:
        _reset_fonts()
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

    def text_layers(self) -> list[PageReading | None]:
        """Each page's own text, or None where what is printed can only be read by OCR."""
        opened: list[tuple[Any, Any]] = []
        characters = 0
        with _pdfium():
            # Every page is measured before any is drawn, for the reason in `_reset_fonts`.
            while len(opened) < self.count and characters <= MAX_CHARACTERS:
                page = self._page(len(opened) + 1)
                opened.append((page, layer := page.get_textpage()))
                characters += min(layer.count_chars(), _MAX_PAGE_CHARACTERS)
            readings = [_reading(page, layer, n) for n, (page, layer) in enumerate(opened, 1)]
        if len(opened) < self.count:
            readings.append(PageReading.left_unread(len(opened) + 1))
        return readings

    def picture(self, number: int, *, longest: float, area: float, region: Box | None) -> "Image":
        region = region or Box(x=0, y=0, width=1, height=1)
        with _pdfium(), closing(self._page(number)) as page:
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

    def _page(self, number: int) -> Any:
        page = self._document[number - 1]
        # What was typed into a form joins the page's text only once it is flattened.
        if self._document.get_formtype() and (
            pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS
        ):
            page.close()
            page = self._document[number - 1]
        left, bottom, right, top = page.get_bbox()
        if right <= left or top <= bottom:
            raise DocumentError(f"page {number} has no area", Cause.SOURCE_UNREADABLE)
        return page


def _reset_fonts() -> None:
    """Drawing reshapes PDFium's stand-in for missing fonts, which would move the next words."""
    pdfium.FPDF_DestroyLibrary()
    pdfium.FPDF_InitLibraryWithConfig(pdfium.FPDF_LIBRARY_CONFIG(version=2))


def _reading(page: Any, layer: Any, number: int) -> PageReading | None:
    with closing(page):
        reading = read_text_layer(page, layer, number, _MAX_PAGE_CHARACTERS)
        text = "".join(cell.text for row in reading.rows for cell in row.cells)
        undecodable = text.count("\ufffd") > len(text) / 4
        if undecodable or (len(text) < _STAMP_CHARACTERS and _is_picture(page, bool(text))):
            return None
        return evolve(reading, stamps=(*reading.stamps, *_stamp_annotations(page)))


def _stamp_annotations(page: Any) -> Iterator[str]:
    """The words on the stamps and text boxes that someone put on the page afterwards."""
    keys = {pdfium.FPDF_ANNOT_STAMP: b"Name", pdfium.FPDF_ANNOT_FREETEXT: b"Contents"}
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        is_shown = not pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN
        if is_shown and (key := keys.get(pdfium.FPDFAnnot_GetSubtype(annotation))):
            units = (c_ushort * _STAMP_CHARACTERS)()
            pdfium.FPDFAnnot_GetStringValue(annotation, key, units, sizeof(units))
            # Acrobat's stamps have names such as SBVoid.
            if words := bytes(units).decode("utf-16-le", "replace").strip("\0").removeprefix("SB"):
                yield words
        pdfium.FPDFPage_CloseAnnot(annotation)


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
