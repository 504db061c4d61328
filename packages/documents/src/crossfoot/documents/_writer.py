"""Plain PDFs and pictures, for samples and synthetic documents."""

import io
import math
from collections.abc import Sequence

from crossfoot.core import InputError

from ._limits import PICTURE
from ._pages import open_pages, require_decoder
from ._source import FileKind
from ._workers import in_worker

_FONT_SIZE = 10
_LETTER_WIDTH = 6
_LINE_HEIGHT = 14
_MARGIN = 24


def text_pdf(*pages: Sequence[str]) -> bytes:
    """A PDF with each page's lines in Courier, on paper cut to fit them.

    Spaces keep their width, so columns stay lined up. The same lines give the same bytes.
    """
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>".encode(),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Courier-Bold /Encoding /WinAnsiEncoding >>",
    ]
    for lines in pages:
        width = 2 * _MARGIN + _LETTER_WIDTH * max([32, *map(len, lines)])
        height = 2 * _MARGIN + _LINE_HEIGHT * max(8, len(lines))
        start = f"BT /F1 {_FONT_SIZE} Tf {_LINE_HEIGHT} TL {_MARGIN} {height - _MARGIN} Td"
        content = "\n".join([start, *(f"T* ({_literal(line)}) Tj" for line in lines), "ET"])
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {width} {height}] "
            f"/Resources << /Font << /F1 3 0 R >> >> /Contents {len(objects) + 2} 0 R >>".encode(),
            f"<< /Length {len(content)} >>\nstream\n{content}\nendstream".encode(),
        ]
    output = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(output):010} 00000 n \n"
        output += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    table += (
        f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{len(output)}\n%%EOF\n"
    )
    return bytes(output) + table.encode()


def text_png(lines: Sequence[str]) -> bytes:
    """The same page as a clean scan, with no text but its pixels."""
    require_decoder(FileKind.PDF)
    return in_worker(PICTURE, _png, text_pdf(lines))


def _png(pdf: bytes) -> bytes:
    with open_pages(pdf, FileKind.PDF) as pages:
        picture = pages.picture(1, longest=math.inf, area=math.inf, region=None)
    encoded = io.BytesIO()
    picture.convert("L").save(encoded, "PNG")
    return encoded.getvalue()


def _literal(line: str) -> str:
    try:
        encoded = line.encode("cp1252")
    except UnicodeEncodeError as error:
        raise InputError(f"The built-in font has no {line[error.start]!r}.") from None
    return "".join(
        chr(code) if 32 <= code < 127 and code not in b"()\\" else f"\\{code:03o}"
        for code in encoded
    )
