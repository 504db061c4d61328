"""Where the lines of text are in a picture, and which way they run."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from attrs import frozen

from ._networks import LINE_HEIGHT, Pixels, text_likelihood

_FIRST_AREA = 500_000
_MAX_AREA = 6_000_000
_MIN_BREADTH = 384
_MAX_STRIPS = 1500
_MAX_LINE_WIDTH = 4000
# The detector marks a line's spine, which is about 0.4 of its height. These are in its pixels.
_THIN_SPINE = 8
_GOOD_SPINE = 12
_SPINE_GROWTH = 1.6
_LONG = 5


@frozen(kw_only=True)
class Strip:
    """A rectangle around a run of text, in pixels. Its angle is in radians, clockwise."""

    x: float
    y: float
    length: float
    height: float
    angle: float

    @property
    def corners(self) -> Pixels:
        along = np.array([math.cos(self.angle), math.sin(self.angle)])
        across = np.array([-along[1], along[0]])
        signs = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
        corners: Pixels = signs @ [along * self.length, across * self.height] + (self.x, self.y)
        return corners

    def cut_from(self, picture: Pixels, stretch: float = 1) -> Pixels:
        """The strip as the recogniser takes it: level, and of its height."""
        size = max(round(self.length), 2), max(round(self.height), 2)
        target = np.array([(0, 0), (size[0], 0), size], np.float32)
        matrix = cv2.getAffineTransform(self.corners[:3].astype(np.float32), target)
        line = cv2.warpAffine(
            picture, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        width = round(stretch * LINE_HEIGHT * self.length / self.height / 8) * 8
        return _resized(line, min(max(width, 32), _MAX_LINE_WIDTH), LINE_HEIGHT)


def find_spines(picture: Pixels) -> list[Pixels]:
    """The outline of each line's spine. Small print is looked at again, larger."""
    height, width = picture.shape
    most = min(math.sqrt(_MAX_AREA / picture.size), 3)
    scale = min(max(math.sqrt(_FIRST_AREA / picture.size), _MIN_BREADTH / min(height, width)), 1)
    scale = min(scale, most)
    spines = _spines_at(picture, scale)
    if not spines:
        return _spines_at(picture, min(2 * scale, most)) if scale < 1 else []
    thickness = scale * float(np.median([min(cv2.minAreaRect(spine)[1]) for spine in spines]))
    closer = min(scale * _GOOD_SPINE / thickness, most)
    if thickness >= _THIN_SPINE or closer < 1.2 * scale:
        return spines
    # A receipt may fill only a corner of the scanner's glass.
    points, margin = np.concatenate(spines), 12 * thickness / scale
    left, top = np.maximum(points.min(axis=0) - margin, 0).astype(int)
    right, bottom = (points.max(axis=0) + margin).astype(int)
    corner = np.array([left, top], np.float32)
    return [spine + corner for spine in _spines_at(picture[top:bottom, left:right], closer)]


def long_strips(spines: Sequence[Pixels]) -> list[Strip]:
    """The spines that are long enough to show a direction, longest first."""
    strips = []
    for spine in spines:
        sides = cv2.minAreaRect(spine)[1]
        if max(sides) > _LONG * min(sides):
            moments = cv2.moments(spine)
            angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2
            strips.append(strip_around(spine, angle))
    return sorted(strips, key=lambda strip: -strip.length)


def main_angle(strips: Sequence[Strip]) -> float:
    """The direction that most text runs in, give or take half a turn."""
    if not strips:
        return 0.0
    angles = np.array([strip.angle for strip in strips])
    lengths = np.array([strip.length for strip in strips])
    apart = np.abs(np.sin(angles[:, np.newaxis] - angles))
    return float(angles[(apart @ lengths).argmin()])


def local_angle(guides: Sequence[Strip], y: float) -> float:
    """The slant of the lines near a height, which varies on curled or folded paper."""
    if not guides:
        return 0.0
    reach = 3 * guides[0].height
    ys, angles, lengths = np.array([(guide.y - y, guide.angle, guide.length) for guide in guides]).T
    weights = (lengths / (1 + (ys / reach) ** 2)) ** 2
    weights /= weights.sum()
    centre, mean = weights @ ys, weights @ angles
    # In a photo the slant changes steadily, and goes on doing so where there are no long lines.
    spread = weights @ (ys - centre) ** 2 + reach**2 / 4
    trend = weights @ ((ys - centre) * (angles - mean)) / spread
    return float(mean - trend * np.clip(centre, -2 * reach, 2 * reach))


def strip_around(spine: Pixels, angle: float) -> Strip:
    axes = np.array([(math.cos(angle), math.sin(angle)), (-math.sin(angle), math.cos(angle))])
    points = spine @ axes.T
    low, high = points.min(axis=0), points.max(axis=0)
    length, height = high - low
    growth = _SPINE_GROWTH * length * height / (length + height)
    x, y = (low + high) / 2 @ axes
    return Strip(
        x=float(x),
        y=float(y),
        length=float(length + growth),
        height=float(height + growth),
        angle=angle,
    )


def _spines_at(picture: Pixels, scale: float) -> list[Pixels]:
    height, width = picture.shape
    size = max(round(width * scale / 32), 1) * 32, max(round(height * scale / 32), 1) * 32
    likelihood = text_likelihood(_resized(picture, *size))
    count, labels = cv2.connectedComponents((likelihood > 0.3).astype(np.uint8))
    areas = np.bincount(labels.ravel(), minlength=count)
    likely = np.bincount(labels.ravel(), likelihood.ravel(), count) > 0.5 * areas
    kept = (likely & (areas >= 6)).take(labels.astype(np.intp)).astype(np.uint8)
    # Grown by a pixel, since an outline runs through the centres of the pixels at the edge.
    outlines, _ = cv2.findContours(
        cv2.dilate(kept, np.ones((2, 2), np.uint8)), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    factors = np.array([width / size[0], height / size[1]], np.float32)
    largest = sorted(outlines, key=lambda outline: -cv2.contourArea(outline))[:_MAX_STRIPS]
    return [outline.reshape(-1, 2).astype(np.float32) * factors for outline in largest]


def _resized(picture: Pixels, width: int, height: int) -> Pixels:
    method = cv2.INTER_AREA if height < picture.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=method)
