"""Which of a PDF page's text a person can see.

Text is visible if the page looks different without it. That one test covers white on white, black
on black, transparency, clipping, a layer that is switched off, and whatever is painted on top.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from ctypes import addressof, c_uint
from operator import sub
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from attrs import frozen

from ._words import Bounds, Run, Word

_SMALLEST_PRINT = 2.5
"""In points, on a page that is no smaller than a till receipt."""
_TILL_WIDTH = 160
_THINNEST_STROKE = 0.04
_FEWEST_PIXELS = 10
_MOST_PIXELS = 12_000_000
_MOST_LAYERS = 8
_SQUARE = 48


@frozen(kw_only=True)
class _Look:
    pixels: int
    """For the height of the smaller text."""
    channels: int
    faintest: int
    """The change in a colour, out of 255, that counts."""


_GLANCE = _Look(pixels=9, channels=1, faintest=12)
_CLOSE = _Look(pixels=32, channels=3, faintest=12)
_KEEN = _Look(pixels=32, channels=3, faintest=2)


def hidden_runs(page: Any, words: Sequence[Word], stamps: Collection[int]) -> set[Run]:
    """The runs that are too small to read or leave no mark. `stamps` are objects to look past."""
    runs = [run for word in words for run in word.runs]
    smallest = _SMALLEST_PRINT * min(1, min(page.get_size()) / _TILL_WIDTH)
    tiny = {run for run in runs if max(run.size, run.height / 1.5) < smallest}
    readable = [run for run in runs if run not in tiny]
    layers = _Layers(page, readable, stamps)
    unseen = layers.unmarked(layers.unmarked(set(readable), _GLANCE), _CLOSE)
    if not unseen:
        return tiny
    # A letter may fade into its own shadow, and a word must not lose it for that.
    faint = {
        run for word in words if not unseen.issuperset(word.runs) for run in word.runs
    } & unseen
    unseen -= faint - layers.unmarked(faint, _KEEN)
    # A heading may be drawn as a shape, under clear text. On a scan that goes for all the text.
    if sum(len(run.text) for run in unseen) < sum(len(run.text) for run in readable) / 2:
        unseen -= layers.over_shapes(unseen)
    return tiny | {run for run in unseen if _can_be_drawn(run, layers.objects.get(run.owner))}


class _Layers:
    """A page's text objects, in layers within which no two put text in the same place."""

    def __init__(self, page: Any, runs: Sequence[Run], stamps: Collection[int]) -> None:
        self._page = page
        self.objects = {addressof(part.contents): part for part in _text_objects(page)}
        self._layer_of = _layer_numbers(runs)
        self._layers = defaultdict(list)
        for owner, part in self.objects.items():
            self._layers[-1 if owner in stamps else self._layer_of.get(owner, 0)].append(part)

    def unmarked(self, runs: set[Run], look: _Look) -> set[Run]:
        """Takes the layers off one by one, and gives the runs in whose place nothing changes."""
        if not runs:
            return runs
        canvas, unmarked = _Canvas(self._page, runs, look), set()
        _switch(self._layers[-1], on=False)
        before = canvas.draw()
        for layer in range(max(self._layer_of[run.owner] for run in runs) + 1):
            _switch(self._layers[layer], on=False)
            after = canvas.draw()
            on_it = (run for run in runs if self._layer_of[run.owner] == layer)
            unmarked |= {run for run in on_it if not canvas.shows(run, before, after)}
            before = after
        _switch(self.objects.values(), on=True)
        if look is _GLANCE:
            return unmarked
        return {run for run in unmarked if run.size * canvas.scale >= _FEWEST_PIXELS}

    def over_shapes(self, runs: set[Run]) -> set[Run]:
        """Those that have no ink of their own, where something else has edges as letters do."""
        clear = {run for run in runs if _is_clear(self.objects.get(run.owner))}
        if not clear:
            return clear
        canvas = _Canvas(self._page, clear, _CLOSE)
        _switch(self.objects.values(), on=False)
        drawn = canvas.draw()
        _switch(self.objects.values(), on=True)
        shifted = drawn[_CLOSE.channels :] + drawn[-_CLOSE.channels :]
        return {run for run in clear if canvas.shows(run, drawn, shifted)}


class _Canvas:
    """The part of a page that holds some runs, and not turned as a viewer would turn it."""

    def __init__(self, page: Any, runs: Collection[Run], look: _Look) -> None:
        self._page, self._depth = page, look.channels
        self._too_faint = bytes(range(look.faintest))
        self._edges = left, bottom, right, top = page.get_bbox()
        lefts, bottoms, rights, tops = zip(*(run.body for run in runs), strict=True)
        self._left, self._top = max(min(lefts), left), min(max(tops), top)
        width = max(min(max(rights), right) - self._left, 1)
        height = max(self._top - max(min(bottoms), bottom), 1)
        small = sorted(run.size for run in runs)[len(runs) // 4]
        self.scale = min(look.pixels / small, math.sqrt(_MOST_PIXELS / (width * height)))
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
                changed = bytes(map(abs, map(sub, was, now))).translate(None, self._too_faint)
                lines += len(changed) > fewest_across
                if lines > fewest_lines:
                    return True
        return False


def _layer_numbers(runs: Sequence[Run]) -> dict[int, int]:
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


def _is_clear(part: Any) -> bool:
    red, green, blue, alpha = (c_uint(255) for _ in range(4))
    pdfium.FPDFPageObj_GetFillColor(part, red, green, blue, alpha)
    is_stencil = pdfium.FPDFTextObj_GetTextRenderMode(part) == pdfium.FPDF_TEXTRENDERMODE_CLIP
    return is_stencil or not alpha.value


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


def _switch(parts: Iterable[Any], *, on: bool) -> None:
    for part in parts:
        pdfium.FPDFPageObj_SetIsActive(part, on)
