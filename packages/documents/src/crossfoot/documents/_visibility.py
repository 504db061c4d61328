"""Which of a PDF page's text a person can see.

Text is visible if the page looks different without it. That one test covers white on white, black
on black, transparency, clipping, a layer that is switched off, and whatever is painted on top.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from ctypes import addressof
from operator import sub
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from ._words import Bounds, Run

_SMALLEST_PRINT = 2.5
"""In points, on a page that is no smaller than a till receipt."""
_TILL_WIDTH = 160
_TOO_FAINT = bytes(range(12))
"""The changes in a colour, out of 255, that cannot be seen."""
_THINNEST_STROKE = 0.04
_GLANCE, _CLOSE_LOOK = 9, 32
"""The pixels that are given to the height of the usual text, at first and where it is in doubt."""
_FEWEST_PIXELS = 10
_MOST_PIXELS = 12_000_000
_MOST_LAYERS = 8
_SQUARE = 48


def hidden_runs(page: Any, runs: Sequence[Run], stamps: Collection[int]) -> set[Run]:
    """The runs that are too small to read or leave no mark. `stamps` are objects to look past."""
    smallest = _SMALLEST_PRINT * min(1, min(page.get_size()) / _TILL_WIDTH)
    tiny = {run for run in runs if max(run.size, run.height / 1.5) < smallest}
    doubtful = [run for run in runs if run not in tiny]
    if not doubtful:
        return tiny
    objects = {addressof(part.contents): part for part in _text_objects(page)}
    layer_of = _layers(doubtful)
    layers = defaultdict(list)
    for owner, part in objects.items():
        layers[-1 if owner in stamps else layer_of.get(owner, 0)].append(part)
    for closely in (False, True):
        if doubtful:
            canvas = _Canvas(page, doubtful, closely=closely)
            doubtful = list(_unmarked(canvas, doubtful, layers, layer_of))
    # Letters that clip a gradient or a picture cannot be taken off, but leave edges if they show.
    if stencils := {run for run in doubtful if _is_stencil(objects.get(run.owner))}:
        drawn = canvas.draw()
        shown = {run for run in stencils if canvas.shows(run, drawn, drawn[3:] + bytes(3))}
        doubtful = [run for run in doubtful if run not in shown]
    return tiny | {
        run
        for run in doubtful
        if run.size * canvas.scale >= _FEWEST_PIXELS and _can_be_drawn(run, objects.get(run.owner))
    }


class _Canvas:
    """The part of a page that holds some runs, and not turned as a viewer would turn it."""

    def __init__(self, page: Any, runs: Sequence[Run], *, closely: bool) -> None:
        self._page, self._depth = page, 3 if closely else 1
        self._edges = left, bottom, right, top = page.get_bbox()
        lefts, bottoms, rights, tops = zip(*(run.body for run in runs), strict=True)
        self._left, self._top = max(min(lefts), left), min(max(tops), top)
        width = max(min(max(rights), right) - self._left, 1)
        height = max(self._top - max(min(bottoms), bottom), 1)
        small = sorted(run.size for run in runs)[len(runs) // 4]
        pixels = _CLOSE_LOOK if closely else _GLANCE
        self.scale = min(pixels / small, math.sqrt(_MOST_PIXELS / (width * height)))
        self._size = math.ceil(width * self.scale), math.ceil(height * self.scale)

    def draw(self) -> bytes:
        colours = pdfium.FPDFBitmap_BGR if self._depth == 3 else pdfium.FPDFBitmap_Gray
        left, bottom, right, top = self._edges
        place = (left - self._left, self._top - top, right - left, top - bottom)
        pixels = (round(length * self.scale) for length in place)
        back = -self._page.get_rotation() // 90 % 4
        with closing(pypdfium2.PdfBitmap.new_native(*self._size, colours)) as bitmap:
            bitmap.fill_rect((255, 255, 255, 255), 0, 0, *self._size)
            pdfium.FPDF_RenderPageBitmap(bitmap, self._page, *pixels, back, pdfium.FPDF_ANNOT)
            return bytes(bitmap.buffer)

    def shows(self, run: Run, before: bytes, after: bytes) -> bool:
        """Whether two drawings differ in a run's place as letters would make them differ.

        White letters that cross a black rule leave nicks in it, and are not read for that.
        """
        left, bottom, right, top = run.body
        width, height = self._size
        start = max(round((left - self._left) * self.scale), 0)
        end = max(min(round((right - self._left) * self.scale), width), start)
        first = max(round((self._top - top) * self.scale), 0)
        last = min(round((self._top - bottom) * self.scale), height)
        letters = 0 if run.turns else min(run.letters, 4)
        fewest_across = (
            letters * _THINNEST_STROKE * min(run.size, run.height) * self.scale * self._depth
        )
        fewest_lines = min((last - first) // 2 + 1, last - first - 1) if letters else 0
        lines = 0
        for y in range(first, last):
            line = slice((y * width + start) * self._depth, (y * width + end) * self._depth)
            was, now = before[line], after[line]
            if was != now:
                changed = bytes(map(abs, map(sub, was, now))).translate(None, _TOO_FAINT)
                lines += len(changed) > fewest_across
                if lines > fewest_lines:
                    return True
        return False


def _unmarked(
    canvas: _Canvas, runs: Sequence[Run], layers: dict[int, list[Any]], layer_of: dict[int, int]
) -> Iterator[Run]:
    """Takes the layers off one by one, and gives the runs in whose place nothing changes."""
    try:
        _switch(layers[-1], on=False)
        before = canvas.draw()
        for layer in range(max(layer_of[run.owner] for run in runs) + 1):
            _switch(layers[layer], on=False)
            after = canvas.draw()
            for run in runs:
                if layer_of[run.owner] == layer and not canvas.shows(run, before, after):
                    yield run
            before = after
    finally:
        for parts in layers.values():
            _switch(parts, on=True)


def _layers(runs: Sequence[Run]) -> dict[int, int]:
    """A layer for each object, such that no two on one layer put text in the same place."""
    squares: dict[tuple[int, int], list[tuple[Bounds, int]]] = defaultdict(list)
    owned: dict[int, list[Bounds]] = defaultdict(list)
    for run in reversed(runs):
        owned[run.owner].append(run.body)
    layer_of = {}
    for owner, boxes in owned.items():
        placed = [(box, squares[square]) for box in boxes for square in _squares_under(box)]
        above = (layer for box, near in placed for other, layer in near if _overlap(box, other))
        layer_of[owner] = min(max(above, default=-1) + 1, _MOST_LAYERS - 1)
        for box, near in placed:
            near.append((box, layer_of[owner]))
    return layer_of


def _squares_under(box: Bounds) -> Iterator[tuple[int, int]]:
    left, bottom, right, top = (int(min(max(edge, -2000), 4000) // _SQUARE) for edge in box)
    return ((x, y) for x in range(left, right + 1) for y in range(bottom, top + 1))


def _overlap(a: Bounds, b: Bounds) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def _is_stencil(part: Any) -> bool:
    return bool(pdfium.FPDFTextObj_GetTextRenderMode(part) == pdfium.FPDF_TEXTRENDERMODE_CLIP)


def _can_be_drawn(run: Run, part: Any) -> bool:
    """False where a viewer may show the text although taking it off changes nothing here."""
    if part is None:
        return False
    # For other letters than these, PDFium depends on the fonts that this machine has.
    is_western = bool(run.text.encode("cp1252", "ignore"))
    return is_western or pdfium.FPDFFont_GetIsEmbedded(pdfium.FPDFTextObj_GetFont(part)) == 1


def _text_objects(page: Any) -> Iterator[Any]:
    pending = [
        pdfium.FPDFPage_GetObject(page, n) for n in range(pdfium.FPDFPage_CountObjects(page))
    ]
    for part in pending:
        kind = pdfium.FPDFPageObj_GetType(part)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            yield part
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            count = pdfium.FPDFFormObj_CountObjects(part)
            pending += [pdfium.FPDFFormObj_GetObject(part, n) for n in range(count)]


def _switch(parts: Sequence[Any], *, on: bool) -> None:
    for part in parts:
        pdfium.FPDFPageObj_SetIsActive(part, on)
