"""The rows of a scanned page, whichever way it lies, and second looks at some of them."""

import math
import re
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from attrs import evolve, frozen

from crossfoot.core import Box, Row

from ._layout import Fragment, box_around, group_rows, make_row
from ._networks import ENGINE, Pixels, seems_upside_down
from ._page import PageReading
from ._recognition import (
    OTHER_VIEWS,
    Text,
    View,
    read_by_vote,
    read_strips,
    recognise,
    with_decimal_point,
)
from ._strips import Strip, find_spines, local_angle, long_strips, main_angle, strip_around

_MAX_SKEW = math.radians(5)
_MIN_CONFIDENCE = 0.5
_LEGIBLE = 0.9
_MOST_UNREAD = 0.4
_SHORTEST_WORD = 2.5
_LETTER_HEIGHT = 0.75
"""Of a strip's height; the rest is margin."""
_HEAD_PIECES = 6
_FIGURES = re.compile(r"\d[.,]\d\d|\d[-/ ]\w+[-/ ]\d\d")


@frozen(kw_only=True)
class _Piece:
    strip: Strip
    level: float
    """Its height on the page, were its row straight."""
    text: Text

    @property
    def fragment(self) -> Fragment:
        strip = self.strip
        reach = max(strip.length - (1 - _LETTER_HEIGHT) * strip.height, 1) / 2
        return Fragment(
            text=self.text.value,
            left=strip.x - reach,
            right=strip.x + reach,
            middle=self.level,
            height=_LETTER_HEIGHT * strip.height,
            confidence=self.text.confidence,
        )


@frozen(kw_only=True)
class ScannedPage:
    """A first reading, with what it takes to find its rows again. It holds no picture."""

    reading: PageReading
    angle: float
    pieces: tuple[tuple[_Piece, ...], ...]

    def upright(self, grey: Pixels) -> Pixels:
        return _turned(grey, self.angle)[0]

    def look_again(self, upright: Pixels, positions: Sequence[int]) -> list[PageReading]:
        """Some rows, read once more in each of the other ways."""
        readings = []
        for variant, view in OTHER_VIEWS.items():
            rows = {at: self._read_row(upright, at, view) for at in positions}
            readings.append(
                evolve(
                    self.reading,
                    variant=variant,
                    rows=tuple(row for row in rows.values() if row),
                    places=tuple(self.reading.places[at] for at, row in rows.items() if row),
                )
            )
        return readings

    def _read_row(self, upright: Pixels, position: int, view: View) -> Row | None:
        pieces = (
            evolve(piece, text=recognise(view(piece.strip, upright, piece.text.stretch)))
            for piece in self.pieces[position]
        )
        read = [piece for piece in pieces if piece.text.value]
        return _row(read, self.reading.page, upright) if read else None


def scan_page(grey: Pixels, number: int) -> ScannedPage:
    spines = find_spines(grey)
    angle = _writing_angle(grey, long_strips(spines))
    upright, to_source = _turned(grey, angle)
    if angle:
        spines = find_spines(upright)
    tried = _read_pieces(upright, spines)
    pieces = [piece for piece in tried if piece.text.confidence >= _MIN_CONFIDENCE]
    rows = tuple(
        tuple(pieces[at] for at in members)
        for members in group_rows([piece.fragment for piece in pieces])
    )
    reading = PageReading(
        page=number,
        engine=ENGINE,
        variant="page",
        rows=tuple(_row(row, number, upright) for row in rows),
        places=tuple(_place(row, to_source, _size(grey)) for row in rows),
        illegible=_is_illegible(tried),
    )
    return ScannedPage(reading=reading, angle=angle, pieces=rows)


def _writing_angle(grey: Pixels, strips: Sequence[Strip]) -> float:
    """How far the page must be turned back, or 0 if it can be read as it lies."""
    angle = main_angle(strips)
    along = [strip for strip in strips if abs(math.sin(strip.angle - angle)) < 0.2]
    lines = [evolve(strip, angle=angle).cut_from(grey) for strip in along[:8]]
    # The small network is often wrong on capitals and figures, so it only raises the question.
    if abs(angle) > _MAX_SKEW or sum(map(seems_upside_down, lines)) > len(lines) / 4:
        starts = [line[:, :320] for line in lines[:6]]
        as_is, flipped = (
            sum(recognise(line[::way, ::way]).confidence for line in starts) for way in (1, -1)
        )
        angle += math.pi * (flipped > as_is)
    return angle if abs(angle) > _MAX_SKEW else 0.0


def _turned(grey: Pixels, angle: float) -> tuple[Pixels, Pixels]:
    """The picture turned back by an angle, and the matrix that takes its points to the source."""
    if not angle:
        return grey, np.eye(2, 3)
    width, height = _size(grey)
    cos, sin = abs(math.cos(angle)), abs(math.sin(angle))
    size = np.array([width * cos + height * sin, width * sin + height * cos])
    # A long, thin picture turned by 45 degrees would be mostly empty corners.
    scale = min(1, math.sqrt(3 * grey.size / size.prod()))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), math.degrees(angle), scale)
    matrix[:, 2] += (size * scale - (width, height)) / 2
    paper = float(np.median(grey[::8, ::8]))
    upright = cv2.warpAffine(
        grey,
        matrix,
        tuple(int(side) + 1 for side in size * scale),
        flags=cv2.INTER_CUBIC,
        borderValue=(paper,),
    )
    return upright, cv2.invertAffineTransform(matrix)


def _read_pieces(upright: Pixels, spines: Sequence[Pixels]) -> list[_Piece]:
    long = long_strips(spines)
    slant = main_angle(long)
    guides = [strip for strip in long if abs(strip.angle - slant) < 0.1][:200]
    centre = float(np.mean([guide.x for guide in guides])) if guides else 0.0
    found = []
    for spine in spines:
        angle = local_angle(guides, float(spine[:, 1].mean()))
        own = long_strips([spine])
        strip = own[0] if own and abs(own[0].angle - angle) < 0.5 else strip_around(spine, angle)
        found.append((strip.y - math.tan(angle) * (strip.x - centre), strip))
    found.sort(key=lambda pair: pair[0])
    texts = read_strips([strip for _, strip in found], upright)
    pieces = [
        _Piece(strip=strip, level=level, text=text)
        for (level, strip), text in zip(found, texts, strict=True)
    ]
    return list(_settle_doubts(upright, pieces))


def _is_illegible(pieces: Sequence[_Piece]) -> bool:
    """Letters of an unknown script are read as nothing, or as doubtful Latin ones."""
    words = [
        piece
        for piece in pieces
        if piece.strip.length > _SHORTEST_WORD * piece.strip.height
        and sum(map(str.isdigit, piece.text.value)) <= len(piece.text.value) / 2
    ]
    unread = [piece.strip.length for piece in words if piece.text.confidence < _LEGIBLE]
    share = sum(unread) / sum(piece.strip.length for piece in words) if len(unread) > 1 else 0
    return share > _MOST_UNREAD


def _settle_doubts(upright: Pixels, pieces: Sequence[_Piece]) -> Iterator[_Piece]:
    """Look again at what is doubtful among the figures and at the top, where the name is."""
    for position, piece in enumerate(pieces):
        matters = position < _HEAD_PIECES or _FIGURES.search(piece.text.value)
        if matters and piece.text.is_doubtful:
            yield evolve(piece, text=read_by_vote(piece.strip, upright, piece.text))
        else:
            yield piece


def _row(pieces: Sequence[_Piece], page: int, upright: Pixels) -> Row:
    row = make_row([piece.fragment for piece in pieces], page, _size(upright))
    cells = (evolve(cell, text=with_decimal_point(cell.text)) for cell in row.cells)
    return evolve(row, cells=tuple(cells))


def _place(row: Sequence[_Piece], to_source: Pixels, size: tuple[int, int]) -> Box:
    corners = np.concatenate([piece.strip.corners for piece in row])
    xs, ys = (corners @ to_source[:, :2].T + to_source[:, 2]).T.tolist()
    return box_around(xs, ys, size)


def _size(picture: Pixels) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]
