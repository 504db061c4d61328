"""Grades for a recommended product. This is the only code that reads a case's references."""

import re
from enum import StrEnum
from urllib.parse import parse_qsl, unquote, urlsplit

from attrs import frozen

from crossfoot.core import Identification, column_key

PRODUCT_SCALE = (-1.0, 1.0)
_DECIMAL_POINT = re.compile(r"(?<=\d)[.,](?=\d)")


class Grade(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    REVIEW = "review"
    UNCHECKED = "unchecked"
    """Recommended, but the case names no product to check it against."""
    INCOMPLETE = "incomplete"


_SCORES = {Grade.RIGHT: 1.0, Grade.REVIEW: 0.0, Grade.WRONG: -1.0}


@frozen(kw_only=True)
class ProductGrade:
    grade: Grade
    score: float | None = None
    url_right: bool | None = None
    title_right: bool | None = None
    category_right: bool | None = None
    """Each is None when there is no such reference, or the arm is incomplete."""


@frozen(kw_only=True)
class ProductReference:
    urls: tuple[str, ...] = ()
    """Any of them is right."""
    name: str | None = None
    category: str | None = None

    @property
    def labelled(self) -> bool:
        return bool(self.urls or self.name)

    def grade(self, found: Identification | None) -> ProductGrade:
        """The URL decides; the name does only when there is no URL."""
        if found is None or found.failures:
            return ProductGrade(grade=Grade.INCOMPLETE)
        product = found.product
        url_right = None
        if self.urls:
            url_right = product is not None and _page(product.url) in map(_page, self.urls)
        title_right = _same_text(self.name, product.title if product else None)
        if product is None:
            grade = Grade.REVIEW
        elif not self.labelled:
            grade = Grade.UNCHECKED
        else:
            grade = Grade.RIGHT if (url_right if self.urls else title_right) else Grade.WRONG
        return ProductGrade(
            grade=grade,
            score=_SCORES[grade] if self.labelled else None,
            url_right=url_right,
            title_right=title_right,
            category_right=_same_text(self.category, found.category),
        )


def _same_text(expected: str | None, found: str | None) -> bool | None:
    if expected is None:
        return None
    # A point between digits stays, so that 1.5 L is not 15 L.
    expected, found = (_DECIMAL_POINT.sub("point", text) for text in (expected, found or ""))
    return column_key(expected) == column_key(found)


def _page(url: str) -> object:
    """A URL without what a browser's address bar adds to the same page."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return url
    query = sorted(pair for pair in parse_qsl(parts.query) if not pair[0].startswith("utm_"))
    return parts.netloc.lower().removeprefix("www."), unquote(parts.path).rstrip("/"), query
