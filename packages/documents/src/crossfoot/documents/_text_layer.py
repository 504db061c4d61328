"""The rows of a PDF page's own text."""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from ctypes import c_double
from typing import Any

import pypdfium2.raw as pdfium
from attrs import define

from crossfoot.core import Box

from ._layout import WORD_GAP, Fragment, box_around, group_rows, make_row
from ._page import PageReading

_LIGATURES = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# PDFium marks a hyphen at the end of a line with one of the last two.
_SPELT = _LIGATURES | {"\u00ad": "-", "\x02": "-", "\ufffe": "-"}


@define
class _Word:
    """Measured along and across its own direction of writing."""

    text: str
    turns: int
    left: float
    right: float
    baseline: float
    size: float


def read_text_layer(page: Any, number: int, limit: int) -> PageReading:
    """The visible text among a page's first `limit` characters."""
    layer = page.get_textpage()
    try:
        count = layer.count_chars()
        words = list(_words(layer.raw, min(count, limit)))
    finally:
        layer.close()
    written = Counter[int]()
    for word in words:
        written[word.turns] += len(word.text)
    rows, places = [], []
    # Text in another direction, such as a note up the margin, follows the main text.
    for turns, _ in written.most_common():
        left, top, right, bottom = _turn_box(page.get_bbox(), turns)
        fragments = [
            Fragment(
                text=word.text,
                left=word.left - left,
                right=word.right - left,
                middle=word.baseline - 0.3 * word.size - top,
                height=word.size,
            )
            # Bold is often faked by printing a word twice.
            for word in {_place(w): w for w in words if w.turns == turns}.values()
            if left <= word.right and word.left <= right and top <= word.baseline <= bottom
        ]
        for members in group_rows(fragments):
            row = make_row([fragments[at] for at in members], number, (right - left, bottom - top))
            assert row.box is not None
            rows.append(row)
            places.append(_as_shown(row.box, (page.get_rotation() // 90 - turns) % 4))
    return PageReading(
        page=number,
        engine="pdfium",
        variant="text-layer",
        rows=tuple(rows),
        places=tuple(places),
        truncated=count > limit,
    )


def _words(layer: Any, count: int) -> Iterator[_Word]:
    word: _Word | None = None
    edges = pdfium.FS_RECTF()
    for index in range(count):
        code = pdfium.FPDFText_GetUnicode(layer, index)
        letter = chr(code) if code <= 0x10FFFF else "\ufffd"
        if letter.isspace():
            # PDFium's guessed spaces are left to the geometry.
            if word and not pdfium.FPDFText_IsGenerated(layer, index):
                yield word
                word = None
            continue
        letter = _SPELT.get(letter, letter if letter.isprintable() else "\ufffd")
        pdfium.FPDFText_GetLooseCharBox(layer, index, edges)
        bounds = (edges.left, edges.bottom, edges.right, edges.top)
        if word:
            left, top, right, bottom = _turn_box(bounds, word.turns)
            follows = -0.7 * word.size < left - word.right < WORD_GAP * word.size
            if follows and top < word.baseline - 0.3 * word.size < bottom:
                word.text += letter
                word.right = max(word.right, right)
                continue
            yield word
        word = _start_word(layer, index, letter, bounds)
    if word:
        yield word


def _start_word(layer: Any, index: int, letter: str, bounds: tuple[float, ...]) -> _Word | None:
    mode = pdfium.FPDFTextObj_GetTextRenderMode(pdfium.FPDFText_GetTextObject(layer, index))
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(layer, index, matrix)
    font_size = pdfium.FPDFText_GetFontSize(layer, index)
    sign = -1 if font_size < 0 else 1
    quarters = math.atan2(sign * matrix.b, sign * matrix.a) / (math.pi / 2)
    if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE or not math.isfinite(quarters + sum(bounds)):
        return None
    # Slanting text is a stamp or a watermark, and would land in the middle of rows.
    if abs(quarters - round(quarters)) > 0.15:
        return None
    turns = round(quarters) % 4
    left, top, right, bottom = _turn_box(bounds, turns)
    x, y = c_double(), c_double()
    pdfium.FPDFText_GetCharOrigin(layer, index, x, y)
    size = abs(font_size) * math.hypot(matrix.c, matrix.d)
    # Bitmap fonts state a size in units of their own.
    if not (bottom - top) / 6 < size < (bottom - top) * 12:
        size = 1.4 * (bottom - top)
    if size <= 0:
        return None
    baseline = _turn_box((x.value, y.value, x.value, y.value), turns)[1]
    return _Word(letter, turns, left, right, baseline, size)


def _place(word: _Word) -> tuple[str, int, int]:
    return word.text, round(word.left / word.size * 4), round(word.baseline / word.size * 4)


def _turn_box(bounds: tuple[float, ...], turns: int) -> tuple[float, float, float, float]:
    """A PDF rectangle as left, top, right and bottom, for text turned anticlockwise."""
    left, bottom, right, top = bounds
    if turns == 0:
        return left, -top, right, -bottom
    if turns == 1:
        return bottom, left, top, right
    if turns == 2:
        return -right, bottom, -left, top
    return -top, -right, -bottom, -left


def _as_shown(box: Box, clockwise_turns: int) -> Box:
    xs, ys = [box.x, box.x + box.width], [box.y, box.y + box.height]
    for _ in range(clockwise_turns):
        xs, ys = [1 - y for y in ys], xs
    return box_around(xs, ys, (1, 1))
