"""Printed rows and cells, rebuilt from where pieces of text lie on an upright page."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from attrs import frozen

from crossfoot.core import Box, Cell, Row

# All in heights of the text.
_MAX_OFFSET = 0.55
_MAX_DRIFT = 0.9
_MAX_OVERLAP = 0.8
BASELINE = 0.3
"""How far it lies below the middle."""
WORD_GAP = 0.15
CELL_GAP = 0.8

_NEIGHBOURS = 24
_SMALL_DIGITS = 0.8
_RAISED = 0.15
_LEADING_DIGITS = re.compile("^[0-9]{1,3}(?![0-9])")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@frozen(kw_only=True)
class Fragment:
    """A run of text. Both axes have the same unit, and y grows down the page."""

    text: str
    left: float
    right: float
    middle: float
    height: float
    confidence: float | None = None


def group_rows(fragments: Sequence[Fragment]) -> list[list[int]]:
    """The fragments' positions, row by row and from left to right.

    The most level pairs join first, so an amount printed a little above its label is not
    taken by the row before. Text that lies one above the other never shares a row.
    """
    row_of = [_Row(position, fragment) for position, fragment in enumerate(fragments)]
    for _, a, b in sorted(_level_pairs(fragments)):
        small, large = sorted((row_of[a], row_of[b]), key=lambda row: len(row.members))
        if small is not large and large.has_room_for(small):
            large.take(small)
            for _, position, _ in small.members:
                row_of[position] = large
    rows = sorted(dict.fromkeys(row_of), key=lambda row: row.top + row.bottom)
    return [[position for _, position, _ in row.members] for row in rows]


def make_row(fragments: Sequence[Fragment], page: int, size: tuple[float, float]) -> Row:
    """One row from fragments that run left to right, on a page of this width and height."""
    runs: list[list[Fragment]] = []
    for fragment in fragments:
        if runs and _gap(runs[-1][-1], fragment) < CELL_GAP:
            runs[-1].append(fragment)
        else:
            runs.append([fragment])
    return Row(cells=tuple(_cell(run, size) for run in runs), page=page, box=_box(fragments, size))


def are_cents(size: float, lift: float = 0) -> bool:
    """Whether digits are set apart from the figure that they follow. Both are in its heights."""
    return size < _SMALL_DIGITS or lift > _RAISED


def raised(text: str) -> str:
    """With its first digits as superscripts. Run on, cents would multiply a sum by a hundred."""
    return _LEADING_DIGITS.sub(lambda digits: digits[0].translate(_SUPERSCRIPTS), text)


def box_around(xs: Sequence[float], ys: Sequence[float], size: tuple[float, float]) -> Box:
    left, right = (min(max(x / size[0], 0), 1) for x in (min(xs), max(xs)))
    top, bottom = (min(max(y / size[1], 0), 1) for y in (min(ys), max(ys)))
    return Box(
        x=round(left, 5),
        y=round(top, 5),
        width=round(right - left, 5),
        height=round(bottom - top, 5),
    )


class _Row:
    def __init__(self, position: int, fragment: Fragment) -> None:
        self.members = [(fragment.left, position, fragment)]
        self.top = self.bottom = fragment.middle
        self.height = fragment.height

    def has_room_for(self, other: "_Row") -> bool:
        drift = max(self.bottom, other.bottom) - min(self.top, other.top)
        if drift > _MAX_DRIFT * min(self.height, other.height):
            return False
        for member in other.members:
            at = bisect_left(self.members, member)
            if any(_stacked(member[2], near[2]) for near in self.members[max(at - 1, 0) : at + 1]):
                return False
        return True

    def take(self, other: "_Row") -> None:
        for member in other.members:
            self.members.insert(bisect_left(self.members, member), member)
        self.top, self.bottom = min(self.top, other.top), max(self.bottom, other.bottom)
        self.height = max(self.height, other.height)


def _level_pairs(fragments: Sequence[Fragment]) -> Iterator[tuple[float, int, int]]:
    order = sorted(range(len(fragments)), key=lambda position: fragments[position].middle)
    for rank, a in enumerate(order):
        first = fragments[a]
        for b in order[rank + 1 : rank + 1 + _NEIGHBOURS]:
            second = fragments[b]
            offset = second.middle - first.middle
            if offset > first.height:
                break
            offset /= (first.height + second.height) / 2
            if offset < _MAX_OFFSET:
                yield offset, a, b


def _stacked(a: Fragment, b: Fragment) -> bool:
    shared = min(a.right, b.right) - max(a.left, b.left)
    narrowest = min(a.right - a.left, b.right - b.left)
    height = min(a.height, b.height)
    level = abs(a.middle - b.middle) < 0.2 * height
    return not level and shared > min(_MAX_OVERLAP * height, narrowest / 2)


def _gap(before: Fragment, after: Fragment) -> float:
    return (after.left - before.right) / min(before.height, after.height)


def _cell(run: Sequence[Fragment], size: tuple[float, float]) -> Cell:
    gaps = [_gap(before, after) for before, after in pairwise(run)]
    letters = sum(len(fragment.text) == 1 and fragment.text.isalpha() for fragment in run)
    tracking = median(gaps) if letters > max(3, 0.6 * len(run)) else 0  # As in "I N V O I C E".
    text = [run[0].text]
    for gap, (before, after) in zip(gaps, pairwise(run), strict=True):
        if after.confidence is None and _is_raised(before, after):
            text.append(raised(after.text))
            continue
        # A text layer may draw one word in pieces; OCR never splits where there is no space.
        joined = after.confidence is None and -WORD_GAP < gap < tracking + WORD_GAP
        text.append(after.text if joined else f" {after.text}")
    scores = [fragment.confidence for fragment in run if fragment.confidence is not None]
    return Cell(text="".join(text), box=_box(run, size), confidence=min(scores, default=None))


def _is_raised(figure: Fragment, after: Fragment) -> bool:
    if not (figure.text[-1].isdecimal() and _LEADING_DIGITS.match(after.text)):
        return False
    size = after.height / figure.height
    lift = (figure.middle - after.middle) / figure.height + BASELINE * (1 - size)
    gap = (after.left - figure.right) / figure.height
    # Across a space, it takes both signs.
    is_near = gap < WORD_GAP or (gap < CELL_GAP / 2 and size < 1 and lift > _RAISED)
    return is_near and gap > -WORD_GAP and are_cents(size, lift)


def _box(fragments: Sequence[Fragment], size: tuple[float, float]) -> Box:
    xs = [x for fragment in fragments for x in (fragment.left, fragment.right)]
    ys = [f.middle + side * f.height for f in fragments for side in (-0.5, 0.5)]
    return box_around(xs, ys, size)
