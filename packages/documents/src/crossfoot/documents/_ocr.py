"""The rows of a scanned page, whichever way it lies, and second looks at some of them."""

import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from attrs import evolve, frozen
from PIL.Image import Image

from crossfoot.core import Box, Row

from ._layout import Fragment, box_around, group_rows, make_row
from ._networks import ENGINE, Pixels, recognise, seems_upside_down
from ._page import PageReading
from ._strips import Strip, find_spines, local_angle, long_strips, main_angle, strip_around

_MAX_SKEW = math.radians(5)
_MIN_CONFIDENCE = 0.5
_LETTER_HEIGHT = 0.75
"""Of a strip's height; the rest is margin."""
_STRETCH = 0.8


@frozen(kw_only=True)
class _Piece:
    strip: Strip
    fragment: Fragment


@frozen(kw_only=True)
class Scan:
    """A first reading, with what it takes to find its rows again. It holds no picture."""

    reading: PageReading
    angle: float
    pieces: tuple[tuple[_Piece, ...], ...]

    def look_again(self, picture: Image, positions: Sequence[int]) -> list[PageReading]:
        """Some rows, read once more in each of the other ways."""
        upright, _ = _turned(np.asarray(picture.convert("L")), self.angle)
        readings = []
        for variant, cut in _SECOND_LOOKS.items():
            rows = {at: self._read_row(upright, at, cut) for at in positions}
            readings.append(
                evolve(
                    self.reading,
                    variant=variant,
                    rows=tuple(row for row in rows.values() if row),
                    places=tuple(self.reading.places[at] for at, row in rows.items() if row),
                )
            )
        return readings

    def _read_row(
        self, upright: Pixels, position: int, cut: Callable[[Strip, Pixels], Pixels]
    ) -> Row | None:
        fragments = []
        for piece in self.pieces[position]:
            text, confidence = recognise(cut(piece.strip, upright))
            if text:
                fragments.append(evolve(piece.fragment, text=text, confidence=confidence))
        return make_row(fragments, self.reading.page, _size(upright)) if fragments else None


def scan_page(picture: Image, number: int) -> Scan:
    grey = np.asarray(picture.convert("L"))
    spines = find_spines(grey)
    angle = _writing_angle(grey, long_strips(spines))
    upright, to_source = _turned(grey, angle)
    if angle:
        spines = find_spines(upright)
    pieces = _read_pieces(upright, spines)
    rows = tuple(
        tuple(pieces[at] for at in members)
        for members in group_rows([piece.fragment for piece in pieces])
    )
    reading = PageReading(
        page=number,
        engine=ENGINE,
        variant="page",
        rows=tuple(make_row([p.fragment for p in row], number, _size(upright)) for row in rows),
        places=tuple(_place(row, to_source, _size(grey)) for row in rows),
    )
    return Scan(reading=reading, angle=angle, pieces=rows)


def _writing_angle(grey: Pixels, strips: Sequence[Strip]) -> float:
    """How far the page must be turned back, or 0 if it can be read as it lies."""
    angle = main_angle(strips)
    along = [strip for strip in strips if abs(math.sin(strip.angle - angle)) < 0.2]
    lines = [evolve(strip, angle=angle).cut_from(grey) for strip in along[:12]]
    # The small network is often wrong on capitals and figures, so it only raises the question.
    if abs(angle) > _MAX_SKEW or sum(map(seems_upside_down, lines)) > len(lines) / 4:
        starts = [line[:, :320] for line in lines[:6]]
        as_is, flipped = (
            sum(recognise(line[::way, ::way])[1] for line in starts) for way in (1, -1)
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
    pieces = []
    for spine in spines:
        angle = local_angle(guides, float(spine[:, 1].mean()))
        own = long_strips([spine])
        strip = own[0] if own and abs(own[0].angle - angle) < 0.5 else strip_around(spine, angle)
        text, confidence = recognise(strip.cut_from(upright, _STRETCH))
        if confidence >= _MIN_CONFIDENCE:
            reach = max(strip.length - (1 - _LETTER_HEIGHT) * strip.height, 1) / 2
            fragment = Fragment(
                text=text,
                left=strip.x - reach,
                right=strip.x + reach,
                middle=strip.y - math.tan(angle) * (strip.x - centre),
                height=_LETTER_HEIGHT * strip.height,
                confidence=confidence,
            )
            pieces.append(_Piece(strip=strip, fragment=fragment))
    return pieces


def _place(row: Sequence[_Piece], to_source: Pixels, size: tuple[int, int]) -> Box:
    corners = np.concatenate([piece.strip.corners for piece in row])
    xs, ys = (corners @ to_source[:, :2].T + to_source[:, 2]).T.tolist()
    return box_around(xs, ys, size)


def _size(picture: Pixels) -> tuple[int, int]:
    return picture.shape[1], picture.shape[0]


def _wide(strip: Strip, upright: Pixels) -> Pixels:
    """With more room at the ends, where a faint first or last letter gets cut off."""
    wider = evolve(strip, length=strip.length + 0.8 * strip.height)
    return _full_contrast(wider.cut_from(upright, 1.15))


def _inked(strip: Strip, upright: Pixels) -> Pixels:
    """With strokes thickened, which joins the dots of faded or dot-matrix print."""
    line = evolve(strip, height=0.9 * strip.height).cut_from(upright, _STRETCH)
    return _full_contrast(cv2.GaussianBlur(cv2.erode(line, np.ones((2, 2), np.uint8)), (3, 3), 0))


def _full_contrast(line: Pixels) -> Pixels:
    ink, paper = np.percentile(line, (2, 80))
    stretched: Pixels = np.clip((line - ink) * 255 / max(paper - ink, 16), 0, 255)
    return stretched


_SECOND_LOOKS = {"wide": _wide, "inked": _inked}
