"""Which of a PDF page's text a person can see.

Text is visible if the page looks different without it. That one test covers white on white, black
on black, transparency, clipping, a layer that is switched off, and whatever is painted on top.
"""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from ctypes import addressof, c_uint
from operator import sub
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from attrs import frozen

from ._words import Bounds, Snippet, Word

_SMALLEST_PRINT = 2.5
"""In points, on a page that is no smaller than a till receipt."""
_TILL_WIDTH = 160
_THINNEST_STROKE = 0.04
_FEWEST_PIXELS = 10
_MOST_PIXELS = 12_000_000
_MOST_LAYERS = 8
_SQUARE = 48
_MOST_IN_A_SQUARE = 400


@frozen(kw_only=True)
class _Inspection:
    pixels: int
    """For the height of the smaller text."""
    channels: int
    faintest: int
    """The change in a colour, out of 255, that counts."""


_GLANCE = _Inspection(pixels=9, channels=1, faintest=12)
_CLOSE = _Inspection(pixels=32, channels=3, faintest=12)
_KEEN = _Inspection(pixels=32, channels=3, faintest=2)


def hidden_snippets(page: Any, words: Sequence[Word], stamps: Collection[int]) -> set[Snippet]:
    """What is too small to read or leaves no mark. `stamps` are objects to look past."""
    snippets = [snippet for word in words for snippet in word.snippets]
    smallest = _SMALLEST_PRINT * min(1, min(page.get_size()) / _TILL_WIDTH)
    tiny = {snippet for snippet in snippets if max(snippet.size, snippet.height / 1.5) < smallest}
    readable = [snippet for snippet in snippets if snippet not in tiny]
    layers = _Layers(page, readable, stamps)
    unseen = layers.unmarked(layers.unmarked(set(readable), _GLANCE), _CLOSE)
    if not unseen:
        return tiny
    # A letter may fade into its own shadow, and a word must not lose it for that.
    faint = {
        snippet
        for word in words
        if not unseen.issuperset(word.snippets)
        for snippet in word.snippets
    } & unseen
    unseen -= faint - layers.unmarked(faint, _KEEN)
    # A heading may be drawn as a shape, under clear text. On a scan that goes for all the text.
    if _length(unseen) < _length(readable) / 2:
        unseen -= layers.over_shapes(unseen)
    return tiny | {
        snippet for snippet in unseen if _can_be_drawn(snippet, layers.objects.get(snippet.owner))
    }


class _Layers:
    """A page's text objects, in layers within which no two put text in the same place."""

    def __init__(self, page: Any, snippets: Sequence[Snippet], stamps: Collection[int]) -> None:
        self._page = page
        self.objects = {addressof(part.contents): part for part in _text_objects(page)}
        self._layer_of = _layer_numbers(snippets)
        self._layers = defaultdict(list)
        for owner, part in self.objects.items():
            self._layers[-1 if owner in stamps else self._layer_of.get(owner, 0)].append(part)

    def unmarked(self, snippets: set[Snippet], look: _Inspection) -> set[Snippet]:
        """Takes the layers off one by one, and gives those in whose place nothing changes."""
        if not snippets:
            return snippets
        canvas, unmarked = _Canvas(self._page, snippets, look), set()
        _switch(self._layers[-1], on=False)
        before = canvas.draw()
        for layer in range(max(self._layer_of[snippet.owner] for snippet in snippets) + 1):
            _switch(self._layers[layer], on=False)
            after = canvas.draw()
            on_it = (snippet for snippet in snippets if self._layer_of[snippet.owner] == layer)
            unmarked |= {snippet for snippet in on_it if not canvas.shows(snippet, before, after)}
            before = after
        _switch(self.objects.values(), on=True)
        if look is _GLANCE:
            return unmarked
        return {snippet for snippet in unmarked if snippet.size * canvas.scale >= _FEWEST_PIXELS}

    def over_shapes(self, snippets: set[Snippet]) -> set[Snippet]:
        """Those that have no ink of their own, where something else has edges as letters do."""
        clear = {snippet for snippet in snippets if _is_clear(self.objects.get(snippet.owner))}
        if not clear:
            return clear
        canvas = _Canvas(self._page, clear, _CLOSE)
        _switch(self.objects.values(), on=False)
        drawn = canvas.draw()
        _switch(self.objects.values(), on=True)
        shifted = drawn[_CLOSE.channels :] + drawn[-_CLOSE.channels :]
        return {snippet for snippet in clear if canvas.shows(snippet, drawn, shifted)}


class _Canvas:
    """The part of a page that holds some snippets, and not turned as a viewer would turn it."""

    def __init__(self, page: Any, snippets: Collection[Snippet], look: _Inspection) -> None:
        self._page, self._depth = page, look.channels
        self._too_faint = bytes(range(look.faintest))
        self._edges = left, bottom, right, top = page.get_bbox()
        lefts, bottoms, rights, tops = zip(*(snippet.body for snippet in snippets), strict=True)
        self._left, self._top = max(min(lefts), left), min(max(tops), top)
        width = max(min(max(rights), right) - self._left, 1)
        height = max(self._top - max(min(bottoms), bottom), 1)
        small = sorted(snippet.size for snippet in snippets)[len(snippets) // 4]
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

    def shows(self, snippet: Snippet, before: bytes, after: bytes) -> bool:
        """Whether two drawings differ in a snippet's place as letters would make them differ.

        White letters that cross a black rule leave nicks in it, and are not read for that.
        """
        left, bottom, right, top = snippet.body
        width, height = self._size
        start = max(round((left - self._left) * self.scale), 0)
        end = max(min(round((right - self._left) * self.scale), width), start)
        first = max(round((self._top - top) * self.scale), 0)
        last = min(round((self._top - bottom) * self.scale), height)
        letters = 0 if snippet.turns else min(snippet.letters, 4)
        fewest_across = (
            letters
            * _THINNEST_STROKE
            * min(snippet.size, snippet.height)
            * self.scale
            * self._depth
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


def _length(snippets: Iterable[Snippet]) -> int:
    return sum(len(snippet.text) for snippet in snippets)


def _layer_numbers(snippets: Sequence[Snippet]) -> dict[int, int]:
    squares: dict[tuple[int, int], deque[tuple[Bounds, int]]] = defaultdict(
        lambda: deque(maxlen=_MOST_IN_A_SQUARE)
    )
    owned: dict[int, list[Bounds]] = defaultdict(list)
    for snippet in reversed(snippets):
        owned[snippet.owner].append(snippet.body)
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


def _can_be_drawn(snippet: Snippet, part: Any) -> bool:
    """False where a viewer may show the text although taking it off changes nothing here."""
    if part is None:
        return False
    # For other letters than these, PDFium depends on the fonts that this machine has.
    is_western = bool(snippet.text.encode("cp1252", "ignore"))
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
