"""Grades for what a receipt line was taken to be. Only this code reads a case's reference."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol
from urllib.parse import parse_qsl, unquote, urlsplit

from attrs import frozen

from crossfoot.core import column_key, search_words

PRODUCT_SCALE = (-1.0, 1.0)
_SHORTEST_ABBREVIATION = 3
_DECIMAL_POINT = re.compile(r"(?<=\d)[.,](?=\d)")
# What a shop or an advert adds to an address: how a visitor came, and how they want it delivered.
_INCIDENTAL = re.compile(
    r"utm_.*|.*clid|srsltid|ref.*|source|from|campaign|aff.*|search.*|ath.*|fulfil.*|store.*|lang"
)


class Listed(Protocol):
    """A product, as a catalogue or a search lists it."""

    @property
    def title(self) -> str: ...
    @property
    def url(self) -> str: ...


class Identified(Protocol):
    """As much of an identification as is graded. It has a `name` unless it goes to review."""

    @property
    def name(self) -> str | None: ...
    @property
    def product(self) -> Listed | None: ...
    @property
    def members(self) -> Sequence[Listed]: ...
    @property
    def candidates(self) -> Sequence[Listed]: ...
    @property
    def category(self) -> str | None: ...
    @property
    def subcategory(self) -> str | None: ...
    @property
    def failures(self) -> Sequence[object]: ...


class Grade(StrEnum):
    RIGHT = "right"
    RIGHT_FAMILY = "right_family"
    RIGHT_REVIEW = "right_review"
    """Sent to a person, as the label says that it should be."""
    WRONG = "wrong"
    REVIEW = "review"
    UNCHECKED = "unchecked"
    """Named, but the case has nothing to check the name against."""
    INCOMPLETE = "incomplete"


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
    family: str | None = None
    expect_review: bool = False
    not_in_catalogue: bool = False

    @property
    def names_product(self) -> bool:
        return bool(self.urls or self.name)

    @property
    def labelled(self) -> bool:
        return bool(
            self.names_product or self.family or self.expect_review or self.not_in_catalogue
        )

    def accepts(self, product: Listed, rivals: Sequence[Listed] = ()) -> bool:
        """The URL decides. The name does when there is none, or when a rival shares the page."""
        if not self.urls:
            return bool(_same_text(self.name, product.title))
        named = [rival for rival in rivals if _same_text(self.name, rival.title)]
        is_other_size = product not in named and any(r.url == product.url for r in named)
        return not is_other_size and any(_same_page(product.url, url) for url in self.urls)

    def grade(self, found: Identified | None, line: str = "") -> ProductGrade:
        if found is None or found.failures:
            return ProductGrade(grade=Grade.INCOMPLETE)
        product = found.product
        grade, score = self._outcome(found, line)
        on_page = product is not None and any(_same_page(product.url, url) for url in self.urls)
        categories = [_same_text(self.category, c) for c in (found.category, found.subcategory)]
        return ProductGrade(
            grade=grade,
            score=score if self.labelled else None,
            url_right=on_page if self.urls else None,
            title_right=_same_text(self.name, product.title if product else None),
            category_right=categories[0] or categories[1],
        )

    def _outcome(self, found: Identified, line: str) -> tuple[Grade, float]:
        if found.name is None:
            is_wanted = self.expect_review or self.not_in_catalogue
            return (Grade.RIGHT_REVIEW, 1.0) if is_wanted else (Grade.REVIEW, 0.0)
        if not self.labelled or (self.not_in_catalogue and found.product is None):
            return Grade.UNCHECKED, 0.0
        if found.product:
            is_right = self.accepts(found.product, found.candidates)
            return (Grade.RIGHT, 1.0) if is_right else (Grade.WRONG, -1.0)
        # Its members' titles stand in for a label that has only a URL.
        titles = [self.name, self.family, *(m.title for m in found.members if self.accepts(m))]
        if any(
            title and is_right_name(found.name or "", title=title, line=line) for title in titles
        ):
            return Grade.RIGHT_FAMILY, 1.0 if self.family else 0.5
        return Grade.WRONG, -1.0


def is_right_name(name: str, *, title: str, line: str) -> bool:
    """Whether each word of a name is in the true title, or is spelled by the printed line.

    A token spells a word that starts as it does and holds its letters in order: KTCHP, ketchup.
    """
    words, printed = search_words(name), search_words(line)
    true = {word.removesuffix("s") for word in (*search_words(title), *printed)}
    return bool(words) and all(
        word.removesuffix("s") in true or any(_spells(token, word) for token in printed)
        for word in words
    )


def _spells(token: str, word: str) -> bool:
    rest = iter(word)
    is_abbreviation = token.isalpha() and len(token) >= _SHORTEST_ABBREVIATION
    return is_abbreviation and token[0] == word[0] and all(letter in rest for letter in token)


def _same_page(url: str, other: str) -> bool:
    """Whether two addresses differ only in what a browser, a shop or an advert adds."""
    (page, query), (other_page, other_query) = _parts(url), _parts(other)
    shared = query.keys() & other_query.keys()
    return page == other_page and all(query[name] == other_query[name] for name in shared)


def page_of(url: str) -> str:
    """An address without its query, which all that are the same page share."""
    return _parts(url)[0]


def _same_text(expected: str | None, found: str | None) -> bool | None:
    if expected is None:
        return None
    # A point between digits stays, so that 1.5 L is not 15 L.
    expected, found = (_DECIMAL_POINT.sub("point", text) for text in (expected, found or ""))
    return column_key(expected) == column_key(found)


def _parts(url: str) -> tuple[str, dict[str, str]]:
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return url, {}
    query = {k: v for k, v in parse_qsl(parts.query) if not _INCIDENTAL.fullmatch(k.lower())}
    return parts.netloc.lower().removeprefix("www.") + unquote(parts.path).rstrip("/"), query
